/* Every operation's gradient against finite differences. An operation needs a builder and rows in `cases`. */
#include "gradient_check.h"
#include "nn/local.h"

static const double tolerance = 2e-3;

/* Options of a layer. */
enum {
    SKIP = 1,
    ELU = 2,
    UNPOOL = 4,
    OWN_SKIP = 8, /* the input is also the skip */
};

/* rows, inputs, outputs, options */
static tk_tensor *linear(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *x = trial_input(t, n[0], n[1]);
    tk_tensor *residual = n[3] & SKIP ? trial_input(t, n[0], n[2]) : n[3] & OWN_SKIP ? x : NULL;
    return tk_linear(tape, "layer", x, n[2], (tk_linear_parts){.residual = residual});
}

/* rows, inputs, outputs */
static tk_tensor *linear_without_bias(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *weight = tk_tape_weight(tape, "layer", "weight", (tk_weight_form){n[1], n[2], .size = 0});
    return tk_linear_with(tape, trial_input(t, n[0], n[1]), (tk_linear_parts){.weight = weight});
}

/* rows, inputs, hidden, outputs */
static tk_tensor *rectified(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *x = trial_input(t, n[0], n[1]);
    x = tk_linear(tape, "widen", x, n[2], (tk_linear_parts){.rectify = true});
    return tk_linear(tape, "narrow", x, n[3], (tk_linear_parts){0});
}

/* rows, width */
static tk_tensor *normalize(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_normalize(tape, "layer", trial_input(t, n[0], n[1]));
}

/* sequences, length, width */
static tk_tensor *positions(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_add_positions(tape, trial_input(t, n[0] * n[1], n[2]), n[1]);
}

/* sequences, length, width, kept */
static tk_tensor *newest(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_newest(tape, trial_input(t, n[0] * n[1], n[2]), n[1], n[3]);
}

/* sequences, length, queries, band, heads, head width */
static tk_tensor *attention(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *queries = trial_input(t, n[0] * n[2], n[4] * n[5]);
    tk_tensor *keys_values = trial_input(t, n[0] * n[1], 2 * n[4] * n[5]);
    return tk_attend(tape, queries, keys_values,
                     (tk_attention_shape){.heads = n[4], .length = n[1], .band = n[3]});
}

/* rows, width */
static tk_tensor *mix(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *x = tk_mix(tape, 2, trial_input(t, n[0], n[1]), 0, NULL);
    return tk_mix(tape, 0.5, x, -3, trial_input(t, n[0], n[1]));
}

/* rows, inputs, outputs */
static tk_tensor *transposed(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *weight = trial_constant(t, tk_tape_tensor(tape, n[2], n[1], TK_LASTING));
    return tk_linear_with(tape, trial_input(t, n[0], n[1]), (tk_linear_parts){weight, .transposed = true});
}

/* sequences, length, rows kept, heads, head width, columns that do not turn */
static tk_tensor *rotate(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_rotate(tape, trial_input(t, n[0] * n[2], n[3] * n[4] + n[5]), n[3] * n[4], n[2],
                     (tk_attention_shape){.heads = n[3], .length = n[1]});
}

/* sequences, length, width */
static tk_tensor *lstm(trial *t, tk_tape *tape, const size_t *n)
{
    tk_weight_form form = {n[2], 4 * n[2], TK_UNIFORM, .size = 0.3};
    return tk_lstm(tape, trial_input(t, n[0] * n[1], 4 * n[2]), tk_tape_weight(tape, "lstm", "weight", form),
                   n[1]);
}

/* rows, latent, steps */
static tk_tensor *koopman(trial *t, tk_tape *tape, const size_t *n)
{
    tk_weight_form form = {n[1], n[1], TK_UNIFORM, .size = 0.3};
    tk_tensor *matrix = tk_tape_weight(tape, "koopman", "matrix", form);
    return tk_koopman(tape, trial_input(t, n[0], n[1]), matrix, n[2]);
}

/* rows, width, whether there is a target, the kind of loss. Of two losses, one overwrites the gradient
 * and one adds to it. */
static tk_tensor *loss(trial *t, tk_tape *tape, const size_t *n)
{
    tk_tensor *x = tk_linear(tape, "layer", trial_input(t, n[0], 3), n[1], (tk_linear_parts){0});
    tk_tensor *target = n[2] ? trial_constant(t, tk_tape_tensor(tape, n[0], n[1], TK_LASTING)) : NULL;
    trial_constant(t, tk_error(tape, x, target, (tk_loss)n[3], 1e-3));
    trial_constant(t, tk_error(tape, x, NULL, (tk_loss)n[3], 1e-3));
    return NULL;
}

