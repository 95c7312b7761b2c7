/* Calibrates a model on held-out frames. Some roll-outs tell how large each node's errors are; others give
 * the quantiles, at each step, of the errors relative to that size. Conditions drift, and a short stretch may
 * be calmer than what follows it, so the quantiles are those of its worse half. */
#include "base/failure.h"
#include "train/validation.h"

#include <tkgcn/trust.h>

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    /* A histogram's bins are floats cut to their exponent and three more bits, from 2^-40 to 2^24. */
    DROPPED_BITS = 20,
    FIRST_BIN = (127 - 40) * 8,
    BIN_COUNT = 64 * 8,
    FEWEST_ORIGINS = 8,
    ORIGINS_PER_SIZING = 4,
};

typedef struct survey {
    const tkgcn_dataset *dataset;
    const tk_network *network;
    size_t first;
    tk_calibration result;
    tkgcn_forecaster *forecaster;
    void *snapshot;
    float *frames;                      /* [TK_FRAMES_AT_ONCE][value] */
    double *sums, *counts;              /* [value], of absolute errors */
    double *histograms;                 /* [step][channel][half][bin] */
    double misfits[TK_MISFIT_COUNT][2]; /* the sum and the count */
    void (*record)(struct survey *s, size_t step, size_t half,
                   const float *errors); /* which are NaN where unknown */
} survey;

/* The first frame of a run that is held out and has a prompt before it; the run's end if there is none. */
static size_t first_origin(const survey *s, size_t run)
{
    return tk_min(tk_max(s->first, s->dataset->runs[run].start + s->network->memory.fewest),
                  tk_run_end(s->dataset, run));
}

static size_t origins_in(const survey *s, size_t run)
{
    return tk_run_end(s->dataset, run) - first_origin(s, run);
}

/* So that the last step is seen from many origins. */
static size_t longest_horizon(const survey *s)
{
    size_t longest = 0;
    for (size_t run = 0; run < s->dataset->run_count; run++)
        longest = tk_max(longest, origins_in(s, run) / 2);
    return longest;
}

static tkgcn_status roll_out(survey *s, size_t run, size_t origin)
{
    const size_t end = tk_min(origin + s->result.horizon, tk_run_end(s->dataset, run));
    const size_t length = s->network->frame_length, size = tkgcn_forecaster_snapshot_size(s->forecaster);
    TK_TRY(tkgcn_forecaster_snapshot(s->forecaster, s->snapshot, size));
    for (size_t frame = origin; frame < end; frame++) {
        const size_t row = (frame - origin) % TK_FRAMES_AT_ONCE;
        if (row == 0)
            TK_TRY(tk_forecast_along(s->forecaster, s->dataset, frame, tk_min(TK_FRAMES_AT_ONCE, end - frame),
                                     s->frames));
        float *errors = s->frames + row * length;
        for (size_t i = 0; i < length; i++)
            errors[i] = fabsf(errors[i] - s->dataset->frames[frame * length + i]);
        tk_mark_missing(s->dataset, frame, errors);
        const size_t step = frame - origin; /* which the last `step` origins of the run do not reach */
        s->record(s, step, 2 * (origin - first_origin(s, run)) + step >= origins_in(s, run), errors);
    }
    return tkgcn_forecaster_restore(s->forecaster, s->snapshot, size);
}

/* From up to `wanted` origins, spread evenly over the runs. */
static tkgcn_status roll_out_from_origins(survey *s, size_t wanted)
{
    size_t total = 0;
    for (size_t run = 0; run < s->dataset->run_count; run++)
        total += origins_in(s, run);
    for (size_t run = 0; run < s->dataset->run_count; run++) {
        const size_t room = origins_in(s, run);
        const size_t count = room ? tk_min(room, tk_divide_up(wanted * room, total)) : 0;
        for (size_t i = 0, observed = 0; i < count; i++) {
            const size_t origin = first_origin(s, run) + i * room / count;
            TK_TRY(i == 0 ? tk_observe_until(s->forecaster, s->dataset, origin)
                          : tk_observe_along(s->forecaster, s->dataset, observed, origin - observed));
            observed = origin;
            TK_TRY(roll_out(s, run, origin));
        }
    }
    return TKGCN_OK;
}

static void record_size(survey *s, size_t step, size_t half, const float *errors)
{
    (void)step, (void)half;
    for (size_t i = 0; i < s->network->frame_length; i++)
        if (!isnan(errors[i]))
            s->sums[i] += errors[i], s->counts[i]++;
}

