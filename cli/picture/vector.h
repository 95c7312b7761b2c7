/* Points and directions in space. */
#pragma once

#include <math.h>

typedef struct {
    float x, y, z;
} vector;

static inline float dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* a + factor b */
static inline vector add_scaled(vector a, float factor, vector b)
{
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

/* Zero stays zero. */
static inline vector unit(vector a)
{
    return add_scaled((vector){0}, dot(a, a) > 1e-36F ? 1 / sqrtf(dot(a, a)) : 0, a);
}

/* The product of a matrix, given by its rows, and a vector. */
static inline vector transform(const vector rows[3], vector a)
{
    return (vector){dot(rows[0], a), dot(rows[1], a), dot(rows[2], a)};
}
