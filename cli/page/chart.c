/* Axes, legends, lines and boxes. */
#include "page/chart.h"

#include "page/markup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEFT = 84,
    RIGHT = 16,
    BOTTOM = 46,
    LEGEND_ROW = 20,
    LETTER_WIDTH = 8, /* a generous mean, as the browser chooses the font */
    MOST_POINTS = 2000,
};

typedef struct {
    FILE *page;
    const chart *plot;
    extent x, y; /* y in decades, if it is logarithmic */
    int top, bottom;
    bool logarithmic;
} frame;

static double across(const frame *axes, double x)
{
    return LEFT + (x - axes->x.low) / (axes->x.high - axes->x.low) * (axes->plot->width - LEFT - RIGHT);
}

static double height_of(const frame *axes, double level)
{
    return axes->bottom -
           fmax(0, (level - axes->y.low) / (axes->y.high - axes->y.low)) * (axes->bottom - axes->top);
}

static double down(const frame *axes, double y)
{
    return height_of(axes, axes->logarithmic ? log10(y) : y);
}

static void write_ink(FILE *page, const char *attribute, colour ink)
{
    fprintf(page, " %s=\"#%02lx%02lx%02lx\"", attribute, lrintf(ink.channel[0]), lrintf(ink.channel[1]),
            lrintf(ink.channel[2]));
}

static void write_label(const frame *axes, double x, double y, const char *anchor, const char *text)
{
    fprintf(axes->page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x, y + 4.5, anchor);
    write_between(axes->page, ">", text, "</text>\n");
}

/* Returns its height. Without a page, it only measures. */
static int write_legend(const frame *axes, FILE *page)
{
    int x = LEFT, y = LEGEND_ROW / 2;
    for (const curve *each = axes->plot->curves; each < axes->plot->curves + axes->plot->curve_count;
         each++) {
        const int width = 40 + LETTER_WIDTH * (int)strlen(each->name);
        if (x > LEFT && x + width > axes->plot->width)
            x = LEFT, y += LEGEND_ROW;
        if (page) {
            fprintf(page, "<path d=\"M%d %dh18\" stroke-width=\"4\"", x, y);
            write_ink(page, "stroke", each->ink);
            fputs("/>", page);
            write_label(axes, x + 24, y, "start", each->name);
        }
        x += width;
    }
    return y + LEGEND_ROW;
}

static extent levels_of(const chart *plot, bool logarithmic)
{
    extent y = NO_EXTENT;
    for (const curve *each = plot->curves; each < plot->curves + plot->curve_count; each++)
        for (size_t i = 0; i < each->count; i++) {
            const double level = logarithmic ? log10(each->y[i]) : each->y[i];
            if (isfinite(level))
                y = (extent){fmin(y.low, level), fmax(y.high, level)};
        }
    return y;
}

/* Widens the range of the values to round ends, and returns the step between ticks. */
static double choose_y(frame *axes)
{
    extent y = levels_of(axes->plot, true);
    axes->logarithmic = axes->plot->logarithmic && y.high - y.low > 1.3;
    y = levels_of(axes->plot, axes->logarithmic);
    if (y.low >= y.high)
        y = y.low > y.high ? (extent){0, 1}
                           : (extent){y.low - fmax(1, fabs(y.low)), y.low + fmax(1, fabs(y.low))};
    const double step = axes->logarithmic ? fmax(1, round_step(y.high - y.low, 10))
                                          : round_step(y.high - y.low, 6),
                 grain = axes->logarithmic ? 1 : step / 4;
    axes->y = (extent){grain * floor(y.low / grain), grain * ceil(y.high / grain)};
    return step;
}

static void write_y_axis(const frame *axes, double step)
{
    const ticks marks = ticks_between(axes->y.low, axes->y.high, step);
    for (int i = 0; i < marks.count; i++) {
        const double y = height_of(axes, marks.values[i]);
        fprintf(axes->page, "<path d=\"M%d %.1fH%d\" stroke=\"#e4e4e4\"/>", LEFT, y,
                axes->plot->width - RIGHT);
        if (axes->logarithmic)
            fprintf(axes->page,
                    "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">10<tspan dy=\"-6\" "
                    "font-size=\"10\">%s%.0f</tspan></text>\n",
                    LEFT - 7, y + 5, marks.values[i] < 0 ? "&#8722;" : "", fabs(marks.values[i]));
        else
            write_label(axes, LEFT - 7, y, "end", marks.labels[i]);
    }
    fprintf(axes->page, "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\"",
            (axes->top + axes->bottom) / 2);
    write_between(axes->page, ">", axes->plot->y_label, "</text>\n");
}

static frame start_chart(FILE *page, const chart *plot, extent x)
{
    frame axes = {page, plot, .x = x};
    axes.top = write_legend(&axes, NULL);
    axes.bottom = axes.top + plot->height;
    fprintf(page, "<svg role=\"img\" width=\"%d\" viewBox=\"0 0 %d %d\" font-size=\"13\" fill=\"#222\"",
            plot->width, plot->width, axes.bottom + BOTTOM);
    write_between(page, " aria-label=\"", plot->y_label, "\">\n");
    write_legend(&axes, page);
    write_y_axis(&axes, choose_y(&axes));
    fprintf(page, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#444\"/>\n", LEFT, axes.top, axes.bottom,
            plot->width - RIGHT);
    write_label(&axes, (LEFT + plot->width - RIGHT) / 2.0, axes.bottom + BOTTOM - 11, "middle",
                plot->x_label);
    return axes;
}

