/* An image in memory. */
#pragma once

#include "picture/colour.h"
#include "report.h"

#include <stdint.h>

/* It starts as {0}. */
typedef struct {
    int width, height;
    uint8_t *pixels; /* [row][column][red, green, blue], from the top */
} canvas;

/* Replaces the image by a white one. */
outcome canvas_start(canvas *image, int width, int height);
void canvas_free(canvas *image);

/* These skip whatever lies outside the image. */
void canvas_blend(canvas *image, int x, int y, colour ink, float opacity);
void canvas_fill(canvas *image, int left, int top, int width, int height, colour ink);
