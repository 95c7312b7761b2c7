/* Packs the diffusion matrix as kernel/tissue.h describes, and steps the tissue. */
#include "cardiac/medium.h"

#include "base/failure.h"
#include "base/parallel.h"
#include "cardiac/stimulus.h"
#include "kernel/dispatch.h"

#include <string.h>

enum {
    MOST_LANES = 16,
    CHUNK_NODES = 512,
    /* Below this, a step is over before threads could meet. */
    FEWEST_THREADED_NODES = 8192
};

/* A healthy state stays near 1. One that has run away may still be finite for a few steps. */
static const float runaway = 1e4F;

/* The matrix with its nodes at their places; each row ascends. */
typedef struct {
    size_t *begins, *ends; /* [place] */
    int32_t *neighbours;
    float *rates;
} sorted_rows;

/* Visiting the neighbours in the order of their places appends to each row in ascending order. */
static tkgcn_status sort_rows(const tk_medium *medium, const tk_diffusion *diffusion, const int32_t *order,
                              tk_arena *arena, sorted_rows *rows)
{
    const tkgcn_graph *graph = medium->graph;
    size_t edge_count = graph->offsets[graph->node_count];
    rows->begins = tk_arena_allocate(arena, medium->length, sizeof(size_t));
    rows->ends = tk_arena_allocate(arena, medium->length, sizeof(size_t));
    rows->neighbours = tk_arena_allocate(arena, edge_count, sizeof(int32_t));
    rows->rates = tk_arena_allocate(arena, edge_count, sizeof(float));
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t place = 0; place < graph->node_count; place++)
        rows->begins[place] = rows->ends[place] = graph->offsets[order[place]];
    for (size_t place = 0; place < graph->node_count; place++)
        for (size_t edge = graph->offsets[order[place]]; edge < graph->offsets[order[place] + 1]; edge++) {
            int32_t row = graph->neighbours[edge];
            float rate = (float)diffusion->rates[tk_graph_find_edge(graph, row, order[place])];
            if (fabsf(rate) < 1e-30F)
                continue;
            size_t slot = rows->ends[medium->places[row]]++;
            rows->neighbours[slot] = (int32_t)place, rows->rates[slot] = rate;
        }
    return TKGCN_OK;
}

/* The float nearest to `rate` whose lowest bits are `place`; it is off by at most 2e-6 of its size. */
static float with_place(float rate, uint32_t place, uint32_t window)
{
    uint32_t bits = 0;
    memcpy(&bits, &rate, sizeof bits);
    bits = ((bits + window / 2 - place) & ~(window - 1)) + place;
    memcpy(&rate, &bits, sizeof rate);
    return rate;
}

/* Each column starts its window at the slice of the lowest neighbour that is left: aligned loads gain more
 * than the few extra columns cost. Returns the number of columns, and only counts them if `weights` is NULL.
 */
static size_t pack_slice(const tk_tissue_kernels *kernels, const sorted_rows *rows, size_t slice,
                         int32_t *windows, float *weights)
{
    size_t lanes = kernels->lanes, next[MOST_LANES];
    const size_t *ends = rows->ends + slice * lanes;
    memcpy(next, rows->begins + slice * lanes, lanes * sizeof *next);
    for (size_t column = 0;; column++) {
        size_t first = SIZE_MAX;
        for (size_t lane = 0; lane < lanes; lane++)
            if (next[lane] < ends[lane])
                first = tk_min(first, (size_t)rows->neighbours[next[lane]]);
        if (first == SIZE_MAX)
            return column;
        first -= first % lanes;
        for (size_t lane = 0; lane < lanes; lane++) {
            size_t place = next[lane] < ends[lane] ? (size_t)rows->neighbours[next[lane]] - first : SIZE_MAX;
            if (place >= kernels->window)
                continue;
            if (weights) {
                windows[column] = (int32_t)first;
                weights[column * lanes + lane] =
                    with_place(rows->rates[next[lane]], (uint32_t)place, (uint32_t)kernels->window);
            }
            next[lane]++;
        }
    }
}

