/* Safetensors files: the length of the header in 8 little-endian bytes, the header in JSON, then the data. */
#include "format/safetensors.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/float_state.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"

#include <inttypes.h>
#include <jansson.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the data are written as they lie in memory");

enum {
    LENGTH_SIZE = sizeof(uint64_t),
    MOST_HEADER_BYTES = 16 << 20,
    CHECKSUM_SIZE = 17,
};

static const size_t most_file_bytes = (size_t)64 << 30;
static const char metadata_key[] = "__metadata__", checksum_key[] = "checksum";

static const struct {
    const char *name;
    size_t size;
} elements[] = {[TK_FLOAT32] = {"F32", 4}, [TK_FLOAT64] = {"F64", 8}, [TK_INT32] = {"I32", 4}};

struct tk_archive {
    char *contents;
    json_t *header; /* owns the names and the metadata */
    tk_array *arrays;
    size_t array_count;
    tk_arena arena;
};

size_t tk_array_length(const tk_array *array)
{
    size_t length = 1;
    for (size_t axis = 0; axis < array->rank; axis++)
        length = tk_product(length, array->shape[axis]);
    return length;
}

static size_t byte_count(const tk_array *array)
{
    return tk_product(tk_array_length(array), elements[array->element].size);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return tk_hash(hash, text, strlen(text));
}

/* A sum over the entries, since JSON gives them no order. */
static void compute_checksum(const tk_array *arrays, size_t array_count, json_t *metadata,
                             char checksum[CHECKSUM_SIZE])
{
    uint64_t sum = 0;
    for (const tk_array *array = arrays; array < arrays + array_count; array++) {
        uint64_t hash = hash_text(hash_text(0, array->name), elements[array->element].name);
        hash = tk_hash(hash, array->shape, array->rank * sizeof *array->shape);
        sum += tk_hash(hash, array->data, byte_count(array));
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(metadata, key, value)
    {
        if (strcmp(key, checksum_key) != 0)
            sum += hash_text(hash_text(1, key), json_string_value(value));
    }
    tk_format(checksum, CHECKSUM_SIZE, "%016" PRIx64, sum);
}

/* Takes over `value`, which is NULL if it could not be made. */
static tkgcn_status add_entry(json_t *object, const char *key, json_t *value)
{
    if (json_object_get(object, key)) {
        json_decref(value);
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the name '%s' is used twice", key);
    }
    if (json_object_set_new(object, key, value) != 0)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "cannot add '%s' to the header: out of memory, or not UTF-8", key);
    return TKGCN_OK;
}

static json_t *describe_array(const tk_array *array, size_t offset)
{
    size_t end = offset + byte_count(array);
    json_t *shape = json_array();
    for (size_t axis = 0; axis < array->rank; axis++)
        if (json_array_append_new(shape, json_integer((json_int_t)array->shape[axis])) != 0) {
            json_decref(shape);
            return NULL;
        }
    return json_pack("{s:s, s:o, s:[II]}", "dtype", elements[array->element].name, "shape", shape,
                     "data_offsets", (json_int_t)offset, (json_int_t)end);
}

/* Lists the data in `parts` with the widest elements first, so that every array is aligned in the file. */
static tkgcn_status add_arrays(json_t *header, const tk_array *arrays, size_t array_count, tk_bytes *parts)
{
    size_t offset = 0;
    for (size_t size = sizeof(double); size > 0; size /= 2)
        for (const tk_array *array = arrays; array < arrays + array_count; array++)
            if (elements[array->element].size == size) {
                TK_TRY(add_entry(header, array->name, describe_array(array, offset)));
                *parts++ = (tk_bytes){array->data, byte_count(array)};
                offset += byte_count(array);
            }
    return TKGCN_OK;
}

/* The header's length, its text and the spaces that pad it. */
static tkgcn_status encode_header(const json_t *header, tk_arena *arena, tk_bytes *bytes)
{
    size_t length = json_dumpb(header, NULL, 0, JSON_COMPACT);
    uint64_t padded = tk_round_up(length, LENGTH_SIZE);
    if (padded > MOST_HEADER_BYTES)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "a header of %zu bytes is past the limit of %d", length,
                       MOST_HEADER_BYTES);
    char *text = tk_arena_allocate(arena, LENGTH_SIZE + padded, 1);
    if (!text || length == 0 || json_dumpb(header, text + LENGTH_SIZE, length, JSON_COMPACT) != length)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "out of memory for the header");
    memcpy(text, &padded, LENGTH_SIZE);
    memset(text + LENGTH_SIZE + length, ' ', padded - length);
    *bytes = (tk_bytes){text, LENGTH_SIZE + padded};
    return TKGCN_OK;
}

