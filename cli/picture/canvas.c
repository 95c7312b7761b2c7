/* Pixels and rectangles. */
#include "picture/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 65535, MOST_PIXELS = 100000000 }; /* the first is GIF's limit */

outcome canvas_start(canvas *image, int width, int height)
{
    const size_t count = (size_t)width * (size_t)height;
    if (width > LONGEST_SIDE || height > LONGEST_SIDE || count > MOST_PIXELS)
        return FAIL(FAILURE, "the picture would be %d x %d pixels; give a smaller --size, or fewer panels",
                    width, height);
    free(image->pixels);
    image->width = width, image->height = height;
    image->pixels = malloc(3 * count);
    if (!image->pixels)
        return FAIL(FAILURE, "out of memory");
    memset(image->pixels, 255, 3 * count);
    return SUCCESS;
}

void canvas_free(canvas *image)
{
    free(image->pixels);
}

void canvas_blend(canvas *image, int x, int y, colour ink, float opacity)
{
    if (x < 0 || y < 0 || x >= image->width || y >= image->height)
        return;
    uint8_t *pixel = image->pixels + 3 * ((size_t)y * (size_t)image->width + (size_t)x);
    for (size_t i = 0; i < 3; i++)
        pixel[i] = (uint8_t)lrintf(pixel[i] + opacity * (ink.channel[i] - pixel[i]));
}

void canvas_fill(canvas *image, int left, int top, int width, int height, colour ink)
{
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            canvas_blend(image, x, y, ink, 1);
}
