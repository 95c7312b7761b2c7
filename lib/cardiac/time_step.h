/* Chooses Euler's step, and notices a mesh whose scale does not suit the settings. */
#pragma once

#include "cardiac/diffusion.h"

/* A frame is cut into ticks, and a tick into steps. The current is constant over a tick. */
typedef struct {
    double tick;
    size_t ticks_per_frame, steps_per_tick;
} tk_clock;

/* A diffusion at which beat after beat crosses the graph's edges, with the default tissue. */
double tk_diffusion_for_edges(const tkgcn_graph *graph);

tkgcn_status tk_choose_clock(const tk_diffusion *diffusion, const tk_simulator_settings *settings,
                             tk_clock *clock);

static inline double tk_clock_step(tk_clock clock)
{
    return clock.tick / (double)clock.steps_per_tick;
}
