/* The preset `auto`. */
#include "support/presets.h"

#include <math.h>
#include <string.h>

static void check_choice(const char *yaml, const float *series, const char *expected)
{
    tkgcn_model *model = create_fitted_preset("auto", yaml, series),
                *direct = create_fitted_preset(expected, yaml, series);
    assert_string_equal(setting_of(model, "preset"), expected);
    assert_int_equal(hash_weights(model), hash_weights(direct));
    tkgcn_model_release(model);
    tkgcn_model_release(direct);
}

/* Random frames that come again after `period`. */
static float *repeated_noise(size_t period)
{
    float *frames = random_floats((size_t)SERIES_FRAMES * FRAME);
    for (size_t i = period * FRAME; i < (size_t)SERIES_FRAMES * FRAME; i++)
        frames[i] = frames[i - period * FRAME];
    return frames;
}

static void the_choice_suits_the_series_and_is_trained_on_all_of_it(void **state)
{
    (void)state;
    check_choice("", repeated_noise(1), "persistence");
    check_choice("", repeated_noise(17), "replay");
    float *growing = wave_series(1); /* linear dynamics that leave the states seen so far */
    for (size_t frame = 0; frame < SERIES_FRAMES; frame++)
        for (size_t i = 0; i < FRAME; i++)
            growing[frame * FRAME + i] *= powf(1.02F, (float)frame);
    check_choice("", growing, "delay-dmd");
}

static void with_no_time_the_first_preset_that_works_is_kept(void **state)
{
    (void)state;
    check_choice("auto.seconds: 0", wave_series(1), "persistence");
    check_choice("{auto.seconds: 0, period: 13.7}", wave_series(1), "delay-dmd");
}

static int32_t count_choices(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)step, (void)step_count;
    size_t *counts = user;
    if (strcmp(stage, "choice") == 0)
        counts[isfinite(loss) != 0]++;
    return 0;
}

/* The network's steps would take days. */
static void a_trial_is_abandoned_when_time_runs_out(void **state)
{
    (void)state;
    tkgcn_model *model = create_preset_model("auto", "{auto.seconds: 1, codec.steps: 1e9}");
    tkgcn_dataset *dataset = create_dataset(wave_series(1), SERIES_FRAMES);
    size_t counts[2] = {0}; /* of trials that were lost, and that were scored */
    assert_ok(tkgcn_model_fit(model, dataset, count_choices, counts));
    assert_true(tkgcn_model_is_finished(model));
    assert_true(counts[1] > 0);
    assert_string_not_equal(setting_of(model, "preset"), "tkgcn");
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

/* Also those that restate a default, and also after saving. */
static void the_users_keys_reach_the_chosen_preset(void **state)
{
    (void)state;
    tkgcn_model *models[2] = {
        create_preset_model("auto", "{seed: 9, codec.latent: 64, regression.order: 1}")};
    models[1] = reload(models[0]);
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fit_frames(models[i], wave_series(1), SERIES_FRAMES));
        assert_string_equal(setting_of(models[i], "seed"), "9");
        assert_string_equal(setting_of(models[i], "codec.latent"), "64");
        assert_string_equal(setting_of(models[i], "regression.order"), "[1]");
        assert_string_equal(setting_of(models[i], "auto.enabled"), "false");
        tkgcn_model_release(models[i]);
    }
}

static void there_is_no_choice_without_validation_frames(void **state)
{
    (void)state;
    tkgcn_model *model = create_preset_model("auto", "validation.frames: 0");
    assert_fails(fit_frames(model, wave_series(1), SERIES_FRAMES), TKGCN_ERROR_CONFIG, "validation.frames");
    assert_string_equal(setting_of(model, "preset"), "auto");
    tkgcn_model_release(model);
}

static void an_optimizer_makes_the_choice_too(void **state)
{
    (void)state;
    tkgcn_model *model = create_preset_model("auto", "");
    tkgcn_dataset *dataset = create_dataset(repeated_noise(17), SERIES_FRAMES);
    tkgcn_optimizer *optimizer = NULL;
    assert_ok(tkgcn_optimizer_create(model, dataset, 0, &optimizer));
    assert_string_equal(setting_of(model, "preset"), "replay");
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static void it_is_an_error_if_no_preset_works(void **state)
{
    (void)state;
    tkgcn_model *model = create_preset_model("auto", "{period: 13.7, regression.order: 9, codec.kind: pod}");
    assert_fails(fit_frames(model, wave_series(1), 5), TKGCN_ERROR_SHAPE, "no preset");
    tkgcn_model_release(model);
}

static void a_listing_of_every_key_chooses_as_the_keys_that_it_came_from(void **state)
{
    (void)state;
    const size_t capacity = 1 << 14;
    char *listing = guarded_memory(capacity);
    tkgcn_config *config = create_preset_config("auto", "");
    assert_ok(tkgcn_config_get(config, NULL, listing, capacity, NULL));
    tkgcn_model *listed = create_fitted_preset("auto", listing, wave_series(1)),
                *plain = create_fitted_preset("auto", "", wave_series(1));
    assert_int_equal(hash_weights(listed), hash_weights(plain));
    tkgcn_config_release(config);
    tkgcn_model_release(listed);
    tkgcn_model_release(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_choice_suits_the_series_and_is_trained_on_all_of_it),
        cmocka_unit_test(with_no_time_the_first_preset_that_works_is_kept),
        cmocka_unit_test(a_trial_is_abandoned_when_time_runs_out),
        cmocka_unit_test(the_users_keys_reach_the_chosen_preset),
        cmocka_unit_test(there_is_no_choice_without_validation_frames),
        cmocka_unit_test(an_optimizer_makes_the_choice_too),
        cmocka_unit_test(it_is_an_error_if_no_preset_works),
        cmocka_unit_test(a_listing_of_every_key_chooses_as_the_keys_that_it_came_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
