/* The preset `local`, on two species that react on a ring, one of which spreads and can be stimulated. */
#include "base/random.h"
#include "support/presets.h"
#include "train/stage.h"

#include <math.h>
#include <string.h>

enum { LENGTH = 80, PACED_NODES = 12, FAR_NODE = 23, PULSE = 4, RESPONSE = 12 };

typedef struct {
    size_t count;
    float frames[LENGTH][NODES][CHANNELS], stimulus[LENGTH][NODES];
} run;

static run *create_rest(size_t count)
{
    run *r = guarded_memory(sizeof *r);
    r->count = count;
    return r;
}

static run *react(run *r)
{
    for (size_t t = 1; t < r->count; t++)
        for (size_t node = 0; node < NODES; node++) {
            float(*before)[CHANNELS] = r->frames[t - 1];
            const float u = before[node][0], v = before[node][1];
            const float flux = before[(node + 1) % NODES][0] + before[(node + NODES - 1) % NODES][0] - 2 * u;
            r->frames[t][node][0] = u + 0.2F * flux - 0.05F * u - 0.5F * u * v + r->stimulus[t][node];
            r->frames[t][node][1] = v + 0.2F * (u - v);
        }
    return r;
}

/* A pulse in every third frame, at one of the first PACED_NODES. */
static run *pace(uint64_t seed, size_t count)
{
    run *r = create_rest(count);
    tk_random random = tk_random_stream(seed, "pacing", 0);
    for (size_t t = 1; t < count; t += 3)
        r->stimulus[t][tk_random_below(&random, PACED_NODES)] = 1;
    return react(r);
}

static tkgcn_graph *create_ring(void)
{
    int32_t edges[NODES][2];
    double points[NODES][3] = {{0}};
    for (int32_t node = 0; node < NODES; node++) {
        edges[node][0] = node, edges[node][1] = (node + 1) % NODES;
        points[node][0] = cos(2 * M_PI * node / NODES), points[node][1] = sin(2 * M_PI * node / NODES);
    }
    tkgcn_graph *ring = NULL;
    assert_ok(tkgcn_graph_create_from_edges(*points, (size_t)3 * NODES, *edges, (size_t)2 * NODES, &ring));
    return ring;
}

/* Takes over the graph. Unlike create_preset_model(), it keeps the preset's sizes. */
static tkgcn_model *create_local(tkgcn_graph *graph, size_t channels, const char *yaml)
{
    tkgcn_config *config = NULL;
    tkgcn_model *model = NULL;
    assert_ok(tkgcn_model_config_create(&config));
    assert_ok(tkgcn_config_set(config, "preset", "local"));
    assert_ok(tkgcn_config_read_yaml(config, yaml, strlen(yaml)));
    assert_ok(tkgcn_model_create(NULL, graph, channels, config, &model));
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
    return model;
}

/* `runs` ends with NULL. */
static tkgcn_model *fitted(const char *yaml, run *const *runs)
{
    tkgcn_model *model = create_local(create_ring(), CHANNELS, yaml);
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(NULL, 0, NODES, CHANNELS, 1, &dataset));
    assert_ok(tkgcn_dataset_declare_inputs(dataset, TKGCN_INPUTS_PER_NODE, 1, 0));
    for (const run *r = NULL; (r = *runs); runs++)
        assert_ok(tkgcn_dataset_add_run(dataset, **r->frames, NULL, r->count * FRAME, *r->stimulus,
                                        r->count * NODES, NULL, 0, 0));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    tkgcn_dataset_release(dataset);
    return model;
}

/* The run as the model forecasts it from its first frame alone. */
static run *forecast(const tkgcn_model *model, const run *truth)
{
    run *r = memcpy(create_rest(0), truth, sizeof *r);
    const size_t steps = r->count - 1;
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe_driven(forecaster, *r->frames[0], FRAME, r->stimulus[0], NODES));
    assert_ok(tkgcn_forecaster_step_driven(forecaster, steps, r->stimulus[1], steps * NODES, *r->frames[1],
                                           steps * FRAME));
    tkgcn_forecaster_release(forecaster);
    return r;
}

