/* The simulator handle: checks a host's calls, and translates between its node order and the medium's. */
#include <tkgcn/simulator.h>

#include "base/failure.h"
#include "base/float_state.h"
#include "cardiac/protocol.h"
#include "cardiac/stimulus.h"

#include <string.h>

struct tkgcn_simulator {
    tk_arena arena;
    tkgcn_graph *graph;
    tkgcn_config *config;
    tk_simulator_settings settings; /* the config's, with the protocol turned into stimuli */
    tk_medium medium;
    float *saved;             /* [2][length]: the state before a step, which may fail */
    float *last_host_current; /* [length]: as it was during the last frame */
};

static tkgcn_status add_protocol(tkgcn_simulator *simulator, const double *masses)
{
    tk_simulator_settings *settings = &simulator->settings;
    size_t listed = settings->stimuli.count, planned = 0;
    tk_stimulus *stimuli =
        tk_arena_allocate(&simulator->arena, listed + TK_MOST_PROTOCOL_STIMULI, sizeof *stimuli);
    if (!stimuli)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tk_protocol_plan(settings, masses, &simulator->medium, stimuli, &planned));
    if (listed > 0)
        memcpy(stimuli + planned, settings->stimuli.items, listed * sizeof *stimuli);
    settings->stimuli = (tk_records){planned + listed, stimuli};
    settings->protocol = 0;
    return TKGCN_OK;
}

static tkgcn_status build(tkgcn_simulator *simulator, const tkgcn_context *context,
                          const tkgcn_config *config, tk_cell_data cells)
{
    TK_TRY(tk_config_adopt(&tk_simulator_schema, config, &simulator->config));
    tk_simulator_settings *settings = &simulator->settings;
    *settings = *(const tk_simulator_settings *)tk_config_values(simulator->config);
    TK_SCOPED_ARENA(scratch);
    tk_diffusion diffusion;
    TK_TRY(tk_diffusion_assemble(simulator->graph, settings, cells, &scratch, &diffusion));
    TK_TRY(tk_medium_create(context, &diffusion, settings, &simulator->arena, &simulator->medium));
    TK_TRY(tk_stimuli_check(simulator->graph, settings->stimuli));
    settings->time_step = tk_clock_step(simulator->medium.clock);
    simulator->saved = tk_arena_allocate(&simulator->arena, simulator->medium.length, 2 * sizeof(float));
    simulator->last_host_current =
        tk_arena_allocate(&simulator->arena, simulator->medium.length, sizeof(float));
    return simulator->arena.failed ? TKGCN_ERROR_MEMORY : add_protocol(simulator, diffusion.masses);
}

tkgcn_status tkgcn_simulator_create_with_tissue(const tkgcn_context *context, const tkgcn_graph *graph,
                                                const tkgcn_config *config, const double *fibres,
                                                size_t fibres_length, const int32_t *regions,
                                                size_t regions_length, tkgcn_simulator **simulator)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(simulator);
    *simulator = NULL;
    TK_REQUIRE(graph);
    if (graph->cell_count == 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "a simulator needs triangles or tetrahedra, but the graph has only edges%s",
                       graph->has_points ? "" : " and no coordinates");
    if (fibres || fibres_length > 0)
        TK_TRY(tk_check_array("fibres", fibres, fibres_length, graph->cell_count, 3));
    if (regions || regions_length > 0)
        TK_TRY(tk_check_array("regions", regions, regions_length, graph->cell_count, 1));
    tkgcn_simulator *created = tk_allocate(1, sizeof *created);
    if (!created)
        return TKGCN_ERROR_MEMORY;
    tkgcn_status status = tk_graph_join_cells(graph, &created->graph);
    if (status == TKGCN_OK)
        status = build(created, context, config, (tk_cell_data){fibres, regions});
    if (status == TKGCN_OK)
        *simulator = created;
    else
        tkgcn_simulator_release(created);
    return status;
}

tkgcn_status tkgcn_simulator_create(const tkgcn_context *context, const tkgcn_graph *graph,
                                    const tkgcn_config *config, tkgcn_simulator **simulator)
{
    return tkgcn_simulator_create_with_tissue(context, graph, config, NULL, 0, NULL, 0, simulator);
}

void tkgcn_simulator_release(tkgcn_simulator *simulator)
{
    if (!simulator)
        return;
    tk_arena_free(&simulator->arena);
    tkgcn_config_release(simulator->config);
    tkgcn_graph_release(simulator->graph);
    tk_free(simulator);
}

/* Both copy between one of the medium's arrays and every `stride`-th value of the host's. */
static void copy_out(const tk_medium *medium, const float *ours, float *theirs, size_t stride)
{
    for (size_t node = 0; node < medium->graph->node_count; node++)
        theirs[node * stride] = ours[medium->places[node]];
}

static void copy_in(const tk_medium *medium, float *ours, const float *theirs, size_t stride)
{
    for (size_t node = 0; node < medium->graph->node_count; node++)
        ours[medium->places[node]] = theirs[node * stride];
}

