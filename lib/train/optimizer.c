/* The optimizer handle: one stage of training, a step at a time. Its progress lives in the model, so that a
 * saved model can go on where it stopped. */
#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "train/adamw.h"
#include "train/scaling.h"
#include "train/soap.h"
#include "train/validation.h"

#include <math.h>
#include <string.h>

static size_t frames_to_fit(const tk_settings *settings, const tk_stage *stage, const tkgcn_dataset *dataset)
{
    return tk_stops_early(settings, stage) ? tk_unheld_frames(settings, dataset) : dataset->frame_count;
}

tkgcn_status tk_check_dataset(const tk_model_state *state, const tkgcn_dataset *dataset)
{
    const tk_network *network = state->network;
    if (dataset->node_count != network->node_count || dataset->channel_count != network->channel_count)
        return TK_FAIL(
            TKGCN_ERROR_SHAPE, "the dataset has %zu nodes x %zu channels, but the model has %zu x %zu",
            dataset->node_count, dataset->channel_count, network->node_count, network->channel_count);
    if (state->stages_begun > 0 && fabs(dataset->time_step - state->time_step) > 1e-6 * state->time_step)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "the dataset's time step is %g, but the model was trained with %g", dataset->time_step,
                       state->time_step);
    return TKGCN_OK;
}

/* Of this stage and the later ones, so that nothing is trained in vain. */
static tkgcn_status check_frame_count(const tk_settings *settings, const tkgcn_dataset *dataset, size_t first)
{
    const tk_stage *stage = NULL, *neediest = NULL;
    size_t held = 0, shortfall = 0;
    for (size_t i = first; (stage = tk_stage_at(settings, i)); i++) {
        const tkgcn_dataset used = tk_dataset_head(dataset, frames_to_fit(settings, stage, dataset));
        if (tk_longest_run(&used) + shortfall < stage->fewest_frames(settings)) {
            neediest = stage;
            held = tk_longest_run(&used);
            shortfall = stage->fewest_frames(settings) - held;
        }
    }
    if (!neediest)
        return TKGCN_OK;
    return TK_FAIL(TKGCN_ERROR_SHAPE,
                   "the dataset has %zu frame%s in a row to train on, but the %s needs at least %zu (see %s)",
                   held, held == 1 ? "" : "s", neediest->name, held + shortfall, neediest->span_key);
}

static tkgcn_status fit_closed_form(const tk_training *training, size_t index)
{
    tk_model_state *state = &training->model->state;
    const tkgcn_dataset *dataset = training->dataset;
    const tk_stage *stage = tk_stage_at(state->network->settings, index);
    TK_TRY(tk_model_state_unlock(state));
    if (state->stages_begun == 1 && index == 0 && state->optimizer_state)
        state->stages_begun = 0; /* a first stage that was left unfinished on other frames */
    if (state->stages_begun == 0) {
        tk_fit_frame_scaler(tk_frame_scaler(state->network, state->weights->values),
                            state->network->settings->scaling, dataset->frames, dataset->frame_count,
                            dataset->channel_count);
        state->time_step = dataset->time_step;
    }
    const tkgcn_dataset unheld =
        tk_dataset_head(dataset, frames_to_fit(state->network->settings, stage, dataset));
    if (index == tk_codec_stage_count(state->network->settings))
        TK_TRY(tk_fit_drive(training->model, &unheld, index == state->stages_begun));
    if (stage->prepare)
        TK_TRY(stage->prepare(training, index == state->stages_begun));
    state->stages_begun = tk_max(state->stages_begun, index + 1);
    state->trained = !tkgcn_model_stage_name(training->model, index + 1) &&
                     (!stage->budget || stage->budget(state->network->settings)->steps == 0);
    state->stage = index;
    state->step = 0;
    state->dataset_hash = dataset->hash;
    tk_buffer_release(state->optimizer_state);
    state->optimizer_state = NULL;
    return TKGCN_OK;
}

