/* Series and meshes in any format: opened with the options that some need, and with their notices shown. */
#pragma once

#include "session.h"

/* `given` has --field and --header. It is NULL for a file that goes beside the series, such as its inputs. */
outcome open_series(const arguments *given, const char *path, tkgcn_series **series);

/* Fills `mesh` from a file and any --coordinates. */
outcome read_mesh(session *work, const arguments *given, const char *path);

/* What the operand holds: as --kind says, or else as it looks. */
tkgcn_file_kind kind_of_operand(const arguments *given);

/* --dt, or else the step of the series, which may be NULL, or else `otherwise`. */
double time_step_of(const arguments *given, const tkgcn_series *series, double otherwise);

/* True unless they differ by more than the rounding of times in a text file. */
bool is_same_step(double step, double other);

bool has_extension(const char *path, const char *extension);
