/* The options that commands share, and what a command declares about itself. */
#pragma once

#include "report.h"

#include <stdbool.h>

/* In the order of --help. */
typedef enum {
    OPTION_MESH,
    OPTION_COORDINATES,
    OPTION_INIT,
    OPTION_SERIES,
    OPTION_KIND,
    OPTION_FIELD,
    OPTION_HEADER,
    OPTION_INPUTS,
    OPTION_PARAMETERS,
    OPTION_MASK,
    OPTION_OBSERVATIONS,
    OPTION_FORECAST,
    OPTION_FRAMES,
    OPTION_HORIZON,
    OPTION_LEVEL,
    OPTION_ORIGINS,
    OPTION_CHANNEL,
    OPTION_CARDIAC,
    OPTION_MODES,
    OPTION_DT,
    OPTION_PROTOCOL,
    OPTION_PRESET,
    OPTION_PRESETS,
    OPTION_CONFIG,
    OPTION_SET,
    OPTION_SEED,
    OPTION_SHOW,
    OPTION_AT,
    OPTION_VIEW,
    OPTION_TURN,
    OPTION_RANGE,
    OPTION_SIZE,
    OPTION_NAMES,
    OPTION_TITLE,
    OPTION_CHECKPOINT,
    OPTION_RESUME,
    OPTION_THREADS,
    OPTION_BY_STEP,
    OPTION_JSON,
    OPTION_OUT,
    OPTION_OUT_STATE, /* every option from --out to --help names a file to write */
    OPTION_OUT_STIMULUS,
    OPTION_OUT_LOWER,
    OPTION_OUT_UPPER,
    OPTION_REPORT,
    OPTION_HELP,
    OPTION_COUNT,
} option_id;

/* Frames `first` to `end - 1`. An `end` of 0 was left open. */
typedef struct {
    size_t first, end;
} frame_range;

/* The count that the word "all" stands for. */
#define ALL SIZE_MAX

/* One --series, and the options that follow it. */
typedef struct {
    const char *series, *inputs, *parameters, *mask;
} run_options;

typedef struct {
    const char *operand;
    const char *text[OPTION_COUNT]; /* NULL if it was not given, empty for a flag */
    const char **assignments;       /* every --set, in order */
    size_t assignment_count;
    const char **forecasts; /* every --forecast, in order */
    size_t forecast_count;
    run_options *runs; /* in order; there is room for the first even without --series */
    size_t run_count;

    /* The numeric options; 0 where not given, but for the last three, which have defaults. */
    frame_range frames;
    size_t horizon, origins, channel, modes, size, threads;
    size_t checkpoint_seconds;
    double time_step, level;
} arguments;

typedef struct session session;

typedef struct {
    const char *name, *summary;
    const char *usage;   /* what follows "tkgcn " */
    const char *details; /* for --help */
    const char *operand; /* its name, or NULL if there is none */
    bool operand_is_optional, takes_several_series, takes_several_forecasts;
    struct {
        const char *help; /* NULL if the command does not take this option */
        bool required;
    } options[OPTION_COUNT];
    outcome (*run)(session *work, const arguments *given);
} command;

extern const command simulate_command, train_command, forecast_command, evaluate_command, compare_command,
    spectrum_command, convert_command, info_command, config_command;
extern const command calibrate_command, novelty_command, render_command;

/* The help of the options that mean the same to every command. */
extern const char mesh_help[], checked_dt_help[], preset_help[], set_help[], seed_help[], threads_help[],
    json_help[], kind_help[], observations_help[], level_help[], view_help[];

/* What goes with a series, for a command's table. */
#define RECORDING_OPTIONS                                                                                    \
    [OPTION_INPUTS] = {.help = "known inputs; row t acts between frames t-1 and t"},                         \
    [OPTION_PARAMETERS] = {.help = "the constants of the run, such as 1.5,2"},                               \
    [OPTION_MASK] = {.help = "a series that is 0 where values are missing, as NaN marks too"}

/* `words[0]` is the command's name. The caller frees the arguments, also after a failure. */
outcome parse_arguments(const command *chosen, int count, char **words, arguments *given);
void arguments_free(arguments *given);

/* Reads finite numbers between commas into `values`, if that is not NULL. Returns how many, or 0 if `text` is
 * anything else. */
size_t parse_numbers(const char *text, float *values);

const char *option_name(option_id id);
void print_command_help(const command *chosen);
