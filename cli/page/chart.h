/* Line charts and box plots, as inline SVG. */
#pragma once

#include "picture/colour.h"
#include "picture/ticks.h"
#include "report.h"

#include <stdbool.h>
#include <stdio.h>

/* Point i is at x[i], y[i]. NaN leaves a gap. */
typedef struct {
    const char *name;
    colour ink;
    const double *x, *y;
    size_t count;
    bool is_broad; /* so that it shows beneath a curve that matches it */
} curve;

typedef struct {
    const char *x_label, *y_label;
    bool logarithmic; /* in y, if that spans a factor of 20; values of 0 then lie on the floor */
    int width, height;
    const curve *curves;
    size_t curve_count;
} chart;

void write_lines(FILE *page, const chart *plot);

/* Group g holds the points from `starts[g]` up to `starts[g + 1]` of each curve, whose x is not read. */
outcome write_boxes(FILE *page, const chart *plot, const size_t *starts, const label *names,
                    size_t group_count);
