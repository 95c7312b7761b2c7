/* Known inputs, parameters, the time of day, and several runs. */
#include "base/random.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

#define EXACT "preset: dmd\nregression: {ridge: 1e-12, skip: 0}\n"

enum { LENGTH = 80, PULSE = 2, RESPONSE = 5 };

typedef struct {
    size_t count;
    float frames[LENGTH][FRAME];
    float shared[LENGTH], per_node[LENGTH][NODES]; /* the same pulses */
    float level;
    int64_t first_frame;
} run;

static void set_pulse(run *r, size_t frame, bool is_on)
{
    r->shared[frame] = is_on;
    for (size_t node = 0; node < NODES; node++)
        r->per_node[frame][node] = is_on ? 1 + (float)node / NODES : 0;
}

/* x' = 0.9 x + u + level, in a fixed shape. Pulses come at random; with a seed of 0, at frame `count` - 3. */
static run *respond(uint64_t seed, size_t count, float level)
{
    run *r = guarded_memory(sizeof *r);
    r->count = count, r->level = level;
    tk_random random = tk_random_stream(seed, "pulses", 0);
    double x = 0;
    for (size_t frame = 0; frame < count; frame++) {
        set_pulse(r, frame, seed ? tk_random_below(&random, 4) == 0 : frame + RESPONSE == count + PULSE);
        x = 0.9 * x + r->shared[frame] + level;
        for (size_t i = 0; i < FRAME; i++)
            r->frames[frame][i] = (float)(x * (1 + (double)i / FRAME));
    }
    return r;
}

typedef struct {
    tkgcn_input_layout layout;
    size_t inputs, parameters;
} drive;

static const drive shared = {.inputs = 1}, per_node = {TKGCN_INPUTS_PER_NODE, .inputs = 1},
                   with_level = {.inputs = 1, .parameters = 1}, undriven = {0};

static size_t row_length(drive d)
{
    return d.inputs * (d.layout == TKGCN_INPUTS_PER_NODE ? NODES : 1);
}

static const float *inputs_from(const run *r, drive d, size_t frame)
{
    return d.inputs == 0 ? NULL : d.layout == TKGCN_INPUTS_PER_NODE ? r->per_node[frame] : r->shared + frame;
}

/* `runs` ends with NULL. */
static tkgcn_status fit_runs(tkgcn_model *model, drive d, run *const *runs)
{
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(NULL, 0, NODES, CHANNELS, 1, &dataset));
    assert_ok(tkgcn_dataset_declare_inputs(dataset, d.layout, d.inputs, d.parameters));
    for (const run *r = NULL; (r = *runs); runs++)
        assert_ok(tkgcn_dataset_add_run(dataset, *r->frames, NULL, r->count * FRAME, inputs_from(r, d, 0),
                                        r->count * row_length(d), d.parameters ? &r->level : NULL,
                                        d.parameters, r->first_frame));
    const tkgcn_status status = tkgcn_model_fit(model, dataset, NULL, NULL);
    tkgcn_dataset_release(dataset);
    return status;
}

static tkgcn_model *fitted(const char *yaml, drive d, run *first, run *second)
{
    tkgcn_model *model = create_sheet_model(NULL, yaml);
    assert_ok(fit_runs(model, d, (run *[]){first, second, NULL}));
    return model;
}

/* Has observed all but the last RESPONSE frames. */
static tkgcn_forecaster *prompted(const tkgcn_model *model, drive d, const run *r)
{
    const size_t count = r->count - RESPONSE;
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_set_parameters(forecaster, &r->level, d.parameters));
    assert_ok(tkgcn_forecaster_set_frame_number(forecaster, r->first_frame));
    assert_ok(tkgcn_forecaster_observe_driven(forecaster, *r->frames, count * FRAME, inputs_from(r, d, 0),
                                              count * row_length(d)));
    return forecaster;
}

static float *finish(tkgcn_forecaster *forecaster, drive d, const run *r)
{
    float *frames = guarded_memory(sizeof(float[RESPONSE][FRAME]));
    assert_ok(tkgcn_forecaster_step_driven(forecaster, RESPONSE, inputs_from(r, d, r->count - RESPONSE),
                                           RESPONSE * row_length(d), frames, (size_t)RESPONSE * FRAME));
    tkgcn_forecaster_release(forecaster);
    return frames;
}

