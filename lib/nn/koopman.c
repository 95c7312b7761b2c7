/* The Koopman layer: latent vectors advanced by powers of one matrix K (Eqs. 10 and 12). */
#include "nn/sequence.h"

enum { Z, MATRIX };

typedef struct {
    tk_operation base;
    tk_tensor *transposed; /* latents are rows, so a step multiplies by the transpose of K */
    size_t steps;
} koopman;

static void prepare(tk_operation *base)
{
    const size_t latent = base->output->columns;
    base->tape->dense->transpose(&(tk_transposition){latent, latent, base->inputs[MATRIX]->value, latent,
                                                     ((koopman *)base)->transposed->value,
                                                     .target_stride = latent});
}

/* target = source x matrix + addend, for one power's rows. */
static void apply(const tk_operation *op, float *target, const float *source, const float *matrix,
                  const float *addend)
{
    const size_t latent = op->output->columns;
    op->tape->dense->multiply(&(tk_matrix_product){op->inputs[Z]->rows, latent, latent, source, latent, 1,
                                                   matrix, latent, target, latent, .addend = addend});
}

static void forward(tk_operation *base)
{
    const koopman *op = (koopman *)base;
    const size_t length = tk_tensor_length(base->inputs[Z]);
    float *y = base->output->value;
    base->tape->array->combine(y, base->inputs[Z]->value, 1, false, length);
    for (size_t power = 0; power < op->steps; power++, y += length)
        apply(base, y + length, y, op->transposed->value, NULL);
}

static void backward(tk_operation *base)
{
    const size_t steps = ((koopman *)base)->steps;
    tk_tensor *z = base->inputs[Z], *matrix = base->inputs[MATRIX];
    const size_t length = tk_tensor_length(z), latent = z->columns;
    float *dy = base->output->gradient;
    for (size_t power = steps; power-- > 0;)
        apply(base, dy + power * length, dy + (power + 1) * length, matrix->value, dy + power * length);
    if (matrix->gradient)
        base->tape->dense->multiply(
            &(tk_matrix_product){latent, latent, steps * z->rows, dy + length, 1, latent, base->output->value,
                                 latent, matrix->gradient, latent, .addend = matrix->gradient});
    if (z->gradient)
        base->tape->array->combine(z->gradient, dy, 1, tk_gradient_accumulates(z), length);
}

tk_tensor *tk_koopman(tk_tape *tape, tk_tensor *z, tk_tensor *matrix, size_t steps)
{
    static const tk_operation_kind kind = {sizeof(koopman), prepare, forward, backward};
    tk_tensor *y = tk_tape_tensor(tape, (steps + 1) * z->rows, z->columns, TK_TRANSIENT);
    koopman op = {{&kind, .inputs = {z, matrix}, .output = y},
                  tk_tape_tensor(tape, z->columns, z->columns, TK_LASTING),
                  steps};
    return tk_tape_append(tape, &op.base);
}
