/* Builds the tree from libyaml's events, which lets us stop at a limit before the parser has done the work.
 */
#include "format/yaml_tree.h"

#include "base/failure.h"

#include <string.h>
#include <yaml.h>

enum {
    MOST_DEPTH = 16,
    MOST_KEYS = 512, /* in one mapping, which bounds the search for a repeated one */
    MOST_EVENTS = 250000,
};

static const char no_break_space[] = "\xC2\xA0"; /* comes with text that is copied from a web page */

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    size_t event_count;
    const char *text;
    size_t length;
    tk_arena *arena;
} reader;

static size_t current_line(const reader *in)
{
    return in->event.start_mark.line + 1;
}

static tkgcn_status refuse(const reader *in, const char *reason)
{
    return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: %s", current_line(in), reason);
}

static size_t line_of_byte(const reader *in, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0; at < tk_min(offset, in->length); at++)
        line += in->text[at] == '\n';
    return line;
}

static bool is_indented_by_tab(const reader *in, size_t line)
{
    size_t at = 0;
    for (; at < in->length && line > 1; at++)
        line -= in->text[at] == '\n';
    while (at < in->length && in->text[at] == ' ')
        at++;
    return at < in->length && in->text[at] == '\t';
}

static tkgcn_status syntax_failure(const reader *in)
{
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "out of memory while reading YAML");
    if (parser->error == YAML_READER_ERROR)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: %s; YAML must be UTF-8 text",
                       line_of_byte(in, parser->problem_offset), parser->problem);
    size_t line = parser->problem_mark.line + 1;
    if (parser->problem_mark.index >= in->length)
        line -= line > 1 && parser->problem_mark.column == 0; /* the end counts as a line of its own */
    if (is_indented_by_tab(in, line))
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: YAML is indented with spaces, not tabs", line);
    const char *hard_space = memmem(in->text, in->length, no_break_space, strlen(no_break_space));
    size_t hard_line = hard_space ? line_of_byte(in, (size_t)(hard_space - in->text)) : 0;
    if (hard_space && (hard_line == line || hard_line + 1 == line))
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: YAML needs a plain space, not a no-break one (U+00A0)",
                       hard_line);
    if (parser->context && parser->context_mark.line + 1 != line)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: %s %s that starts on line %zu", line, parser->problem,
                       parser->context, parser->context_mark.line + 1);
    return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: not valid YAML: %s", line, parser->problem);
}

static tkgcn_status advance(reader *in)
{
    yaml_event_delete(&in->event);
    if (!yaml_parser_parse(&in->parser, &in->event))
        return syntax_failure(in);
    if (++in->event_count > MOST_EVENTS)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: more than the limit of %d keys and values",
                       current_line(in), MOST_EVENTS);
    if (in->event.type == YAML_ALIAS_EVENT)
        return refuse(in, "YAML aliases are not supported; write the value out");
    return TKGCN_OK;
}

static tkgcn_status copy_scalar(const reader *in, const char **text)
{
    const char *value = (const char *)in->event.data.scalar.value;
    if (strlen(value) != in->event.data.scalar.length)
        return refuse(in, "the text holds a null character");
    *text = tk_arena_duplicate(in->arena, value, in->event.data.scalar.length + 1, 1);
    return *text ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

/* `child` is the last one of `mapping`. Leaves the reader at its value. */
static tkgcn_status read_key(reader *in, const tk_yaml *mapping, tk_yaml *child)
{
    if (in->event.type != YAML_SCALAR_EVENT)
        return refuse(in, "a key must be a word, not a list or a mapping");
    if (mapping->count > MOST_KEYS)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: more than the limit of %d keys in a mapping",
                       child->line, MOST_KEYS);
    TK_TRY(copy_scalar(in, &child->key));
    for (const tk_yaml *earlier = mapping->first; earlier != child; earlier = earlier->next)
        if (strcmp(earlier->key, child->key) == 0)
            return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: the key '%.80s' is already on line %zu",
                           child->line, child->key, earlier->line);
    return advance(in);
}

/* Reads from the current event, the node's first, to its last. */
static tkgcn_status read_node(reader *in, size_t depth, tk_yaml *node)
{
    if (in->event.type == YAML_SCALAR_EVENT) {
        node->kind = in->event.data.scalar.length ? TK_YAML_SCALAR : TK_YAML_NOTHING;
        return copy_scalar(in, &node->text);
    }
    if (depth == MOST_DEPTH)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: nested deeper than the limit of %d levels",
                       current_line(in), MOST_DEPTH);
    node->kind = in->event.type == YAML_MAPPING_START_EVENT ? TK_YAML_MAPPING : TK_YAML_LIST;
    for (tk_yaml **link = &node->first;; link = &(*link)->next) {
        TK_TRY(advance(in));
        if (in->event.type == YAML_MAPPING_END_EVENT || in->event.type == YAML_SEQUENCE_END_EVENT)
            return TKGCN_OK;
        *link =
            tk_arena_duplicate(in->arena, &(tk_yaml){.text = "", .line = current_line(in)}, 1, sizeof **link);
        if (!*link)
            return TKGCN_ERROR_MEMORY;
        node->count++;
        if (node->kind == TK_YAML_MAPPING)
            TK_TRY(read_key(in, node, *link));
        TK_TRY(read_node(in, depth + 1, *link));
    }
}

static tkgcn_status read_stream(reader *in, tk_yaml *root)
{
    while (in->event.type != YAML_STREAM_END_EVENT) {
        TK_TRY(advance(in));
        if (in->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        TK_TRY(advance(in));
        tk_yaml document = {.text = "", .line = current_line(in)};
        TK_TRY(read_node(in, 0, &document));
        if (root->kind == TK_YAML_NOTHING)
            *root = document;
        else if (document.kind != TK_YAML_NOTHING)
            return TK_FAIL(TKGCN_ERROR_CONFIG, "line %zu: a second YAML document; remove the '---' before it",
                           document.line);
    }
    return TKGCN_OK;
}

tkgcn_status tk_yaml_parse(tk_arena *arena, const char *text, size_t length, tk_yaml *root)
{
    *root = (tk_yaml){.text = "", .line = 1};
    if (length > TK_MOST_YAML_BYTES)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "%zu bytes of YAML are more than the limit of %d", length,
                       TK_MOST_YAML_BYTES);
    reader in = {.text = text, .length = length, .arena = arena};
    if (!yaml_parser_initialize(&in.parser))
        return syntax_failure(&in);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
    tkgcn_status status = read_stream(&in, root);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return status;
}
