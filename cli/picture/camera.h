/* A parallel projection of a shape onto a panel of pixels. */
#pragma once

#include "picture/shape.h"

#include <stdbool.h>

/* In degrees. At 0, 0, 0 the eye is towards -y, x points right and z up. */
typedef struct {
    float azimuth, elevation, roll;
} view;

typedef struct {
    vector axes[3]; /* to the right, up, and towards the eye */
    float zoom, left, top;
    float node_radius; /* in pixels, for a shape with no surface */
    int width, height;
} camera;

/* Faces a sheet, and sees anything else from the front and a little above. */
view usual_view(const shape *body);

/* Fits the shape into a panel whose longer side is `size`: if it `turns`, at every azimuth. */
camera camera_fit(const shape *body, view angles, int size, bool turns);

/* Changes the direction, and keeps the panel and the zoom. */
void camera_aim(camera *eye, view angles);

/* In pixels: from the left, from the top, and towards the eye. */
vector camera_project(const camera *eye, vector point);