static void assert_answers_a_far_pulse(const tkgcn_model *model, double tolerance)
{
    run *truth = create_rest(RESPONSE);
    truth->stimulus[PULSE][FAR_NODE] = 1;
    const run *r = forecast(model, react(truth));
    assert_close(r->frames[PULSE - 1][FAR_NODE][0], 0, tolerance);
    assert_close(r->frames[PULSE][FAR_NODE][0], 1, tolerance);
    assert_close(r->frames[PULSE + 1][FAR_NODE + 1][0], 0.2, tolerance);
    assert_all_close(**r->frames, **truth->frames, (size_t)RESPONSE * FRAME, tolerance);
}

/* The edges keep their first weights, so what is learned at the paced nodes holds at all of them. */
#define LEARNING                                                                                             \
    "scaling: range\nstepper: {steps: 800, rate: 0.02}\nlocal: {substeps: 1, width: 8, edge_gain: 0}\n"

static void a_pulse_at_a_node_that_was_never_paced_lands_on_the_frame_of_its_row(void **state)
{
    (void)state;
    tkgcn_model *model = fitted(LEARNING, (run *[]){pace(1, LENGTH), pace(2, LENGTH - 9), NULL});
    assert_answers_a_far_pulse(model, 0.03);
    const run *unseen = pace(3, LENGTH);
    assert_all_close(**forecast(model, unseen)->frames, **unseen->frames, (size_t)LENGTH * FRAME, 0.03);
    tkgcn_model_release(model);
}

/* The one run that holds a whole sample of 7 frames never leaves rest. */
static void runs_shorter_than_a_sample_are_learned_from(void **state)
{
    (void)state;
    tkgcn_model *model = fitted(LEARNING, (run *[]){pace(1, 6), pace(2, 5), create_rest(8), pace(3, 2),
                                                    pace(4, 1), pace(5, 6), NULL});
    assert_answers_a_far_pulse(model, 0.08);
    tkgcn_model_release(model);
}

static void range_of(const run *r, size_t channel, double *low, double *high)
{
    *low = INFINITY, *high = -INFINITY;
    for (size_t i = 0; i < r->count * NODES; i++) {
        *low = fmin(*low, r->frames[i / NODES][i % NODES][channel]);
        *high = fmax(*high, r->frames[i / NODES][i % NODES][channel]);
    }
}

static void forecasts_stop_at_the_margin_of_the_training_range(void **state)
{
    (void)state;
    run *training = pace(1, LENGTH), *flood = create_rest(RESPONSE);
    tkgcn_model *model = fitted(LEARNING "local.margin: 0.1", (run *[]){training, NULL});
    for (size_t t = 1; t < RESPONSE; t++)
        flood->stimulus[t][0] = 1e3F, flood->stimulus[t][FAR_NODE] = -1e3F;
    const run *r = forecast(model, flood);
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        double low = 0, high = 0, lowest = 0, highest = 0;
        range_of(training, channel, &low, &high);
        range_of(r, channel, &lowest, &highest);
        assert_close(lowest, low - 0.1 * (high - low), 1e-5);
        assert_close(highest, high + 0.1 * (high - low), 1e-5);
    }
    tkgcn_model_release(model);
}

static tkgcn_dataset *create_series(const tkgcn_model *model, const float *frames)
{
    const size_t nodes = tkgcn_model_node_count(model), channels = tkgcn_model_channel_count(model);
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, LENGTH * nodes * channels, nodes, channels, 1, &dataset));
    return dataset;
}

