/* Splits cells of any type into the edges of a graph, and into triangles or tetrahedra. */
#include "io/space.h"

#include "base/failure.h"

#include <string.h>

enum {
    MOST_CORNERS = 8,
    MOST_CLIPPED = 64, /* corners: a larger polygon becomes a fan, since clipping takes cubic time */
};

/* A solid lists its faces, all wound the same way; any other type with a list stands for those `parts`. Each
 * is a word whose digits are the cell's corners. */
static const struct {
    int dimension;
    size_t fewest, most; /* corners */
    tk_cell_type parts;
    const char *list;
} types[] = {
    [TK_CELL_EMPTY] = {0, 0, SIZE_MAX, 0, NULL},
    [TK_CELL_VERTEX] = {0, 1, 1, 0, NULL},
    [TK_CELL_VERTICES] = {0, 0, SIZE_MAX, 0, NULL},
    [TK_CELL_LINE] = {1, 2, 2, 0, NULL},
    [TK_CELL_POLYLINE] = {1, 1, SIZE_MAX, 0, NULL},
    [TK_CELL_TRIANGLE] = {2, 3, 3, 0, NULL},
    [TK_CELL_STRIP] = {2, 3, SIZE_MAX, 0, NULL},
    [TK_CELL_POLYGON] = {2, 3, SIZE_MAX, 0, NULL},
    [TK_CELL_PIXEL] = {2, 4, 4, TK_CELL_QUAD, "0132"},
    [TK_CELL_QUAD] = {2, 4, 4, 0, NULL},
    [TK_CELL_TETRAHEDRON] = {3, 4, 4, 0, "021 013 123 203"},
    [TK_CELL_VOXEL] = {3, 8, 8, TK_CELL_HEXAHEDRON, "01324576"},
    [TK_CELL_HEXAHEDRON] = {3, 8, 8, 0, "0321 4567 0154 1265 2376 3047"},
    [TK_CELL_PRISM] = {3, 6, 6, 0, "021 345 0143 1254 2035"},
    [TK_CELL_PYRAMID] = {3, 5, 5, 0, "0321 014 124 234 304"},
    [TK_CELL_QUADRATIC_LINE] = {1, 3, 3, TK_CELL_POLYLINE, "021"},
    [TK_CELL_QUADRATIC_TRIANGLE] = {2, 6, 6, TK_CELL_TRIANGLE, "035 314 542 345"},
    [TK_CELL_QUADRATIC_QUAD] = {2, 8, 8, TK_CELL_POLYGON, "047 154 265 376 4567"},
    [TK_CELL_QUADRATIC_TETRAHEDRON] = {3, 10, 10, TK_CELL_TETRAHEDRON,
                                       "0467 4158 6529 7893 6458 6598 6978 6748"},
};

/* Takes the next word of a list as nodes of the cell, and returns their number; 0 at the end. */
static size_t next_word(const char **list, tk_cell cell, int32_t nodes[MOST_CORNERS])
{
    size_t count = 0;
    for (*list += **list == ' '; tk_is_digit(**list); ++*list)
        nodes[count++] = cell.nodes[**list - '0'];
    return count;
}

static size_t lowest_corner(const int32_t *nodes, size_t count)
{
    size_t lowest = 0;
    for (size_t i = 1; i < count; i++)
        lowest = nodes[i] < nodes[lowest] ? i : lowest;
    return lowest;
}

static void add_edge(tkgcn_mesh *mesh, int32_t from, int32_t to)
{
    tk_list_add(&mesh->edges, (int32_t[]){from, to}, 2 * sizeof from);
}

/* Joins the lowest node to the faces that lack it. Every quad is so cut from its own lowest node, and
 * neighbours agree on the face between them. */
static void split_solid(tkgcn_mesh *mesh, tk_cell cell)
{
    int32_t apex = cell.nodes[lowest_corner(cell.nodes, cell.count)], face[MOST_CORNERS];
    const char *list = types[cell.type].list;
    for (size_t count = 0; (count = next_word(&list, cell, face)) > 0;) {
        size_t first = lowest_corner(face, count);
        for (size_t i = 0; i < count; i++)
            if (face[i] < face[(i + 1) % count]) /* the next face has this edge the other way round */
                add_edge(mesh, face[i], face[(i + 1) % count]);
        for (size_t i = 1; i + 1 < count && face[first] != apex; i++)
            tk_list_add(
                &mesh->simplices,
                (int32_t[]){apex, face[first], face[(first + i) % count], face[(first + i + 1) % count]},
                4 * sizeof apex);
    }
}

/* True if the corner is convex and its triangle holds no other corner. */
static bool is_ear(const tkgcn_mesh *mesh, const int32_t *ring, size_t count, size_t corner,
                   const double normal[3])
{
    int32_t ear[] = {ring[(corner + count - 1) % count], ring[corner], ring[(corner + 1) % count]};
    for (size_t i = 2; i + 1 < count; i++) {
        bool inside = true;
        for (size_t side = 0; side < 3 && inside; side++)
            inside = tk_facing(mesh, (int32_t[]){ear[side], ear[(side + 1) % 3], ring[(corner + i) % count]},
                               normal) >= 0;
        if (inside)
            return false;
    }
    return tk_facing(mesh, ear, normal) > 0;
}

