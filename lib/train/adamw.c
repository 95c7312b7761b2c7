/* AdamW with gradient clipping and a schedule, each as PyTorch defines it. */
#include "train/adamw.h"

#include "train/soap.h"

#include <math.h>

enum { GRAIN = 1 << 14 };

static double along_cosine(double from, double to, double share)
{
    return to + (from - to) * (1 + cos(M_PI * fmin(share, 1))) / 2;
}

double tk_learning_rate(const tk_settings *settings, const tk_budget *budget, int64_t step)
{
    if (settings->optimizer.schedule == TK_SCHEDULE_CONSTANT)
        return budget->rate;
    const double peak = settings->optimizer.warmup * budget->steps - 1, now = (double)step;
    return budget->rate * (now < peak
                               ? along_cosine(1.0 / 25, 1, now / peak)
                               : along_cosine(1, 1.0 / 2500, (now - peak) / (budget->steps - 1 - peak)));
}

typedef struct {
    const tk_tape *tape;
    tk_adam_step step;
    float *weights, *means, *squares;
    double *sums;
} update;

static void sum_squares(const void *argument, tk_chunk chunk)
{
    const update *job = argument;
    job->sums[chunk.index] =
        job->tape->array->distance(job->tape->gradient + chunk.begin, NULL, true, chunk.end - chunk.begin);
}

static void update_weights(const void *argument, tk_chunk chunk)
{
    const update *job = argument;
    const size_t at = chunk.begin;
    job->tape->array->adam(&job->step, job->weights + at, job->tape->gradient + at, job->means + at,
                           job->squares + at, chunk.end - at);
}

static size_t soap_length(const tk_tape *tape, const tk_settings *settings, const tk_weight *weight)
{
    const bool learned = weight->offset >= tape->learned_begin && weight->offset < tape->learned_end;
    return learned && settings->optimizer.soap ? tk_soap_state_length(weight) : 0;
}

size_t tk_moments_length(const tk_tape *tape, const tk_settings *settings)
{
    size_t length = 2 * tk_learned_length(tape);
    for (size_t i = 0; i < tape->catalog->count; i++)
        length += soap_length(tape, settings, &tape->catalog->weights[i]);
    return length;
}

static void update_each_weight(const update *job, const tk_settings *settings, int64_t step)
{
    const tk_tape *tape = job->tape;
    float *state = job->squares + tk_learned_length(tape);
    for (const tk_weight *weight = tape->catalog->weights;
         weight < tape->catalog->weights + tape->catalog->count; weight++) {
        const size_t at = weight->offset - tape->learned_begin, extra = soap_length(tape, settings, weight);
        if (extra > 0)
            tk_soap_step(tape, &job->step, step,
                         (tk_soap_matrix){weight->form.rows, weight->form.columns, job->weights + at,
                                          job->means + at, job->squares + at, state, tape->gradient + at},
                         tape->scratch);
        else if (at < tk_learned_length(tape))
            update_weights(job, (tk_chunk){at, .end = at + tk_weight_length(weight)});
        state += extra;
    }
}

bool tk_adamw_step(const tk_tape *tape, const tk_settings *settings, const tk_budget *budget, int64_t step,
                   float *weights, float *moments)
{
    const size_t length = tk_learned_length(tape), grain = tk_grain(length, GRAIN);
    double sums[TK_MOST_PARTIALS] = {0}, squares = 0;
    update job = {tape, .weights = weights + tape->learned_begin, moments, moments + length, sums};
    tk_parallel_for(&tape->context, length, grain, sum_squares, &job);
    for (size_t i = 0; i < TK_MOST_PARTIALS; i++)
        squares += sums[i];
    if (!isfinite(squares))
        return false;

    const double rate = tk_learning_rate(settings, budget, step), clip = settings->optimizer.clip;
    const double beta1 = settings->optimizer.beta1, beta2 = settings->optimizer.beta2;
    job.step = (tk_adam_step){
        .gradient_scale = clip > 0 ? (float)fmin(1, clip / (sqrt(squares) + 1e-6)) : 1,
        .beta1 = (float)beta1,
        .beta2 = (float)beta2,
        .epsilon = (float)settings->optimizer.epsilon,
        .step_size = (float)(rate / (1 - pow((float)beta1, (double)step + 1))),
        .root_factor = (float)(1 / sqrt(1 - pow((float)beta2, (double)step + 1))),
        .keep = (float)(1 - rate * budget->weight_decay),
    };
    if (settings->optimizer.soap)
        update_each_weight(&job, settings, step);
    else
        tk_parallel_for(&tape->context, length, grain, update_weights, &job);
    return true;
}
