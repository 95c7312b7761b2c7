/* Where and when stimuli act. */
#pragma once

#include "cardiac/settings.h"
#include "graph/graph.h"

/* Fails unless each stimulus is well-formed and reaches some nodes, but not all. */
tkgcn_status tk_stimuli_check(const tkgcn_graph *graph, tk_records stimuli);

/* Adds the stimuli's mean over the time from `begin` to `end` to `current`, [node]. If there are `places`,
 * node i is at places[i] there. */
void tk_stimuli_add(const tkgcn_graph *graph, tk_records stimuli, double begin, double end,
                    const int32_t *places, float *current);
