/* The little geometry that splitting cells needs. */
#pragma once

#include "io/mesh.h"

/* Adds (b - a) x (c - a), which is twice the triangle's area along its normal, to `sum`. */
static inline void tk_add_normal(const tkgcn_mesh *mesh, const int32_t triangle[3], double sum[3])
{
    const double *points = mesh->points.items;
    const double *a = points + 3 * (size_t)triangle[0], *b = points + 3 * (size_t)triangle[1],
                 *c = points + 3 * (size_t)triangle[2];
    for (size_t axis = 0; axis < 3; axis++) {
        size_t u = (axis + 1) % 3, v = (axis + 2) % 3;
        sum[axis] += (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
    }
}

/* Positive if the triangle's normal has a part along `direction`. */
static inline double tk_facing(const tkgcn_mesh *mesh, const int32_t triangle[3], const double direction[3])
{
    double normal[3] = {0};
    tk_add_normal(mesh, triangle, normal);
    return normal[0] * direction[0] + normal[1] * direction[1] + normal[2] * direction[2];
}
