/* Chooses among the candidates of settings. */
#include "base/failure.h"
#include "format/keys.h"
#include "train/validation.h"

#include <math.h>

enum { MOST_COMBINATIONS = 10000 };

static size_t count_combinations(const tk_settings *settings, const char *const *keys, size_t key_count)
{
    size_t count = 1;
    for (; key_count > 0; keys++, key_count--)
        count = tk_product(count, tk_list_count(tk_schema_find(&tk_model_schema, *keys), settings));
    return count;
}

/* Cuts each of the first `key_count` lists to the item that combination number `index` takes from it. */
static tkgcn_status apply_combination(tk_model_state *state, const char *const *keys, size_t key_count,
                                      size_t index)
{
    const tk_settings *settings = state->network->settings;
    tkgcn_config *config = NULL;
    tkgcn_status status = tkgcn_config_clone(state->network->config, &config);
    for (; *keys && key_count > 0 && status == TKGCN_OK; keys++, key_count--) {
        const tk_setting *key = tk_schema_find(&tk_model_schema, *keys);
        const void *list = (const char *)settings + key->offset;
        const size_t count = tk_list_count(key, settings), item = index % count;
        index /= count;
        status = tkgcn_config_set_number(config, *keys,
                                         key->type == TK_REALS ? ((const tk_reals *)list)->items[item]
                                                               : ((const tk_integers *)list)->items[item]);
    }
    if (status == TKGCN_OK)
        status = tk_model_state_rebuild(state, config, state->network->inputs, false);
    tkgcn_config_release(config);
    return status;
}

static tkgcn_status try_combination(const tk_training *training, const tk_stage *stage,
                                    const char *const *keys, size_t index, double *error)
{
    const tk_settings *settings = training->model->state.network->settings;
    const size_t unheld = tk_unheld_frames(settings, training->dataset);
    const tkgcn_dataset head = tk_dataset_head(training->dataset, unheld);
    /* Early stopping holds out the same frames itself, but not from a regression that follows. */
    const bool holds_out = tk_stops_early(settings, stage) && settings->regression.kind == TK_REGRESSION_NONE;
    tkgcn_model trial = {.context = training->model->context,
                         .state = tk_model_state_copy(&training->model->state)};
    const tk_training inner =
        tk_trial_of(training, &trial, holds_out ? training->dataset : &head, stage->budget);
    tkgcn_status status = apply_combination(&trial.state, keys, SIZE_MAX, index);
    if (status == TKGCN_OK)
        status = tk_train(&inner, tk_stage_index(settings, stage));
    if (status == TKGCN_OK)
        status = tk_validate(&trial, training->dataset, unheld, error);
    tk_model_state_free(&trial.state);
    return tk_is_lost_trial(status) ? TKGCN_OK : status;
}

tkgcn_status tk_search(const tk_training *training, const tk_stage *stage, const char *const *keys,
                       size_t key_count)
{
    const tk_settings *settings = training->model->state.network->settings;
    const size_t count = count_combinations(settings, keys, key_count);
    if (count == 1)
        return TKGCN_OK;
    if (count > MOST_COMBINATIONS)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "the %s's candidates have more than %d combinations", stage->name,
                       MOST_COMBINATIONS);
    size_t chosen = 0;
    double best = INFINITY, least = INFINITY;
    for (size_t index = 0;
         index < count && tk_unheld_frames(settings, training->dataset) < training->dataset->frame_count;
         index++) {
        double error = INFINITY;
        TK_TRY(try_combination(training, stage, keys, index, &error));
        TK_TRY(tk_report(training, "search", (int64_t)index + 1, (int64_t)count, least = fmin(least, error)));
        if (index == 0)
            error *= 1 - settings->validation.margin;
        if (error < best)
            best = error, chosen = index;
    }
    return apply_combination(&training->model->state, keys, key_count, chosen);
}
