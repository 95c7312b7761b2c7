/* Fills the struct that a schema describes from YAML. */
#pragma once

#include "format/schema.h"
#include "format/yaml_tree.h"

/* One struct while it is being filled. After a failure it is partly changed. */
typedef struct {
    const tk_schema *schema;
    void *values;
    tk_arena *arena;  /* receives the records */
    bool *given;      /* [setting]: those read so far, none of which may come again */
    bool names_lines; /* in messages */
} tk_filling;

/* Allocates a struct that holds the defaults, with no setting given. */
tkgcn_status tk_filling_start(const tk_schema *schema, tk_arena *arena, tk_filling *filling);

/* Reads `node` as the value of a setting or a section. The empty key is the whole struct. */
tkgcn_status tk_filling_read(const tk_filling *filling, const char *key, const tk_yaml *node);

/* Copies one field between two structs. Its records go to `arena`, whose `failed` tells the outcome. */
void tk_setting_copy(const tk_setting *setting, const void *source, void *target, tk_arena *arena);

static inline void *tk_field(const tk_setting *setting, const void *values)
{
    return (char *)values + setting->offset;
}
