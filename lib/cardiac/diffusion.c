/* Assembles the diffusion term of Eq. 24 on triangles or tetrahedra. */
#include "cardiac/diffusion.h"

#include "base/failure.h"

#include <stdlib.h>

/* A cell that is flatter than this, relative to its edges, is flat but for rounding and holds no tissue. */
static const double flatness = 1e-12;

typedef struct {
    double size;           /* area or volume */
    tk_point gradients[4]; /* of each corner's hat function */
} element;

static element measure(const tkgcn_graph *graph, const int32_t *corners)
{
    tk_point origin = tk_graph_point(graph, (size_t)corners[0]);
    tk_point a = tk_minus(tk_graph_point(graph, (size_t)corners[1]), origin);
    tk_point b = tk_minus(tk_graph_point(graph, (size_t)corners[2]), origin);
    bool solid = graph->corner_count == 4;
    /* A triangle's third direction is its normal, which keeps the gradients in its plane. */
    tk_point c =
        solid ? tk_minus(tk_graph_point(graph, (size_t)corners[3]), origin) : tk_unit(tk_cross(a, b));
    double determinant = tk_inner(tk_cross(a, b), c);
    element shape = {0};
    if (fabs(determinant) <= flatness * tk_length(a) * tk_length(b) * tk_length(c))
        return shape;
    shape.size = fabs(determinant) / (solid ? 6 : 2);
    shape.gradients[1] = tk_scaled(tk_cross(b, c), 1 / determinant);
    shape.gradients[2] = tk_scaled(tk_cross(c, a), 1 / determinant);
    shape.gradients[3] = tk_scaled(tk_cross(a, b), 1 / determinant);
    for (size_t corner = 1; corner < graph->corner_count; corner++)
        shape.gradients[0] = tk_minus(shape.gradients[0], shape.gradients[corner]);
    return shape;
}

static int compare_tags(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

/* The tensor is `along` in the direction of the unit or zero `fibre`, and `across` in the others. */
static void add_cell(const tk_diffusion *diffusion, const int32_t *corners, tk_point fibre, double along,
                     double across)
{
    const tkgcn_graph *graph = diffusion->graph;
    element shape = measure(graph, corners);
    for (size_t i = 0; i < graph->corner_count && shape.size > 0; i++) {
        diffusion->masses[corners[i]] += shape.size / (double)graph->corner_count;
        tk_point flux = tk_plus(tk_scaled(shape.gradients[i], across),
                                tk_scaled(fibre, (along - across) * tk_inner(fibre, shape.gradients[i])));
        for (size_t j = 0; j < graph->corner_count; j++)
            if (corners[j] != corners[i])
                diffusion->rates[tk_graph_find_edge(graph, corners[i], corners[j])] -=
                    shape.size * tk_inner(flux, shape.gradients[j]);
    }
}

/* Writes the conductivity of each cell. */
static tkgcn_status look_up_regions(tk_records listed, const int32_t *tags, size_t cell_count,
                                    double *conductivities)
{
    TK_SCOPED_ARENA(scratch);
    tk_region *regions = tk_arena_duplicate(&scratch, listed.items, listed.count, sizeof *regions);
    bool *used = tk_arena_allocate(&scratch, listed.count, sizeof *used);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    _Static_assert(offsetof(tk_region, tag) == 0, "a region compares as its tag");
    qsort(regions, listed.count, sizeof *regions, compare_tags);
    for (size_t i = 1; i < listed.count; i++)
        if (regions[i].tag == regions[i - 1].tag)
            return TK_FAIL(TKGCN_ERROR_CONFIG, "regions lists the tag %d twice", regions[i].tag);
    for (size_t cell = 0; cell < cell_count; cell++) {
        const tk_region *region =
            tags ? bsearch(&tags[cell], regions, listed.count, sizeof *regions, compare_tags) : NULL;
        conductivities[cell] = region ? region->conductivity : 1;
        if (region)
            used[region - regions] = true;
    }
    for (size_t i = 0; i < listed.count; i++)
        if (!used[i])
            return TK_FAIL(TKGCN_ERROR_CONFIG, "regions lists the tag %d, but no cell has %s", regions[i].tag,
                           tags ? "it" : "a tag");
    return TKGCN_OK;
}

static tkgcn_status read_fibre(const double *fibres, size_t cell, tk_point *fibre)
{
    tk_point given = fibres ? tk_point_at(fibres + 3 * cell) : (tk_point){0};
    if (!isfinite(tk_length(given)))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the fibre of cell %zu, (%g, %g, %g), has no finite length",
                       cell, given.x, given.y, given.z);
    *fibre = tk_unit(given);
    return TKGCN_OK;
}

tkgcn_status tk_diffusion_assemble(const tkgcn_graph *graph, const tk_simulator_settings *settings,
                                   tk_cell_data cells, tk_arena *arena, tk_diffusion *diffusion)
{
    TK_SCOPED_ARENA(scratch);
    double *conductivities = tk_arena_allocate(&scratch, graph->cell_count, sizeof *conductivities);
    diffusion->graph = graph;
    diffusion->rates = tk_arena_allocate(arena, graph->offsets[graph->node_count], sizeof(double));
    diffusion->masses = tk_arena_allocate(arena, graph->node_count, sizeof(double));
    if (scratch.failed || arena->failed)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(look_up_regions(settings->regions, cells.regions, graph->cell_count, conductivities));
    for (size_t cell = 0; cell < graph->cell_count; cell++) {
        tk_point fibre;
        TK_TRY(read_fibre(cells.fibres, cell, &fibre));
        double along = settings->diffusion * conductivities[cell];
        add_cell(diffusion, graph->cells + cell * graph->corner_count, fibre, along,
                 tk_inner(fibre, fibre) > 0 ? along * settings->cross_fibre_ratio : along);
    }
    bool any_tissue = false;
    for (size_t node = 0; node < graph->node_count; node++) {
        if (diffusion->masses[node] == 0)
            continue;
        any_tissue = true;
        for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++)
            diffusion->rates[edge] /= diffusion->masses[node];
    }
    if (!any_tissue)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "none of the mesh's %zu cells has any %s", graph->cell_count,
                       graph->corner_count == 4 ? "volume" : "area");
    return TKGCN_OK;
}
