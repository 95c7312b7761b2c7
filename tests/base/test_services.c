/* Errors, memory, files, random numbers and threads. */
#include "support/check.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/random.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void a_prefix_says_where_a_failure_happened(void **state)
{
    (void)state;
    assert_fails(TK_FAIL(TKGCN_ERROR_FORMAT, "bad %.1f", 0.5), TKGCN_ERROR_FORMAT, "bad 0.5");
    tk_prefix_message("line %d", 3);
    assert_string_equal(tkgcn_error_message(), "line 3: bad 0.5");
}

static void an_overflowing_size_is_refused(void **state)
{
    (void)state;
    TK_SCOPED_ARENA(arena);
    assert_non_null(tk_arena_allocate(&arena, 0, 4));
    assert_null(tk_arena_allocate(&arena, SIZE_MAX / 2, 4));
    assert_null(tk_arena_allocate(&arena, 1, 4));
    assert_true(arena.failed);
}

static void reals_survive_text(void **state)
{
    (void)state;
    const double values[] = {0.1, 1.0 / 3, -2e-300, 51.85};
    char text[TK_REAL_TEXT_SIZE];
    double again = 0;
    for (size_t i = 0; i < TK_COUNT(values); i++) {
        tk_format_real(text, values[i]);
        assert_true(tk_parse_real(text, &again));
        assert_close(again, values[i], 0);
    }
    assert_string_equal(text, "51.85");
    assert_false(tk_parse_real("1,5", &again) || tk_parse_real("", &again) || tk_parse_real("nan", &again));
}

static void assert_contents(const char *path, const char *expected)
{
    char *contents = NULL;
    size_t size = 0;
    assert_ok(tk_file_read(path, 100, &contents, &size));
    assert_string_equal(contents, expected);
    tk_free(contents);
}

static void replacing_keeps_the_link_and_the_mode(void **state)
{
    (void)state;
    const char *path = scratch_file("target", "old", 3), *link = scratch_path("link");
    assert_int_equal(chmod(path, 0600) | symlink(path, link), 0);
    assert_ok(tk_file_replace(link, (tk_bytes[]){{"ne", 2}, {"w", 1}}, 2));
    assert_contents(path, "new");
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0600);
}

static void a_failed_write_keeps_the_old_file(void **state)
{
    (void)state;
    const char *path = scratch_file("kept", "old", 3);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    tkgcn_status status = tk_file_replace(path, &(tk_bytes){"too long", 8}, 1);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, TKGCN_ERROR_IO, "too large");
    assert_contents(path, "old");
}

static void reading_stops_at_the_limit(void **state)
{
    (void)state;
    char *contents = NULL;
    size_t size = 0;
    assert_fails(tk_file_read("/dev/zero", 9999, &contents, &size), TKGCN_ERROR_FORMAT, "9999 bytes");
    assert_fails(tk_file_read(scratch_path("none"), 9, &contents, &size), TKGCN_ERROR_IO, "No such file");
}

static void normal_draws_have_unit_variance(void **state)
{
    (void)state;
    tk_random random = tk_random_stream(1, "test", 0);
    double sum = 0, squares = 0;
    for (int i = 0; i < 40000; i++) {
        double draw = tk_random_normal(&random);
        sum += draw, squares += draw * draw;
    }
    assert_close(sum / 40000, 0, 0.02);
    assert_close(squares / 40000, 1, 0.03);
    assert_true(tk_random_stream(1, "test", 1).key != random.key);
}

static void mark_chunk(const void *job, tk_chunk chunk)
{
    for (size_t i = chunk.begin; i < chunk.end; i++)
        ((size_t *)job)[i] += chunk.index + 1;
}

static bool chunks_are_fixed(int32_t threads)
{
    size_t marks[50] = {0}, right = 0;
    tk_parallel_for(&(tkgcn_context){.threads = threads}, 50, 7, mark_chunk, marks);
    for (size_t i = 0; i < 50; i++)
        right += marks[i] == i / 7 + 1;
    return right == 50;
}

static void loops_run_alike_on_any_threads_and_after_a_fork(void **state)
{
    (void)state;
    assert_true(chunks_are_fixed(1) && chunks_are_fixed(3) && chunks_are_fixed(11));
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        _exit(!chunks_are_fixed(3));
    }
    int outcome = 1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_says_where_a_failure_happened),
        cmocka_unit_test(an_overflowing_size_is_refused),
        cmocka_unit_test(reals_survive_text),
        cmocka_unit_test(replacing_keeps_the_link_and_the_mode),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(normal_draws_have_unit_variance),
        cmocka_unit_test(loops_run_alike_on_any_threads_and_after_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
