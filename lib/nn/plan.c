/* Lays a tape's tensors out in one block, so that those alive at different times share memory. */
#include "nn/tape.h"

enum { LINE = TK_ALIGNMENT / sizeof(float) };

typedef struct {
    tk_placement *place;
    size_t length;
} span;

/* Times count from 1, so that 0 stands for "never". */
static void touch(tk_placement *place, size_t time)
{
    place->first = place->first ? place->first : time;
    place->last = time;
}

static void touch_operation(const tk_operation *operation, size_t time, bool backward)
{
    for (size_t i = 0; i <= TK_MOST_INPUTS; i++) {
        tk_tensor *tensor = i < TK_MOST_INPUTS ? operation->inputs[i] : operation->output;
        if (tensor)
            touch(&tensor->value_place, time);
        if (tensor && backward)
            touch(&tensor->gradient_place, time);
    }
}

static void find_lifetimes(tk_tape *tape)
{
    size_t time = 0;
    for (const tk_operation *operation = tape->first; operation; operation = operation->next)
        touch_operation(operation, ++time, false);
    for (const tk_operation *operation = tape->last; operation && tape->training;
         operation = operation->previous)
        touch_operation(operation, ++time, true);
}

static void mark_remembered(const tk_tape *tape)
{
    for (const tk_operation *operation = tape->last; operation; operation = operation->previous) {
        tk_tensor *output = operation->output;
        if (!output || (!output->remembered && output->storage != TK_STATE))
            continue;
        output->remembered = true;
        for (size_t i = 0; i < TK_MOST_INPUTS; i++)
            if (operation->inputs[i])
                operation->inputs[i]->remembered = true;
    }
}

/* Puts a span in the lowest gap that is free for its lifetime. `placed` stays sorted by offset. */
static size_t place_span(span *placed, size_t *count, tk_placement *place, size_t length)
{
    size_t offset = 0, position = *count;
    for (const span *other = placed; other < placed + *count; other++)
        if (other->place->first <= place->last && place->first <= other->place->last &&
            other->place->offset < offset + length)
            offset = tk_max(offset, other->place->offset + other->length);
    place->offset = offset;
    for (; position > 0 && placed[position - 1].place->offset > offset; position--)
        placed[position] = placed[position - 1];
    placed[position] = (span){place, length};
    ++*count;
    return offset + length;
}

/* Returns the length of the block. The state has a block of its own. */
static size_t place_all(tk_tape *tape, span *placed)
{
    size_t count = 0, end = 0;
    for (tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next) {
        size_t length = tk_round_up(tk_tensor_length(tensor), LINE);
        if (tensor->storage == TK_WEIGHT)
            continue;
        if (tensor->storage == TK_STATE) {
            tensor->value_place.offset = tape->state_length;
            tape->state_length += length;
            continue;
        }
        if (tensor->storage == TK_LASTING)
            tensor->value_place = (tk_placement){.last = SIZE_MAX};
        end = tk_max(end, place_span(placed, &count, &tensor->value_place, length));
        if (tensor->differentiable)
            end = tk_max(end, place_span(placed, &count, &tensor->gradient_place, length));
    }
    return end;
}

tkgcn_status tk_tape_plan(tk_tape *tape, tk_tensor *result)
{
    if (tape->status != TKGCN_OK)
        return tape->status;
    size_t tensor_count = 0;
    for (const tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next)
        tensor_count++;
    span *placed = tk_arena_allocate(&tape->arena, 2 * tensor_count, sizeof *placed);
    if (!placed)
        return TKGCN_ERROR_MEMORY;
    find_lifetimes(tape);
    mark_remembered(tape);
    if (result)
        result->value_place.last = SIZE_MAX;

    tape->learned_begin = tk_min(tape->learned_begin, tape->learned_end);
    float *block = tk_arena_allocate(&tape->arena, place_all(tape, placed), sizeof(float));
    tape->state = tk_arena_allocate(&tape->arena, tape->state_length, sizeof(float));
    tape->scratch = tk_arena_allocate(&tape->arena, tape->scratch_length, sizeof(float));
    tape->gradient = tk_arena_allocate(&tape->arena, tape->learned_end - tape->learned_begin, sizeof(float));
    if (tape->arena.failed)
        return TKGCN_ERROR_MEMORY;

    for (tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next) {
        if (tensor->storage != TK_WEIGHT)
            tensor->value = (tensor->storage == TK_STATE ? tape->state : block) + tensor->value_place.offset;
        if (tensor->differentiable)
            tensor->gradient = tensor->storage == TK_WEIGHT
                                   ? tape->gradient + (tensor->value_place.offset - tape->learned_begin)
                                   : block + tensor->gradient_place.offset;
    }
    return TKGCN_OK;
}
