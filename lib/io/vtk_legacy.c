/* Finds the arrays of a legacy .vtk file, of versions 2.0 to 5.1. Its binary numbers are big-endian. */
#include "io/vtk.h"

#include "base/failure.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WORD_SIZE = 256, MOST_TITLE_LINES = 4 };

static const tk_named_type types[] = {
    {"char|signed_char|vtktypeint8", TK_SIGNED, 1},
    {"unsigned_char|vtktypeuint8", TK_UNSIGNED, 1},
    {"short|vtktypeint16", TK_SIGNED, 2},
    {"unsigned_short|vtktypeuint16", TK_UNSIGNED, 2},
    {"int|vtkidtype|vtktypeint32", TK_SIGNED, 4},
    {"unsigned_int|vtktypeuint32", TK_UNSIGNED, 4},
    {"long|vtktypeint64", TK_SIGNED, 8},
    {"unsigned_long|vtktypeuint64", TK_UNSIGNED, 8},
    {"float|vtktypefloat32", TK_FLOATING, 4},
    {"double|vtktypefloat64", TK_FLOATING, 8},
};

static const char *const cell_keywords[] = {"VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS", "CELLS"};

/* The attributes that are a name, a type and the numbers. */
static const struct {
    const char *keywords;
    size_t component_count;
} attributes[] = {
    {"VECTORS|NORMALS", 3}, {"TENSORS", 9}, {"TENSORS6", 6}, {"GLOBAL_IDS|PEDIGREE_IDS|EDGE_FLAGS", 1}};

typedef struct {
    tk_vtk_file *file;
    const char *at;
    bool binary, has_scalars;
    tk_vtk_section section; /* of the attributes that follow */
    size_t tuple_count;     /* in each of them */
    tk_vtk_array *last;
} reader;

static const char *skip_spaces(const char *at)
{
    while (tk_is_space(*at))
        at++;
    return at;
}

static bool comes_next(const reader *vtk, const char *keyword)
{
    return strncasecmp(skip_spaces(vtk->at), keyword, strlen(keyword)) == 0;
}

static void pass_line(reader *vtk)
{
    vtk->at += strcspn(vtk->at, "\r\n");
    vtk->at += *vtk->at == '\r';
    vtk->at += *vtk->at == '\n';
}

/* Names hold a space or a percent sign as %20 or %25. */
static const char *take_word(reader *vtk, char word[WORD_SIZE])
{
    size_t length = 0;
    for (vtk->at = skip_spaces(vtk->at); *vtk->at && !tk_is_space(*vtk->at); vtk->at++) {
        char letter = *vtk->at;
        if (letter == '%' && vtk->at[1] && vtk->at[2]) {
            char digits[] = {vtk->at[1], vtk->at[2], '\0'}, *end = NULL;
            long code = strtol(digits, &end, 16);
            if (code > 0 && !*end)
                letter = (char)code, vtk->at += 2;
        }
        if (length + 1 < WORD_SIZE)
            word[length++] = letter;
    }
    word[length] = '\0';
    tk_clean_text(word);
    return word;
}

static tkgcn_status take_count(reader *vtk, size_t *count)
{
    char word[WORD_SIZE];
    double number = 0;
    if (!tk_is_number(take_word(vtk, word), &number) || !tk_is_whole(number, 0, 0x1p53))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "expected a count, but found '%.40s'", word);
    *count = (size_t)number;
    return TKGCN_OK;
}

static bool pass_bytes(reader *vtk, size_t size)
{
    bool held = size <= (size_t)(vtk->file->end - vtk->at);
    vtk->at += held ? size : 0;
    return held;
}

/* Text has a line for each. In binary, the top two bits of a string's length say how many bytes that takes.
 */
static bool pass_strings(reader *vtk, size_t count, bool binary)
{
    for (; count > 0 && vtk->at < vtk->file->end && (binary || *vtk->at); count--) {
        const uint8_t *bytes = (const uint8_t *)vtk->at;
        size_t width = 8U >> (*bytes >> 6), length = *bytes & 0x3FU;
        if (!binary)
            pass_line(vtk);
        else if (!pass_bytes(vtk, width))
            return false;
        for (size_t i = 1; binary && i < width; i++)
            length = length << 8 | bytes[i];
        if (binary && !pass_bytes(vtk, length))
            return false;
    }
    return count == 0;
}

/* Stops at a word in capitals, so that an array which is too short cannot swallow the next keyword. */
static bool pass_numbers(reader *vtk, size_t count)
{
    for (; count > 0; count--) {
        vtk->at = skip_spaces(vtk->at);
        if (!*vtk->at ||
            (*vtk->at >= 'A' && *vtk->at <= 'Z' && !comes_next(vtk, "nan") && !comes_next(vtk, "inf")))
            return false;
        while (*vtk->at && !tk_is_space(*vtk->at))
            vtk->at++;
    }
    return true;
}

