/* What tkgcn_model_fit() promises. */
#include "support/models.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static uint64_t fitted_hash(const tkgcn_context *context, const char *yaml)
{
    tkgcn_model *model = create_fitted_model(context, yaml);
    uint64_t hash = hash_weights(model);
    tkgcn_model_release(model);
    return hash;
}

static double forecast_error(const tkgcn_model *model, size_t channel)
{
    const size_t horizon = 40;
    const float *frames = wave_frames(tkgcn_model_graph(model), FRAMES + horizon);
    const float *truth = frames + (size_t)FRAMES * FRAME;
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, (size_t)FRAMES * FRAME));
    const float *forecast = next_frames(forecaster, horizon * FRAME);
    tkgcn_forecaster_release(forecaster);
    double squares = 0;
    for (size_t i = channel; i < horizon * FRAME; i += CHANNELS)
        squares += pow(forecast[i] - truth[i], 2);
    return sqrt(squares / (double)(horizon * NODES));
}

/* Forecasting the mean would be off by 44 mV and 0.35. */
static void a_travelling_wave_is_forecast_in_millivolts_after_a_reload(void **state)
{
    (void)state;
    tkgcn_model *loaded = NULL,
                *model = create_fitted_model(
                    &(tkgcn_context){1, tkgcn_context_isa(NULL)},
                    "codec: {channels: [8], bottleneck: [4], batch: 16, steps: 600, rate: 0.02}\n"
                    "stepper: {batch: 16, steps: 1500, rate: 0.01}\n"
                    "transformer: {width: 16, layers: 1, hidden: 32}");
    assert_ok(tkgcn_model_save(model, scratch_path("wave")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("wave"), &loaded));
    assert_close(forecast_error(loaded, 0), 0, 3);
    assert_close(forecast_error(loaded, 1), 0, 0.024);
    tkgcn_model_release(model);
    tkgcn_model_release(loaded);
}

/* The sizes are large enough that every operation takes several chunks. */
static void threads_change_no_bit(void **state)
{
    (void)state;
    tkgcn_graph *graph = create_sheet(23, 19);
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        uint64_t weights[3], forecasts[3];
        for (int32_t i = 0; i < 3; i++) {
            tkgcn_model *model = create_tiny_model(&(tkgcn_context){i + 1, context.isa}, graph,
                                                   "codec: {latent: 67, batch: 32, steps: 2}\n"
                                                   "stepper: {window: 45, batch: 24, steps: 2}\n"
                                                   "transformer: {width: 66, heads: 3, hidden: 141}");
            assert_ok(fit_wave(model, NULL, NULL));
            weights[i] = hash_weights(model);
            forecasts[i] = hash_forecast(model);
            assert_int_equal(weights[i], weights[0]);
            assert_int_equal(forecasts[i], forecasts[0]);
            tkgcn_model_release(model);
        }
    }
    tkgcn_graph_release(graph);
}

static void the_seed_decides_the_model(void **state)
{
    (void)state;
    assert_int_equal(fitted_hash(NULL, "seed: 1"), fitted_hash(NULL, "seed: 1"));
    assert_int_not_equal(fitted_hash(NULL, "seed: 1"), fitted_hash(NULL, "seed: 2"));
}

typedef struct {
    int64_t calls, last_call;
    double losses[2 * STEPS];
} progress_log;

static int32_t log_progress(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    progress_log *log = user;
    assert_true(log->calls < (int64_t)TK_COUNT(log->losses));
    assert_string_equal(stage, log->calls < STEPS ? "codec" : "stepper");
    assert_int_equal(step, log->calls % STEPS + 1);
    assert_int_equal(step_count, STEPS);
    log->losses[log->calls] = loss;
    return ++log->calls == log->last_call;
}

static void fit_equals_the_explicit_loop(void **state)
{
    (void)state;
    tkgcn_model *fitted = create_sheet_model(NULL, ""), *stepped = create_sheet_model(NULL, "");
    tkgcn_dataset *dataset = create_wave(tkgcn_model_graph(stepped));
    progress_log log = {0};
    assert_ok(fit_wave(fitted, log_progress, &log));
    const double *expected = log.losses;
    for (size_t stage = 0; tkgcn_model_stage_name(stepped, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        assert_ok(tkgcn_optimizer_create(stepped, dataset, stage, &optimizer));
        while (tkgcn_optimizer_steps_done(optimizer) < tkgcn_optimizer_step_count(optimizer)) {
            double loss = 0;
            assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, &loss));
            assert_close(loss, *expected++, 0);
            assert_ok(tkgcn_optimizer_step(optimizer));
        }
        tkgcn_optimizer_release(optimizer);
    }
    assert_int_equal(expected - log.losses, log.calls);
    assert_int_equal(hash_weights(stepped), hash_weights(fitted));
    assert_int_equal(hash_forecast(stepped), hash_forecast(fitted));
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(fitted);
    tkgcn_model_release(stepped);
}