/* Each piece starts with a line of no length, so that a lone point shows. */
static void write_curve(const frame *axes, const curve *line)
{
    bool joined = false;
    fprintf(axes->page,
            "<path fill=\"none\" stroke-width=\"%g\" stroke-linejoin=\"round\" stroke-linecap=\"round\"",
            line->is_broad ? 6 : 1.7);
    write_ink(axes->page, "stroke", line->ink);
    fputs(" d=\"", axes->page);
    for (size_t i = 0; i < line->count; i += line->count / MOST_POINTS + 1) {
        const bool known = isfinite(line->x[i]) && isfinite(line->y[i]);
        if (known)
            fprintf(axes->page, joined ? "L%.1f %.1f" : "M%.1f %.1fh0", across(axes, line->x[i]),
                    down(axes, line->y[i]));
        joined = known;
    }
    fputs("\"/>\n", axes->page);
}

void write_lines(FILE *page, const chart *plot)
{
    extent x = {0, 0};
    for (const curve *each = plot->curves; each < plot->curves + plot->curve_count; each++)
        for (size_t i = 0; i < each->count; i++)
            x.high = isfinite(each->x[i]) ? fmax(x.high, each->x[i]) : x.high;
    x.high = x.high > 0 ? x.high : 1;
    const frame axes = start_chart(page, plot, x);
    const ticks marks = ticks_between(0, x.high, round_step(x.high, plot->width > 600 ? 12 : 6));
    for (int i = 0; i < marks.count; i++) {
        fprintf(page, "<path d=\"M%.1f %dv4\" stroke=\"#444\"/>", across(&axes, marks.values[i]),
                axes.bottom);
        write_label(&axes, across(&axes, marks.values[i]), axes.bottom + 15, "middle", marks.labels[i]);
    }
    for (size_t i = plot->curve_count; i-- > 0;) /* the first lies on top */
        write_curve(&axes, plot->curves + i);
    fputs("</svg>\n", page);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    const double place = share * (double)(count - 1), below = sorted[(size_t)place];
    return below + (place - floor(place)) * (sorted[(size_t)ceil(place)] - below);
}

/* The box spans the quartiles, and the whiskers all the values. */
static void write_box(const frame *axes, const curve *of, const double *sorted, size_t count, double x,
                      double half)
{
    double values[5], y[5];
    for (size_t i = 0; i < 5; i++)
        y[i] = down(axes, values[i] = quantile(sorted, count, (double)i / 4));
    fputs("<path fill-opacity=\"0.3\" stroke-width=\"1.5\"", axes->page);
    write_ink(axes->page, "stroke", of->ink);
    write_ink(axes->page, "fill", of->ink);
    fprintf(axes->page, " d=\"M%.1f %.1fh%.1fV%.1fH%.1fz", x - half, y[1], 2 * half, y[3], x - half);
    fprintf(axes->page, "M%.1f %.1fh%.1f", x - half, y[2], 2 * half);
    for (size_t end = 0; end < 2; end++)
        fprintf(axes->page, "M%.1f %.1fV%.1fm%.1f 0h%.1f", x, y[1 + 2 * end], y[4 * end], -half / 2, half);
    write_between(axes->page, "\"><title>", of->name, "");
    fprintf(axes->page, ": median %.3e, quartiles %.3e and %.3e</title></path>\n", values[2], values[1],
            values[3]);
}

outcome write_boxes(FILE *page, const chart *plot, const size_t *starts, const label *names,
                    size_t group_count)
{
    double *sorted = calloc(starts[group_count], sizeof *sorted);
    if (!sorted)
        return FAIL(FAILURE, "out of memory");
    const frame axes = start_chart(page, plot, (extent){0, (double)group_count});
    const double pitch = fmin(64, (across(&axes, 1) - LEFT) / ((double)plot->curve_count + 1.5));
    for (size_t group = 0; group < group_count; group++) {
        const double middle = across(&axes, (double)group + 0.5);
        write_label(&axes, middle, axes.bottom + 15, "middle", names[group]);
        for (size_t i = 0; i < plot->curve_count; i++) {
            size_t count = 0;
            for (size_t at = starts[group]; at < starts[group + 1]; at++)
                if (isfinite(plot->curves[i].y[at]))
                    sorted[count++] = plot->curves[i].y[at];
            qsort(sorted, count, sizeof *sorted, compare_numbers);
            if (count)
                write_box(&axes, plot->curves + i, sorted, count,
                          middle + pitch * ((double)i - (double)(plot->curve_count - 1) / 2), 0.36 * pitch);
        }
    }
    fputs("</svg>\n", page);
    free(sorted);
    return SUCCESS;
}
