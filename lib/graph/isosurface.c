/* Even triangle meshes of implicit surfaces. Marching tetrahedra give a closed manifold; edge collapses,
 * flips and smoothing, which all keep it one, make it coarse and even. */
#include "graph/isosurface.h"

#include "base/failure.h"

enum {
    MOST_WEDGES = 16,
    GRID_EDGES = 8, /* an edge of the grid is its lower end and a step of 0 or 1 along each axis */
    MOST_ROUNDS = 200,
    FINAL_ROUNDS = 12
};

/* The other two corners of a triangle, anticlockwise. */
typedef struct {
    int32_t from, to;
} wedge;

typedef struct {
    tk_point at;
    int32_t degree; /* 0 once it has been collapsed */
    wedge wedges[MOST_WEDGES];
} vertex;

typedef struct {
    const tk_solid *solid;
    double *grid;       /* [z][y][x]: the distance */
    int32_t *crossings; /* [z][y][x][GRID_EDGES]: one more than the vertex on that edge */
    vertex *vertices;
    int32_t vertex_count;
    size_t live_count;
} surface;

static void add_triangle(surface *mesh, int32_t a, int32_t b, int32_t c)
{
    const int32_t corners[] = {a, b, c, a, b};
    for (size_t i = 0; i < 3; i++) {
        vertex *corner = &mesh->vertices[corners[i]];
        corner->wedges[corner->degree++] = (wedge){corners[i + 1], corners[i + 2]};
    }
}

/* The triangle to the left of the edge from `a` to `b`; NULL if there is no such edge. */
static wedge *left_of(const surface *mesh, int32_t a, int32_t b)
{
    vertex *centre = &mesh->vertices[a];
    for (int32_t i = 0; i < centre->degree; i++)
        if (centre->wedges[i].from == b)
            return &centre->wedges[i];
    return NULL;
}

static void remove_triangle(surface *mesh, int32_t a, int32_t b, int32_t c)
{
    const int32_t corners[] = {a, b, c, a};
    for (size_t i = 0; i < 3; i++) {
        vertex *corner = &mesh->vertices[corners[i]];
        for (int32_t slot = 0; slot < corner->degree; slot++)
            if (corner->wedges[slot].from == corners[i + 1])
                corner->wedges[slot] = corner->wedges[--corner->degree];
    }
}

static tk_point grid_point(const tk_solid *solid, size_t index)
{
    size_t x = index % solid->side, y = index / solid->side % solid->side,
           z = index / solid->side / solid->side;
    return tk_plus(solid->corner, tk_scaled((tk_point){(double)x, (double)y, (double)z}, solid->spacing));
}

/* Bits 0, 1 and 2 of `corner` are steps along x, y and z. */
static size_t cube_corner(const surface *mesh, size_t cube, size_t corner)
{
    size_t side = mesh->solid->side;
    return cube + (corner & 1) + side * ((corner >> 1 & 1) + side * (corner >> 2));
}

/* The vertex between two corners of a cube. */
static int32_t crossing(surface *mesh, size_t cube, size_t inner, size_t outer)
{
    int32_t *known = &mesh->crossings[cube_corner(mesh, cube, inner & outer) * GRID_EDGES + (inner ^ outer)];
    if (*known == 0) {
        size_t from = cube_corner(mesh, cube, inner), to = cube_corner(mesh, cube, outer);
        double share = mesh->grid[from] / (mesh->grid[from] - mesh->grid[to]);
        mesh->vertices[mesh->vertex_count].at = tk_plus(tk_scaled(grid_point(mesh->solid, from), 1 - share),
                                                        tk_scaled(grid_point(mesh->solid, to), share));
        *known = ++mesh->vertex_count;
    }
    return *known - 1;
}

