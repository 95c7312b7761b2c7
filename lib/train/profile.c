/* The mean frame at each time of the cycle, which the local rule reads. */
#include "train/profile.h"

#include <math.h>

static int64_t smoothing(const tk_network *network)
{
    return llround(network->settings->period / 96); /* a quarter of an hour on each side, in a day */
}

void tk_fit_profile(const tk_driver *driver, tk_scaler scaler, const tkgcn_dataset *dataset)
{
    const tk_network *network = driver->network;
    const size_t length = network->frame_length, bins = tk_profile_bins(network->settings);
    for (size_t i = 0; i < bins * (length + 1); i++)
        driver->profile[i] = 0;
    /* Training would have no other cycle to show the rule, so a forecast must not show it one either. */
    if ((double)dataset->frame_count <= network->settings->period)
        return;
    for (size_t frame = 0; frame < dataset->frame_count; frame++)
        for (int64_t near = -smoothing(network); near <= smoothing(network); near++) {
            float *row = tk_profile_row(driver, tk_dataset_drive(dataset, frame).frame_number + near);
            row[length]++;
            for (size_t i = 0; i < length; i++)
                row[i] +=
                    ((dataset->frames[frame * length + i] - scaler.offset[i]) / scaler.scale[i] - row[i]) /
                    row[length];
        }
}

void tk_leave_own_cycle_out(const tk_driver *driver, tk_scaler scaler, const tkgcn_dataset *dataset,
                            size_t frame, float *features)
{
    const tk_network *network = driver->network;
    const size_t run = tk_run_of(dataset, frame), length = network->frame_length,
                 channels = network->channel_count;
    const size_t stride = (network->drive - network->shared_drive) / network->node_count;
    for (size_t look = 0; look < TK_PROFILE_LOOKS; look++) {
        const int64_t ahead = tk_profile_lead(network->settings, look), centre = (int64_t)frame + ahead;
        const size_t first =
            (size_t)fmax((double)(centre - smoothing(network)), (double)dataset->runs[run].start);
        const size_t end =
            tk_max(first, tk_min((size_t)(centre + smoothing(network) + 1), tk_run_end(dataset, run)));
        const float *row = tk_profile_row(driver, tk_dataset_drive(dataset, frame).frame_number + ahead);
        const float others = row[length] - (float)(end - first);
        for (size_t i = 0; i < length; i++) {
            float sum = row[i] * row[length];
            for (size_t own = first; own < end; own++)
                sum -= (dataset->frames[own * length + i] - scaler.offset[i]) / scaler.scale[i];
            features[network->shared_drive + i / channels * stride + look * channels + i % channels] =
                others > 0 ? sum / others : 0;
        }
    }
}