/* A node's own mean error is known from a few roll-outs only, so it is averaged with its channel's. */
static void find_scales(const survey *s)
{
    const size_t channels = s->network->channel_count, length = s->network->frame_length;
    for (size_t channel = 0; channel < channels; channel++) {
        double sum = 0, count = 0;
        for (size_t i = channel; i < length; i += channels)
            sum += s->sums[i], count += s->counts[i];
        const double mean = count > 0 ? sum / count : s->forecaster->encoder.input_scaler.scale[channel];
        for (size_t i = channel; i < length; i += channels)
            s->result.scale[i] =
                (float)fmin(FLT_MAX, s->counts[i] > 0 ? (mean + s->sums[i] / s->counts[i]) / 2 : mean);
    }
}

static void record_in_bins(survey *s, size_t step, size_t half, const float *errors)
{
    const size_t channels = s->network->channel_count;
    for (size_t channel = 0; channel < channels; channel++) {
        double *bins = s->histograms + (2 * (step * channels + channel) + half) * BIN_COUNT;
        for (size_t i = channel; i < s->network->frame_length; i += channels) {
            const float ratio = errors[i] > 0 ? errors[i] / s->result.scale[i] : 0;
            uint32_t bits = 0;
            memcpy(&bits, &ratio, sizeof bits);
            bins[tk_min(tk_max(bits >> DROPPED_BITS, FIRST_BIN) - FIRST_BIN, BIN_COUNT - 1)] +=
                !isnan(errors[i]);
        }
    }
}

static double bin_edge(size_t bin)
{
    const uint32_t bits = (uint32_t)(bin + FIRST_BIN) << DROPPED_BITS;
    float edge = 0;
    memcpy(&edge, &bits, sizeof edge);
    return edge;
}

/* Raises each quantile to the histogram's. Returns the number of errors in that. */
static double raise_quantiles(const double *bins, float *quantiles)
{
    double total = 0, below = 0;
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        total += bins[bin];
    for (size_t level = 0, bin = 0; total > 0 && level < TK_LEVEL_COUNT; level++) {
        const double rank = total * (double)(TK_LEAST_PERCENT + level) / 100;
        for (; below + bins[bin] < rank; bin++)
            below += bins[bin];
        const double value = bin_edge(bin) + (rank - below) / bins[bin] * (bin_edge(bin + 1) - bin_edge(bin));
        quantiles[level] = fmaxf(quantiles[level], (float)value);
    }
    return total;
}

static tkgcn_status find_intervals(survey *s)
{
    const size_t channels = s->network->channel_count;
    const size_t origins =
        tk_max(FEWEST_ORIGINS, (size_t)s->network->settings->intervals.steps / s->result.horizon);
    s->record = record_size;
    TK_TRY(roll_out_from_origins(s, origins / ORIGINS_PER_SIZING + 1));
    find_scales(s);
    s->record = record_in_bins;
    TK_TRY(roll_out_from_origins(s, origins));
    /* Later steps are seen from fewer origins, so an interval never narrows. */
    for (size_t row = 0; row < s->result.horizon * channels; row++) {
        float *quantiles = s->result.quantiles + row * TK_LEVEL_COUNT;
        const double *bins = s->histograms + 2 * row * BIN_COUNT;
        if (row >= channels)
            memcpy(quantiles, quantiles - channels * TK_LEVEL_COUNT, TK_LEVEL_COUNT * sizeof *quantiles);
        const double count = raise_quantiles(bins, quantiles);
        if (count + raise_quantiles(bins + BIN_COUNT, quantiles) == 0 && row < channels)
            return TK_FAIL(TKGCN_ERROR_SHAPE, "channel %zu is missing at every origin of a roll-out", row);
    }
    return TKGCN_OK;
}

static tkgcn_status measure_frame(survey *s, size_t frame)
{
    const tkgcn_dataset *dataset = s->dataset;
    const size_t length = s->network->frame_length;
    double misfits[TK_MISFIT_COUNT];
    tk_mark_missing(dataset, frame,
                    memcpy(s->frames, dataset->frames + frame * length, length * sizeof(float)));
    TK_TRY(tk_measure_misfits(s->forecaster, s->frames, length, tk_dataset_drive(dataset, frame).inputs,
                              tk_input_length(dataset->input_shape, dataset->node_count), misfits));
    for (size_t i = 0; i < TK_MISFIT_COUNT; i++)
        if (isfinite(misfits[i]))
            s->misfits[i][0] += misfits[i], s->misfits[i][1]++;
    return TKGCN_OK;
}

static tkgcn_status find_usual_misfits(survey *s)
{
    for (size_t run = 0; run < s->dataset->run_count; run++) {
        if (origins_in(s, run) > 0)
            TK_TRY(tk_observe_until(s->forecaster, s->dataset, first_origin(s, run)));
        for (size_t frame = first_origin(s, run); frame < tk_run_end(s->dataset, run); frame++)
            TK_TRY(measure_frame(s, frame));
    }
    for (size_t i = 0; i < TK_MISFIT_COUNT; i++) /* the floor is rounding, for a model that makes no error */
        s->result.usual[i] = (float)fmin(FLT_MAX, fmax(FLT_EPSILON, s->misfits[i][0] / s->misfits[i][1]));
    return TKGCN_OK;
}

