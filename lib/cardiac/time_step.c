/* Chooses Euler's step, and notices a mesh whose scale does not suit the settings. */
#include "cardiac/time_step.h"

#include "base/failure.h"

#define UNITS_ADVICE "10 suits millimetres, 0.1 centimetres, 1e-5 metres, 1e7 micrometres"

enum { BOUND_ROUNDS = 12 };

/* Spread over longer than this, a pulse would act differently, so longer frames are cut into several ticks.
 */
static const double longest_tick = 0.5;

typedef struct {
    double rate;
    size_t node;
} fastest_mode;

static double outflow(const tk_diffusion *diffusion, size_t node)
{
    double sum = 0;
    for (size_t edge = diffusion->graph->offsets[node]; edge < diffusion->graph->offsets[node + 1]; edge++)
        sum += diffusion->rates[edge];
    return sum;
}

/* An upper bound on the eigenvalues of the diffusion matrix A. For any positive x, none exceeds the largest
 * of
 * (|A| x) / x (Collatz-Wielandt). x = 1 gives Gershgorin's bound, and power iteration tightens it. */
static tkgcn_status bound_diffusion(const tk_diffusion *diffusion, fastest_mode *fastest)
{
    const tkgcn_graph *graph = diffusion->graph;
    TK_SCOPED_ARENA(scratch);
    double *both = tk_arena_allocate(&scratch, graph->node_count, 2 * sizeof *both);
    if (!both)
        return TKGCN_ERROR_MEMORY;
    for (size_t node = 0; node < graph->node_count; node++)
        both[node] = 1;
    for (size_t round = 0; round < BOUND_ROUNDS; round++) {
        const double *x = both + round % 2 * graph->node_count;
        double *next = both + (round + 1) % 2 * graph->node_count;
        *fastest = (fastest_mode){0};
        for (size_t node = 0; node < graph->node_count; node++) {
            next[node] = outflow(diffusion, node) * x[node];
            for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++)
                next[node] += fabs(diffusion->rates[edge]) * x[graph->neighbours[edge]];
            if (!(next[node] <= fastest->rate * x[node]))
                *fastest = (fastest_mode){next[node] / x[node], node};
        }
        if (!isnormal(fastest->rate))
            break;
        for (size_t node = 0; node < graph->node_count; node++)
            next[node] = fmax(next[node] / fastest->rate, 1e-100);
    }
    return TKGCN_OK;
}

/* How fast the reaction can pull a node back, at the highest voltage and recovery that the stimuli allow. */
static double bound_reaction(const tk_simulator_settings *settings)
{
    const tk_stimulus *stimuli = settings->stimuli.items;
    double current = 1, a = settings->a, k = settings->k;
    for (size_t i = 0; i < settings->stimuli.count; i++)
        current = fmax(current, fabs(stimuli[i].amplitude));
    /* The cubic balances the current below this voltage. */
    double u = k > 0 ? 1 + fmin(current / (k * (1 - a)), cbrt(current / k)) : 1;
    double v = k * (1 + a) * (1 + a) / 4;
    return fmax(k * (3 * u * u - 2 * (1 + a) * u + a) + v,
                settings->e0 + 2 * settings->mu1 * v / settings->mu2);
}

static double mean_edge_length(const tkgcn_graph *graph)
{
    double sum = 0;
    for (size_t node = 0; node < graph->node_count; node++)
        for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++)
            sum += tk_distance(tk_graph_point(graph, node),
                               tk_graph_point(graph, (size_t)graph->neighbours[edge]));
    return sum / (double)graph->offsets[graph->node_count];
}

double tk_diffusion_for_edges(const tkgcn_graph *graph)
{
    return 0.28 * pow(mean_edge_length(graph), 2);
}

/* A node whose outflow is below k a^2 / 4 stays at rest even if all of its neighbours are excited. */
static tkgcn_status check_propagation(const tk_diffusion *diffusion, const tk_simulator_settings *settings)
{
    size_t coupled = 0, excitable = 0;
    for (size_t node = 0; node < diffusion->graph->node_count; node++) {
        double rate = outflow(diffusion, node);
        coupled += rate > 0;
        excitable += rate > settings->k * settings->a * settings->a / 4;
    }
    if (excitable * 100 < coupled)
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "no wave can cross edges that are %.3g long with a diffusion of %g: refine the mesh, or "
            "set tissue.diffusion to at least %.2g (" UNITS_ADVICE ")",
            mean_edge_length(diffusion->graph), settings->diffusion,
            tk_diffusion_for_edges(diffusion->graph));
    return TKGCN_OK;
}

/* Forgives the rounding in a quotient that should be whole. */
static size_t parts_of(double whole, double longest_part)
{
    return (size_t)fmax(1, ceil(whole / longest_part * (1 - 1e-9)));
}

tkgcn_status tk_choose_clock(const tk_diffusion *diffusion, const tk_simulator_settings *settings,
                             tk_clock *clock)
{
    TK_TRY(check_propagation(diffusion, settings));
    fastest_mode fastest = {0};
    TK_TRY(bound_diffusion(diffusion, &fastest));
    double reaction = bound_reaction(settings), stable = 2 / (fastest.rate + reaction);
    if (fastest.rate > reaction && !(stable >= settings->smallest_time_step))
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "a diffusion of %g needs a time step of %.3g, below smallest_time_step (%g); the mesh's "
            "edges are %.3g long, and its thinnest cells are at node %zu. Mend those cells, lower "
            "smallest_time_step, or set tissue.diffusion (" UNITS_ADVICE ")",
            settings->diffusion, stable, settings->smallest_time_step, mean_edge_length(diffusion->graph),
            fastest.node);
    /* Stability alone would blur the upstroke on a coarse mesh. */
    double step = settings->time_step > 0 ? settings->time_step : fmin(0.9 * stable, 0.3 / reaction);
    if (!(fmin(stable, settings->time_step > 0 ? step : stable) >= settings->smallest_time_step))
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "time_step and the tissue constants ask for a step of %.3g, below smallest_time_step (%g)",
            fmin(stable, step), settings->smallest_time_step);
    clock->ticks_per_frame = parts_of(settings->frame_interval, longest_tick);
    clock->tick = settings->frame_interval / (double)clock->ticks_per_frame;
    clock->steps_per_tick = parts_of(clock->tick, step);
    if (tk_clock_step(*clock) > stable)
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "time_step is %g, but only steps up to %.3g are sure to be stable on this mesh; 0 chooses one",
            settings->time_step, stable);
    return TKGCN_OK;
}
