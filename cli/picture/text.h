/* Lines of UTF-8 text in the system's sans-serif font. */
#pragma once

#include "picture/canvas.h"

/* It starts as {0}. */
typedef struct {
    struct FT_LibraryRec_ *library;
    struct FT_FaceRec_ *face;
} typeface;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } alignment;

outcome typeface_open(typeface *font);
void typeface_close(typeface *font);

/* Sizes are in pixels. `y` is the height of the middle of a digit. */
int text_width(const typeface *font, int size, const char *text);
void text_draw(canvas *image, const typeface *font, int size, int x, int y, alignment side, const char *text);