static void march_tetrahedron(surface *mesh, size_t cube, const size_t corners[4])
{
    /* For each set of inner corners, an even permutation that lists them first. */
    static const uint8_t orders[16][4] = {
        [1] = {0, 1, 2, 3},  [2] = {1, 0, 3, 2},  [3] = {0, 1, 2, 3},  [4] = {2, 3, 0, 1},
        [5] = {0, 2, 3, 1},  [6] = {1, 2, 0, 3},  [7] = {0, 1, 2, 3},  [8] = {3, 2, 1, 0},
        [9] = {0, 3, 1, 2},  [10] = {1, 3, 2, 0}, [11] = {1, 0, 3, 2}, [12] = {2, 3, 0, 1},
        [13] = {2, 3, 0, 1}, [14] = {3, 2, 1, 0}};
    size_t inner = 0, count = 0;
    for (size_t i = 0; i < 4; i++)
        if (mesh->grid[cube_corner(mesh, cube, corners[i])] < 0)
            inner |= 1U << i, count++;
    if (count == 0 || count == 4)
        return;
    /* The edges that the surface cuts, anticlockwise, by the number of inner corners. */
    static const uint8_t cuts[4][4][2] = {
        [1] = {{0, 1}, {0, 2}, {0, 3}}, {{0, 2}, {0, 3}, {1, 3}, {1, 2}}, {{0, 3}, {1, 3}, {2, 3}}};
    int32_t polygon[4];
    for (size_t i = 0; i < 3U + (count == 2); i++) {
        const uint8_t *order = orders[inner], *cut = cuts[count][i];
        polygon[i] = crossing(mesh, cube, corners[order[cut[0]]], corners[order[cut[1]]]);
        if (i >= 2)
            add_triangle(mesh, polygon[0], polygon[i - 1], polygon[i]);
    }
}

static tkgcn_status march(surface *mesh, tk_arena *arena)
{
    /* Six right-handed tetrahedra around a cube's diagonal. At most six meet in an edge, and each gives its
     * vertex at most two wedges. */
    static const size_t tetrahedra[6][4] = {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7},
                                            {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}};
    size_t side = mesh->solid->side, point_count = side * side * side;
    size_t cube_count = point_count - cube_corner(mesh, 0, 7);
    mesh->grid = tk_arena_allocate(arena, point_count, sizeof(double));
    mesh->crossings = tk_arena_allocate(arena, point_count, GRID_EDGES * sizeof(int32_t));
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < point_count; i++)
        mesh->grid[i] = mesh->solid->distance(grid_point(mesh->solid, i));
    /* A cube that wraps around the grid lies on its faces, so nothing crosses it. */
    for (size_t cube = 0; cube < cube_count; cube++)
        for (size_t step = 1; step < GRID_EDGES; step++)
            mesh->live_count += (mesh->grid[cube] < 0) != (mesh->grid[cube_corner(mesh, cube, step)] < 0);
    mesh->vertices = tk_arena_allocate(arena, mesh->live_count, sizeof(vertex));
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t cube = 0; cube < cube_count; cube++)
        for (size_t i = 0; i < TK_COUNT(tetrahedra); i++)
            march_tetrahedron(mesh, cube, tetrahedra[i]);
    return TKGCN_OK;
}

/* Merges `gone` into its neighbour `kept`, unless that would pinch the surface. */
static void collapse(surface *mesh, int32_t gone, int32_t kept)
{
    vertex old = mesh->vertices[gone];
    int32_t shared = 0;
    for (int32_t i = 0; i < old.degree; i++)
        shared += left_of(mesh, kept, old.wedges[i].from) != NULL;
    if (shared != 2 || old.degree + mesh->vertices[kept].degree - 4 > MOST_WEDGES)
        return;
    for (int32_t i = 0; i < old.degree; i++)
        remove_triangle(mesh, gone, old.wedges[i].from, old.wedges[i].to);
    for (int32_t i = 0; i < old.degree; i++)
        if (old.wedges[i].from != kept && old.wedges[i].to != kept)
            add_triangle(mesh, kept, old.wedges[i].from, old.wedges[i].to);
    mesh->vertices[kept].at = tk_scaled(tk_plus(old.at, mesh->vertices[kept].at), 0.5);
    mesh->live_count--;
}

static void collapse_short_edges(surface *mesh, double shortest, size_t node_count)
{
    for (int32_t node = 0; node < mesh->vertex_count; node++) {
        const vertex *centre = &mesh->vertices[node];
        for (int32_t i = 0; i < centre->degree && mesh->live_count > node_count; i++)
            if (tk_distance(centre->at, mesh->vertices[centre->wedges[i].from].at) < shortest)
                collapse(mesh, node, centre->wedges[i].from);
    }
}

static double cosine_at(const surface *mesh, int32_t corner, int32_t a, int32_t b)
{
    tk_point at = mesh->vertices[corner].at;
    return tk_inner(tk_unit(tk_minus(mesh->vertices[a].at, at)), tk_unit(tk_minus(mesh->vertices[b].at, at)));
}

