/* Takes glimpses. */
#include "page/glimpse.h"

#include "picture/subjects.h"

#include <stdlib.h>

typedef struct {
    double count, mean, squares;
    size_t node;
} spread;

static int compare_spreads(const void *first, const void *second)
{
    const spread *a = first, *b = second;
    return a->squares != b->squares ? (a->squares < b->squares ? 1 : -1)
                                    : (a->node > b->node) - (a->node < b->node);
}

static size_t count_excited(const trial *test, size_t step, bool newly)
{
    const double middle = (test->rest + test->peak) / 2;
    const float *now = test->truth + step * test->node_count;
    size_t count = 0;
    for (const float *value = now; value < now + test->node_count; value++)
        count += *value >= middle && (!newly || *(value - test->node_count) < middle);
    return count;
}

/* A map that starts while a wave is under way has a seam there. This finds when fewest nodes are excited, in
 * the first half of the horizon, and goes back to before any beat that has begun by then. */
static size_t find_quiet_step(const trial *test)
{
    size_t quiet = 0;
    for (size_t step = 0, fewest = SIZE_MAX; 2 * step < test->horizon; step++) {
        const size_t excited = count_excited(test, step, false);
        if (excited + test->node_count / 100 < fewest)
            fewest = excited, quiet = step;
    }
    for (size_t step = quiet, fewest = SIZE_MAX; step > 0; step--) {
        const size_t rising = count_excited(test, step, true);
        if (rising < fewest)
            fewest = rising, quiet = step;
    }
    return quiet;
}

outcome glimpses_start(trial *test)
{
    spread *nodes = calloc(test->node_count, sizeof *nodes);
    if (!nodes)
        return FAIL(FAILURE, "out of memory");
    for (size_t i = 0; i < test->horizon * test->node_count; i++) {
        spread *own = nodes + i % test->node_count;
        const double value = test->truth[i * test->scored_channels], change = value - own->mean;
        own->node = i % test->node_count;
        if (isnan(value))
            continue;
        own->mean += change / ++own->count;
        own->squares += change * (value - own->mean);
    }
    qsort(nodes, test->node_count, sizeof *nodes, compare_spreads);
    size_t varying = 0;
    while (varying < test->node_count && nodes[varying].squares > 0)
        varying++;
    test->traced_node = nodes[varying / 2].node;
    test->quiet_step = test->cardiac ? find_quiet_step(test) : 0;
    test->is_glimpsed = true;
    free(nodes);
    return SUCCESS;
}

tkgcn_status glimpse_frames(glimpse *kept, const trial *test, const float *frames)
{
    const size_t nodes = test->node_count, stride = test->scored_channels;
    size_t steps[USUAL_COLUMNS];
    const size_t count = usual_steps(test->horizon, steps);
    kept->frames = calloc(count, nodes * sizeof *kept->frames);
    kept->activation = calloc(nodes, sizeof *kept->activation);
    kept->trace = calloc(test->horizon, sizeof *kept->trace);
    if (!kept->frames || !kept->activation || !kept->trace) {
        tkgcn_error_set_message("out of memory for the report");
        return TKGCN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++)
        copy_strided(kept->frames + i * nodes, frames + steps[i] * nodes * stride, nodes, stride);
    for (size_t step = 0; step < test->horizon; step++)
        kept->trace[step] = frames[(step * nodes + test->traced_node) * stride];
    if (test->cardiac)
        find_activation(kept->activation, frames + test->quiet_step * nodes, test->horizon - test->quiet_step,
                        nodes, (extent){test->rest, test->peak},
                        (timeline){(double)(test->quiet_step + 1) * test->time_step, test->time_step, ""});
    return TKGCN_OK;
}

void glimpse_losses(glimpse *kept, const tkgcn_model *model)
{
    for (size_t stage = 0; stage < MOST_STAGES; stage++) {
        double points[2 * MOST_LOSSES];
        loss_curve *next = kept->curves + kept->curve_count;
        next->stage = tkgcn_model_stage_name(model, stage);
        next->count = tkgcn_model_loss_history(model, stage, points, sizeof points / sizeof *points);
        for (size_t i = 0; i < next->count; i++)
            next->steps[i] = points[2 * i], next->losses[i] = points[2 * i + 1];
        kept->curve_count += next->stage && next->count;
    }
}

void glimpse_free(glimpse *kept)
{
    free(kept->frames);
    free(kept->activation);
    free(kept->trace);
}
