/* NumPy's .npy: a magic string, a version, the header's length, a Python dictionary, then the array. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_SIZE = 6,
    VERSION_END = 8,
    MOST_HEADER_BYTES = 65535,
    WRITTEN_HEADER_SIZE = 128, /* a multiple of 64, with room for any shape that fits in memory */
};

static const char magic[] = "\x93NUMPY", spaces[] = " \t\r\n", quotes[] = "'\"";

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, spaces);
}

/* The text after `'key':`, or an empty one. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found || strspn(found + strlen(key), quotes) != 1)
        return "";
    const char *colon = skip_spaces(found + strlen(key) + 1);
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Such as '<f4': the byte order, the kind and the size. */
static tkgcn_status parse_type(const char *text, tk_number_type *type)
{
    if (*text == '[')
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the array holds records with named fields, not plain numbers");
    if (strspn(text, quotes) != 1)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header names no type");
    const char *name = text + 1, *kind = name + (strspn(name, "<>|=") == 1);
    char *end = NULL;
    type->big_endian = *name == '>';
    type->kind = *kind == 'f' ? TK_FLOATING : (*kind == 'i' ? TK_SIGNED : TK_UNSIGNED);
    if (strspn(kind, "fiub") == 1 && tk_is_digit(kind[1]))
        type->size = strtoul(kind + 1, &end, 10);
    if (!end || *end != *text || !tk_binary_is_readable(*type))
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "the array's type is '%.*s', but a series holds floats or integers",
                       (int)tk_min(strcspn(name, quotes), 20), name);
    return TKGCN_OK;
}

static tkgcn_status parse_shape(const char *text, tkgcn_series *series)
{
    bool empty = false;
    const char *at = *text == '(' ? skip_spaces(text + 1) : "";
    for (; tk_is_digit(*at); series->rank++) {
        char *end = NULL;
        size_t length = strtoul(at, &end, 10);
        if (series->rank < TK_COUNT(series->shape))
            series->shape[series->rank] = length;
        empty |= length == 0;
        at = skip_spaces(end + (*end == 'L')); /* as Python 2 wrote a long integer */
        at = skip_spaces(at + (*at == ','));
    }
    if (*at != ')')
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header gives no valid shape");
    if (empty || series->rank < 2 || series->rank > 3)
        return TK_FAIL(TKGCN_ERROR_SHAPE,
                       "the array's shape is %.*s, but a series is (frames, nodes) or (frames, nodes, "
                       "channels), with at least one of each",
                       (int)(at + 1 - text), text);
    return TKGCN_OK;
}

/* The header's length takes 2 bytes in version 1, and 4 in versions 2 and 3. */
static tkgcn_status read_header(tkgcn_series *series, tk_arena *arena, char **header)
{
    unsigned char start[VERSION_END] = {0};
    TK_TRY(tk_binary_read_bytes(series, 0, tk_min(sizeof start, series->file_size), start));
    if (memcmp(start, "PK", 2) == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "this is a zip archive (.npz); save one array with numpy.save");
    if (series->file_size < VERSION_END || memcmp(start, magic, MAGIC_SIZE) != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "this is not a NumPy array file, as numpy.save writes one");
    int major = start[MAGIC_SIZE], minor = start[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the format's version is %d.%d, not 1.0, 2.0 or 3.0", major,
                       minor);
    size_t length = 0, length_size = major == 1 ? 2 : 4;
    TK_TRY(tk_binary_read_bytes(series, VERSION_END, length_size, &length));
    if (length > MOST_HEADER_BYTES)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "a header of %zu bytes is past the limit of %d", length,
                       MOST_HEADER_BYTES);
    series->layout.offset = VERSION_END + length_size + length;
    *header = tk_arena_allocate(arena, length + 1, 1);
    return *header ? tk_binary_read_bytes(series, VERSION_END + length_size, length, *header)
                   : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_npy_open(tkgcn_series *series)
{
    TK_SCOPED_ARENA(arena);
    char *header = NULL;
    TK_TRY(read_header(series, &arena, &header));
    TK_TRY(parse_type(value_of(header, "descr"), &series->layout.type));
    TK_TRY(parse_shape(value_of(header, "shape"), series));
    const char *order = value_of(header, "fortran_order");
    series->layout.frames_fastest = starts_with(order, "True");
    if (!series->layout.frames_fastest && !starts_with(order, "False"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header gives no valid fortran_order");

    size_t promised = series->layout.type.size, held = series->file_size - series->layout.offset;
    for (size_t axis = 0; axis < series->rank; axis++)
        promised = tk_product(promised, series->shape[axis]);
    if (held < promised)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is cut: its header promises %zu bytes, but %zu follow",
                       promised, held);
    if (held > promised)
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "%zu bytes follow the array; if several were saved to this file, join them into one",
                       held - promised);
    return TKGCN_OK;
}

tkgcn_status tk_npy_write(const tkgcn_writer *writer, const char *path)
{
    const float *frames = writer->fields[0].frames;
    const size_t *shape = writer->shape, rank = writer->rank;
    char header[WRITTEN_HEADER_SIZE] = {
        [MAGIC_SIZE] = 1, [VERSION_END] = WRITTEN_HEADER_SIZE - VERSION_END - 2};
    memcpy(header, magic, MAGIC_SIZE);
    size_t at = VERSION_END + 2, size = sizeof *frames;
    at += tk_format(header + at, sizeof header - at, "{'descr': '<f4', 'fortran_order': False, 'shape': (");
    for (size_t axis = 0; axis < rank; axis++) {
        at +=
            tk_format(header + at, sizeof header - at, "%zu%s", shape[axis], axis + 1 < rank ? ", " : "), }");
        size *= shape[axis];
    }
    memset(header + at, ' ', sizeof header - at);
    header[sizeof header - 1] = '\n';
    return tk_file_replace(path, (tk_bytes[]){{header, sizeof header}, {frames, size}}, 2);
}
