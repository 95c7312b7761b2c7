/* Reductions and softmax against plain loops. Every array ends at an unmapped page. */
#include "kernel/array.h"
#include "kernel/dispatch.h"
#include "support/models.h"

#include <float.h>
#include <math.h>

static void a_value_that_is_not_finite_is_found_anywhere(void **state)
{
    (void)state;
    static const float poisons[] = {NAN, INFINITY, -INFINITY};
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (size_t length = 1; length < 40; length++) {
            float *values = random_floats(length);
            for (size_t at = 0; at < length; at++) {
                values[at] = poisons[(at + length) % TK_COUNT(poisons)];
                assert_false(TK_DISPATCH(tk_array, &context)->all_finite(values, length));
                values[at] = at % 3 ? FLT_MAX : -FLT_MAX;
                assert_true(TK_DISPATCH(tk_array, &context)->all_finite(values, length));
            }
        }
}

static void squared_distance_stays_exact_over_a_million_values(void **state)
{
    (void)state;
    static const size_t lengths[] = {1, 17, 1025, 1000003};
    for (size_t n = 0; n < TK_COUNT(lengths); n++) {
        const float *a = random_floats(lengths[n]), *b = random_floats(lengths[n]);
        double distance = 0, norm = 0;
        for (size_t i = 0; i < lengths[n]; i++) {
            distance += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
            norm += (double)a[i] * a[i];
        }
        for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
            const tk_array_kernels *kernels = TK_DISPATCH(tk_array, &context);
            assert_close(kernels->distance(a, b, true, lengths[n]), distance, 1e-6 * distance);
            assert_close(kernels->distance(a, NULL, true, lengths[n]), norm, 1e-6 * norm);
        }
    }
}

static void rows_are_summed_across_their_stride(void **state)
{
    (void)state;
    const size_t length = 19, stride = 23;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (size_t rows = 1; rows < 10; rows++) {
            const float *source = random_floats((rows - 1) * stride + length);
            float *sums = random_floats(length), *expected = random_floats(length);
            for (size_t i = 0; i < length; i++) {
                expected[i] = sums[i];
                for (size_t row = 0; row < rows; row++)
                    expected[i] += source[row * stride + i];
            }
            TK_DISPATCH(tk_array, &context)->add_rows(sums, source, rows, stride, length);
            assert_all_close(sums, expected, length, 1e-6);
        }
}

static void normalization_survives_a_large_mean_and_a_constant_row(void **state)
{
    (void)state;
    const float x[] = {4095, 4096, 4097, 5, 5, 5}, gain[] = {1, 1, 2}, bias[] = {0, 0.5F, 0};
    const float unit = (float)(1 / sqrt(2.0 / 3 + 1e-5)), expected[] = {-unit, 0.5F, 2 * unit, 0, 0.5F, 0};
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        float *y = random_floats(6);
        TK_DISPATCH(tk_array, &context)->normalize(y, x, gain, bias, 2, 3);
        assert_all_close(y, expected, 6, 1e-6);
    }
}

static void check_softmax(const tkgcn_context *context, float spread)
{
    const tk_score_block block = {.keys = 37, .queries = 32, .newest = 5, .band = 11, .scale = 0.5F};
    float *scores = random_floats(block.keys * block.queries);
    float *expected = guarded_memory(block.keys * block.queries * sizeof *expected);
    for (size_t query = 0; query < block.queries; query++) {
        const size_t end = query + block.newest + 1, begin = end - tk_min(end, block.band);
        double sum = 0;
        for (size_t at = begin * block.queries + query; at < end * block.queries; at += block.queries) {
            scores[at] *= spread;
            sum += exp(0.5 * scores[at]);
        }
        for (size_t at = begin * block.queries + query; at < end * block.queries; at += block.queries)
            expected[at] = (float)(exp(0.5 * scores[at]) / sum);
    }
    TK_DISPATCH(tk_array, context)->softmax(&block, scores);
    assert_all_close(scores, expected, block.keys * block.queries, 1e-6);
}

static void softmax_covers_the_band_at_any_size_of_score(void **state)
{
    (void)state;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        check_softmax(&context, 4);
        check_softmax(&context, 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_that_is_not_finite_is_found_anywhere),
        cmocka_unit_test(squared_distance_stays_exact_over_a_million_values),
        cmocka_unit_test(rows_are_summed_across_their_stride),
        cmocka_unit_test(normalization_survives_a_large_mean_and_a_constant_row),
        cmocka_unit_test(softmax_covers_the_band_at_any_size_of_score),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
