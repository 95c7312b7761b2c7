/* The training loop, with early stopping. */
#include "base/failure.h"
#include "train/validation.h"

#include <string.h>

/* The best weights and their record follow the moments in the optimizer's state, so a resumed run stops where
 * an unbroken one would. A step may move that state. */
static float *best_weights(const tkgcn_optimizer *optimizer)
{
    return optimizer->model->state.optimizer_state->values + optimizer->moments_length;
}

static float *score_record(const tkgcn_optimizer *optimizer)
{
    return best_weights(optimizer) + tk_learned_length(&optimizer->tape);
}

/* Scores the stepper, and keeps its weights if they are the best yet. */
static tkgcn_status score_weights(const tk_training *training, const tkgcn_optimizer *optimizer)
{
    tk_model_state *state = &training->model->state;
    const size_t length = tk_learned_length(&optimizer->tape);
    double error = 0;
    TK_TRY(tk_validate(training->model, training->dataset, optimizer->dataset->frame_count, &error));
    float *record = score_record(optimizer);
    if (record[TK_SCORES_TAKEN]++ > 0 && (float)error > record[TK_BEST_SCORE]) {
        record[TK_SCORES_SINCE_BEST]++;
        return TKGCN_OK;
    }
    memcpy(best_weights(optimizer), state->weights->values + optimizer->tape.learned_begin,
           length * sizeof(float));
    record[TK_BEST_SCORE] = (float)error;
    record[TK_SCORES_SINCE_BEST] = 0;
    return TKGCN_OK;
}

static tkgcn_status forget_losses(tk_model_state *state)
{
    if (!state->losses)
        return TKGCN_OK;
    TK_TRY(tk_buffer_own(&state->losses));
    memset(state->losses->values + state->stage * TK_STAGE_LOSSES, 0, TK_STAGE_LOSSES * sizeof(float));
    return TKGCN_OK;
}

/* The history holds its own running means, so a resumed run gives the bits of an unbroken one. */
static tkgcn_status record_loss(tk_model_state *state, int64_t step_count, double loss)
{
    if (!state->losses && !(state->losses = tk_buffer_create(NULL, TK_LOSSES)))
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tk_buffer_own(&state->losses));
    const size_t index = (size_t)((state->step - 1) / ((step_count - 1) / TK_LOSS_BINS + 1));
    float *bin = state->losses->values + state->stage * TK_STAGE_LOSSES + index * TK_BIN_LENGTH;
    bin[TK_BIN_LAST_STEP] = (float)state->step;
    bin[TK_BIN_MEAN] += ((float)loss - bin[TK_BIN_MEAN]) / ++bin[TK_BIN_STEPS];
    return TKGCN_OK;
}

static tkgcn_status run_stage(const tk_training *training, tkgcn_optimizer *optimizer, bool first_time)
{
    tk_model_state *state = &training->model->state;
    const tk_settings *settings = optimizer->network->settings;
    const int64_t step_count = tkgcn_optimizer_step_count(optimizer);
    const size_t length = tk_learned_length(&optimizer->tape);
    const bool validates = optimizer->dataset == &optimizer->head;
    if (state->step == 0 && (step_count > 0 || first_time)) /* a stage that is kept keeps its curve */
        TK_TRY(forget_losses(state));
    while (state->step < step_count) {
        if (validates && settings->validation.patience > 0 &&
            score_record(optimizer)[TK_SCORES_SINCE_BEST] >= (float)settings->validation.patience)
            break;
        double loss = 0;
        TK_TRY(tkgcn_optimizer_backward(optimizer, NULL, 0, &loss));
        TK_TRY(tkgcn_optimizer_step(optimizer));
        TK_TRY(record_loss(state, step_count, loss));
        if (validates && (state->step % settings->validation.interval == 0 || state->step == step_count))
            TK_TRY(score_weights(training, optimizer));
        TK_TRY(tk_report(training, optimizer->stage->name, state->step, step_count, loss));
    }
    if (!validates || score_record(optimizer)[TK_SCORES_TAKEN] == 0)
        return TKGCN_OK;
    TK_TRY(tk_model_state_unlock(state));
    memcpy(state->weights->values + optimizer->tape.learned_begin, best_weights(optimizer),
           length * sizeof(float));
    return TKGCN_OK;
}

tkgcn_status tk_train(const tk_training *training, size_t first)
{
    for (size_t stage = first; tkgcn_model_stage_name(training->model, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        const bool first_time = stage >= training->model->state.stages_begun;
        TK_TRY(tk_optimizer_begin(training, stage, &optimizer));
        tkgcn_status status = run_stage(training, optimizer, first_time);
        tkgcn_optimizer_release(optimizer);
        TK_TRY(status);
    }
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_fit(tkgcn_model *model, const tkgcn_dataset *dataset,
                             tkgcn_progress_callback progress, void *user)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    TK_REQUIRE(dataset);
    tk_model_state before = tk_model_state_copy(&model->state);
    const bool resumes = before.optimizer_state && before.dataset_hash == dataset->hash;
    const tk_training training = {model, dataset, progress, user, &host_float_state};
    tk_retain(&dataset->references); /* so that the callback can neither grow it nor free it */
    tkgcn_status status = tk_train(&training, resumes ? before.stage : 0);
    if (status == TKGCN_OK)
        status = tk_calibrate_after_fit(&training);
    if (status == TKGCN_OK) { /* until now, a cancelled fit could resume */
        tk_buffer_release(model->state.optimizer_state);
        model->state.optimizer_state = NULL;
    }
    tkgcn_dataset_release((tkgcn_dataset *)dataset);
    return tk_model_settle(model, &before, status);
}
