/* The config handle. A change builds the values anew, and takes effect only if all of it is valid. */
#include "format/schema.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/float_state.h"
#include "base/number.h"
#include "format/config_text.h"
#include "format/keys.h"
#include "format/values.h"

#include <string.h>

struct tkgcn_config {
    const tk_schema *schema;
    void *values;
    bool *is_set; /* [setting]: by the caller, so that a preset leaves it alone */
    tk_arena arena;
};

/* Fills `result` from the defaults and the preset that is chosen in `chosen`. */
static tkgcn_status start_from_preset(const tk_schema *schema, const void *chosen, tk_arena *arena,
                                      tk_filling *result)
{
    TK_TRY(tk_filling_start(schema, arena, result));
    for (size_t i = 0; i < schema->setting_count; i++) {
        if (schema->settings[i].type != TK_PRESET)
            continue;
        const tk_preset *preset = &schema->presets[*(const int32_t *)tk_field(&schema->settings[i], chosen)];
        tk_yaml root;
        TK_TRY(tk_yaml_parse(arena, preset->yaml, strlen(preset->yaml), &root));
        TK_TRY(tk_filling_read(result, "", &root));
    }
    return TKGCN_OK;
}

/* Makes `config` the preset of `choices`, overlaid with the settings that were given there. */
static tkgcn_status install(tkgcn_config *config, const tk_filling *choices)
{
    const tk_schema *schema = choices->schema;
    TK_SCOPED_ARENA(scratch);
    TK_SCOPED_ARENA(arena);
    tk_filling preset;
    TK_TRY(start_from_preset(schema, choices->values, &scratch, &preset));
    void *values = tk_arena_allocate(&arena, 1, schema->size);
    bool *is_set = tk_arena_duplicate(&arena, choices->given, schema->setting_count, sizeof *is_set);
    for (size_t i = 0; !arena.failed && i < schema->setting_count; i++)
        tk_setting_copy(&schema->settings[i], is_set[i] ? choices->values : preset.values, values, &arena);
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    tk_arena replaced = config->arena;
    *config = (tkgcn_config){schema, values, is_set, arena};
    arena = replaced;
    return TKGCN_OK;
}

static tkgcn_status create(const tk_filling *choices, tkgcn_config **config)
{
    tkgcn_config *created = tk_allocate(1, sizeof *created);
    tkgcn_status status = created ? install(created, choices) : TKGCN_ERROR_MEMORY;
    if (status == TKGCN_OK)
        *config = created;
    else
        tk_free(created);
    return status;
}

static tkgcn_status change(tkgcn_config *config, const char *key, const tk_yaml *node, bool names_lines)
{
    TK_FLOAT_SCOPE;
    TK_SCOPED_ARENA(scratch);
    const tk_schema *schema = config->schema;
    tk_filling choices = {.schema = schema, .arena = &scratch, .names_lines = names_lines};
    choices.values = tk_arena_duplicate(&scratch, config->values, 1, schema->size);
    choices.given = tk_arena_allocate(&scratch, schema->setting_count, sizeof *choices.given);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tk_filling_read(&choices, key, node));
    for (size_t i = 0; i < schema->setting_count; i++)
        choices.given[i] |= config->is_set[i];
    return install(config, &choices);
}

tkgcn_status tk_config_create(const tk_schema *schema, tkgcn_config **config)
{
    TK_REQUIRE(config);
    *config = NULL;
    TK_FLOAT_SCOPE;
    TK_SCOPED_ARENA(scratch);
    tk_filling defaults;
    TK_TRY(tk_filling_start(schema, &scratch, &defaults));
    return create(&defaults, config);
}

tkgcn_status tkgcn_config_clone(const tkgcn_config *config, tkgcn_config **clone)
{
    TK_REQUIRE(clone);
    *clone = NULL;
    TK_REQUIRE(config);
    TK_FLOAT_SCOPE;
    return create(&(tk_filling){.schema = config->schema, .values = config->values, .given = config->is_set},
                  clone);
}

tkgcn_status tk_config_adopt(const tk_schema *schema, const tkgcn_config *config, tkgcn_config **clone)
{
    *clone = NULL;
    if (config && config->schema != schema)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "this is the configuration of a %s, but that of a %s is needed",
                       config->schema->name, schema->name);
    return config ? tkgcn_config_clone(config, clone) : tk_config_create(schema, clone);
}

void tkgcn_config_release(tkgcn_config *config)
{
    if (config)
        tk_arena_free(&config->arena);
    tk_free(config);
}

const void *tk_config_values(const tkgcn_config *config)
{
    return config->values;
}

tkgcn_status tkgcn_config_set(tkgcn_config *config, const char *key, const char *value)
{
    TK_REQUIRE(config);
    TK_REQUIRE(key);
    TK_REQUIRE(value);
    if (!*key)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "the key for the value '%.80s' is empty", value);
    TK_SCOPED_ARENA(tree);
    tk_yaml root;
    tkgcn_status status = tk_yaml_parse(&tree, value, strlen(value), &root);
    if (status != TKGCN_OK)
        return TK_FAIL_WITHIN(status, "the value '%.80s' of %.80s", value, key);
    return change(config, key, &root, false);
}

