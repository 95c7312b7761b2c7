/* The paper's three pacing protocols, on any ventricular mesh. */
#pragma once

#include "cardiac/medium.h"

enum { TK_MOST_PROTOCOL_STIMULI = 2 };

/* Writes the stimuli of the settings' protocol, and their number. It tries them on `medium`, which it finds
 * and leaves at rest. */
tkgcn_status tk_protocol_plan(const tk_simulator_settings *settings, const double *masses, tk_medium *medium,
                              tk_stimulus stimuli[TK_MOST_PROTOCOL_STIMULI], size_t *count);