/* Notes the array that starts after the current word, and moves past it. */
static tkgcn_status take_array(reader *vtk, tk_vtk_section section, const char *name, const char *type,
                               size_t tuple_count, size_t component_count)
{
    size_t length = tk_product(tuple_count, component_count);
    tk_number_type number = tk_binary_find_type(types, TK_COUNT(types), type, true);
    bool strings = tk_is_one_of(type, "string|utf8_string|variant"), bits = tk_is_one_of(type, "bit"),
         held = false;
    if (number.size == 0 && !strings && !bits)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the array '%.60s' has the unknown type '%.40s'", name, type);
    if (vtk->binary || strings)
        pass_line(vtk);
    vtk->last = tk_vtk_add_array(
        vtk->file, (tk_vtk_array){section, name, number, component_count, length,
                                  .encoding = vtk->binary ? TK_VTK_BARE : TK_VTK_TEXT, .data = vtk->at});
    if (!vtk->last)
        return TKGCN_ERROR_MEMORY;
    if (strings)
        held = pass_strings(vtk, length, vtk->binary && !tk_is_one_of(type, "variant"));
    else if (vtk->binary)
        held = pass_bytes(vtk, bits ? tk_divide_up(length, 8) : tk_product(length, number.size));
    else
        held = pass_numbers(vtk, length);
    return held ? TKGCN_OK
                : TK_FAIL(TKGCN_ERROR_FORMAT, "the array '%.60s' is cut: it lacks some of its %zu values",
                          name, length);
}

/* It ends at an empty line, but the name of a component may be one. */
static void take_metadata(reader *vtk)
{
    for (pass_line(vtk); !strchr("\r\n", vtk->at[strspn(vtk->at, " \t")]);) {
        bool names = comes_next(vtk, "COMPONENT_NAMES"), unit = comes_next(vtk, "NAME UNITS_LABEL ");
        char word[WORD_SIZE];
        pass_line(vtk);
        if (names && vtk->last)
            pass_strings(vtk, vtk->last->component_count, false);
        if (unit && vtk->last && tk_is_one_of(take_word(vtk, word), "DATA")) {
            tk_format(vtk->last->unit, TK_UNIT_SIZE, "%s", take_word(vtk, word));
            pass_line(vtk);
        }
    }
}

/* The next keyword, or the name of a field's next array. */
static const char *take_keyword(reader *vtk, char word[WORD_SIZE])
{
    while (tk_is_one_of(take_word(vtk, word), "METADATA") && strchr("\r\n", vtk->at[strspn(vtk->at, " \t")]))
        take_metadata(vtk);
    return word;
}

/* Version 5 has offsets, with one more than there are cells. Before, each cell starts with its count. */
static tkgcn_status take_cells(reader *vtk, tk_vtk_section section, tk_vtk_piece *piece)
{
    size_t count = 0, length = 0;
    char word[WORD_SIZE];
    TK_TRY(take_count(vtk, &count));
    TK_TRY(take_count(vtk, &length));
    piece->counts[section] = count;
    if (!comes_next(vtk, "OFFSETS"))
        return take_array(vtk, section, "counted", "int", length, 1);
    piece->counts[section] -= count > 0;
    take_word(vtk, word);
    TK_TRY(take_array(vtk, section, "offsets", take_word(vtk, word), count, 1));
    if (!tk_is_one_of(take_keyword(vtk, word), "CONNECTIVITY"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "expected CONNECTIVITY, but found '%.40s'", word);
    return take_array(vtk, section, "connectivity", take_word(vtk, word), length, 1);
}

static tkgcn_status take_field(reader *vtk)
{
    char name[WORD_SIZE], type[WORD_SIZE];
    size_t array_count = 0, component_count = 0, tuple_count = 0;
    take_word(vtk, name);
    TK_TRY(take_count(vtk, &array_count));
    for (; array_count > 0; array_count--) {
        if (strcmp(take_keyword(vtk, name), "NULL_ARRAY") == 0)
            continue;
        TK_TRY(take_count(vtk, &component_count));
        TK_TRY(take_count(vtk, &tuple_count));
        TK_TRY(take_array(vtk, vtk->section, name, take_word(vtk, type), tuple_count, component_count));
    }
    return TKGCN_OK;
}

static tkgcn_status take_scalars(reader *vtk, const char *name)
{
    char type[WORD_SIZE], word[WORD_SIZE];
    size_t component_count = 1;
    take_word(vtk, type);
    if (tk_is_digit(vtk->at[strspn(vtk->at, " \t")]))
        TK_TRY(take_count(vtk, &component_count));
    for (int words = comes_next(vtk, "LOOKUP_TABLE") ? 2 : 0; words > 0; words--)
        take_word(vtk, word);
    TK_TRY(take_array(vtk, vtk->section, name, type, vtk->tuple_count, component_count));
    vtk->last->active = !vtk->has_scalars;
    vtk->has_scalars = true;
    return TKGCN_OK;
}

static tkgcn_status take_attribute(reader *vtk, const char *keyword)
{
    char name[WORD_SIZE], type[WORD_SIZE];
    size_t count = 0;
    const char *colour = vtk->binary ? "unsigned_char" : "float";
    take_word(vtk, name);
    if (tk_is_one_of(keyword, "SCALARS"))
        return take_scalars(vtk, name);
    for (size_t i = 0; i < TK_COUNT(attributes); i++)
        if (tk_is_one_of(keyword, attributes[i].keywords))
            return take_array(vtk, vtk->section, name, take_word(vtk, type), vtk->tuple_count,
                              attributes[i].component_count);
    if (!tk_is_one_of(keyword, "LOOKUP_TABLE|COLOR_SCALARS|TEXTURE_COORDINATES"))
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "expected a keyword, but found '%.40s'; is the count before it right?", keyword);
    TK_TRY(take_count(vtk, &count));
    if (tk_is_one_of(keyword, "LOOKUP_TABLE"))
        return take_array(vtk, TK_VTK_OTHER, name, colour, count, 4);
    if (tk_is_one_of(keyword, "COLOR_SCALARS"))
        return take_array(vtk, TK_VTK_OTHER, name, colour, vtk->tuple_count, count);
    return take_array(vtk, vtk->section, name, take_word(vtk, type), vtk->tuple_count, count);
}