static tkgcn_status set_up(tkgcn_optimizer *optimizer, const tkgcn_dataset *dataset)
{
    tk_model_state *state = &optimizer->model->state;
    tk_tape *tape = &optimizer->tape;
    optimizer->network = tk_network_retain(state->network);
    optimizer->stage = tk_stage_at(state->network->settings, state->stage);
    optimizer->head =
        tk_dataset_head(dataset, frames_to_fit(state->network->settings, optimizer->stage, dataset));
    const bool validates = optimizer->head.frame_count < dataset->frame_count;
    optimizer->dataset = validates ? &optimizer->head : dataset;
    optimizer->number = ++state->optimizer_number;
    tk_tape_start(tape, &optimizer->model->context, &state->network->catalog, true);
    if (state->network->settings->optimizer.soap)
        tk_tape_need_scratch(tape, tk_soap_work_length());
    if (optimizer->stage->build) {
        TK_TRY(optimizer->stage->build(optimizer));
        optimizer->starts =
            tk_arena_allocate(&tape->arena, tkgcn_optimizer_batch_size(optimizer), sizeof(size_t));
        optimizer->samples = tk_arena_allocate(&tape->arena, dataset->frame_count, sizeof(size_t));
        if (tape->arena.failed)
            return TKGCN_ERROR_MEMORY;
        optimizer->sample_count =
            tk_list_draws(optimizer->dataset, optimizer->span, optimizer->span - optimizer->optional_span,
                          optimizer->samples);
    }
    optimizer->moments_length = tk_moments_length(tape, state->network->settings);
    const size_t length =
        optimizer->moments_length + (validates ? tk_learned_length(tape) + TK_RECORD_LENGTH : 0);
    if (state->optimizer_state && state->optimizer_state->length != length)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the saved state of the optimizer does not fit the %s",
                       optimizer->stage->name);
    if (!state->optimizer_state)
        state->optimizer_state = tk_buffer_create(NULL, length);
    return state->optimizer_state ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_optimizer_begin(const tk_training *training, size_t stage, tkgcn_optimizer **optimizer)
{
    tkgcn_model *model = training->model;
    const tk_model_state *state = &model->state;
    TK_TRY(tk_check_dataset(state, training->dataset));
    TK_TRY(check_frame_count(state->network->settings, training->dataset, stage));
    if (state->network->settings->automatic.enabled) /* after which the model has other stages */
        TK_TRY(tk_choice_stage.prepare(training, true));
    TK_TRY(tk_adopt_inputs(&model->state, training->dataset));
    if (!state->optimizer_state || state->stage != stage || state->dataset_hash != training->dataset->hash)
        TK_TRY(fit_closed_form(training, stage));
    tkgcn_optimizer *made = tk_allocate(1, sizeof *made);
    if (!made)
        return TKGCN_ERROR_MEMORY;
    tk_retain(&model->references);
    made->model = model;
    tkgcn_status status = set_up(made, training->dataset);
    if (status == TKGCN_OK)
        *optimizer = made;
    else
        tkgcn_optimizer_release(made);
    return status;
}

tkgcn_status tkgcn_optimizer_create(tkgcn_model *model, const tkgcn_dataset *dataset, size_t stage,
                                    tkgcn_optimizer **optimizer)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(optimizer);
    *optimizer = NULL;
    TK_REQUIRE(model);
    TK_REQUIRE(dataset);
    if (!tkgcn_model_stage_name(model, stage))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the model has no stage %zu; stages count from 0", stage);
    if (stage > model->state.stages_begun)
        return TK_FAIL(TKGCN_ERROR_STATE, "stage %zu must be trained before stage %zu",
                       model->state.stages_begun, stage);
    tk_model_state before = tk_model_state_copy(&model->state);
    const tk_training training = {model, dataset, .host = &host_float_state};
    const tkgcn_status status = tk_optimizer_begin(&training, stage, optimizer);
    if (*optimizer) {
        tk_retain(&dataset->references);
        (*optimizer)->owned_dataset = (tkgcn_dataset *)dataset;
    }
    return tk_model_settle(model, &before, status);
}

void tkgcn_optimizer_release(tkgcn_optimizer *optimizer)
{
    if (!optimizer)
        return;
    tk_tape_free(&optimizer->tape);
    tk_network_release(optimizer->network);
    tkgcn_dataset_release(optimizer->owned_dataset);
    tkgcn_model_release(optimizer->model);
    tk_free(optimizer);
}

static const tk_budget *budget_of(const tkgcn_optimizer *optimizer)
{
    static const tk_budget none;
    return optimizer->stage->budget ? optimizer->stage->budget(optimizer->network->settings) : &none;
}

size_t tkgcn_optimizer_batch_size(const tkgcn_optimizer *optimizer)
{
    return optimizer ? (size_t)budget_of(optimizer)->batch : 0;
}

int64_t tkgcn_optimizer_step_count(const tkgcn_optimizer *optimizer)
{
    return optimizer ? budget_of(optimizer)->steps : 0;
}

int64_t tkgcn_optimizer_steps_done(const tkgcn_optimizer *optimizer)
{
    return optimizer ? optimizer->model->state.step : 0;
}

