/* The training loop. It computes nothing itself, so the callback runs in the host's floating-point state. */
#include "base/failure.h"
#include "train/stage.h"

static tkgcn_status run_stage(tkgcn_optimizer *optimizer, tkgcn_progress_callback progress, void *user)
{
    const int64_t step_count = tkgcn_optimizer_step_count(optimizer);
    for (int64_t step = tkgcn_optimizer_steps_done(optimizer) + 1; step <= step_count; step++) {
        double loss = 0;
        TK_TRY(tkgcn_optimizer_backward(optimizer, NULL, 0, &loss));
        TK_TRY(tkgcn_optimizer_step(optimizer));
        if (progress && progress(user, optimizer->stage->name, step, step_count, loss) != 0)
            return TK_FAIL(TKGCN_CANCELLED, "training was cancelled after step %lld of %lld of the %s",
                           (long long)step, (long long)step_count, optimizer->stage->name);
    }
    return TKGCN_OK;
}

static tkgcn_status run_stages(tkgcn_model *model, const tkgcn_dataset *dataset,
                               tkgcn_progress_callback progress, void *user)
{
    tk_model_state *state = &model->state;
    bool resumes = state->optimizer_state && state->dataset_hash == dataset->hash;
    for (size_t stage = resumes ? state->stage : 0; tkgcn_model_stage_name(model, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        TK_TRY(tkgcn_optimizer_create(model, dataset, stage, &optimizer));
        tkgcn_status status = run_stage(optimizer, progress, user);
        tkgcn_optimizer_release(optimizer);
        TK_TRY(status);
    }
    tk_buffer_release(state->optimizer_state);
    state->optimizer_state = NULL;
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_fit(tkgcn_model *model, const tkgcn_dataset *dataset,
                             tkgcn_progress_callback progress, void *user)
{
    TK_REQUIRE(model);
    TK_REQUIRE(dataset);
    tk_model_state before = tk_model_state_copy(&model->state);
    return tk_model_settle(model, &before, run_stages(model, dataset, progress, user));
}
