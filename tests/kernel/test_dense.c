/* Products and transposition against plain loops. Every array ends at an unmapped page. */
#include "kernel/dense.h"
#include "kernel/dispatch.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

/* Options of a product, in every combination. */
enum { BIAS = 1, ADDEND = 2, RECTIFY = 4, GATE = 8, TRANSPOSED = 16, COMBINATIONS = 32 };

/* Rows that lie `stride` apart, with nothing after the last. */
static size_t extent(size_t rows, size_t columns, size_t stride)
{
    return (rows - 1) * stride + columns;
}

static float *copy_of(const float *values, size_t length)
{
    return memcpy(guarded_memory(length * sizeof *values), values, length * sizeof *values);
}

static double plain_element(const tk_matrix_product *p, size_t row, size_t column)
{
    const size_t at = row * p->c_stride + column;
    double sum = (p->bias ? p->bias[column] : 0.0) + (p->addend ? p->addend[at] : 0.0);
    for (size_t k = 0; k < p->depth; k++)
        sum += (double)p->a[row * p->a_row_stride + k * p->a_depth_stride] * p->b[k * p->b_stride + column];
    return (p->gate && p->gate[at] <= 0) || (p->rectify && sum < 0) ? 0 : sum;
}

static tk_matrix_product random_product(size_t rows, size_t columns, size_t depth, unsigned options)
{
    const size_t length = extent(rows, columns, columns + 3);
    float *c = random_floats(length);
    return (tk_matrix_product){
        .rows = rows,
        .columns = columns,
        .depth = depth,
        .a = random_floats(rows * depth),
        .a_row_stride = options & TRANSPOSED ? 1 : depth,
        .a_depth_stride = options & TRANSPOSED ? rows : 1,
        .b = random_floats(extent(depth, columns, columns + 1)),
        .b_stride = columns + 1,
        .c = c,
        .c_stride = columns + 3,
        .bias = options & BIAS ? random_floats(columns) : NULL,
        .addend = options & ADDEND ? (options & BIAS ? random_floats(length) : c) : NULL,
        .rectify = options & RECTIFY,
        .gate = options & GATE ? random_floats(length) : NULL,
    };
}

static void check_product(const tkgcn_context *context, tk_matrix_product p)
{
    const size_t length = extent(p.rows, p.columns, p.c_stride);
    float *expected = copy_of(p.c, length);
    for (size_t row = 0; row < p.rows; row++)
        for (size_t column = 0; column < p.columns; column++)
            expected[row * p.c_stride + column] = (float)plain_element(&p, row, column);
    TK_DISPATCH(tk_dense, context)->multiply(&p);
    for (size_t i = 0; i < length; i++)
        assert_close(p.c[i], expected[i], 2e-7 * (double)(p.depth + 2));
}

static void products_of_any_size_match_plain_loops(void **state)
{
    (void)state;
    static const size_t rows[] = {1, 2, 3, 5, 6, 7, 8, 15, 21}, columns[] = {1, 3, 7, 16, 17, 33, 64, 113};
    unsigned options = 0;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (size_t r = 0; r < TK_COUNT(rows); r++)
            for (size_t c = 0; c < TK_COUNT(columns); c++, options += 5)
                check_product(&context, random_product(rows[r], columns[c], 1 + options % 101, options));
}

static void every_combination_of_options_matches_plain_loops(void **state)
{
    (void)state;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (unsigned options = 0; options < COMBINATIONS; options++)
            check_product(&context, random_product(11, 115, 9, options));
}

static void a_row_has_the_same_bits_alone_and_among_others(void **state)
{
    (void)state;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        tk_matrix_product all = random_product(15, 115, 37, BIAS), one = all;
        TK_DISPATCH(tk_dense, &context)->multiply(&all);
        one.rows = 1;
        one.c = random_floats(one.columns);
        for (size_t row = 0; row < all.rows; row++, one.a += all.a_row_stride) {
            TK_DISPATCH(tk_dense, &context)->multiply(&one);
            assert_memory_equal(one.c, all.c + row * all.c_stride, one.columns * sizeof(float));
        }
    }
}

static void nan_goes_through_relu(void **state)
{
    (void)state;
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        tk_matrix_product p = random_product(1, 1, 1, RECTIFY);
        p.a = &(float){NAN};
        TK_DISPATCH(tk_dense, &context)->multiply(&p);
        assert_true(isnan(p.c[0]));
    }
}

static const int32_t *reversed_order(size_t count)
{
    int32_t *order = guarded_memory(count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (int32_t)(count - 1 - i);
    return order;
}

static void check_transposition(const tkgcn_context *context, size_t rows, size_t columns, size_t options)
{
    const bool gather = options & 1, scatter = options & 2;
    const size_t padding = options & 4 ? 19 : 0, stride = rows + padding + 2;
    const size_t length = extent(columns, rows + padding, stride);
    const tk_transposition t = {
        .rows = rows,
        .columns = columns,
        .source = random_floats(extent(rows, columns, columns + 1)),
        .source_stride = columns + 1,
        .target = random_floats(length),
        .target_stride = stride,
        .source_rows = gather ? reversed_order(rows) : NULL,
        .target_rows = scatter ? reversed_order(columns) : NULL,
        .padding = padding,
    };
    float *expected = copy_of(t.target, length);
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows + padding; row++)
            expected[(scatter ? columns - 1 - column : column) * stride + row] =
                row < rows ? t.source[(gather ? rows - 1 - row : row) * t.source_stride + column] : 0;
    TK_DISPATCH(tk_dense, context)->transpose(&t);
    assert_memory_equal(t.target, expected, length * sizeof(float));
}

static void transposition_gathers_scatters_and_pads(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 7, 16, 37};
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (size_t r = 0; r < TK_COUNT(sizes); r++)
            for (size_t c = 0; c < TK_COUNT(sizes); c++)
                for (size_t options = 0; options < 8; options++)
                    check_transposition(&context, sizes[r], sizes[c], options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_any_size_match_plain_loops),
        cmocka_unit_test(every_combination_of_options_matches_plain_loops),
        cmocka_unit_test(a_row_has_the_same_bits_alone_and_among_others),
        cmocka_unit_test(nan_goes_through_relu),
        cmocka_unit_test(transposition_gathers_scatters_and_pads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
