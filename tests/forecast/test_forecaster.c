/* The streaming forecaster. */
#include "support/models.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { HORIZON = 37 }; /* more than one batch of the decoder */

typedef struct {
    tkgcn_model *model;
    tkgcn_forecaster *forecaster; /* has observed the prompt */
    float *frames;                /* the wave, which starts with the prompt */
    const float *expected;        /* the HORIZON frames forecast from the prompt */
} setting;

static int set_up(void **state)
{
    setting *s = *state = guarded_memory(sizeof *s);
    s->model = create_fitted_model(NULL, "");
    s->frames = wave_frames(tkgcn_model_graph(s->model), FRAMES);
    tkgcn_forecaster *first = create_prompted(s->model);
    s->expected = next_frames(first, (size_t)HORIZON * FRAME);
    tkgcn_forecaster_release(first);
    s->forecaster = create_prompted(s->model);
    return 0;
}

static int tear_down(void **state)
{
    setting *s = *state;
    tkgcn_forecaster_release(s->forecaster);
    tkgcn_model_release(s->model);
    return 0;
}

static void assert_next(tkgcn_forecaster *forecaster, const float *expected, size_t frame_count)
{
    assert_memory_equal(next_frames(forecaster, frame_count * FRAME), expected,
                        frame_count * FRAME * sizeof *expected);
}

static void start_again(tkgcn_forecaster *forecaster, const float *frames, size_t length)
{
    assert_ok(tkgcn_forecaster_reset(forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, length));
}

static void one_call_for_n_steps_equals_n_calls(void **state)
{
    setting *s = *state;
    for (size_t step = 0; step < HORIZON; step++)
        assert_next(s->forecaster, s->expected + step * FRAME, 1);
    assert_memory_not_equal(s->expected, s->expected + FRAME, FRAME * sizeof(float));
}

static void one_observation_of_n_frames_equals_n_observations(void **state)
{
    setting *s = *state;
    start_again(s->forecaster, s->frames, (size_t)FRAMES * FRAME);
    const float *expected = next_frames(s->forecaster, PROMPT);
    assert_ok(tkgcn_forecaster_reset(s->forecaster));
    for (size_t frame = 0; frame < FRAMES; frame++)
        assert_ok(tkgcn_forecaster_observe(s->forecaster, s->frames + frame * FRAME, FRAME));
    assert_next(s->forecaster, expected, WINDOW);
}

static void the_oldest_frame_of_the_window_counts_and_none_before_it(void **state)
{
    setting *s = *state;
    start_again(s->forecaster, random_floats(PROMPT), PROMPT);
    assert_ok(tkgcn_forecaster_advance(s->forecaster, 2));
    assert_ok(tkgcn_forecaster_observe(s->forecaster, s->frames, PROMPT));
    assert_next(s->forecaster, s->expected, HORIZON);
    s->frames[0] += 50;
    start_again(s->forecaster, s->frames, PROMPT);
    assert_memory_not_equal(next_frames(s->forecaster, FRAME), s->expected, FRAME * sizeof(float));
}

static void advancing_and_decoding_equals_stepping(void **state)
{
    setting *s = *state;
    const float *expected = s->expected + (size_t)19 * FRAME;
    const int32_t nodes[] = {NODES - 1, 0, 17, 0};
    float *all = random_floats(FRAME), *some = random_floats(TK_COUNT(nodes) * CHANNELS);
    assert_ok(tkgcn_forecaster_advance(s->forecaster, 0));
    assert_ok(tkgcn_forecaster_advance(s->forecaster, 20));
    assert_ok(tkgcn_forecaster_decode(s->forecaster, NULL, 0, all, FRAME));
    assert_memory_equal(all, expected, FRAME * sizeof *all);
    assert_ok(
        tkgcn_forecaster_decode(s->forecaster, nodes, TK_COUNT(nodes), some, TK_COUNT(nodes) * CHANNELS));
    for (size_t i = 0; i < TK_COUNT(nodes); i++)
        assert_memory_equal(some + i * CHANNELS, expected + nodes[i] * CHANNELS, CHANNELS * sizeof *some);
    assert_next(s->forecaster, expected + FRAME, 3);
}

static void a_clone_goes_on_by_itself(void **state)
{
    setting *s = *state;
    tkgcn_forecaster *clone = NULL;
    assert_next(s->forecaster, s->expected, 3);
    assert_ok(tkgcn_forecaster_clone(s->forecaster, &clone));
    assert_ok(tkgcn_forecaster_observe(s->forecaster, random_floats(FRAME), FRAME));
    assert_next(clone, s->expected + (size_t)3 * FRAME, 20);
    tkgcn_forecaster_release(clone);
}

static char *take_snapshot(const tkgcn_forecaster *forecaster, size_t *size)
{
    *size = tkgcn_forecaster_snapshot_size(forecaster);
    char *unaligned = guarded_memory(*size + 1);
    assert_ok(tkgcn_forecaster_snapshot(forecaster, unaligned, *size));
    return unaligned;
}