static void the_shortest_prompt_is_one_frame_unless_there_is_a_hidden_state(void **state)
{
    (void)state;
    static const struct {
        size_t channels, prompt;
        const char *yaml;
    } cases[] = {{2, 1, "stepper.steps: 1"},
                 {1, 49, "stepper.steps: 1"},
                 {1, 1, "{stepper.steps: 1, local.hidden: 0}"},
                 {2, 4, "{stepper: {steps: 1, warm_up: 6}, local.hidden: 2}"}};
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        const size_t length = NODES * cases[i].channels;
        float *frames = random_floats(LENGTH * length);
        tkgcn_model *model = create_local(create_ring(), cases[i].channels, cases[i].yaml);
        tkgcn_dataset *dataset = create_series(model, frames);
        tkgcn_forecaster *forecaster = NULL;
        assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
        assert_int_equal(tkgcn_model_shortest_prompt(model), cases[i].prompt);
        assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
        for (size_t seen = 0; seen < cases[i].prompt; seen++) {
            assert_fails(tkgcn_forecaster_advance(forecaster, 1), TKGCN_ERROR_STATE, "needs at least");
            assert_ok(tkgcn_forecaster_observe(forecaster, frames + seen * length, length));
        }
        assert_ok(tkgcn_forecaster_advance(forecaster, 1));
        tkgcn_forecaster_release(forecaster);
        tkgcn_dataset_release(dataset);
        tkgcn_model_release(model);
    }
}

/* The sheet has more nodes than one thread's share of a stream, and ends within a vector. */
static void check_stream_against_training(const char *yaml, tkgcn_input_layout layout)
{
    enum { SHEET = 23 * 27, VALUES = SHEET * CHANNELS, COUNT = 12, START = 2, INPUTS = 2 };
    const size_t row = layout == TKGCN_INPUTS_PER_NODE ? SHEET * INPUTS : INPUTS;
    const float *frames = random_floats((size_t)COUNT * VALUES), *inputs = random_floats(COUNT * row);
    tkgcn_model *model = create_local(create_sheet(23, 27), CHANNELS, yaml);
    tkgcn_dataset *dataset = NULL;
    tkgcn_optimizer *optimizer = NULL;
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_dataset_create(NULL, 0, SHEET, CHANNELS, 1, &dataset));
    assert_ok(tkgcn_dataset_declare_inputs(dataset, layout, INPUTS, 0));
    assert_ok(tkgcn_dataset_add_run(dataset, frames, NULL, (size_t)COUNT * VALUES, inputs, COUNT * row, NULL,
                                    0, 0));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_optimizer_create(model, dataset, 1, &optimizer));
    assert_ok(tkgcn_optimizer_backward(optimizer, (size_t[]){0, START}, 2, NULL));

    const tk_local_sample sample = optimizer->unrolled[1];
    const size_t prompt = START + sample.forced, steps = sample.length - sample.forced + 1;
    const float *unrolled =
        optimizer->tape.first->output->value + (optimizer->span + sample.forced - 2) * VALUES;
    float *streamed = guarded_memory(steps * VALUES * sizeof *streamed);
    assert_int_equal(steps, 4);
    assert_ok(tkgcn_forecaster_observe_driven(forecaster, frames, prompt * VALUES, inputs, prompt * row));
    assert_ok(tkgcn_forecaster_step_driven(forecaster, steps, inputs + prompt * row, steps * row, streamed,
                                           steps * VALUES));
    assert_all_close(streamed, unrolled, steps * VALUES, 1e-6);
    tkgcn_forecaster_release(forecaster);
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static void a_stream_takes_the_steps_that_training_unrolls(void **state)
{
    (void)state;
#define UNROLLED                                                                                             \
    "scaling: none\nstepper: {steps: 5, rate: 0.05, warm_up: 6}\nlocal: {forced: 3, first_unroll: 4, "       \
    "unroll: 4}\n"
    static const char *const settings[] = {
        UNROLLED, UNROLLED "local.hidden: 3\nlocal.embedding: 2\nlocal.substeps: 3\nlocal.diffusing: 2"};
    for (size_t i = 0; i < TK_COUNT(settings); i++) {
        check_stream_against_training(settings[i], TKGCN_INPUTS_SHARED);
        check_stream_against_training(settings[i], TKGCN_INPUTS_PER_NODE);
    }
}

