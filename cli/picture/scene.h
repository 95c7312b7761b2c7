/* A mesh as it is seen, with the font for its labels: all that figures of it share. */
#pragma once

#include "picture/raster.h"
#include "picture/text.h"

/* It starts as {0}. */
typedef struct {
    shape body;
    view angles;
    camera eye;
    raster seen;
    typeface font;
} scene;

/* `angles` is the checked text of --view, or NULL for the usual one. Fails if there are no coordinates. */
outcome scene_open(scene *stage, const tkgcn_graph *graph, const char *angles);
void scene_close(scene *stage);

/* Makes panels whose longer side is `size`, or, if that is 0, as suits a figure with so many. */
outcome scene_frame(scene *stage, int size, size_t rows, size_t columns, bool turns);

/* Adds to the azimuth of `angles`, in a scene that was framed for it. */
outcome scene_turn(scene *stage, float degrees);
