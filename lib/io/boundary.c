/* The surface of a mesh of tetrahedra: the faces that only one of them has. */
#include "io/space.h"

#include <stdlib.h>

/* A triangle in the bucket of its lowest node. */
typedef struct {
    int32_t middle, highest;
    int32_t opposite; /* the tetrahedron's fourth node, or -1 for a face that is a cell itself */
} face;

/* The faces of the tetrahedra come first, then the mesh's own. Returns the lowest node. */
static size_t face_at(const tkgcn_mesh *mesh, size_t index, face *found)
{
    size_t solid_count = mesh->simplices.size / sizeof(int32_t);
    const int32_t *solids = mesh->simplices.items, *own = mesh->surface.items;
    int32_t nodes[3];
    for (size_t i = 0; i < 3; i++)
        nodes[i] = index < solid_count ? solids[index ^ (i + 1)] : own[3 * (index - solid_count) + i];
    int32_t low = nodes[0] < nodes[1] ? nodes[0] : nodes[1], high = nodes[0] < nodes[1] ? nodes[1] : nodes[0];
    low = nodes[2] < low ? nodes[2] : low, high = nodes[2] > high ? nodes[2] : high;
    *found =
        (face){nodes[0] ^ nodes[1] ^ nodes[2] ^ low ^ high, high, index < solid_count ? solids[index] : -1};
    return (size_t)low;
}

static int compare_faces(const void *first, const void *second)
{
    const face *a = first, *b = second;
    return a->middle != b->middle ? a->middle - b->middle : a->highest - b->highest;
}

static void add_outward(tkgcn_mesh *mesh, int32_t lowest, face outer)
{
    const double *points = mesh->points.items;
    double inward[3] = {0};
    for (size_t axis = 0; axis < 3 && outer.opposite >= 0; axis++)
        inward[axis] = points[3 * (size_t)outer.opposite + axis] - points[3 * (size_t)lowest + axis];
    int32_t triangle[] = {lowest, outer.middle, outer.highest};
    if (tk_facing(mesh, triangle, inward) > 0)
        triangle[1] = outer.highest, triangle[2] = outer.middle;
    tk_list_add(&mesh->surface, triangle, sizeof triangle);
}

static void add_unshared(tkgcn_mesh *mesh, int32_t lowest, face *bucket, size_t count)
{
    qsort(bucket, count, sizeof *bucket, compare_faces);
    for (size_t first = 0, next = 0; first < count; first = next) {
        size_t solid_count = 0, chosen = first;
        for (; next < count && compare_faces(bucket + first, bucket + next) == 0; next++)
            if (bucket[next].opposite >= 0)
                solid_count++, chosen = next;
        if (solid_count <= 1)
            add_outward(mesh, lowest, bucket[chosen]);
    }
}

tkgcn_status tk_mesh_find_boundary(tkgcn_mesh *mesh)
{
    size_t count = (mesh->simplices.size + mesh->surface.size / 3) / sizeof(int32_t);
    TK_SCOPED_ARENA(scratch);
    size_t *starts = tk_arena_allocate(&scratch, mesh->node_count + 2, sizeof *starts);
    face *faces = tk_arena_allocate(&scratch, count, sizeof *faces), found;
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        starts[face_at(mesh, i, &found) + 2]++;
    for (size_t node = 0; node < mesh->node_count; node++)
        starts[node + 2] += starts[node + 1];
    for (size_t i = 0; i < count; i++) {
        size_t lowest = face_at(mesh, i, &found);
        faces[starts[lowest + 1]++] = found;
    }
    mesh->surface.size = 0;
    for (size_t node = 0; node < mesh->node_count; node++)
        add_unshared(mesh, (int32_t)node, faces + starts[node], starts[node + 1] - starts[node]);
    return TKGCN_OK;
}
