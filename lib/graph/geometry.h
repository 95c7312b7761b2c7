/* Arithmetic on points and directions in space. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} tk_point;

static inline tk_point tk_point_at(const double *values)
{
    return (tk_point){values[0], values[1], values[2]};
}

static inline tk_point tk_plus(tk_point a, tk_point b)
{
    return (tk_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tk_point tk_minus(tk_point a, tk_point b)
{
    return (tk_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tk_point tk_scaled(tk_point a, double factor)
{
    return (tk_point){a.x * factor, a.y * factor, a.z * factor};
}

static inline double tk_inner(tk_point a, tk_point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tk_point tk_cross(tk_point a, tk_point b)
{
    return (tk_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double tk_length(tk_point a)
{
    return sqrt(tk_inner(a, a));
}

static inline double tk_distance(tk_point a, tk_point b)
{
    return tk_length(tk_minus(a, b));
}

/* Zero stays zero. */
static inline tk_point tk_unit(tk_point a)
{
    double length = tk_length(a);
    return length > 0 ? tk_scaled(a, 1 / length) : a;
}
