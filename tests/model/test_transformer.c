/* The Transformer's pass over whole windows, which training uses, and the forecaster's steps. */
#include "base/float_state.h"
#include "model/model.h"
#include "model/runner.h"
#include "support/models.h"

#include <string.h>

enum { LENGTH = 37, LATENT = 7 }; /* the window spans two blocks of queries */

static const char *const recipes[] = {"{stepper.window: 37, transformer.norm: post}",
                                      "{stepper.window: 37, transformer.norm: pre}"};

static tk_tensor *one_sequence(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    return network->stepper->sequences(tape, network, z, z->rows);
}

/* The successor of each of LENGTH latent vectors. */
static const float *full_pass(const tkgcn_model *model, const float *window)
{
    TK_FLOAT_SCOPE;
    const tk_network *network = model->state.network;
    const size_t size = sizeof(float[LENGTH][LATENT]);
    tk_runner runner;
    assert_ok(tk_runner_start(&runner, &model->context, network, model->state.weights->values, one_sequence,
                              LENGTH, LATENT));
    memcpy(runner.input->value, window, size);
    tk_tape_forward(&runner.tape);
    const float *successors = memcpy(guarded_memory(size), runner.output->value, size);
    tk_tape_free(&runner.tape);
    return successors;
}

static void check_causality(tkgcn_model *model)
{
    float *window = random_floats((size_t)LENGTH * LATENT);
    const float *before = full_pass(model, window);
    for (size_t changed = 0; changed < LENGTH; changed++) {
        window[changed * LATENT] += 3;
        const float *after = full_pass(model, window);
        for (size_t at = 0; at < (size_t)LENGTH * LATENT; at += LATENT)
            assert_int_equal(memcmp(after + at, before + at, LATENT * sizeof *after) == 0,
                             at < changed * LATENT);
        before = after;
    }
}

static void check_stepping(tkgcn_model *model)
{
    enum { HORIZON = 3 * LENGTH };
    assert_ok(fit_wave(model, NULL, NULL));
    const tk_model_state *state = &model->state;
    float *latents = guarded_memory(sizeof(float[LENGTH + HORIZON][LATENT])),
          *expected = random_floats(FRAME);
    tk_runner encoder, decoder;
    assert_ok(tk_encoder_start(&encoder, &model->context, state->network, state->weights->values));
    assert_ok(tk_decoder_start(&decoder, &model->context, state->network, state->weights->values));
    tk_encode(&encoder, latents, wave_frames(tkgcn_model_graph(model), LENGTH), LENGTH);
    tkgcn_forecaster *forecaster = create_prompted(model);
    for (size_t step = 0; step < HORIZON; step++, latents += LATENT) {
        float *next = latents + (size_t)LENGTH * LATENT;
        memcpy(next, full_pass(model, latents) + (size_t)(LENGTH - 1) * LATENT, LATENT * sizeof *next);
        tk_decode(&decoder, expected, next, 1);
        assert_all_close(next_frames(forecaster, FRAME), expected, FRAME, 2e-6);
    }
    tkgcn_forecaster_release(forecaster);
    tk_tape_free(&encoder.tape);
    tk_tape_free(&decoder.tape);
}

static void check_everywhere(void (*check)(tkgcn_model *model))
{
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (size_t i = 0; i < TK_COUNT(recipes); i++) {
            tkgcn_model *model = create_sheet_model(&context, recipes[i]);
            check(model);
            tkgcn_model_release(model);
        }
}

static void a_frame_changes_every_later_output_and_no_bit_of_an_earlier_one(void **state)
{
    (void)state;
    check_everywhere(check_causality);
}

static void each_step_equals_the_full_pass_for_three_windows(void **state)
{
    (void)state;
    check_everywhere(check_stepping);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_changes_every_later_output_and_no_bit_of_an_earlier_one),
        cmocka_unit_test(each_step_equals_the_full_pass_for_three_windows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
