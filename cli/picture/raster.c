/* A depth buffer with several samples in each pixel, filled a band of rows at a time to stay in cache. */
#include "picture/raster.h"

#include <stdlib.h>

enum { BAND_ROWS = 32, BAND_SAMPLES = BAND_ROWS * SIDE_SAMPLES };
enum { NOTHING = -1, EDGE = -2 };

typedef struct {
    float depth;
    int32_t owner; /* a triangle, or a node if there are none */
} sample;

typedef struct {
    const shape *body;
    const camera *eye;
    raster *seen;
    sample *samples; /* [BAND_SAMPLES][width] */
    int width, top;  /* in samples */
    int32_t lit;     /* the triangle whose `normals` these are */
    vector normals[3];
} band;

/* Samples `first` to `last` along one axis. */
typedef struct {
    int first, last;
} span;

static float centre_of(int index)
{
    return ((float)index + 0.5F) / SIDE_SAMPLES;
}

/* Those of the `count` samples from `start` on whose centres lie between two places, in pixels. */
static span samples_between(float low, float high, int start, int count)
{
    const int first = (int)ceilf(low * SIDE_SAMPLES - 0.5F), last = (int)floorf(high * SIDE_SAMPLES - 0.5F);
    return (span){first < start ? start : first, last < start + count ? last : start + count - 1};
}

static void offer(const band *rows, int x, int y, float depth, int32_t owner)
{
    sample *held = rows->samples + (size_t)(y - rows->top) * (size_t)rows->width + x;
    if (depth > held->depth)
        *held = (sample){depth, owner};
}

/* Unlike fminf() and fmaxf(), these are single instructions. */
static float lesser(float a, float b)
{
    return a < b ? a : b;
}

static float greater(float a, float b)
{
    return a > b ? a : b;
}

/* Where the edge from `a` down to `b` crosses a row. Both of its triangles get the same bits, so no sample
 * falls between them. */
static vector crossing(vector a, vector b, float y)
{
    return add_scaled(a, b.y > a.y ? (y - a.y) / (b.y - a.y) : 0, add_scaled(b, -1, a));
}

static void order_by_height(vector *upper, vector *lower)
{
    const vector first = *upper;
    if (first.y > lower->y)
        *upper = *lower, *lower = first;
}

static void draw_triangle(const band *rows, int32_t index)
{
    const int32_t *corners = rows->body->triangles[index];
    const vector *projected = rows->seen->projected;
    vector a = projected[corners[0]], b = projected[corners[1]], c = projected[corners[2]];
    if (greater(a.y, greater(b.y, c.y)) * SIDE_SAMPLES < (float)rows->top ||
        lesser(a.y, lesser(b.y, c.y)) * SIDE_SAMPLES > (float)(rows->top + BAND_SAMPLES))
        return;
    order_by_height(&a, &b), order_by_height(&b, &c), order_by_height(&a, &b);
    const span down = samples_between(a.y, c.y, rows->top, BAND_SAMPLES);
    for (int y = down.first; y <= down.last; y++) {
        const float height = centre_of(y);
        const vector from = crossing(a, c, height),
                     to = height < b.y ? crossing(a, b, height) : crossing(b, c, height);
        const span across = samples_between(lesser(from.x, to.x), greater(from.x, to.x), 0, rows->width);
        const float slope = (to.z - from.z) / (to.x - from.x);
        for (int x = across.first; x <= across.last; x++)
            offer(rows, x, y, from.z + slope * (centre_of(x) - from.x), index);
    }
}

/* A ball. */
static void draw_node(const band *rows, int32_t node)
{
    const vector at = rows->seen->projected[node];
    const float radius = rows->eye->node_radius;
    const span down = samples_between(at.y - radius, at.y + radius, rows->top, BAND_SAMPLES),
               across = samples_between(at.x - radius, at.x + radius, 0, rows->width);
    for (int y = down.first; y <= down.last; y++)
        for (int x = across.first; x <= across.last; x++) {
            const vector offset = {centre_of(x) - at.x, centre_of(y) - at.y, 0};
            if (dot(offset, offset) < radius * radius)
                offer(rows, x, y, at.z + sqrtf(radius * radius - dot(offset, offset)), node);
        }
}

/* Edges lie behind every node, so that they hide no value. */
static void draw_edge(const band *rows, const int32_t ends[2])
{
    const float half = greater(0.3F, rows->eye->node_radius / 16), behind = -1e9F;
    vector a = rows->seen->projected[ends[0]], b = rows->seen->projected[ends[1]];
    order_by_height(&a, &b);
    const span down = samples_between(a.y - half, b.y + half, rows->top, BAND_SAMPLES);
    for (int y = down.first; y <= down.last; y++) {
        const float from = centre_of(y) - half <= a.y ? a.x : crossing(a, b, centre_of(y) - half).x,
                    to = centre_of(y) + half >= b.y ? b.x : crossing(a, b, centre_of(y) + half).x;
        const span across =
            samples_between(lesser(from, to) - half, greater(from, to) + half, 0, rows->width);
        for (int x = across.first; x <= across.last; x++)
            offer(rows, x, y, behind, EDGE);
    }
}

/* A lamp above the viewer's left shoulder, and a faint highlight. The normal is in the camera's axes. */
static void light(fragment *part, vector normal)
{
    const vector lamp = {-0.36F, 0.48F, 0.8F}, halfway = {-0.19F, 0.253F, 0.9486F};
    float shine = greater(0, dot(normal, halfway));
    for (int i = 0; i < 5; i++)
        shine *= shine;
    part->light =
        (uint8_t)(255 * lesser(1, 0.52F + 0.4F * greater(0, dot(normal, lamp)) + 0.17F * fabsf(normal.z)));
    part->gloss = (uint8_t)(255 * 0.1F * shine);
}

