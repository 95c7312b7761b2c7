/* Fills the struct that a schema describes from YAML. */
#include "format/values.h"

#include "base/failure.h"
#include "base/number.h"
#include "format/config_text.h"
#include "format/keys.h"

#include <math.h>
#include <string.h>

static tkgcn_status refuse(const tk_filling *filling, const tk_yaml *node)
{
    if (filling->names_lines)
        tk_prefix_message("line %zu", node->line);
    return TKGCN_ERROR_CONFIG;
}

static tkgcn_status refuse_value(const tk_filling *filling, const char *key, const char *expected,
                                 const tk_yaml *node)
{
    static const char *const kinds[] = {
        [TK_YAML_NOTHING] = "empty", [TK_YAML_LIST] = "a list", [TK_YAML_MAPPING] = "a mapping"};
    if (node->kind == TK_YAML_SCALAR)
        tk_set_message("%s must be %s, but is '%.80s'", key, expected, node->text);
    else
        tk_set_message("%s must be %s, but is %s", key, expected, kinds[node->kind]);
    return refuse(filling, node);
}

static tkgcn_status refuse_setting(const tk_filling *filling, const tk_setting *setting, const tk_yaml *node)
{
    char expected[TK_MESSAGE_SIZE];
    tk_write_domain(&(tk_text){expected, sizeof expected, 0}, filling->schema, setting);
    return refuse_value(filling, setting->key, expected, node);
}

static bool parse_real(const tk_setting *setting, const char *text, double *value)
{
    return tk_parse_real(text, value) && *value >= setting->low && *value <= setting->high;
}

static bool parse_integer(const tk_setting *setting, const char *text, int32_t *value)
{
    double real = 0;
    if (!parse_real(setting, text, &real) || real != floor(real) || real < INT32_MIN || real > INT32_MAX)
        return false;
    *value = (int32_t)real;
    return true;
}

static bool parse_flag(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < TK_COUNT(words); i++)
        if (tk_same_word(text, words[i])) {
            *value = i % 2;
            return true;
        }
    return false;
}

static bool parse_choice(const tk_schema *schema, const tk_setting *setting, const char *text, int32_t *value)
{
    const char *name = NULL;
    for (size_t i = 0; (name = tk_choice_name(schema, setting, i)); i++)
        if (tk_same_word(text, name)) {
            *value = (int32_t)i;
            return true;
        }
    return false;
}

/* Anything but a list stands for a list of one. */
static size_t items_of(const tk_yaml *node, const tk_yaml **first)
{
    *first = node->kind == TK_YAML_LIST ? node->first : node;
    return node->kind == TK_YAML_LIST ? node->count : 1;
}

static tkgcn_status read_numbers(const tk_filling *filling, const tk_setting *setting, const tk_yaml *node)
{
    const tk_yaml *item = NULL;
    size_t count = items_of(node, &item);
    if (count > TK_MOST_ITEMS) {
        tk_set_message("%s holds %zu items, but the limit is %d", setting->key, count, TK_MOST_ITEMS);
        return refuse(filling, node);
    }
    tk_integers integers = {.count = count};
    tk_reals reals = {.count = count};
    for (size_t i = 0; i < count; i++, item = item->next)
        if (setting->type == TK_INTEGERS ? !parse_integer(setting, item->text, &integers.items[i])
                                         : !parse_real(setting, item->text, &reals.items[i]))
            return refuse_setting(filling, setting, item);
    if (setting->type == TK_INTEGERS)
        *(tk_integers *)tk_field(setting, filling->values) = integers;
    else
        *(tk_reals *)tk_field(setting, filling->values) = reals;
    return TKGCN_OK;
}

static tkgcn_status read_records(const tk_filling *filling, const tk_setting *setting, const tk_yaml *node)
{
    const tk_schema *schema = setting->record;
    const tk_yaml *item = NULL;
    size_t count = items_of(node, &item);
    tk_filling record;
    TK_TRY(tk_filling_start(schema, filling->arena, &record));
    record.names_lines = filling->names_lines;
    const void *defaults = record.values;
    char *items = tk_arena_allocate(filling->arena, count, schema->size);
    if (!items)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++, item = item->next) {
        if (item->kind != TK_YAML_MAPPING)
            return refuse_setting(filling, setting, item);
        record.values = memcpy(items + i * schema->size, defaults, schema->size);
        memset(record.given, 0, schema->setting_count * sizeof *record.given);
        TK_TRY(tk_filling_read(&record, "", item));
    }
    *(tk_records *)tk_field(setting, filling->values) = (tk_records){count, items};
    return TKGCN_OK;
}

