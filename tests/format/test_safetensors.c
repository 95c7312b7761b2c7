/* Safetensors files: whole, foreign, cut and damaged. */
#include "support/check.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/safetensors.h"

#include <string.h>

static const float weights[] = {1, -2, 0.5F};
static const double points[] = {0.1, 0.2, 0.3, 0.4};
static const int32_t count = -7;
static const tk_array arrays[] = {
    {"weights", TK_FLOAT32, 1, {3}, weights},
    {"none", TK_FLOAT32, 2, {0, 3}, NULL},
    {"points", TK_FLOAT64, 2, {2, 2}, points},
    {"count", TK_INT32, 0, {0}, &count},
};
static const tk_metadatum note = {"note", "a: \"caf\xC3\xA9\"\n"};

static const char *write_sample(void)
{
    const char *path = scratch_path("sample.safetensors");
    assert_ok(tk_archive_write(path, arrays, TK_COUNT(arrays), &note, 1));
    return path;
}

/* A file with `header`, padded by `spaces`, and the first `size` bytes of the points. */
static const char *write_by_hand(const char *header, int spaces, size_t size)
{
    char bytes[400];
    uint64_t length = tk_format(bytes + 8, 300, "%s%*s", header, spaces, "");
    memcpy(bytes, &length, 8);
    memcpy(bytes + 8 + length, points, size);
    return scratch_file("by-hand", bytes, 8 + length + size);
}

static void arrays_and_metadata_survive_a_file(void **state)
{
    (void)state;
    tk_archive *archive = NULL;
    assert_ok(tk_archive_read(write_sample(), &archive));
    for (const tk_array *written = arrays; written < arrays + TK_COUNT(arrays); written++) {
        const tk_array *read = tk_archive_array(archive, written->name);
        assert_true(read && read->element == written->element && read->rank == written->rank);
        assert_memory_equal(read->shape, written->shape, sizeof read->shape);
        assert_memory_equal(read->data, written->data,
                            tk_array_length(written) * (written->element == TK_FLOAT64 ? 8 : 4));
    }
    assert_string_equal(tk_archive_metadatum(archive, "note"), note.value);
    assert_null(tk_archive_array(archive, "other"));
    assert_null(tk_archive_metadatum(archive, "other"));
    tk_archive_free(archive);
}

static void a_header_of_any_length_loads_aligned(void **state)
{
    (void)state;
    for (int spaces = 0; spaces < 8; spaces++) {
        const char *path =
            write_by_hand("{\"a\":{\"dtype\":\"F64\",\"shape\":[2],\"data_offsets\":[0,16]}}", spaces, 16);
        tk_archive *archive = NULL;
        assert_fails(tk_archive_read(path, &archive), TKGCN_ERROR_FORMAT, "no checksum");
        assert_ok(tk_archive_read_layout(path, &archive));
        const double *values = tk_archive_array(archive, "a")->data;
        assert_int_equal((uintptr_t)values % 8, 0);
        assert_close(values[1], 0.2, 0);
        tk_archive_free(archive);
    }
}

#define ENTRY(name, shape, offsets)                                                                          \
    "\"" name "\":{\"dtype\":\"F32\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

static void a_wrong_layout_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{" ENTRY("a", "1000", "0,16") "}", "needs 4000 bytes"},
        {"{" ENTRY("a", "4611686018427387908", "0,16") "}", "the shape of array 'a'"},
        {"{" ENTRY("a", "-4", "0,16") "}", "needs a type"},
        {"{" ENTRY("a", "4.0", "0,16") "}", "needs a type"},
        {"{" ENTRY("a", "1,1,1,1,4", "0,16") "}", "up to 4 axes"},
        {"{" ENTRY("a", "3", "4,16") "}", "gap"},
        {"{" ENTRY("a", "3", "0,12") "," ENTRY("b", "2", "8,16") "}", "overlaps"},
        {"{" ENTRY("a", "2", "0,8") "," ENTRY("a", "2", "8,16") "}", "duplicate"},
        {"{" ENTRY("a", "3", "0,12") "}", "4 bytes follow"},
        {"{" ENTRY("a", "5", "0,20") "}", "is cut"},
        {"{\"a\":{\"dtype\":\"F16\",\"shape\":[8],\"data_offsets\":[0,16]}}", "F16"},
        {"{\"__metadata__\":{\"a\":1}}", "not a string"},
        {"[]", "not a safetensors file"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tk_archive *archive = NULL;
        assert_fails(tk_archive_read_layout(write_by_hand(cases[i][0], 0, 16), &archive), TKGCN_ERROR_FORMAT,
                     cases[i][1]);
        assert_null(archive);
    }
}

static void every_cut_and_every_changed_byte_is_refused(void **state)
{
    (void)state;
    char *bytes = NULL;
    size_t size = 0;
    tk_archive *archive = NULL;
    assert_ok(tk_file_read(write_sample(), 1000, &bytes, &size));
    assert_int_equal(bytes[0] % 8, 0);
    for (size_t at = 0; at < size; at++) {
        assert_fails(tk_archive_read(scratch_file("cut", bytes, at), &archive), TKGCN_ERROR_FORMAT, "cut: ");
        bytes[at] ^= 1;
        assert_fails(tk_archive_read(scratch_file("changed", bytes, size), &archive), TKGCN_ERROR_FORMAT,
                     "changed: ");
        bytes[at] ^= 1;
    }
    tk_free(bytes);
}

static void a_repeated_name_keeps_the_old_file(void **state)
{
    (void)state;
    const char *path = write_sample();
    assert_fails(tk_archive_write(path, (tk_array[]){arrays[0], arrays[0]}, 2, NULL, 0), TKGCN_ERROR_ARGUMENT,
                 "'weights' is used twice");
    tk_archive *archive = NULL;
    assert_ok(tk_archive_read(path, &archive));
    assert_non_null(tk_archive_array(archive, "points"));
    tk_archive_free(archive);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_and_metadata_survive_a_file),
        cmocka_unit_test(a_header_of_any_length_loads_aligned),
        cmocka_unit_test(a_wrong_layout_is_refused),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_refused),
        cmocka_unit_test(a_repeated_name_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
