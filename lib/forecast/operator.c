/* Finds the Koopman operator in a model's weights. */
#include "forecast/operator.h"

#include "base/failure.h"
#include "forecast/gaps.h"
#include "linalg/large_product.h"
#include "model/runner.h"

#include <string.h>

enum {
    MOST_DENSE = 1024,    /* rows of a matrix whose eigenvalues take seconds */
    LONGEST_REACH = 4096, /* a projection keeps the distances between all the frames that it spans */
    WIDEST_SPREAD = 3 * TK_MOST_SAMPLES, /* of the samples among the centres, for the same reason */
};

/* next = sum over the lags of weight[lag] x the first `width` features at that lag. */
typedef struct {
    tk_lags lags;
    size_t width, latent;
    double *weight; /* [lag][feature][latent] */
} linear_step;

static const float *weight_named(const tk_model_state *state, const char *name)
{
    return tk_weight_values(state->network, state->weights->values, name);
}

static tkgcn_status choose_kind(const tk_network *network, tkgcn_operator_kind *kind)
{
    const int32_t regression = network->settings->regression.kind, stepper = network->settings->stepper.kind;
    if (regression == TK_REGRESSION_GAUSSIAN || regression == TK_REGRESSION_MATERN)
        *kind = TKGCN_OPERATOR_KERNEL;
    else if (regression == TK_REGRESSION_LINEAR &&
             (stepper == TK_STEPPER_NONE || stepper == TK_STEPPER_KOOPMAN))
        *kind = TKGCN_OPERATOR_COMPANION;
    else if (tk_catalog_find(&network->catalog, "koopman.matrix"))
        *kind = TKGCN_OPERATOR_LEARNED;
    else
        return TK_FAIL(
            TKGCN_ERROR_STATE,
            "the model has no Koopman operator: it has no learned K and no kernel "
            "regression, and its step is no linear regression; the presets tkgcn, paper and dmd have one");
    if (network->drive > 0 && *kind != TKGCN_OPERATOR_COMPANION)
        return TK_FAIL(TKGCN_ERROR_STATE,
                       "the model is driven by inputs, parameters or a period, which only a linear "
                       "step keeps apart from its spectrum; try the preset dmd or delay-dmd");
    return TKGCN_OK;
}

/* The weights of the drive are left out, which leaves the unforced step. */
static tkgcn_status gather_step(const tk_model_state *state, bool regresses, tk_arena *arena,
                                linear_step *step)
{
    const tk_network *network = state->network;
    const bool has_matrix = !regresses || network->stepper;
    const size_t latent = network->latent, read = tk_regression_modes(network), modes = read - network->drive;
    *step = (linear_step){regresses ? tk_regression_lags(network->settings) : (tk_lags){.count = 1},
                          has_matrix ? latent : modes, .latent = latent};
    step->weight = tk_arena_allocate(arena, step->lags.count * step->width, latent * sizeof(double));
    if (!step->weight)
        return TKGCN_ERROR_MEMORY;
    const float *weight = regresses ? weight_named(state, "regression.weight") : NULL;
    for (size_t lag = 0; weight && lag < step->lags.count; lag++)
        for (size_t i = 0; i < modes * latent; i++)
            step->weight[lag * step->width * latent + i] = weight[(lag * read + network->drive) * latent + i];
    const float *matrix = has_matrix ? weight_named(state, "koopman.matrix") : NULL;
    const double share = regresses ? network->settings->stepper.share.items[0] : 1;
    for (size_t i = 0; matrix && i < latent * latent; i++)
        step->weight[i] += share * matrix[i % latent * latent + i / latent];
    return TKGCN_OK;
}

/* The newest frames as latent vectors, [row][latent], times `units` if there are any. */
static tkgcn_status encode_rows(const tkgcn_context *context, const tk_model_state *state,
                                const float *frames, size_t count, const float *units, tk_arena *arena,
                                const double **rows)
{
    const size_t latent = state->network->latent;
    float *latents = tk_arena_allocate(arena, count, latent * sizeof *latents);
    double *values = tk_arena_allocate(arena, count, latent * sizeof *values);
    TK_SCOPED_ARENA(scratch);
    float *filled =
        tk_arena_duplicate(&scratch, frames, count, state->network->frame_length * sizeof *frames);
    float *track = tk_arena_allocate(&scratch, count, sizeof *track);
    if (arena->failed || scratch.failed)
        return TKGCN_ERROR_MEMORY;
    tk_fill_gaps(filled, count, state->network->node_count, state->network->channel_count, track);
    tk_runner encoder;
    tkgcn_status status = tk_encoder_start(&encoder, context, state->network, state->weights->values);
    if (status == TKGCN_OK)
        tk_encode(&encoder, latents, filled, count);
    if (status == TKGCN_OK && !encoder.tape.array->all_finite(latents, count * latent))
        status = TK_FAIL(TKGCN_ERROR_DIVERGED, "the frames are too large to encode");
    tk_tape_free(&encoder.tape);
    for (size_t i = 0; i < count * latent; i++)
        values[i] = (double)latents[i] * (units ? units[i % latent] : 1);
    *rows = values;
    return status;
}

