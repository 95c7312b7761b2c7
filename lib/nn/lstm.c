/* The recurrence of an LSTM layer. Gates lie in PyTorch's order: input, forget, candidate, output. */
#include "nn/sequence.h"

#include <string.h>

enum { SEQUENCE_GRAIN = 8 };
enum { DRIVE, MATRIX };

typedef struct {
    tk_operation base;
    size_t length, width;
    tk_tensor *gates, *cells; /* of every position; the gates become their own gradient */
    tk_tensor *transposed;
} lstm;

static void prepare(tk_operation *base)
{
    const lstm *op = (lstm *)base;
    if (op->transposed)
        base->tape->dense->transpose(&(tk_transposition){op->width, 4 * op->width,
                                                         base->inputs[MATRIX]->value, 4 * op->width,
                                                         op->transposed->value, .target_stride = op->width});
}

static void forward_sequences(const void *job, tk_chunk chunk)
{
    const lstm *op = job;
    const tk_tape *tape = op->base.tape;
    const size_t width = op->width, length = op->length;
    const bool streams = op->cells->storage == TK_STATE; /* then the position before is the output itself */
    float *hidden = op->base.output->value, *cells = op->cells->value, *gates = op->gates->value;
    for (size_t t = 0; t < length; t++) {
        const size_t first = chunk.begin * length + t, back = t > 0;
        tape->dense->multiply(&(tk_matrix_product){
            chunk.end - chunk.begin, 4 * width, t > 0 || streams ? width : 0, hidden + (first - back) * width,
            length * width, 1, op->base.inputs[MATRIX]->value, 4 * width, gates + first * 4 * width,
            length * 4 * width, .addend = op->base.inputs[DRIVE]->value + first * 4 * width});
        for (size_t row = first; row < chunk.end * length; row += length)
            tape->array->lstm_cell(hidden + row * width, cells + row * width, gates + row * 4 * width,
                                   t > 0 || streams ? cells + (row - back) * width : NULL, width);
    }
}

static void forward(tk_operation *base)
{
    const lstm *op = (lstm *)base;
    tk_parallel_for(&base->tape->context, base->output->rows / op->length, SEQUENCE_GRAIN, forward_sequences,
                    op);
}

static void backward_sequences(const void *job, tk_chunk chunk)
{
    const lstm *op = job;
    const tk_tape *tape = op->base.tape;
    const size_t width = op->width, length = op->length, count = chunk.end - chunk.begin,
                 size = 4 * width * width;
    const float *cells = op->cells->value;
    float *dh = op->base.output->gradient, *gates = op->gates->value;
    float *dw = tape->scratch + chunk.index * (size + SEQUENCE_GRAIN * width), *dc = dw + size;
    memset(dw, 0, (size + count * width) * sizeof(float));
    for (size_t t = length; t-- > 0;) {
        const size_t first = chunk.begin * length + t;
        for (size_t i = 0, row = first; i < count; i++, row += length)
            tape->array->lstm_cell_backward(gates + row * 4 * width, dc + i * width, dh + row * width,
                                            cells + row * width, t > 0 ? cells + (row - 1) * width : NULL,
                                            width);
        if (t > 0)
            tape->dense->multiply(&(tk_matrix_product){count, width, 4 * width, gates + first * 4 * width,
                                                       length * 4 * width, 1, op->transposed->value, width,
                                                       dh + (first - 1) * width, length * width,
                                                       .addend = dh + (first - 1) * width});
    }
    for (size_t row = chunk.begin * length; row < chunk.end * length; row += length)
        tape->dense->multiply(
            &(tk_matrix_product){width, 4 * width, length - 1, op->base.output->value + row * width, 1, width,
                                 gates + (row + 1) * 4 * width, 4 * width, dw, 4 * width, .addend = dw});
}

static void backward(tk_operation *base)
{
    const lstm *op = (lstm *)base;
    const tk_tape *tape = base->tape;
    tk_tensor *drive = base->inputs[DRIVE], *matrix = base->inputs[MATRIX];
    const size_t sequences = base->output->rows / op->length, size = tk_tensor_length(matrix);
    tk_parallel_for(&tape->context, sequences, SEQUENCE_GRAIN, backward_sequences, op);
    tape->array->add_rows(matrix->gradient, tape->scratch, tk_divide_up(sequences, SEQUENCE_GRAIN),
                          size + SEQUENCE_GRAIN * op->width, size);
    if (drive->gradient)
        tape->array->combine(drive->gradient, op->gates->value, 1, tk_gradient_accumulates(drive),
                             tk_tensor_length(drive));
}

tk_tensor *tk_lstm(tk_tape *tape, tk_tensor *drive, tk_tensor *matrix, size_t length)
{
    static const tk_operation_kind kind = {sizeof(lstm), prepare, forward, backward};
    const size_t width = matrix->rows, rows = drive->rows;
    lstm op = {{&kind, .inputs = {drive, matrix},
                .output = tk_tape_tensor(tape, rows, width, length ? TK_TRANSIENT : TK_STATE)},
               tk_max(length, 1),
               .width = width};
    op.gates = tk_tape_tensor(tape, rows, 4 * width, TK_LASTING);
    op.cells = tk_tape_tensor(tape, rows, width, length ? TK_LASTING : TK_STATE);
    if (tape->training) {
        op.transposed = tk_tape_tensor(tape, 4 * width, width, TK_LASTING);
        tk_tape_need_scratch(tape, tk_divide_up(rows / op.length, SEQUENCE_GRAIN) *
                                       (4 * width + SEQUENCE_GRAIN) * width);
    }
    return tk_tape_append(tape, &op.base);
}
