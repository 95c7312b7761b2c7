/* The daily profile and the traces of inputs, as training and a forecaster present them to the local rule. */
#include "forecast/forecaster.h"
#include "support/presets.h"
#include "train/tokens.h"

#include <math.h>

enum { PERIOD = 96, DAYS = 3, LENGTH = DAYS * PERIOD, LEAD = PERIOD / 48 };

typedef struct {
    tkgcn_model *model;
    const tk_network *network;
    tkgcn_forecaster *forecaster;
    tk_arena arena;
    float *tokens;
} trained;

/* Takes over the dataset. */
static trained train(const char *yaml, tkgcn_dataset *dataset)
{
    trained t = {.model = create_preset_model("local", yaml)};
    assert_ok(tkgcn_model_fit(t.model, dataset, NULL, NULL));
    t.network = t.model->state.network;
    assert_ok(tk_tokenize(t.model, dataset, &t.arena, &t.tokens));
    assert_ok(tkgcn_forecaster_create(NULL, t.model, &t.forecaster));
    tkgcn_dataset_release(dataset);
    return t;
}

static void release(trained *t)
{
    tk_arena_free(&t->arena);
    tkgcn_forecaster_release(t->forecaster);
    tkgcn_model_release(t->model);
}

static const float *token_before(const trained *t, size_t frame)
{
    return t->tokens + (frame - 1) * tk_token_length(t->network);
}

/* Over the quarter of an hour on each side of `frame`, on every day but `left_out`. */
static double daily_mean(const float *frames, size_t frame, size_t left_out, size_t value)
{
    double sum = 0;
    size_t count = 0;
    for (size_t day = 0; day < DAYS; day++)
        for (size_t near = frame % PERIOD - 1; day != left_out && near <= frame % PERIOD + 1; near++, count++)
            sum += frames[(day * PERIOD + near) * FRAME + value];
    return sum / (double)count;
}

static void assert_profile(const trained *t, const float *token, const float *frames, size_t frame)
{
    const float *feature = token + t->network->shared_drive;
    for (size_t node = 0; node < NODES; node++)
        for (size_t look = 0; look < TK_PROFILE_LOOKS; look++)
            for (size_t c = 0; c < CHANNELS; c++)
                assert_close(*feature++,
                             daily_mean(frames, frame + look * LEAD, frame / PERIOD, node * CHANNELS + c),
                             1e-5);
}

static const float *token_of_forecast(const trained *t, const float *frames, int64_t number)
{
    assert_ok(tkgcn_forecaster_set_frame_number(t->forecaster, number - 1));
    assert_ok(tkgcn_forecaster_observe(t->forecaster, frames, FRAME));
    assert_ok(tkgcn_forecaster_advance(t->forecaster, 1));
    return t->forecaster->stepper.input->value;
}

static void the_profile_leaves_out_the_day_of_a_training_frame_and_no_day_in_a_forecast(void **state)
{
    (void)state;
    const float *frames = random_floats((size_t)LENGTH * FRAME);
    trained t = train("{period: 96, scaling: none}", create_dataset(frames, LENGTH));
    for (size_t frame = 5; frame < LENGTH; frame += PERIOD + 17)
        assert_profile(&t, token_before(&t, frame), frames, frame);
    assert_profile(&t, token_of_forecast(&t, frames, LENGTH + 30), frames, LENGTH + 30);
    release(&t);
}

/* Training has no other day to show the rule, which would meet the profile for the first time in a forecast.
 */
static void a_single_cycle_gives_no_profile(void **state)
{
    (void)state;
    const float *frames = random_floats((size_t)PERIOD * FRAME);
    trained t = train("period: 96", create_dataset(frames, PERIOD));
    const float *training = token_before(&t, 30), *forecast = token_of_forecast(&t, frames, PERIOD + 30);
    for (size_t i = t.network->shared_drive; i < t.network->drive; i++) {
        assert_close(training[i], 0, 0);
        assert_close(forecast[i], 0, 0);
    }
    release(&t);
}

/* The first run ends on a pulse, of which the second must hold no trace. A prompt of more than 16 times the
 * memory is cut short. */
static void a_trace_fades_alike_in_training_and_in_a_forecaster(void **state)
{
    (void)state;
    enum { RUN = 70, PULSE = 5, WEAK_PULSE = 7, MEMORY = 3 };
    const float *frames = random_floats((size_t)RUN * FRAME);
    const float inputs[RUN] = {[PULSE] = 2, [WEAK_PULSE] = 0.5F, [55] = 1, [RUN - 1] = 2};
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(NULL, 0, NODES, CHANNELS, 1, &dataset));
    assert_ok(tkgcn_dataset_declare_inputs(dataset, TKGCN_INPUTS_SHARED, 1, 0));
    for (size_t run = 0; run < 2; run++)
        assert_ok(tkgcn_dataset_add_run(dataset, frames, NULL, (size_t)RUN * FRAME, inputs, RUN, NULL, 0, 0));
    trained t = train("inputs.memory: 3", dataset);
    assert_int_equal(t.network->drive, 2);
    for (size_t frame = 1; frame < RUN; frame++) {
        const float *token = token_before(&t, RUN + frame);
        if (frame < 20)
            assert_close(token[1], frame < PULSE ? 0 : 0.4 * exp(-(double)(frame - PULSE) / MEMORY), 1e-6);
        assert_ok(tkgcn_forecaster_reset(t.forecaster));
        assert_ok(tkgcn_forecaster_observe_driven(t.forecaster, frames, frame * FRAME, inputs, frame));
        assert_ok(tkgcn_forecaster_step_driven(t.forecaster, 1, inputs + frame, 1, NULL, 0));
        assert_all_close(t.forecaster->stepper.input->value, token, tk_token_length(t.network), 1e-6);
    }
    release(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_profile_leaves_out_the_day_of_a_training_frame_and_no_day_in_a_forecast),
        cmocka_unit_test(a_single_cycle_gives_no_profile),
        cmocka_unit_test(a_trace_fades_alike_in_training_and_in_a_forecaster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
