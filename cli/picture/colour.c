/* Paths through Oklab, and their conversion to sRGB. */
#include "picture/colour.h"

#include <math.h>
#include <stdbool.h>

/* Oklab is defined by these two matrices, with a cube between them. Returns false outside sRGB. */
static bool to_linear(double lightness, double chroma, double hue, double linear[3])
{
    static const double to_cones[3][2] = {
        {0.3963377774, 0.2158037573}, {-0.1055613458, -0.0638541728}, {-0.0894841775, -1.2914855480}};
    static const double to_primaries[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                              {-1.2684380046, 2.6097574011, -0.3413193965},
                                              {-0.0041960863, -0.7034186147, 1.7076147010}};
    const double a = chroma * cos(hue * M_PI / 180), b = chroma * sin(hue * M_PI / 180);
    bool inside = true;
    for (size_t i = 0; i < 3; i++) {
        linear[i] = 0;
        for (size_t cone = 0; cone < 3; cone++)
            linear[i] +=
                to_primaries[i][cone] * pow(lightness + to_cones[cone][0] * a + to_cones[cone][1] * b, 3);
        inside &= linear[i] >= 0 && linear[i] <= 1;
    }
    return inside;
}

/* A colour that sRGB lacks gives up chroma, and keeps its lightness and hue. */
static colour from_oklab(double lightness, double chroma, double hue)
{
    double linear[3];
    while (!to_linear(lightness, chroma, hue, linear))
        chroma *= 0.99;
    colour made;
    for (size_t i = 0; i < 3; i++)
        made.channel[i] = (float)(255 * (linear[i] <= 0.0031308 ? 12.92 * linear[i]
                                                                : 1.055 * pow(linear[i], 1 / 2.4) - 0.055));
    return made;
}

/* `at` runs from 0 to 1. No map starts so dark that shading would not show. */
static colour along(map_kind kind, double at)
{
    const double away = fabs(2 * at - 1);
    if (kind == MAP_LEVEL)
        return from_oklab(0.44 + 0.48 * at, 0.14 + 0.035 * sin(M_PI * at), 268 + 192 * at);
    if (kind == MAP_TIME)
        return from_oklab(0.93 - 0.53 * at, 0.10 + 0.05 * away * away, 100 + 200 * at);
    return from_oklab(0.96 - 0.50 * away, 0.16 * away, at < 0.5 ? 245 + 15 * away : 45 - 20 * away);
}

void fill_map(map_kind kind, colour map[MAP_LENGTH])
{
    for (size_t i = 0; i < MAP_LENGTH; i++)
        map[i] = along(kind, (double)i / (MAP_LENGTH - 1));
}

colour curve_colour(size_t index)
{
    static const double lightness[] = {0.55, 0.50, 0.70, 0.76, 0.62, 0.76, 0.45, 0.78},
                        hue[] = {25, 258, 160, 75, 315, 225, 130, 355};
    const size_t count = sizeof hue / sizeof *hue, round = index / count;
    return from_oklab(lightness[index % count], 0.17, hue[index % count] + 23 * (double)round);
}
