/* SOAP, for one weight matrix. Its state is each side's covariance and then that covariance's eigenvectors.
 */
#include "train/soap.h"

#include "linalg/lapack.h"

#include <math.h>

enum { LARGEST_SIDE = 192, REFRESH_INTERVAL = 20 };

size_t tk_soap_state_length(const tk_weight *weight)
{
    const size_t rows = weight->form.rows, columns = weight->form.columns;
    return rows > 1 && rows <= LARGEST_SIDE && columns <= LARGEST_SIDE ? 2 * (rows * rows + columns * columns)
                                                                       : 0;
}

size_t tk_soap_work_length(void)
{
    const size_t doubles = (size_t)(2 * LARGEST_SIDE + 1) * LARGEST_SIDE + tk_eigenvector_room(LARGEST_SIDE);
    return 2 * doubles; /* for refresh(), which needs the most */
}

typedef struct {
    size_t size;
    float *covariance, *vectors; /* the vectors are columns */
} side;

/* `lines` are the gradient's rows or columns, as [size][length], and `crossed` is their transpose. */
static void observe(const tk_tape *tape, side s, float decay, const float *lines, const float *crossed,
                    size_t length)
{
    tape->array->combine(s.covariance, s.covariance, decay, false, s.size * s.size);
    tape->dense->multiply(&(tk_matrix_product){s.size, s.size, length, lines, length, 1, crossed, s.size,
                                               s.covariance, s.size, .addend = s.covariance});
}

static void refresh(side s, double *work)
{
    double *vectors = work + s.size * s.size, *values = vectors + s.size * s.size;
    for (size_t i = 0; i < s.size * s.size; i++)
        work[i] = s.covariance[i];
    if (tk_leading_eigenvectors(work, s.size, s.size, values, vectors, values + s.size) != TKGCN_OK)
        return;
    for (size_t i = 0; i < s.size * s.size; i++)
        s.vectors[i % s.size * s.size + i / s.size] = (float)vectors[i];
}

/* target = U^T source V, or with `back` U source V^T. The target may be the source. */
static void rotate(const tk_tape *tape, side left, side right, bool back, float *target, const float *source,
                   float *work)
{
    const size_t m = left.size, n = right.size;
    float *turned = work + m * n;
    tape->dense->multiply(&(tk_matrix_product){m, n, m, left.vectors, back ? m : 1, back ? 1 : m, source, n,
                                               work, .c_stride = n});
    if (back)
        tape->dense->transpose(&(tk_transposition){n, n, right.vectors, n, turned, .target_stride = n});
    tape->dense->multiply(
        &(tk_matrix_product){m, n, n, work, n, 1, back ? turned : right.vectors, n, target, .c_stride = n});
}

/* New eigenvectors can turn the mean into a direction whose mean square is still near 0, where Adam's step
 * has no bound. With this floor it is about the rate at most. */
static void raise_squares(const tk_adam_step *adam, tk_soap_matrix m)
{
    for (size_t i = 0; i < m.rows * m.columns; i++) {
        const float least = m.mean[i] / adam->root_factor;
        m.square[i] = fmaxf(m.square[i], least * least);
    }
}

void tk_soap_step(const tk_tape *tape, const tk_adam_step *adam, int64_t step, tk_soap_matrix m, float *work)
{
    const size_t length = m.rows * m.columns;
    const side left = {m.rows, m.state, m.state + m.rows * m.rows};
    const side right = {m.columns, left.vectors + m.rows * m.rows,
                        left.vectors + m.rows * m.rows + m.columns * m.columns};
    float *gradient = work, *change = work + length, *spare = change + length;
    tape->array->combine(gradient, m.gradient, adam->gradient_scale, false, length);
    tape->dense->transpose(
        &(tk_transposition){m.rows, m.columns, gradient, m.columns, change, .target_stride = m.rows});
    observe(tape, left, adam->beta2, gradient, change, m.columns);
    observe(tape, right, adam->beta2, change, gradient, m.rows);
    if (step % REFRESH_INTERVAL == 0 || step < REFRESH_INTERVAL) {
        rotate(tape, left, right, true, m.mean, m.mean, spare);
        refresh(left, (void *)work), refresh(right, (void *)work);
        rotate(tape, left, right, false, m.mean, m.mean, spare);
        raise_squares(adam, m);
    }

    /* The moments live in the rotated frame, where a plain Adam step from zero gives the change. */
    tk_adam_step from_zero = *adam;
    from_zero.keep = 0;
    rotate(tape, left, right, false, gradient, m.gradient, spare);
    tape->array->combine(change, gradient, 0, false, length);
    tape->array->adam(&from_zero, change, gradient, m.mean, m.square, length);
    rotate(tape, left, right, true, change, change, spare);
    tape->array->combine(m.weights, m.weights, adam->keep, false, length);
    tape->array->combine(m.weights, change, 1, true, length);
}