static void find_mean(const tk_trajectory *path, size_t lag, size_t width, double *mean)
{
    memset(mean, 0, width * sizeof *mean);
    for (size_t sample = 0; sample < path->sample_count; sample++)
        for (size_t i = 0; i < width; i++)
            mean[i] += path->rows[(tk_newest_row(path, sample) - lag) * path->latent + i] /
                       (double)path->sample_count;
}

static tkgcn_status build_companion(const linear_step *step, const tk_trajectory *path, tk_arena *arena,
                                    tk_operator *op)
{
    const size_t width = step->width, size = op->size = path->reach * width;
    op->sample_count = path->sample_count;
    op->matrix = tk_arena_allocate(arena, size * size, sizeof(double));
    op->readout = tk_arena_allocate(arena, step->latent * size, sizeof(double));
    op->samples = tk_arena_allocate(arena, op->sample_count * size, sizeof(double));
    double *mean = tk_arena_allocate(arena, width, sizeof *mean);
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < step->lags.count * width; i++)
        for (size_t output = 0; output < step->latent; output++)
            op->readout[output * size + step->lags.items[i / width] * width + i % width] =
                step->weight[i * step->latent + output];
    memcpy(op->matrix, op->readout, width * size * sizeof(double));
    for (size_t row = width; row < size; row++)
        op->matrix[row * size + row - width] = 1;
    for (size_t lag = 0; op->sample_count > 0 && lag < path->reach; lag++) {
        find_mean(path, lag, width, mean);
        for (size_t sample = 0; sample < op->sample_count; sample++)
            for (size_t i = 0; i < width; i++)
                op->samples[sample * size + lag * width + i] =
                    path->rows[(sample + path->reach - 1 - lag) * path->latent + i] - mean[i];
    }
    return TKGCN_OK;
}

/* The successors are the model's own, so the result is its operator, not a new fit. The constant term is
 * left out, since the projection centres them. */
static tkgcn_status project_companion(const tkgcn_context *context, const linear_step *step,
                                      tk_trajectory path, tk_arena *arena, tk_operator *op)
{
    const size_t latent = step->latent;
    if (path.sample_count == 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "K has %zu rows, more than the %d that can be decomposed whole; "
                       "give a series of frames, on whose leading components it is then projected",
                       path.reach * step->width, MOST_DENSE);
    double *next = tk_arena_allocate(arena, path.sample_count, latent * sizeof *next);
    if (!next)
        return TKGCN_ERROR_MEMORY;
    for (size_t lag = 0; lag < step->lags.count; lag++)
        tk_multiply_doubles(
            context, &(tk_large_product){
                         path.sample_count, latent, step->width,
                         .a = {path.rows + (path.reach - 1 - step->lags.items[lag]) * latent, latent, 1},
                         .b = {step->weight + lag * step->width * latent, latent, 1}, next, latent, 1});
    path.next = next;
    op->kind = TKGCN_OPERATOR_PROJECTED;
    return tk_operator_project(context, &path, arena, op);
}

static tkgcn_status check_span(size_t reach, size_t frame_count, size_t needed)
{
    if (reach > LONGEST_REACH)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "the regression reaches back %zu frames, above the analysis's limit of %d", reach,
                       LONGEST_REACH);
    if (frame_count < needed)
        return TK_FAIL(TKGCN_ERROR_SHAPE,
                       "there are %zu frames to analyse, but this model needs at least %zu", frame_count,
                       needed);
    return TKGCN_OK;
}