static float *forecast_end(const tkgcn_model *model, drive d, const run *r)
{
    return finish(prompted(model, d, r), d, r);
}

static void assert_continues(const tkgcn_model *model, drive d, const run *r, double tolerance)
{
    assert_all_close(forecast_end(model, d, r), r->frames[r->count - RESPONSE], (size_t)RESPONSE * FRAME,
                     tolerance);
}

static void a_pulse_lands_on_the_frame_of_its_row_after_a_prompt_of_one_frame(void **state)
{
    (void)state;
    static const double response[RESPONSE] = {0, 0, 1, 0.9, 0.81};
    const drive drives[] = {shared, per_node};
    for (size_t i = 0; i < TK_COUNT(drives); i++) {
        tkgcn_model *model = fitted(EXACT, drives[i], respond(1, LENGTH, 0), NULL);
        assert_int_equal(tkgcn_model_shortest_prompt(model), 1);
        const float *frames = forecast_end(model, drives[i], respond(0, 1 + RESPONSE, 0));
        for (size_t step = 0; step < RESPONSE; step++)
            assert_close(frames[step * FRAME], response[step], 1e-4);
        tkgcn_model_release(model);
    }
}

/* The pulse changes no earlier frame, and lifts its own by about its size. */
static void every_stepper_that_takes_inputs_learns_the_pulse(void **state)
{
    (void)state;
#define ON_POD "codec: {kind: pod, latent: 1}\n"
#define LEARNING "stepper.steps: 400\nstepper.batch: 4\nstepper.rate: 0.02\nstepper.sequence: 16\n"
    static const char *const settings[] = {
        ON_POD LEARNING "transformer.layers: 1",
        ON_POD LEARNING "transformer: {layers: 1, width: 8, positions: rotary, norm: pre}",
        ON_POD LEARNING "stepper.kind: lstm\nlstm.width: 8",
        ON_POD "stepper.kind: none\nregression: {kind: matern, order: 2, sharpness: 0.1}",
        ON_POD "stepper.kind: replay\nreplay.period: 1\nregression.kind: linear",
        "preset: koopman\ncodec: {kind: pod-graph, latent: 1}",
        "preset: local\n" LEARNING "local: {substeps: 1, diffusing: 0, first_unroll: 1, unroll: 2}",
    };
    for (size_t i = 0; i < 2 * TK_COUNT(settings); i++) {
        const drive d = i % 2 ? per_node : shared;
        tkgcn_model *model = fitted(settings[i / 2], d, respond(1, LENGTH, 0), respond(2, LENGTH - 9, 0));
        run *with = respond(3, 40, 0), *without = respond(3, 40, 0);
        const size_t frame = 40 - RESPONSE + PULSE;
        set_pulse(with, frame, true);
        set_pulse(without, frame, false);
        const float *a = forecast_end(model, d, with), *b = forecast_end(model, d, without);
        const size_t at = (size_t)PULSE * FRAME + (size_t)3 * CHANNELS;
        assert_memory_equal(a, b, sizeof(float[PULSE][FRAME]));
        assert_close(a[at] - b[at], 1.09, 0.4);
        tkgcn_model_release(model);
    }
}

static void steppers_that_read_the_past_alone_refuse_inputs(void **state)
{
    (void)state;
    static const char *const settings[] = {"preset: persistence", "preset: replay", "stepper.kind: koopman"};
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = create_sheet_model(NULL, settings[i]);
        run *const runs[] = {respond(1, LENGTH, 0), NULL};
        assert_fails(fit_runs(model, shared, runs), TKGCN_ERROR_CONFIG, "cannot use inputs");
        assert_fails(fit_runs(model, (drive){.parameters = 1}, runs), TKGCN_ERROR_CONFIG,
                     "cannot use inputs");
        assert_ok(fit_runs(model, undriven, runs));
        tkgcn_model_release(model);
    }
}

static void auto_chooses_a_preset_that_uses_the_inputs(void **state)
{
    (void)state;
    tkgcn_model *model = fitted("preset: auto\nregression.order: 2", shared, respond(1, LENGTH, 0), NULL);
    assert_continues(model, shared, respond(2, 40, 0), 0.02);
    tkgcn_model_release(model);
}

