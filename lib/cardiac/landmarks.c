/* Finds the anatomy of a ventricular mesh from its shape alone. The base, open or dished, is where the tissue
 * falls away from its convex hull. The apex is farthest from the base. Halfway between them, the left
 * ventricle is round and the right one tapers to a margin, which is therefore farthest from the middle of the
 * outline. */
#include "cardiac/landmarks.h"

enum { DIRECTIONS = 400, OUTLINE_CORNERS = 32 };

typedef struct {
    const tkgcn_graph *graph;
    const double *masses;
    tk_point origin,
        axis; /* only nodes whose height along the axis, from the origin, is in this range count */
    double low, high;
} slab;

static double weight_in(const slab *part, size_t node)
{
    double height = tk_inner(tk_minus(tk_graph_point(part->graph, node), part->origin), part->axis);
    return height >= part->low && height <= part->high ? part->masses[node] : 0;
}

static tk_point find_centroid(const slab *part, double *mass)
{
    tk_point moment = {0};
    *mass = 0;
    for (size_t node = 0; node < part->graph->node_count; node++) {
        moment = tk_plus(moment, tk_scaled(tk_graph_point(part->graph, node), weight_in(part, node)));
        *mass += weight_in(part, node);
    }
    return *mass > 0 ? tk_scaled(moment, 1 / *mass) : moment;
}

static tk_point off_axis(tk_point offset, tk_point axis)
{
    return tk_minus(offset, tk_scaled(axis, tk_inner(offset, axis)));
}

/* The node that is farthest from `centre` if `sign` is 1, and nearest if it is -1. Distance along the unit or
 * zero `ignored` does not count. */
static size_t extreme_node(const slab *part, tk_point centre, tk_point ignored, double sign)
{
    size_t best = 0;
    double record = -INFINITY;
    for (size_t node = 0; node < part->graph->node_count; node++) {
        double score =
            sign * tk_length(off_axis(tk_minus(tk_graph_point(part->graph, node), centre), ignored));
        if (score > record && weight_in(part, node) > 0)
            record = score, best = node;
    }
    return best;
}

/* A Fibonacci lattice on the sphere, in a frame that turns with the mesh. */
static void spread_directions(const slab *whole, tk_point centroid, tk_point directions[DIRECTIONS])
{
    const tkgcn_graph *graph = whole->graph;
    tk_point z =
        tk_unit(tk_minus(tk_graph_point(graph, extreme_node(whole, centroid, (tk_point){0}, 1)), centroid));
    tk_point x =
        tk_unit(off_axis(tk_minus(tk_graph_point(graph, extreme_node(whole, centroid, z, 1)), centroid), z));
    tk_point y = tk_cross(z, x);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        double height = 1 - (2 * (double)i + 1) / DIRECTIONS, turn = (double)i * M_PI * (3 - sqrt(5));
        tk_point around = tk_plus(tk_scaled(x, cos(turn)), tk_scaled(y, sin(turn)));
        directions[i] = tk_plus(tk_scaled(around, sqrt(1 - height * height)), tk_scaled(z, height));
    }
}

/* Where rays from the centroid leave the hull of the planes that touch the tissue. */
static void sample_hull(const slab *whole, tk_point centroid, tk_point hull[DIRECTIONS])
{
    tk_point directions[DIRECTIONS];
    double supports[DIRECTIONS] = {0};
    spread_directions(whole, centroid, directions);
    for (size_t node = 0; node < whole->graph->node_count; node++) {
        tk_point offset = tk_minus(tk_graph_point(whole->graph, node), centroid);
        for (size_t i = 0; i < DIRECTIONS && whole->masses[node] > 0; i++) {
            double height = tk_inner(offset, directions[i]);
            supports[i] = height > supports[i] ? height : supports[i];
        }
    }
    for (size_t ray = 0; ray < DIRECTIONS; ray++) {
        double reach = supports[ray];
        for (size_t i = 0; i < DIRECTIONS; i++) {
            double cosine = tk_inner(directions[ray], directions[i]);
            if (cosine > 0 && cosine * reach > supports[i])
                reach = supports[i] / cosine;
        }
        hull[ray] = tk_plus(centroid, tk_scaled(directions[ray], reach));
    }
}

static void narrow_gaps(tk_point tissue, const tk_point hull[DIRECTIONS], double squared_gaps[DIRECTIONS])
{
    for (size_t i = 0; i < DIRECTIONS; i++) {
        tk_point gap = tk_minus(hull[i], tissue);
        double squared = tk_inner(gap, gap);
        squared_gaps[i] = squared < squared_gaps[i] ? squared : squared_gaps[i];
    }
}

/* The mean of the hull, weighted by the fourth power of its gap to the tissue. A convex mesh gives its
 * centroid, which also lies nearer to the blunt end. */
