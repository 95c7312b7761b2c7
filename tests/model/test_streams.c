/* Steppers that remember: their streams against their passes over whole sequences, and against PyTorch. */
#include "base/float_state.h"
#include "model/model.h"
#include "model/runner.h"
#include "support/fixture.h"
#include "support/presets.h"

#include <string.h>

/* What the stepper predicts from each of `count` rows, given one at a time. */
static float *stream_rows(const tkgcn_context *context, const tkgcn_model *model, const float *rows,
                          size_t count)
{
    TK_FLOAT_SCOPE;
    const tk_network *network = model->state.network;
    const size_t size = network->latent * sizeof(float);
    float *results = guarded_memory(count * size);
    tk_runner runner;
    assert_ok(tk_runner_start(&runner, context, network, model->state.weights->values,
                              network->stepper->stream, 1, network->latent));
    for (size_t row = 0; row < count; row++) {
        memcpy(runner.input->value, rows + row * network->latent, size);
        runner.tape.seen = row + 1;
        tk_tape_forward(&runner.tape);
        memcpy(results + row * network->latent, runner.output->value, size);
    }
    tk_tape_free(&runner.tape);
    return results;
}

/* The pass that training uses, on `count` rows in sequences of `length`. The tape is left with the gradient
 * of the squared norm of the result. */
static float *whole_pass(tk_tape *tape, const tkgcn_context *context, const tkgcn_model *model,
                         const float *rows, size_t count, size_t length)
{
    TK_FLOAT_SCOPE;
    const tk_network *network = model->state.network;
    const size_t size = count * network->latent * sizeof(float);
    tk_tape_start(tape, context, &network->catalog, true);
    tk_tensor *input = tk_tape_tensor(tape, count, network->latent, TK_LASTING),
              *output = network->stepper->sequences(tape, network, input, length),
              *weights = tk_error(tape, output, NULL, TK_LOSS_SQUARED, 0);
    assert_ok(tk_tape_plan(tape, output));
    memcpy(input->value, rows, size);
    for (size_t row = 0; row < count; row++)
        weights->value[row] = (float)network->latent;
    tk_tape_bind(tape, model->state.weights->values);
    tk_tape_forward(tape);
    float *results = memcpy(guarded_memory(size), output->value, size);
    tk_tape_backward(tape);
    return results;
}

static tkgcn_model *create_pytorch_lstm(const tk_archive *fixture)
{
    tkgcn_graph *graph = create_fixture_graph(fixture);
    tkgcn_config *config =
        create_preset_config("lstm", "{codec.kind: identity, lstm: {width: 5, layers: 2}}");
    tkgcn_model *model = NULL;
    assert_ok(tkgcn_model_create(NULL, graph, 1, config, &model));
    const char *name = NULL;
    for (size_t i = 0; (name = tkgcn_model_weight_name(model, i)); i++)
        if (strstr(name, "lstm.")) {
            const tk_array *values = fixture_array(fixture, "%s", name);
            assert_ok(tkgcn_model_set_weight(model, name, values->data, tk_array_length(values)));
        }
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
    return model;
}

static void the_lstm_matches_pytorch_in_training_and_as_a_stream(void **state)
{
    (void)state;
    tk_archive *fixture = read_fixture("lstm");
    tkgcn_model *model = create_pytorch_lstm(fixture);
    const tk_catalog *catalog = &model->state.network->catalog;
    const tk_array *input = fixture_array(fixture, "input"), *output = fixture_array(fixture, "output");
    const size_t length = input->shape[1];
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        tk_tape tape;
        assert_matches(whole_pass(&tape, &context, model, input->data, input->shape[0] * length, length),
                       tk_array_length(input), output);
        for (const tk_weight *weight = catalog->weights; weight < catalog->weights + catalog->count; weight++)
            if (!weight->form.fixed)
                assert_matches(tape.gradient + (weight->offset - tape.learned_begin),
                               tk_weight_length(weight), fixture_array(fixture, "gradient.%s", weight->name));
        tk_tape_free(&tape);
        assert_all_close(stream_rows(&context, model, input->data, length), output->data,
                         length * input->shape[2], 1e-5);
    }
    tkgcn_model_release(model);
    tk_archive_free(fixture);
}

enum { BAND = 35, LATENT = 7 }; /* the band spans two blocks of queries */

static const char *const rotary_recipes[] = {
    "{stepper.window: 35, transformer.layers: 1}",
    "{stepper.window: 35, transformer.layers: 2}",
    "{stepper.window: 35, transformer.layers: 2, transformer.norm: post}",
};

static void the_rotary_cache_equals_the_full_banded_pass(void **state)
{
    (void)state;
    static const size_t counts[] = {BAND - 1, BAND, BAND + 1, (size_t)3 * BAND};
    const float *rows = random_floats((size_t)3 * BAND * LATENT);
    for (size_t i = 0; i < TK_COUNT(rotary_recipes); i++) {
        tkgcn_model *model = create_preset_model("tkgcn", rotary_recipes[i]);
        for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
            for (const size_t *count = counts; count < counts + TK_COUNT(counts); count++) {
                tk_tape tape;
                assert_all_close(stream_rows(&context, model, rows, *count),
                                 whole_pass(&tape, &context, model, rows, *count, *count), *count * LATENT,
                                 2e-6);
                tk_tape_free(&tape);
            }
        tkgcn_model_release(model);
    }
}

/* One call skips the frames that are too old to matter; a call for each frame cannot. */
static void check_skipping(const char *preset, const char *yaml)
{
    const float *prompt = random_floats((size_t)SERIES_FRAMES * FRAME);
    tkgcn_model *model = create_fitted_preset(preset, yaml, wave_series(1));
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    for (size_t frame = 0; frame < SERIES_FRAMES; frame++)
        assert_ok(tkgcn_forecaster_observe(forecaster, prompt + frame * FRAME, FRAME));
    assert_memory_equal(forecast_from(model, prompt, SERIES_FRAMES),
                        next_frames(forecaster, (size_t)FUTURE_FRAMES * FRAME),
                        sizeof(float[FUTURE_FRAMES][FRAME]));
    tkgcn_forecaster_release(forecaster);
    tkgcn_model_release(model);
}

static void skipping_the_old_frames_of_a_prompt_changes_no_bit(void **state)
{
    (void)state;
    for (size_t i = 0; i < TK_COUNT(rotary_recipes); i++)
        check_skipping("tkgcn", rotary_recipes[i]);
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++)
        check_skipping(preset->name, "");
}

/* Two layers with a window of 6 reach 11 frames. */
static void the_oldest_frame_within_reach_changes_the_forecast(void **state)
{
    (void)state;
    float *series = wave_series(1);
    tkgcn_model *model =
        create_fitted_preset("tkgcn", "{transformer.layers: 2, regression.kind: none}", series);
    const float *before = forecast_from(model, series, SERIES_FRAMES);
    series[(size_t)(SERIES_FRAMES - 12) * FRAME] += 100;
    assert_memory_equal(forecast_from(model, series, SERIES_FRAMES), before, FRAME * sizeof(float));
    series[(size_t)(SERIES_FRAMES - 11) * FRAME] += 100;
    assert_true(memcmp(forecast_from(model, series, SERIES_FRAMES), before, FRAME * sizeof(float)) != 0);
    tkgcn_model_release(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lstm_matches_pytorch_in_training_and_as_a_stream),
        cmocka_unit_test(the_rotary_cache_equals_the_full_banded_pass),
        cmocka_unit_test(skipping_the_old_frames_of_a_prompt_changes_no_bit),
        cmocka_unit_test(the_oldest_frame_within_reach_changes_the_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
