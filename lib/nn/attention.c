/* Causal multi-head attention (Eqs. 16-18). Queries go through in blocks that fill the vector lanes, so the
 * softmax needs no sum across lanes. The backward pass recomputes a block's probabilities. */
#include "nn/sequence.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 32, SMALL_WORK = 1 << 16 };
enum { QUERIES, KEYS_VALUES };

typedef struct {
    tk_operation base;
    tk_attention_shape shape;
    size_t query_count; /* in each sequence */
    size_t width, head_width;
    size_t scratch_length; /* per thread */
    bool queries_accumulate, keys_accumulate;
} attention;

/* Some queries of one head, and the keys that any of them sees. */
typedef struct {
    const attention *op;
    tk_score_block scores;
    size_t count;              /* of real queries; scores.queries is padded */
    size_t query_at, key_at;   /* offsets into the tensors */
    float *lanes;              /* [head feature][query] */
    float *weights, *gradient; /* [key][query] */
} block;

static size_t first_key_of(const attention *op, size_t sequence, size_t head)
{
    return sequence * op->shape.length * 2 * op->width + head * op->head_width;
}

static block block_at(const attention *op, size_t task, size_t worker, size_t first)
{
    const size_t sequence = task / op->shape.heads, head = task % op->shape.heads;
    const size_t count = tk_min(BLOCK, op->query_count - first),
                 position = op->shape.length - op->query_count + first;
    const size_t oldest = position + 1 - tk_min(tk_min(op->shape.band, op->base.tape->seen), position + 1);
    float *scratch = op->base.tape->scratch + worker * op->scratch_length;
    return (block){
        .op = op,
        .scores = {position + count - oldest, tk_round_up(count, TK_BATCH_MULTIPLE), position - oldest,
                   op->shape.band, 1 / sqrtf((float)op->head_width)},
        .count = count,
        .query_at = (sequence * op->query_count + first) * op->width + head * op->head_width,
        .key_at = first_key_of(op, sequence, head) + oldest * 2 * op->width,
        .lanes = scratch,
        .weights = scratch + op->head_width * BLOCK,
        .gradient = scratch + (op->head_width + op->shape.length) * BLOCK,
    };
}

/* scores[key][query] = per_key[key] . per_query[query] */
static void pair_up(const block *b, float *scores, const float *per_key, const float *per_query)
{
    const attention *op = b->op;
    const size_t lanes = b->scores.queries;
    op->base.tape->dense->transpose(&(tk_transposition){b->count, op->head_width, per_query + b->query_at,
                                                        op->width, b->lanes, lanes,
                                                        .padding = lanes - b->count});
    op->base.tape->dense->multiply(&(tk_matrix_product){b->scores.keys, lanes, op->head_width,
                                                        per_key + b->key_at, 2 * op->width, 1, b->lanes,
                                                        lanes, scores, .c_stride = lanes});
}

/* per_query[query] = the sum over keys of scores[key][query] per_key[key] */
static void sum_over_keys(const block *b, float *per_query, bool accumulate, const float *scores,
                          const float *per_key)
{
    const attention *op = b->op;
    float *c = per_query + b->query_at;
    op->base.tape->dense->multiply(&(tk_matrix_product){b->count, op->head_width, b->scores.keys, scores, 1,
                                                        b->scores.queries, per_key + b->key_at, 2 * op->width,
                                                        c, op->width, .addend = accumulate ? c : NULL});
}

/* per_key[key] += the sum over queries of scores[key][query] per_query[query] */
static void add_over_queries(const block *b, float *per_key, const float *scores, const float *per_query)
{
    const attention *op = b->op;
    float *c = per_key + b->key_at;
    op->base.tape->dense->multiply(&(tk_matrix_product){b->scores.keys, op->head_width, b->count, scores,
                                                        b->scores.queries, 1, per_query + b->query_at,
                                                        op->width, c, 2 * op->width, .addend = c});
}

static void find_weights(const block *b)
{
    const tk_operation *op = &b->op->base;
    pair_up(b, b->weights, op->inputs[KEYS_VALUES]->value, op->inputs[QUERIES]->value);
    op->tape->array->softmax(&b->scores, b->weights);
}

static void forward_heads(const void *job, tk_chunk chunk)
{
    const attention *op = job;
    for (size_t task = chunk.begin; task < chunk.end; task++)
        for (size_t first = 0; first < op->query_count; first += BLOCK) {
            block b = block_at(op, task, chunk.worker, first);
            find_weights(&b);
            sum_over_keys(&b, op->base.output->value, false, b.weights,
                          op->base.inputs[KEYS_VALUES]->value + op->width);
        }
}

static void clear_key_gradients(const attention *op, size_t task)
{
    float *gradient = op->base.inputs[KEYS_VALUES]->gradient +
                      first_key_of(op, task / op->shape.heads, task % op->shape.heads);
    for (size_t half = 0; half < 2 * op->shape.length; half++)
        memset(gradient + half * op->width, 0, op->head_width * sizeof(float));
}

static void backward_heads(const void *job, tk_chunk chunk)
{
    const attention *op = job;
    const tk_tensor *queries = op->base.inputs[QUERIES], *keys = op->base.inputs[KEYS_VALUES];
    const float *dy = op->base.output->gradient;
    for (size_t task = chunk.begin; task < chunk.end; task++) {
        if (!op->keys_accumulate)
            clear_key_gradients(op, task);
        for (size_t first = 0; first < op->query_count; first += BLOCK) {
            block b = block_at(op, task, chunk.worker, first);
            find_weights(&b);
            add_over_queries(&b, keys->gradient + op->width, b.weights, dy);
            pair_up(&b, b.gradient, keys->value + op->width, dy);
            op->base.tape->array->softmax_backward(&b.scores, b.gradient, b.weights);
            add_over_queries(&b, keys->gradient, b.gradient, queries->value);
            sum_over_keys(&b, queries->gradient, op->queries_accumulate, b.gradient, keys->value);
        }
    }
}

static void run_heads(const attention *op, tk_task *task)
{
    size_t tasks = op->base.output->rows / op->query_count * op->shape.heads;
    size_t work = op->query_count * op->shape.length * op->head_width;
    tk_parallel_for(&op->base.tape->context, tasks, tk_divide_up(SMALL_WORK, work), task, op);
}

static void forward(tk_operation *op)
{
    run_heads((attention *)op, forward_heads);
}

static void backward(tk_operation *base)
{
    attention *op = (attention *)base;
    op->queries_accumulate = tk_gradient_accumulates(base->inputs[QUERIES]);
    op->keys_accumulate = tk_gradient_accumulates(base->inputs[KEYS_VALUES]);
    run_heads(op, backward_heads);
}

tk_tensor *tk_attend(tk_tape *tape, tk_tensor *queries, tk_tensor *keys_values, tk_attention_shape shape)
{
    static const tk_operation_kind kind = {sizeof(attention), NULL, forward, backward};
    attention op = {.base = {&kind, .inputs = {queries, keys_values},
                             .output = tk_tape_tensor(tape, queries->rows, queries->columns, TK_TRANSIENT)},
                    .shape = shape,
                    .query_count = queries->rows * shape.length / keys_values->rows,
                    .width = queries->columns,
                    .head_width = queries->columns / shape.heads};
    op.scratch_length = (op.head_width + 2 * shape.length) * BLOCK;
    tk_tape_need_scratch(tape, op.scratch_length * (size_t)tape->context.threads);
    return tk_tape_append(tape, &op.base);
}
