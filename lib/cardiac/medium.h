/* Excitable tissue in the kernel's layout, and its march through time. */
#pragma once

#include "base/context.h"
#include "cardiac/time_step.h"
#include "kernel/tissue.h"

typedef struct {
    tkgcn_context context;
    const tk_tissue_kernels *kernels;
    const tkgcn_graph *graph;
    int32_t *places; /* [node]: where the arrays of `tissue` hold it */
    size_t slice_count;
    size_t length; /* the nodes, and padding that stays at rest */
    tk_tissue tissue;
    float *current;      /* [length], which `tissue` reads */
    float *host_current; /* [length] */
    tk_clock clock;
    uint64_t ticks; /* so far */
} tk_medium;

/* Lays out resting tissue. The arrays come from `arena`, and the graph must outlive it. */
tkgcn_status tk_medium_create(const tkgcn_context *context, const tk_diffusion *diffusion,
                              const tk_simulator_settings *settings, tk_arena *arena, tk_medium *medium);

/* Advances by one tick. Fails, with a useless state, if that diverges. */
tkgcn_status tk_medium_tick(tk_medium *medium, tk_records stimuli);

/* Returns to rest at time 0. */
void tk_medium_reset(tk_medium *medium);

static inline double tk_medium_time(const tk_medium *medium)
{
    return (double)medium->ticks * medium->clock.tick;
}
