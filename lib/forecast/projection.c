/* Kernel DMD. With G = Q S^2 Q' the centred Gram matrix of the states, and A that of their successors against
 * them, the states' principal components are Q S, and K' = (Q / S)' A (Q / S) advances them. */
#include "forecast/operator.h"

#include "base/failure.h"
#include "linalg/lapack.h"
#include "linalg/large_product.h"

#include <math.h>

enum { MOST_COMPONENTS = 300 };

/* Of the leading component's energy. Weaker ones are mostly rounding, and would give spurious modes. */
static const double least_energy = 1e-9;

static size_t row_count(const tk_trajectory *path)
{
    return tk_newest_row(path, path->sample_count - 1) + 1;
}

/* The squared distance of each of `count` vectors to each row of the trajectory. NULL if memory fails. */
static double *measure_distances(const tkgcn_context *context, const tk_trajectory *path,
                                 const double *vectors, size_t count, tk_arena *arena)
{
    const size_t rows = row_count(path), width = path->width;
    double *distances = tk_arena_allocate(arena, count * rows, sizeof *distances);
    double *weighted = tk_arena_allocate(arena, rows * width, sizeof *weighted);
    double *norms = tk_arena_allocate(arena, rows, sizeof *norms);
    if (arena->failed)
        return NULL;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++) {
            const double value = path->rows[row * path->latent + i];
            weighted[row * width + i] = (path->metric ? path->metric[i] : 1) * value;
            norms[row] += weighted[row * width + i] * value;
        }
    for (size_t vector = 0; vector < count; vector++) {
        const double *values = vectors + vector * path->latent;
        double norm = 0;
        for (size_t i = 0; i < width; i++)
            norm += (path->metric ? path->metric[i] : 1) * values[i] * values[i];
        for (size_t row = 0; row < rows; row++)
            distances[vector * rows + row] = norm + norms[row];
    }
    tk_multiply_doubles(
        context,
        &(tk_large_product){
            count, rows, width, {vectors, path->latent, 1}, {weighted, 1, width}, distances, rows, -2});
    return distances;
}

/* The kernel between each state, or its successor if there is an `onward`, and each state. `onward` has the
 * distances of the successors' newest vectors, and `between` those of the rows. Once centred, -d/2 is the
 * plain inner product. */
static void fill_gram(const tk_trajectory *path, const double *onward, const double *between, double *gram)
{
    const size_t count = path->sample_count, rows = row_count(path), shift = onward != NULL;
    const size_t lag_count = path->lags.count ? path->lags.count : path->reach;
    for (size_t i = 0; i < count; i++, gram += count) {
        for (size_t index = 0; index < lag_count; index++) {
            const size_t lag = path->lags.count ? path->lags.items[index] : index;
            const double *distances =
                lag < shift ? onward + i * rows : between + (tk_newest_row(path, i) + shift - lag) * rows;
            for (size_t j = 0; j < count; j++)
                gram[j] += distances[tk_newest_row(path, j) - lag];
        }
        for (size_t j = 0; j < count; j++)
            gram[j] = path->metric ? tk_kernel_value(path->shape, gram[j]) : -gram[j] / 2;
    }
}

/* Subtracts the mean of each of `count` lines, whose values are `along` apart and whose starts `across`. */
static void centre_lines(double *matrix, size_t count, size_t along, size_t across)
{
    for (size_t line = 0; line < count; line++, matrix += across) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += matrix[i * along];
        for (size_t i = 0; i < count; i++)
            matrix[i * along] -= sum / (double)count;
    }
}

static void centre_gram(double *gram, size_t count)
{
    centre_lines(gram, count, 1, count);
    centre_lines(gram, count, count, 1);
}

/* `vectors` holds Q', and is left as (Q / S)'. */
static tkgcn_status express(const tkgcn_context *context, const tk_trajectory *path, const double *energies,
                            double *vectors, const double *cross, tk_arena *arena, tk_operator *op)
{
    const size_t count = op->sample_count = path->sample_count, size = op->size, latent = path->latent;
    TK_SCOPED_ARENA(scratch);
    double *successors = tk_arena_allocate(&scratch, size * count, sizeof *successors);
    op->matrix = tk_arena_allocate(arena, size * size, sizeof(double));
    op->readout = tk_arena_allocate(arena, latent * size, sizeof(double));
    op->samples = tk_arena_allocate(arena, count * size, sizeof(double));
    if (!successors || arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t component = 0; component < size; component++) {
        double *vector = vectors + component * count, mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += vector[i] / (double)count;
        for (size_t i = 0; i < count; i++) {
            op->samples[i * size + component] = (vector[i] - mean) * sqrt(energies[component]);
            vector[i] = (vector[i] - mean) / sqrt(energies[component]);
        }
    }
    const tk_operand columns = {vectors, 1, count};
    tk_multiply_doubles(
        context, &(tk_large_product){
                     size, count, count, {vectors, count, 1}, {cross, 1, count}, successors, count, 1});
    tk_multiply_doubles(
        context,
        &(tk_large_product){size, size, count, {successors, count, 1}, columns, op->matrix, size, 1});
    tk_multiply_doubles(
        context,
        &(tk_large_product){latent, size, count, {path->next, 1, latent}, columns, op->readout, size, 1});
    return TKGCN_OK;
}

tkgcn_status tk_operator_project(const tkgcn_context *context, const tk_trajectory *path, tk_arena *arena,
                                 tk_operator *op)
{
    const size_t count = path->sample_count, rows = row_count(path);
    /* With as many components as samples, K would replay any series, and its eigenvalues would mean nothing.
     */
    const size_t most = tk_min(MOST_COMPONENTS, tk_divide_up(count, 2));
    TK_SCOPED_ARENA(scratch);
    const double *between = measure_distances(context, path, path->rows, rows, &scratch);
    const double *onward = measure_distances(context, path, path->next, count, &scratch);
    double *gram = tk_arena_allocate(&scratch, count * count, sizeof *gram);
    double *cross = tk_arena_allocate(&scratch, count * count, sizeof *cross);
    double *energies = tk_arena_allocate(&scratch, most, sizeof *energies);
    double *vectors = tk_arena_allocate(&scratch, most * count, sizeof *vectors);
    double *room = tk_arena_allocate(&scratch, tk_eigenvector_room(count), sizeof *room);
    if (!between || !onward || scratch.failed)
        return TKGCN_ERROR_MEMORY;
    fill_gram(path, NULL, between, gram);
    fill_gram(path, onward, between, cross);
    centre_gram(gram, count);
    centre_gram(cross, count);
    TK_TRY(tk_leading_eigenvectors(gram, count, most, energies, vectors, room));
    for (op->size = 0; op->size < most && energies[op->size] > fmax(least_energy * energies[0], 1e-20);)
        op->size++;
    if (op->size == 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the frames never change, so they show no modes");
    return express(context, path, energies, vectors, cross, arena, op);
}