static tkgcn_status read_setting(const tk_filling *filling, const tk_setting *setting, const tk_yaml *node)
{
    void *field = tk_field(setting, filling->values);
    bool valid = false;
    switch (setting->type) {
    case TK_INTEGER:
        valid = parse_integer(setting, node->text, field);
        break;
    case TK_REAL:
        valid = parse_real(setting, node->text, field);
        break;
    case TK_FLAG:
        valid = parse_flag(node->text, field);
        break;
    case TK_CHOICE:
    case TK_PRESET:
        valid = parse_choice(filling->schema, setting, node->text, field);
        break;
    case TK_INTEGERS:
    case TK_REALS:
        return read_numbers(filling, setting, node);
    case TK_RECORDS:
        return read_records(filling, setting, node);
    }
    return valid ? TKGCN_OK : refuse_setting(filling, setting, node);
}

static tkgcn_status read_section(const tk_filling *filling, const char *section, const tk_yaml *node)
{
    if (node->kind != TK_YAML_MAPPING && node->kind != TK_YAML_NOTHING)
        return refuse_value(filling, *section ? section : "the configuration",
                            "a mapping, 'key: value' with a space after the colon", node);
    for (const tk_yaml *child = node->first; child; child = child->next) {
        char key[TK_KEY_SIZE];
        tk_format(key, sizeof key, "%s%s%s", section, *section ? "." : "", child->key);
        TK_TRY(tk_filling_read(filling, key, child));
    }
    return TKGCN_OK;
}

tkgcn_status tk_filling_read(const tk_filling *filling, const char *key, const tk_yaml *node)
{
    const tk_setting *setting = tk_schema_find(filling->schema, key);
    bool is_section = !*key || tk_schema_has_section(filling->schema, key);
    if (setting && !(is_section && node->kind == TK_YAML_MAPPING)) {
        bool *given = &filling->given[setting - filling->schema->settings];
        if (*given) {
            tk_set_message("%s is given twice", setting->key);
            return refuse(filling, node);
        }
        *given = true;
        return read_setting(filling, setting, node);
    }
    /* Under a misspelt section, the whole of the first key makes for a better guess. */
    if (is_section || (node->kind == TK_YAML_MAPPING && node->first))
        return read_section(filling, key, node);
    tk_report_unknown_key(filling->schema, key);
    return refuse(filling, node);
}

tkgcn_status tk_filling_start(const tk_schema *schema, tk_arena *arena, tk_filling *filling)
{
    *filling = (tk_filling){.schema = schema, .arena = arena};
    filling->values = tk_arena_allocate(arena, 1, schema->size);
    filling->given = tk_arena_allocate(arena, schema->setting_count, sizeof *filling->given);
    if (!filling->values || !filling->given)
        return TKGCN_ERROR_MEMORY;
    TK_SCOPED_ARENA(trees);
    for (size_t i = 0; i < schema->setting_count; i++) {
        const tk_setting *setting = &schema->settings[i];
        tk_yaml node;
        TK_TRY(tk_yaml_parse(&trees, setting->fallback, strlen(setting->fallback), &node));
        TK_TRY(read_setting(filling, setting, &node));
    }
    return TKGCN_OK;
}

void tk_setting_copy(const tk_setting *setting, const void *source, void *target, tk_arena *arena)
{
    static const size_t sizes[] = {
        [TK_INTEGER] = sizeof(int32_t),    [TK_REAL] = sizeof(double),          [TK_FLAG] = sizeof(bool),
        [TK_CHOICE] = sizeof(int32_t),     [TK_INTEGERS] = sizeof(tk_integers), [TK_REALS] = sizeof(tk_reals),
        [TK_RECORDS] = sizeof(tk_records), [TK_PRESET] = sizeof(int32_t),
    };
    memcpy(tk_field(setting, target), tk_field(setting, source), sizes[setting->type]);
    if (setting->type != TK_RECORDS)
        return;
    const tk_schema *schema = setting->record;
    tk_records *records = tk_field(setting, target);
    const char *originals = records->items;
    char *items = tk_arena_allocate(arena, records->count, schema->size);
    for (size_t i = 0; items && i < records->count; i++)
        for (size_t field = 0; field < schema->setting_count; field++)
            tk_setting_copy(&schema->settings[field], originals + i * schema->size, items + i * schema->size,
                            arena);
    records->items = items;
}