static void describe_triangle(band *rows, int32_t index, float x, float y, fragment *part)
{
    const int32_t *corners = rows->body->triangles[index];
    const vector *projected = rows->seen->projected, a = projected[corners[0]],
                 b = add_scaled(projected[corners[1]], -1, a), c = add_scaled(projected[corners[2]], -1, a);
    const float area = b.x * c.y - b.y * c.x;
    part->weights[0] = lesser(greater(((x - a.x) * c.y - (y - a.y) * c.x) / area, 0), 1);
    part->weights[1] = lesser(greater(((y - a.y) * b.x - (x - a.x) * b.y) / area, 0), 1 - part->weights[0]);
    if (rows->lit != index)
        shape_corner_normals(rows->body, (size_t)(rows->lit = index), rows->normals);
    const float side = copysignf(1, dot(rows->body->normals[index], rows->eye->axes[2])),
                weights[3] = {1 - part->weights[0] - part->weights[1], part->weights[0], part->weights[1]};
    vector normal = {0};
    for (size_t i = 0; i < 3; i++) {
        part->nodes[i] = corners[i];
        normal = add_scaled(normal, side * weights[i], rows->normals[i]);
    }
    light(part, transform(rows->eye->axes, unit(normal)));
}

static void describe_node(const band *rows, int32_t node, float x, float y, fragment *part)
{
    const vector at = rows->seen->projected[node];
    part->nodes[0] = part->nodes[1] = part->nodes[2] = node;
    light(part, unit((vector){x - at.x, at.y - y, 1.2F * rows->eye->node_radius}));
}

/* Makes one fragment of the samples that have the same owner, at their centroid. */
static void resolve_pixel(band *rows, int column, int row)
{
    int32_t owners[PIXEL_SAMPLES];
    const sample *first = rows->samples + (size_t)(row * SIDE_SAMPLES - rows->top) * (size_t)rows->width;
    for (int i = 0; i < PIXEL_SAMPLES; i++)
        owners[i] = first[i / SIDE_SAMPLES * rows->width + column * SIDE_SAMPLES + i % SIDE_SAMPLES].owner;
    for (int i = 0; i < PIXEL_SAMPLES; i++) {
        const int32_t owner = owners[i];
        if (owner == NOTHING)
            continue;
        fragment *part = rows->seen->fragments + rows->seen->count++;
        *part = (fragment){(uint16_t)column, (uint16_t)row, .nodes = {-1}};
        float x = 0, y = 0;
        for (int j = i; j < PIXEL_SAMPLES; j++)
            if (owners[j] == owner) {
                x += centre_of(j % SIDE_SAMPLES), y += centre_of(j / SIDE_SAMPLES);
                part->coverage++;
                owners[j] = NOTHING;
            }
        x = (float)column + x / part->coverage, y = (float)row + y / part->coverage;
        if (rows->body->triangle_count)
            describe_triangle(rows, owner, x, y, part);
        else if (owner != EDGE)
            describe_node(rows, owner, x, y, part);
    }
}

static outcome reserve_fragments(raster *seen, size_t more)
{
    if (seen->count + more <= seen->capacity)
        return SUCCESS;
    fragment *larger = reallocarray(seen->fragments, 2 * (seen->count + more), sizeof *larger);
    if (!larger)
        return FAIL(FAILURE, "out of memory");
    seen->fragments = larger;
    seen->capacity = 2 * (seen->count + more);
    return SUCCESS;
}

static outcome fill_band(band *rows, int first_row)
{
    const shape *body = rows->body;
    rows->top = first_row * SIDE_SAMPLES;
    for (size_t i = 0; i < BAND_SAMPLES * (size_t)rows->width; i++)
        rows->samples[i] = (sample){-INFINITY, NOTHING};
    for (size_t i = 0; i < body->triangle_count; i++)
        draw_triangle(rows, (int32_t)i);
    for (size_t i = 0; i < body->edge_count; i++)
        draw_edge(rows, body->edges[i]);
    for (size_t i = 0; body->triangle_count == 0 && i < body->node_count; i++)
        draw_node(rows, (int32_t)i);
    TRY(reserve_fragments(rows->seen, BAND_SAMPLES * (size_t)rows->width));
    for (int row = first_row; row < first_row + BAND_ROWS && row < rows->eye->height; row++)
        for (int column = 0; column < rows->eye->width; column++)
            resolve_pixel(rows, column, row);
    return SUCCESS;
}

outcome raster_find(raster *seen, const shape *body, const camera *eye)
{
    if (!seen->projected && !(seen->projected = calloc(body->node_count, sizeof *seen->projected)))
        return FAIL(FAILURE, "out of memory");
    for (size_t node = 0; node < body->node_count; node++)
        seen->projected[node] = camera_project(eye, body->points[node]);
    seen->count = 0;
    band rows = {body, eye, seen, .width = eye->width * SIDE_SAMPLES, .lit = NOTHING};
    rows.samples = calloc(BAND_SAMPLES * (size_t)rows.width, sizeof *rows.samples);
    outcome result = rows.samples ? SUCCESS : FAIL(FAILURE, "out of memory");
    for (int row = 0; result == SUCCESS && row < eye->height; row += BAND_ROWS)
        result = fill_band(&rows, row);
    free(rows.samples);
    return result;
}

void raster_free(raster *seen)
{
    free(seen->fragments);
    free(seen->projected);
}