static tkgcn_status build_linear(const tkgcn_context *context, const tk_model_state *state,
                                 const float *frames, size_t frame_count, tk_arena *arena, tk_operator *op)
{
    const tk_network *network = state->network;
    /* The learned K was trained before the stepper standardized the latent vectors. */
    const float *units = op->kind == TKGCN_OPERATOR_LEARNED ? weight_named(state, "latent.scale") : NULL;
    linear_step step;
    TK_TRY(gather_step(state, !units, arena, &step));
    tk_trajectory path = {.reach = tk_reach(&step.lags), .width = step.width, .latent = step.latent};
    if (frame_count > 0) {
        TK_TRY(check_span(path.reach, frame_count, path.reach + 1));
        path.sample_count = tk_min(frame_count + 1 - path.reach, TK_MOST_SAMPLES);
        const size_t used = path.sample_count + path.reach - 1;
        TK_TRY(encode_rows(context, state, frames + (frame_count - used) * network->frame_length, used, units,
                           arena, &path.rows));
        find_mean(&path, 0, step.latent, op->mean);
    }
    TK_TRY(path.reach * step.width <= MOST_DENSE ? build_companion(&step, &path, arena, op)
                                                 : project_companion(context, &step, path, arena, op));
    for (size_t output = 0; units && output < step.latent; output++) {
        op->mean[output] /= units[output];
        for (size_t i = 0; i < op->size; i++)
            op->readout[output * op->size + i] /= units[output];
    }
    return TKGCN_OK;
}

/* A centre with coefficients has its past before it and its successor after it, in the same run. Lists the
 * newest such, but for the last centre, whose successor is not kept. Returns their number. */
static size_t list_centres(const tk_model_state *state, size_t reach, size_t ends[TK_MOST_SAMPLES])
{
    const size_t count = (size_t)state->network->settings->regression.centres,
                 width = 2 * state->network->latent;
    const size_t oldest = tk_max(reach - 1, count - tk_min(count, WIDEST_SPREAD));
    const float *coefficients = weight_named(state, "regression.coefficients");
    size_t first = TK_MOST_SAMPLES;
    for (size_t centre = count - 1; centre-- > oldest && first > 0;) {
        bool has_any = false;
        for (size_t i = 0; i < width; i++)
            has_any |= coefficients[centre * width + i] != 0;
        if (has_any)
            ends[--first] = centre;
    }
    memmove(ends, ends + first, (TK_MOST_SAMPLES - first) * sizeof *ends);
    return TK_MOST_SAMPLES - first;
}

static tkgcn_status build_kernel(const tkgcn_context *context, const tk_model_state *state, tk_arena *arena,
                                 tk_operator *op)
{
    const tk_network *network = state->network;
    const size_t count = (size_t)network->settings->regression.centres, latent = network->latent;
    tk_trajectory path = {tk_regression_lags(network->settings), .width = tk_regression_modes(network),
                          .latent = latent, .metric = weight_named(state, "regression.metric"),
                          .shape = tk_regression_shape(network->settings)};
    path.reach = tk_reach(&path.lags);
    TK_TRY(check_span(path.reach, count, path.reach + 2));
    size_t ends[TK_MOST_SAMPLES];
    path.sample_count = list_centres(state, path.reach, ends);
    if (path.sample_count < 2)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "the frames never change, or their runs are too short to show modes");
    const size_t first = ends[0] + 1 - path.reach, used = count - first;
    double *rows = tk_arena_allocate(arena, used, latent * sizeof *rows);
    double *next = tk_arena_allocate(arena, path.sample_count, latent * sizeof *next);
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    const float *centres = weight_named(state, "regression.centres") + first;
    for (size_t feature = 0; feature < path.width; feature++)
        for (size_t row = 0; row < used; row++)
            rows[row * latent + feature] = centres[feature * count + row];
    for (size_t sample = 0; sample < path.sample_count; sample++) {
        ends[sample] -= first;
        memcpy(next + sample * latent, rows + (ends[sample] + 1) * latent, latent * sizeof *next);
    }
    path.ends = ends;
    path.rows = rows;
    path.next = next;
    find_mean(&path, 0, latent, op->mean);
    return tk_operator_project(context, &path, arena, op);
}

tkgcn_status tk_operator_build(const tkgcn_context *context, const tk_model_state *state, const float *frames,
                               size_t frame_count, tk_arena *arena, tk_operator *op)
{
    TK_TRY(choose_kind(state->network, &op->kind));
    op->mean = tk_arena_allocate(arena, state->network->latent, sizeof *op->mean);
    if (!op->mean)
        return TKGCN_ERROR_MEMORY;
    return op->kind == TKGCN_OPERATOR_KERNEL ? build_kernel(context, state, arena, op)
                                             : build_linear(context, state, frames, frame_count, arena, op);
}
