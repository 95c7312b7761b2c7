/* Which stages a recipe has, and what they share. */
#include "train/stage.h"

const tk_stage *tk_stage_at(const tk_settings *settings, size_t index)
{
    (void)settings;
    static const tk_stage *const stages[] = {&tk_autoencoder_stage, &tk_stepper_stage};
    return index < TK_COUNT(stages) ? stages[index] : NULL;
}

const char *tkgcn_model_stage_name(const tkgcn_model *model, size_t stage)
{
    const tk_stage *found = model ? tk_stage_at(model->state.network->settings, stage) : NULL;
    return found ? found->name : NULL;
}

size_t tk_part_size(size_t batch, size_t most)
{
    size_t size = tk_max(1, tk_min(batch, most));
    while (batch % size != 0)
        size--;
    return size;
}

void tk_fill(tk_tensor *tensor, size_t begin, size_t end, double value)
{
    for (size_t i = begin; i < end; i++)
        tensor->value[i] = (float)value;
}
