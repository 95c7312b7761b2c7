/* Series in .npy files. */
#include "support/check.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <tkgcn/io.h>
#include <unistd.h>

static const char *write_npy(char version, const char *header, const void *data, size_t size)
{
    const char *path = scratch_path("series.npy");
    uint32_t length = (uint32_t)strlen(header);
    const tk_bytes parts[] = {{"\x93NUMPY", 6},
                              {(char[]){version, 0}, 2},
                              {&length, version == 1 ? 2 : 4},
                              {header, length},
                              {data, size}};
    assert_ok(tk_file_replace(path, parts, TK_COUNT(parts)));
    return path;
}

static const char *header_of(const char *type, const char *order, const char *shape)
{
    static char header[200];
    tk_format(header, sizeof header, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", type, order,
              shape);
    return header;
}

static void assert_frames(const char *path, size_t first, const float *expected, size_t length)
{
    tkgcn_series *series = NULL;
    float *frames = guarded_memory(length * sizeof *frames);
    assert_ok(tkgcn_series_open(path, &series));
    assert_ok(tkgcn_series_read(series, first, frames, length));
    assert_memory_equal(frames, expected, length * sizeof *frames);
    tkgcn_series_release(series);
}

static void every_type_reads_in_both_byte_orders(void **state)
{
    (void)state;
    const struct {
        const char *type;
        size_t size;
        const void *numbers;
        float values[2];
    } cases[] = {
        {"f2", 2, (uint16_t[]){0xC100, 0x0003}, {-2.5F, 0x3p-24F}},
        {"f2", 2, (uint16_t[]){0x7BFF, 0xFC00}, {65504, -INFINITY}},
        {"f4", 4, (float[]){0.1F, -3}, {0.1F, -3}},
        {"f8", 8, (double[]){0.1, 1e300}, {0.1F, INFINITY}},
        {"f16", 16, (long double[]){0.1L, -3}, {0.1F, -3}},
        {"i1", 1, (int8_t[]){-128, 5}, {-128, 5}},
        {"i2", 2, (int16_t[]){-300, 5}, {-300, 5}},
        {"i4", 4, (int32_t[]){-70000, 5}, {-70000, 5}},
        {"i8", 8, (int64_t[]){INT64_MIN, 5}, {-0x1p63F, 5}},
        {"u1", 1, (uint8_t[]){255, 5}, {255, 5}},
        {"u2", 2, (uint16_t[]){65535, 5}, {65535, 5}},
        {"u4", 4, (uint32_t[]){UINT32_MAX, 5}, {0x1p32F, 5}},
        {"u8", 8, (uint64_t[]){UINT64_MAX, 5}, {0x1p64F, 5}},
        {"b1", 1, (uint8_t[]){1, 0}, {1, 0}},
    };
    for (size_t i = 0; i < 2 * TK_COUNT(cases); i++) {
        size_t big = i % 2, size = cases[i / 2].size;
        char type[10], bytes[32];
        tk_format(type, sizeof type, "'%c%s'", "<>"[big], cases[i / 2].type);
        for (size_t at = 0; at < 2 * size; at++)
            memcpy(bytes + at, (const char *)cases[i / 2].numbers + (big ? at ^ (size - 1) : at), 1);
        assert_frames(write_npy(1, header_of(type, "False", "(1, 2)"), bytes, 2 * size), 0,
                      cases[i / 2].values, 2);
    }
}

static void headers_of_every_version_and_spelling_read(void **state)
{
    (void)state;
    const float values[] = {1, 2, 3, 4};
    for (char version = 1; version <= 3; version++)
        assert_frames(write_npy(version, "{\"shape\":(2L,2L,),\"fortran_order\" : False,\"descr\":\"<f4\"}",
                                values, sizeof values),
                      1, values + 2, 2);
}

static void assert_both_orders(size_t frame_count, size_t node_count, size_t first, size_t count)
{
    size_t width = node_count * 2, length = frame_count * width;
    float *expected = random_floats(length);
    double *numbers = guarded_memory(length * sizeof *numbers);
    char shape[60];
    tk_format(shape, sizeof shape, "(%zu, %zu, 2)", frame_count, node_count);
    for (int fortran = 0; fortran < 2; fortran++) {
        for (size_t i = 0; i < length; i++)
            numbers[fortran ? (i % 2 * node_count + i % width / 2) * frame_count + i / width : i] =
                expected[i];
        const char *path =
            write_npy(1, header_of("'<f8'", fortran ? "True" : "False", shape), numbers, 8 * length);
        assert_frames(path, first, expected + first * width, count * width);
    }
}

static void a_range_of_frames_reads_alike_in_c_and_fortran_order(void **state)
{
    (void)state;
    assert_both_orders(5, 3, 0, 5);
    assert_both_orders(301, 431, 17, 200);
    assert_both_orders(70001, 2, 3, 69998);
}

