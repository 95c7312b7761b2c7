/* The names, shapes and places of a network's weights within one flat buffer. */
#pragma once

#include "base/memory.h"

#include <tkgcn/status.h>

enum { TK_NAME_SIZE = 64 };

typedef enum {
    TK_CONSTANT, /* every value is `size` */
    TK_UNIFORM,  /* within plus or minus `size` */
    TK_NORMAL,   /* with deviation `size` */
    TK_IDENTITY, /* `size` on the diagonal */
} tk_distribution;

typedef struct {
    size_t rows, columns;
    tk_distribution distribution;
    double size;
    bool fixed; /* fitted in closed form, and never by gradient */
} tk_weight_form;

typedef struct {
    char name[TK_NAME_SIZE];
    tk_weight_form form;
    size_t offset;
} tk_weight;

/* Starts as {0}, grows while a network's forward passes are first built, and is then sealed. */
typedef struct {
    tk_weight *weights;
    size_t count, capacity;
    size_t length; /* of the flat buffer */
    bool sealed;
} tk_catalog;

/* NULL if there is none of that name. */
const tk_weight *tk_catalog_find(const tk_catalog *catalog, const char *name);

tkgcn_status tk_catalog_add(tk_catalog *catalog, const char *name, tk_weight_form form);

/* Places the learned weights in the order they were added, then the fixed ones. A stage of training therefore
 * updates one contiguous range. */
void tk_catalog_seal(tk_catalog *catalog);

/* `values` start as zeros. Each weight's draws depend on the seed and its name alone. */
void tk_catalog_initialize(const tk_catalog *catalog, uint64_t seed, float *values);

void tk_catalog_free(tk_catalog *catalog);

static inline size_t tk_weight_length(const tk_weight *weight)
{
    return tk_product(weight->form.rows, weight->form.columns);
}
