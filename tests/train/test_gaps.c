/* Missing values in training and in prompts, and corrections of a forecast. */
#include "base/random.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

#define LINEAR "preset: dmd\ncodec.latent: 2\n"

enum { VALUES = FRAMES * FRAME };

static float *sheet_wave(void)
{
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    float *frames = wave_frames(graph, FRAMES + 1);
    tkgcn_graph_release(graph);
    return frames;
}

/* The wave, with `filler` in a fifth of its values. */
static float *holed_wave(float filler, uint8_t mask[VALUES])
{
    float *frames = sheet_wave();
    tk_random random = tk_random_stream(0, "gaps", 0);
    for (size_t i = 0; i < VALUES; i++)
        if (!(mask[i] = tk_random_below(&random, 5) > 0))
            frames[i] = filler;
    return frames;
}

static tkgcn_dataset *create_masked(const float *frames, const uint8_t *mask)
{
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(NULL, 0, NODES, CHANNELS, 2, &dataset));
    assert_ok(tkgcn_dataset_add_run(dataset, frames, mask, VALUES, NULL, 0, NULL, 0, 0));
    return dataset;
}

static tkgcn_model *fit_masked(const char *yaml, const float *frames, const uint8_t *mask)
{
    tkgcn_model *model = create_sheet_model(NULL, yaml);
    tkgcn_dataset *dataset = create_masked(frames, mask);
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    tkgcn_dataset_release(dataset);
    return model;
}

static tkgcn_forecaster *create_after(const tkgcn_model *model, const float *frames, size_t count)
{
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, count * FRAME));
    return forecaster;
}

static float *last_step(tkgcn_forecaster *forecaster)
{
    float *frame = next_frames(forecaster, FRAME);
    tkgcn_forecaster_release(forecaster);
    return frame;
}

static const char *const recipes[] = {
    "", "codec.loss: root\nstepper.loss: root", "codec.kind: identity\nstepper.loss: root",
    "preset: local\nstepper.loss: absolute", "preset: delay-kernel\nregression: {order: 2, stride: 1}"};

static void masked_values_have_no_effect_whatever_they_hold(void **state)
{
    (void)state;
    static const float fillers[] = {NAN, INFINITY, 1e30F};
    uint8_t mask[VALUES];
    for (size_t i = 0; i < TK_COUNT(recipes); i++) {
        tkgcn_model *expected = fit_masked(recipes[i], holed_wave(NAN, mask), NULL);
        for (size_t j = 0; j < TK_COUNT(fillers); j++) {
            tkgcn_model *model = fit_masked(recipes[i], holed_wave(fillers[j], mask), mask);
            assert_int_equal(hash_weights(model), hash_weights(expected));
            tkgcn_model_release(model);
        }
        tkgcn_model_release(expected);
    }
}

/* No loss can tell the head what to put there. */
static void a_value_that_is_never_observed_gets_no_gradient(void **state)
{
    (void)state;
    uint8_t mask[VALUES];
    for (size_t i = 0; i < VALUES; i++)
        mask[i] = i % FRAME != 5;
    tkgcn_model *model = fit_masked("codec.kind: identity", sheet_wave(), mask);
    tkgcn_dataset *dataset = create_masked(sheet_wave(), mask);
    assert_int_equal(tkgcn_dataset_missing_count(dataset), FRAMES);
    tkgcn_optimizer *optimizer = NULL;
    float *gradient = NULL;
    size_t length = 0;
    assert_ok(tkgcn_optimizer_create(model, dataset, 1, &optimizer));
    assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_gradient(optimizer, "transformer.head.bias", &gradient, &length));
    for (size_t i = 0; i < FRAME; i++)
        assert_int_equal(gradient[i] == 0, i == 5);
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static void a_silent_node_blank_frames_and_a_constant_or_absent_channel_give_finite_forecasts(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * TK_COUNT(recipes); i++) {
        float *frames = sheet_wave();
        for (size_t at = 0; at < VALUES; at++) {
            const bool is_missing = at % FRAME < CHANNELS || at / FRAME % 30 < 3;
            frames[at] = is_missing ? NAN : at % CHANNELS == 0 ? frames[at] : i % 2 ? NAN : 7;
        }
        tkgcn_model *model = fit_masked(recipes[i / 2], frames, NULL);
        const float *next = last_step(create_after(model, frames, FRAMES));
        for (size_t at = 0; at < FRAME; at++)
            assert_close(next[at], 0, 500);
        tkgcn_model_release(model);
    }
}

static void a_wave_with_a_fifth_missing_is_still_learned_forecast_and_analysed(void **state)
{
    (void)state;
    uint8_t mask[VALUES];
    const float *holed = holed_wave(NAN, mask);
    tkgcn_model *model = fit_masked(LINEAR, holed, NULL);
    double error = 0;
    assert_ok(tkgcn_metric_compute(TKGCN_METRIC_RELATIVE, last_step(create_after(model, holed, FRAMES)),
                                   sheet_wave() + VALUES, FRAME, &error));
    assert_close(error, 0, 0.05); /* persistence has 0.4 */
    tkgcn_spectrum *spectrum = NULL;
    double frequency = 0;
    assert_ok(tkgcn_spectrum_create(NULL, model, holed, VALUES, &spectrum));
    assert_ok(tkgcn_spectrum_get(spectrum, TKGCN_MODE_FREQUENCY, &frequency, 1));
    assert_close(1 / frequency, 2 * 13.7, 0.27);
    tkgcn_spectrum_release(spectrum);
    tkgcn_model_release(model);
}