static void a_parameter_between_those_of_the_runs_is_interpolated(void **state)
{
    (void)state;
    tkgcn_model *model = fitted(EXACT, with_level, respond(1, 30, -1), respond(2, LENGTH, 2));
    assert_continues(model, with_level, respond(3, 20, 0.5F), 1e-4);
    tkgcn_model_release(model);
}

static run *daily(int64_t first_frame, size_t count)
{
    run *r = respond(0, count, 0);
    r->first_frame = first_frame;
    for (size_t frame = 0; frame < count; frame++)
        for (size_t i = 0; i < FRAME; i++)
            r->frames[frame][i] = (float)sin(2 * M_PI * (double)(first_frame + (int64_t)frame) / 12.5);
    return r;
}

/* One frame of a sine does not tell whether it rises, so only the clock can. */
static void the_period_tells_the_time_of_day_from_the_frame_number(void **state)
{
    (void)state;
    tkgcn_model *model = fitted("preset: dmd\nperiod: 12.5", undriven, daily(-7, 30), daily(1003, 50));
    assert_continues(model, undriven, daily(4, 1 + RESPONSE), 2e-3);
    assert_continues(model, undriven, daily(1000000001, LENGTH), 2e-3);
    tkgcn_model_release(model);
}

static run *constant(float value, size_t count)
{
    run *r = respond(0, count, 0);
    for (size_t i = 0; i < count * FRAME; i++)
        r->frames[i / FRAME][i % FRAME] = value;
    return r;
}

/* The one step from +1 to -1 would pull K down to 0.9. The second run is shorter than a sample of the LSTM.
 */
static void no_sample_spans_the_join_of_two_runs(void **state)
{
    (void)state;
    static const char *const settings[] = {
        EXACT "codec.latent: 1", ON_POD "stepper.kind: none\nregression: {kind: gaussian, order: 3}",
        ON_POD LEARNING "stepper.window: 2", ON_POD LEARNING "stepper.kind: lstm\nlstm.width: 8"};
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        tkgcn_model *model = fitted(settings[i], undriven, constant(1, 11), constant(-1, 9));
        assert_continues(model, undriven, constant(1, 16), 0.01);
        assert_continues(model, undriven, constant(-1, 16), 0.01);
        tkgcn_model_release(model);
    }
}

static void runs_that_are_too_short_are_skipped_unless_all_are(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(NULL, "regression: {kind: matern, order: [2, 3]}");
    assert_fails(fit_runs(model, shared, (run *[]){NULL}), TKGCN_ERROR_SHAPE, "0 frames in a row");
    assert_fails(fit_runs(model, shared, (run *[]){respond(1, WINDOW, 0), respond(2, WINDOW, 0), NULL}),
                 TKGCN_ERROR_SHAPE, "6 frames in a row");
    assert_ok(
        fit_runs(model, per_node, (run *[]){respond(1, 1, 0), respond(2, 12, 0), respond(3, 1, 0), NULL}));
    forecast_end(model, per_node, respond(1, 20, 0));
    tkgcn_model_release(model);
}

static void inputs_that_never_change_leave_a_finite_model(void **state)
{
    (void)state;
    run *r = daily(0, LENGTH);
    memset(r->per_node, 0, sizeof r->per_node);
    tkgcn_model *model = fitted("preset: var", per_node, r, NULL);
    assert_continues(model, per_node, r, 0.01);
    tkgcn_model_release(model);
}