/* A sheet whose gradients take several chunks, and its next level. They last as long as the program. */
static tk_arena arena;
static tk_hierarchy hierarchy;
static tk_level levels[2];

static void build_levels(void)
{
    tkgcn_graph *graph = create_sheet(15, 11);
    tk_hierarchy_start(&hierarchy, graph);
    tkgcn_graph_release(graph);
    assert_ok(tk_hierarchy_deepen(&hierarchy, 1, 0));
    assert_ok(tk_levels_build(&arena, &hierarchy, levels));
}

static tk_tensor *field_input(trial *t, const tk_level *level, size_t channels, size_t batch)
{
    return trial_input(t, level->node_count * channels, batch);
}

/* frames, channels */
static tk_tensor *to_field(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_to_field(tape, trial_input(t, n[0], levels->node_count * n[1]), levels);
}

/* frames, channels */
static tk_tensor *to_frames(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_to_frames(tape, field_input(t, levels, n[1], tk_round_up(n[0], TK_BATCH_MULTIPLE)), levels,
                        n[0]);
}

/* batch, channels */
static tk_tensor *pool(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_pool(tape, field_input(t, levels, n[1], n[0]), &levels[1]);
}

/* batch, inputs, outputs, options */
static tk_tensor *pointwise(trial *t, tk_tape *tape, const size_t *n)
{
    return tk_pointwise(tape, "layer", levels, field_input(t, levels, n[1], n[0]), n[2],
                        n[3] & ELU ? TK_ELU : TK_PLAIN);
}

/* batch, inputs, outputs, options, degree, kernel size */
static tk_tensor *convolve(trial *t, tk_tape *tape, const size_t *n)
{
    const tk_level *coarse = n[3] & UNPOOL ? &levels[1] : NULL, *source = coarse ? coarse : levels;
    tk_stencil *stencil = tk_arena_allocate(&tape->arena, 1, sizeof *stencil);
    assert_ok(tk_stencil_build(&tape->arena, hierarchy.graphs[0], levels, coarse,
                               (tk_spline){(int32_t)n[4], (int32_t)n[5]}, stencil));
    tk_tensor *x = field_input(t, source, n[1], n[0]);
    tk_tensor *skip = n[3] & SKIP ? field_input(t, source, n[2], n[0]) : n[3] & OWN_SKIP ? x : NULL;
    return tk_convolve(tape, "layer", stencil, x, n[2], skip, n[3] & ELU);
}

/* channels, hidden, embedding, drive, forced steps, width. A warm-up has no gradient, so there is none. */
static tk_tensor *local(trial *t, tk_tape *tape, const size_t *n)
{
    (void)t;
    enum { SAMPLES = 2, LENGTH = 4 };
    static float tokens[(SAMPLES + LENGTH) * 1000];
    for (size_t i = 0; i < TK_COUNT(tokens); i++)
        tokens[i] = (float)(i * 37 % 101) / 101 - 0.5F;
    const tk_local_sample both[SAMPLES] = {{tokens, 0, LENGTH, n[4]}, {tokens + 1000, 0, LENGTH, 1}};
    const tk_local_shape shape = {
        hierarchy.graphs[0],    n[0],           1, n[1], n[2], n[3], n[3], n[5], .substeps = 2,
        .diffusion = 0.5,       .edge_gain = 1,

        .mixed_drive = n[3] / 2};
    return tk_local_unroll(tape, &shape, SAMPLES, LENGTH,
                           tk_arena_duplicate(&tape->arena, both, 1, sizeof both));
}

