/* Finds the surface of a graph, and normals that do not depend on how its triangles are wound. */
#include "picture/shape.h"

#include <tkgcn/io.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST_EDGES = 50000, /* more would be a grey blot */
    WIDEST_FAN = 64,    /* a wider one, such as the tip of a cone, is not smoothed */
};

static int compare_nodes(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Corners are sorted, which forgets the winding. */
static outcome load_triangles(shape *body, const tkgcn_graph *graph)
{
    tkgcn_mesh *mesh = NULL;
    size_t length = 0;
    CHECK(tkgcn_mesh_create_from_graph(graph, &mesh));
    const int32_t *corners = tkgcn_mesh_triangles(mesh, &length);
    body->triangles = calloc(length / 3 + 1, sizeof *body->triangles);
    for (; body->triangles && body->triangle_count < length / 3; body->triangle_count++, corners += 3)
        qsort(memcpy(body->triangles[body->triangle_count], corners, sizeof *body->triangles), 3,
              sizeof *corners, compare_nodes);
    tkgcn_mesh_release(mesh);
    return body->triangles ? SUCCESS : FAIL(FAILURE, "out of memory");
}

static outcome load_edges(shape *body, const tkgcn_graph *graph)
{
    const size_t count = tkgcn_graph_edge_count(graph);
    if (count == 0 || count > MOST_EDGES)
        return SUCCESS;
    if (!(body->edges = calloc(count, sizeof *body->edges)))
        return FAIL(FAILURE, "out of memory");
    CHECK(tkgcn_graph_get_edges(graph, *body->edges, 2 * count));
    body->edge_count = count;
    return SUCCESS;
}

static void find_fans(shape *body)
{
    const int32_t *corners = *body->triangles;
    for (size_t i = 0; i < 3 * body->triangle_count; i++)
        body->fan_starts[corners[i]]++;
    for (size_t node = 0; node < body->node_count; node++)
        body->fan_starts[node + 1] += body->fan_starts[node];
    for (size_t i = 0; i < 3 * body->triangle_count; i++)
        body->fans[--body->fan_starts[corners[i]]] = i / 3;
}

/* Nodes off the surface move onto it, so that they have no say in the view. */
static void place_points(shape *body, double (*points)[3])
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY},
           side = 1e-300;
    for (size_t node = 0; node < body->node_count; node++)
        for (size_t axis = 0; axis < 3; axis++) {
            if (body->triangle_count && body->fan_starts[node] == body->fan_starts[node + 1])
                points[node][axis] = points[body->triangles[0][0]][axis];
            low[axis] = fmin(low[axis], points[node][axis]);
            high[axis] = fmax(high[axis], points[node][axis]);
            side = fmax(side, high[axis] - low[axis]);
        }
    for (size_t node = 0; node < body->node_count; node++) {
        float at[3];
        for (size_t axis = 0; axis < 3; axis++)
            at[axis] = (float)((points[node][axis] - (low[axis] + high[axis]) / 2) / side);
        body->points[node] = (vector){at[0], at[1], at[2]};
    }
}

static outcome load_points(shape *body, const tkgcn_graph *graph)
{
    double(*points)[3] = calloc(body->node_count, sizeof *points);
    if (!points)
        return FAIL(FAILURE, "out of memory");
    const tkgcn_status status = tkgcn_graph_get_points(graph, *points, 3 * body->node_count);
    place_points(body, points);
    free(points);
    CHECK(status);
    return SUCCESS;
}

outcome shape_load(shape *body, const tkgcn_graph *graph)
{
    body->node_count = tkgcn_graph_node_count(graph);
    TRY(tkgcn_graph_cell_count(graph) ? load_triangles(body, graph) : load_edges(body, graph));
    body->points = calloc(body->node_count, sizeof *body->points);
    body->normals = calloc(body->triangle_count + 1, sizeof *body->normals);
    body->fan_starts = calloc(body->node_count + 1, sizeof *body->fan_starts);
    body->fans = calloc(3 * body->triangle_count + 1, sizeof *body->fans);
    if (!body->points || !body->normals || !body->fan_starts || !body->fans)
        return FAIL(FAILURE, "out of memory");
    if (body->triangle_count)
        find_fans(body);
    TRY(load_points(body, graph));
    for (size_t i = 0; i < body->triangle_count; i++) {
        const int32_t *corners = body->triangles[i];
        const vector first = body->points[corners[0]];
        body->normals[i] = unit(cross(add_scaled(body->points[corners[1]], -1, first),
                                      add_scaled(body->points[corners[2]], -1, first)));
    }
    return SUCCESS;
}

void shape_free(shape *body)
{
    free(body->points);
    free(body->triangles);
    free(body->edges);
    free(body->normals);
    free(body->fan_starts);
    free(body->fans);
}

/* A neighbour is turned to the same side. It counts in full up to an angle of 75 degrees, and not at all
 * at 90. */
void shape_corner_normals(const shape *body, size_t triangle, vector normals[3])
{
    const vector own = body->normals[triangle];
    for (size_t corner = 0; corner < 3; corner++) {
        const size_t *fan = body->fan_starts + body->triangles[triangle][corner];
        vector sum = fan[1] - fan[0] > WIDEST_FAN ? own : (vector){0};
        for (size_t i = fan[0]; i < fan[1] && fan[1] - fan[0] <= WIDEST_FAN; i++) {
            const vector other = body->normals[body->fans[i]];
            sum = add_scaled(sum, fmaxf(-1, fminf(1, 4 * dot(own, other))), other);
        }
        normals[corner] = unit(sum);
    }
}
