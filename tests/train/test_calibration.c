/* Prediction intervals and novelty. */
#include "base/random.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

#define PERSISTENCE "preset: persistence\n"
#define LINEAR "preset: dmd\nregression.skip: 0\n"

enum { LONG = 1600, HELD = 800, HORIZON = 4 };

/* Steps of deviation 1 in channel 0, and of 100 in channel 1; `boost` times that at node 0. */
static float *random_walks(uint64_t seed, double boost)
{
    float *frames = guarded_memory(LONG * sizeof(float[FRAME]));
    tk_random random = tk_random_stream(seed, "walk", 0);
    for (size_t i = FRAME; i < (size_t)LONG * FRAME; i++)
        frames[i] = frames[i - FRAME] + (float)(tk_random_normal(&random) * (i % CHANNELS ? 100 : 1) *
                                                (i % FRAME < CHANNELS ? boost : 1));
    return frames;
}

static tkgcn_model *fit_frames(const char *yaml, const float *frames, size_t count)
{
    tkgcn_model *model = create_sheet_model(NULL, yaml);
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, count * FRAME, NODES, CHANNELS, 2, &dataset));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    tkgcn_dataset_release(dataset);
    return model;
}

static tkgcn_status calibrate_on(tkgcn_model *model, const float *frames, size_t first, size_t horizon)
{
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, (size_t)LONG * FRAME, NODES, CHANNELS, 2, &dataset));
    const tkgcn_status status = tkgcn_model_calibrate(model, dataset, first, horizon);
    tkgcn_dataset_release(dataset);
    return status;
}

static float *margins_of(const tkgcn_model *model, double level, size_t step)
{
    float *margins = guarded_memory(sizeof(float[FRAME]));
    assert_ok(tkgcn_model_get_margins(model, level, step, margins, FRAME));
    return margins;
}

static void margins_of_a_random_walk_are_its_normal_quantiles(void **state)
{
    (void)state;
    static const double levels[][2] = {{0.5, 0.6745}, {0.9, 1.6449}, {0.955, 2.0047}, {0.99, 2.5758}};
    tkgcn_model *model = create_fitted_model(NULL, PERSISTENCE);
    float *frames = random_walks(1, 1);
    for (size_t i = 0; i < (size_t)LONG * FRAME; i++) /* frames before the prompt do not count */
        frames[i] = i < (size_t)(HELD - 1) * FRAME ? 1e6F : i % FRAME == 9 ? NAN : frames[i];
    assert_ok(calibrate_on(model, frames, HELD, HORIZON));
    for (size_t i = 0; i < TK_COUNT(levels); i++)
        for (size_t step = 0; step < HORIZON; step++) {
            const float *margins = margins_of(model, levels[i][0], step);
            for (size_t at = 0; at < FRAME; at++)
                assert_close(margins[at] / sqrt((double)step + 1) / (at % CHANNELS ? 100 : 1) / levels[i][1],
                             1, 0.12);
        }
    tkgcn_model_release(model);
}

static void intervals_hold_their_share_of_new_frames_and_widen_at_a_noisy_node(void **state)
{
    (void)state;
    tkgcn_model *model = fit_frames(PERSISTENCE "intervals.horizon: 4", random_walks(1, 9), LONG);
    const float *margins = margins_of(model, 0.9, HORIZON - 1), *fresh = random_walks(2, 9);
    const size_t count = (size_t)(LONG - HORIZON) * FRAME;
    double inside = 0;
    for (size_t i = 0; i < count; i++)
        inside += fabsf(fresh[i + (size_t)HORIZON * FRAME] - fresh[i]) <= margins[i % FRAME];
    assert_close(inside / (double)count, 0.9, 0.025);
    assert_true(margins[0] > 3 * margins[CHANNELS]);
    tkgcn_model_release(model);
}

static void a_calm_stretch_does_not_narrow_the_intervals(void **state)
{
    (void)state;
    tkgcn_model *model = create_fitted_model(NULL, PERSISTENCE);
    float *frames = random_walks(1, 1);
    memset(frames, 0, sizeof(float[FRAME]) * LONG / 2);
    assert_ok(calibrate_on(model, frames, 0, 1));
    assert_close(margins_of(model, 0.5, 0)[0], 0.6745, 0.1);
    tkgcn_model_release(model);
}

