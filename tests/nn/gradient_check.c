/* Finite differences on a tape. An input is a weight that a copy turns into an ordinary tensor, and the loss
 * is a random linear function of the output, summed in double precision. */
#include "gradient_check.h"

#include "base/float_state.h"
#include "base/number.h"
#include "base/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { DIRECTIONS = 3, MOST_TENSORS = 8 };

typedef enum {
    ONE_CONSUMER,  /* the operation must overwrite the input's gradient */
    TWO_CONSUMERS, /* it must add to it */
    CONSTANT,      /* there is none */
} input_role;

struct trial {
    tk_tape tape;
    input_role role;
    tk_tensor *inputs[MOST_TENSORS], *constants[MOST_TENSORS];
    size_t input_count, constant_count;
};

static void copy_forward(tk_operation *op)
{
    memcpy(op->output->value, op->inputs[0]->value, tk_tensor_length(op->output) * sizeof(float));
}

/* Leaves NaN behind, for any writer that adds where it should overwrite. */
static void copy_backward(tk_operation *op)
{
    for (size_t i = 0; i < op->output->rows * op->output->columns; i++) {
        op->inputs[0]->gradient[i] += op->output->gradient[i];
        op->output->gradient[i] = NAN;
    }
}

tk_tensor *trial_input(trial *t, size_t rows, size_t columns)
{
    static const tk_operation_kind kind = {
        .size = sizeof(tk_operation), .forward = copy_forward, .backward = copy_backward};
    char number[TK_REAL_TEXT_SIZE];
    tk_format(number, sizeof number, "%zu", t->input_count);
    tk_weight_form form = {rows, columns, TK_UNIFORM, .size = 1, .fixed = t->role == CONSTANT};
    tk_operation copy = {&kind, .inputs = {tk_tape_weight(&t->tape, "input", number, form)},
                         .output = tk_tape_tensor(&t->tape, rows, columns, TK_TRANSIENT)};
    assert_true(t->input_count < MOST_TENSORS);
    return t->inputs[t->input_count++] = tk_tape_append(&t->tape, &copy);
}

tk_tensor *trial_constant(trial *t, tk_tensor *tensor)
{
    assert_true(t->constant_count < MOST_TENSORS);
    return t->constants[t->constant_count++] = tensor;
}

static void score_forward(tk_operation *op)
{
    for (size_t i = 0; i < op->inputs[0]->rows * op->inputs[0]->columns; i++)
        op->tape->loss += (double)op->inputs[0]->value[i] * op->inputs[1]->value[i];
}

static void score_backward(tk_operation *op)
{
    tk_tensor *x = op->inputs[0];
    tk_gradient_open(x);
    for (size_t i = 0; x->gradient && i < x->rows * x->columns; i++)
        x->gradient[i] += op->inputs[1]->value[i];
}

static void add_score(trial *t, tk_tensor *x)
{
    static const tk_operation_kind kind = {
        .size = sizeof(tk_operation), .forward = score_forward, .backward = score_backward};
    tk_tensor *factors = trial_constant(t, tk_tape_tensor(&t->tape, x->rows, x->columns, TK_LASTING));
    tk_tape_append(&t->tape, &(tk_operation){&kind, .inputs = {x, factors}});
}

static float draw(tk_random *random)
{
    return (float)(2 * tk_random_uniform(random) - 1);
}

/* What the trials of one case in one role share. */
typedef struct {
    const gradient_case *tested;
    input_role role;
    tk_catalog catalog;
    float *weights, *moved;
} experiment;

static void start_trial(trial *t, const experiment *e, tkgcn_context context, bool training)
{
    *t = (trial){.role = e->role};
    tk_tape_start(&t->tape, &context, &e->catalog, training);
    tk_tensor *output = e->tested->build(t, &t->tape, e->tested->sizes);
    if (output)
        add_score(t, output);
    for (size_t i = 0; e->role == TWO_CONSUMERS && i < t->input_count; i++)
        add_score(t, t->inputs[i]);
    if (!e->catalog.sealed)
        return;
    assert_ok(tk_tape_plan(&t->tape, NULL));
    tk_random random = tk_random_stream(0, "constants", 0);
    for (size_t c = 0; c < t->constant_count; c++)
        for (size_t i = 0; i < t->constants[c]->rows * t->constants[c]->columns; i++)
            t->constants[c]->value[i] = draw(&random);
}

