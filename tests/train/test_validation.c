/* Validation roll-outs, and the search and the early stopping that rest on them. */
#include "support/presets.h"
#include "train/validation.h"

#include <math.h>
#include <string.h>

enum { MOST_SCORES = 64, UNHELD = SERIES_FRAMES * 3 / 4 };

static double validation_error(const tkgcn_model *model, const tkgcn_dataset *dataset)
{
    TK_FLOAT_SCOPE;
    double error = NAN;
    assert_ok(tk_validate(model, dataset, UNHELD, &error));
    return error;
}

/* The two channels of each node turn by a quarter per frame. With K = I, the squared distances over a turn
 * are 2, 4, 2 and 0 for two values whose variance is 1/2. */
static void quarter_turns_score_zero_with_the_true_operator_and_two_with_the_identity(void **state)
{
    (void)state;
    static const float circle[] = {1, 0, -1, 0};
    float *frames = wave_series(1);
    for (size_t i = 0; i < (size_t)SERIES_FRAMES * FRAME; i++)
        frames[i] = circle[(i / FRAME + 3 * (i % CHANNELS)) % 4];
    tkgcn_dataset *dataset = create_dataset(frames, SERIES_FRAMES);
    tkgcn_model *model =
        create_preset_model("dmd", "{codec.kind: identity, regression.modes: 70, validation.horizon: 8}");
    float(*turn)[FRAME] = guarded_memory(FRAME * sizeof *turn),
    (*identity)[FRAME] = guarded_memory(FRAME * sizeof *identity);
    for (size_t i = 0; i < FRAME; i++) {
        turn[i][i ^ 1] = i % CHANNELS ? -1 : 1;
        identity[i][i] = 1;
    }
    assert_ok(tkgcn_model_set_weight(model, "regression.weight", *turn, (size_t)FRAME * FRAME));
    assert_close(validation_error(model, dataset), 0, 0);
    assert_ok(tkgcn_model_set_weight(model, "regression.weight", *identity, (size_t)FRAME * FRAME));
    assert_close(validation_error(model, dataset), 2, 1e-6);
    for (size_t i = 0; i < FRAME; i++)
        identity[i][i] = 1e30F;
    assert_ok(tkgcn_model_set_weight(model, "regression.weight", *identity, (size_t)FRAME * FRAME));
    assert_true(isinf(validation_error(model, dataset)));
    tkgcn_model_release(model);
    tkgcn_dataset_release(dataset);
}

typedef struct {
    size_t count;
    double errors[MOST_SCORES];
} search_log;

static int32_t log_search(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)step, (void)step_count;
    search_log *log = user;
    if (strcmp(stage, "search") == 0 && log->count < MOST_SCORES)
        log->errors[log->count++] = loss;
    return 0;
}

static search_log search(tkgcn_model *model, const float *series)
{
    search_log log = {0};
    tkgcn_dataset *dataset = create_dataset(series, SERIES_FRAMES);
    assert_ok(tkgcn_model_fit(model, dataset, log_search, &log));
    tkgcn_dataset_release(dataset);
    return log;
}

/* One mode of a travelling wave is a sine, which needs two delays. */
#define ONE_MODE "regression: {modes: 1, skip: 0}\n"

static void the_search_pins_the_best_combination_and_refits_on_every_frame(void **state)
{
    (void)state;
    const float *series = wave_series(1);
    tkgcn_model *model = create_preset_model("var", ONE_MODE
                                             "regression.order: [1, 2]\nregression.ridge: [10, 1e-9, 1]"),
                *told = create_fitted_preset("var", ONE_MODE "regression.order: 2\nregression.ridge: 1e-9",
                                             series);
    assert_int_equal(search(model, series).count, 6);
    assert_string_equal(setting_of(model, "regression.order"), "[2]");
    assert_string_equal(setting_of(model, "regression.ridge"), setting_of(told, "regression.ridge"));
    assert_int_equal(hash_weights(model), hash_weights(told));

    tkgcn_model *loaded = reload(model);
    assert_int_equal(search(loaded, series).count, 0);
    assert_int_equal(hash_weights(loaded), hash_weights(told));
    tkgcn_model_release(model);
    tkgcn_model_release(told);
    tkgcn_model_release(loaded);
}

static void check_choice(const char *preset, const char *yaml, const char *key, const char *expected)
{
    tkgcn_model *model = create_fitted_preset(preset, yaml, wave_series(1));
    assert_string_equal(setting_of(model, key), expected);
    tkgcn_model_release(model);
}