tkgcn_status tk_archive_write(const char *path, const tk_array *arrays, size_t array_count,
                              const tk_metadatum *metadata, size_t metadata_count)
{
    TK_SCOPED_ARENA(arena);
    tk_bytes *parts = tk_arena_allocate(&arena, array_count + 1, sizeof *parts);
    if (!parts)
        return TKGCN_ERROR_MEMORY;
    json_auto_t *header = json_object();
    TK_TRY(add_entry(header, metadata_key, json_object()));
    json_t *texts = json_object_get(header, metadata_key);
    for (size_t i = 0; i < metadata_count; i++)
        TK_TRY(add_entry(texts, metadata[i].key, json_string(metadata[i].value)));
    char checksum[CHECKSUM_SIZE];
    compute_checksum(arrays, array_count, texts, checksum);
    TK_TRY(add_entry(texts, checksum_key, json_string(checksum)));
    TK_TRY(add_arrays(header, arrays, array_count, parts + 1));
    TK_TRY(encode_header(header, &arena, parts));
    return tk_file_replace(path, parts, array_count + 1);
}

/* Jansson reads a real number through the locale, and aborts if its decimal point takes several bytes. */
static tkgcn_status parse_header(const char *text, size_t length, json_t **header)
{
    TK_FLOAT_SCOPE;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), host = uselocale(plain);
    json_error_t error;
    *header = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    uselocale(host);
    freelocale(plain);
    if (*header)
        return TKGCN_OK;
    if (!*error.text || json_error_code(&error) == json_error_out_of_memory)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "out of memory for the header");
    return TK_FAIL(TKGCN_ERROR_FORMAT, "the header is damaged: %s", error.text);
}

static bool read_sizes(const json_t *list, size_t capacity, size_t *sizes)
{
    if (!json_is_array(list) || json_array_size(list) > capacity)
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_integer(item) || json_integer_value(item) < 0)
            return false;
        sizes[i] = (size_t)json_integer_value(item);
    }
    return true;
}

static tkgcn_status read_array(const char *name, const json_t *entry, tk_bytes data, tk_array *array)
{
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const json_t *shape = json_object_get(entry, "shape"), *offsets = json_object_get(entry, "data_offsets");
    size_t span[2] = {0}, element = 0;
    if (!type || !read_sizes(shape, TK_MOST_DIMENSIONS, array->shape) || json_array_size(offsets) != 2 ||
        !read_sizes(offsets, 2, span))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "array '%s' needs a type, a shape of up to %d axes and 2 offsets",
                       name, TK_MOST_DIMENSIONS);
    while (element < TK_COUNT(elements) && strcmp(type, elements[element].name) != 0)
        element++;
    if (element == TK_COUNT(elements))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "array '%s' has the type %s, not F32, F64 or I32", name, type);
    array->name = name;
    array->element = (tk_element)element;
    array->rank = json_array_size(shape);
    if (span[1] < span[0] || span[1] - span[0] != byte_count(array))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the shape of array '%s' needs %zu bytes, but it spans %zu to %zu",
                       name, byte_count(array), span[0], span[1]);
    if (span[1] > data.size)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is cut: array '%s' ends at byte %zu of only %zu", name,
                       span[1], data.size);
    array->data = (const char *)data.data + span[0];
    return TKGCN_OK;
}

static int compare_places(const void *first, const void *second)
{
    const tk_array *a = first, *b = second;
    if (a->data != b->data)
        return a->data < b->data ? -1 : 1;
    return (byte_count(a) > byte_count(b)) - (byte_count(a) < byte_count(b));
}

