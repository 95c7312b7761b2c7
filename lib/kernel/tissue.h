/* One explicit Euler step of the Aliev-Panfilov equations (Eqs. 24-25).
 *
 * Gathers are slow, so diffusion uses none. Nodes are cut into slices of one vector. A column of a slice
 * gives each of its nodes at most one neighbour, and all of those lie in one window of consecutive nodes: two
 * loads and a shuffle fetch them. The lowest bits of a weight are the neighbour's place in the window, so the
 * vector of weights is also the shuffle's index. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const size_t *columns;  /* [slice + 1]: the first column of each slice */
    const int32_t *windows; /* [column]: the first node of its window */
    const float *weights;   /* [column][lane]; 0 where a node has no neighbour */
    const float *current;   /* [node] */
    float *voltage, *next;  /* [node], and one window more. The step reads the first and writes the second. */
    float *recovery;        /* [node], updated in place */
    float time_step, a, k, e0, mu1, mu2;
} tk_tissue;

typedef struct {
    size_t lanes, window; /* powers of two */
    void (*step)(const tk_tissue *tissue, size_t first_slice, size_t end_slice);
} tk_tissue_kernels;

extern const tk_tissue_kernels tk_tissue_baseline, tk_tissue_avx2, tk_tissue_avx512;
