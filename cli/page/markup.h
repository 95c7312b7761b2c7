/* Text and pictures inside HTML or SVG. */
#pragma once

#include "picture/figure.h"

#include <stdio.h>

/* Whatever `text` holds, it stays text: between tags, and in a quoted attribute. */
void write_text(FILE *page, const char *text);

/* `before` and `after` are markup. */
void write_between(FILE *page, const char *before, const char *text, const char *after);

/* Draws the figure, and embeds it as a PNG with this description. */
outcome write_figure(FILE *page, const figure *grid, scene *stage, const char *description);
