/* What each pixel of a panel sees of a shape. It is found once for a view, and serves any number of fields.
 */
#pragma once

#include "picture/camera.h"

/* The part of a pixel that one triangle, node or edge covers. */
typedef struct {
    uint16_t x, y;
    int32_t nodes[3];               /* the first is -1 for an edge, which shows no value */
    float weights[2];               /* of the second and third node */
    uint8_t coverage, light, gloss; /* out of PIXEL_SAMPLES, 255 and 255 */
} fragment;

enum { SIDE_SAMPLES = 3, PIXEL_SAMPLES = SIDE_SAMPLES * SIDE_SAMPLES };

/* It starts as {0}. */
typedef struct {
    fragment *fragments; /* those of a pixel follow each other */
    size_t count, capacity;
    vector *projected; /* [node], as camera_project() gives them */
} raster;

/* Replaces what the raster holds. */
outcome raster_find(raster *seen, const shape *body, const camera *eye);
void raster_free(raster *seen);
