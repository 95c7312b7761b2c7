/* Decodes the arrays of VTK files: text, binary or base64, and blocks that zlib compressed. */
#include "io/vtk.h"

#include "base/failure.h"

#include <string.h>
#include <zlib.h>

/* Bytes, as they are or from base64. */
typedef struct {
    const char *at, *end;
    bool base64;
    uint32_t bits;
    unsigned bit_count;
} stream;

/* One more than each letter's value, so that others are 0. */
static const uint8_t sextets[256] = {
    ['+'] = 63, ['/'] = 64, ['0'] = 53, 54, 55, 56, 57,         58, 59, 60, 61, 62, ['A'] = 1, 2,  3,  4,
    5,          6,          7,          8,  9,  10, 11,         12, 13, 14, 15, 16, 17,        18, 19, 20,
    21,         22,         23,         24, 25, 26, ['a'] = 27, 28, 29, 30, 31, 32, 33,        34, 35, 36,
    37,         38,         39,         40, 41, 42, 43,         44, 45, 46, 47, 48, 49,        50, 51, 52};

static tkgcn_status refuse_size(size_t size)
{
    return TK_FAIL(TKGCN_ERROR_FORMAT, "it is cut or damaged: the file cannot hold the %zu bytes promised",
                   size);
}

/* Padding may come in the middle, since VTK encodes the header apart from the data. */
static tkgcn_status decode_base64(stream *source, size_t size, uint8_t *bytes)
{
    stream local = *source;
    for (size_t done = 0; done < size; local.at++) {
        unsigned sextet = sextets[(uint8_t)*local.at];
        if (sextet > 0) {
            local.bits = local.bits << 6 | (sextet - 1), local.bit_count += 6;
            if (local.bit_count >= 8)
                bytes[done++] = (uint8_t)(local.bits >> (local.bit_count -= 8));
        } else if (*local.at == '=')
            local.bit_count = 0;
        else if (!tk_is_space(*local.at))
            return refuse_size(size);
    }
    *source = local;
    return TKGCN_OK;
}

static tkgcn_status take(stream *source, size_t size, tk_arena *arena, const uint8_t **bytes)
{
    if (size > (size_t)(source->end - source->at))
        return refuse_size(size);
    if (!source->base64) {
        *bytes = (const uint8_t *)source->at;
        source->at += size;
        return TKGCN_OK;
    }
    uint8_t *decoded = tk_arena_allocate(arena, size, 1);
    *bytes = decoded;
    return decoded ? decode_base64(source, size, decoded) : TKGCN_ERROR_MEMORY;
}

