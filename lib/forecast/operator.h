/* A model's Koopman operator, as a dense matrix on a few observables. */
#pragma once

#include "model/model.h"

#include <tkgcn/spectrum.h>

enum { TK_MOST_SAMPLES = 1200 }; /* of states; the cost of a projection grows with the cube */

typedef struct {
    tkgcn_operator_kind kind;
    size_t size, sample_count;
    double *matrix;  /* [next][current] */
    double *readout; /* [latent][observable]: the change in the next latent vector */
    double *samples; /* [sample][observable], less their mean */
    double *mean;    /* [latent], of the samples' latent vectors; zero if there are none */
} tk_operator;

/* `frames` are valid, and there may be none. */
tkgcn_status tk_operator_build(const tkgcn_context *context, const tk_model_state *state, const float *frames,
                               size_t frame_count, tk_arena *arena, tk_operator *op);

/* Delay states among consecutive rows. */
typedef struct {
    tk_lags lags; /* that a state consists of; with a count of 0, all within the reach */
    size_t reach, width, latent, sample_count;
    const size_t *ends;  /* [sample], ascending: its newest row. NULL stands for sample + reach - 1 */
    const double *rows;  /* [row][latent], of which a state has the first `width` features */
    const double *next;  /* [sample][latent] */
    const float *metric; /* [width]; NULL for ones, with the plain inner product in place of a kernel */
    tk_kernel_shape shape;
} tk_trajectory;

static inline size_t tk_newest_row(const tk_trajectory *path, size_t sample)
{
    return path->ends ? path->ends[sample] : sample + path->reach - 1;
}

/* Fills all but the kind and the mean with the map from each state to its successor, on the states' leading
 * principal components in the kernel's feature space. */
tkgcn_status tk_operator_project(const tkgcn_context *context, const tk_trajectory *path, tk_arena *arena,
                                 tk_operator *op);