/* The arrays must cover the data exactly. One that is not aligned moves to memory of its own. */
static tkgcn_status place_arrays(tk_archive *archive, tk_bytes data)
{
    qsort(archive->arrays, archive->array_count, sizeof *archive->arrays, compare_places);
    size_t covered = 0;
    for (tk_array *array = archive->arrays; array < archive->arrays + archive->array_count; array++) {
        if (array->data != (const char *)data.data + covered)
            return TK_FAIL(TKGCN_ERROR_FORMAT, "array '%s' leaves a gap or overlaps another", array->name);
        covered += byte_count(array);
        if ((uintptr_t)array->data % elements[array->element].size != 0)
            array->data = tk_arena_duplicate(&archive->arena, array->data, byte_count(array), 1);
    }
    if (covered != data.size)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%zu bytes follow the last array", data.size - covered);
    return archive->arena.failed ? TKGCN_ERROR_MEMORY : TKGCN_OK;
}

static tkgcn_status check_metadata(json_t *metadata)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(metadata, key, value)
    {
        if (!json_is_string(value))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the metadatum '%s' is not a string", key);
    }
    return TKGCN_OK;
}

static tkgcn_status read_layout(tk_archive *archive, size_t size)
{
    uint64_t length = 0;
    memcpy(&length, archive->contents, tk_min(size, LENGTH_SIZE));
    if (size <= LENGTH_SIZE || archive->contents[LENGTH_SIZE] != '{' || length > MOST_HEADER_BYTES)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "this is not a safetensors file");
    if (length > size - LENGTH_SIZE)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is cut: it has %zu bytes, but a header of %zu", size,
                       (size_t)length);
    TK_TRY(parse_header(archive->contents + LENGTH_SIZE, length, &archive->header));
    tk_bytes data = {archive->contents + LENGTH_SIZE + length, size - LENGTH_SIZE - length};
    archive->arrays = tk_arena_allocate(&archive->arena, json_object_size(archive->header), sizeof(tk_array));
    if (!archive->arrays)
        return TKGCN_ERROR_MEMORY;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(archive->header, name, entry)
    {
        if (strcmp(name, metadata_key) == 0)
            TK_TRY(check_metadata(entry));
        else
            TK_TRY(read_array(name, entry, data, &archive->arrays[archive->array_count++]));
    }
    return place_arrays(archive, data);
}

static tkgcn_status check_checksum(const tk_archive *archive)
{
    const char *stored = tk_archive_metadatum(archive, checksum_key);
    if (!stored)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file has no checksum, so libtkgcn did not write it");
    char computed[CHECKSUM_SIZE];
    compute_checksum(archive->arrays, archive->array_count, json_object_get(archive->header, metadata_key),
                     computed);
    if (strcmp(stored, computed) != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is damaged: its checksum is %s, but it records %.32s",
                       computed, stored);
    return TKGCN_OK;
}

/* Passes `status` on, and after a failure names the file and drops the archive. */
static tkgcn_status conclude(tkgcn_status status, const char *path, tk_archive **archive)
{
    if (status == TKGCN_OK)
        return status;
    tk_archive_free(*archive);
    *archive = NULL;
    return TK_FAIL_WITHIN(status, "%s", path);
}

tkgcn_status tk_archive_read_layout(const char *path, tk_archive **archive)
{
    char *contents = NULL;
    size_t size = 0;
    *archive = NULL;
    TK_TRY(tk_file_read(path, most_file_bytes, &contents, &size));
    *archive = tk_duplicate(&(tk_archive){.contents = contents}, 1, sizeof **archive);
    if (!*archive) {
        tk_free(contents);
        return TKGCN_ERROR_MEMORY;
    }
    return conclude(read_layout(*archive, size), path, archive);
}

tkgcn_status tk_archive_read(const char *path, tk_archive **archive)
{
    TK_TRY(tk_archive_read_layout(path, archive));
    return conclude(check_checksum(*archive), path, archive);
}

void tk_archive_free(tk_archive *archive)
{
    if (!archive)
        return;
    json_decref(archive->header);
    tk_arena_free(&archive->arena);
    tk_free(archive->contents);
    tk_free(archive);
}

const tk_array *tk_archive_array(const tk_archive *archive, const char *name)
{
    for (size_t i = 0; i < archive->array_count; i++)
        if (strcmp(archive->arrays[i].name, name) == 0)
            return &archive->arrays[i];
    return NULL;
}

const char *tk_archive_metadatum(const tk_archive *archive, const char *key)
{
    return json_string_value(json_object_get(json_object_get(archive->header, metadata_key), key));
}
