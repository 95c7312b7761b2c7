/* The model handle. */
#include "model/model.h"

#include "base/failure.h"
#include "base/float_state.h"

#include <math.h>
#include <string.h>

tk_buffer *tk_buffer_create(const float *values, size_t length)
{
    tk_buffer *buffer = tk_allocate(sizeof(tk_buffer) / sizeof(float) + length, sizeof(float));
    if (buffer)
        buffer->length = length;
    if (buffer && values)
        memcpy(buffer->values, values, length * sizeof(float));
    return buffer;
}

tk_buffer *tk_buffer_retain(const tk_buffer *buffer)
{
    if (buffer)
        tk_retain(&buffer->references);
    return (tk_buffer *)buffer;
}

void tk_buffer_release(tk_buffer *buffer)
{
    if (buffer && tk_drop(&buffer->references))
        tk_free(buffer);
}

tkgcn_status tk_buffer_own(tk_buffer **buffer)
{
    if ((*buffer)->references == 0)
        return TKGCN_OK;
    tk_buffer *copy = tk_buffer_create((*buffer)->values, (*buffer)->length);
    if (!copy)
        return TKGCN_ERROR_MEMORY;
    tk_buffer_release(*buffer);
    *buffer = copy;
    return TKGCN_OK;
}

tkgcn_status tk_model_state_create(const tkgcn_config *config, tk_hierarchy *hierarchy, size_t channel_count,
                                   tk_input_shape inputs, tk_model_state *state)
{
    TK_TRY(tk_network_create(config, hierarchy, channel_count, inputs, &state->network));
    state->weights = tk_buffer_create(NULL, state->network->catalog.length);
    if (!state->weights) {
        tk_model_state_free(state);
        return TKGCN_ERROR_MEMORY;
    }
    tk_catalog_initialize(&state->network->catalog, (uint64_t)state->network->settings->seed,
                          state->weights->values);
    return TKGCN_OK;
}

tk_model_state tk_model_state_copy(const tk_model_state *state)
{
    tk_network_retain(state->network);
    tk_buffer_retain(state->weights);
    tk_buffer_retain(state->losses);
    tk_buffer_retain(state->calibration);
    tk_buffer_retain(state->optimizer_state);
    return *state;
}

void tk_model_state_free(tk_model_state *state)
{
    tk_network_release(state->network);
    tk_buffer_release(state->weights);
    tk_buffer_release(state->losses);
    tk_buffer_release(state->calibration);
    tk_buffer_release(state->optimizer_state);
    *state = (tk_model_state){0};
}

tkgcn_status tk_model_state_unlock(tk_model_state *state)
{
    TK_TRY(tk_buffer_own(&state->weights));
    tk_buffer_release(state->calibration);
    state->calibration = NULL;
    return TKGCN_OK;
}

tkgcn_status tk_model_settle(tkgcn_model *model, tk_model_state *before, tkgcn_status status)
{
    if (status == TKGCN_OK || status == TKGCN_CANCELLED) {
        tk_model_state_free(before);
    } else {
        tk_model_state_free(&model->state);
        model->state = *before;
    }
    return status;
}

tkgcn_status tk_model_wrap(const tkgcn_context *context, tk_model_state *state, tkgcn_model **model)
{
    *model = tk_allocate(1, sizeof **model);
    if (!*model) {
        tk_model_state_free(state);
        return TKGCN_ERROR_MEMORY;
    }
    (*model)->context = tk_context_or_default(context);
    (*model)->state = *state;
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_create(const tkgcn_context *context, const tkgcn_graph *graph, size_t channel_count,
                                const tkgcn_config *config, tkgcn_model **model)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    *model = NULL;
    TK_REQUIRE(graph);
    tk_hierarchy hierarchy;
    tk_hierarchy_start(&hierarchy, graph);
    tk_model_state state = {0};
    TK_TRY(tk_model_state_create(config, &hierarchy, channel_count, (tk_input_shape){0}, &state));
    return tk_model_wrap(context, &state, model);
}

void tkgcn_model_release(tkgcn_model *model)
{
    if (!model || !tk_drop(&model->references))
        return;
    tk_model_state_free(&model->state);
    tk_free(model);
}

size_t tkgcn_model_node_count(const tkgcn_model *model)
{
    return model ? model->state.network->node_count : 0;
}