static void a_fit_cancelled_at_any_step_resumes_also_from_a_file(void **state)
{
    (void)state;
    const uint64_t unbroken = fitted_hash(NULL, "");
    for (int64_t last = 1; last <= 2 * STEPS; last++) {
        tkgcn_model *models[2] = {create_sheet_model(NULL, "")};
        progress_log cancelled = {.last_call = last};
        assert_fails(fit_wave(models[0], log_progress, &cancelled), TKGCN_CANCELLED, "cancelled after step");
        assert_int_equal(cancelled.calls, last);
        assert_ok(tkgcn_model_save(models[0], scratch_path("cancelled")));
        assert_ok(tkgcn_model_load(NULL, scratch_path("cancelled"), &models[1]));
        for (size_t i = 0; i < 2; i++) {
            progress_log resumed = cancelled;
            assert_ok(fit_wave(models[i], log_progress, &resumed));
            assert_int_equal(resumed.calls, 2 * STEPS);
            assert_int_equal(hash_weights(models[i]), unbroken);
            tkgcn_model_release(models[i]);
        }
    }
}

static int32_t sum_threes(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage;
    if (step_count == 300)
        ((double *)user)[(step - 1) / 3] += loss;
    return step == 100;
}

static void the_loss_history_holds_means_across_a_resume_and_until_the_next_fit(void **state)
{
    (void)state;
    double sums[100] = {0}, points[200];
    tkgcn_model *model = NULL, *stopped = create_sheet_model(NULL, "codec.steps: 300");
    assert_int_equal(tkgcn_model_loss_history(stopped, 0, NULL, 0), 0);
    assert_fails(fit_wave(stopped, sum_threes, sums), TKGCN_CANCELLED, "after step 100");
    assert_ok(tkgcn_model_save(stopped, scratch_path("stopped")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("stopped"), &model));
    assert_ok(fit_wave(model, sum_threes, sums));
    assert_int_equal(tkgcn_model_loss_history(model, 0, points, 200), 100);
    for (size_t i = 0; i < 100; i++) {
        assert_close(points[2 * i], 3 * (double)(i + 1), 0);
        assert_close(points[2 * i + 1], sums[i] / 3, 1e-6 * sums[i]);
    }
    assert_int_equal(tkgcn_model_loss_history(model, 1, points, 3), STEPS);
    assert_close(points[2], 6, 0);
    assert_int_equal(tkgcn_model_loss_history(model, 2, NULL, 0), 0);
    assert_fails(fit_wave(model, sum_threes, sums), TKGCN_CANCELLED, "after step 100");
    assert_int_equal(tkgcn_model_loss_history(model, 0, NULL, 0), 34);
    tkgcn_model_release(stopped);
    tkgcn_model_release(model);
}

static void a_second_fit_goes_on_from_the_weights(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(NULL, "");
    progress_log first = {0}, second = {0};
    assert_ok(fit_wave(model, log_progress, &first));
    assert_ok(fit_wave(model, log_progress, &second));
    assert_int_equal(second.calls, 2 * STEPS);
    assert_true(second.losses[0] < 0.9 * first.losses[0]);
    tkgcn_model_release(model);
}

static void a_diverged_fit_leaves_the_model_as_it_was(void **state)
{
    (void)state;
    static const char *const rates[] = {"codec.rate", "stepper.rate"};
    static const char *const settings[] = {"{codec.rate: 1e6, codec.steps: 50}",
                                           "{stepper.rate: 1e6, stepper.steps: 50, stepper.weight_decay: 1}"};
    for (size_t i = 0; i < TK_COUNT(rates); i++) {
        tkgcn_model *model = create_sheet_model(NULL, settings[i]);
        const uint64_t before = hash_weights(model);
        assert_fails(fit_wave(model, NULL, NULL), TKGCN_ERROR_DIVERGED, rates[i]);
        assert_int_equal(hash_weights(model), before);
        assert_close(tkgcn_model_time_step(model), 0, 0);
        tkgcn_forecaster *forecaster = NULL;
        assert_fails(tkgcn_forecaster_create(NULL, model, &forecaster), TKGCN_ERROR_STATE, "not trained");
        tkgcn_model_release(model);
    }
}

