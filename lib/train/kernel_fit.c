/* Kernel ridge regression on delay coordinates. Every recent frame is a centre; those that lack a past or a
 * successor within their run get no coefficients. */
#include "base/failure.h"
#include "linalg/lapack.h"
#include "linalg/large_product.h"
#include "train/regression.h"

#include <math.h>
#include <string.h>

typedef struct {
    const tk_regression_data *data;
    size_t first, count; /* the frames that are centres */
    double *distances;   /* [centre][centre], squared */
    double *gram;        /* [sample][sample] */
} kernel_matrix;

/* Fills the upper triangle, two rows that add up to one whole at a time. */
static void fill_rows(const void *argument, tk_chunk chunk)
{
    const kernel_matrix *k = argument;
    const tk_regression_data *data = k->data;
    const tk_kernel_shape shape = tk_regression_shape(data->model->state.network->settings);
    const size_t n = data->sample_count;
    for (size_t item = chunk.begin; item < chunk.end; item++)
        for (size_t i = item % 2 ? n - 1 - item / 2 : item / 2, j = i; j < n; j++) {
            double distance = 0;
            for (size_t lag = 0; lag < data->lags.count; lag++) {
                size_t a = data->samples[i] - data->lags.items[lag] - k->first,
                       b = data->samples[j] - data->lags.items[lag] - k->first;
                distance += k->distances[a * k->count + b];
            }
            k->gram[i * n + j] = tk_kernel_value(shape, distance);
        }
}

/* Stores the centres and the metric, and measures the distances. */
static tkgcn_status place_centres(const kernel_matrix *k)
{
    const tk_regression_data *data = k->data;
    const tk_model_state *state = &data->model->state;
    float *centres = tk_weight_values(state->network, state->weights->values, "regression.centres");
    float *metric = tk_weight_values(state->network, state->weights->values, "regression.metric");
    const double factor = state->network->settings->regression.sharpness.items[0] / (double)data->lags.count;
    const size_t count = k->count;
    double *scaled = tk_arena_allocate(data->arena, data->modes * count, sizeof *scaled);
    double *norms = tk_arena_allocate(data->arena, count, sizeof *norms);
    if (data->arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t mode = 0; mode < data->modes; mode++) {
        metric[mode] = (float)(factor / data->whitening.scale[mode] / data->whitening.scale[mode]);
        for (size_t i = 0; i < count; i++) {
            centres[mode * count + i] = data->tokens[(k->first + i) * data->width + mode];
            scaled[mode * count + i] = sqrt((double)metric[mode]) * centres[mode * count + i];
            norms[i] += scaled[mode * count + i] * scaled[mode * count + i];
        }
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            k->distances[i * count + j] = norms[i] + norms[j];
    tk_multiply_doubles(
        &data->model->context,
        &(tk_large_product){
            count, count, data->modes, {scaled, 1, count}, {scaled, count, 1}, k->distances, count, -2});
    return TKGCN_OK;
}

static void store_coefficients(const kernel_matrix *k, const double *solution)
{
    const tk_regression_data *data = k->data;
    const tk_model_state *state = &data->model->state;
    float *coefficients = tk_weight_values(state->network, state->weights->values, "regression.coefficients");
    memset(coefficients, 0, k->count * 2 * data->latent * sizeof(float));
    for (size_t i = 0; i < data->sample_count; i++) {
        float *high = coefficients + (data->samples[i] - k->first) * 2 * data->latent,
              *low = high + data->latent;
        for (size_t output = 0; output < data->latent; output++) {
            double value = solution[output * data->sample_count + i];
            high[output] = (float)value;
            low[output] = (float)(value - high[output]);
        }
    }
}

tkgcn_status tk_fit_kernel(const tk_regression_data *all)
{
    tk_regression_data data = *all;
    tk_model_state *state = &data.model->state;
    const size_t end = data.samples[data.sample_count - 1] + 1, reach = tk_reach(&data.lags);
    kernel_matrix k = {
        &data, .count = tk_min(end - (data.samples[0] + 1 - reach),
                               tk_max(reach, (size_t)state->network->settings->regression.most_centres))};
    k.first = end - k.count;
    for (; data.samples[0] + 1 < k.first + reach; data.samples++)
        data.sample_count--;
    TK_TRY(tk_model_state_set(state, "regression.centres", (double)k.count));

    const size_t n = data.sample_count;
    k.distances = tk_arena_allocate(data.arena, k.count * k.count, sizeof(double));
    double *sides = tk_arena_allocate(data.arena, data.latent * n, sizeof(double));
    k.gram = tk_arena_allocate(data.arena, n * n, sizeof(double));
    if (data.arena->failed)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(place_centres(&k));
    tk_parallel_for(&data.model->context, n, 16, fill_rows, &k);
    for (size_t i = 0; i < n; i++)
        k.gram[i * (n + 1)] += state->network->settings->regression.ridge.items[0];
    tk_centre_targets(&data, true,
                      tk_weight_values(state->network, state->weights->values, "regression.bias"), sides);
    TK_TRY(tk_solve_positive(k.gram, n, sides, data.latent));
    store_coefficients(&k, sides);
    return TKGCN_OK;
}
