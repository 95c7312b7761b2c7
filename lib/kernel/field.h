/* Kernels on fields, [node][channel][batch], whose batch fills the vector lanes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TK_BATCH_MULTIPLE = 16, /* of a field's batch: the widest vector */
    TK_TILE = 4, /* a channel matrix is stored [output / 4][input][output % 4], padded with zeros */
};

static inline size_t tk_tiled(size_t channels)
{
    return (channels + TK_TILE - 1) / TK_TILE * TK_TILE;
}

static inline size_t tk_tiled_index(size_t input, size_t output, size_t inputs)
{
    return (output / TK_TILE * tk_tiled(inputs) + input) * TK_TILE + output % TK_TILE;
}

/* The pattern of a block-sparse matrix. With no offsets, each node is linked to itself by matrix 0. */
typedef struct {
    const size_t *offsets; /* [node + 1] */
    const int32_t *nodes;  /* [link]: the node that is read */
} tk_links;

typedef enum {
    TK_ACTIVATION_NONE,
    TK_ACTIVATION_ELU,
    TK_ACTIVATION_SMOOTH, /* (x + sqrt(x^2 + 1)) / 2, which has every derivative */
} tk_activation;

/* y[node] = skip[node] + activation(bias + the sum over links of matrix x[linked node]). */
typedef struct {
    size_t batch, inputs, outputs;
    tk_links links;
    const float *matrices;
    tk_activation activation;
    const float *x, *bias;
    const float *skip;         /* may be y, or NULL */
    const int32_t *skip_nodes; /* the row of `skip` for each node, or NULL for its own */
    float *y;
} tk_field_product;

/* Each link's matrix as a weighted sum of shared ones. */
typedef struct {
    const size_t *offsets; /* [link + 1] */
    const int32_t *indices;
    const float *weights;
} tk_terms;

typedef struct {
    void (*multiply)(const tk_field_product *product, size_t begin, size_t end);
    /* Writes one link's matrix of `size` values. */
    void (*blend)(float *matrix, const float *shared, size_t size, tk_terms terms, size_t link);
    /* Rearranges one node's dy for `correlate`, into tk_tiled(outputs) x batch values. */
    void (*interleave)(const tk_field_product *shape, float *interleaved, const float *dy);
    /* matrix[input][output] = the sum over the batch of one node's x and one node's dy. */
    void (*correlate)(const tk_field_product *shape, float *matrix, const float *x, const float *interleaved);
    /* The transpose of blend, for one link: adds `matrix` to the shared ones. */
    void (*unblend)(float *shared, const float *matrix, size_t size, tk_terms terms, size_t link);
    /* Takes one node's dy back through the activation, in place, and adds it to bias_sums[output][16]. */
    void (*activation_backward)(const tk_field_product *product, size_t node, float *dy, float *bias_sums);
} tk_field_kernels;

extern const tk_field_kernels tk_field_baseline, tk_field_avx2, tk_field_avx512;
