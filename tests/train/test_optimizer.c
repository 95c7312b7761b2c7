/* Datasets, and training a step at a time. */
#include "support/models.h"

#include <math.h>
#include <string.h>

typedef struct {
    tkgcn_model *model;
    tkgcn_dataset *dataset;
    tkgcn_optimizer *optimizer;
} training;

static training start_training(const char *yaml)
{
    training t = {.model = create_sheet_model(NULL, yaml)};
    t.dataset = create_wave(tkgcn_model_graph(t.model));
    assert_ok(tkgcn_optimizer_create(t.model, t.dataset, 0, &t.optimizer));
    return t;
}

static void end_training(training t)
{
    tkgcn_optimizer_release(t.optimizer);
    tkgcn_dataset_release(t.dataset);
    tkgcn_model_release(t.model);
}

static void take_step(tkgcn_optimizer *optimizer)
{
    assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_step(optimizer));
}

static void a_dataset_refuses_bad_frames(void **state)
{
    (void)state;
    float *frames = random_floats(30);
    tkgcn_dataset *dataset = (tkgcn_dataset *)frames;
    assert_fails(tkgcn_dataset_create(frames, 29, 5, 2, 1, &dataset), TKGCN_ERROR_SHAPE, "29 values");
    assert_null(dataset);
    assert_fails(tkgcn_dataset_create(frames, 0, 5, 2, 1, &dataset), TKGCN_ERROR_SHAPE, "0 values");
    assert_fails(tkgcn_dataset_create(frames, 30, 5, 0, 1, &dataset), TKGCN_ERROR_SHAPE, "0 channels");
    assert_fails(tkgcn_dataset_create(frames, 30, SIZE_MAX / 2 + 2, 2, 1, &dataset), TKGCN_ERROR_SHAPE,
                 "nodes");
    assert_fails(tkgcn_dataset_create(frames, 30, 5, 2, 0, &dataset), TKGCN_ERROR_ARGUMENT, "time step is 0");
    assert_fails(tkgcn_dataset_create(frames, 30, 5, 2, NAN, &dataset), TKGCN_ERROR_ARGUMENT, "time step");
    assert_fails(tkgcn_dataset_create(NULL, 30, 5, 2, 1, &dataset), TKGCN_ERROR_ARGUMENT, "frames is NULL");
    frames[29] = -INFINITY;
    assert_fails(tkgcn_dataset_create(frames, 30, 5, 2, 1, &dataset), TKGCN_ERROR_ARGUMENT, "infinity");
    frames[27] = -INFINITY;
    assert_fails(tkgcn_dataset_create(frames, 30, 5, 2, 1, &dataset), TKGCN_ERROR_ARGUMENT,
                 "frame 2 of those given holds an infinity at node 3, channel 1");
    assert_ok(tkgcn_dataset_create(frames, 20, 5, 2, 1, &dataset));
    assert_int_equal(tkgcn_dataset_frame_count(dataset), 2);
    tkgcn_dataset_release(dataset);
}

static void a_dataset_that_does_not_suit_the_model_is_refused(void **state)
{
    (void)state;
    static const struct {
        size_t frames, nodes, channels;
        double time_step;
        tkgcn_status status;
        const char *words;
    } cases[] = {
        {FRAMES, NODES - 1, CHANNELS, 2, TKGCN_ERROR_SHAPE,
         "34 nodes x 2 channels, but the model has 35 x 2"},
        {FRAMES, FRAME, 1, 2, TKGCN_ERROR_SHAPE, "70 nodes x 1 channels"},
        {2, NODES, CHANNELS, 2, TKGCN_ERROR_SHAPE, "the stepper needs at least 7"},
        {WINDOW, NODES, CHANNELS, 2, TKGCN_ERROR_SHAPE, "at least 7 (see stepper.window"},
        {FRAMES, NODES, CHANNELS, 3, TKGCN_ERROR_ARGUMENT,
         "time step is 3, but the model was trained with 2"},
    };
    tkgcn_model *model = create_fitted_model(NULL, "");
    const uint64_t before = hash_weights(model);
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        const size_t length = cases[i].frames * cases[i].nodes * cases[i].channels;
        tkgcn_dataset *dataset = NULL;
        assert_ok(tkgcn_dataset_create(random_floats(length), length, cases[i].nodes, cases[i].channels,
                                       cases[i].time_step, &dataset));
        assert_fails(tkgcn_model_fit(model, dataset, NULL, NULL), cases[i].status, cases[i].words);
        tkgcn_dataset_release(dataset);
    }
    assert_fails(tkgcn_model_fit(model, NULL, NULL, NULL), TKGCN_ERROR_ARGUMENT, "dataset is NULL");
    assert_int_equal(hash_weights(model), before);
    tkgcn_model_release(model);
}

static void stages_begin_in_order(void **state)
{
    (void)state;
    training t = {.model = create_sheet_model(NULL, "")};
    t.dataset = create_wave(tkgcn_model_graph(t.model));
    assert_fails(tkgcn_optimizer_create(t.model, t.dataset, 1, &t.optimizer), TKGCN_ERROR_STATE, "stage 0");
    assert_fails(tkgcn_optimizer_create(t.model, t.dataset, 9, &t.optimizer), TKGCN_ERROR_ARGUMENT,
                 "stage 9");
    assert_null(t.optimizer);
    end_training(t);
}

