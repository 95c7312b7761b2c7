/* Colour maps and the colours of curves, computed in the perceptual space Oklab. */
#pragma once

#include <stddef.h>

/* sRGB, from 0 to 255. */
typedef struct {
    float channel[3];
} colour;

/* Lightness rises evenly along the first two, and towards the middle of the third. */
typedef enum { MAP_LEVEL, MAP_TIME, MAP_SIGNED } map_kind;

enum { MAP_LENGTH = 256 };

static inline colour grey(float level)
{
    return (colour){{level, level, level}};
}

void fill_map(map_kind kind, colour map[MAP_LENGTH]);

/* Neighbours differ in lightness as well as hue, so that they can be told apart in grey. */
colour curve_colour(size_t index);
