/* Fills in missing values. */
#include "forecast/gaps.h"

#include <math.h>
#include <string.h>

enum { INTERPOLATION_REACH = 16 };

typedef struct {
    double time, value; /* the value is NaN if there is no such sample */
} knot;

static knot next_known(tk_track track, size_t from, ptrdiff_t direction, size_t reach)
{
    for (size_t at = from + (size_t)direction; reach > 0 && at < track.count;
         at += (size_t)direction, reach--)
        if (!isnan(track.values[at * track.stride]))
            return (knot){(double)at, track.values[at * track.stride]};
    return (knot){0, NAN};
}

/* Fritsch and Butland's slope at `middle`: a harmonic mean of the secants, and 0 at an extremum. */
static double slope_at(knot outer, knot middle, knot inner)
{
    const double near = fabs(inner.time - middle.time),
                 secant = (inner.value - middle.value) / (inner.time - middle.time);
    if (isnan(outer.value))
        return secant;
    const double far = fabs(outer.time - middle.time),
                 other = (outer.value - middle.value) / (outer.time - middle.time);
    return secant * other > 0 ? 3 * (near + far) / ((2 * far + near) / secant + (2 * near + far) / other) : 0;
}

float tk_interpolate(tk_track track, size_t at, size_t reach)
{
    const knot a = next_known(track, at, -1, reach), b = next_known(track, at, 1, reach);
    if (isnan(a.value) || isnan(b.value))
        return NAN;
    const double span = b.time - a.time, t = ((double)at - a.time) / span, rise = b.value - a.value;
    const double start = span * slope_at(next_known(track, (size_t)a.time, -1, reach), a, b);
    const double end = span * slope_at(next_known(track, (size_t)b.time, 1, reach), b, a);
    return (float)(a.value + t * (start + t * (3 * rise - 2 * start - end + t * (start + end - 2 * rise))));
}

float tk_nearest_known(tk_track track, size_t at)
{
    const knot a = next_known(track, at, -1, SIZE_MAX), b = next_known(track, at, 1, SIZE_MAX);
    return (float)(isnan(b.value) || (!isnan(a.value) && (double)at - a.time <= b.time - (double)at)
                       ? a.value
                       : b.value);
}

void tk_fill_from_channel(float *frame, size_t node_count, size_t channel_count, const float *fallback)
{
    const size_t length = node_count * channel_count;
    for (size_t channel = 0; channel < channel_count; channel++) {
        double sum = 0, count = 0;
        for (size_t at = channel; at < length; at += channel_count)
            if (!isnan(frame[at]))
                sum += frame[at], count++;
        for (size_t at = channel; at < length; at += channel_count)
            if (isnan(frame[at]))
                frame[at] = count > 0 ? (float)(sum / count) : fallback ? fallback[at] : 0;
    }
}

void tk_fill_gaps(float *frames, size_t count, size_t node_count, size_t channel_count, float *track)
{
    const size_t length = node_count * channel_count;
    for (size_t at = 0; at < length; at++) {
        for (size_t frame = 0; frame < count; frame++)
            track[frame] = frames[frame * length + at];
        float held = isnan(track[0]) ? tk_nearest_known((tk_track){track, count, 1}, 0) : track[0];
        for (size_t frame = 0; frame < count && !isnan(held); frame++) {
            float value = isnan(track[frame])
                              ? tk_interpolate((tk_track){track, count, 1}, frame, INTERPOLATION_REACH)
                              : track[frame];
            frames[frame * length + at] = held = isnan(value) ? held : value;
        }
    }
    for (size_t frame = 0; frame < count; frame++)
        tk_fill_from_channel(frames + frame * length, node_count, channel_count, NULL);
}

static void smooth(const tkgcn_graph *graph, float *values, float *spare, size_t rounds)
{
    for (size_t round = 0; round < rounds; round++) {
        for (size_t node = 0; node < graph->node_count; node++) {
            float sum = values[node];
            for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++)
                sum += values[graph->neighbours[edge]];
            spare[node] = sum / (float)(tk_graph_degree(graph, node) + 1);
        }
        memcpy(values, spare, graph->node_count * sizeof *values);
    }
}

/* Fits the errors of some channels as a multiple of a pattern, around each node, and adds that multiple. */
static void spread_errors(const tk_assimilation *job, float *frame, const float *observed, size_t first,
                          size_t end)
{
    /* Further spreading, or a lower floor, made forecasts worse: a wave's error is a few nodes wide. */
    const size_t rounds = 2, nodes = job->graph->node_count, channels = job->channel_count;
    const double floor = job->previous ? 0.03 : 0.3, longest_delay = 1.5;
    float *pull = memset(job->work, 0, 2 * nodes * sizeof(float)), *certainty = pull + nodes;
    double usual = 0, count = 0;
    for (size_t node = 0; node < nodes; node++) {
        for (size_t at = node * channels + first; at < node * channels + end; at++) {
            const float pattern = job->previous ? (frame[at] - job->previous[at]) / job->scale[at] : 1;
            pull[node] += isnan(observed[at]) ? 0 : pattern * (observed[at] - frame[at]) / job->scale[at];
            certainty[node] += isnan(observed[at]) ? 0 : pattern * pattern;
        }
        usual += certainty[node], count += certainty[node] > 0;
    }
    if (count == 0)
        return;
    smooth(job->graph, pull, certainty + nodes, rounds);
    smooth(job->graph, certainty, certainty + nodes, rounds);
    for (size_t node = 0; node < nodes; node++) {
        const double multiple = pull[node] / (certainty[node] + floor * usual / count);
        for (size_t at = node * channels + first; at < node * channels + end; at++)
            frame[at] += (float)(job->previous ? fmax(-longest_delay, fmin(longest_delay, multiple)) *
                                                     (frame[at] - job->previous[at])
                                               : multiple * job->scale[at]);
    }
}

void tk_assimilate(const tk_assimilation *job, float *frame, const float *observed)
{
    const size_t together = job->previous ? job->channel_count : 1;
    for (size_t first = 0; first < job->channel_count; first += together)
        spread_errors(job, frame, observed, first, first + together);
    for (size_t at = 0; at < job->graph->node_count * job->channel_count; at++)
        frame[at] = isnan(observed[at]) ? frame[at] : observed[at];
}