static void a_snapshot_restores_here_and_in_a_reloaded_model(void **state)
{
    setting *s = *state;
    size_t size = 0;
    assert_next(s->forecaster, s->expected, 3);
    const char *snapshot = take_snapshot(s->forecaster, &size);
    assert_ok(tkgcn_forecaster_advance(s->forecaster, 5));
    tkgcn_model *loaded = NULL;
    tkgcn_forecaster *forecasters[2] = {s->forecaster};
    assert_ok(tkgcn_model_save(s->model, scratch_path("model")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("model"), &loaded));
    assert_ok(tkgcn_forecaster_create(NULL, loaded, &forecasters[1]));
    for (size_t i = 0; i < 2; i++) {
        assert_ok(tkgcn_forecaster_restore(forecasters[i], snapshot, size));
        assert_next(forecasters[i], s->expected + (size_t)3 * FRAME, 20);
    }
    tkgcn_forecaster_release(forecasters[1]);
    tkgcn_model_release(loaded);
}

static void a_damaged_or_foreign_snapshot_is_refused(void **state)
{
    setting *s = *state;
    size_t size = 0;
    char *snapshot = take_snapshot(s->forecaster, &size);
    assert_fails(tkgcn_forecaster_snapshot(s->forecaster, snapshot, size - 1), TKGCN_ERROR_SHAPE, "bytes");
    assert_fails(tkgcn_forecaster_restore(s->forecaster, snapshot, size - 1), TKGCN_ERROR_SHAPE, "bytes");
    for (size_t at = 0; at < size; at++) {
        snapshot[at] ^= 0x40;
        assert_fails(tkgcn_forecaster_restore(s->forecaster, snapshot, size), TKGCN_ERROR_FORMAT, "damaged");
        snapshot[at] ^= 0x40;
    }
    tkgcn_model *other = create_fitted_model(NULL, "seed: 1");
    tkgcn_forecaster *foreign = create_prompted(other);
    assert_fails(tkgcn_forecaster_restore(foreign, snapshot, size), TKGCN_ERROR_FORMAT, "other weights");
    assert_next(s->forecaster, s->expected, 3);
    tkgcn_forecaster_release(foreign);
    tkgcn_model_release(other);
}

static void a_short_prompt_is_refused_and_can_be_completed(void **state)
{
    setting *s = *state;
    float *frame = random_floats(FRAME);
    assert_ok(tkgcn_forecaster_reset(s->forecaster));
    assert_fails(tkgcn_forecaster_decode(s->forecaster, NULL, 0, frame, FRAME), TKGCN_ERROR_STATE,
                 "no frame");
    assert_ok(tkgcn_forecaster_observe(s->forecaster, s->frames, PROMPT - FRAME));
    assert_fails(tkgcn_forecaster_step(s->forecaster, frame, FRAME), TKGCN_ERROR_STATE,
                 "has 5 frames, but the model needs at least 6");
    assert_fails(tkgcn_forecaster_advance(s->forecaster, 1), TKGCN_ERROR_STATE, "has 5 frames");
    assert_ok(tkgcn_forecaster_observe(s->forecaster, s->frames + PROMPT - FRAME, FRAME));
    assert_next(s->forecaster, s->expected, 3);
}

static void bad_arguments_leave_the_forecaster_as_it_was(void **state)
{
    setting *s = *state;
    tkgcn_forecaster *f = s->forecaster;
    float *values = s->frames;
    assert_fails(tkgcn_forecaster_observe(f, values, FRAME + 1), TKGCN_ERROR_SHAPE, "71 values");
    assert_fails(tkgcn_forecaster_observe(f, values, 0), TKGCN_ERROR_SHAPE, "0 values");
    assert_fails(tkgcn_forecaster_observe(f, NULL, FRAME), TKGCN_ERROR_ARGUMENT, "frames is NULL");
    assert_fails(tkgcn_forecaster_step(f, values, NODES), TKGCN_ERROR_SHAPE, "35 nodes x 2 channels");
    assert_fails(tkgcn_forecaster_step(f, NULL, FRAME), TKGCN_ERROR_ARGUMENT, "frames is NULL");
    assert_fails(tkgcn_forecaster_step(NULL, values, FRAME), TKGCN_ERROR_ARGUMENT, "forecaster is NULL");
    assert_fails(tkgcn_forecaster_decode(f, NULL, 0, values, NODES), TKGCN_ERROR_SHAPE, "35");
    assert_fails(tkgcn_forecaster_decode(f, NULL, 1, values, 2), TKGCN_ERROR_ARGUMENT, "nodes is NULL");
    assert_fails(tkgcn_forecaster_decode(f, &(int32_t){NODES}, 1, values, 2), TKGCN_ERROR_ARGUMENT,
                 "node 35");
    assert_fails(tkgcn_forecaster_decode(f, &(int32_t){-1}, 1, values, 2), TKGCN_ERROR_ARGUMENT, "node -1");
    values[50 * FRAME + 7] = INFINITY;
    assert_fails(tkgcn_forecaster_observe(f, values, (size_t)FRAMES * FRAME), TKGCN_ERROR_ARGUMENT,
                 "frame 50 of those given holds an infinity at node 3, channel 1");
    assert_next(f, s->expected, 3);
}