static void wrong_inputs_are_refused_and_change_nothing(void **state)
{
    (void)state;
    run *r = respond(1, LENGTH, 1);
    tkgcn_model *model = fitted(EXACT, with_level, r, NULL);
    assert_fails(fit_runs(model, per_node, (run *[]){r, NULL}), TKGCN_ERROR_SHAPE, "1 inputs per node");
    tkgcn_forecaster *forecaster = prompted(model, with_level, r);
    float frame[FRAME];
    assert_fails(tkgcn_forecaster_step(forecaster, frame, FRAME), TKGCN_ERROR_SHAPE,
                 "1 input values per frame");
    assert_fails(tkgcn_forecaster_observe(forecaster, *r->frames, FRAME), TKGCN_ERROR_SHAPE, "0 were given");
    assert_fails(tkgcn_forecaster_step_driven(forecaster, 2, r->shared, 3, NULL, 0), TKGCN_ERROR_SHAPE,
                 "inputs");
    assert_fails(tkgcn_forecaster_step_driven(forecaster, 1, &(float){NAN}, 1, NULL, 0), TKGCN_ERROR_ARGUMENT,
                 "must all be known");
    assert_fails(tkgcn_forecaster_set_parameters(forecaster, r->shared, 2), TKGCN_ERROR_SHAPE, "parameters");
    assert_fails(tkgcn_forecaster_set_frame_number(forecaster, INT64_MAX), TKGCN_ERROR_ARGUMENT, "2^53");
    assert_memory_equal(finish(forecaster, with_level, r), forecast_end(model, with_level, r),
                        sizeof(float[RESPONSE][FRAME]));
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_fails(tkgcn_forecaster_observe_driven(forecaster, *r->frames, FRAME, r->shared, 1),
                 TKGCN_ERROR_STATE, "have not been set");
    tkgcn_forecaster_release(forecaster);
    tkgcn_model_release(model);
}

static void a_dataset_takes_only_what_it_has_declared(void **state)
{
    (void)state;
    const run *r = respond(1, 2, 0);
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(*r->frames, FRAME, NODES, CHANNELS, 1, &dataset));
    assert_fails(tkgcn_dataset_declare_inputs(dataset, TKGCN_INPUTS_SHARED, 1, 0), TKGCN_ERROR_STATE,
                 "before the first run");
    assert_fails(tkgcn_dataset_add_run(dataset, *r->frames, NULL, FRAME, r->shared, 1, NULL, 0, 0),
                 TKGCN_ERROR_SHAPE, "inputs");
    assert_fails(tkgcn_dataset_add_run(dataset, *r->frames, NULL, FRAME, NULL, 0, r->shared, 1, 0),
                 TKGCN_ERROR_SHAPE, "parameters");
    assert_int_equal(tkgcn_dataset_frame_count(dataset), 1);
    tkgcn_dataset_release(dataset);
}

static void files_snapshots_and_clones_keep_the_drive(void **state)
{
    (void)state;
    const drive d = {TKGCN_INPUTS_PER_NODE, 1, 1};
    tkgcn_model *model =
                    fitted("{period: 7, regression.kind: matern}", d, respond(1, 40, 0), respond(2, 50, 1)),
                *loaded = NULL;
    assert_ok(tkgcn_model_save(model, scratch_path("driven")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("driven"), &loaded));
    assert_int_equal(tkgcn_model_input_layout(loaded), TKGCN_INPUTS_PER_NODE);
    assert_int_equal(tkgcn_model_input_count(loaded), 1);
    assert_int_equal(tkgcn_model_run_parameter_count(loaded), 1);

    const run *r = respond(3, 30, 0.5F);
    tkgcn_forecaster *original = prompted(model, d, r), *restored = NULL, *clone = NULL;
    const size_t size = tkgcn_forecaster_snapshot_size(original);
    void *snapshot = guarded_memory(size);
    assert_ok(tkgcn_forecaster_snapshot(original, snapshot, size));
    assert_ok(tkgcn_forecaster_clone(original, &clone));
    assert_ok(tkgcn_forecaster_create(NULL, loaded, &restored));
    assert_ok(tkgcn_forecaster_restore(restored, snapshot, size));
    const float *expected = finish(original, d, r);
    assert_memory_equal(finish(restored, d, r), expected, sizeof(float[RESPONSE][FRAME]));
    for (size_t step = 0; step < RESPONSE; step++) {
        float frame[FRAME];
        assert_ok(tkgcn_forecaster_step_driven(clone, 1, r->per_node[r->count - RESPONSE + step], NODES,
                                               frame, FRAME));
        assert_memory_equal(frame, expected + step * FRAME, sizeof frame);
    }
    tkgcn_forecaster_release(clone);
    tkgcn_model_release(loaded);
    tkgcn_model_release(model);
}

