/* The preset `auto`: turns the model into the preset that forecasts the validation frames best. */
#include "base/failure.h"
#include "train/validation.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Cheapest first, so that a short budget still has a choice. */
static const char *const candidates[] = {"persistence",  "replay", "delay-dmd",
                                         "delay-kernel", "tkgcn",  "local"};

static size_t fewest_frames(const tk_settings *settings)
{
    (void)settings;
    return 4;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The preset, with the keys that the user has set. A listing of every key states those of `auto` itself too,
 * so there only the differences count. */
static tkgcn_status candidate_config(const tkgcn_config *given, const char *preset, tkgcn_config *plain,
                                     tkgcn_config *config)
{
    const bool is_listing = tk_config_is_set(given, "auto.enabled");
    TK_TRY(tkgcn_config_set(plain, "preset", "auto"));
    for (const tk_setting *key = tk_model_schema.settings;
         key < tk_model_schema.settings + tk_model_schema.setting_count; key++) {
        char value[TK_MOST_ITEMS * TK_REAL_TEXT_SIZE];
        if (!tk_config_is_set(given, key->key) || (is_listing && tk_config_agree(given, plain, key->key)))
            continue;
        TK_TRY(tkgcn_config_get(given, key->key, value, sizeof value, NULL));
        TK_TRY(tkgcn_config_set(config, key->key, value));
    }
    return tkgcn_config_set(config, "preset", preset);
}

static tkgcn_status create_candidate(const tk_network *network, const char *preset, tk_model_state *state)
{
    tkgcn_config *plain = NULL, *config = NULL;
    tkgcn_status status = tkgcn_model_config_create(&plain);
    if (status == TKGCN_OK)
        status = tkgcn_model_config_create(&config);
    if (status == TKGCN_OK)
        status = candidate_config(network->config, preset, plain, config);
    if (status == TKGCN_OK) {
        tk_hierarchy hierarchy;
        tk_hierarchy_start(&hierarchy, network->hierarchy.graphs[0]);
        status =
            tk_model_state_create(config, &hierarchy, network->channel_count, (tk_input_shape){0}, state);
    }
    tkgcn_config_release(plain);
    tkgcn_config_release(config);
    return status;
}

typedef struct {
    const tk_training *outer;
    const char *preset;
    double deadline;
    bool cancelled;
} contest;

static int32_t watch_trial(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage;
    contest *c = user;
    c->cancelled =
        c->outer->progress && c->outer->progress(c->outer->user, c->preset, step, step_count, loss) != 0;
    TK_FLOAT_SCOPE;
    return c->cancelled || now() > c->deadline;
}

static tkgcn_status try_candidate(contest *c, double *error)
{
    const tk_training *training = c->outer;
    const tk_network *network = training->model->state.network;
    const size_t unheld = tk_unheld_frames(network->settings, training->dataset);
    const tkgcn_dataset head = tk_dataset_head(training->dataset, unheld);
    tkgcn_model trial = {.context = training->model->context};
    tkgcn_status status = create_candidate(network, c->preset, &trial.state);
    if (status == TKGCN_OK &&
        trial.state.network->stepper == &tk_local_stepper) /* it is by far the slowest */
        status = tk_model_state_set(&trial.state, "stepper.steps",
                                    ceil(trial.state.network->settings->stepper.budget.steps / 5.0));
    if (status == TKGCN_OK)
        status = tk_train(&(tk_training){&trial, &head, watch_trial, c, training->host}, 0);
    if (status == TKGCN_OK)
        status = tk_validate(&trial, training->dataset, unheld, error);
    tk_model_state_free(&trial.state);
    return tk_is_lost_trial(status) || (status == TKGCN_CANCELLED && !c->cancelled) ? TKGCN_OK : status;
}

static tkgcn_status choose(const tk_training *training, bool first_time)
{
    (void)first_time;
    tk_model_state *state = &training->model->state;
    if (tk_unheld_frames(state->network->settings, training->dataset) == training->dataset->frame_count)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "the preset auto needs validation.frames above 0");
    const double deadline = now() + state->network->settings->automatic.seconds;
    contest c = {training, .deadline = INFINITY}; /* until there is something to choose */
    const char *chosen = NULL;
    double best = INFINITY;
    for (size_t i = 0; i < TK_COUNT(candidates) && now() < c.deadline; i++) {
        double error = INFINITY;
        c.preset = candidates[i];
        TK_TRY(try_candidate(&c, &error));
        TK_TRY(tk_report(training, "choice", (int64_t)i + 1, TK_COUNT(candidates), error));
        /* The local rule is sharp at first and then wholly wrong, unless it knows what drives the series.
         * Short roll-outs flatter it, so it must lead clearly. */
        if (error * (strcmp(c.preset, "local") == 0 ? 2 : 1) < best)
            best = error, chosen = candidates[i], c.deadline = deadline;
    }
    if (!chosen)
        return TK_FAIL(TKGCN_ERROR_SHAPE,
                       "no preset that auto tries can be trained and validated on these %zu frames",
                       training->dataset->frame_count);
    tk_model_state winner = {.optimizer_number = state->optimizer_number};
    TK_TRY(create_candidate(state->network, chosen, &winner));
    tk_model_state_free(state);
    *state = winner;
    return TKGCN_OK;
}

const tk_stage tk_choice_stage = {"choice", "validation.frames", fewest_frames, .prepare = choose};