static void a_twin_gives_intervals_and_leaves_the_weights_alone(void **state)
{
    (void)state;
    enum { HORIZON = 3 };
    run *noisy = pace(1, LENGTH);
    const float *noise = random_floats((size_t)LENGTH * FRAME);
    for (size_t i = 0; i < (size_t)LENGTH * FRAME; i++)
        noisy->frames[i / FRAME][i % FRAME / CHANNELS][i % CHANNELS] += 0.1F * noise[i];
    tkgcn_model *alone = fitted(LEARNING "intervals.horizon: 3", (run *[]){noisy, NULL}),
                *model = fitted(LEARNING "intervals: {horizon: 3, twin: true}", (run *[]){noisy, NULL});
    assert_int_equal(tkgcn_model_calibrated_horizon(alone), 0);
    assert_int_equal(tkgcn_model_calibrated_horizon(model), HORIZON);
    assert_int_equal(hash_weights(model), hash_weights(alone));

    /* No forecast foresees the noise, a tenth of which exceeds 0.09. */
    float margins[HORIZON * FRAME];
    double mean = 0;
    assert_ok(tkgcn_model_get_margins(model, 0.9, 0, margins, TK_COUNT(margins)));
    for (size_t i = 0; i < TK_COUNT(margins); i++)
        mean += margins[i] / (HORIZON * FRAME);
    assert_close(mean, 0.11, 0.02);
    tkgcn_model_release(alone);
    tkgcn_model_release(model);
}

/* Every leaf follows one slow wave, and the hub does too. */
static void a_hub_with_far_more_edges_than_the_other_nodes_stays_stable(void **state)
{
    (void)state;
    enum { STAR = 200, PROMPT_FRAMES = LENGTH - RESPONSE };
    int32_t edges[STAR - 1][2] = {{0}};
    float *frames = guarded_memory(sizeof(float[LENGTH][STAR]));
    const float *noise = random_floats((size_t)LENGTH * STAR);
    for (int32_t leaf = 1; leaf < STAR; leaf++)
        edges[leaf - 1][1] = leaf;
    for (size_t t = 0; t < LENGTH; t++)
        for (size_t node = 0; node < STAR; node++)
            frames[t * STAR + node] = sinf(0.02F * (float)t) + 0.01F * noise[t * STAR + node];
    tkgcn_graph *star = NULL;
    assert_ok(tkgcn_graph_create_from_weighted_edges(STAR, NULL, 0, *edges, (size_t)2 * (STAR - 1), NULL, 0,
                                                     &star));
    tkgcn_model *model = create_local(star, 1, "stepper.steps: 10");
    tkgcn_dataset *dataset = create_series(model, frames);
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    assert_all_close(forecast_from(model, frames, PROMPT_FRAMES), frames + (size_t)PROMPT_FRAMES * STAR, STAR,
                     0.1);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static void an_unstable_rule_neither_overflows_nor_ends_the_training(void **state)
{
    (void)state;
    tkgcn_model *model = create_local(
        create_ring(), CHANNELS, "{local: {hidden: 2, first_unroll: 26}, stepper: {steps: 30, rate: 10}}");
    const float *frames = **pace(1, LENGTH)->frames;
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, (size_t)LENGTH * FRAME, NODES, CHANNELS, 1, &dataset));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    assert_true(tkgcn_model_is_finished(model));
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pulse_at_a_node_that_was_never_paced_lands_on_the_frame_of_its_row),
        cmocka_unit_test(runs_shorter_than_a_sample_are_learned_from),
        cmocka_unit_test(forecasts_stop_at_the_margin_of_the_training_range),
        cmocka_unit_test(the_shortest_prompt_is_one_frame_unless_there_is_a_hidden_state),
        cmocka_unit_test(a_stream_takes_the_steps_that_training_unrolls),
        cmocka_unit_test(a_twin_gives_intervals_and_leaves_the_weights_alone),
        cmocka_unit_test(a_hub_with_far_more_edges_than_the_other_nodes_stays_stable),
        cmocka_unit_test(an_unstable_rule_neither_overflows_nor_ends_the_training),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
