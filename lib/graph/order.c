/* The reverse Cuthill-McKee order of a graph's nodes. */
#include "graph/graph.h"

#include <stdlib.h>

/* A queue entry is a node below its degree, so that entries sort by degree and then by number. */
static uint64_t entry_of(const tkgcn_graph *graph, size_t node)
{
    return (uint64_t)tk_graph_degree(graph, node) << 32 | node;
}

static int compare_entries(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Lists the component of `root` breadth first and returns its size. Every sweep visits the whole component,
 * so a node is new while it has had fewer visits than the root. */
static size_t sweep(const tkgcn_graph *graph, size_t root, uint8_t *visits, uint64_t *queue)
{
    size_t count = 1;
    queue[0] = entry_of(graph, root);
    visits[root]++;
    for (size_t head = 0; head < count; head++) {
        size_t node = (uint32_t)queue[head], first = count;
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++) {
            size_t other = (size_t)graph->neighbours[i];
            if (visits[other] < visits[root]) {
                visits[other]++;
                queue[count++] = entry_of(graph, other);
            }
        }
        if (count - first > 1)
            qsort(queue + first, count - first, sizeof *queue, compare_entries);
    }
    return count;
}

tkgcn_status tk_graph_order(const tkgcn_graph *graph, int32_t *order)
{
    TK_SCOPED_ARENA(scratch);
    uint8_t *visits = tk_arena_allocate(&scratch, graph->node_count, sizeof *visits);
    uint64_t *queue = tk_arena_allocate(&scratch, graph->node_count, sizeof *queue);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    size_t left = graph->node_count;
    for (size_t node = 0; node < graph->node_count; node++) {
        if (visits[node])
            continue;
        /* The first sweep ends at the component's rim, which makes the second one's fronts narrow. */
        size_t count = sweep(graph, node, visits, queue);
        sweep(graph, (uint32_t)queue[count - 1], visits, queue);
        for (size_t i = 0; i < count; i++)
            order[--left] = (int32_t)(uint32_t)queue[i];
    }
    return TKGCN_OK;
}
