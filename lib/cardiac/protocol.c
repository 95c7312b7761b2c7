/* The paper's three pacing protocols. Sites come from the mesh's shape, radii from its size, and the time of
 * protocol 3's second stimulus from trial runs. */
#include "cardiac/protocol.h"

#include "base/failure.h"
#include "cardiac/landmarks.h"

/* Neither period is a whole number of default frames, so no frame repeats an earlier one. */
static const double regular_period = 51.85, shared_period = 83.35, second_site_delay = 42;

static const float excited = 0.5F, resting = 0.1F;

/* The size of an adult's ventricles, in millimetres. */
static const double adult_size = 45;

/* A trial beat that has not spread or ended by this time never will. */
static const double longest_trial = 750;

/* What a node has been through in a trial. */
typedef struct {
    double rise, fall; /* when it was last excited, and came to rest after that; 0 until then */
    int32_t beats;
} history;

typedef struct {
    const tk_simulator_settings *settings;
    const double *masses;
    tk_medium *medium;
    tk_landmarks landmarks;
    tk_stimulus *stimuli;
    history *histories; /* [node] */
} planner;

static tk_stimulus pulse(size_t node, double radius, double start, double period)
{
    return (tk_stimulus){.node = (int32_t)node,
                         .radius = radius,
                         .start = start,
                         .duration = 1,
                         .period = period,
                         .amplitude = 1};
}

/* Ends the message with the diffusion that gives this mesh the waves of an adult heart, if its edges allow.
 */
static tkgcn_status refuse(const planner *plan, const char *cause)
{
    double size = plan->landmarks.size;
    return TK_FAIL(
        TKGCN_ERROR_CONFIG,
        "%s. tissue.diffusion is %g; set it to %.2g, which suits this mesh's radius of %.3g and its "
        "resolution if the other tissue constants are the defaults",
        cause, plan->settings->diffusion,
        fmax(10 * pow(size / adult_size, 2), tk_diffusion_for_edges(plan->medium->graph)), size);
}

/* A pulse over less than this radius leaks away before it excites. */
static double critical_radius(const planner *plan)
{
    return 2.4 * sqrt(plan->settings->diffusion);
}

/* On a coarse mesh it still takes in the neighbours. */
static double pacing_radius(const planner *plan, size_t node)
{
    const tkgcn_graph *graph = plan->medium->graph;
    double reach = 0;
    for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++)
        reach = fmax(reach, tk_distance(tk_graph_point(graph, node),
                                        tk_graph_point(graph, (size_t)graph->neighbours[edge])));
    double size = plan->landmarks.size;
    return fmax(fmax(size / 4, critical_radius(plan)), fmin(1.01 * reach, size / 2));
}

static bool is_at_rest(const tk_medium *medium)
{
    int active = 0;
    for (size_t i = 0; i < medium->length; i++)
        active |= medium->tissue.voltage[i] >= resting;
    return !active;
}

/* Brings the histories up to date, and returns the share of the tissue that has had that many `beats`. */
static double record(const planner *plan, int32_t beats)
{
    const tk_medium *medium = plan->medium;
    double reached = 0, total = 0;
    for (size_t node = 0; node < medium->graph->node_count; node++) {
        history *past = &plan->histories[node];
        float voltage = medium->tissue.voltage[medium->places[node]];
        bool active = past->rise > past->fall;
        if (!active && voltage > excited)
            *past = (history){.rise = tk_medium_time(medium), .beats = past->beats + 1};
        else if (active && voltage < resting)
            past->fall = tk_medium_time(medium);
        reached += past->beats >= beats ? plan->masses[node] : 0;
        total += plan->masses[node];
    }
    return reached / total;
}

/* Follows the first stimulus alone: a single beat to its end, or pacing until a second beat is well under
 * way. That one meets tissue that has not quite recovered, so it is the first to stall on a coarse mesh. */
static tkgcn_status follow_apex(const planner *plan)
{
    tk_medium *medium = plan->medium;
    bool paced = plan->stimuli[0].period > 0, spread = false, done = false;
    while (!done && tk_medium_time(medium) < longest_trial) {
        TK_TRY(tk_medium_tick(medium, (tk_records){1, plan->stimuli}));
        spread = record(plan, paced ? 2 : 1) > 1.0 / 3;
        done = paced ? spread : tk_medium_time(medium) >= plan->stimuli[0].duration && is_at_rest(medium);
    }
    return spread ? TKGCN_OK : refuse(plan, "beats from the apex do not spread over the mesh");
}

/* The node nearest to `site` that the first beat came to and left, which passes over a scar. */
static tkgcn_status find_recovered(const planner *plan, size_t site, size_t *found)
{
    const tkgcn_graph *graph = plan->medium->graph;
    double nearest = INFINITY;
    for (size_t node = 0; node < graph->node_count; node++) {
        double distance = tk_distance(tk_graph_point(graph, node), tk_graph_point(graph, site));
        if (plan->histories[node].fall > 0 && distance < nearest)
            nearest = distance, *found = node;
    }
    if (nearest == INFINITY)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "the tissue does not recover from a beat: raise tissue.e0, which is %g",
                       plan->settings->e0);
    return TKGCN_OK;
}

