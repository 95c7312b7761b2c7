/* A grid of fields with labels and one colour bar. */
#pragma once

#include "picture/paint.h"
#include "picture/scene.h"
#include "picture/ticks.h"

enum { MOST_PANELS = 65 }; /* in a row, and in a column */

/* It starts as {0}. Any text may be empty. */
typedef struct {
    size_t rows, columns, node_count;
    float *fields; /* [row][column][node] */
    label row_labels[MOST_PANELS], column_labels[MOST_PANELS], bar_label;
    const char *title, *caption; /* above and below, or NULL; the caption has no say in the width */
    colour_scale scale;
} figure;

/* The least and the greatest finite value. It starts as NO_EXTENT. */
typedef struct {
    double low, high;
} extent;

#define NO_EXTENT ((extent){INFINITY, -INFINITY})

extent extend(extent so_far, const float *values, size_t length);

/* Replaces the figure by one with no text. */
outcome figure_start(figure *grid, size_t rows, size_t columns, size_t node_count);
void figure_free(figure *grid);

float *figure_field(const figure *grid, size_t row, size_t column);

/* Spreads a map over about these values: a signed one evenly about 0, and one of times with isolines. */
void figure_choose_colours(figure *grid, map_kind kind, extent values);

/* Gives the chosen map exactly these ends. */
void figure_set_range(figure *grid, extent ends);

/* Replaces the image. The scene has been framed. */
outcome figure_draw(const figure *grid, const scene *stage, canvas *image);
