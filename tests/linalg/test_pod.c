/* POD of samples whose singular vectors are known. */
#include "linalg/pod.h"
#include "support/models.h"

#include <math.h>

enum { TRUE_RANK = 3 };

/* Entry `at` of the orthonormal cosine number `mode`, from 0. */
static double cosine(size_t mode, size_t at, size_t length)
{
    return sqrt(2 / (double)length) * cos(M_PI * (double)(mode + 1) * ((double)at + 0.5) / (double)length);
}

/* Cosines in space and time, with singular values `size` x 1, 1/10 and 1/100, in uneven units. */
static tk_samples make_samples(size_t rows, size_t columns, double size)
{
    float *values = guarded_memory(rows * columns * sizeof *values), *offset = random_floats(columns),
          *scale = random_floats(columns);
    double(*spatial)[TRUE_RANK] = guarded_memory(columns * sizeof *spatial);
    for (size_t column = 0; column < columns; column++) {
        scale[column] += 2;
        for (size_t mode = 0; mode < TRUE_RANK; mode++)
            spatial[column][mode] = size * pow(0.1, (double)mode) * cosine(mode, column, columns);
    }
    for (size_t row = 0; row < rows; row++) {
        const double temporal[TRUE_RANK] = {cosine(0, row, rows), cosine(1, row, rows), cosine(2, row, rows)};
        for (size_t column = 0; column < columns; column++) {
            double sum = 0;
            for (size_t mode = 0; mode < TRUE_RANK; mode++)
                sum += temporal[mode] * spatial[column][mode];
            values[row * columns + column] = (float)(offset[column] + scale[column] * sum);
        }
    }
    return (tk_samples){values, offset, scale, rows, columns};
}

/* The first `spanned` modes are the cosines, up to their sign, and the rest are zero. */
static void check_modes(tk_samples samples, size_t rank, size_t spanned)
{
    const size_t columns = samples.columns;
    for (tkgcn_context context = {.threads = 2}; cpu_runs(context); context.isa++) {
        float *basis = random_floats(rank * columns), *expected = random_floats(columns);
        assert_ok(tk_pod(&context, samples, rank, basis));
        for (size_t mode = 0; mode < rank; mode++) {
            const double sign = mode < spanned ? copysign(1, basis[mode * columns]) : 0;
            for (size_t column = 0; column < columns; column++)
                expected[column] = (float)(sign * cosine(mode, column, columns));
            assert_all_close(basis + mode * columns, expected, columns, 1e-4);
        }
    }
}

/* Wide and tall, also with a long side of several blocks. */
static const size_t shapes[][2] = {{9, 23}, {23, 9}, {9, 9}, {7, 1100}, {1100, 7}, {2100, 5}};

static void either_gram_matrix_gives_the_leading_modes_in_order(void **state)
{
    (void)state;
    for (size_t i = 0; i < TK_COUNT(shapes); i++)
        check_modes(make_samples(shapes[i][0], shapes[i][1], 1000), TRUE_RANK - 1, TRUE_RANK - 1);
}

static void modes_beyond_the_rank_of_the_data_are_zero(void **state)
{
    (void)state;
    for (size_t i = 0; i < TK_COUNT(shapes); i++)
        check_modes(make_samples(shapes[i][0], shapes[i][1], 1000), 12, TRUE_RANK);
}

static void constant_samples_have_no_modes(void **state)
{
    (void)state;
    for (size_t i = 0; i < TK_COUNT(shapes); i++)
        check_modes(make_samples(shapes[i][0], shapes[i][1], 0), 4, 0);
    check_modes(make_samples(1, 1, 0), 1, 0);
}

static void a_value_that_is_not_finite_never_reaches_lapack(void **state)
{
    (void)state;
    const tk_samples samples = make_samples(9, 23, 1);
    ((float *)samples.values)[40] = NAN;
    assert_fails(tk_pod(&(tkgcn_context){.threads = 1}, samples, 1, random_floats(23)), TKGCN_ERROR_DIVERGED,
                 "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_gram_matrix_gives_the_leading_modes_in_order),
        cmocka_unit_test(modes_beyond_the_rank_of_the_data_are_zero),
        cmocka_unit_test(constant_samples_have_no_modes),
        cmocka_unit_test(a_value_that_is_not_finite_never_reaches_lapack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
