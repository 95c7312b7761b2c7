/* BLIS's product against plain loops. Every operand ends at an unmapped page, since ASan cannot see into
 * BLIS's kernels. */
#include "linalg/large_product.h"
#include "support/models.h"

static tk_operand random_operand(size_t rows, size_t columns, bool transposed)
{
    return (tk_operand){random_floats(rows * columns), transposed ? 1 : columns, transposed ? rows : 1};
}

static double element(tk_operand matrix, size_t row, size_t column)
{
    return ((const float *)matrix.values)[row * matrix.row_stride + column * matrix.column_stride];
}

static void check_product(const tkgcn_context *context, size_t rows, size_t columns, size_t depth, int layout)
{
    const size_t stride = columns + 3, length = (rows - 1) * stride + columns;
    float *c = random_floats(length), *expected = random_floats(length);
    const tk_operand a = random_operand(rows, depth, layout & 1),
                     b = random_operand(depth, columns, layout & 2);
    for (size_t at = 0; at < length; at++) {
        double sum = 0;
        for (size_t k = 0; at % stride < columns && k < depth; k++)
            sum += element(a, at / stride, k) * element(b, k, at % stride);
        expected[at] = (float)(c[at] - 0.5 * sum);
    }
    tk_multiply_floats(context, &(tk_large_product){rows, columns, depth, a, b, c, stride, -0.5});
    assert_all_close(c, expected, length, 1e-5);
}

static void check_everywhere(size_t rows, size_t columns, size_t depth)
{
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (int layout = 0; layout < 4; layout++)
            check_product(&context, rows, columns, depth, layout);
}

static void products_match_plain_loops_in_every_layout(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 7, 37};
    for (size_t i = 0; i < 27; i++)
        check_everywhere(sizes[i % 3], sizes[i / 3 % 3], sizes[i / 9]);
    check_everywhere(131, 67, 403);
}

/* The small-matrix path of BLIS 0.9 reads past the end of a transposed B at this size. */
static void one_row_times_a_transposed_matrix_stays_in_bounds(void **state)
{
    (void)state;
    check_everywhere(1, 16, 100);
}

static void each_instruction_set_names_its_own_kernels(void **state)
{
    (void)state;
    const char *previous = "";
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        assert_string_not_equal(tkgcn_context_kernels(&context), previous);
        previous = tkgcn_context_kernels(&context);
    }
    assert_string_equal(tkgcn_context_kernels(NULL), previous);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_match_plain_loops_in_every_layout),
        cmocka_unit_test(one_row_times_a_transposed_matrix_stays_in_bounds),
        cmocka_unit_test(each_instruction_set_names_its_own_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
