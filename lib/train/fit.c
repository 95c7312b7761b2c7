/* The training loop, with early stopping. */
#include "base/failure.h"
#include "train/validation.h"

#include <string.h>

/* Scores the stepper, and keeps its weights if they are the best yet. They and their record follow the
 * moments in the optimizer's state, so a resumed run stops where an unbroken one would. */
static tkgcn_status score_weights(const tk_training *training, const tkgcn_optimizer *optimizer)
{
    tk_model_state *state = &training->model->state;
    const size_t length = tk_learned_length(&optimizer->tape);
    double error = 0;
    TK_TRY(tk_validate(training->model, training->dataset, optimizer->dataset->frame_count, &error));
    float *kept = state->optimizer_state->values + optimizer->moments_length, *record = kept + length;
    if (record[TK_SCORES_TAKEN]++ > 0 && (float)error > record[TK_BEST_SCORE]) {
        record[TK_SCORES_SINCE_BEST]++;
        return TKGCN_OK;
    }
    memcpy(kept, state->weights->values + optimizer->tape.learned_begin, length * sizeof(float));
    record[TK_BEST_SCORE] = (float)error;
    record[TK_SCORES_SINCE_BEST] = 0;
    return TKGCN_OK;
}

static tkgcn_status run_stage(const tk_training *training, tkgcn_optimizer *optimizer)
{
    tk_model_state *state = &training->model->state;
    const tk_settings *settings = optimizer->network->settings;
    const int64_t step_count = tkgcn_optimizer_step_count(optimizer);
    const size_t length = tk_learned_length(&optimizer->tape);
    const bool validates = optimizer->dataset == &optimizer->head;
    while (state->step < step_count) {
        if (validates && settings->validation.patience > 0 &&
            state->optimizer_state->values[optimizer->moments_length + length + TK_SCORES_SINCE_BEST] >=
                (float)settings->validation.patience)
            break;
        double loss = 0;
        TK_TRY(tkgcn_optimizer_backward(optimizer, NULL, 0, &loss));
        TK_TRY(tkgcn_optimizer_step(optimizer));
        if (validates && (state->step % settings->validation.interval == 0 || state->step == step_count))
            TK_TRY(score_weights(training, optimizer));
        TK_TRY(tk_report(training, optimizer->stage->name, state->step, step_count, loss));
    }
    if (!validates ||
        state->optimizer_state->values[optimizer->moments_length + length + TK_SCORES_TAKEN] == 0)
        return TKGCN_OK;
    TK_TRY(tk_model_state_unlock(state));
    memcpy(state->weights->values + optimizer->tape.learned_begin,
           state->optimizer_state->values + optimizer->moments_length, length * sizeof(float));
    return TKGCN_OK;
}

tkgcn_status tk_train(const tk_training *training, size_t first)
{
    for (size_t stage = first; tkgcn_model_stage_name(training->model, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        TK_TRY(tk_optimizer_begin(training, stage, &optimizer));
        tkgcn_status status = run_stage(training, optimizer);
        tkgcn_optimizer_release(optimizer);
        TK_TRY(status);
    }
    tk_model_state *state = &training->model->state;
    tk_buffer_release(state->optimizer_state);
    state->optimizer_state = NULL;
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
    const tkgcn_status status = tk_train(&training, resumes ? before.stage : 0);
    return tk_model_settle(model, &before, status == TKGCN_OK ? tk_calibrate_after_fit(&training) : status);
}
