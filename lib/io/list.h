/* Arrays and texts that grow at their end. */
#pragma once

#include <tkgcn/status.h>

#include <stdbool.h>

/* It starts as {0}. Once it has failed to grow, `failed` stays set, so a run of additions needs one check. */
typedef struct {
    void *items;
    size_t size, capacity; /* in bytes */
    bool failed;
} tk_list;

/* Returns the new bytes, which are zero unless the list was shortened before, or NULL. */
void *tk_list_extend(tk_list *list, size_t size);

void tk_list_add(tk_list *list, const void *items, size_t size);
void tk_list_print(tk_list *list, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tk_list_free(tk_list *list);

/* Prints finite numbers so that they read back exactly, with a space between them. */
void tk_list_print_reals(tk_list *list, const double *values, size_t count);

/* A list that is freed when the enclosing block ends. */
#define TK_SCOPED_LIST(name) tk_list name __attribute__((cleanup(tk_list_free))) = {0}

static inline tkgcn_status tk_list_status(const tk_list *list)
{
    return list->failed ? TKGCN_ERROR_MEMORY : TKGCN_OK;
}
