/* What holds for every preset in the table. */
#include "support/presets.h"

#include <math.h>
#include <string.h>

/* The largest error in millivolts. The wave's deviation is 44. */
static double allowed_error(const char *preset)
{
    static const char *const exact[] = {"auto", "dmd", "var", "delay-dmd", "delay-kernel", "tkgcn"};
    for (size_t i = 0; i < TK_COUNT(exact); i++)
        if (strcmp(preset, exact[i]) == 0)
            return 0.01;
    return 8;
}

static void each_forecasts_a_wave_far_better_than_persistence(void **state)
{
    (void)state;
    const float *series = wave_series(1);
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_model *model = create_fitted_preset(preset->name,
                                                  "codec: {batch: 16, steps: 400, rate: 0.02}\n"
                                                  "stepper: {batch: 8, steps: 800, rate: 0.01}",
                                                  series);
        const double error = future_error(model, series);
        print_message("%s: %.3g mV\n", preset->name, error);
        if (strcmp(preset->name, "persistence") == 0)
            assert_true(error > 60);
        else
            assert_close(error, 0, allowed_error(preset->name));
        tkgcn_model_release(model);
    }
}

static void persistence_and_replay_repeat_frames_exactly(void **state)
{
    (void)state;
    const float *series = wave_series(1);
    static const struct {
        const char *preset, *yaml;
        size_t period;
    } cases[] = {{"persistence", "", 1},
                 {"replay", "", 41}, /* three periods of 13.7 */
                 {"replay", "replay.longest: 20", 14},
                 {"replay", "replay.period: 5", 5}};
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tkgcn_model *model = create_fitted_preset(cases[i].preset, cases[i].yaml, series);
        const size_t period = cases[i].period;
        assert_int_equal(tkgcn_model_shortest_prompt(model), period);
        const float *forecast = forecast_from(model, series, SERIES_FRAMES);
        for (size_t step = 0; step < FUTURE_FRAMES; step++)
            assert_memory_equal(forecast + step * FRAME,
                                series + (SERIES_FRAMES - period + step % period) * FRAME,
                                FRAME * sizeof(float));
        tkgcn_model_release(model);
    }
}

static void each_loads_to_the_same_bits(void **state)
{
    (void)state;
    const float *series = wave_series(1);
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_model *model = create_fitted_preset(preset->name, "", series), *loaded = reload(model);
        assert_true(tkgcn_model_is_finished(loaded));
        assert_int_equal(hash_weights(loaded), hash_weights(model));
        assert_int_equal(hash_forecast(loaded), hash_forecast(model));
        tkgcn_model_release(model);
        tkgcn_model_release(loaded);
    }
}

/* The sizes cut POD's products, the regressions and the LSTM's batch into several chunks. The noise gives the
 * frames full rank. */
static void threads_change_no_bit_of_any(void **state)
{
    (void)state;
    const size_t frame_count = 420, nodes = (size_t)11 * 10, length = frame_count * nodes * CHANNELS;
    tkgcn_graph *graph = create_sheet(11, 10);
    float *frames = wave_frames(graph, frame_count);
    const float *noise = random_floats(length);
    for (size_t i = 0; i < length; i++)
        frames[i] += 0.1F * noise[i];
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, length, nodes, CHANNELS, 1, &dataset));
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_config *config = create_preset_config(
            preset->name, "{codec.latent: 200, stepper.batch: 20, validation: {origins: 1, horizon: 9},"
                          "regression: {order: 2, stride: 1, modes: 200, skip: 0, ridge: [1e-3, 1e-1]}}");
        uint64_t hashes[2][2];
        for (int32_t i = 0; i < 2; i++) {
            tkgcn_model *model = NULL;
            assert_ok(tkgcn_model_create(&(tkgcn_context){1 + 2 * i, tkgcn_context_isa(NULL)}, graph,
                                         CHANNELS, config, &model));
            assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
            hashes[i][0] = hash_weights(model), hashes[i][1] = hash_forecast(model);
            tkgcn_model_release(model);
        }
        assert_memory_equal(hashes[0], hashes[1], sizeof hashes[0]);
        tkgcn_config_release(config);
    }
    tkgcn_dataset_release(dataset);
    tkgcn_graph_release(graph);
}

