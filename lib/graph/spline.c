/* Pseudo-coordinates and the B-spline basis over them (Eqs. 2-3). */
#include "graph/spline.h"

/* The logarithm keeps one hub from crowding all other nodes into a corner of the spline. */
static void pseudo_from_weights(const tkgcn_graph *graph, double *pseudo)
{
    double heaviest = 0;
    size_t most = 2;
    for (size_t i = 0; i < graph->offsets[graph->node_count]; i++)
        heaviest = fmax(heaviest, tk_graph_weight(graph, i));
    for (size_t node = 0; node < graph->node_count; node++)
        most = tk_max(most, tk_graph_degree(graph, node));
    for (size_t node = 0; node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++) {
            *pseudo++ = heaviest > 0 ? tk_graph_weight(graph, i) / heaviest : 0;
            *pseudo++ = log((double)tk_graph_degree(graph, node)) / log((double)most);
            *pseudo++ = log((double)tk_graph_degree(graph, (size_t)graph->neighbours[i])) / log((double)most);
        }
}

static void pseudo_from_points(const tkgcn_graph *graph, double *pseudo)
{
    double largest = 0, *next = pseudo;
    for (size_t node = 0; node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++)
            for (size_t axis = 0; axis < 3; axis++, next++) {
                *next =
                    graph->points[3 * (size_t)graph->neighbours[i] + axis] - graph->points[3 * node + axis];
                largest = fabs(*next) > largest ? fabs(*next) : largest;
            }
    for (double *value = pseudo; value < next; value++)
        *value = largest > 0 ? *value / (2 * largest) + 0.5 : 0.5;
}

void tk_pseudo_coordinates(const tkgcn_graph *graph, double *pseudo)
{
    (graph->has_points ? pseudo_from_points : pseudo_from_weights)(graph, pseudo);
}

/* Writes the degree + 1 uniform B-splines over `position` and returns the first one's number. */
static int32_t basis_on_axis(tk_spline spline, double position, double values[4])
{
    int32_t intervals = spline.size - spline.degree;
    double scaled = fmin(fmax(position, 0), 1) * intervals;
    int32_t first = scaled < intervals ? (int32_t)scaled : intervals - 1;
    double fraction = scaled - first;
    /* The Cox-de Boor recurrence on whole-numbered knots. */
    values[0] = 1;
    for (int32_t degree = 1; degree <= spline.degree; degree++) {
        double carried = 0;
        for (int32_t i = 0; i < degree; i++) {
            double share = values[i] / degree;
            values[i] = carried + (i + 1 - fraction) * share;
            carried = (fraction + (degree - 1 - i)) * share;
        }
        values[degree] = carried;
    }
    return first;
}

size_t tk_spline_basis(tk_spline spline, const double pseudo[3], int32_t indices[TK_MOST_SPLINE_TERMS],
                       double values[TK_MOST_SPLINE_TERMS])
{
    double factors[3][4] = {{0}};
    int32_t first[3];
    for (size_t axis = 0; axis < 3; axis++)
        first[axis] = basis_on_axis(spline, pseudo[axis], factors[axis]);
    size_t count = 0;
    for (int32_t z = 0; z <= spline.degree; z++)
        for (int32_t y = 0; y <= spline.degree; y++)
            for (int32_t x = 0; x <= spline.degree; x++) {
                double value = factors[0][x] * factors[1][y] * factors[2][z];
                if (value == 0)
                    continue;
                indices[count] = first[0] + x + spline.size * (first[1] + y + spline.size * (first[2] + z));
                values[count++] = value;
            }
    return count;
}