static void a_prompt_in_other_units_is_refused(void **state)
{
    setting *s = *state;
    for (size_t i = 0; i < PROMPT; i++)
        s->frames[i] = 1000 * s->frames[i] + 100;
    assert_fails(tkgcn_forecaster_observe(s->forecaster, s->frames, PROMPT), TKGCN_ERROR_ARGUMENT,
                 "other units");
    assert_next(s->forecaster, s->expected, 3);
}

static void a_frame_too_large_to_encode_leaves_no_trace(void **state)
{
    setting *s = *state;
    for (size_t i = 0; i < FRAME; i++)
        s->frames[(size_t)(FRAMES - 2) * FRAME + i] = FLT_MAX;
    assert_fails(tkgcn_forecaster_observe(s->forecaster, s->frames, (size_t)FRAMES * FRAME),
                 TKGCN_ERROR_DIVERGED, "too large");
    assert_next(s->forecaster, s->expected, 3);
    start_again(s->forecaster, s->frames, PROMPT);
    assert_next(s->forecaster, s->expected, 3);
}

static void a_diverged_forecast_returns_to_its_start(void **state)
{
    setting *s = *state;
    size_t length = 0, size = 0;
    float *bias = copy_weight(s->model, "transformer.head.bias", &length);
    bias[0] = 1e30F;
    assert_ok(tkgcn_model_set_weight(s->model, "transformer.head.bias", bias, length));
    tkgcn_forecaster *doomed = create_prompted(s->model);
    const char *before = take_snapshot(doomed, &size);
    assert_fails(tkgcn_forecaster_step(doomed, s->frames, PROMPT), TKGCN_ERROR_DIVERGED, "not finite");
    assert_fails(tkgcn_forecaster_advance(doomed, 100), TKGCN_ERROR_DIVERGED, "not finite");
    const char *after = take_snapshot(doomed, &size);
    assert_memory_equal(after, before, size);
    tkgcn_forecaster_release(doomed);
}

static void a_forecaster_keeps_the_weights_that_it_was_created_with(void **state)
{
    setting *s = *state;
    const uint64_t before = hash_forecast(s->model);
    assert_ok(tkgcn_model_set_weight(s->model, "decoder.head.bias", random_floats(CHANNELS), CHANNELS));
    assert_ok(fit_wave(s->model, NULL, NULL));
    assert_int_not_equal(hash_forecast(s->model), before);
    assert_next(s->forecaster, s->expected, HORIZON);
}

/* Returns its argument if all went well. cmocka's assertions work on the main thread only. */
static void *forecast_on_a_thread(void *argument)
{
    const setting *s = argument;
    float frames[HORIZON * FRAME];
    tkgcn_forecaster *forecaster = NULL;
    bool same = tkgcn_forecaster_create(NULL, s->model, &forecaster) == TKGCN_OK &&
                tkgcn_forecaster_observe(forecaster, s->frames, PROMPT) == TKGCN_OK &&
                tkgcn_forecaster_step(forecaster, frames, TK_COUNT(frames)) == TKGCN_OK &&
                memcmp(frames, s->expected, sizeof frames) == 0;
    tkgcn_forecaster_release(forecaster);
    return same ? argument : NULL;
}

static void threads_share_one_model(void **state)
{
    pthread_t threads[4];
    for (size_t i = 0; i < TK_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, forecast_on_a_thread, *state), 0);
    for (size_t i = 0; i < TK_COUNT(threads); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
}

#define PROMPTED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROMPTED(one_call_for_n_steps_equals_n_calls),
        PROMPTED(one_observation_of_n_frames_equals_n_observations),
        PROMPTED(the_oldest_frame_of_the_window_counts_and_none_before_it),
        PROMPTED(advancing_and_decoding_equals_stepping),
        PROMPTED(a_clone_goes_on_by_itself),
        PROMPTED(a_snapshot_restores_here_and_in_a_reloaded_model),
        PROMPTED(a_damaged_or_foreign_snapshot_is_refused),
        PROMPTED(a_short_prompt_is_refused_and_can_be_completed),
        PROMPTED(bad_arguments_leave_the_forecaster_as_it_was),
        PROMPTED(a_prompt_in_other_units_is_refused),
        PROMPTED(a_frame_too_large_to_encode_leaves_no_trace),
        PROMPTED(a_diverged_forecast_returns_to_its_start),
        PROMPTED(a_forecaster_keeps_the_weights_that_it_was_created_with),
        PROMPTED(threads_share_one_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
