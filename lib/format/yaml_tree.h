/* YAML text as a small tree. */
#pragma once

#include "base/memory.h"

#include <tkgcn/status.h>

enum { TK_MOST_YAML_BYTES = 4 << 20 };

typedef enum {
    TK_YAML_NOTHING, /* an empty document or value */
    TK_YAML_SCALAR,
    TK_YAML_LIST,
    TK_YAML_MAPPING,
} tk_yaml_kind;

typedef struct tk_yaml {
    tk_yaml_kind kind;
    const char *key;  /* within a mapping */
    const char *text; /* of a scalar; otherwise empty */
    size_t line;      /* from 1: that of the key, if there is one */
    size_t count;     /* of the children */
    struct tk_yaml *first, *next;
} tk_yaml;

/* Refuses aliases, repeated keys, a second document, and text past the limits on size and depth. Messages
 * start with the line. The tree lives in `arena`. */
tkgcn_status tk_yaml_parse(tk_arena *arena, const char *text, size_t length, tk_yaml *root);
