/* Finds the period that `replay` repeats. */
#include "base/failure.h"
#include "kernel/dispatch.h"
#include "train/stage.h"

#include <math.h>

enum { COMPARED_FRAMES = 200 };

static size_t fewest_frames(const tk_settings *settings)
{
    return settings->replay.period ? 1 : 2;
}

typedef struct {
    const tk_array_kernels *array;
    const float *newest; /* the first of the frames that are compared */
    size_t frame_length, count;
    double *errors; /* [lag - 1] */
} comparison;

static void compare_lag(const void *argument, tk_chunk chunk)
{
    const comparison *job = argument;
    job->errors[chunk.index] = job->array->distance(job->newest, job->newest - chunk.end * job->frame_length,
                                                    true, job->count * job->frame_length);
}

/* Any smooth series resembles itself at short lags, so the period is the best lag past the first peak of the
 * error. With no such peak it is 1. */
static tkgcn_status find_period(const tk_training *training, bool first_time)
{
    (void)first_time;
    tk_model_state *state = &training->model->state;
    const tkgcn_dataset *dataset = training->dataset;
    if (state->network->settings->replay.period > 0)
        return TKGCN_OK;
    TK_SCOPED_ARENA(arena);
    const size_t frames = dataset->frame_count - dataset->runs[dataset->run_count - 1].start;
    const size_t count = tk_min(COMPARED_FRAMES, tk_divide_up(frames, 3)),
                 length = state->network->frame_length;
    const size_t longest = tk_min((size_t)state->network->settings->replay.longest, frames - count);
    comparison job = {TK_DISPATCH(tk_array, &training->model->context),
                      dataset->frames + (dataset->frame_count - count) * length, length, count,
                      tk_arena_allocate(&arena, longest, sizeof(double))};
    if (!job.errors)
        return TKGCN_ERROR_MEMORY;
    tk_parallel_for(&training->model->context, longest, 1, compare_lag, &job);

    size_t lag = 1, period = 1;
    while (lag < longest && job.errors[lag] >= job.errors[lag - 1])
        lag++;
    for (double best = INFINITY; lag < longest; lag++)
        if (job.errors[lag] < best)
            best = job.errors[lag], period = lag + 1;
    return tk_model_state_set(state, "replay.period", (double)period);
}

const tk_stage tk_period_stage = {"period", "replay.period", fewest_frames, .prepare = find_period};
