/* Training that goes on from earlier training: resuming, fine-tuning and deriving. */
#include "support/presets.h"

#include <string.h>

typedef struct {
    int64_t calls, last_call;
} countdown;

static int32_t count_down(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage, (void)step, (void)step_count, (void)loss;
    countdown *c = user;
    return ++c->calls == c->last_call;
}

static void check_resuming(const char *preset, const char *yaml)
{
    tkgcn_dataset *dataset = create_dataset(wave_series(1), SERIES_FRAMES);
    tkgcn_model *unbroken = create_preset_model(preset, yaml);
    countdown whole = {0};
    assert_ok(tkgcn_model_fit(unbroken, dataset, count_down, &whole));
    assert_true(whole.calls > 1);
    const uint64_t weights = hash_weights(unbroken), forecast = hash_forecast(unbroken);
    for (int64_t last = 1; last <= whole.calls; last++) {
        tkgcn_model *models[2] = {create_preset_model(preset, yaml)};
        countdown cancelled = {.last_call = last};
        assert_fails(tkgcn_model_fit(models[0], dataset, count_down, &cancelled), TKGCN_CANCELLED,
                     "cancelled");
        assert_int_equal(cancelled.calls, last);
        assert_false(tkgcn_model_is_finished(models[0]));
        models[1] = reload(models[0]);
        for (size_t i = 0; i < 2; i++) {
            assert_ok(tkgcn_model_fit(models[i], dataset, NULL, NULL));
            assert_int_equal(hash_weights(models[i]), weights);
            assert_int_equal(hash_forecast(models[i]), forecast);
            tkgcn_model_release(models[i]);
        }
    }
    tkgcn_model_release(unbroken);
    tkgcn_dataset_release(dataset);
}

#define FEW_CANDIDATES "regression: {order: [2, 3], stride: 1, modes: 4, skip: 0, ridge: 1e-5}\n"

static void tkgcn_resumes_from_any_callback(void **state)
{
    (void)state;
    check_resuming("tkgcn", FEW_CANDIDATES);
}

/* The rate is so high that the best weights are not the last, and patience ends. */
static void lstm_resumes_within_its_search_and_its_early_stopping(void **state)
{
    (void)state;
    check_resuming("lstm", "{stepper: {steps: 12, rate: 1}, validation: {interval: 2, patience: 2}}");
}

static void auto_resumes_before_and_after_its_choice(void **state)
{
    (void)state;
    check_resuming("auto", FEW_CANDIDATES);
}

static void fine_tuning_learns_a_faster_wave(void **state)
{
    (void)state;
    static const char *const presets[] = {"tkgcn", "paper", "dmd", "delay-kernel"};
    const float *slow = wave_series(1), *fast = wave_series(2);
    for (size_t i = 0; i < TK_COUNT(presets); i++) {
        tkgcn_model *first = create_fitted_preset(
            presets[i],
            "{codec: {batch: 16, steps: 300, rate: 0.02}, stepper: {batch: 8, steps: 800, rate: 0.01}}",
            slow);
        tkgcn_model *model = reload(first);
        assert_true(future_error(model, fast) > 30);
        assert_ok(fit_frames(model, fast, SERIES_FRAMES));
        assert_close(future_error(model, fast), 0, 8);
        tkgcn_model_release(first);
        tkgcn_model_release(model);
    }
}

static tkgcn_status derive(const tkgcn_model *model, const char *preset, const char *yaml,
                           tkgcn_model **derived)
{
    tkgcn_config *config = create_preset_config(preset, yaml);
    tkgcn_status status = tkgcn_model_derive(model, config, derived);
    tkgcn_config_release(config);
    return status;
}

static bool share_weight(const tkgcn_model *a, const tkgcn_model *b, const char *name)
{
    size_t length = 0;
    const float *first = copy_weight(a, name, &length), *second = copy_weight(b, name, &length);
    return memcmp(first, second, length * sizeof(float)) == 0;
}

static void a_derived_model_equals_one_that_trained_the_same_codec_itself(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"paper", "lstm"}, {"lstm", "koopman"}, {"koopman", "paper"}, {"dmd", "var"}};
    const float *series = wave_series(1);
    for (size_t i = 0; i < TK_COUNT(pairs); i++) {
        tkgcn_model *source = create_fitted_preset(pairs[i][0], "", series), *derived = NULL,
                    *direct = create_fitted_preset(pairs[i][1], "", series);
        const uint64_t before = hash_weights(source);
        assert_ok(derive(source, pairs[i][1], "codec.steps: 0", &derived));
        assert_false(tkgcn_model_is_trained(derived));
        assert_ok(fit_frames(derived, series, SERIES_FRAMES));
        assert_int_equal(hash_weights(derived), hash_weights(direct));
        assert_int_equal(hash_weights(source), before);
        tkgcn_model_release(source);
        tkgcn_model_release(derived);
        tkgcn_model_release(direct);
    }
}

static void a_frozen_codec_and_the_same_stepper_carry_over_to_new_frames(void **state)
{
    (void)state;
    static const char *const codec[] = {"frame.offset", "frame.scale", "pod.basis", "pod.mean",
                                        "decoder.head.weight"};
    tkgcn_model *source = create_fitted_preset("tkgcn", "", wave_series(1)), *derived = NULL;
    assert_ok(derive(source, "tkgcn", "codec.steps: 0", &derived));
    assert_true(share_weight(source, derived, "transformer.head.weight"));
    assert_ok(fit_frames(derived, wave_series(2), SERIES_FRAMES));
    for (size_t i = 0; i < TK_COUNT(codec); i++)
        assert_true(share_weight(source, derived, codec[i]));
    assert_false(share_weight(source, derived, "transformer.head.weight"));
    tkgcn_model_release(source);
    tkgcn_model_release(derived);
}

static void deriving_refuses_another_codec_and_names_the_key(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"dmd", "", "codec.kind"},
                                           {"paper", "codec.latent: 8", "codec.latent"},
                                           {"paper", "codec.channels: [4, 4]", "codec.channels"},
                                           {"paper", "scaling: range", "scaling"}};
    tkgcn_model *source = create_preset_model("paper", "");
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tkgcn_model *derived = source;
        assert_fails(derive(source, cases[i][0], cases[i][1], &derived), TKGCN_ERROR_CONFIG, cases[i][2]);
        assert_null(derived);
    }
    tkgcn_model_release(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tkgcn_resumes_from_any_callback),
        cmocka_unit_test(lstm_resumes_within_its_search_and_its_early_stopping),
        cmocka_unit_test(auto_resumes_before_and_after_its_choice),
        cmocka_unit_test(fine_tuning_learns_a_faster_wave),
        cmocka_unit_test(a_derived_model_equals_one_that_trained_the_same_codec_itself),
        cmocka_unit_test(a_frozen_codec_and_the_same_stepper_carry_over_to_new_frames),
        cmocka_unit_test(deriving_refuses_another_codec_and_names_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
