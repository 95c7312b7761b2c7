/* Progress on stderr: a bar on a terminal, sparse plain lines anywhere else. */
#pragma once

#include <stdint.h>

/* On a clock that never jumps. */
double seconds_now(void);

/* `step` runs from 1 to `step_count`. `loss` is NaN where there is none. */
void progress_show(const char *stage, int64_t step, int64_t step_count, double loss);

/* Moves past an unfinished bar, so that a message starts on a line of its own. */
void progress_end_line(void);