static tkgcn_status pack(tk_medium *medium, const tk_diffusion *diffusion, tk_arena *arena)
{
    TK_SCOPED_ARENA(scratch);
    int32_t *order = tk_arena_allocate(&scratch, medium->graph->node_count, sizeof *order);
    size_t *columns = tk_arena_allocate(arena, medium->slice_count + 1, sizeof *columns);
    if (!order || !columns)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tk_graph_order(medium->graph, order));
    for (size_t place = 0; place < medium->graph->node_count; place++)
        medium->places[order[place]] = (int32_t)place;
    sorted_rows rows;
    TK_TRY(sort_rows(medium, diffusion, order, &scratch, &rows));
    for (size_t slice = 0; slice < medium->slice_count; slice++)
        columns[slice + 1] = columns[slice] + pack_slice(medium->kernels, &rows, slice, NULL, NULL);
    size_t lanes = medium->kernels->lanes;
    int32_t *windows = tk_arena_allocate(arena, columns[medium->slice_count], sizeof *windows);
    float *weights = tk_arena_allocate(arena, columns[medium->slice_count], lanes * sizeof *weights);
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t slice = 0; slice < medium->slice_count; slice++)
        pack_slice(medium->kernels, &rows, slice, windows + columns[slice], weights + columns[slice] * lanes);
    medium->tissue.columns = columns, medium->tissue.windows = windows, medium->tissue.weights = weights;
    return TKGCN_OK;
}

tkgcn_status tk_medium_create(const tkgcn_context *context, const tk_diffusion *diffusion,
                              const tk_simulator_settings *settings, tk_arena *arena, tk_medium *medium)
{
    *medium = (tk_medium){.context = tk_context_or_default(context), .graph = diffusion->graph};
    TK_TRY(tk_choose_clock(diffusion, settings, &medium->clock));
    size_t node_count = medium->graph->node_count;
    if (node_count < FEWEST_THREADED_NODES)
        medium->context.threads = 1;
    medium->kernels = TK_DISPATCH(tk_tissue, &medium->context);
    medium->slice_count = tk_divide_up(node_count, medium->kernels->lanes);
    medium->length = medium->slice_count * medium->kernels->lanes + medium->kernels->window;
    medium->places = tk_arena_allocate(arena, node_count, sizeof(int32_t));
    medium->current = tk_arena_allocate(arena, medium->length, sizeof(float));
    medium->host_current = tk_arena_allocate(arena, medium->length, sizeof(float));
    tk_tissue *tissue = &medium->tissue;
    *tissue = (tk_tissue){.current = medium->current,
                          .time_step = (float)tk_clock_step(medium->clock),
                          .a = (float)settings->a,
                          .k = (float)settings->k,
                          .e0 = (float)settings->e0,
                          .mu1 = (float)settings->mu1,
                          .mu2 = (float)settings->mu2};
    tissue->voltage = tk_arena_allocate(arena, medium->length, sizeof(float));
    tissue->next = tk_arena_allocate(arena, medium->length, sizeof(float));
    tissue->recovery = tk_arena_allocate(arena, medium->length, sizeof(float));
    return arena->failed ? TKGCN_ERROR_MEMORY : pack(medium, diffusion, arena);
}

static void step_chunk(const void *job, tk_chunk chunk)
{
    const tk_medium *medium = job;
    medium->kernels->step(&medium->tissue, chunk.begin, chunk.end);
}

static bool has_run_away(const tk_medium *medium)
{
    int found = 0;
    for (size_t i = 0; i < medium->length; i++)
        found |= !(fabsf(medium->tissue.voltage[i]) + fabsf(medium->tissue.recovery[i]) <= runaway);
    return found;
}

tkgcn_status tk_medium_tick(tk_medium *medium, tk_records stimuli)
{
    double begin = tk_medium_time(medium);
    medium->ticks++;
    memcpy(medium->current, medium->host_current, medium->length * sizeof(float));
    tk_stimuli_add(medium->graph, stimuli, begin, tk_medium_time(medium), medium->places, medium->current);
    size_t grain = medium->context.threads > 1 ? CHUNK_NODES / medium->kernels->lanes : medium->slice_count;
    for (size_t step = 0; step < medium->clock.steps_per_tick; step++) {
        tk_parallel_for(&medium->context, medium->slice_count, grain, step_chunk, medium);
        float *old = medium->tissue.voltage;
        medium->tissue.voltage = medium->tissue.next;
        medium->tissue.next = old;
    }
    if (has_run_away(medium))
        return TK_FAIL(
            TKGCN_ERROR_DIVERGED,
            "the simulation diverged by time %g: set a time_step below %.3g, or weaken the currents, "
            "which must keep the voltage above -tissue.mu2",
            tk_medium_time(medium), tk_clock_step(medium->clock));
    return TKGCN_OK;
}

void tk_medium_reset(tk_medium *medium)
{
    memset(medium->tissue.voltage, 0, medium->length * sizeof(float));
    memset(medium->tissue.next, 0, medium->length * sizeof(float));
    memset(medium->tissue.recovery, 0, medium->length * sizeof(float));
    medium->ticks = 0;
}