/* The dataset is a slice of an array whose other frames differ between the two fits. */
static void frames_outside_the_dataset_change_no_bit(void **state)
{
    (void)state;
    const size_t begin = (size_t)10 * FRAME, end = begin + (size_t)SERIES_FRAMES * FRAME;
    float *series[] = {wave_series(1), wave_series(1)};
    for (size_t i = 0; i < end + begin; i++)
        series[1][i] += i < begin || i >= end ? 1e6F : 0;
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_model *clean = create_fitted_preset(preset->name, "", series[0] + begin),
                    *spoiled = create_fitted_preset(preset->name, "", series[1] + begin);
        assert_int_equal(hash_weights(spoiled), hash_weights(clean));
        tkgcn_model_release(clean);
        tkgcn_model_release(spoiled);
    }
}

/* Returns whether the model trained. A forecast that is not finite fails in forecast_from(). */
static bool trains_or_says_why(const char *preset, const float *frames, size_t frame_count)
{
    tkgcn_model *model = create_preset_model(preset, "");
    const tkgcn_status status = fit_frames(model, frames, frame_count);
    if (status == TKGCN_OK)
        forecast_from(model, frames, frame_count);
    else
        assert_fails(status, TKGCN_ERROR_SHAPE, "needs at least");
    assert_int_equal(tkgcn_model_is_trained(model), status == TKGCN_OK);
    tkgcn_model_release(model);
    return status == TKGCN_OK;
}

static void few_frames_are_enough_or_are_refused_by_name(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 2, 3, 4, 5, 7, 8, 32, 33};
    const float *series = wave_series(1);
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        bool trained = false;
        for (size_t i = 0; i < TK_COUNT(counts); i++) {
            const bool trains = trains_or_says_why(preset->name, series, counts[i]);
            assert_true(trains || !trained);
            trained = trains;
        }
        assert_true(trained);
    }
}

static void a_constant_series_stays_constant(void **state)
{
    (void)state;
    float *series = wave_series(1);
    for (size_t i = 0; i < (size_t)(SERIES_FRAMES + FUTURE_FRAMES) * FRAME; i++)
        series[i] = i % CHANNELS ? 0 : -85.1F;
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_model *model = create_fitted_preset(preset->name, "", series);
        /* A network that has taken three steps is off by about the scaler's unit, which is 1. */
        assert_close(future_error(model, series), 0, allowed_error(preset->name) < 1 ? 1e-2 : 2);
        tkgcn_model_release(model);
    }
}

static void each_trains_on_one_value_per_frame(void **state)
{
    (void)state;
    float *values = random_floats(SERIES_FRAMES);
    tkgcn_graph *graph = NULL;
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_graph_create_from_edges((double[3]){0}, 3, NULL, 0, &graph));
    assert_ok(tkgcn_dataset_create(values, SERIES_FRAMES, 1, 1, 1, &dataset));
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_config *config = create_preset_config(preset->name, "");
        tkgcn_model *model = NULL;
        assert_ok(tkgcn_model_create(NULL, graph, 1, config, &model));
        assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
        assert_true(isfinite(forecast_from(model, values, SERIES_FRAMES)[FUTURE_FRAMES - 1]));
        tkgcn_model_release(model);
        tkgcn_config_release(config);
    }
    tkgcn_dataset_release(dataset);
    tkgcn_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_forecasts_a_wave_far_better_than_persistence),
        cmocka_unit_test(persistence_and_replay_repeat_frames_exactly),
        cmocka_unit_test(each_loads_to_the_same_bits),
        cmocka_unit_test(threads_change_no_bit_of_any),
        cmocka_unit_test(frames_outside_the_dataset_change_no_bit),
        cmocka_unit_test(few_frames_are_enough_or_are_refused_by_name),
        cmocka_unit_test(a_constant_series_stays_constant),
        cmocka_unit_test(each_trains_on_one_value_per_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
