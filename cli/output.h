/* The files that --out and its like name. */
#pragma once

#include "session.h"

/* Fails if an output cannot be written, or is another of the command's files. Any mesh is already loaded. */
outcome check_output(const session *work, const arguments *given);

/* The same for outputs that are all series, whose names must tell a format. */
outcome check_series_outputs(const session *work, const arguments *given);

/* The same for a model, whose name must tell none. */
outcome check_model_output(const session *work, const arguments *given);

/* Writes `frames` as the field `name` to the file that the option `id` names, if it is given, and says so.
 * Their times are those of `written`. */
outcome write_series(session *work, const arguments *given, option_id id, const char *name,
                     const float *frames, const size_t shape[3], size_t rank);

/* Its two halves, between which more fields may be added to `writer`. */
outcome start_series(session *work, const char *name, const float *frames, const size_t shape[3],
                     size_t rank);
outcome finish_series(session *work, const char *path, const size_t shape[3]);
