/* Lays out panels, labels and the colour bar. */
#include "picture/figure.h"

#include <stdlib.h>

/* In pixels. */
typedef struct {
    int text, gap;               /* the size of a label, and the space between things */
    int left, top;               /* of the grid */
    int cell_width, cell_height; /* a panel with its gap */
    int bar_left, bar_top, bar_height;
    int width, height;
    ticks marks;
} layout;

extent extend(extent so_far, const float *values, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (isfinite(values[i])) {
            so_far.low = values[i] < so_far.low ? values[i] : so_far.low;
            so_far.high = values[i] > so_far.high ? values[i] : so_far.high;
        }
    return so_far;
}

outcome figure_start(figure *grid, size_t rows, size_t columns, size_t node_count)
{
    if (rows > MOST_PANELS || columns > MOST_PANELS)
        return FAIL(MISUSE, "a picture has at most %d rows and columns, but this would have %zu x %zu",
                    MOST_PANELS, rows, columns);
    free(grid->fields);
    *grid = (figure){rows, columns, node_count, .fields = calloc(rows * columns, node_count * sizeof(float))};
    return grid->fields ? SUCCESS : FAIL(FAILURE, "out of memory");
}

void figure_free(figure *grid)
{
    free(grid->fields);
}

float *figure_field(const figure *grid, size_t row, size_t column)
{
    return grid->fields + (row * grid->columns + column) * grid->node_count;
}

/* The ends are rounded a little, so that 0.998 has a tick at 1. */
void figure_choose_colours(figure *grid, map_kind kind, extent values)
{
    if (values.low > values.high)
        values = (extent){0, 0};
    const double size = fmax(-values.low, values.high);
    if (kind == MAP_SIGNED)
        values = (extent){-size, size};
    if (values.low == values.high)
        values = (extent){values.low - fmax(1, size / 100), values.high + fmax(1, size / 100)};
    const double grain = round_step(values.high - values.low, 100);
    grid->scale.isoline_step = kind == MAP_TIME;
    figure_set_range(grid, (extent){grain * round(values.low / grain), grain * round(values.high / grain)});
    fill_map(kind, grid->scale.map);
}