static void a_fit_calibrates_where_frames_can_be_held_out(void **state)
{
    (void)state;
    static const struct {
        const char *yaml;
        size_t horizon;
    } cases[] = {
        {"", 0},
        {"validation.interval: 2", FRAMES / 8},
        {"regression.kind: matern", FRAMES / 8},
        {LINEAR, FRAMES / 8},
        {LINEAR "intervals.horizon: 3", 3},
        {LINEAR "intervals.horizon: 0", 0},
        {LINEAR "validation.frames: 0", 0},
        {LINEAR "validation.frames: 1", 0},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tkgcn_model *model = create_fitted_model(NULL, cases[i].yaml);
        assert_int_equal(tkgcn_model_calibrated_horizon(model), cases[i].horizon);
        tkgcn_model_release(model);
    }
}

/* The kernel reproduces the noise that it was fitted on, so its own errors there are near 0. */
static void a_fit_is_judged_on_frames_that_its_last_stage_has_not_seen_and_keeps_its_weights(void **state)
{
    (void)state;
#define KERNEL "{stepper.kind: none, codec.kind: identity, regression: {kind: gaussian, ridge: 1e-9}, "
    const float *noise = random_floats((size_t)200 * FRAME);
    tkgcn_model *model = fit_frames(KERNEL "intervals.horizon: 1}", noise, 200),
                *plain = fit_frames(KERNEL "intervals.horizon: 0}", noise, 200);
    assert_close(margins_of(model, 0.9, 0)[0], 0.95, 0.15);
    assert_int_equal(hash_weights(model), hash_weights(plain));
    tkgcn_model_release(model);
    tkgcn_model_release(plain);
}

static void what_was_not_calibrated_is_refused(void **state)
{
    (void)state;
    float margins[2 * FRAME];
    double novelty = 0;
    const float *frames = random_walks(1, 1);
    tkgcn_model *model = create_sheet_model(NULL, "");
    assert_fails(calibrate_on(model, frames, 0, 1), TKGCN_ERROR_STATE, "not trained");
    assert_ok(fit_wave(model, NULL, NULL));
    assert_fails(tkgcn_model_get_margins(model, 0.9, 0, margins, FRAME), TKGCN_ERROR_STATE, "not calibrated");
    tkgcn_forecaster *forecaster = create_prompted(model);
    assert_fails(tkgcn_forecaster_observe_scored(forecaster, frames, FRAME, NULL, 0, &novelty),
                 TKGCN_ERROR_STATE, "not calibrated");
    assert_ok(calibrate_on(model, frames, LONG - 9, 0));
    assert_fails(calibrate_on(model, frames, LONG - 9, 5), TKGCN_ERROR_SHAPE, "room for a horizon of 4");
    assert_fails(calibrate_on(model, frames, SIZE_MAX, 0), TKGCN_ERROR_SHAPE, "room for a horizon of 0");
    assert_ok(tkgcn_model_get_margins(model, 0.99, 2, margins, TK_COUNT(margins)));
    assert_fails(tkgcn_model_get_margins(model, 0.9, 3, margins, TK_COUNT(margins)), TKGCN_ERROR_STATE,
                 "calibrated for 4 steps");
    assert_fails(tkgcn_model_get_margins(model, 0.9, SIZE_MAX, margins, FRAME), TKGCN_ERROR_STATE, "4 steps");
    assert_fails(tkgcn_model_get_margins(model, 0.9, 0, margins, FRAME + 1), TKGCN_ERROR_SHAPE, "margins");
    assert_fails(tkgcn_model_get_margins(model, 0.49, 0, margins, FRAME), TKGCN_ERROR_ARGUMENT, "0.49");
    assert_fails(tkgcn_model_get_margins(model, NAN, 0, margins, FRAME), TKGCN_ERROR_ARGUMENT, "0.5 to 0.99");
    tkgcn_forecaster_release(forecaster);
    tkgcn_model_release(model);
}

static void a_calibration_is_saved_and_lasts_until_the_weights_change(void **state)
{
    (void)state;
    tkgcn_model *model = create_fitted_model(NULL, "validation.interval: 2"), *loaded = NULL, *derived = NULL;
    assert_ok(tkgcn_model_save(model, scratch_path("calibrated")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("calibrated"), &loaded));
    assert_memory_equal(margins_of(loaded, 0.8, 5), margins_of(model, 0.8, 5), sizeof(float[FRAME]));
    assert_ok(tkgcn_model_derive(model, tkgcn_model_config(model), &derived));
    assert_int_equal(tkgcn_model_calibrated_horizon(derived), 0);
    assert_ok(tkgcn_model_set_weight(loaded, "frame.offset", random_floats(FRAME), FRAME));
    assert_int_equal(tkgcn_model_calibrated_horizon(loaded), 0);

    tkgcn_dataset *dataset = create_wave(tkgcn_model_graph(model));
    tkgcn_optimizer *optimizer = NULL;
    assert_ok(tkgcn_optimizer_create(model, dataset, 1, &optimizer));
    assert_int_equal(tkgcn_model_calibrated_horizon(model), 0);
    assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_step(optimizer));
    assert_ok(tkgcn_model_calibrate(model, dataset, 0, 2));
    assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_step(optimizer));
    assert_int_equal(tkgcn_model_calibrated_horizon(model), 0);
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(derived);
    tkgcn_model_release(loaded);
    tkgcn_model_release(model);
}