static tkgcn_status advance(tkgcn_simulator *simulator, size_t frame_count, float *voltage)
{
    tk_medium *medium = &simulator->medium;
    for (size_t frame = 0; frame < frame_count; frame++) {
        for (size_t tick = 0; tick < medium->clock.ticks_per_frame; tick++)
            TK_TRY(tk_medium_tick(medium, simulator->settings.stimuli));
        if (voltage)
            copy_out(medium, medium->tissue.voltage, voltage + frame * medium->graph->node_count, 1);
    }
    return TKGCN_OK;
}

tkgcn_status tkgcn_simulator_step(tkgcn_simulator *simulator, size_t frame_count, float *voltage,
                                  size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(simulator);
    if (voltage || length > 0)
        TK_TRY(tk_check_array("voltages", voltage, length, frame_count, simulator->graph->node_count));
    tk_medium *medium = &simulator->medium;
    size_t bytes = medium->length * sizeof(float);
    uint64_t ticks = medium->ticks;
    memcpy(simulator->saved, medium->tissue.voltage, bytes);
    memcpy(simulator->saved + medium->length, medium->tissue.recovery, bytes);
    tkgcn_status status = advance(simulator, frame_count, voltage);
    if (status != TKGCN_OK) {
        tk_medium_reset(medium);
        memcpy(medium->tissue.voltage, simulator->saved, bytes);
        memcpy(medium->tissue.recovery, simulator->saved + medium->length, bytes);
        medium->ticks = ticks;
    } else if (frame_count > 0) {
        memcpy(simulator->last_host_current, medium->host_current, bytes);
    }
    return status;
}

tkgcn_status tkgcn_simulator_get_state(const tkgcn_simulator *simulator, float *state, size_t length)
{
    TK_REQUIRE(simulator);
    TK_REQUIRE(state);
    TK_TRY(tk_check_array("states", state, length, simulator->graph->node_count, 2));
    copy_out(&simulator->medium, simulator->medium.tissue.voltage, state, 2);
    copy_out(&simulator->medium, simulator->medium.tissue.recovery, state + 1, 2);
    return TKGCN_OK;
}

tkgcn_status tkgcn_simulator_set_state(tkgcn_simulator *simulator, const float *state, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(simulator);
    TK_REQUIRE(state);
    TK_TRY(tk_check_array("states", state, length, simulator->graph->node_count, 2));
    tk_tissue *tissue = &simulator->medium.tissue;
    for (size_t i = 0; i < length; i += 2)
        if (!isfinite(state[i]) || !isfinite(state[i + 1]) || state[i] <= -tissue->mu2)
            return TK_FAIL(
                TKGCN_ERROR_ARGUMENT,
                "node %zu has voltage %g and recovery %g, but both must be finite, and the voltage, "
                "which runs from 0 to 1, above -tissue.mu2",
                i / 2, state[i], state[i + 1]);
    copy_in(&simulator->medium, tissue->voltage, state, 2);
    copy_in(&simulator->medium, tissue->recovery, state + 1, 2);
    return TKGCN_OK;
}

tkgcn_status tkgcn_simulator_get_stimulus(const tkgcn_simulator *simulator, float *current, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(simulator);
    TK_REQUIRE(current);
    TK_TRY(tk_check_array("currents", current, length, simulator->graph->node_count, 1));
    const tk_medium *medium = &simulator->medium;
    copy_out(medium, simulator->last_host_current, current, 1);
    double begin = ((double)medium->ticks - (double)medium->clock.ticks_per_frame) * medium->clock.tick;
    tk_stimuli_add(simulator->graph, simulator->settings.stimuli, begin, tk_medium_time(medium), NULL,
                   current);
    return TKGCN_OK;
}

tkgcn_status tkgcn_simulator_set_current(tkgcn_simulator *simulator, const float *current, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(simulator);
    tk_medium *medium = &simulator->medium;
    if (!current && length == 0) {
        memset(medium->host_current, 0, medium->length * sizeof(float));
        return TKGCN_OK;
    }
    TK_REQUIRE(current);
    TK_TRY(tk_check_array("currents", current, length, simulator->graph->node_count, 1));
    for (size_t node = 0; node < length; node++)
        if (!isfinite(current[node]))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the current at node %zu is %g", node, current[node]);
    copy_in(medium, medium->host_current, current, 1);
    return TKGCN_OK;
}

tkgcn_status tkgcn_simulator_get_config(const tkgcn_simulator *simulator, tkgcn_config **config)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(config);
    *config = NULL;
    TK_REQUIRE(simulator);
    return tk_simulator_settings_export(&simulator->settings, config);
}

size_t tkgcn_simulator_node_count(const tkgcn_simulator *simulator)
{
    return simulator ? simulator->graph->node_count : 0;
}

double tkgcn_simulator_time(const tkgcn_simulator *simulator)
{
    TK_FLOAT_SCOPE;
    uint64_t frames = simulator ? simulator->medium.ticks / simulator->medium.clock.ticks_per_frame : 0;
    return (double)frames * tkgcn_simulator_frame_interval(simulator);
}

double tkgcn_simulator_frame_interval(const tkgcn_simulator *simulator)
{
    return simulator ? simulator->settings.frame_interval : 0;
}

double tkgcn_simulator_time_step(const tkgcn_simulator *simulator)
{
    return simulator ? simulator->settings.time_step : 0;
}
