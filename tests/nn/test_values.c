/* Forward passes against plain loops, at the sizes and options that the PyTorch fixtures do not reach. */
#include "nn/sequence.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

static const tk_catalog no_weights = {.sealed = true};

/* Fills every lasting tensor with random values, and runs the tape. */
static void run(tk_tape *tape, tk_tensor *result)
{
    assert_ok(tk_tape_plan(tape, result));
    for (tk_tensor *tensor = tape->tensors; tensor; tensor = tensor->next)
        if (tensor->storage == TK_LASTING)
            memcpy(tensor->value, random_floats(tensor->rows * tensor->columns),
                   tensor->rows * tensor->columns * sizeof(float));
    tk_tape_bind(tape, NULL);
    tk_tape_forward(tape);
}

static void check_linear(const tkgcn_context *context, size_t rows, size_t inputs, size_t outputs)
{
    tk_tape tape;
    tk_tape_start(&tape, context, &no_weights, false);
    tk_tensor *x = tk_tape_tensor(&tape, rows, inputs, TK_LASTING);
    const tk_linear_parts parts = {.weight = tk_tape_tensor(&tape, inputs, outputs, TK_LASTING),
                                   .bias = tk_tape_tensor(&tape, 1, outputs, TK_LASTING),
                                   .residual = tk_tape_tensor(&tape, rows, outputs, TK_LASTING),
                                   .rectify = true};
    tk_tensor *y = tk_linear_with(&tape, x, parts);
    run(&tape, y);
    float *expected = random_floats(rows * outputs);
    for (size_t at = 0; at < rows * outputs; at++) {
        double sum = parts.bias->value[at % outputs] + parts.residual->value[at];
        for (size_t k = 0; k < inputs; k++)
            sum +=
                (double)x->value[at / outputs * inputs + k] * parts.weight->value[k * outputs + at % outputs];
        expected[at] = (float)fmax(sum, 0);
    }
    assert_all_close(y->value, expected, rows * outputs, 1e-5);
    tk_tape_free(&tape);
}

static void a_linear_layer_adds_and_rectifies_once_at_any_size(void **state)
{
    (void)state;
    for (tkgcn_context context = {.threads = 2}; cpu_runs(context); context.isa++) {
        check_linear(&context, 1, 2101, 131);
        check_linear(&context, 133, 67, 141);
    }
}

enum { LENGTH = 75, HEADS = 2, HEAD_WIDTH = 5, WIDTH = HEADS * HEAD_WIDTH };

static float attended(const float *query, const float *keys_values, size_t first, size_t end, size_t feature)
{
    const size_t head = feature - feature % HEAD_WIDTH;
    double sum = 0, total = 0;
    for (size_t key = first; key < end; key++) {
        const float *row = keys_values + key * 2 * WIDTH;
        double score = 0;
        for (size_t i = head; i < head + HEAD_WIDTH; i++)
            score += (double)query[i] * row[i] / sqrt(HEAD_WIDTH);
        sum += exp(score) * row[WIDTH + feature];
        total += exp(score);
    }
    return (float)(sum / total);
}

static void check_attention(const tkgcn_context *context, size_t count, size_t band)
{
    const size_t sequences = 2, length = sequences * count * WIDTH;
    tk_tape tape;
    tk_tape_start(&tape, context, &no_weights, false);
    tk_tensor *queries = tk_tape_tensor(&tape, sequences * count, WIDTH, TK_LASTING);
    tk_tensor *keys_values = tk_tape_tensor(&tape, sequences * LENGTH, (size_t)2 * WIDTH, TK_LASTING);
    tk_tensor *y = tk_attend(&tape, queries, keys_values,
                             (tk_attention_shape){.heads = HEADS, .length = LENGTH, .band = band});
    run(&tape, y);
    float *expected = random_floats(length);
    for (size_t at = 0; at < length; at++) {
        const size_t row = at / WIDTH, seen = LENGTH - count + row % count + 1,
                     end = row / count * LENGTH + seen;
        expected[at] = attended(queries->value + row * WIDTH, keys_values->value, end - tk_min(band, seen),
                                end, at % WIDTH);
    }
    assert_all_close(y->value, expected, length, 1e-5);
    tk_tape_free(&tape);
}

static void a_query_sees_its_band_of_keys(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 35, LENGTH}, bands[] = {1, 21, LENGTH};
    for (tkgcn_context context = {.threads = 2}; cpu_runs(context); context.isa++)
        for (size_t i = 0; i < 9; i++)
            check_attention(&context, counts[i % 3], bands[i / 3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linear_layer_adds_and_rectifies_once_at_any_size),
        cmocka_unit_test(a_query_sees_its_band_of_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