static tkgcn_status take_block(reader *vtk, const char *keyword, tk_vtk_piece *piece)
{
    char type[WORD_SIZE];
    size_t count = 0;
    for (tk_vtk_section section = 0; section < TK_COUNT(cell_keywords); section++)
        if (tk_is_one_of(keyword, cell_keywords[section]))
            return take_cells(vtk, section, piece);
    if (tk_is_one_of(keyword, "FIELD"))
        return take_field(vtk);
    if (!tk_is_one_of(keyword, "POINTS|CELL_TYPES|POINT_DATA|CELL_DATA"))
        return take_attribute(vtk, keyword);
    TK_TRY(take_count(vtk, &count));
    if (tk_is_one_of(keyword, "CELL_TYPES"))
        return take_array(vtk, TK_VTK_CELLS, "types", "int", count, 1);
    if (tk_is_one_of(keyword, "POINTS")) {
        piece->counts[TK_VTK_POINTS] = count;
        return take_array(vtk, TK_VTK_POINTS, "Points", take_word(vtk, type), count, 3);
    }
    vtk->section = tk_is_one_of(keyword, "POINT_DATA") ? TK_VTK_POINT_DATA : TK_VTK_CELL_DATA;
    vtk->tuple_count = count, vtk->has_scalars = false;
    return TKGCN_OK;
}

static tkgcn_status take_header(reader *vtk)
{
    char word[WORD_SIZE];
    vtk->at = skip_spaces(vtk->at);
    pass_line(vtk);
    pass_line(vtk);
    for (size_t i = 0; i < MOST_TITLE_LINES && !comes_next(vtk, "ASCII") && !comes_next(vtk, "BINARY"); i++)
        pass_line(vtk);
    vtk->binary = comes_next(vtk, "BINARY");
    if (!tk_is_one_of(take_word(vtk, word), "ASCII|BINARY") || !tk_is_one_of(take_word(vtk, word), "DATASET"))
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "expected a title, ASCII or BINARY, and DATASET, but found '%.40s'", word);
    if (!tk_is_one_of(take_word(vtk, word), "POLYDATA|UNSTRUCTURED_GRID"))
        return TK_FAIL(
            TKGCN_ERROR_FORMAT,
            "the dataset %.40s is not read; apply ParaView's Append Datasets filter and save as .vtu", word);
    return TKGCN_OK;
}

tkgcn_status tk_vtk_parse_legacy(tk_vtk_file *file)
{
    reader vtk = {file, file->start, .section = TK_VTK_OTHER};
    tk_vtk_piece *piece = tk_list_extend(&file->pieces, sizeof *piece);
    TK_TRY(piece ? take_header(&vtk) : TKGCN_ERROR_MEMORY);
    char keyword[WORD_SIZE];
    while (*take_keyword(&vtk, keyword))
        TK_TRY(take_block(&vtk, keyword, piece));
    if (vtk.at < file->end)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "expected a keyword at byte %zu, but found binary data",
                       (size_t)(vtk.at - file->start));
    return TKGCN_OK;
}
