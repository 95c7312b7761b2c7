/* Finds a schema's keys and choices by name, and guesses which key was meant. */
#include "format/keys.h"

#include "base/failure.h"
#include "base/memory.h"

#include <string.h>

/* Not tolower, which follows the host's locale. */
static int folded(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
static const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (folded(*text) != folded(*prefix))
            return NULL;
    return text;
}

bool tk_same_word(const char *a, const char *b)
{
    const char *rest = after_prefix(a, b);
    return rest && !*rest;
}

const tk_setting *tk_schema_find(const tk_schema *schema, const char *key)
{
    for (size_t i = 0; i < schema->setting_count; i++)
        if (tk_same_word(schema->settings[i].key, key))
            return &schema->settings[i];
    return NULL;
}

bool tk_schema_has_section(const tk_schema *schema, const char *key)
{
    for (size_t i = 0; i < schema->setting_count; i++) {
        const char *rest = after_prefix(schema->settings[i].key, key);
        if (rest && *rest == '.')
            return true;
    }
    return false;
}

/* Levenshtein's, one row at a time. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t row[TK_KEY_SIZE + 1] = {0}, length = strnlen(typed, TK_KEY_SIZE);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (folded(typed[i - 1]) != folded(*known));
            diagonal = row[i];
            row[i] = tk_min(replaced, tk_min(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static const char *last_word(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* In half edits. A missing section costs less than one wrong letter, and a wrong section a little more. */
static size_t remoteness(const char *typed, const char *known)
{
    size_t section_cost = strchr(typed, '.') ? 3 : 1;
    return tk_min(2 * edit_distance(typed, known),
                  2 * edit_distance(last_word(typed), last_word(known)) + section_cost);
}

void tk_report_unknown_key(const tk_schema *schema, const char *key)
{
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < schema->setting_count; i++) {
        const char *known = schema->settings[i].key;
        size_t score = remoteness(key, known) * TK_KEY_SIZE + edit_distance(key, known);
        if (score < least) {
            least = score;
            nearest = known;
        }
    }
    tk_set_message("unknown %s key '%.80s'; the nearest known one is '%s'", schema->name, key, nearest);
}

const char *tk_choice_name(const tk_schema *schema, const tk_setting *setting, size_t index)
{
    if (setting->type == TK_CHOICE)
        return setting->choices[index];
    return index < schema->preset_count ? schema->presets[index].name : NULL;
}
