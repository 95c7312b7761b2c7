/* Carries weights over to another configuration. */
#include "base/failure.h"
#include "base/float_state.h"
#include "model/model.h"

#include <string.h>

static tkgcn_status copy_hierarchy(const tk_hierarchy *source, tk_hierarchy *copy)
{
    tk_hierarchy_start(copy, source->graphs[0]);
    for (size_t i = 0; i < source->depth; i++) {
        copy->clusters[i] = tk_duplicate(source->clusters[i], source->graphs[i]->node_count, sizeof(int32_t));
        if (!copy->clusters[i]) {
            tk_hierarchy_free(copy);
            return TKGCN_ERROR_MEMORY;
        }
        copy->graphs[++copy->depth] = tk_graph_retain(source->graphs[i + 1]);
    }
    return TKGCN_OK;
}

static bool is_of_codec(const char *name)
{
    static const char *const prefixes[] = {"frame.", "pod.", "encoder.", "decoder.", "koopman."};
    for (size_t i = 0; i < TK_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

tkgcn_status tk_model_state_rebuild(tk_model_state *state, const tkgcn_config *config, tk_input_shape inputs,
                                    bool codec_only)
{
    tk_hierarchy hierarchy;
    tk_model_state made = {0};
    TK_TRY(copy_hierarchy(&state->network->hierarchy, &hierarchy));
    TK_TRY(tk_model_state_create(config, &hierarchy, state->network->channel_count, inputs, &made));
    const tk_catalog *catalog = &made.network->catalog;
    for (const tk_weight *weight = catalog->weights; weight < catalog->weights + catalog->count; weight++) {
        const tk_weight *old = tk_catalog_find(&state->network->catalog, weight->name);
        if (old && old->form.rows == weight->form.rows && old->form.columns == weight->form.columns &&
            (!codec_only || is_of_codec(weight->name)))
            memcpy(made.weights->values + weight->offset, state->weights->values + old->offset,
                   tk_weight_length(old) * sizeof(float));
    }
    tk_network_release(state->network);
    tk_buffer_release(state->weights);
    state->network = made.network;
    state->weights = made.weights;
    return TKGCN_OK;
}

tkgcn_status tk_model_state_set(tk_model_state *state, const char *key, double value)
{
    tkgcn_config *config = NULL;
    TK_TRY(tkgcn_config_clone(state->network->config, &config));
    tkgcn_status status = tkgcn_config_set_number(config, key, value);
    if (status == TKGCN_OK)
        status = tk_model_state_rebuild(state, config, state->network->inputs, false);
    tkgcn_config_release(config);
    return status;
}

/* The first key that differs among those that start with one of `prefixes`, a list that ends with NULL. */
static const char *first_difference(const tkgcn_config *a, const tkgcn_config *b, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        for (size_t i = 0; i < tk_model_schema.setting_count; i++) {
            const char *key = tk_model_schema.settings[i].key;
            if (strncmp(key, *prefixes, strlen(*prefixes)) == 0 && !tk_config_agree(a, b, key))
                return key;
        }
    return NULL;
}

static tkgcn_status derive_state(tk_model_state *state, const tkgcn_config *config)
{
    static const char *const codec_keys[] = {
        "scaling",          "codec.kind",        "codec.latent", "codec.centred",    "codec.channels",
        "codec.bottleneck", "codec.kernel_size", "codec.degree", "codec.neighbours", NULL};
    static const char *const stepper_keys[] = {
        "stepper.kind", "stepper.whitening", "period", "inputs.", "transformer.", "lstm.", "local.", NULL};
    const char *key = first_difference(state->network->config, config, codec_keys);
    if (key)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "%s differs from the model's, so its codec cannot be kept", key);
    const bool codec_only = first_difference(state->network->config, config, stepper_keys);
    TK_TRY(tk_model_state_rebuild(state, config, codec_only ? (tk_input_shape){0} : state->network->inputs,
                                  codec_only));
    if (codec_only)
        state->stages_begun = tk_min(state->stages_begun, tk_codec_stage_count(state->network->settings));
    tk_buffer_release(state->optimizer_state);
    state->optimizer_state = NULL;
    state->trained = false;
    return tk_model_state_unlock(state);
}

tkgcn_status tkgcn_model_derive(const tkgcn_model *model, const tkgcn_config *config, tkgcn_model **derived)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(derived);
    *derived = NULL;
    TK_REQUIRE(model);
    tkgcn_config *checked = NULL;
    TK_TRY(tk_config_adopt(&tk_model_schema, config, &checked));
    tk_model_state state = tk_model_state_copy(&model->state);
    tkgcn_status status = tk_adapt_preset(checked, state.network->channel_count);
    if (status == TKGCN_OK)
        status = derive_state(&state, checked);
    tkgcn_config_release(checked);
    if (status == TKGCN_OK)
        return tk_model_wrap(&model->context, &state, derived);
    tk_model_state_free(&state);
    return status;
}