static void a_run_with_nothing_known_or_an_unmasked_infinity_is_refused(void **state)
{
    (void)state;
    uint8_t mask[VALUES];
    const float *frames = holed_wave(INFINITY, mask);
    tkgcn_dataset *dataset = create_masked(frames, mask);
    assert_fails(tkgcn_dataset_add_run(dataset, frames, NULL, VALUES, NULL, 0, NULL, 0, 0),
                 TKGCN_ERROR_ARGUMENT, "infinity");
    assert_fails(tkgcn_dataset_add_run(dataset, frames, memset(mask, 0, VALUES), VALUES, NULL, 0, NULL, 0, 0),
                 TKGCN_ERROR_ARGUMENT, "every value");
    assert_int_equal(tkgcn_dataset_frame_count(dataset), FRAMES);
    tkgcn_dataset_release(dataset);
}

static void a_full_correction_is_the_same_as_observing_the_frame(void **state)
{
    (void)state;
    const float *frames = sheet_wave();
    for (size_t i = 0; i < TK_COUNT(recipes); i++) {
        tkgcn_model *model = create_fitted_model(NULL, recipes[i]);
        tkgcn_forecaster *forecaster = create_after(model, frames, FRAMES - 1);
        assert_ok(tkgcn_forecaster_advance(forecaster, 1));
        assert_ok(tkgcn_forecaster_correct(forecaster, frames + VALUES - FRAME, FRAME));
        assert_memory_equal(last_step(forecaster), last_step(create_after(model, frames, FRAMES)),
                            sizeof(float[FRAME]));
        tkgcn_model_release(model);
    }
}

static void an_empty_or_refused_correction_changes_nothing(void **state)
{
    (void)state;
    float frame[FRAME];
    for (size_t i = 0; i < FRAME; i++)
        frame[i] = NAN;
    tkgcn_model *model = create_fitted_model(NULL, "");
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_fails(tkgcn_forecaster_correct(forecaster, frame, FRAME), TKGCN_ERROR_STATE, "no frame");
    assert_ok(tkgcn_forecaster_observe(forecaster, sheet_wave(), PROMPT));
    assert_ok(tkgcn_forecaster_correct(forecaster, frame, FRAME));
    assert_fails(tkgcn_forecaster_correct(forecaster, frame, FRAME - 1), TKGCN_ERROR_SHAPE, "frame");
    frame[3] = INFINITY;
    assert_fails(tkgcn_forecaster_correct(forecaster, frame, FRAME), TKGCN_ERROR_ARGUMENT,
                 "node 1, channel 1");
    assert_memory_equal(last_step(forecaster), last_step(create_prompted(model)), sizeof(float[FRAME]));
    tkgcn_model_release(model);
}

/* The forecast is a frame late. The identity codec cannot spread what is observed, so only the shift does. */
static void a_partial_correction_also_moves_the_unobserved_nodes(void **state)
{
    (void)state;
    const float *frames = sheet_wave(), *late = frames + (size_t)9 * FRAME, *truth = late + FRAME;
    float observed[FRAME], corrected[FRAME];
    for (size_t i = 0; i < FRAME; i++)
        observed[i] = i / CHANNELS % 5 == 0 ? truth[i] : NAN;
    tkgcn_model *model = create_fitted_model(NULL, "preset: persistence\nscaling: standard");
    tkgcn_forecaster *forecaster = create_after(model, late - FRAME, 1);
    assert_ok(tkgcn_forecaster_observe(forecaster, late, FRAME));
    assert_ok(tkgcn_forecaster_correct(forecaster, observed, FRAME));
    assert_ok(tkgcn_forecaster_decode(forecaster, NULL, 0, corrected, FRAME));
    double before = 0, after = 0;
    for (size_t i = 0; i < FRAME; i += CHANNELS)
        if (isnan(observed[i]))
            before += pow(late[i] - truth[i], 2), after += pow(corrected[i] - truth[i], 2);
        else
            assert_close(corrected[i], truth[i], 1e-4);
    assert_true(after < 0.5 * before);
    tkgcn_forecaster_release(forecaster);
    tkgcn_model_release(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_values_have_no_effect_whatever_they_hold),
        cmocka_unit_test(a_value_that_is_never_observed_gets_no_gradient),
        cmocka_unit_test(a_silent_node_blank_frames_and_a_constant_or_absent_channel_give_finite_forecasts),
        cmocka_unit_test(a_wave_with_a_fifth_missing_is_still_learned_forecast_and_analysed),
        cmocka_unit_test(a_run_with_nothing_known_or_an_unmasked_infinity_is_refused),
        cmocka_unit_test(a_full_correction_is_the_same_as_observing_the_frame),
        cmocka_unit_test(an_empty_or_refused_correction_changes_nothing),
        cmocka_unit_test(a_partial_correction_also_moves_the_unobserved_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
