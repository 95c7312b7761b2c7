/* Proper orthogonal decomposition, from the Gram matrix of the shorter side. */
#include "linalg/pod.h"

#include "base/failure.h"
#include "base/memory.h"
#include "linalg/lapack.h"
#include "linalg/large_product.h"

#include <math.h>
#include <string.h>

enum { LARGEST_GRAM = 2048, BLOCK = 512 };

typedef struct {
    tk_samples samples;
    size_t used_rows;
    bool by_rows;        /* the Gram matrix is of the rows: the method of snapshots */
    size_t side, length; /* the Gram matrix's size, and the size that it sums over */
    double *block;       /* [BLOCK][side] */
} view;

/* Returns how many of the block's rows it filled. */
static size_t load_block(const view *v, size_t first)
{
    const tk_samples *s = &v->samples;
    const size_t count = tk_min(BLOCK, v->length - first);
    for (size_t r = 0; r < (v->by_rows ? v->side : count); r++) {
        const float *row = s->values + (v->by_rows ? r * s->rows / v->used_rows : first + r) * s->columns;
        for (size_t c = 0; c < (v->by_rows ? count : v->side); c++) {
            size_t column = v->by_rows ? first + c : c;
            v->block[v->by_rows ? c * v->side + r : r * v->side + c] =
                ((double)row[column] - s->offset[column]) / s->scale[column];
        }
    }
    return count;
}

/* The directions are the rows of the samples, combined by the eigenvectors. */
static void combine_snapshots(const tkgcn_context *context, const view *v, const double *values,
                              const double *vectors, size_t rank, double *part, float *basis)
{
    for (size_t first = 0; first < v->length && rank > 0; first += BLOCK) {
        size_t count = load_block(v, first);
        memset(part, 0, rank * BLOCK * sizeof *part);
        tk_multiply_doubles(
            context,
            &(tk_large_product){
                rank, count, v->side, {vectors, v->side, 1}, {v->block, 1, v->side}, part, BLOCK, 1});
        for (size_t mode = 0; mode < rank; mode++)
            for (size_t i = 0; i < count; i++)
                basis[mode * v->length + first + i] = (float)(part[mode * BLOCK + i] / sqrt(values[mode]));
    }
}

tkgcn_status tk_pod(const tkgcn_context *context, tk_samples samples, size_t rank, float *basis)
{
    TK_SCOPED_ARENA(arena);
    view v = {samples, .used_rows = tk_min(samples.rows, LARGEST_GRAM)};
    v.by_rows = v.used_rows < samples.columns;
    v.side = v.by_rows ? v.used_rows : samples.columns;
    v.length = v.by_rows ? samples.columns : samples.rows;
    size_t found = tk_min(rank, v.side);
    v.block = tk_arena_allocate(&arena, BLOCK * v.side, sizeof(double));
    double *gram = tk_arena_allocate(&arena, v.side * tk_max(v.side, BLOCK), sizeof(double));
    double *values = tk_arena_allocate(&arena, found, sizeof(double));
    double *vectors = tk_arena_allocate(&arena, found * v.side, sizeof(double));
    double *room = tk_arena_allocate(&arena, tk_eigenvector_room(v.side), sizeof(double));
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;

    for (size_t first = 0; first < v.length; first += BLOCK)
        tk_multiply_doubles(context, &(tk_large_product){v.side,
                                                         v.side,
                                                         load_block(&v, first),
                                                         {v.block, 1, v.side},
                                                         {v.block, v.side, 1},
                                                         gram,
                                                         v.side,
                                                         1});
    TK_TRY(tk_leading_eigenvectors(gram, v.side, found, values, vectors, room));
    while (found > 0 &&
           values[found - 1] <= 1e-12 * values[0]) /* below this lies the rounding of the samples */
        found--;

    memset(basis, 0, rank * samples.columns * sizeof *basis);
    if (v.by_rows)
        combine_snapshots(context, &v, values, vectors, found, gram, basis);
    for (size_t i = 0; !v.by_rows && i < found * v.side; i++)
        basis[i] = (float)vectors[i];
    return TKGCN_OK;
}
