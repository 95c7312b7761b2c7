/* Colours fragments. Values are interpolated, not colours, so that every colour is one of the bar's. */
#include "picture/paint.h"

enum { EDGE_GREY = 200, MISSING_GREY = 185 };

/* NaN where the corners that have no value weigh most. */
static double value_of(const fragment *part, const float *field)
{
    const float weights[3] = {1 - part->weights[0] - part->weights[1], part->weights[0], part->weights[1]};
    double sum = 0, known = 0;
    for (size_t i = 0; i < 3; i++)
        if (isfinite(field[part->nodes[i]]))
            sum += (double)weights[i] * field[part->nodes[i]], known += weights[i];
    return known > 0.5 ? sum / known : NAN;
}

/* How much of the fragment a line covers. Lines fade where they would crowd. */
static float isoline_share(const fragment *part, const vector *projected, const float *field, double value,
                           double step)
{
    const int32_t *nodes = part->nodes;
    const vector b = add_scaled(projected[nodes[1]], -1, projected[nodes[0]]),
                 c = add_scaled(projected[nodes[2]], -1, projected[nodes[0]]);
    const double to_b = field[nodes[1]] - field[nodes[0]], to_c = field[nodes[2]] - field[nodes[0]];
    const double slope =
        hypot(to_b * c.y - to_c * b.y, to_c * b.x - to_b * c.x) / fabsf(b.x * c.y - b.y * c.x);
    if (!(slope > 0))
        return 0;
    return (float)(fmax(0, 1.1 - fabs(remainder(value, step)) / slope) * fmin(1, step / slope / 8));
}

static colour colour_of(const fragment *part, const raster *seen, const colour_scale *scale,
                        const float *field)
{
    if (part->nodes[0] < 0)
        return grey(EDGE_GREY);
    const double value = value_of(part, field), place = (value - scale->low) / (scale->high - scale->low);
    colour made = grey(MISSING_GREY);
    float light = part->light / 255.0F;
    if (!isnan(value))
        made = scale->map[place <= 0 ? 0 : place >= 1 ? MAP_LENGTH - 1 : (int)(place * MAP_LENGTH)];
    if (!isnan(value) && scale->isoline_step > 0)
        light *= 1 - 0.55F * isoline_share(part, seen->projected, field, value, scale->isoline_step);
    for (size_t i = 0; i < 3; i++)
        made.channel[i] = made.channel[i] * light * (1 - part->gloss / 255.0F) + part->gloss;
    return made;
}

void paint_field(canvas *image, int left, int top, const raster *seen, const colour_scale *scale,
                 const float *field)
{
    for (size_t at = 0; at < seen->count;) {
        const int x = seen->fragments[at].x, y = seen->fragments[at].y;
        colour sum = grey(255);
        for (; at < seen->count && seen->fragments[at].x == x && seen->fragments[at].y == y; at++) {
            const colour own = colour_of(seen->fragments + at, seen, scale, field);
            for (size_t i = 0; i < 3; i++)
                sum.channel[i] +=
                    (own.channel[i] - 255) * seen->fragments[at].coverage * (1.0F / PIXEL_SAMPLES);
        }
        canvas_blend(image, left + x, top + y, sum, 1);
    }
}