static const gradient_case cases[] = {
    {"linear, one row", linear, .sizes = {1, 19, 21}},
    {"linear, several chunks and panels", linear, .sizes = {133, 67, 141}},
    {"linear, few rows of a wide layer", linear, .sizes = {7, 131, 197}},
    {"linear without bias", linear_without_bias, .sizes = {5, 9, 11}},
    {"linear with a residual", linear, .sizes = {71, 13, 37, SKIP}},
    {"linear whose input is its residual", linear, .sizes = {71, 37, 37, OWN_SKIP}},
    {"linear, over 1024 inputs", linear, .sizes = {5, 1101, 19, SKIP}},
    {"linear, over 1024 outputs", linear, .sizes = {5, 19, 1101}},
    {"linear, large enough for BLIS", linear, .sizes = {129, 1031, 1021}},
    {"ReLU", rectified, .sizes = {69, 11, 75, 7}, .kinked = true},
    {"ReLU, over 1024 deep both ways", rectified, .sizes = {3, 1101, 21, 1027}, .kinked = true},
    {"normalize, narrow", normalize, .sizes = {5, 7}},
    {"normalize, several chunks", normalize, .sizes = {149, 37}},
    {"positions", positions, .sizes = {3, 7, 13}},
    {"newest", newest, .sizes = {3, 7, 13, 2}},
    {"attention, one block", attention, .sizes = {2, 7, 7, 7, 3, 5}},
    {"attention, several blocks", attention, .sizes = {2, 75, 75, 75, 2, 19}},
    {"attention, banded", attention, .sizes = {2, 75, 75, 9, 2, 5}},
    {"attention, one query", attention, .sizes = {3, 37, 1, 37, 2, 19}},
    {"attention, fewer queries in a band", attention, .sizes = {2, 75, 35, 21, 3, 7}},
    {"mix", mix, .sizes = {5, 21}},
    {"linear with a transposed weight", transposed, .sizes = {7, 131, 67}},
    {"rotate", rotate, .sizes = {2, 9, 9, 3, 38, 5}},
    {"rotate the newest rows", rotate, .sizes = {3, 9, 2, 2, 6, 0}},
    {"lstm, one position", lstm, .sizes = {3, 1, 5}},
    {"lstm, several chunks", lstm, .sizes = {11, 7, 19}},
    {"root of the squared error", loss, .sizes = {7, 13, true, TK_LOSS_ROOT}},
    {"absolute error", loss, .sizes = {7, 13, true, TK_LOSS_ABSOLUTE}, .kinked = true},
    {"local rule, whole state", local, .sizes = {2, 0, 0, 0, 1, 7}},
    {"local rule, hidden state and drive", local, .sizes = {1, 3, 2, 2, 3, 9}},
    {"koopman, no steps", koopman, .sizes = {3, 7, 0}},
    {"koopman", koopman, .sizes = {9, 21, 3}},
    {"squared norm", loss, .sizes = {7, 13, false}},
    {"squared error, several chunks", loss, .sizes = {17, 1101, true}},
    {"to field, one frame", to_field, .sizes = {1, 1}},
    {"to field", to_field, .sizes = {21, 5}},
    {"to frames, one frame", to_frames, .sizes = {1, 1}},
    {"to frames", to_frames, .sizes = {21, 5}},
    {"pool", pool, .sizes = {48, 3}},
    {"pointwise", pointwise, .sizes = {16, 1, 9}},
    {"pointwise with ELU", pointwise, .sizes = {112, 7, 5, ELU}},
    {"convolve", convolve, .sizes = {16, 1, 9, 0, 1, 3}},
    {"convolve with ELU", convolve, .sizes = {48, 5, 1, ELU, 1, 2}},
    {"convolve with a skip", convolve, .sizes = {32, 3, 5, SKIP, 2, 3}},
    {"convolve with a skip and ELU", convolve, .sizes = {112, 3, 5, SKIP | ELU, 3, 4}},
    {"convolve whose input is its skip", convolve, .sizes = {16, 9, 9, OWN_SKIP | ELU, 2, 5}},
    {"convolve, 8 to 8 on 80 frames", convolve, .sizes = {80, 8, 8, UNPOOL | OWN_SKIP | ELU, 1, 3}},
    {"unpool and convolve", convolve, .sizes = {16, 5, 3, UNPOOL, 3, 5}},
    {"unpool and convolve with a skip and ELU", convolve, .sizes = {48, 17, 7, UNPOOL | SKIP | ELU, 1, 3}},
    {"unpool and convolve its own skip", convolve, .sizes = {32, 5, 5, UNPOOL | OWN_SKIP | ELU, 2, 4}},
};

static void gradient_matches_finite_differences(void **state)
{
    assert_close(gradient_error(*state), 0, tolerance);
}

static void (*right_backward)(tk_operation *operation);

static void wrong_backward(tk_operation *operation)
{
    operation->output->gradient[tk_tensor_length(operation->output) - 1] = 0;
    right_backward(operation);
}

static tk_tensor *linear_that_drops_a_value(trial *t, tk_tape *tape, const size_t *n)
{
    static tk_operation_kind kind;
    tk_tensor *y = linear(t, tape, n);
    kind = *tape->last->kind;
    right_backward = kind.backward;
    kind.backward = wrong_backward;
    tape->last->kind = &kind;
    return y;
}

static void one_lost_value_in_thousands_is_noticed(void **state)
{
    (void)state;
    const gradient_case broken = {"broken", linear_that_drops_a_value, .sizes = {71, 13, 37}};
    assert_true(gradient_error(&broken) > 2 * tolerance);
}

int main(void)
{
    struct CMUnitTest tests[TK_COUNT(cases) + 1] = {cmocka_unit_test(one_lost_value_in_thousands_is_noticed)};
    for (size_t i = 0; i < TK_COUNT(cases); i++)
        tests[i + 1] = (struct CMUnitTest){cases[i].name, gradient_matches_finite_differences,
                                           .initial_state = (void *)&cases[i]};
    build_levels();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
