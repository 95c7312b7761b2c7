/* Builds and runs a tape. */
#include "nn/tape.h"

#include "base/failure.h"
#include "base/number.h"
#include "kernel/dispatch.h"

#include <string.h>

void tk_tape_start(tk_tape *tape, const tkgcn_context *context, const tk_catalog *catalog, bool training)
{
    *tape = (tk_tape){
        .context = *context,
        .dense = TK_DISPATCH(tk_dense, context),
        .array = TK_DISPATCH(tk_array, context),
        .field = TK_DISPATCH(tk_field, context),
        .catalog = (tk_catalog *)catalog,
        .training = training,
        .learned_begin = SIZE_MAX,
        .seen = SIZE_MAX,
    };
}

void tk_tape_free(tk_tape *tape)
{
    tk_arena_free(&tape->arena);
}

tk_tensor *tk_tape_tensor(tk_tape *tape, size_t rows, size_t columns, tk_storage storage)
{
    const size_t most_values = (size_t)1 << 40; /* keeps every sum of sizes from overflowing */
    if (tape->status == TKGCN_OK && tk_product(rows, columns) > most_values)
        tape->status =
            TK_FAIL(TKGCN_ERROR_MEMORY, "a tensor of %zu x %zu values is too large", rows, columns);
    tk_tensor *tensor = tape->status == TKGCN_OK ? tk_arena_allocate(&tape->arena, 1, sizeof *tensor) : NULL;
    if (!tensor) {
        tape->stand_in = (tk_tensor){.rows = 1, .columns = 1};
        return &tape->stand_in;
    }
    *tensor = (tk_tensor){.rows = rows, .columns = columns, .storage = storage, .next = tape->tensors};
    return tape->tensors = tensor;
}

tk_tensor *tk_tape_weight(tk_tape *tape, const char *layer, const char *part, tk_weight_form form)
{
    char name[TK_NAME_SIZE];
    tk_format(name, sizeof name, "%s.%s", layer, part);
    tk_tensor *tensor = tk_tape_tensor(tape, form.rows, form.columns, TK_WEIGHT);
    if (tensor == &tape->stand_in)
        return tensor;
    const tk_weight *weight = tk_catalog_find(tape->catalog, name);
    if (!tape->catalog->sealed) {
        if (!weight)
            tape->status = tk_catalog_add(tape->catalog, name, form);
    } else if (!weight || tk_weight_length(weight) != tk_tensor_length(tensor)) {
        tape->status = TK_FAIL(TKGCN_ERROR_STATE, "the model has no weight %s of %zu x %zu values", name,
                               form.rows, form.columns);
    } else {
        tensor->value_place.offset = weight->offset;
        tensor->differentiable = tape->training && !weight->form.fixed;
    }
    if (tensor->differentiable) {
        tape->learned_begin = tk_min(tape->learned_begin, tensor->value_place.offset);
        tape->learned_end = tk_max(tape->learned_end, tensor->value_place.offset + tk_tensor_length(tensor));
    }
    return tensor;
}

tk_tensor *tk_tape_append(tk_tape *tape, const tk_operation *operation)
{
    tk_operation *copy = tk_arena_duplicate(&tape->arena, operation, 1, operation->kind->size);
    if (!copy)
        return operation->output;
    copy->tape = tape;
    copy->previous = tape->last;
    *(tape->last ? &tape->last->next : &tape->first) = copy;
    tape->last = copy;
    for (size_t i = 0; i < TK_MOST_INPUTS && copy->output; i++)
        copy->output->differentiable |= copy->inputs[i] && copy->inputs[i]->differentiable;
    return copy->output;
}

void tk_tape_need_scratch(tk_tape *tape, size_t length)
{
    tape->scratch_length = tk_max(tape->scratch_length, length);
}

void tk_tape_bind(tk_tape *tape, const float *weights)
{
    for (tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next)
        if (tensor->storage == TK_WEIGHT)
            tensor->value = (float *)weights + tensor->value_place.offset;
    for (tk_operation *operation = tape->first; operation; operation = operation->next)
        if (operation->kind->prepare)
            operation->kind->prepare(operation);
}

void tk_tape_forward(tk_tape *tape)
{
    tape->loss = 0;
    for (tk_operation *operation = tape->first; operation; operation = operation->next)
        operation->kind->forward(operation);
}

void tk_tape_remember(tk_tape *tape)
{
    for (tk_operation *operation = tape->first; operation; operation = operation->next)
        if (operation->output->remembered)
            operation->kind->forward(operation);
}

void tk_tape_backward(tk_tape *tape)
{
    for (tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next)
        tensor->has_gradient = tensor->storage == TK_WEIGHT;
    for (tk_operation *operation = tape->last; operation; operation = operation->previous)
        if (!operation->output || operation->output->has_gradient)
            operation->kind->backward(operation);
}

bool tk_gradient_accumulates(tk_tensor *tensor)
{
    if (!tensor || !tensor->gradient)
        return false;
    bool accumulates = tensor->has_gradient;
    tensor->has_gradient = true;
    return accumulates;
}

void tk_gradient_open(tk_tensor *tensor)
{
    if (tensor->gradient && !tk_gradient_accumulates(tensor))
        memset(tensor->gradient, 0, tk_tensor_length(tensor) * sizeof(float));
}