static tk_point find_base(const slab *whole, tk_point centroid, double size)
{
    const tkgcn_graph *graph = whole->graph;
    tk_point hull[DIRECTIONS];
    double squared_gaps[DIRECTIONS];
    sample_hull(whole, centroid, hull);
    for (size_t i = 0; i < DIRECTIONS; i++)
        squared_gaps[i] = INFINITY;
    for (size_t node = 0; node < graph->node_count; node++)
        if (whole->masses[node] > 0)
            narrow_gaps(tk_graph_point(graph, node), hull, squared_gaps);
    /* Without the triangles' centres, a coarse patch would look like a hollow. */
    for (size_t cell = 0; cell < graph->cell_count && graph->corner_count == 3; cell++) {
        tk_point sum = {0};
        for (size_t corner = 0; corner < 3; corner++)
            sum = tk_plus(sum, tk_graph_point(graph, (size_t)graph->cells[3 * cell + corner]));
        narrow_gaps(tk_scaled(sum, 1.0 / 3), hull, squared_gaps);
    }
    /* The centroid counts as much as a gap of a tenth of the size in a fiftieth of the directions. */
    double total = DIRECTIONS / 50.0;
    tk_point moment = tk_scaled(centroid, total);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        double weight = pow(100 * squared_gaps[i] / (size * size), 2);
        moment = tk_plus(moment, tk_scaled(hull[i], weight));
        total += weight;
    }
    return tk_scaled(moment, 1 / total);
}

/* The centroid of the slab's convex outline, seen along `axis`. Unlike the tissue's own, it is the same for
 * an envelope, a surface with cavities and a solid. */
static tk_point find_middle(const slab *part, tk_point axis, tk_point inside)
{
    const tkgcn_graph *graph = part->graph;
    tk_point x = off_axis(tk_minus(tk_graph_point(graph, extreme_node(part, inside, axis, 1)), inside), axis);
    tk_point y = tk_cross(axis, x), outline[OUTLINE_CORNERS], moment = {0};
    for (size_t i = 0; i < OUTLINE_CORNERS; i++) {
        /* The node nearest to a distant point is the outermost one in that direction. */
        double turn = 2 * M_PI * (double)i / OUTLINE_CORNERS;
        tk_point distant =
            tk_plus(inside, tk_plus(tk_scaled(x, 1e4 * cos(turn)), tk_scaled(y, 1e4 * sin(turn))));
        outline[i] =
            off_axis(tk_minus(tk_graph_point(graph, extreme_node(part, distant, axis, -1)), inside), axis);
    }
    double total = 0;
    for (size_t i = 0; i < OUTLINE_CORNERS; i++) {
        tk_point next = outline[(i + 1) % OUTLINE_CORNERS];
        double area = tk_length(tk_cross(outline[i], next));
        moment = tk_plus(moment, tk_scaled(tk_plus(outline[i], next), area / 3));
        total += area;
    }
    return total > 0 ? tk_plus(inside, tk_scaled(moment, 1 / total)) : inside;
}

static void find_sites(const slab *whole, tk_point base, tk_landmarks *found)
{
    const tkgcn_graph *graph = whole->graph;
    tk_point apex = tk_graph_point(graph, found->apex), axis = tk_unit(tk_minus(base, apex));
    double length = tk_distance(base, apex), mass = 0;
    slab middle = {graph, whole->masses, apex, axis, 0.4 * length, 0.75 * length};
    tk_point centre = find_centroid(&middle, &mass);
    if (mass > 0)
        centre = find_middle(&middle, axis, centre);
    else
        middle = *whole, centre = apex;
    found->right_sites[0] = extreme_node(&middle, centre, axis, 1);
    tk_point right = off_axis(tk_minus(tk_graph_point(graph, found->right_sites[0]), centre), axis);
    for (size_t side = 1; side < TK_RIGHT_SITES; side++) {
        tk_point aside = tk_plus(right, tk_scaled(tk_cross(axis, right), side == 1 ? 0.7 : -0.7));
        found->right_sites[side] = extreme_node(&middle, tk_plus(centre, aside), (tk_point){0}, -1);
    }
    tk_point up_the_left = tk_scaled(tk_minus(axis, tk_unit(right)), 0.4 * found->size);
    found->beside_apex = extreme_node(whole, tk_plus(apex, up_the_left), (tk_point){0}, -1);
}

tk_landmarks tk_find_landmarks(const tkgcn_graph *graph, const double *masses, int32_t apex)
{
    const slab whole = {.graph = graph, .masses = masses};
    double mass = 0, spread = 0;
    tk_point centroid = find_centroid(&whole, &mass);
    for (size_t node = 0; node < graph->node_count; node++)
        spread += masses[node] * pow(tk_distance(tk_graph_point(graph, node), centroid), 2);
    tk_landmarks found = {.size = sqrt(spread / mass)};
    tk_point base = find_base(&whole, centroid, found.size);
    found.apex = apex >= 0 ? (size_t)apex : extreme_node(&whole, base, (tk_point){0}, 1);
    /* A caller who names the apex doubts the search, so the axis then runs through the centroid instead. */
    if (apex >= 0)
        base = tk_plus(centroid, tk_scaled(tk_minus(centroid, tk_graph_point(graph, found.apex)), 0.7));
    find_sites(&whole, base, &found);
    return found;
}