/* In a kinked case, products are multiples of 1/16 and a bias lies halfway between two of those. */
static void start_experiment(experiment *e)
{
    trial t;
    start_trial(&t, e, (tkgcn_context){.threads = 1}, false);
    tk_tape_free(&t.tape);
    tk_catalog_seal(&e->catalog);
    e->weights = guarded_memory(e->catalog.length * sizeof(float));
    e->moved = guarded_memory(e->catalog.length * sizeof(float));
    tk_catalog_initialize(&e->catalog, 0, e->weights);
    tk_random random = tk_random_stream(0, "weights", 0);
    for (const tk_weight *w = e->catalog.weights; w < e->catalog.weights + e->catalog.count; w++)
        for (size_t i = w->offset; i < w->offset + tk_weight_length(w); i++)
            if (e->tested->kinked)
                e->weights[i] = roundf(4 * draw(&random)) / 4 + (strstr(w->name, "bias") ? 0x1p-5F : 0);
            else if (w->form.distribution == TK_CONSTANT)
                e->weights[i] += draw(&random) / 2;
}

static double loss_at(trial *t, const float *weights)
{
    tk_tape_bind(&t->tape, weights);
    tk_tape_forward(&t->tape);
    return t->tape.loss;
}

/* The second pass meets the memory that the first has left, and adds to its gradient. */
static double differentiate_twice(trial *t, const float *weights)
{
    for (size_t pass = 0; pass < 2; pass++) {
        loss_at(t, weights);
        tk_tape_backward(&t->tape);
    }
    return t->tape.loss;
}

static double error_along(trial *t, const experiment *e, const tk_weight *weight, size_t direction)
{
    const float *doubled = t->tape.gradient + weight->offset - t->tape.learned_begin;
    const float step = e->tested->kinked ? 0x1p-12F : 0x1p-8F;
    double rise = 0, predicted = 0, squares = 0;
    for (int side = -1; side <= 1; side += 2) {
        memcpy(e->moved, e->weights, e->catalog.length * sizeof(float));
        tk_random random = tk_random_stream(0, weight->name, direction);
        for (size_t i = 0, at = weight->offset; i < tk_weight_length(weight); i++, at++) {
            e->moved[at] += (float)side * (tk_random_bits(&random) & 1 ? step : -step);
            predicted += side * ((double)e->moved[at] - e->weights[at]) * doubled[i] / 2;
            squares += (double)doubled[i] * doubled[i] / 8;
        }
        rise += side * loss_at(t, e->moved);
    }
    double error = fabs(rise - predicted) / (2 * step * sqrt(squares) + DBL_MIN);
    return isnan(error) ? INFINITY : error;
}

static double error_at_level(const experiment *e, tkgcn_isa isa)
{
    trial single, threaded, inferring;
    start_trial(&single, e, (tkgcn_context){1, isa}, true);
    start_trial(&threaded, e, (tkgcn_context){3, isa}, true);
    start_trial(&inferring, e, (tkgcn_context){1, isa}, false);
    const double loss = differentiate_twice(&single, e->weights);
    assert_close(differentiate_twice(&threaded, e->weights), loss, 0);
    assert_close(loss_at(&inferring, e->weights), loss, 1e-4 * (1 + fabs(loss)));
    assert_true(memcmp(threaded.tape.gradient, single.tape.gradient,
                       (single.tape.learned_end - single.tape.learned_begin) * sizeof(float)) == 0);
    double largest = 0;
    for (const tk_weight *w = e->catalog.weights; w < e->catalog.weights + e->catalog.count; w++)
        for (size_t direction = 0; !w->form.fixed && direction < DIRECTIONS; direction++)
            largest = fmax(largest, error_along(&single, e, w, direction));
    tk_tape_free(&single.tape);
    tk_tape_free(&threaded.tape);
    tk_tape_free(&inferring.tape);
    return largest;
}

double gradient_error(const gradient_case *tested)
{
    TK_FLOAT_SCOPE;
    double largest = 0;
    for (input_role role = ONE_CONSUMER; role <= CONSTANT; role++) {
        experiment e = {tested, .role = role};
        start_experiment(&e);
        for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
            largest = fmax(largest, error_at_level(&e, context.isa));
        tk_catalog_free(&e.catalog);
    }
    return largest;
}