static void a_trained_model_survives_a_fit_that_diverges(void **state)
{
    (void)state;
    tkgcn_model *model = create_fitted_model(NULL, "");
    const uint64_t before = hash_forecast(model);
    float *frames = wave_frames(tkgcn_model_graph(model), FRAMES);
    for (size_t i = 0; i < (size_t)FRAMES * FRAME; i++)
        frames[i] *= 1e30F;
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, (size_t)FRAMES * FRAME, NODES, CHANNELS, 2, &dataset));
    assert_fails(tkgcn_model_fit(model, dataset, NULL, NULL), TKGCN_ERROR_DIVERGED, "not finite");
    assert_int_equal(hash_forecast(model), before);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static void constant_channels_train_under_every_scaling(void **state)
{
    (void)state;
    static const char *const settings[] = {"scaling: none", "scaling: range", "scaling: standard"};
    float *frames = guarded_memory((size_t)FRAMES * FRAME * sizeof *frames);
    for (size_t i = 0; i < (size_t)FRAMES * FRAME; i += CHANNELS)
        frames[i] = -85;
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, (size_t)FRAMES * FRAME, NODES, CHANNELS, 1, &dataset));
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = create_sheet_model(NULL, settings[i]);
        assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
        size_t length = 0;
        assert_close(copy_weight(model, "frame.offset", &length)[0], i ? -85 : 0, 0);
        assert_close(copy_weight(model, "frame.scale", &length)[0], 1, 0);
        tkgcn_forecaster *forecaster = create_prompted(model);
        assert_true(isfinite(next_frames(forecaster, FRAME)[0]));
        tkgcn_forecaster_release(forecaster);
        tkgcn_model_release(model);
    }
    tkgcn_dataset_release(dataset);
}

static void the_ends_of_each_range_of_sizes_train(void **state)
{
    (void)state;
    static const char *const settings[] = {
        "codec: {latent: 1, channels: [1], bottleneck: [], batch: 1, kernel_size: 2}",
        "codec: {channels: [2, 2, 2, 2, 2, 2, 2, 2], neighbours: 64}", /* deeper than the mesh has levels */
        "codec: {degree: 3, kernel_size: 4, neighbours: 0}",
        "koopman.horizon: 0",
        "{koopman.horizon: 59, stepper.window: 59}", /* one sample spans the dataset */
        "{stepper: {window: 1, batch: 1}, transformer: {width: 1, heads: 1, layers: 1, hidden: 1}}",
        "{codec.steps: 1, stepper.steps: 20, optimizer.clip: 0}", /* the schedule peaks at or before step 0 */
    };
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = create_fitted_model(NULL, settings[i]);
        tkgcn_forecaster *forecaster = create_prompted(model);
        assert_ok(tkgcn_forecaster_step(forecaster, random_floats(PROMPT), PROMPT));
        tkgcn_forecaster_release(forecaster);
        tkgcn_model_release(model);
    }
}

static int32_t check_host_state(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)user, (void)stage, (void)step, (void)step_count, (void)loss;
    volatile float one = 1, small = FLT_MIN;
    assert_true(one + small > one); /* rounds upward */
    assert_true(small / 4 > 0);     /* keeps subnormal numbers */
    feclearexcept(FE_INEXACT);
    return 0;
}

static void the_hosts_floating_point_state_is_kept_and_changes_no_bit(void **state)
{
    (void)state;
    tkgcn_model *expected = create_fitted_model(NULL, ""), *model = NULL;
    const tkgcn_graph *graph = tkgcn_model_graph(expected);
    tkgcn_dataset *dataset = create_wave(graph);
    const float *prompt = wave_frames(graph, WINDOW);
    tkgcn_forecaster *reference = create_prompted(expected), *forecaster = NULL;
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    const int enabled = fegetexcept();
    assert_ok(tkgcn_model_create(&(tkgcn_context){2, tkgcn_context_isa(NULL)}, graph, CHANNELS,
                                 tkgcn_model_config(expected), &model));
    assert_ok(tkgcn_model_fit(model, dataset, check_host_state, NULL));
    assert_ok(tkgcn_model_save(model, scratch_path("host")));
    tkgcn_model_release(model);
    assert_ok(tkgcn_model_load(NULL, scratch_path("host"), &model));
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, prompt, PROMPT));
    const float *frames = next_frames(forecaster, PROMPT);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_int_equal(fegetexcept(), enabled);
    check_host_state(NULL, NULL, 0, 0, 0);
    fesetenv(FE_DFL_ENV);

    assert_memory_equal(frames, next_frames(reference, PROMPT), PROMPT * sizeof *frames);
    tkgcn_forecaster_release(forecaster);
    tkgcn_forecaster_release(reference);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
    tkgcn_model_release(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_travelling_wave_is_forecast_in_millivolts_after_a_reload),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(the_seed_decides_the_model),
        cmocka_unit_test(fit_equals_the_explicit_loop),
        cmocka_unit_test(a_fit_cancelled_at_any_step_resumes_also_from_a_file),
        cmocka_unit_test(the_loss_history_holds_means_across_a_resume_and_until_the_next_fit),
        cmocka_unit_test(a_second_fit_goes_on_from_the_weights),
        cmocka_unit_test(a_diverged_fit_leaves_the_model_as_it_was),
        cmocka_unit_test(a_trained_model_survives_a_fit_that_diverges),
        cmocka_unit_test(constant_channels_train_under_every_scaling),
        cmocka_unit_test(the_ends_of_each_range_of_sizes_train),
        cmocka_unit_test(the_hosts_floating_point_state_is_kept_and_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
