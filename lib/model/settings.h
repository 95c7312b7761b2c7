/* Everything about a model that a configuration key sets. settings.c says what each field means. */
#pragma once

#include "format/schema.h"

typedef enum {
    TK_SCALING_NONE,
    TK_SCALING_RANGE,
    TK_SCALING_STANDARD,
} tk_scaling;

typedef enum {
    TK_CODEC_IDENTITY,
    TK_CODEC_POD,
    TK_CODEC_POD_GRAPH,
    TK_CODEC_GRAPH,
    TK_CODEC_CNN,
} tk_codec_kind;

typedef enum {
    TK_STEPPER_NONE,
    TK_STEPPER_TRANSFORMER,
    TK_STEPPER_LSTM,
    TK_STEPPER_KOOPMAN,
    TK_STEPPER_REPLAY,
    TK_STEPPER_LOCAL,
} tk_stepper_kind;

typedef enum {
    TK_REGRESSION_NONE,
    TK_REGRESSION_LINEAR,
    TK_REGRESSION_GAUSSIAN,
    TK_REGRESSION_MATERN,
} tk_regression_kind;

typedef enum {
    TK_NORM_POST,
    TK_NORM_PRE,
} tk_norm_place;

typedef enum {
    TK_POSITIONS_SINUSOIDAL,
    TK_POSITIONS_ROTARY,
} tk_positions;

typedef enum {
    TK_SCHEDULE_ONE_CYCLE,
    TK_SCHEDULE_CONSTANT,
} tk_schedule;

/* How one stage is trained. */
typedef struct {
    int32_t steps, batch, loss;
    double rate, weight_decay;
} tk_budget;

/* Lists of candidates are searched on validation frames and cut to the winner, so code reads items[0]. */
typedef struct {
    int32_t preset, seed, scaling;
    double period;
    struct {
        int32_t harmonics, modes;
        double gain, memory;
        bool profile;
    } inputs;
    struct {
        int32_t kind, latent;
        bool centred;
        tk_integers channels, bottleneck;
        int32_t kernel_size, degree, neighbours;
        tk_budget budget;
    } codec;
    struct {
        int32_t horizon;
        double dynamics_weight, decay_weight;
    } koopman;
    struct {
        int32_t kind, window, sequence, warm_up;
        double whitening, recency;
        tk_reals share, noise;
        tk_budget budget;
    } stepper;
    struct {
        int32_t width, heads, layers, hidden, norm, positions;
    } transformer;
    struct {
        int32_t width, layers;
    } lstm;
    struct {
        int32_t width, hidden, embedding, substeps, diffusing, forced, first_unroll, unroll;
        double diffusion, edge_gain, margin;

    } local;
    struct {
        int32_t period, longest;
    } replay;
    struct {
        int32_t kind, most_centres, centres;
        bool intercept;
        double whitening;
        tk_integers order, stride, modes;
        tk_reals ridge, sharpness, skip, input_weight;
    } regression;
    struct {
        int32_t frames, origins, horizon, interval, patience;
        double margin;
    } validation;
    struct {
        int32_t horizon, steps;
        bool twin;
    } intervals;
    struct {
        bool enabled;
        double seconds;
    } automatic;
    struct {
        int32_t schedule;
        bool soap;
        double warmup, beta1, beta2, epsilon, clip;
    } optimizer;
} tk_settings;

extern const tk_schema tk_model_schema;

enum { TK_PRESET_COUNT = 15 };
extern const tk_preset tk_presets[TK_PRESET_COUNT];

/* Applies what a preset leaves to the number of channels, to the keys that are not set. */
tkgcn_status tk_adapt_preset(tkgcn_config *config, size_t channel_count);

/* Fails if settings that are each in range contradict one another. */
tkgcn_status tk_settings_check(const tk_settings *settings);

/* The items of a list of numbers; 1 for any other key. */
size_t tk_list_count(const tk_setting *key, const tk_settings *settings);

/* The stages of training that belong to the codec. They come first. */
static inline size_t tk_codec_stage_count(const tk_settings *settings)
{
    return settings->codec.kind == TK_CODEC_POD_GRAPH ? 2 : 1;
}
