/* The only file that calls LAPACKE. The _work functions neither allocate nor print. */
#include "linalg/lapack.h"

#include "base/failure.h"
#include "base/memory.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Reference LAPACK may end the process on a NaN. */
static tkgcn_status check_finite(const double *values, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isfinite(values[i]))
            return TK_FAIL(TKGCN_ERROR_DIVERGED, "a matrix to be factorized is not finite");
    return TKGCN_OK;
}

enum { WORK_PER_ROW = 70, INTEGERS_PER_ROW = 10 };

size_t tk_eigenvector_room(size_t size)
{
    return size * (1 + size + WORK_PER_ROW + INTEGERS_PER_ROW + 2);
}

tkgcn_status tk_leading_eigenvectors(double *matrix, size_t size, size_t count, double *values,
                                     double *vectors, double *room)
{
    TK_TRY(check_finite(matrix, size * size));
    const lapack_int n = (lapack_int)size, work_length = WORK_PER_ROW * n,
                     integer_length = INTEGERS_PER_ROW * n;
    double *ascending = room, *columns = ascending + size, *work = columns + size * size;
    lapack_int *integers = (void *)(work + work_length);
    /* Asking for all of them selects LAPACK's quadratic method, which is faster than its method for some. */
    lapack_int found = 0;
    if (LAPACKE_dsyevr_work(LAPACK_COL_MAJOR, 'V', 'A', 'L', n, matrix, n, 0, 0, 0, 0, 0, &found, ascending,
                            columns, n, integers + integer_length, work, work_length, integers,
                            integer_length) != 0)
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "the eigenvalues of a matrix of size %zu did not converge",
                       size);
    for (size_t i = 0; i < count; i++) {
        values[i] = ascending[size - 1 - i];
        memcpy(vectors + i * size, columns + (size - 1 - i) * size, size * sizeof(double));
    }
    return TKGCN_OK;
}

tkgcn_status tk_solve_positive(double *matrix, size_t size, double *sides, size_t count)
{
    TK_TRY(check_finite(matrix, size * size));
    TK_TRY(check_finite(sides, size * count));
    const lapack_int n = (lapack_int)size;
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', n, (lapack_int)count, matrix, n, sides, n) != 0)
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "a system of %zu equations is singular", size);
    return TKGCN_OK;
}

tkgcn_status tk_general_eigenvectors(const double *matrix, size_t size, double *real, double *imaginary,
                                     double *left, double *right)
{
    TK_TRY(check_finite(matrix, size * size));
    TK_SCOPED_ARENA(arena);
    /* Room for the blocked methods, whose panels have up to 64 columns. */
    const lapack_int n = (lapack_int)size, work_length = 132 * n + 8192;
    double *columns = tk_arena_allocate(&arena, size * size, sizeof(double));
    double *work = tk_arena_allocate(&arena, (size_t)work_length, sizeof(double));
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < size * size; i++)
        columns[i] = matrix[i % size * size + i / size];
    if (LAPACKE_dgeev_work(LAPACK_COL_MAJOR, left ? 'V' : 'N', 'V', n, columns, n, real, imaginary, left, n,
                           right, n, work, work_length) != 0)
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "the eigenvalues of a matrix of size %zu did not converge",
                       size);
    return TKGCN_OK;
}
