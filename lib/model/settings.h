/* Everything about a model that a configuration key sets. settings.c says what each field means. */
#pragma once

#include "format/schema.h"

typedef enum {
    TK_SCALING_NONE,
    TK_SCALING_RANGE,
    TK_SCALING_STANDARD,
} tk_scaling;

typedef enum {
    TK_CODEC_GRAPH,
} tk_codec_kind;

typedef enum {
    TK_STEPPER_TRANSFORMER,
} tk_stepper_kind;

typedef enum {
    TK_NORM_POST,
    TK_NORM_PRE,
} tk_norm_place;

typedef enum {
    TK_SCHEDULE_ONE_CYCLE,
    TK_SCHEDULE_CONSTANT,
} tk_schedule;

/* How one stage is trained. */
typedef struct {
    int32_t steps, batch;
    double rate;
} tk_budget;

typedef struct {
    int32_t preset, seed, scaling;
    struct {
        int32_t kind, latent;
        tk_integers channels, bottleneck;
        int32_t kernel_size, degree, neighbours;
        tk_budget budget;
    } codec;
    struct {
        int32_t horizon;
        double dynamics_weight, decay_weight;
    } koopman;
    struct {
        int32_t kind, window;
        tk_budget budget;
    } stepper;
    struct {
        int32_t width, heads, layers, hidden, norm;
    } transformer;
    struct {
        int32_t schedule;
        double warmup, beta1, beta2, epsilon, weight_decay, clip;
    } optimizer;
} tk_settings;

extern const tk_schema tk_model_schema;

/* Fails if settings that are each in range contradict one another. */
tkgcn_status tk_settings_check(const tk_settings *settings);