static tkgcn_status check_current(const tkgcn_optimizer *optimizer)
{
    TK_REQUIRE(optimizer);
    if (optimizer->number != optimizer->model->state.optimizer_number ||
        !optimizer->model->state.optimizer_state)
        return TK_FAIL(TKGCN_ERROR_STATE,
                       "the model has been trained by other means since this optimizer was created");
    if (!optimizer->stage->build)
        return TK_FAIL(TKGCN_ERROR_STATE, "the %s is fitted in closed form, and takes no steps",
                       optimizer->stage->name);
    return TKGCN_OK;
}

static tkgcn_status choose_batch(tkgcn_optimizer *optimizer, const size_t *starts, size_t count)
{
    const tk_settings *settings = optimizer->network->settings;
    const size_t batch = tkgcn_optimizer_batch_size(optimizer),
                 least = optimizer->span - optimizer->optional_span;
    if (starts || count)
        TK_TRY(tk_check_array("starts", starts, count, batch, 1));
    tk_random random = tk_random_stream((uint64_t)settings->seed, optimizer->stage->name,
                                        (uint64_t)optimizer->model->state.step);
    for (size_t i = 0; i < batch; i++) {
        size_t drawn = tk_random_below(&random, optimizer->sample_count);
        if (optimizer->recency > 0 && tk_random_uniform(&random) < optimizer->recency)
            drawn = optimizer->sample_count - 1;
        size_t start = optimizer->starts[i] = starts ? starts[i] : optimizer->samples[drawn];
        size_t end = tk_run_end(optimizer->dataset, tk_run_of(optimizer->dataset, start));
        if (start >= end || least > end - start)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "sample %zu starts at frame %zu, but its %zu frames must end by frame %zu", i,
                           start, least, end);
    }
    return TKGCN_OK;
}

static tkgcn_status diverged(const tkgcn_optimizer *optimizer, const char *what)
{
    return TK_FAIL(TKGCN_ERROR_DIVERGED,
                   "training diverged: the %s's %s is not finite at step %lld; try a lower %s.rate",
                   optimizer->stage->name, what, (long long)optimizer->model->state.step + 1,
                   optimizer->stage->name);
}

tkgcn_status tkgcn_optimizer_backward(tkgcn_optimizer *optimizer, const size_t *starts, size_t count,
                                      double *loss)
{
    TK_FLOAT_SCOPE;
    TK_TRY(check_current(optimizer));
    TK_TRY(choose_batch(optimizer, starts, count));
    tk_tape *tape = &optimizer->tape;
    tk_tape_bind(tape, optimizer->model->state.weights->values);
    memset(tape->gradient, 0, tk_learned_length(tape) * sizeof(float));
    double sum = 0;
    for (size_t done = 0; done < tkgcn_optimizer_batch_size(optimizer); done += optimizer->part_size) {
        optimizer->stage->load(optimizer, done);
        tk_tape_forward(tape);
        tk_tape_backward(tape);
        sum += tape->loss;
    }
    optimizer->has_gradient = isfinite(sum);
    if (loss)
        *loss = sum;
    return optimizer->has_gradient ? TKGCN_OK : diverged(optimizer, "loss");
}

tkgcn_status tkgcn_optimizer_gradient(tkgcn_optimizer *optimizer, const char *name, float **gradient,
                                      size_t *length)
{
    TK_REQUIRE(optimizer);
    TK_REQUIRE(gradient);
    TK_REQUIRE(length);
    const tk_tape *tape = &optimizer->tape;
    const tk_weight *weight = name ? tk_catalog_find(tape->catalog, name) : NULL;
    if (name && (!weight || weight->offset < tape->learned_begin || weight->offset >= tape->learned_end))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "this stage trains no weight named \"%s\"", name);
    *gradient = tape->gradient + (weight ? weight->offset - tape->learned_begin : 0);
    *length = weight ? tk_weight_length(weight) : tk_learned_length(tape);
    return TKGCN_OK;
}

tkgcn_status tkgcn_optimizer_step(tkgcn_optimizer *optimizer)
{
    TK_FLOAT_SCOPE;
    TK_TRY(check_current(optimizer));
    if (!optimizer->has_gradient)
        return TK_FAIL(TKGCN_ERROR_STATE, "there is no gradient: call tkgcn_optimizer_backward first");
    tk_model_state *state = &optimizer->model->state;
    TK_TRY(tk_model_state_unlock(state));
    TK_TRY(tk_buffer_own(&state->optimizer_state));
    if (!tk_adamw_step(&optimizer->tape, optimizer->network->settings, budget_of(optimizer), state->step,
                       state->weights->values, state->optimizer_state->values))
        return diverged(optimizer, "gradient");
    optimizer->has_gradient = false;
    state->step++;
    state->trained = !tkgcn_model_stage_name(optimizer->model, state->stage + 1);
    return TKGCN_OK;
}
