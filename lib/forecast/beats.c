/* Errors in the timing of action potentials. Times count frames until they are reported. */
#include "base/failure.h"
#include "base/float_state.h"
#include "base/memory.h"
#include "forecast/frames.h"
#include "forecast/metrics.h"

#include <math.h>

typedef struct {
    double count, sum, magnitudes;
} tally;

struct tkgcn_beat_score {
    size_t node_count;
    double time_step;
    double activated, recovered, repolarized; /* voltages */
    double missed, extra;
    tally activation, duration;
};

typedef struct {
    double start, end, duration; /* the duration is NaN if the beat is not seen to repolarize */
    bool began_unseen;
} beat;

typedef struct {
    beat *items;
    size_t count;
} beat_list;

tkgcn_status tkgcn_beat_levels(const float *truth, size_t length, size_t node_count, double *rest,
                               double *peak)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(truth);
    TK_REQUIRE(rest);
    TK_REQUIRE(peak);
    TK_TRY(tk_check_frame_length(length, node_count, 1));
    double ranges = 0, lows = 0, highs = 0;
    for (size_t node = 0; node < node_count; node++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t at = node; at < length; at += node_count) {
            if (isinf(truth[at]))
                return TK_FAIL(TKGCN_ERROR_ARGUMENT, "value %zu of the truth is infinite", at);
            low = truth[at] < low ? truth[at] : low;
            high = truth[at] > high ? truth[at] : high;
        }
        if (high > low) {
            ranges += high - low;
            lows += (high - low) * low;
            highs += (high - low) * high;
        }
    }
    if (ranges == 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "no node's voltage varies, so the truth has no beats");
    *rest = lows / ranges;
    *peak = highs / ranges;
    return TKGCN_OK;
}

tkgcn_status tkgcn_beat_score_create(size_t node_count, double time_step, double rest, double peak,
                                     double repolarization, tkgcn_beat_score **score)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    *score = NULL;
    const double range = peak - rest;
    if (node_count == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are no nodes to score");
    if (!(time_step > 0 && isfinite(time_step)))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the time step is %g, but must be positive", time_step);
    if (!(range > 0 && isfinite(range)))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the peak, %g, must be finite and above the rest, %g", peak,
                       rest);
    if (!(repolarization > 0 && repolarization < 1))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the repolarization is %g, but must lie between 0 and 1",
                       repolarization);
    const tkgcn_beat_score empty = {node_count, time_step, .activated = rest + range / 2,
                                    .recovered = rest + range / 4,
                                    .repolarized = peak - repolarization * range};
    *score = tk_duplicate(&empty, 1, sizeof empty);
    return *score ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

void tkgcn_beat_score_release(tkgcn_beat_score *score)
{
    tk_free(score);
}

/* The beats of one node. The voltage must recover between two, so that a notch or noise is no beat. */
static beat_list find_beats(const tkgcn_beat_score *score, const float *voltage, size_t frame_count,
                            beat *beats)
{
    bool excited = voltage[0] >= score->activated;
    size_t count = 0;
    if (excited)
        beats[count++] = (beat){0, INFINITY, NAN, .began_unseen = true};
    for (size_t frame = 1; frame < frame_count; frame++) {
        const double before = voltage[(frame - 1) * score->node_count],
                     now = voltage[frame * score->node_count];
        if (!excited && now >= score->activated) {
            beats[count++] =
                (beat){(double)frame - (now - score->activated) / (now - before), INFINITY, .duration = NAN};
            excited = true;
        }
        if (count == 0)
            continue;
        beat *latest = beats + count - 1;
        if (before >= score->repolarized && now < score->repolarized && isnan(latest->duration))
            latest->duration = (double)frame - (now - score->repolarized) / (now - before) - latest->start;
        if (excited && now < score->recovered) {
            latest->end = (double)frame;
            excited = false;
        }
    }
    return (beat_list){beats, count};
}

/* True if the beat after `index`, if there is one, is activated nearer to `other`. */
static bool next_is_nearer(beat_list list, size_t index, const beat *other)
{
    return index + 1 < list.count &&
           fabs(list.items[index + 1].start - other->start) < fabs(list.items[index].start - other->start);
}

static void count_error(tally *total, double error)
{
    if (!isnan(error))
        *total = (tally){total->count + 1, total->sum + error, total->magnitudes + fabs(error)};
}

static void match_beats(tkgcn_beat_score *score, beat_list forecast, beat_list truth)
{
    for (size_t f = 0, t = 0; f < forecast.count || t < truth.count;) {
        const beat *guess = forecast.items + f, *real = truth.items + t;
        if (f == forecast.count ||
            (t < truth.count && (real->end < guess->start || next_is_nearer(truth, t, guess)))) {
            score->missed += !real->began_unseen;
            t++;
        } else if (t == truth.count || guess->end < real->start || next_is_nearer(forecast, f, real)) {
            score->extra += !guess->began_unseen;
            f++;
        } else {
            if (!guess->began_unseen && !real->began_unseen) {
                count_error(&score->activation, guess->start - real->start);
                count_error(&score->duration, guess->duration - real->duration);
            }
            f++, t++;
        }
    }
}

tkgcn_status tkgcn_beat_score_add(tkgcn_beat_score *score, const float *forecast, const float *truth,
                                  size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    TK_REQUIRE(forecast);
    TK_REQUIRE(truth);
    TK_TRY(tk_check_frame_length(length, score->node_count, 1));
    TK_TRY(tk_check_scored(forecast, truth, length));
    const size_t nodes = score->node_count, most_beats = length / nodes / 2 + 1;
    beat *beats = tk_allocate(2 * most_beats, sizeof *beats);
    if (!beats)
        return TKGCN_ERROR_MEMORY;
    /* Each stretch of a node's frames with no missing value is scored by itself. */
    for (size_t node = 0; node < nodes; node++)
        for (size_t at = node, count = 0; at < length; at += (count + 1) * nodes) {
            for (count = 0; at + count * nodes < length && !isnan(truth[at + count * nodes]);)
                count++;
            if (count > 0)
                match_beats(score, find_beats(score, forecast + at, count, beats),
                            find_beats(score, truth + at, count, beats + most_beats));
        }
    tk_free(beats);
    return TKGCN_OK;
}

tkgcn_status tkgcn_beat_score_get(const tkgcn_beat_score *score, tkgcn_beat_measure measure, double *value)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    TK_REQUIRE(value);
    const tally activation = score->activation, duration = score->duration;
    const double values[] = {
        [TKGCN_BEATS_MATCHED] = activation.count,
        [TKGCN_BEATS_MISSED] = score->missed,
        [TKGCN_BEATS_EXTRA] = score->extra,
        [TKGCN_BEATS_ACTIVATION_MAE] = score->time_step * activation.magnitudes / activation.count,
        [TKGCN_BEATS_ACTIVATION_BIAS] = score->time_step * activation.sum / activation.count,
        [TKGCN_BEATS_DURATIONS] = duration.count,
        [TKGCN_BEATS_DURATION_MAE] = score->time_step * duration.magnitudes / duration.count,
        [TKGCN_BEATS_DURATION_BIAS] = score->time_step * duration.sum / duration.count,
    };
    if ((unsigned)measure >= TK_COUNT(values))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not a measure of beats", (int)measure);
    *value = values[measure];
    return TKGCN_OK;
}
