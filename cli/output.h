/* The file that --out names. */
#pragma once

#include "session.h"

/* Fails if --out cannot be written, or is one of the inputs. The mesh, if there is one, is already loaded. */
outcome check_output(const session *work, const arguments *given);

/* Writes `frames` to --out, and says so. */
outcome write_series(const arguments *given, const float *frames, const size_t shape[3], size_t rank);