static double novelty_of(tkgcn_forecaster *forecaster, const float *frame)
{
    double novelty = 0;
    assert_ok(tkgcn_forecaster_observe_scored(forecaster, frame, FRAME, NULL, 0, &novelty));
    return novelty;
}

/* A frame from half a period later is one that the codec knows well; only its place in time is wrong. */
static void held_out_frames_score_1_and_strange_ones_far_more(void **state)
{
    (void)state;
    static const char *const settings[] = {LINEAR, LINEAR "codec.kind: identity"};
    enum { TRAINED = 400, TESTED = 100 };
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    float *frames = wave_frames(graph, LONG), *noise = random_floats((size_t)LONG * FRAME);
    for (size_t i = 0; i < (size_t)LONG * FRAME; i++)
        frames[i] += noise[i] * (i % CHANNELS ? 0.005F : 0.6F);
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = fit_frames(settings[i], frames, TRAINED);
        tkgcn_forecaster *forecaster = NULL, *clone = NULL;
        assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
        tkgcn_model_release(model);
        assert_true(novelty_of(forecaster, noise) > (i == 0 ? 10 : 1.2)); /* with no prompt */
        assert_ok(tkgcn_forecaster_reset(forecaster));
        double sum = 0;
        for (size_t frame = TRAINED; frame < TRAINED + TESTED; frame++)
            sum += novelty_of(forecaster, frames + frame * FRAME);
        assert_close(sum / TESTED, 1, 0.15);
        assert_ok(tkgcn_forecaster_clone(forecaster, &clone));
        assert_true(novelty_of(clone, frames + (size_t)(TRAINED + TESTED + 7) * FRAME) > 30);
        tkgcn_forecaster_release(clone);
        tkgcn_forecaster_release(forecaster);
    }
    tkgcn_graph_release(graph);
}

static void scoring_a_frame_observes_it(void **state)
{
    (void)state;
    static const char *const settings[] = {
        "validation.interval: 2", "preset: lstm\nstepper.warm_up: 2",
        "{transformer: {positions: rotary, width: 8}, regression: {kind: matern, order: 3}}"};
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = create_fitted_model(NULL, settings[i]);
        float *frames = wave_frames(tkgcn_model_graph(model), FRAMES);
        for (size_t at = 0; at < FRAME + 3; at++)
            frames[(size_t)9 * FRAME + at] = NAN;
        tkgcn_forecaster *scored = NULL, *plain = NULL;
        assert_ok(tkgcn_forecaster_create(NULL, model, &scored));
        assert_ok(tkgcn_forecaster_create(NULL, model, &plain));
        for (size_t frame = 0; frame < 12; frame++) {
            assert_int_equal(isfinite(novelty_of(scored, frames + frame * FRAME)) != 0, frame != 9);
            assert_ok(tkgcn_forecaster_observe(plain, frames + frame * FRAME, FRAME));
        }
        assert_memory_equal(next_frames(scored, PROMPT), next_frames(plain, PROMPT), sizeof(float[PROMPT]));
        tkgcn_forecaster_release(scored);
        tkgcn_forecaster_release(plain);
        tkgcn_model_release(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(margins_of_a_random_walk_are_its_normal_quantiles),
        cmocka_unit_test(intervals_hold_their_share_of_new_frames_and_widen_at_a_noisy_node),
        cmocka_unit_test(a_calm_stretch_does_not_narrow_the_intervals),
        cmocka_unit_test(a_fit_calibrates_where_frames_can_be_held_out),
        cmocka_unit_test(a_fit_is_judged_on_frames_that_its_last_stage_has_not_seen_and_keeps_its_weights),
        cmocka_unit_test(what_was_not_calibrated_is_refused),
        cmocka_unit_test(a_calibration_is_saved_and_lasts_until_the_weights_change),
        cmocka_unit_test(held_out_frames_score_1_and_strange_ones_far_more),
        cmocka_unit_test(scoring_a_frame_observes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
