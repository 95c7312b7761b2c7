/* Graphs of the k nearest neighbours, by a k-d tree. Nearness is distance, then node number; the tree prunes
 * on both, so that coincident points cost no more than others. */
#include "graph/nearest.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"

enum { LEAF_SIZE = 16 };

typedef struct {
    double at[3];
    int32_t node;
} site;

/* Box b has the children 2 b + 1 and 2 b + 2, which hold the two halves of its sites. */
typedef struct {
    double low[3], high[3];
    int32_t lowest_node;
} box;

typedef struct {
    site *sites;
    box *boxes;
    tk_random random;
} tree;

typedef struct {
    double value;
    int32_t node;
} rank;

typedef struct {
    const site *centre;
    size_t count;
    rank *heap; /* the nearest so far, the farthest of them first */
} search;

static bool precedes(rank a, rank b)
{
    return a.value < b.value || (a.value == b.value && a.node < b.node);
}

static rank rank_on_axis(const site *of, int axis)
{
    return (rank){of->at[axis], of->node};
}

static void swap_sites(site *a, site *b)
{
    site kept = *a;
    *a = *b;
    *b = kept;
}

/* Puts the lower half of the sites before the upper half. */
static void split_at_median(tree *in, size_t begin, size_t end, int axis)
{
    site *sites = in->sites;
    size_t middle = (begin + end) / 2;
    while (end - begin > 1) {
        swap_sites(&sites[begin + tk_random_below(&in->random, end - begin)], &sites[end - 1]);
        rank pivot = rank_on_axis(&sites[end - 1], axis);
        size_t boundary = begin;
        for (size_t i = begin; i + 1 < end; i++)
            if (precedes(rank_on_axis(&sites[i], axis), pivot))
                swap_sites(&sites[i], &sites[boundary++]);
        swap_sites(&sites[boundary], &sites[end - 1]);
        if (boundary == middle)
            return;
        if (boundary < middle)
            begin = boundary + 1;
        else
            end = boundary;
    }
}

static box enclose(const site *sites, size_t count)
{
    box around = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, INT32_MAX};
    for (const site *one = sites; one < sites + count; one++) {
        for (int axis = 0; axis < 3; axis++) {
            around.low[axis] = one->at[axis] < around.low[axis] ? one->at[axis] : around.low[axis];
            around.high[axis] = one->at[axis] > around.high[axis] ? one->at[axis] : around.high[axis];
        }
        around.lowest_node = one->node < around.lowest_node ? one->node : around.lowest_node;
    }
    return around;
}

static void build(tree *in, size_t index, size_t begin, size_t end)
{
    box around = in->boxes[index] = enclose(in->sites + begin, end - begin);
    if (end - begin <= LEAF_SIZE)
        return;
    int widest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (around.high[axis] - around.low[axis] > around.high[widest] - around.low[widest])
            widest = axis;
    split_at_median(in, begin, end, widest);
    build(in, 2 * index + 1, begin, (begin + end) / 2);
    build(in, 2 * index + 2, (begin + end) / 2, end);
}

/* No site between `low` and `high` ranks before this. A site is its own box, so both round alike. */
static rank rank_from(const site *centre, const double low[3], const double high[3], int32_t node)
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        double closest = centre->at[axis] < low[axis] ? low[axis] : centre->at[axis];
        double gap = centre->at[axis] - (closest > high[axis] ? high[axis] : closest);
        squared += gap * gap;
    }
    return (rank){squared, node};
}

static void replace_farthest(const search *query, rank found)
{
    size_t hole = 0;
    for (size_t child = 1; child < query->count; hole = child, child = 2 * child + 1) {
        child += child + 1 < query->count && precedes(query->heap[child], query->heap[child + 1]);
        if (!precedes(found, query->heap[child]))
            break;
        query->heap[hole] = query->heap[child];
    }
    query->heap[hole] = found;
}

static void visit(const tree *in, const search *query, size_t index, size_t begin, size_t end)
{
    if (end - begin <= LEAF_SIZE) {
        for (const site *one = in->sites + begin; one < in->sites + end; one++) {
            rank found = rank_from(query->centre, one->at, one->at, one->node);
            if (one != query->centre && precedes(found, query->heap[0]))
                replace_farthest(query, found);
        }
        return;
    }
    const size_t bounds[3] = {begin, (begin + end) / 2, end};
    rank best[2];
    for (size_t half = 0; half < 2; half++) {
        const box *child = &in->boxes[2 * index + 1 + half];
        best[half] = rank_from(query->centre, child->low, child->high, child->lowest_node);
    }
    for (size_t turn = 0; turn < 2; turn++) {
        size_t half = turn ^ (size_t)precedes(best[1], best[0]);
        if (precedes(best[half], query->heap[0]))
            visit(in, query, 2 * index + 1 + half, bounds[half], bounds[half + 1]);
    }
}

tkgcn_status tk_graph_create_nearest(const double *points, size_t node_count, size_t neighbour_count,
                                     tkgcn_graph **graph)
{
    size_t count = tk_min(neighbour_count, node_count - 1), edge_count = tk_product(node_count, count);
    if (edge_count >= INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%zu nodes x %zu neighbours pass the limit of %d edges",
                       node_count, count, INT32_MAX - 1);
    TK_SCOPED_ARENA(scratch);
    tree all = {.random = tk_random_stream(0, "k-d tree", 0)};
    all.sites = tk_arena_allocate(&scratch, node_count, sizeof(site));
    all.boxes = tk_arena_allocate(&scratch, 4 * tk_divide_up(node_count, LEAF_SIZE), sizeof(box));
    rank *heap = tk_arena_allocate(&scratch, count + 1, sizeof(rank));
    int32_t *edges = tk_arena_allocate(&scratch, edge_count, 2 * sizeof(int32_t));
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;

    for (size_t node = 0; node < node_count; node++)
        all.sites[node] =
            (site){{points[3 * node], points[3 * node + 1], points[3 * node + 2]}, (int32_t)node};
    build(&all, 0, 0, node_count);
    for (const site *centre = all.sites; centre < all.sites + node_count; centre++) {
        for (size_t i = 0; i < count; i++)
            heap[i] = (rank){INFINITY, INT32_MAX};
        visit(&all, &(search){centre, count, heap}, 0, 0, node_count);
        int32_t *row = edges + 2 * count * (size_t)centre->node;
        for (size_t i = 0; i < count; i++)
            row[2 * i] = centre->node, row[2 * i + 1] = heap[i].node;
    }
    return tk_graph_create(points, node_count, (tk_cells){edge_count, 2, edges}, graph);
}

tkgcn_status tkgcn_graph_create_from_nearest(const double *points, size_t points_length,
                                             size_t neighbour_count, tkgcn_graph **graph)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(graph);
    *graph = NULL;
    TK_TRY(tk_check_points(points, points_length));
    size_t node_count = points_length / 3;
    if (neighbour_count == 0 || neighbour_count >= node_count)
        return TK_FAIL(
            TKGCN_ERROR_ARGUMENT,
            "neighbour_count is %zu, but it must be at least 1 and below the number of points, %zu",
            neighbour_count, node_count);
    return tk_graph_create_nearest(points, node_count, neighbour_count, graph);
}