static void the_first_candidate_stays_within_the_margin_or_without_validation(void **state)
{
    (void)state;
    check_choice("dmd", "regression.ridge: [100, 10]", "regression.ridge", "[10]");
    check_choice("dmd", "{regression.ridge: [100, 10], validation.margin: 0.5}", "regression.ridge", "[100]");
    check_choice("dmd", "{regression.ridge: [100, 1e-6], validation.frames: 0}", "regression.ridge", "[100]");
}

static void a_candidate_that_the_frames_are_too_few_for_loses(void **state)
{
    (void)state;
    check_choice("var", "regression: {order: 2, stride: [100, 3, 500]}", "regression.stride", "[3]");
}

static void the_noise_is_chosen_by_training_with_each(void **state)
{
    (void)state;
    check_choice("lstm", "{codec.kind: pod, stepper: {noise: [50, 0], steps: 300, rate: 0.02}}",
                 "stepper.noise", "[0]");
}

static void too_many_combinations_are_refused(void **state)
{
    (void)state;
    tkgcn_model *model =
        create_preset_model("var", "regression.order: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n"
                                   "regression.stride: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n"
                                   "regression.modes: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]");
    assert_fails(fit_frames(model, wave_series(1), SERIES_FRAMES), TKGCN_ERROR_CONFIG, "10000 combinations");
    tkgcn_model_release(model);
}

typedef struct {
    const tkgcn_model *model;
    const tkgcn_dataset *dataset;
    int64_t last_step, best_step;
    double best;
    uint64_t best_weights;
} stopping_log;

enum { INTERVAL = 4 };

static int32_t log_scores(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage, (void)step_count, (void)loss;
    stopping_log *log = user;
    log->last_step = step;
    const double error = step % INTERVAL ? INFINITY : validation_error(log->model, log->dataset);
    if (error < log->best)
        log->best = error, log->best_step = step, log->best_weights = hash_weights(log->model);
    return 0;
}

/* The wave stands still in the held-out frames, so learning it comes to hurt. */
static stopping_log stop_early(double patience)
{
    float *frames = wave_series(1);
    for (size_t i = (size_t)UNHELD * FRAME; i < (size_t)SERIES_FRAMES * FRAME; i++)
        frames[i] = frames[i - FRAME];
    char yaml[128];
    tk_format(yaml, sizeof yaml,
              "{codec.kind: pod, stepper: {noise: 0, steps: 200}, validation: {interval: %d, patience: %g}}",
              INTERVAL, patience);
    tkgcn_model *model = create_preset_model("lstm", yaml);
    tkgcn_dataset *dataset = create_dataset(frames, SERIES_FRAMES);
    stopping_log log = {model, dataset, .best = INFINITY};
    assert_ok(tkgcn_model_fit(model, dataset, log_scores, &log));
    assert_true(tkgcn_model_is_finished(model));
    assert_int_equal(hash_weights(model), log.best_weights);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
    return log;
}

static void early_stopping_keeps_the_best_weights_and_stops_when_patience_ends(void **state)
{
    (void)state;
    const stopping_log patient = stop_early(0), impatient = stop_early(3);
    assert_int_equal(patient.last_step, 200);
    assert_true(patient.best_step < 150);
    assert_int_equal(impatient.last_step, impatient.best_step + (int64_t)3 * INTERVAL);
}

/* Nothing forecasts noise, but a kernel regression that had been fitted on those frames would recall them. */
static void no_trial_is_fitted_on_the_frames_that_score_it(void **state)
{
    (void)state;
    static const char *const recipes[] = {
        "codec.kind: identity",
        "codec.kind: identity\nregression: {order: 1, stride: 1, ridge: 1e-8, sharpness: 10}\n"
        "stepper: {kind: lstm, share: 0, noise: [0, 1]}\nvalidation.interval: 1",
    };
    for (size_t i = 0; i < TK_COUNT(recipes); i++) {
        tkgcn_model *model = create_preset_model("delay-kernel", recipes[i]);
        const search_log log = search(model, random_floats((size_t)SERIES_FRAMES * FRAME));
        assert_true(log.count > 1);
        for (size_t trial = 0; trial < log.count; trial++)
            assert_true(log.errors[trial] > 0.9);
        tkgcn_model_release(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quarter_turns_score_zero_with_the_true_operator_and_two_with_the_identity),
        cmocka_unit_test(the_search_pins_the_best_combination_and_refits_on_every_frame),
        cmocka_unit_test(the_first_candidate_stays_within_the_margin_or_without_validation),
        cmocka_unit_test(a_candidate_that_the_frames_are_too_few_for_loses),
        cmocka_unit_test(the_noise_is_chosen_by_training_with_each),
        cmocka_unit_test(too_many_combinations_are_refused),
        cmocka_unit_test(early_stopping_keeps_the_best_weights_and_stops_when_patience_ends),
        cmocka_unit_test(no_trial_is_fitted_on_the_frames_that_score_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
