/* A field in colour on a raster. */
#pragma once

#include "picture/canvas.h"
#include "picture/raster.h"

/* Values past either end take that end's colour, and NaN is grey. */
typedef struct {
    double low, high;
    double isoline_step; /* 0 for no lines */
    colour map[MAP_LENGTH];
} colour_scale;

/* Paints a white panel whose corner is at `left`, `top`. */
void paint_field(canvas *image, int left, int top, const raster *seen, const colour_scale *scale,
                 const float *field);
