/* Which stages a recipe has, and what they share. */
#include "train/stage.h"

#include "base/failure.h"

const tk_stage *tk_stage_at(const tk_settings *settings, size_t index)
{
    static const tk_stage *const of_codec[][2] = {
        [TK_CODEC_IDENTITY] = {&tk_scaling_stage},
        [TK_CODEC_POD] = {&tk_basis_stage},
        [TK_CODEC_POD_GRAPH] = {&tk_basis_stage, &tk_autoencoder_stage},
        [TK_CODEC_GRAPH] = {&tk_autoencoder_stage},
        [TK_CODEC_CNN] = {&tk_autoencoder_stage},
    };
    static const tk_stage *const of_stepper[] = {
        [TK_STEPPER_TRANSFORMER] = &tk_stepper_stage,
        [TK_STEPPER_LSTM] = &tk_stepper_stage,
        [TK_STEPPER_REPLAY] = &tk_period_stage,
        [TK_STEPPER_LOCAL] = &tk_local_stage,
    };
    if (settings->automatic.enabled)
        return index == 0 ? &tk_choice_stage : NULL;
    const tk_stage *const stages[TK_MOST_STAGES] = {
        of_codec[settings->codec.kind][0],
        of_codec[settings->codec.kind][1],
        of_stepper[settings->stepper.kind],
        settings->regression.kind == TK_REGRESSION_NONE ? NULL : &tk_regression_stage,
    };
    for (size_t i = 0; i < TK_COUNT(stages); i++)
        if (stages[i] && index-- == 0)
            return stages[i];
    return NULL;
}

size_t tk_stage_index(const tk_settings *settings, const tk_stage *stage)
{
    size_t index = 0;
    while (tk_stage_at(settings, index) != stage)
        index++;
    return index;
}

const char *tkgcn_model_stage_name(const tkgcn_model *model, size_t stage)
{
    const tk_stage *found = model ? tk_stage_at(model->state.network->settings, stage) : NULL;
    return found ? found->name : NULL;
}

tkgcn_status tk_report(const tk_training *training, const char *stage, int64_t step, int64_t step_count,
                       double loss)
{
    if (!training->progress)
        return TKGCN_OK;
    tk_float_leave(training->host);
    bool stops = training->progress(training->user, stage, step, step_count, loss) != 0;
    tk_float_enter();
    return stops ? TK_FAIL(TKGCN_CANCELLED, "training was cancelled after step %lld of %lld of the %s",
                           (long long)step, (long long)step_count, stage)
                 : TKGCN_OK;
}

tk_tensor *tk_add_loss(tkgcn_optimizer *optimizer, tk_tensor *prediction, double floor)
{
    return tk_error(&optimizer->tape, prediction, optimizer->target,
                    optimizer->stage->budget(optimizer->network->settings)->loss, floor);
}

void tk_fill(tk_tensor *tensor, size_t begin, size_t end, double value)
{
    for (size_t i = begin; i < end; i++)
        tensor->value[i] = (float)value;
}
