/* The names, shapes and places of a network's weights. */
#include "nn/catalog.h"

#include "base/number.h"
#include "base/random.h"

#include <string.h>

const tk_weight *tk_catalog_find(const tk_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (strcmp(catalog->weights[i].name, name) == 0)
            return &catalog->weights[i];
    return NULL;
}

tkgcn_status tk_catalog_add(tk_catalog *catalog, const char *name, tk_weight_form form)
{
    if (catalog->count == catalog->capacity) {
        size_t capacity = 2 * catalog->capacity + 64;
        tk_weight *larger = tk_allocate(capacity, sizeof *larger);
        if (!larger)
            return TKGCN_ERROR_MEMORY;
        for (size_t i = 0; i < catalog->count; i++)
            larger[i] = catalog->weights[i];
        tk_free(catalog->weights);
        catalog->weights = larger;
        catalog->capacity = capacity;
    }
    tk_weight *weight = &catalog->weights[catalog->count++];
    tk_format(weight->name, sizeof weight->name, "%s", name);
    weight->form = form;
    return TKGCN_OK;
}

void tk_catalog_seal(tk_catalog *catalog)
{
    for (int fixed = 0; fixed <= 1; fixed++)
        for (tk_weight *weight = catalog->weights; weight != catalog->weights + catalog->count; weight++)
            if (weight->form.fixed == fixed) {
                weight->offset = catalog->length;
                catalog->length += tk_weight_length(weight);
            }
    catalog->sealed = true;
}

static double draw(const tk_weight_form *form, size_t index, tk_random *random)
{
    switch (form->distribution) {
    case TK_UNIFORM:
        return 2 * tk_random_uniform(random) - 1;
    case TK_NORMAL:
        return tk_random_normal(random);
    case TK_IDENTITY:
        return index / form->columns == index % form->columns;
    default:
        return 1;
    }
}

void tk_catalog_initialize(const tk_catalog *catalog, uint64_t seed, float *values)
{
    for (size_t w = 0; w < catalog->count; w++) {
        const tk_weight *weight = &catalog->weights[w];
        tk_random random = tk_random_stream(seed, weight->name, 0);
        for (size_t i = 0, length = tk_weight_length(weight); weight->form.size != 0 && i < length; i++)
            values[weight->offset + i] = (float)(weight->form.size * draw(&weight->form, i, &random));
    }
}

void tk_catalog_free(tk_catalog *catalog)
{
    tk_free(catalog->weights);
    *catalog = (tk_catalog){0};
}
