/* Fits scalers to training data. */
#include "train/scaling.h"

#include <float.h>
#include <math.h>

tk_summary tk_summarize(const float *values, size_t count, size_t stride)
{
    tk_summary s = {.low = values[0], .high = values[0]};
    for (size_t i = 0; i < count; i++) {
        double value = values[i * stride];
        s.mean += value;
        s.low = value < s.low ? value : s.low;
        s.high = value > s.high ? value : s.high;
    }
    s.mean /= (double)count;
    for (size_t i = 0; i < count; i++)
        s.variance += (values[i * stride] - s.mean) * (values[i * stride] - s.mean);
    s.variance /= (double)count;
    return s;
}

/* Constant data keep a scale of 1. */
static float usable_scale(double scale)
{
    return scale < FLT_MIN ? 1 : (float)fmin(scale, FLT_MAX);
}

void tk_fit_frame_scaler(tk_scaler scaler, tk_scaling scaling, const float *frames, size_t frame_count,
                         size_t channel_count)
{
    for (size_t channel = 0; channel < channel_count && scaling != TK_SCALING_NONE; channel++) {
        tk_summary s =
            tk_summarize(frames + channel, frame_count * scaler.length / channel_count, channel_count);
        bool range = scaling == TK_SCALING_RANGE;
        for (size_t at = channel; at < scaler.length; at += channel_count) {
            scaler.offset[at] = (float)(range ? s.low : s.mean);
            scaler.scale[at] = usable_scale(range ? s.high - s.low : sqrt(s.variance));
        }
    }
}

void tk_fit_whitening(tk_scaler scaler, double whitening, const float *rows, size_t count, size_t stride,
                      const float *units)
{
    double largest = 0, energy = 0;
    for (size_t feature = 0; feature < scaler.length; feature++) {
        tk_summary s = tk_summarize(rows + feature, count, stride);
        scaler.offset[feature] = (float)s.mean;
        scaler.scale[feature] = (float)(sqrt(s.variance) * (units ? units[feature] : 1));
        largest = fmax(largest, scaler.scale[feature]);
    }
    for (size_t feature = 0; feature < scaler.length; feature++) {
        double deviation = scaler.scale[feature], scale = pow(fmax(deviation, 1e-6 * largest), whitening);
        energy += largest > 0 ? deviation * deviation / (scale * scale) / (double)scaler.length : 0;
        scaler.scale[feature] = (float)(scale / (units ? units[feature] : 1));
    }
    for (size_t feature = 0; feature < scaler.length; feature++)
        scaler.scale[feature] = usable_scale(scaler.scale[feature] * sqrt(energy));
}