/* Clips ears, so that a polygon need not be convex. What has none left becomes a fan. */
static void split_polygon(tkgcn_mesh *mesh, tk_cell cell, tk_list *triangles)
{
    for (size_t i = 0; i < cell.count; i++)
        add_edge(mesh, cell.nodes[i], cell.nodes[(i + 1) % cell.count]);
    int32_t ring[MOST_CLIPPED];
    if (cell.count <= MOST_CLIPPED) {
        cell.nodes = memcpy(ring, cell.nodes, cell.count * sizeof *ring);
        double normal[3] = {0};
        for (size_t i = 1; i + 1 < cell.count; i++)
            tk_add_normal(mesh, (int32_t[]){ring[0], ring[i], ring[i + 1]}, normal);
        for (size_t corner = 1; cell.count > 3 && corner < cell.count; corner++)
            if (is_ear(mesh, ring, cell.count, corner, normal)) {
                tk_list_add(triangles,
                            (int32_t[]){ring[corner - 1], ring[corner], ring[(corner + 1) % cell.count]},
                            3 * sizeof *ring);
                memmove(ring + corner, ring + corner + 1, (--cell.count - corner) * sizeof *ring);
                corner = 0;
            }
    }
    for (size_t i = 1; i + 1 < cell.count; i++)
        tk_list_add(triangles, (int32_t[]){cell.nodes[0], cell.nodes[i], cell.nodes[i + 1]},
                    3 * sizeof *ring);
}

static void split_cell(tkgcn_mesh *mesh, tk_cell cell)
{
    int32_t nodes[MOST_CORNERS];
    int dimension = types[cell.type].dimension;
    const char *list = types[cell.type].list;
    if (types[cell.type].parts)
        for (size_t count = 0; (count = next_word(&list, cell, nodes)) > 0;)
            split_cell(mesh, (tk_cell){types[cell.type].parts, count, nodes});
    else if (cell.type == TK_CELL_STRIP)
        for (size_t i = 0; i + 2 < cell.count; i++)
            split_cell(mesh, (tk_cell){TK_CELL_TRIANGLE, 3,
                                       (int32_t[]){cell.nodes[i + i % 2], cell.nodes[i + 1 - i % 2],
                                                   cell.nodes[i + 2]}});
    else if (dimension == 3)
        split_solid(mesh, cell);
    else if (dimension == 2)
        split_polygon(mesh, cell, mesh->corner_count == 3 ? &mesh->simplices : &mesh->surface);
    else if (dimension == 1)
        for (size_t i = 0; i + 1 < cell.count; i++)
            add_edge(mesh, cell.nodes[i], cell.nodes[i + 1]);
}

static tkgcn_status check_cell(const tkgcn_mesh *mesh, size_t index)
{
    tk_cell cell = tk_mesh_cell(mesh, index);
    if (cell.type >= TK_COUNT(types) || types[cell.type].most == 0)
        return TK_FAIL(
            TKGCN_ERROR_FORMAT,
            "cell %zu has VTK's type %d, which is not read; apply ParaView's Tetrahedralize filter", index,
            (int)cell.type);
    if (cell.count < types[cell.type].fewest || cell.count > types[cell.type].most)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "cell %zu has %zu nodes, but its type needs %zu", index,
                       cell.count, types[cell.type].fewest);
    return TKGCN_OK;
}

/* Gives the simplices that have no fibre or region yet those of this cell. */
static void inherit(tkgcn_mesh *mesh, size_t cell)
{
    size_t count = mesh->corner_count ? mesh->simplices.size / (mesh->corner_count * sizeof(int32_t)) : 0;
    const tk_list *sources[] = {&mesh->fibres, &mesh->regions};
    tk_list *targets[] = {&mesh->simplex_fibres, &mesh->simplex_regions};
    const size_t sizes[] = {3 * sizeof(double), sizeof(int32_t)};
    for (size_t i = 0; i < TK_COUNT(sizes); i++)
        while (sources[i]->size > 0 && targets[i]->size < count * sizes[i] && !targets[i]->failed)
            tk_list_add(targets[i], (const char *)sources[i]->items + cell * sizes[i], sizes[i]);
}

tkgcn_status tk_mesh_split(tkgcn_mesh *mesh)
{
    const uint8_t *cell_types = mesh->types.items;
    size_t count = tk_mesh_cell_count(mesh);
    int dimension = 0;
    bool plain = count > 0 && (cell_types[0] == TK_CELL_TRIANGLE || cell_types[0] == TK_CELL_TETRAHEDRON);
    for (size_t i = 0; i < count; i++) {
        TK_TRY(check_cell(mesh, i));
        plain &= cell_types[i] == cell_types[0];
        if (types[cell_types[i]].dimension > dimension)
            dimension = types[cell_types[i]].dimension;
    }
    if (dimension == 0)
        tk_notice(&mesh->notices, "no cell or edge joins the nodes");
    mesh->corner_count = dimension >= 2 ? (size_t)dimension + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        tk_cell cell = tk_mesh_cell(mesh, i);
        if (plain)
            tk_list_add(&mesh->simplices, cell.nodes, cell.count * sizeof *cell.nodes);
        else
            split_cell(mesh, cell);
        inherit(mesh, i);
    }
    return dimension == 3 ? tk_mesh_find_boundary(mesh) : TKGCN_OK;
}