static void a_bad_header_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"'<c8'", "False", "(1, 2)", "type is '<c8'"},
        {"'|O'", "False", "(1, 2)", "type is '|O'"},
        {"'<f3'", "False", "(1, 2)", "type is '<f3'"},
        {"[('v', '<f4')]", "False", "(2, 2)", "named fields"},
        {"'<f4'", "Maybe", "(2, 2)", "fortran_order"},
        {"'<f4'", "False", "(2, -2)", "no valid shape"},
        {"'<f4'", "False", "(2, 3)", "promises 24 bytes, but 16 follow"},
        {"'<f4'", "False", "(4611686018427387905, 4)", "is cut"},
        {"'<f4'", "False", "(1, 3)", "4 bytes follow the array"},
        {"'<f4'", "False", "(4,)", "shape is (4,)"},
        {"'<f4'", "False", "(0, 4)", "shape is (0, 4)"},
        {"'<f4'", "False", "(1, 1, 2, 2)", "shape is (1, 1, 2, 2)"},
    };
    tkgcn_series *series = NULL;
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        const char *path = write_npy(1, header_of(cases[i][0], cases[i][1], cases[i][2]), (float[4]){0}, 16);
        assert_fails(tkgcn_series_open(path, &series),
                     strstr(cases[i][3], "shape is") ? TKGCN_ERROR_SHAPE : TKGCN_ERROR_FORMAT, cases[i][3]);
        assert_null(series);
    }
    assert_fails(tkgcn_series_open(write_npy(4, "", "", 0), &series), TKGCN_ERROR_FORMAT, "version is 4.0");
    assert_fails(tkgcn_series_open(scratch_file("z.npy", "PK\3\4", 4), &series), TKGCN_ERROR_FORMAT, ".npz");
}

static void a_written_series_is_what_numpy_writes(void **state)
{
    (void)state;
    const char *path = scratch_path("out.NPY");
    const float *values = random_floats(6);
    assert_ok(tkgcn_series_write(path, values, 6, (size_t[]){2, 3, 1}, 3));
    assert_fails(tkgcn_series_write(path, values, 6, (size_t[]){2, 2}, 2), TKGCN_ERROR_SHAPE,
                 "6 values as 2");
    assert_fails(tkgcn_series_write("a.pts", values, 6, (size_t[]){2, 3}, 2), TKGCN_ERROR_FORMAT,
                 "end in .npy, .igb, .csv or .pvd");
    char *bytes = NULL;
    size_t size = 0;
    const char start[] = "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 1), } ";
    assert_ok(tk_file_read(path, 1000, &bytes, &size));
    assert_true(size == 128 + 24 && bytes[126] == ' ' && bytes[127] == '\n');
    assert_memory_equal(bytes, start, sizeof start - 1);
    assert_frames(path, 0, values, 6);
    tkgcn_series *series = NULL;
    for (size_t cut = 0; cut < size; cut++)
        assert_fails(tkgcn_series_open(scratch_file("cut.npy", bytes, cut), &series), TKGCN_ERROR_FORMAT,
                     cut < 8 ? "not a NumPy" : "is cut");
    tk_free(bytes);
}

static void reads_stay_within_the_file(void **state)
{
    (void)state;
    const char *path = scratch_path("short.npy");
    float *values = random_floats(6);
    tkgcn_series *series = NULL;
    assert_ok(tkgcn_series_write(path, values, 6, (size_t[]){2, 3}, 2));
    assert_ok(tkgcn_series_open(path, &series));
    assert_true(tkgcn_series_frame_count(series) == 2 && tkgcn_series_node_count(series) == 3);
    assert_true(tkgcn_series_channel_count(series) == 1 && tkgcn_series_rank(series) == 2);
    assert_fails(tkgcn_series_read(series, 0, values, 4), TKGCN_ERROR_SHAPE, "not whole frames");
    assert_fails(tkgcn_series_read(series, 1, values, 6), TKGCN_ERROR_SHAPE, "short.npy has 2");
    assert_fails(tkgcn_series_read(series, SIZE_MAX, values, 6), TKGCN_ERROR_SHAPE, "short.npy has 2");
    assert_int_equal(truncate(path, 140), 0);
    assert_fails(tkgcn_series_read(series, 0, values, 6), TKGCN_ERROR_FORMAT, "is cut");
    tkgcn_series_release(series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_in_both_byte_orders),
        cmocka_unit_test(headers_of_every_version_and_spelling_read),
        cmocka_unit_test(a_range_of_frames_reads_alike_in_c_and_fortran_order),
        cmocka_unit_test(a_bad_header_is_refused_with_its_cause),
        cmocka_unit_test(a_written_series_is_what_numpy_writes),
        cmocka_unit_test(reads_stay_within_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