static void a_derived_model_keeps_the_inputs_with_the_stepper_and_may_change_them_without(void **state)
{
    (void)state;
    run *const runs[] = {respond(1, LENGTH, 0), NULL};
    tkgcn_model *model = fitted(ON_POD, shared, runs[0], NULL), *same = NULL, *other = NULL;
    assert_ok(tkgcn_model_derive(model, tkgcn_model_config(model), &same));
    assert_fails(fit_runs(same, per_node, runs), TKGCN_ERROR_SHAPE, "trained with 1 and 0");
    assert_ok(fit_runs(same, shared, runs));
    tkgcn_config *config = create_tiny_config(EXACT "codec: {latent: 1, steps: 0}");
    assert_ok(tkgcn_model_derive(model, config, &other));
    assert_ok(fit_runs(other, per_node, runs));
    assert_continues(other, per_node, respond(2, 20, 0), 1e-4);
    tkgcn_config_release(config);
    tkgcn_model_release(other);
    tkgcn_model_release(same);
    tkgcn_model_release(model);
}

/* Releases the model. */
static void assert_leading_eigenvalue(tkgcn_model *model, double real, double imaginary, double tolerance)
{
    tkgcn_spectrum *spectrum = NULL;
    double parts[2];
    assert_ok(tkgcn_spectrum_create(NULL, model, NULL, 0, &spectrum));
    assert_ok(tkgcn_spectrum_get(spectrum, TKGCN_MODE_REAL, parts, 1));
    assert_ok(tkgcn_spectrum_get(spectrum, TKGCN_MODE_IMAGINARY, parts + 1, 1));
    assert_close(parts[0], real, tolerance);
    assert_close(parts[1], imaginary, tolerance);
    tkgcn_spectrum_release(spectrum);
    tkgcn_model_release(model);
}

static void the_spectrum_of_a_driven_model_is_its_unforced_one_if_it_is_linear(void **state)
{
    (void)state;
    assert_leading_eigenvalue(
        fitted(EXACT "codec.latent: 1", with_level, respond(1, 30, 0), respond(2, 40, 1)), 0.9, 0, 1e-5);
    tkgcn_model *model = fitted("regression.kind: matern", shared, respond(1, 30, 0), NULL);
    tkgcn_spectrum *spectrum = NULL;
    assert_fails(tkgcn_spectrum_create(NULL, model, NULL, 0, &spectrum), TKGCN_ERROR_STATE,
                 "driven by inputs");
    tkgcn_model_release(model);
}

/* Read as one run, the jumps in phase would look like damping. */
static void the_spectrum_of_a_kernel_does_not_step_across_joins(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(
        NULL, ON_POD "stepper.kind: none\nregression: {kind: gaussian, order: 3, sharpness: 0.1}");
    assert_ok(
        fit_runs(model, undriven, (run *[]){daily(0, 20), daily(1, 2), daily(2, 17), daily(0, 26), NULL}));
    assert_leading_eigenvalue(model, cos(2 * M_PI / 12.5), sin(2 * M_PI / 12.5), 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pulse_lands_on_the_frame_of_its_row_after_a_prompt_of_one_frame),
        cmocka_unit_test(every_stepper_that_takes_inputs_learns_the_pulse),
        cmocka_unit_test(steppers_that_read_the_past_alone_refuse_inputs),
        cmocka_unit_test(auto_chooses_a_preset_that_uses_the_inputs),
        cmocka_unit_test(a_parameter_between_those_of_the_runs_is_interpolated),
        cmocka_unit_test(the_period_tells_the_time_of_day_from_the_frame_number),
        cmocka_unit_test(no_sample_spans_the_join_of_two_runs),
        cmocka_unit_test(runs_that_are_too_short_are_skipped_unless_all_are),
        cmocka_unit_test(inputs_that_never_change_leave_a_finite_model),
        cmocka_unit_test(wrong_inputs_are_refused_and_change_nothing),
        cmocka_unit_test(a_dataset_takes_only_what_it_has_declared),
        cmocka_unit_test(files_snapshots_and_clones_keep_the_drive),
        cmocka_unit_test(a_derived_model_keeps_the_inputs_with_the_stepper_and_may_change_them_without),
        cmocka_unit_test(the_spectrum_of_a_driven_model_is_its_unforced_one_if_it_is_linear),
        cmocka_unit_test(the_spectrum_of_a_kernel_does_not_step_across_joins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
