/* The little that a report needs of a forecast and its model, so that neither has to be kept. */
#pragma once

#include "trial.h"

enum { MOST_STAGES = 4, MOST_LOSSES = 128 };

typedef struct {
    const char *stage;
    size_t count;
    double steps[MOST_LOSSES], losses[MOST_LOSSES];
} loss_curve;

/* It starts as {0}. The fields are of the first scored channel. */
typedef struct {
    float *frames;     /* [column][node], at the usual steps */
    float *activation; /* [node], if the trial is cardiac */
    double *trace;     /* [step], at the trial's `traced_node` */
    loss_curve curves[MOST_STAGES];
    size_t curve_count;
} glimpse;

/* Chooses the trial's traced node and quiet step, and has scoring take glimpses from now on. */
outcome glimpses_start(trial *test);

/* `frames` is [step][node][scored channel], from the first origin. */
tkgcn_status glimpse_frames(glimpse *kept, const trial *test, const float *frames);
void glimpse_losses(glimpse *kept, const tkgcn_model *model);
void glimpse_free(glimpse *kept);
