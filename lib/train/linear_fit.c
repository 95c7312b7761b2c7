/* Ridge regression on delay coordinates. */
#include "base/failure.h"
#include "linalg/lapack.h"
#include "linalg/large_product.h"
#include "train/regression.h"

enum { MOST_FEATURES = 8192, BLOCK = 1024 };

static double feature_of(const tk_regression_data *data, size_t sample, size_t feature)
{
    const size_t mode = feature % data->modes,
                 frame = data->samples[sample] - data->lags.items[feature / data->modes];
    return (double)data->tokens[frame * data->width + mode] / data->whitening.scale[mode];
}

typedef struct {
    size_t size;
    double *means, *block, *gram, *targets;
    double *weights; /* [latent][feature] */
} equations;

static void accumulate(const tk_regression_data *data, const equations *e)
{
    const tkgcn_context *context = &data->model->context;
    const size_t size = e->size, count = data->sample_count;
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t rows = tk_min(BLOCK, count - first);
        for (size_t row = 0; row < rows; row++)
            for (size_t feature = 0; feature < size; feature++)
                e->block[row * size + feature] = feature_of(data, first + row, feature) - e->means[feature];
        tk_multiply_doubles(
            context, &(tk_large_product){
                         size, size, rows, {e->block, 1, size}, {e->block, size, 1}, e->gram, size, 1});
        tk_multiply_doubles(context, &(tk_large_product){data->latent,
                                                         size,
                                                         rows,
                                                         {e->targets + first, count, 1},
                                                         {e->block, size, 1},
                                                         e->weights,
                                                         size,
                                                         1});
    }
}

tkgcn_status tk_fit_linear(const tk_regression_data *data)
{
    const tk_model_state *state = &data->model->state;
    const tk_settings *settings = state->network->settings;
    const size_t size = data->lags.count * data->modes, count = data->sample_count;
    if (size > MOST_FEATURES)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "regression.order x regression.modes is %zu, above the limit of %d", size,
                       MOST_FEATURES);
    equations e = {size,
                   tk_arena_allocate(data->arena, size, sizeof(double)),
                   tk_arena_allocate(data->arena, size * BLOCK, sizeof(double)),
                   tk_arena_allocate(data->arena, size * size, sizeof(double)),
                   tk_arena_allocate(data->arena, data->latent * count, sizeof(double)),
                   tk_arena_allocate(data->arena, data->latent * size, sizeof(double))};
    if (data->arena->failed)
        return TKGCN_ERROR_MEMORY;
    float *weight = tk_weight_values(state->network, state->weights->values, "regression.weight");
    float *bias = tk_weight_values(state->network, state->weights->values, "regression.bias");
    tk_centre_targets(data, settings->regression.intercept, bias, e.targets);
    for (size_t sample = 0; settings->regression.intercept && sample < count; sample++)
        for (size_t feature = 0; feature < size; feature++)
            e.means[feature] += feature_of(data, sample, feature) / (double)count;
    accumulate(data, &e);

    double energy = 0;
    for (size_t feature = 0; feature < size; feature++)
        energy += e.gram[feature * (size + 1)] / (double)size;
    for (size_t feature = 0; feature < size; feature++)
        e.gram[feature * (size + 1)] += energy > 0 ? settings->regression.ridge.items[0] * energy : 1;
    TK_TRY(tk_solve_positive(e.gram, size, e.weights, data->latent));
    for (size_t output = 0; output < data->latent; output++) {
        double intercept = bias[output];
        for (size_t feature = 0; feature < size; feature++) {
            double value = e.weights[output * size + feature];
            weight[feature * data->latent + output] =
                (float)(value / data->whitening.scale[feature % data->modes]);
            intercept -= value * e.means[feature];
        }
        bias[output] = (float)intercept;
    }
    return TKGCN_OK;
}
