/** @file
 *  Electrical waves in heart tissue, by the Aliev-Panfilov model. */
#ifndef TKGCN_SIMULATOR_H
#define TKGCN_SIMULATOR_H

#include <tkgcn/config.h>
#include <tkgcn/context.h>
#include <tkgcn/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A voltage and a recovery variable on each node of a triangle or tetrahedral mesh, stepped frame by frame.
 *  Time and both variables have no units; the default settings suit coordinates in millimetres. Arrays follow
 *  the graph's order of nodes and cells. A simulator belongs to one thread at a time. */
typedef struct tkgcn_simulator tkgcn_simulator;

/** Creates a simulator's default settings, which stimulate nothing: set `protocol` to 1, 2 or 3, or list
 *  `stimuli`. The key `frames` is the length of a run for whoever drives it; a simulator steps on past it. */
TKGCN_API tkgcn_status tkgcn_simulator_config_create(tkgcn_config **config);

/** Creates resting, isotropic tissue at time 0. Protocol 3 takes some trial runs to time its second stimulus.
 *  @param config  Is copied. NULL stands for the defaults.
 *  @return TKGCN_ERROR_CONFIG if the settings do not suit the mesh, as when it is not in millimetres; the
 *          message says what to set. */
TKGCN_API tkgcn_status tkgcn_simulator_create(const tkgcn_context *context, const tkgcn_graph *graph,
                                              const tkgcn_config *config, tkgcn_simulator **simulator);

/** Like tkgcn_simulator_create(), for tissue that differs from cell to cell.
 *  @param fibres   `[cell][3]`: the direction of fast conduction, of any length; zero makes a cell isotropic.
 *                  May be NULL, with a length of 0.
 *  @param regions  `[cell]`: tags, to which the key `regions` gives conductivities. May be NULL, with a
 * length of 0. */
TKGCN_API tkgcn_status tkgcn_simulator_create_with_tissue(const tkgcn_context *context,
                                                          const tkgcn_graph *graph,
                                                          const tkgcn_config *config, const double *fibres,
                                                          size_t fibres_length, const int32_t *regions,
                                                          size_t regions_length, tkgcn_simulator **simulator);

/** Frees a simulator. NULL is allowed. */
TKGCN_API void tkgcn_simulator_release(tkgcn_simulator *simulator);

/** Advances by @p frame_count frames. It allocates nothing, and one call gives the same bits as several.
 *  @param voltage  Receives `[frame][node]`, the voltage at the end of each frame. May be NULL, with a
 *                  @p length of 0.
 *  @return TKGCN_ERROR_DIVERGED if the state left the finite numbers; it is then as before the call. */
TKGCN_API tkgcn_status tkgcn_simulator_step(tkgcn_simulator *simulator, size_t frame_count, float *voltage,
                                            size_t length);

/** Copies the state, `[node][2]`: voltage, then recovery. */
TKGCN_API tkgcn_status tkgcn_simulator_get_state(const tkgcn_simulator *simulator, float *state,
                                                 size_t length);

/** Replaces the state, `[node][2]`: voltage, then recovery. The time stays. */
TKGCN_API tkgcn_status tkgcn_simulator_set_state(tkgcn_simulator *simulator, const float *state,
                                                 size_t length);

/** Copies the current that led to the last frame, `[node]`: the stimuli's mean over that frame plus the
 * host's own current. It is 0 before the first frame. */
TKGCN_API tkgcn_status tkgcn_simulator_get_stimulus(const tkgcn_simulator *simulator, float *current,
                                                    size_t length);

/** Adds the host's own @p current, `[node]`, to the stimuli of every frame from now on. It replaces the one
 *  before; NULL, with a @p length of 0, turns it off. */
TKGCN_API tkgcn_status tkgcn_simulator_set_current(tkgcn_simulator *simulator, const float *current,
                                                   size_t length);

/** Creates the settings that repeat this run: the time step is the chosen one, and a protocol has become the
 *  `stimuli` that it stands for on this mesh. */
TKGCN_API tkgcn_status tkgcn_simulator_get_config(const tkgcn_simulator *simulator, tkgcn_config **config);

/** @return The number of nodes. */
TKGCN_API size_t tkgcn_simulator_node_count(const tkgcn_simulator *simulator);

/** @return The time of the current state: the number of frames so far times the frame interval. */
TKGCN_API double tkgcn_simulator_time(const tkgcn_simulator *simulator);

/** @return The time from one frame to the next. */
TKGCN_API double tkgcn_simulator_frame_interval(const tkgcn_simulator *simulator);

/** @return The step of Euler's method, a whole number of which makes a frame. */
TKGCN_API double tkgcn_simulator_time_step(const tkgcn_simulator *simulator);

#ifdef __cplusplus
}
#endif
#endif