size_t tkgcn_model_channel_count(const tkgcn_model *model)
{
    return model ? model->state.network->channel_count : 0;
}

size_t tkgcn_model_input_count(const tkgcn_model *model)
{
    return model ? model->state.network->inputs.count : 0;
}

tkgcn_input_layout tkgcn_model_input_layout(const tkgcn_model *model)
{
    return model && model->state.network->inputs.per_node ? TKGCN_INPUTS_PER_NODE : TKGCN_INPUTS_SHARED;
}

size_t tkgcn_model_run_parameter_count(const tkgcn_model *model)
{
    return model ? model->state.network->inputs.parameter_count : 0;
}

size_t tkgcn_model_shortest_prompt(const tkgcn_model *model)
{
    return model ? model->state.network->memory.fewest : 0;
}

double tkgcn_model_time_step(const tkgcn_model *model)
{
    return model ? model->state.time_step : 0;
}

int32_t tkgcn_model_is_trained(const tkgcn_model *model)
{
    return model && model->state.trained;
}

int32_t tkgcn_model_is_finished(const tkgcn_model *model)
{
    return model && model->state.trained && !model->state.optimizer_state;
}

size_t tkgcn_model_parameter_count(const tkgcn_model *model)
{
    return model ? model->state.weights->length : 0;
}

const tkgcn_config *tkgcn_model_config(const tkgcn_model *model)
{
    return model ? model->state.network->config : NULL;
}

const tkgcn_graph *tkgcn_model_graph(const tkgcn_model *model)
{
    return model ? model->state.network->hierarchy.graphs[0] : NULL;
}

size_t tkgcn_model_loss_history(const tkgcn_model *model, size_t stage, double *points, size_t length)
{
    TK_FLOAT_SCOPE;
    if (!model || !model->state.losses || stage >= tk_min(model->state.stages_begun, TK_MOST_STAGES))
        return 0;
    const float *bins = model->state.losses->values + stage * TK_STAGE_LOSSES;
    size_t count = 0;
    for (const float *bin = bins; bin < bins + TK_STAGE_LOSSES; bin += TK_BIN_LENGTH) {
        if (bin[TK_BIN_STEPS] == 0)
            continue;
        if (points && 2 * count + 2 <= length)
            points[2 * count] = bin[TK_BIN_LAST_STEP], points[2 * count + 1] = bin[TK_BIN_MEAN];
        count++;
    }
    return count;
}

const char *tkgcn_model_weight_name(const tkgcn_model *model, size_t index)
{
    return model && index < model->state.network->catalog.count
               ? model->state.network->catalog.weights[index].name
               : NULL;
}

static tkgcn_status find_weight(const tkgcn_model *model, const char *name, const tk_weight **weight)
{
    TK_REQUIRE(model);
    TK_REQUIRE(name);
    *weight = tk_catalog_find(&model->state.network->catalog, name);
    return *weight ? TKGCN_OK : TK_FAIL(TKGCN_ERROR_ARGUMENT, "the model has no weight named \"%s\"", name);
}

tkgcn_status tkgcn_model_weight_shape(const tkgcn_model *model, const char *name, size_t *rows,
                                      size_t *columns)
{
    TK_REQUIRE(rows);
    TK_REQUIRE(columns);
    const tk_weight *weight = NULL;
    TK_TRY(find_weight(model, name, &weight));
    *rows = weight->form.rows;
    *columns = weight->form.columns;
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_get_weight(const tkgcn_model *model, const char *name, float *values, size_t length)
{
    const tk_weight *weight = NULL;
    TK_TRY(find_weight(model, name, &weight));
    TK_TRY(tk_check_array(name, values, length, weight->form.rows, weight->form.columns));
    memcpy(values, model->state.weights->values + weight->offset, length * sizeof(float));
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_set_weight(tkgcn_model *model, const char *name, const float *values, size_t length)
{
    TK_FLOAT_SCOPE;
    const tk_weight *weight = NULL;
    TK_TRY(find_weight(model, name, &weight));
    TK_TRY(tk_check_array(name, values, length, weight->form.rows, weight->form.columns));
    for (size_t i = 0; i < length; i++)
        if (!isfinite(values[i]))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "value %zu for %s is %g", i, name, values[i]);
    TK_TRY(tk_model_state_unlock(&model->state));
    memcpy(model->state.weights->values + weight->offset, values, length * sizeof(float));
    return TKGCN_OK;
}