/* Flips each edge whose two facing angles sum to more than a half turn, towards a Delaunay mesh. */
static void flip_edges(surface *mesh)
{
    const vertex *all = mesh->vertices;
    for (int32_t a = 0; a < mesh->vertex_count; a++)
        for (int32_t i = 0; i < all[a].degree; i++) {
            int32_t b = all[a].wedges[i].from, left = all[a].wedges[i].to;
            const wedge *across = b > a ? left_of(mesh, b, a) : NULL;
            int32_t right = across ? across->to : left;
            if (!across || cosine_at(mesh, left, a, b) + cosine_at(mesh, right, a, b) >= 0 ||
                left_of(mesh, left, right) || all[left].degree == MOST_WEDGES ||
                all[right].degree == MOST_WEDGES)
                continue;
            remove_triangle(mesh, a, b, left);
            remove_triangle(mesh, b, a, right);
            add_triangle(mesh, a, right, left);
            add_triangle(mesh, b, left, right);
        }
}

/* One step of Newton's method towards the surface. */
static tk_point project(const tk_solid *solid, tk_point at)
{
    double step = solid->spacing / 1024, here = solid->distance(at);
    tk_point rise = {solid->distance((tk_point){at.x + step, at.y, at.z}) - here,
                     solid->distance((tk_point){at.x, at.y + step, at.z}) - here,
                     solid->distance((tk_point){at.x, at.y, at.z + step}) - here};
    return tk_minus(at, tk_scaled(tk_unit(rise), here * step / fmax(tk_length(rise), step / 2)));
}

/* Slides each vertex to the centroid of its triangles. */
static void smooth(surface *mesh)
{
    for (vertex *centre = mesh->vertices; centre < mesh->vertices + mesh->vertex_count; centre++) {
        tk_point moment = {0}, normal = {0};
        double total = 0;
        for (int32_t i = 0; i < centre->degree; i++) {
            tk_point from = tk_minus(mesh->vertices[centre->wedges[i].from].at, centre->at);
            tk_point to = tk_minus(mesh->vertices[centre->wedges[i].to].at, centre->at);
            double area = tk_length(tk_cross(from, to));
            normal = tk_plus(normal, tk_cross(from, to));
            moment = tk_plus(moment, tk_scaled(tk_plus(from, to), area / 2));
            total += area;
        }
        if (total == 0)
            continue;
        normal = tk_unit(normal);
        tk_point slide = tk_minus(moment, tk_scaled(normal, tk_inner(moment, normal)));
        centre->at = project(mesh->solid, tk_plus(centre->at, tk_scaled(slide, 1 / total)));
    }
}

static tkgcn_status write_graph(const surface *mesh, tk_arena *arena, tkgcn_graph **graph)
{
    int32_t *numbers = tk_arena_allocate(arena, (size_t)mesh->vertex_count, sizeof *numbers);
    double *points = tk_arena_allocate(arena, mesh->live_count, 3 * sizeof *points);
    int32_t *triangles = tk_arena_allocate(arena, mesh->live_count, MOST_WEDGES * sizeof *triangles);
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    size_t node_count = 0, length = 0;
    for (int32_t node = 0; node < mesh->vertex_count; node++) {
        const vertex *centre = &mesh->vertices[node];
        if (centre->degree == 0)
            continue;
        double *point = points + 3 * node_count;
        point[0] = centre->at.x, point[1] = centre->at.y, point[2] = centre->at.z;
        numbers[node] = (int32_t)node_count++;
        for (const wedge *one = centre->wedges; one < centre->wedges + centre->degree; one++)
            if (one->from < node && one->to < node) {
                triangles[length++] = numbers[node];
                triangles[length++] = numbers[one->from];
                triangles[length++] = numbers[one->to];
            }
    }
    return tk_graph_create(points, node_count, (tk_cells){length / 3, 3, triangles}, graph);
}

tkgcn_status tk_graph_create_isosurface(const tk_solid *solid, size_t node_count, tkgcn_graph **graph)
{
    TK_SCOPED_ARENA(arena);
    surface mesh = {.solid = solid};
    TK_TRY(march(&mesh, &arena));
    double shortest = solid->spacing / 2;
    for (size_t round = 0; round < MOST_ROUNDS && mesh.live_count > node_count; round++) {
        collapse_short_edges(&mesh, shortest, node_count);
        flip_edges(&mesh);
        smooth(&mesh);
        /* Slowly near the end, so that the last collapses spread over the whole surface. */
        shortest *= mesh.live_count > 2 * node_count ? 1.2 : 1.02;
    }
    for (size_t round = 0; round < FINAL_ROUNDS; round++) {
        smooth(&mesh);
        flip_edges(&mesh);
    }
    return write_graph(&mesh, &arena, graph);
}
