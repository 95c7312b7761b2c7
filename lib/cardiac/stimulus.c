/* Where and when stimuli act. */
#include "cardiac/stimulus.h"

#include "base/failure.h"

static tk_point centre_of(const tkgcn_graph *graph, const tk_stimulus *stimulus)
{
    return stimulus->node >= 0 ? tk_graph_point(graph, (size_t)stimulus->node)
                               : tk_point_at(stimulus->point.items);
}

static tkgcn_status check_reach(const tkgcn_graph *graph, const tk_stimulus *stimulus)
{
    tk_point centre = centre_of(graph, stimulus);
    double nearest = INFINITY, farthest = 0;
    for (size_t node = 0; node < graph->node_count; node++) {
        double distance = tk_distance(centre, tk_graph_point(graph, node));
        nearest = fmin(nearest, distance), farthest = fmax(farthest, distance);
        if (nearest <= stimulus->radius && farthest > stimulus->radius)
            return TKGCN_OK;
    }
    if (nearest > stimulus->radius)
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "a radius of %g reaches no node, since the nearest is %.3g away: set point and radius in "
            "the mesh's units",
            stimulus->radius, nearest);
    return TK_FAIL(
        TKGCN_ERROR_CONFIG,
        "a radius of %g covers the whole mesh, whose farthest node is %.3g away: set radius in the "
        "mesh's units",
        stimulus->radius, farthest);
}

static tkgcn_status check_stimulus(const tkgcn_graph *graph, const tk_stimulus *stimulus)
{
    if ((stimulus->node >= 0) == (stimulus->point.count > 0))
        return TK_FAIL(TKGCN_ERROR_CONFIG, "give either a node or a point");
    if (stimulus->node < 0 && stimulus->point.count != 3)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "point has %zu coordinates instead of 3", stimulus->point.count);
    if (stimulus->node >= 0 && (size_t)stimulus->node >= graph->node_count)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "node is %d, but the nodes count from 0 to %zu", stimulus->node,
                       graph->node_count - 1);
    if (stimulus->period == 0 && stimulus->count > 1)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "a count of %d needs a period", stimulus->count);
    if (stimulus->period > 0 && stimulus->period < stimulus->duration)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "the period, %g, is shorter than the duration, %g",
                       stimulus->period, stimulus->duration);
    return check_reach(graph, stimulus);
}

tkgcn_status tk_stimuli_check(const tkgcn_graph *graph, tk_records stimuli)
{
    for (size_t i = 0; i < stimuli.count; i++)
        if (check_stimulus(graph, (const tk_stimulus *)stimuli.items + i) != TKGCN_OK)
            return TK_FAIL_WITHIN(TKGCN_ERROR_CONFIG, "stimulus %zu of %zu", i + 1, stimuli.count);
    return TKGCN_OK;
}

/* For how long the stimulus has been on, up to `time`. */
static double time_on(const tk_stimulus *stimulus, double time)
{
    double since = fmax(time - stimulus->start, 0);
    double earlier_pulses = stimulus->period > 0 ? floor(since / stimulus->period) : 0;
    if (stimulus->count > 0)
        earlier_pulses = fmin(earlier_pulses, stimulus->count - 1);
    double latest = fmax(since - earlier_pulses * stimulus->period, 0);
    return earlier_pulses * stimulus->duration + fmin(latest, stimulus->duration);
}

void tk_stimuli_add(const tkgcn_graph *graph, tk_records stimuli, double begin, double end,
                    const int32_t *places, float *current)
{
    for (size_t i = 0; i < stimuli.count; i++) {
        const tk_stimulus *stimulus = (const tk_stimulus *)stimuli.items + i;
        double share = (time_on(stimulus, end) - time_on(stimulus, begin)) / (end - begin);
        if (share <= 0)
            continue;
        tk_point centre = centre_of(graph, stimulus);
        for (size_t node = 0; node < graph->node_count; node++)
            if (tk_distance(centre, tk_graph_point(graph, node)) <= stimulus->radius)
                current[places ? (size_t)places[node] : node] += (float)(stimulus->amplitude * share);
    }
}
