/* Writes settings as YAML, and their schema as Markdown. */
#include "format/config_text.h"

#include "base/number.h"
#include "format/keys.h"
#include "format/values.h"

#include <float.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void append(tk_text *text, const char *format, ...)
{
    size_t room = text->capacity - tk_min(text->length, text->capacity);
    va_list arguments;
    va_start(arguments, format);
    text->length += tk_vformat(room ? text->data + text->length : NULL, room, format, arguments);
    va_end(arguments);
}

static void append_real(tk_text *text, const char *before, double value)
{
    char digits[TK_REAL_TEXT_SIZE];
    tk_format_real(digits, value);
    append(text, "%s%s", before, digits);
}

static const char *separator(size_t index)
{
    return index ? ", " : "";
}

static void write_record(tk_text *text, const tk_schema *schema, const void *values)
{
    append(text, "{");
    for (size_t i = 0; i < schema->setting_count; i++) {
        append(text, "%s%s: ", separator(i), schema->settings[i].key);
        tk_write_value(text, schema, &schema->settings[i], values);
    }
    append(text, "}");
}

static void write_list(tk_text *text, const tk_setting *setting, const void *field)
{
    const tk_integers *integers = field;
    const tk_reals *reals = field;
    const tk_records *records = field;
    append(text, "[");
    for (size_t i = 0; setting->type == TK_INTEGERS && i < integers->count; i++)
        append_real(text, separator(i), integers->items[i]);
    for (size_t i = 0; setting->type == TK_REALS && i < reals->count; i++)
        append_real(text, separator(i), reals->items[i]);
    for (size_t i = 0; setting->type == TK_RECORDS && i < records->count; i++) {
        append(text, "%s", separator(i));
        write_record(text, setting->record, (const char *)records->items + i * setting->record->size);
    }
    append(text, "]");
}

void tk_write_value(tk_text *text, const tk_schema *schema, const tk_setting *setting, const void *values)
{
    const void *field = tk_field(setting, values);
    switch (setting->type) {
    case TK_INTEGER:
        append_real(text, "", *(const int32_t *)field);
        break;
    case TK_REAL:
        append_real(text, "", *(const double *)field);
        break;
    case TK_FLAG:
        append(text, "%s", *(const bool *)field ? "true" : "false");
        break;
    case TK_CHOICE:
    case TK_PRESET:
        append(text, "%s", tk_choice_name(schema, setting, (size_t)((const int32_t *)field)[0]));
        break;
    case TK_INTEGERS:
    case TK_REALS:
    case TK_RECORDS:
        write_list(text, setting, field);
        break;
    }
}

void tk_write_values(tk_text *text, const tk_schema *schema, const void *values, const bool *wanted)
{
    for (size_t i = 0; i < schema->setting_count; i++) {
        if (wanted && !wanted[i])
            continue;
        append(text, "%s: ", schema->settings[i].key);
        tk_write_value(text, schema, &schema->settings[i], values);
        append(text, "\n");
    }
}

static void write_range(tk_text *text, const char *noun, double low, double high)
{
    append(text, "%s", noun);
    if (low > -DBL_MAX)
        append_real(text, high < DBL_MAX ? " from " : " of at least ", low);
    if (high < DBL_MAX)
        append_real(text, low > -DBL_MAX ? " to " : " of at most ", high);
}

void tk_write_domain(tk_text *text, const tk_schema *schema, const tk_setting *setting)
{
    const char *name = NULL;
    switch (setting->type) {
    case TK_INTEGER:
    case TK_INTEGERS:
        write_range(text, setting->type == TK_INTEGER ? "an integer" : "a list [a, b, ...] of integers",
                    setting->low > INT32_MIN ? setting->low : INT32_MIN,
                    setting->high < INT32_MAX ? setting->high : INT32_MAX);
        break;
    case TK_REAL:
    case TK_REALS:
        write_range(text, setting->type == TK_REAL ? "a number" : "a list [a, b, ...] of numbers",
                    setting->low, setting->high);
        break;
    case TK_FLAG:
        append(text, "true or false");
        break;
    case TK_CHOICE:
    case TK_PRESET:
        append(text, "one of ");
        for (size_t i = 0; (name = tk_choice_name(schema, setting, i)); i++)
            append(text, "%s%s", separator(i), name);
        break;
    case TK_RECORDS:
        append(text, "a list of %s records {key: value, ...}", setting->record->name);
        break;
    }
}

/* A bar would end the table's cell. */
static void write_cell(tk_text *text, const char *words)
{
    for (; *words; words++)
        append(text, "%s%c", *words == '|' ? "\\" : "", *words);
}

static void write_keys(tk_text *text, const tk_schema *schema)
{
    append(text, "## Keys of a %s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n",
           schema->name);
    for (size_t i = 0; i < schema->setting_count; i++) {
        const tk_setting *setting = &schema->settings[i];
        append(text, "| `%s` | `%s` | ", setting->key, setting->fallback);
        tk_write_domain(text, schema, setting);
        append(text, " | ");
        write_cell(text, setting->help);
        append(text, " |\n");
    }
    for (size_t i = 0; i < schema->setting_count; i++)
        if (schema->settings[i].type == TK_RECORDS) {
            append(text, "\n");
            write_keys(text, schema->settings[i].record);
        }
}

void tk_write_reference(tk_text *text, const tk_schema *schema)
{
    write_keys(text, schema);
    if (schema->preset_count)
        append(text, "\n## Presets of a %s\n", schema->name);
    for (size_t i = 0; i < schema->preset_count; i++) {
        const tk_preset *preset = &schema->presets[i];
        size_t length = strlen(preset->yaml);
        append(text, "\n### `%s`\n\n%s\n", preset->name, preset->help);
        if (length)
            append(text, "\n```yaml\n%s%s```\n", preset->yaml, preset->yaml[length - 1] == '\n' ? "" : "\n");
    }
}