static void a_refused_batch_leaves_the_gradient(void **state)
{
    (void)state;
    training t = start_training("codec.batch: 2"), clean = start_training("codec.batch: 2");
    const size_t starts[] = {0, FRAMES - 3}, late[] = {1, FRAMES - 2};
    assert_fails(tkgcn_optimizer_step(t.optimizer), TKGCN_ERROR_STATE, "no gradient");
    assert_ok(tkgcn_optimizer_backward(t.optimizer, starts, 2, NULL));
    assert_fails(tkgcn_optimizer_backward(t.optimizer, late, 2, NULL), TKGCN_ERROR_ARGUMENT, "frame 58");
    assert_fails(tkgcn_optimizer_backward(t.optimizer, starts, 1, NULL), TKGCN_ERROR_SHAPE, "starts");
    assert_fails(tkgcn_optimizer_backward(t.optimizer, NULL, 2, NULL), TKGCN_ERROR_ARGUMENT, "starts");
    assert_ok(tkgcn_optimizer_step(t.optimizer));
    assert_fails(tkgcn_optimizer_step(t.optimizer), TKGCN_ERROR_STATE, "no gradient");
    assert_ok(tkgcn_optimizer_backward(clean.optimizer, starts, 2, NULL));
    assert_ok(tkgcn_optimizer_step(clean.optimizer));
    assert_int_equal(hash_weights(t.model), hash_weights(clean.model));
    end_training(t);
    end_training(clean);
}

/* Adam's first step has the size of the rate, against the sign of the gradient. */
static void the_step_takes_the_callers_gradient(void **state)
{
    (void)state;
    training t = start_training("{optimizer.schedule: constant, codec.rate: 0.25}");
    float *gradient = NULL;
    size_t length = 0;
    assert_ok(tkgcn_optimizer_backward(t.optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_gradient(t.optimizer, NULL, &gradient, &length));
    memset(gradient, 0, length * sizeof *gradient);
    assert_ok(tkgcn_optimizer_gradient(t.optimizer, "koopman.matrix", &gradient, &length));
    gradient[1] = -3;
    assert_ok(tkgcn_optimizer_step(t.optimizer));
    const float expected[] = {1, 0.25F, 0};
    assert_all_close(copy_weight(t.model, "koopman.matrix", &length), expected, 3, 1e-6);
    static const char *const others[] = {"transformer.head.bias", "frame.scale", "nothing"};
    for (size_t i = 0; i < TK_COUNT(others); i++)
        assert_fails(tkgcn_optimizer_gradient(t.optimizer, others[i], &gradient, &length),
                     TKGCN_ERROR_ARGUMENT, others[i]);
    end_training(t);
}

static void a_gradient_that_is_not_finite_changes_nothing(void **state)
{
    (void)state;
    training t = start_training(""), clean = start_training("");
    float *gradient = NULL;
    size_t length = 0;
    assert_ok(tkgcn_optimizer_backward(t.optimizer, NULL, 0, NULL));
    assert_ok(tkgcn_optimizer_gradient(t.optimizer, NULL, &gradient, &length));
    gradient[length - 1] = NAN;
    assert_fails(tkgcn_optimizer_step(t.optimizer), TKGCN_ERROR_DIVERGED, "gradient is not finite at step 1");
    assert_int_equal(tkgcn_optimizer_steps_done(t.optimizer), 0);
    take_step(t.optimizer);
    take_step(clean.optimizer);
    assert_int_equal(hash_weights(t.model), hash_weights(clean.model));
    end_training(t);
    end_training(clean);
}

static void a_newer_optimizer_takes_over(void **state)
{
    (void)state;
    training t = start_training("");
    take_step(t.optimizer);
    tkgcn_optimizer *newer = NULL;
    assert_ok(tkgcn_optimizer_create(t.model, t.dataset, 0, &newer));
    assert_int_equal(tkgcn_optimizer_steps_done(newer), 1);
    assert_fails(tkgcn_optimizer_backward(t.optimizer, NULL, 0, NULL), TKGCN_ERROR_STATE, "other means");
    assert_ok(tkgcn_optimizer_backward(newer, NULL, 0, NULL));
    assert_ok(tkgcn_model_fit(t.model, t.dataset, NULL, NULL));
    assert_fails(tkgcn_optimizer_step(newer), TKGCN_ERROR_STATE, "other means");
    tkgcn_optimizer_release(newer);
    end_training(t);
}

static void the_steppers_stage_leaves_the_codec_frozen(void **state)
{
    (void)state;
    training t = start_training("codec.weight_decay: 0.5");
    size_t length = 0;
    const float *before = copy_weight(t.model, "koopman.matrix", &length);
    tkgcn_optimizer_release(t.optimizer);
    assert_ok(tkgcn_optimizer_create(t.model, t.dataset, 1, &t.optimizer));
    take_step(t.optimizer);
    const float *after = copy_weight(t.model, "koopman.matrix", &length);
    assert_memory_equal(after, before, length * sizeof *after);
    end_training(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dataset_refuses_bad_frames),
        cmocka_unit_test(a_dataset_that_does_not_suit_the_model_is_refused),
        cmocka_unit_test(stages_begin_in_order),
        cmocka_unit_test(a_refused_batch_leaves_the_gradient),
        cmocka_unit_test(the_step_takes_the_callers_gradient),
        cmocka_unit_test(a_gradient_that_is_not_finite_changes_nothing),
        cmocka_unit_test(a_newer_optimizer_takes_over),
        cmocka_unit_test(the_steppers_stage_leaves_the_codec_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