void figure_set_range(figure *grid, extent ends)
{
    grid->scale.low = ends.low;
    grid->scale.high = ends.high;
    if (grid->scale.isoline_step > 0)
        grid->scale.isoline_step = round_step(ends.high - ends.low, 20);
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int widest(const scene *stage, int size, const label *labels, size_t count)
{
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width = larger(width, text_width(&stage->font, size, labels[i]));
    return width;
}

static layout lay_out(const figure *grid, const scene *stage)
{
    const camera *eye = &stage->eye;
    const int size = larger(eye->width, eye->height), rows = (int)grid->rows, columns = (int)grid->columns;
    layout page = {.text = larger(12, (int)(size * pow(larger(rows, columns), 0.72) / 38))};
    page.gap = page.text * 2 / 3;
    const int names = widest(stage, page.text, grid->row_labels, grid->rows),
              headings = widest(stage, page.text, grid->column_labels, grid->columns);
    page.cell_width = larger(eye->width, headings) + page.gap;
    page.cell_height = larger(eye->height, page.text) + page.gap;
    page.left = page.gap + (names ? names + page.gap / 2 : 0);
    page.top = page.gap + (grid->title ? 2 * page.text : 0) + (headings ? 3 * page.text / 2 : 0);

    const int grid_height = rows * page.cell_height;
    page.bar_height = (int)fmax(5 * page.text, fmin(16 * page.text, grid_height - 5 * page.text));
    page.bar_left = page.left + columns * page.cell_width + page.text;
    page.bar_top = page.top + larger((grid_height - page.bar_height) / 2, 5 * page.text / 2);
    const colour_scale *scale = &grid->scale;
    page.marks =
        ticks_between(scale->low, scale->high,
                      round_step(scale->high - scale->low, larger(5, page.bar_height / page.text / 2)));
    const int numbers = widest(stage, page.text, (const label *)page.marks.labels, (size_t)page.marks.count);
    page.width = page.bar_left + page.gap +
                 larger(3 * page.text / 2 + numbers, text_width(&stage->font, page.text, grid->bar_label));
    if (grid->title)
        page.width =
            larger(page.width, text_width(&stage->font, page.text * 6 / 5, grid->title) + 2 * page.gap);
    page.height = larger(page.top + grid_height, page.bar_top + page.bar_height + page.text) + page.gap / 2 +
                  (grid->caption ? 2 * page.text : 0);
    return page;
}

/* A point at an end of the bar says that values lie beyond it. `direction` is -1 for up. */
static void draw_point(canvas *image, const layout *page, int base, int direction, colour ink)
{
    const float half = (float)page->text / 2;
    for (int row = 0; row < page->text; row++)
        for (int x = 0; x < page->text; x++) {
            const float inside = half - 0.65F * (float)row - fabsf((float)x + 0.5F - half);
            canvas_blend(image, page->bar_left + x, base + direction * row, ink, fminf(1, fmaxf(0, inside)));
        }
}

static void draw_bar(canvas *image, const layout *page, const figure *grid, const typeface *font)
{
    const colour_scale *scale = &grid->scale;
    const double span = scale->high - scale->low;
    const int bottom = page->bar_top + page->bar_height - 1, right = page->bar_left + page->text,
              line = 1 + page->text / 28;
    for (int row = 0; row < page->bar_height; row++)
        canvas_fill(image, page->bar_left, bottom - row, page->text, 1,
                    scale->map[row * (MAP_LENGTH - 1) / (page->bar_height - 1)]);
    const extent values = extend(NO_EXTENT, grid->fields, grid->rows * grid->columns * grid->node_count);
    if (values.high > scale->high + span / 50)
        draw_point(image, page, page->bar_top - 1, -1, scale->map[MAP_LENGTH - 1]);
    if (values.low < scale->low - span / 50)
        draw_point(image, page, bottom + 1, 1, scale->map[0]);
    for (int i = 0; i < page->marks.count; i++) {
        const int y =
            bottom - (int)lrint((page->marks.values[i] - scale->low) / span * (page->bar_height - 1));
        canvas_fill(image, right, y, page->text / 4, line, grey(60));
        text_draw(image, font, page->text, right + page->text / 2, y, ALIGN_LEFT, page->marks.labels[i]);
    }
    text_draw(image, font, page->text, page->bar_left, page->bar_top - 5 * page->text / 3, ALIGN_LEFT,
              grid->bar_label);
}

outcome figure_draw(const figure *grid, const scene *stage, canvas *image)
{
    const layout page = lay_out(grid, stage);
    const typeface *font = &stage->font;
    TRY(canvas_start(image, page.width, page.height));
    if (grid->title)
        text_draw(image, font, page.text * 6 / 5, page.width / 2, page.gap + page.text * 3 / 5, ALIGN_CENTRE,
                  grid->title);
    for (size_t row = 0; row < grid->rows; row++) {
        const int y = page.top + (int)row * page.cell_height + page.cell_height / 2;
        text_draw(image, font, page.text, page.left - page.gap / 2, y, ALIGN_RIGHT, grid->row_labels[row]);
        for (size_t column = 0; column < grid->columns; column++) {
            const int x = page.left + (int)column * page.cell_width + page.cell_width / 2;
            if (row == 0)
                text_draw(image, font, page.text, x, page.top - page.text * 3 / 4, ALIGN_CENTRE,
                          grid->column_labels[column]);
            paint_field(image, x - stage->eye.width / 2, y - stage->eye.height / 2, &stage->seen,
                        &grid->scale, figure_field(grid, row, column));
        }
    }
    if (grid->caption)
        text_draw(image, font, page.text, page.left + page.gap / 2, page.height - page.text * 5 / 4,
                  ALIGN_LEFT, grid->caption);
    draw_bar(image, &page, grid, font);
    return SUCCESS;
}
