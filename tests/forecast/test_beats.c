/* Errors in activation time and action-potential duration. */
#include "support/check.h"

#include <math.h>

enum {
    FRAMES = 200,
    MEASURES = TKGCN_BEATS_DURATION_BIAS + 1,
};

static const double rest = -85, peak = 40, time_step = 2;

typedef struct {
    float voltage[FRAMES];
} trace;

/* Beats in millivolts that rise for 4 frames around each start, and fall for 10 frames to 90% repolarization
 * `duration` frames after it. The list ends with NaN. */
static trace beats_at(const double *starts, double duration)
{
    trace made;
    for (int frame = 0; frame < FRAMES; frame++) {
        double level = 0;
        for (const double *start = starts; !isnan(*start); start++)
            level = fmax(level, fmin(0.5 + (frame - *start) / 4, 0.1 + (*start + duration - frame) / 12));
        made.voltage[frame] = (float)(rest + (peak - rest) * fmin(level, 1));
    }
    return made;
}

#define BEATS(duration, ...) beats_at((const double[]){__VA_ARGS__, NAN}, (duration))

/* In the order of tkgcn_beat_measure. */
static void assert_measures(trace forecast, trace truth, const double expected[MEASURES])
{
    tkgcn_beat_score *score = NULL;
    assert_ok(tkgcn_beat_score_create(1, time_step, rest, peak, 0.9, &score));
    assert_ok(tkgcn_beat_score_add(score, forecast.voltage, truth.voltage, FRAMES));
    for (int measure = 0; measure < MEASURES; measure++) {
        double value = 0;
        assert_ok(tkgcn_beat_score_get(score, (tkgcn_beat_measure)measure, &value));
        if (isnan(expected[measure]))
            assert_true(isnan(value));
        else
            assert_close(value, expected[measure], 1e-5);
    }
    tkgcn_beat_score_release(score);
}

static void crossings_are_interpolated_in_the_time_unit(void **state)
{
    (void)state;
    assert_measures(BEATS(23.5, 10.55, 69.5, 130.3), BEATS(25, 10.3, 70.5, 130.3),
                    (double[]){3, 0, 0, 2.5 / 3, -0.5, 3, 3, -3});
}

static void a_missed_beat_does_not_shift_the_later_ones(void **state)
{
    (void)state;
    assert_measures(BEATS(20, 11, 111, 145), BEATS(20, 10, 60, 110), (double[]){2, 1, 1, 2, 2, 2, 0, 0});
    assert_measures(BEATS(20, 150), BEATS(20, 10), (double[]){0, 1, 1, NAN, NAN, 0, NAN, NAN});
}

static void of_two_beats_under_a_long_one_the_nearer_matches(void **state)
{
    (void)state;
    assert_measures(BEATS(20, 22, 52), BEATS(60, 39), (double[]){1, 0, 1, 26, 26, 1, 80, -80});
}

static void a_notch_is_no_new_beat(void **state)
{
    (void)state;
    trace notched = BEATS(40, 10);
    notched.voltage[16] = -40;
    assert_measures(notched, BEATS(40, 10), (double[]){1, 0, 0, 0, 0, 1, 0, 0});
}

static void what_the_truth_does_not_show_is_left_out(void **state)
{
    (void)state;
    trace truth = BEATS(20, -1, 60, 120, 190);
    for (int frame = 58; frame < 62; frame++)
        truth.voltage[frame] = NAN;
    assert_measures(BEATS(20, 2, 63, 121, 191), truth, (double[]){2, 0, 0, 2, 2, 1, 0, 0});
}

static void levels_ignore_quiet_and_missing_nodes(void **state)
{
    (void)state;
    const float truth[] = {-85, -60, NAN, NAN, -60, NAN, 40, -60, NAN};
    double low = 0, high = 0;
    assert_ok(tkgcn_beat_levels(truth, 9, 3, &low, &high));
    assert_close(low, rest, 0);
    assert_close(high, peak, 0);
    assert_fails(tkgcn_beat_levels(truth, 6, 3, &low, &high), TKGCN_ERROR_ARGUMENT, "no beats");
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    tkgcn_beat_score *score = NULL;
    assert_fails(tkgcn_beat_score_create(2, 0, 0, 1, 0.9, &score), TKGCN_ERROR_ARGUMENT, "time step is 0");
    assert_fails(tkgcn_beat_score_create(2, 1, 1, 1, 0.9, &score), TKGCN_ERROR_ARGUMENT, "above the rest");
    assert_fails(tkgcn_beat_score_create(2, 1, 0, 1, 90, &score), TKGCN_ERROR_ARGUMENT, "is 90");
    assert_ok(tkgcn_beat_score_create(2, 1, 0, 1, 0.9, &score));
    const float good[] = {0, 0, 0}, bad[] = {0, NAN};
    assert_fails(tkgcn_beat_score_add(score, good, good, 3), TKGCN_ERROR_SHAPE, "3 values");
    assert_fails(tkgcn_beat_score_add(score, bad, good, 2), TKGCN_ERROR_ARGUMENT, "value 1");
    assert_fails(tkgcn_beat_score_get(score, (tkgcn_beat_measure)MEASURES, &(double){0}),
                 TKGCN_ERROR_ARGUMENT, "8");
    tkgcn_beat_score_release(score);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossings_are_interpolated_in_the_time_unit),
        cmocka_unit_test(a_missed_beat_does_not_shift_the_later_ones),
        cmocka_unit_test(of_two_beats_under_a_long_one_the_nearer_matches),
        cmocka_unit_test(a_notch_is_no_new_beat),
        cmocka_unit_test(what_the_truth_does_not_show_is_left_out),
        cmocka_unit_test(levels_ignore_quiet_and_missing_nodes),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
