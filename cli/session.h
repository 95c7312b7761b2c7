/* Everything that a command holds, so that it can return from anywhere and be cleaned up in one place. */
#pragma once

#include "scoring.h"

#include <tkgcn/io.h>
#include <tkgcn/tkgcn.h>

/* When the frames that a command writes take place. */
typedef struct {
    const tkgcn_series *source; /* whose times, units and names they go on with, or NULL */
    size_t first;               /* the first one's number there */
    double step;                /* 0 if it is unknown */
} timing;

struct session {
    tkgcn_context *context;
    tkgcn_config *config;
    tkgcn_mesh *mesh; /* NULL for the built-in one */
    tkgcn_graph *graph;
    tkgcn_series *series, *saved_forecast;
    tkgcn_simulator *simulator;
    recording record;
    tkgcn_dataset *dataset, *undriven_dataset; /* the second without inputs and parameters */
    tkgcn_model *model, *other_model;          /* a baseline, or the source of first weights */
    tkgcn_forecaster *forecaster;
    tkgcn_spectrum *spectrum;
    float *frames, *forecast, *errors, *states, *stimuli, *margins, *bounds;
    double *numbers;
    char *text;
    evaluation scores;
    timing written;
    tkgcn_writer *writer;
};

outcome session_start(session *work, const arguments *given);
void session_end(session *work);

bool is_builtin_mesh(const char *name);

/* Fills `mesh` and `graph`. */
outcome load_mesh(session *work, const arguments *given, const char *name);

outcome load_model(const session *work, const char *path, tkgcn_model **model);

/* Applies --config to `config`, then the options that stand for a key, then every --set. */
outcome apply_settings(session *work, const arguments *given);

/* Fills `text` with the YAML of `key`, or of every key if that is NULL. */
outcome load_config_text(session *work, const tkgcn_config *config, const char *key);

/* Replaces `text` with room for `length` characters and a terminator. */
outcome reserve_text(session *work, size_t length);