tkgcn_status tkgcn_config_set_number(tkgcn_config *config, const char *key, double value)
{
    TK_FLOAT_SCOPE;
    char text[TK_REAL_TEXT_SIZE];
    tk_format_real(text, value);
    return tkgcn_config_set(config, key, text);
}

tkgcn_status tkgcn_config_read_yaml(tkgcn_config *config, const char *text, size_t length)
{
    TK_REQUIRE(config);
    TK_REQUIRE(text);
    TK_SCOPED_ARENA(tree);
    tk_yaml root;
    TK_TRY(tk_yaml_parse(&tree, text, length, &root));
    return change(config, "", &root, true);
}

tkgcn_status tkgcn_config_read_file(tkgcn_config *config, const char *path)
{
    TK_REQUIRE(config);
    TK_REQUIRE(path);
    char *text = NULL;
    size_t length = 0;
    TK_TRY(tk_file_read(path, TK_MOST_YAML_BYTES, &text, &length));
    tkgcn_status status = tkgcn_config_read_yaml(config, text, length);
    tk_free(text);
    return status == TKGCN_OK ? status : TK_FAIL_WITHIN(status, "%s", path);
}

static tkgcn_status find(const tkgcn_config *config, const char *key, const tk_setting **setting)
{
    *setting = tk_schema_find(config->schema, key);
    if (*setting)
        return TKGCN_OK;
    tk_report_unknown_key(config->schema, key);
    return TKGCN_ERROR_CONFIG;
}

tkgcn_status tkgcn_config_get_number(const tkgcn_config *config, const char *key, double *value)
{
    TK_REQUIRE(config);
    TK_REQUIRE(key);
    TK_REQUIRE(value);
    const tk_setting *setting = NULL;
    TK_TRY(find(config, key, &setting));
    const void *field = tk_field(setting, config->values);
    if (setting->type == TK_INTEGER)
        *value = *(const int32_t *)field;
    else if (setting->type == TK_REAL)
        *value = *(const double *)field;
    else if (setting->type == TK_FLAG)
        *value = *(const bool *)field;
    else
        return TK_FAIL(TKGCN_ERROR_CONFIG, "%s is not a number; tkgcn_config_get() gives its text", key);
    return TKGCN_OK;
}

static tkgcn_status finish(const tk_text *text, size_t *length)
{
    if (length)
        *length = text->length;
    if (text->data && text->length >= text->capacity)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the text needs %zu bytes, but the buffer holds %zu",
                       text->length + 1, text->capacity);
    return TKGCN_OK;
}

tkgcn_status tkgcn_config_get(const tkgcn_config *config, const char *key, char *text, size_t capacity,
                              size_t *length)
{
    TK_REQUIRE(config);
    TK_FLOAT_SCOPE;
    tk_text out = {text, text ? capacity : 0, 0};
    if (key) {
        const tk_setting *setting = NULL;
        TK_TRY(find(config, key, &setting));
        tk_write_value(&out, config->schema, setting, config->values);
    } else {
        tk_write_values(&out, config->schema, config->values, NULL);
    }
    return finish(&out, length);
}

tkgcn_status tkgcn_config_describe(const tkgcn_config *config, char *text, size_t capacity, size_t *length)
{
    TK_REQUIRE(config);
    TK_FLOAT_SCOPE;
    tk_text out = {text, text ? capacity : 0, 0};
    tk_write_reference(&out, config->schema);
    return finish(&out, length);
}

tkgcn_status tk_config_write_yaml(const tkgcn_config *config, bool only_set, char **text)
{
    const bool *wanted = only_set ? config->is_set : NULL;
    tk_text measure = {0};
    tk_write_values(&measure, config->schema, config->values, wanted);
    *text = tk_allocate(measure.length + 1, 1);
    if (!*text)
        return TKGCN_ERROR_MEMORY;
    tk_write_values(&(tk_text){*text, measure.length + 1, 0}, config->schema, config->values, wanted);
    return TKGCN_OK;
}

bool tk_config_is_set(const tkgcn_config *config, const char *key)
{
    return config->is_set[tk_schema_find(config->schema, key) - config->schema->settings];
}

bool tk_config_agree(const tkgcn_config *a, const tkgcn_config *b, const char *key)
{
    char texts[2][TK_MOST_ITEMS * TK_REAL_TEXT_SIZE];
    return tkgcn_config_get(a, key, texts[0], sizeof texts[0], NULL) == TKGCN_OK &&
           tkgcn_config_get(b, key, texts[1], sizeof texts[1], NULL) == TKGCN_OK &&
           strcmp(texts[0], texts[1]) == 0;
}