/* Takes `count` of the header's numbers. */
static tkgcn_status take_sizes(const tk_vtk_file *file, stream *source, size_t count, tk_arena *arena,
                               size_t **sizes)
{
    const uint8_t *bytes = NULL;
    size_t width = file->header_type.size;
    TK_TRY(take(source, tk_product(count, width), arena, &bytes));
    *sizes = tk_arena_allocate(arena, count, sizeof **sizes);
    for (size_t i = 0; *sizes && i < count; i++) {
        memcpy(*sizes + i, bytes + i * width, width);
        if (file->header_type.big_endian)
            tk_binary_reverse(*sizes + i, 1, width);
    }
    return *sizes ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status check_size(size_t stated, size_t needed)
{
    return stated == needed
               ? TKGCN_OK
               : TK_FAIL(TKGCN_ERROR_FORMAT, "it states %zu bytes, but should hold %zu", stated, needed);
}

/* The header holds the number of blocks, the size of one, that of a shorter last one, and each packed size.
 */
static tkgcn_status inflate_blocks(const tk_vtk_file *file, stream *source, size_t size, tk_arena *arena,
                                   const uint8_t **bytes)
{
    size_t *head = NULL, *packed_sizes = NULL, packed_size = 0;
    TK_TRY(take_sizes(file, source, 3, arena, &head));
    size_t count = head[0], block = head[1], last = head[2] ? head[2] : block;
    size_t before_last = count > 0 ? tk_product(count - 1, block) : 0;
    TK_TRY(check_size(count == 0 ? 0 : before_last + tk_min(last, SIZE_MAX - before_last), size));
    TK_TRY(take_sizes(file, source, count, arena, &packed_sizes));
    for (size_t i = 0; i < count; i++)
        packed_size += tk_min(packed_sizes[i], SIZE_MAX - packed_size);
    if (size > tk_product(packed_size, TK_MOST_INFLATION))
        return refuse_size(size);
    const uint8_t *packed = NULL;
    TK_TRY(take(source, packed_size, arena, &packed));
    uint8_t *inflated = tk_arena_allocate(arena, size, 1);
    *bytes = inflated;
    for (size_t i = 0; inflated && i < count; packed += packed_sizes[i++]) {
        uLongf wanted = i + 1 < count ? block : last, got = wanted;
        int result = uncompress(inflated + i * block, &got, packed, packed_sizes[i]);
        if (result != Z_OK || got != wanted)
            return TK_FAIL(result == Z_MEM_ERROR ? TKGCN_ERROR_MEMORY : TKGCN_ERROR_FORMAT,
                           "block %zu does not inflate to its %zu bytes", i, (size_t)wanted);
    }
    return inflated ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status decode_binary(const tk_vtk_file *file, const tk_vtk_array *array, size_t length,
                                  tk_arena *arena, double **values)
{
    TK_SCOPED_ARENA(scratch);
    stream source = {array->data, file->end, array->encoding == TK_VTK_BASE64, 0, 0};
    size_t size = tk_product(length, array->type.size), *stated = &size;
    const uint8_t *bytes = NULL;
    if (file->compressed)
        TK_TRY(inflate_blocks(file, &source, size, &scratch, &bytes));
    else {
        if (array->encoding != TK_VTK_BARE)
            TK_TRY(take_sizes(file, &source, 1, &scratch, &stated));
        TK_TRY(check_size(*stated, size));
        TK_TRY(take(&source, size, &scratch, &bytes));
    }
    *values = tk_arena_allocate(arena, length, sizeof **values);
    if (!*values)
        return TKGCN_ERROR_MEMORY;
    tk_binary_convert(array->type, bytes, length, *values);
    return TKGCN_OK;
}

static tkgcn_status decode_text(const tk_vtk_file *file, const tk_vtk_array *array, size_t length,
                                tk_arena *arena, double **values)
{
    const char *at = array->data;
    if (length > (size_t)(file->end - at + 1) / 2)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file cannot hold the %zu numbers promised", length);
    *values = tk_arena_allocate(arena, length, sizeof **values);
    bool single = array->type.kind == TK_FLOATING && array->type.size == sizeof(float);
    for (size_t i = 0; *values && i < length; i++) {
        while (tk_is_space(*at))
            at++;
        const char *start = at;
        double value = tk_scan_number(start, &at);
        if (at == start || (*at && *at != '<' && !tk_is_space(*at)))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "number %zu of %zu is missing or damaged: '%.*s'", i + 1,
                           length, (int)tk_min(strcspn(start, " \t\r\n<"), 40), start);
        (*values)[i] = single ? (float)value : value;
    }
    if (*values && !file->legacy && at[strspn(at, " \t\r\n")] != '<')
        return TK_FAIL(TKGCN_ERROR_FORMAT, "it holds more than its %zu numbers", length);
    return *values ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status decode(tk_vtk_file *file, const tk_vtk_array *array, size_t length, tk_arena *arena,
                           double **values)
{
    if (array->stated_length != SIZE_MAX && array->stated_length != length)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "it has %zu numbers, but should have %zu", array->stated_length,
                       length);
    if (length == 0)
        return TKGCN_OK;
    if (array->type.size == 0 || !array->data)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "it holds no floats or integers");
    size_t size = tk_product(length, array->type.size);
    if (size > file->allowance)
        return refuse_size(size);
    file->allowance -= size;
    return (array->encoding == TK_VTK_TEXT ? decode_text : decode_binary)(file, array, length, arena, values);
}

tkgcn_status tk_vtk_decode(tk_vtk_file *file, const tk_vtk_array *array, size_t length, tk_arena *arena,
                           double **values)
{
    tkgcn_status status = decode(file, array, length, arena, values);
    return status == TKGCN_OK ? status : TK_FAIL_WITHIN(status, "the array '%.60s'", array->name);
}

tk_vtk_array *tk_vtk_add_array(tk_vtk_file *file, tk_vtk_array array)
{
    char *name = tk_keep_text(&file->arena, array.name);
    tk_vtk_array *added = name ? tk_list_extend(&file->arrays, sizeof array) : NULL;
    if (added) {
        tk_clean_text(name);
        *added = array, added->name = name;
        ((tk_vtk_piece *)((char *)file->pieces.items + file->pieces.size))[-1].array_count++;
    }
    return added;
}
