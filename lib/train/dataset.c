/* The dataset handle. */
#include "train/dataset.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "forecast/frames.h"
#include "forecast/gaps.h"

#include <math.h>
#include <string.h>

static size_t frame_length(const tkgcn_dataset *dataset)
{
    return dataset->node_count * dataset->channel_count;
}

static size_t input_length(const tkgcn_dataset *dataset)
{
    return tk_input_length(dataset->input_shape, dataset->node_count);
}

tkgcn_status tkgcn_dataset_create(const float *frames, size_t length, size_t node_count, size_t channel_count,
                                  double time_step, tkgcn_dataset **dataset)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(dataset);
    *dataset = NULL;
    if (!isfinite(time_step) || time_step <= 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the time step is %g, but must be positive", time_step);
    if (node_count == 0 || channel_count == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "a frame of %zu nodes x %zu channels is empty", node_count,
                       channel_count);
    const tkgcn_dataset empty = {
        .node_count = node_count, .channel_count = channel_count, .time_step = time_step};
    tkgcn_dataset *made = tk_duplicate(&empty, 1, sizeof empty);
    tkgcn_status status = made ? TKGCN_OK : TKGCN_ERROR_MEMORY;
    if (made && (frames || length > 0))
        status = tkgcn_dataset_add_run(made, frames, NULL, length, NULL, 0, NULL, 0, 0);
    if (status == TKGCN_OK)
        *dataset = made;
    else
        tkgcn_dataset_release(made);
    return status;
}

tkgcn_status tkgcn_dataset_declare_inputs(tkgcn_dataset *dataset, tkgcn_input_layout layout,
                                          size_t input_count, size_t parameter_count)
{
    TK_REQUIRE(dataset);
    if ((unsigned)layout > TKGCN_INPUTS_PER_NODE)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not a layout of inputs", (int)layout);
    if (dataset->capacity > 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "inputs must be declared before the first run is added");
    dataset->input_shape =
        (tk_input_shape){input_count, parameter_count, layout == TKGCN_INPUTS_PER_NODE && input_count > 0};
    return TKGCN_OK;
}

static void free_arrays(const tkgcn_dataset *dataset)
{
    tk_free(dataset->frames);
    tk_free(dataset->missing);
    tk_free(dataset->inputs);
    tk_free(dataset->parameters);
    tk_free(dataset->runs);
}

static void *enlarged(const void *old, size_t used, size_t capacity, size_t size)
{
    void *larger = tk_allocate(capacity, size);
    return larger && old ? memcpy(larger, old, used * size) : larger;
}

static tkgcn_status reserve(tkgcn_dataset *dataset, size_t frame_count, bool has_gaps)
{
    if (frame_count <= dataset->capacity && (dataset->missing || !has_gaps))
        return TKGCN_OK;
    const size_t used = dataset->frame_count, capacity = tk_max(frame_count, used + used / 2);
    tkgcn_dataset larger = *dataset;
    larger.capacity = capacity;
    has_gaps |= dataset->missing != NULL;
    larger.frames = enlarged(dataset->frames, used, capacity, frame_length(dataset) * sizeof(float));
    larger.missing = has_gaps ? enlarged(dataset->missing, used, capacity, frame_length(dataset)) : NULL;
    larger.inputs = enlarged(dataset->inputs, used, capacity, input_length(dataset) * sizeof(float));
    larger.parameters = enlarged(dataset->parameters, dataset->run_count, capacity,
                                 dataset->input_shape.parameter_count * sizeof(float));
    larger.runs = enlarged(dataset->runs, dataset->run_count, capacity, sizeof(tk_run));
    const bool complete =
        larger.frames && (larger.missing || !has_gaps) && larger.inputs && larger.parameters && larger.runs;
    free_arrays(complete ? dataset : &larger);
    if (complete)
        *dataset = larger;
    return complete ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static size_t count_missing(const float *frames, const uint8_t *mask, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += isnan(frames[i]) || (mask && !mask[i]);
    return count;
}

static void keep(tkgcn_dataset *dataset, void *target, const void *source, size_t size)
{
    if (size > 0)
        dataset->hash = tk_hash(dataset->hash, memmove(target, source, size), size);
}

tkgcn_status tkgcn_dataset_add_run(tkgcn_dataset *dataset, const float *frames, const uint8_t *mask,
                                   size_t length, const float *inputs, size_t inputs_length,
                                   const float *parameters, size_t parameter_count, int64_t first_frame)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(dataset);
    TK_REQUIRE(frames);
    if (dataset->references > 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "the dataset cannot grow while a model is being trained on it");
    TK_TRY(tk_check_frames(frames, mask, length, dataset->node_count, dataset->channel_count));
    const size_t count = length / frame_length(dataset), start = dataset->frame_count,
                 missing = count_missing(frames, mask, length);
    TK_TRY(tk_check_known("inputs", inputs, inputs_length, count, input_length(dataset)));
    TK_TRY(
        tk_check_known("parameters", parameters, parameter_count, 1, dataset->input_shape.parameter_count));
    TK_TRY(tk_check_frame_number(first_frame));
    if (missing == length)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "every value of the run is missing");
    TK_SCOPED_ARENA(arena);
    float *track = tk_arena_allocate(&arena, count, sizeof *track);
    TK_TRY(track ? reserve(dataset, start + count, missing > 0) : TKGCN_ERROR_MEMORY);

    float *kept = memcpy(dataset->frames + start * frame_length(dataset), frames, length * sizeof *frames);
    for (size_t i = 0; missing > 0 && i < length; i++)
        if (isnan(kept[i]) || (mask && !mask[i]))
            kept[i] = NAN, dataset->missing[start * frame_length(dataset) + i] = 1;
    dataset->hash = tk_hash(dataset->hash, kept, length * sizeof *kept);
    if (missing > 0)
        tk_fill_gaps(kept, count, dataset->node_count, dataset->channel_count, track);
    keep(dataset, dataset->inputs + start * input_length(dataset), inputs, inputs_length * sizeof *inputs);
    keep(dataset, dataset->parameters + dataset->run_count * parameter_count, parameters,
         parameter_count * sizeof *parameters);
    keep(dataset, &dataset->runs[dataset->run_count++], &(tk_run){start, first_frame}, sizeof(tk_run));
    dataset->frame_count += count;
    dataset->missing_count += missing;
    return TKGCN_OK;
}

void tkgcn_dataset_release(tkgcn_dataset *dataset)
{
    if (!dataset || !tk_drop(&dataset->references))
        return;
    free_arrays(dataset);
    tk_free(dataset);
}

size_t tkgcn_dataset_frame_count(const tkgcn_dataset *dataset)
{
    return dataset ? dataset->frame_count : 0;
}

size_t tkgcn_dataset_missing_count(const tkgcn_dataset *dataset)
{
    return dataset ? dataset->missing_count : 0;
}
