/* Reading IGB. */
#include "files.h"

static const char *write_igb(const char *entries, size_t header_size, const void *data, size_t size)
{
    char *contents = guarded_memory(header_size + size);
    tk_format(contents, header_size, "%-*s", (int)header_size, entries);
    contents[header_size - 1] = '\f';
    memcpy(contents + header_size, data, size);
    return scratch_file("vm.igb", contents, header_size + size);
}

static void shorts_are_scaled_in_both_byte_orders(void **state)
{
    (void)state;
    const char *path =
        write_igb("x:1 t:1 type:short systeme:little_endian\r\nfacteur:0.01 zero:-80", 1024, "\x10\x27", 2);
    assert_values(open_series(path), 1, (float[]){20}, 1);
    path = write_igb("x:1 t:1 type:short systeme:big_endian\r\nfacteur:0.01 zero:-80", 2048, "\x27\x10", 2);
    assert_values(open_series(path), 1, (float[]){20}, 1);
}

static void an_unfinished_run_has_its_whole_frames_and_a_notice(void **state)
{
    (void)state;
    const float *values = random_floats(14);
    tkgcn_series *series =
        open_series(write_igb("x:3 t:11 dim_t:20 type:float systeme:little_endian", 1024, values, 54));
    assert_close(tkgcn_series_time_step(series), 2, 0);
    assert_contains(tkgcn_series_notice(series, 0), "declares 11 frames, but the file holds 4 and part");
    assert_values(series, 3, values, 12);
}

static void the_last_of_a_repeated_key_counts(void **state)
{
    (void)state;
    const float *values = random_floats(12);
    tkgcn_series *series = open_series(write_igb("x:9 x:1 y:2 z:1 t:2 type:vec3f systeme:little_endian\r\n"
                                                 "dim_t:7 inc_t:0.5 unites_t:ms unites:mV\r\n# was x:4\r\n",
                                                 1024, values, 48));
    assert_close(tkgcn_series_time_step(series), 0.5, 0);
    assert_string_equal(tkgcn_series_unit(series), "mV");
    assert_string_equal(tkgcn_series_time_unit(series), "ms");
    assert_null(tkgcn_series_notice(series, 0));
    assert_values(series, 2, values, 12);
}

static void a_bad_header_is_refused_with_its_cause(void **state)
{
    (void)state;
    assert_series_refused(write_igb("x:2000000000 y:2000000000 z:9 type:float", 1024, "1234", 4), "is cut");
    assert_series_refused(write_igb("x:1 type:complex", 1024, "1234", 4), "type is 'complex'");
    assert_series_refused(write_igb("t:1 type:float", 1024, "1234", 4), "x is 0");
    assert_series_refused(write_igb("x:1 type:float zero:low", 1024, "1234", 4), "zero is 'low'");
    assert_series_refused(write_text("short.igb", "x:1 type:float\f1234"), "no IGB header");
    assert_series_refused("vm.igb.gz", "compressed with gzip; unpack it with gunzip");
    assert_series_refused("sock.MAT", "a MATLAB file; load it with scipy.io.loadmat");
}

static void a_published_run_has_its_counts(void **state)
{
    (void)state;
    tkgcn_series *series = open_series(data_path("opencarp/vm.igb"));
    assert_close(tkgcn_series_time_step(series), 2400, 0);
    assert_values(series, 394613, guarded_memory(sizeof(float[2][394613])), (size_t)2 * 394613);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shorts_are_scaled_in_both_byte_orders),
        cmocka_unit_test(an_unfinished_run_has_its_whole_frames_and_a_notice),
        cmocka_unit_test(the_last_of_a_repeated_key_counts),
        cmocka_unit_test(a_bad_header_is_refused_with_its_cause),
        cmocka_unit_test(a_published_run_has_its_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