static tkgcn_status run_survey(survey *s)
{
    TK_SCOPED_ARENA(arena);
    const size_t length = s->network->frame_length;
    s->snapshot = tk_arena_allocate(&arena, tkgcn_forecaster_snapshot_size(s->forecaster), 1);
    s->frames = tk_arena_allocate(&arena, TK_FRAMES_AT_ONCE * length, sizeof(float));
    s->sums = tk_arena_allocate(&arena, length, sizeof(double));
    s->counts = tk_arena_allocate(&arena, length, sizeof(double));
    s->histograms = tk_arena_allocate(&arena, s->result.horizon * s->network->channel_count,
                                      2 * BIN_COUNT * sizeof(double));
    TK_TRY(arena.failed ? TKGCN_ERROR_MEMORY : find_intervals(s));
    return find_usual_misfits(s);
}

/* Gives `model` the calibration of `judged`, which is its own state or one that stands in for it. */
static tkgcn_status calibrate(tkgcn_model *model, const tk_model_state *judged, const tkgcn_dataset *dataset,
                              size_t first, size_t horizon)
{
    survey s = {dataset, judged->network, .first = first};
    const size_t longest = longest_horizon(&s), usual = (size_t)s.network->settings->intervals.horizon;
    if (horizon == 0)
        horizon = tk_max(1, usual ? tk_min(usual, longest) : longest);
    if (horizon > longest)
        return TK_FAIL(
            TKGCN_ERROR_SHAPE,
            "a horizon of %zu needs twice as many held-out frames in a row, after a prompt of %zu, "
            "but there is room for a horizon of %zu",
            horizon, s.network->memory.fewest, longest);
    tk_buffer *buffer = tk_buffer_create(NULL, tk_calibration_length(s.network, horizon));
    TK_TRY(buffer ? TKGCN_OK : TKGCN_ERROR_MEMORY);
    s.result = tk_calibration_of(s.network, buffer);
    tkgcn_status status = tk_forecaster_create(&model->context, s.network, judged->weights, &s.forecaster);
    if (status == TKGCN_OK)
        status = run_survey(&s);
    tkgcn_forecaster_release(s.forecaster);
    tk_buffer_release(status == TKGCN_OK ? model->state.calibration : buffer);
    if (status == TKGCN_OK)
        model->state.calibration = buffer;
    return status;
}

tkgcn_status tkgcn_model_calibrate(tkgcn_model *model, const tkgcn_dataset *dataset, size_t first,
                                   size_t horizon)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    TK_REQUIRE(dataset);
    if (!model->state.trained)
        return TK_FAIL(TKGCN_ERROR_STATE, "the model is not trained yet, so there is nothing to calibrate");
    TK_TRY(tk_check_dataset(&model->state, dataset));
    TK_TRY(tk_adopt_inputs(&model->state, dataset));
    return calibrate(model, &model->state, dataset, first, horizon);
}

tkgcn_status tk_calibrate_after_fit(const tk_training *training)
{
    tkgcn_model *model = training->model;
    const tk_settings *settings = model->state.network->settings;
    const size_t unheld = tk_unheld_frames(settings, training->dataset);
    size_t end = 0;
    while (tk_stage_at(settings, end))
        end++;
    size_t first = end; /* of the closed-form stages at the end, which a copy of the model fits again */
    while (first > 0 && !tk_stage_at(settings, first - 1)->budget)
        first--;
    const bool has_seen_all = first == end && !tk_stops_early(settings, tk_stage_at(settings, end - 1));
    if (settings->intervals.horizon == 0 || unheld == training->dataset->frame_count ||
        (has_seen_all && !settings->intervals.twin))
        return TKGCN_OK;
    const tkgcn_dataset head = tk_dataset_head(training->dataset, unheld);
    tkgcn_model trial = {.context = model->context, .state = tk_model_state_copy(&model->state)};
    const tk_training inner = tk_trial_of(training, &trial, &head, has_seen_all);
    tkgcn_status status = TKGCN_OK;
    if (has_seen_all) {
        first = trial.state.stages_begun = tk_codec_stage_count(settings);
        status = tk_model_state_rebuild(&trial.state, trial.state.network->config,
                                        trial.state.network->inputs, true);
    }
    if (status == TKGCN_OK)
        status = tk_train(&inner, first);
    if (status == TKGCN_OK)
        status = calibrate(model, &trial.state, training->dataset, unheld, 0);
    tk_model_state_free(&trial.state);
    return tk_is_lost_trial(status) ? TKGCN_OK : status;
}
