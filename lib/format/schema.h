/* Tables that describe a struct of settings. One table yields defaults, ranges, YAML and the reference page.
 */
#pragma once

#include <tkgcn/config.h>

#include <stdbool.h>

enum { TK_MOST_ITEMS = 32 };

typedef struct {
    size_t count;
    int32_t items[TK_MOST_ITEMS];
} tk_integers;

typedef struct {
    size_t count;
    double items[TK_MOST_ITEMS];
} tk_reals;

typedef struct {
    size_t count;
    const void *items; /* structs of the setting's `record` schema, owned by the config */
} tk_records;

/* Each with the type of its field. */
typedef enum {
    TK_INTEGER,  /* int32_t */
    TK_REAL,     /* double */
    TK_FLAG,     /* bool */
    TK_CHOICE,   /* int32_t: an index into `choices` */
    TK_INTEGERS, /* tk_integers */
    TK_REALS,    /* tk_reals */
    TK_RECORDS,  /* tk_records */
    TK_PRESET,   /* int32_t: an index into the schema's `presets`; at most one in a schema */
} tk_setting_type;

typedef struct tk_schema tk_schema;

typedef struct {
    const char *key;
    tk_setting_type type;
    size_t offset;
    const char *fallback; /* the default, as YAML */
    const char *help;
    double low, high;           /* the closed range of a number, or of each in a list */
    const char *const *choices; /* ends with NULL */
    const tk_schema *record;
} tk_setting;

typedef struct {
    const char *name;
    const char *help;
    const char *yaml; /* what differs from the defaults */
} tk_preset;

struct tk_schema {
    const char *name; /* for messages: "model" */
    size_t size;      /* of the struct */
    const tk_setting *settings;
    size_t setting_count;
    const tk_preset *presets;
    size_t preset_count;
};

tkgcn_status tk_config_create(const tk_schema *schema, tkgcn_config **config);

/* Fails unless `config` is of `schema`, then clones it. NULL gives the defaults. */
tkgcn_status tk_config_adopt(const tk_schema *schema, const tkgcn_config *config, tkgcn_config **clone);

/* The struct that the schema describes, valid until the config changes. */
const void *tk_config_values(const tkgcn_config *config);

/* Writes every key, or only those that were set, as YAML that reads back to the same values. Free the text
 * with tk_free. */
tkgcn_status tk_config_write_yaml(const tkgcn_config *config, bool only_set, char **text);

/* True if the caller has set `key`, which exists. */
bool tk_config_is_set(const tkgcn_config *config, const char *key);

/* True if two configs of one schema have the same value for `key`, which holds no records. */
bool tk_config_agree(const tkgcn_config *a, const tkgcn_config *b, const char *key);
