/* The optimizer handle: one stage of training, a step at a time. Its progress lives in the model, so that a
 * saved model can go on where it stopped. */
#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "train/adamw.h"
#include "train/scaling.h"
#include "train/stage.h"

#include <math.h>
#include <string.h>

static tkgcn_status check_dataset(const tk_model_state *state, const tkgcn_dataset *dataset)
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
    const tk_stage *stage = NULL;
    for (size_t i = 0; (stage = tk_stage_at(network->settings, i)); i++)
        if (dataset->frame_count < stage->span(network->settings))
            return TK_FAIL(TKGCN_ERROR_SHAPE,
                           "the dataset has %zu frames, but training the %s needs at least %zu (see %s)",
                           dataset->frame_count, stage->name, stage->span(network->settings),
                           stage->span_key);
    return TKGCN_OK;
}

static size_t gradient_length(const tkgcn_optimizer *optimizer)
{
    return optimizer->tape.learned_end - optimizer->tape.learned_begin;
}

static tkgcn_status begin_stage(tkgcn_optimizer *optimizer, size_t index)
{
    tk_model_state *state = &optimizer->model->state;
    const tk_network *network = optimizer->network;
    const tkgcn_dataset *dataset = optimizer->dataset;
    TK_TRY(tk_buffer_own(&state->weights));
    if (state->stages_begun == 0) {
        tk_fit_frame_scaler(tk_frame_scaler(network, state->weights->values), network->settings->scaling,
                            dataset->frames, dataset->frame_count, dataset->channel_count);
        state->time_step = dataset->time_step;
    }
    TK_TRY(optimizer->stage->build(optimizer, index == state->stages_begun));
    state->stages_begun = tk_max(state->stages_begun, index + 1);
    optimizer->number = ++state->optimizer_number;
    optimizer->starts =
        tk_arena_allocate(&optimizer->tape.arena, tkgcn_optimizer_batch_size(optimizer), sizeof(size_t));
    if (!optimizer->starts)
        return TKGCN_ERROR_MEMORY;

    if (state->optimizer_state && state->stage == index && state->dataset_hash == dataset->hash &&
        state->optimizer_state->length == 2 * gradient_length(optimizer))
        return TKGCN_OK;
    tk_buffer_release(state->optimizer_state);
    state->optimizer_state = tk_buffer_create(NULL, 2 * gradient_length(optimizer));
    state->stage = index;
    state->step = 0;
    state->dataset_hash = dataset->hash;
    return state->optimizer_state ? TKGCN_OK : TKGCN_ERROR_MEMORY;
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
    TK_TRY(check_dataset(&model->state, dataset));
    tkgcn_optimizer *made = tk_allocate(1, sizeof *made);
    if (!made)
        return TKGCN_ERROR_MEMORY;
    tk_retain(&model->references);
    tk_retain(&dataset->references);
    made->model = model;
    made->dataset = (tkgcn_dataset *)dataset;
    made->network = tk_network_retain(model->state.network);
    made->stage = tk_stage_at(made->network->settings, stage);
    tk_tape_start(&made->tape, &model->context, &made->network->catalog, true);

    tk_model_state before = tk_model_state_copy(&model->state);
    tkgcn_status status = tk_model_settle(model, &before, begin_stage(made, stage));
    if (status == TKGCN_OK)
        *optimizer = made;
    else
        tkgcn_optimizer_release(made);
    return status;
}

void tkgcn_optimizer_release(tkgcn_optimizer *optimizer)
{
    if (!optimizer)
        return;
    tk_tape_free(&optimizer->tape);
    tk_network_release(optimizer->network);
    tkgcn_dataset_release(optimizer->dataset);
    tkgcn_model_release(optimizer->model);
    tk_free(optimizer);
}

static const tk_budget *budget_of(const tkgcn_optimizer *optimizer)
{
    return optimizer->stage->budget(optimizer->network->settings);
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
    return TKGCN_OK;
}

static tkgcn_status choose_batch(tkgcn_optimizer *optimizer, const size_t *starts, size_t count)
{
    const tk_settings *settings = optimizer->network->settings;
    const size_t batch = tkgcn_optimizer_batch_size(optimizer);
    const size_t choices = optimizer->dataset->frame_count - optimizer->stage->span(settings) + 1;
    if (starts || count)
        TK_TRY(tk_check_array("starts", starts, count, batch, 1));
    tk_random random = tk_random_stream((uint64_t)settings->seed, optimizer->stage->name,
                                        (uint64_t)optimizer->model->state.step);
    for (size_t i = 0; i < batch; i++) {
        optimizer->starts[i] = starts ? starts[i] : tk_random_below(&random, choices);
        if (optimizer->starts[i] >= choices)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "sample %zu starts at frame %zu, but the last that fits starts at %zu", i,
                           optimizer->starts[i], choices - 1);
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
    memset(tape->gradient, 0, gradient_length(optimizer) * sizeof(float));
    double sum = 0;
    for (size_t done = 0; done < tkgcn_optimizer_batch_size(optimizer); done += optimizer->part_size) {
        optimizer->stage->load(optimizer, optimizer->starts + done);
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
    *length = weight ? tk_weight_length(weight) : gradient_length(optimizer);
    return TKGCN_OK;
}

tkgcn_status tkgcn_optimizer_step(tkgcn_optimizer *optimizer)
{
    TK_FLOAT_SCOPE;
    TK_TRY(check_current(optimizer));
    if (!optimizer->has_gradient)
        return TK_FAIL(TKGCN_ERROR_STATE, "there is no gradient: call tkgcn_optimizer_backward first");
    tk_model_state *state = &optimizer->model->state;
    TK_TRY(tk_buffer_own(&state->weights));
    TK_TRY(tk_buffer_own(&state->optimizer_state));
    if (!tk_adamw_step(&optimizer->tape, optimizer->network->settings, budget_of(optimizer), state->step,
                       state->weights->values, state->optimizer_state->values))
        return diverged(optimizer, "gradient");
    optimizer->has_gradient = false;
    state->step++;
    state->trained |= !tkgcn_model_stage_name(optimizer->model, state->stage + 1);
    return TKGCN_OK;
}