/* Runs both stimuli from rest, and says whether any wave is left at `end`. */
static tkgcn_status outlasts(const planner *plan, double end, bool *lasting)
{
    tk_medium *medium = plan->medium;
    double last_pulse_ends = plan->stimuli[1].start + plan->stimuli[1].duration;
    tk_medium_reset(medium);
    *lasting = true;
    while (*lasting && tk_medium_time(medium) < end) {
        TK_TRY(tk_medium_tick(medium, (tk_records){2, plan->stimuli}));
        *lasting = tk_medium_time(medium) < last_pulse_ends || !is_at_rest(medium);
    }
    return TKGCN_OK;
}

/* A stimulus that straddles the first beat's tail can spread only backwards, and its free ends curl into two
 * rotors. Whether those survive each other depends on the mesh, so each candidate is run. */
static tkgcn_status try_site(const planner *plan, size_t site, bool *lasting)
{
    static const double radii[] = {0.4, 0.55, 0.7, 0.85};    /* times the heart's size */
    static const double delays[] = {3, 4, 2, 5, 1, 6, 0, 8}; /* in sixteenths of the action potential */
    TK_TRY(find_recovered(plan, site, &site));
    history past = plan->histories[site];
    double action_potential = past.fall - past.rise, wanted = plan->settings->reentry_time;
    for (size_t i = 0; i < TK_COUNT(radii) * TK_COUNT(delays) && !*lasting; i++) {
        double start = past.fall + delays[i % TK_COUNT(delays)] * action_potential / 16;
        plan->stimuli[1] = pulse(site, radii[i / TK_COUNT(delays)] * plan->landmarks.size, start, 0);
        *lasting = wanted == 0;
        /* A wave that is about to die still lingers for an action potential or two. */
        if (wanted > 0)
            TK_TRY(outlasts(plan, fmax(wanted, 3 * start) + 2 * action_potential, lasting));
    }
    return TKGCN_OK;
}

static tkgcn_status start_reentry(const planner *plan)
{
    int32_t given = plan->settings->second_site;
    bool lasting = false;
    for (size_t i = 0; i < (given >= 0 ? 1 : TK_RIGHT_SITES) && !lasting; i++)
        TK_TRY(try_site(plan, given >= 0 ? (size_t)given : plan->landmarks.right_sites[i], &lasting));
    return lasting ? TKGCN_OK
                   : refuse(plan, "no second stimulus starts a re-entry that outlasts pacing.reentry_time");
}

static tkgcn_status check_node(const char *key, int32_t node, const tkgcn_graph *graph)
{
    if (node >= 0 && (size_t)node >= graph->node_count)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "%s is %d, but the nodes count from 0 to %zu", key, node,
                       graph->node_count - 1);
    return TKGCN_OK;
}

static tkgcn_status plan_stimuli(const planner *plan)
{
    const tk_simulator_settings *settings = plan->settings;
    if (critical_radius(plan) > 0.75 * plan->landmarks.size)
        return refuse(plan, "a stimulus that is wide enough to excite would cover most of the mesh");
    const double periods[] = {[1] = regular_period, [2] = shared_period, [3] = 0};
    size_t apex = plan->landmarks.apex;
    plan->stimuli[0] = pulse(apex, pacing_radius(plan, apex), 0, periods[settings->protocol]);
    if (settings->protocol == 2) {
        size_t site =
            settings->second_site >= 0 ? (size_t)settings->second_site : plan->landmarks.beside_apex;
        plan->stimuli[1] = pulse(site, pacing_radius(plan, site), second_site_delay, shared_period);
    }
    TK_TRY(follow_apex(plan));
    return settings->protocol == 3 ? start_reentry(plan) : TKGCN_OK;
}

tkgcn_status tk_protocol_plan(const tk_simulator_settings *settings, const double *masses, tk_medium *medium,
                              tk_stimulus stimuli[TK_MOST_PROTOCOL_STIMULI], size_t *count)
{
    const tkgcn_graph *graph = medium->graph;
    *count = tk_min((size_t)settings->protocol, TK_MOST_PROTOCOL_STIMULI);
    if (*count == 0)
        return TKGCN_OK;
    TK_TRY(check_node("pacing.apex", settings->apex, graph));
    TK_TRY(check_node("pacing.second_site", settings->second_site, graph));
    TK_SCOPED_ARENA(scratch);
    planner plan = {.settings = settings, .masses = masses, .medium = medium, .stimuli = stimuli};
    plan.histories = tk_arena_allocate(&scratch, graph->node_count, sizeof(history));
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    plan.landmarks = tk_find_landmarks(graph, masses, settings->apex);
    tkgcn_status status = plan_stimuli(&plan);
    tk_medium_reset(medium);
    return status == TKGCN_OK ? status : TK_FAIL_WITHIN(status, "protocol %d", settings->protocol);
}
