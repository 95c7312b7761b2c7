/* Finds runs, samples and drives within a dataset. */
#include "base/random.h"
#include "train/dataset.h"

#include <math.h>

tkgcn_dataset tk_dataset_head(const tkgcn_dataset *dataset, size_t frame_count)
{
    tkgcn_dataset head = *dataset;
    head.frame_count = frame_count;
    head.hash = tk_hash(dataset->hash, &frame_count, sizeof frame_count);
    while (head.run_count > 1 && head.runs[head.run_count - 1].start >= frame_count)
        head.run_count--;
    return head;
}

size_t tk_longest_run(const tkgcn_dataset *dataset)
{
    size_t longest = 0;
    for (size_t run = 0; run < dataset->run_count; run++)
        longest = tk_max(longest, tk_run_end(dataset, run) - dataset->runs[run].start);
    return longest;
}

size_t tk_run_of(const tkgcn_dataset *dataset, size_t frame)
{
    size_t low = 0, high = dataset->run_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(dataset->runs[middle].start <= frame ? &low : &high) = middle;
    }
    return low;
}

tk_drive tk_dataset_drive(const tkgcn_dataset *dataset, size_t frame)
{
    const size_t run = tk_run_of(dataset, frame);
    return (tk_drive){dataset->inputs + frame * tk_input_length(dataset->input_shape, dataset->node_count),
                      dataset->parameters + run * dataset->input_shape.parameter_count,
                      dataset->runs[run].first_frame + (int64_t)(frame - dataset->runs[run].start)};
}

void tk_mark_missing(const tkgcn_dataset *dataset, size_t index, float *frame)
{
    const size_t length = dataset->node_count * dataset->channel_count;
    for (size_t i = 0; dataset->missing && i < length; i++)
        frame[i] = dataset->missing[index * length + i] ? NAN : frame[i];
}

size_t tk_list_samples(const tkgcn_dataset *dataset, size_t span, double skip, size_t *starts)
{
    size_t count = 0;
    for (size_t run = 0; run < dataset->run_count; run++) {
        const size_t begin = dataset->runs[run].start, end = tk_run_end(dataset, run);
        for (size_t start = begin + (size_t)(skip * (double)(end - begin)); start + span <= end; start++)
            starts[count++] = start;
    }
    return count;
}

size_t tk_list_draws(const tkgcn_dataset *dataset, size_t span, size_t least, size_t *starts)
{
    if (dataset->run_count == 1)
        return tk_list_samples(dataset, span, 0, starts);
    size_t count = 0;
    for (size_t run = 0; run < dataset->run_count; run++) {
        const size_t begin = dataset->runs[run].start, length = tk_run_end(dataset, run) - begin;
        for (size_t i = 0; length >= least && i < length; i++)
            starts[count++] = begin + i * (length + 1 - tk_min(span, length)) / length;
    }
    return count;
}
