/* Turns frames and spectra into the fields and labels of figures. */
#include "picture/subjects.h"

#include "files.h"
#include "frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

timeline forecast_timeline(const tkgcn_series *series, double step)
{
    const bool agrees = is_same_step(tkgcn_series_time_step(series), step);
    return (timeline){step, step, agrees ? tkgcn_series_time_unit(series) : ""};
}

void label_quantity(label text, const char *name, const char *unit)
{
    snprintf(text, LABEL_SIZE, *name && *unit ? "%s (%s)" : "%s%s", name, unit);
}

/* Series count dates in seconds from 1970. */
void label_time(label text, timeline times, size_t frame)
{
    const double time = times.start + (double)frame * times.step;
    struct tm date;
    if (times.start > 1e8 && time < 1e11 && strcmp(times.unit, "s") == 0 && times.step >= 1 &&
        gmtime_r(&(time_t){llround(time)}, &date))
        strftime(text, LABEL_SIZE, times.step < 60 ? "%F %T" : times.step < 86400 ? "%F %R" : "%F", &date);
    else
        snprintf(text, LABEL_SIZE, "t = %.7g%s%s", time, *times.unit ? " " : "", times.unit);
}

size_t usual_steps(size_t horizon, size_t steps[USUAL_COLUMNS])
{
    static const size_t of_300[USUAL_COLUMNS] = {0, 10, 50, 70, 100, 200, 250, 300};
    size_t count = 0;
    for (; count < USUAL_COLUMNS && count < horizon; count++) {
        const size_t wish = of_300[count] * horizon / 300, least = count ? steps[count - 1] + 1 : 0;
        steps[count] = wish > least ? wish - 1 : least;
    }
    return count;
}

void copy_strided(float *to, const float *from, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i * stride];
}

/* As in the scores of beats, a node that starts excited must first fall into the lowest quarter. Until a node
 * has a time, its place in the map tells whether it is ready. */
void find_activation(float *map, const float *frames, size_t frame_count, size_t node_count, extent levels,
                     timeline times)
{
    const double middle = (levels.low + levels.high) / 2, recovered = (levels.low + middle) / 2;
    const float ready = INFINITY;
    for (size_t node = 0; node < node_count; node++)
        map[node] = frames[node] < middle ? ready : NAN;
    for (size_t frame = 1; frame < frame_count; frame++)
        for (size_t node = 0; node < node_count; node++) {
            const double now = frames[frame * node_count + node],
                         before = frames[(frame - 1) * node_count + node];
            if (isnan(map[node]) && now < recovered)
                map[node] = ready;
            else if (map[node] == ready && now >= middle)
                map[node] =
                    (float)(times.start + times.step * ((double)frame - (now - middle) / (now - before)));
        }
    for (size_t node = 0; node < node_count; node++)
        map[node] = map[node] == ready ? NAN : map[node];
}

static size_t count_above(const float *values, size_t count, double level)
{
    size_t above = 0;
    for (size_t i = 0; i < count; i++)
        above += values[i] > level;
    return above;
}

/* The bar leaves out the latest 2% of the nodes, which would take most of it if they missed a beat. */
void finish_activation(figure *grid, timeline times)
{
    extent shown = extend(NO_EXTENT, grid->fields, grid->node_count);
    const size_t spared = count_above(grid->fields, grid->node_count, -INFINITY) / 50;
    double too_low = shown.low;
    for (int i = 0; i < 12 && spared; i++) {
        const double middle = (too_low + shown.high) / 2;
        *(count_above(grid->fields, grid->node_count, middle) > spared ? &too_low : &shown.high) = middle;
    }
    figure_choose_colours(grid, MAP_TIME, shown);
    label_quantity(grid->bar_label, "t", times.unit);
}

static outcome fill_modes(figure *grid, const tkgcn_spectrum *spectrum, float *decoded, size_t channel_count,
                          size_t channel)
{
    const size_t nodes = grid->node_count, length = nodes * channel_count;
    double frequencies[MOST_PANELS];
    CHECK(tkgcn_spectrum_get(spectrum, TKGCN_MODE_FREQUENCY, frequencies, grid->columns));
    CHECK(tkgcn_spectrum_decode(spectrum, decoded, 2 * grid->columns * length));
    for (size_t mode = 0; mode < grid->columns; mode++) {
        const float *a = decoded + 2 * mode * length + channel, *b = a + length;
        float largest = 1e-30F;
        for (size_t at = 0; at < length; at += channel_count)
            largest = fmaxf(largest, hypotf(a[at], b[at]));
        for (size_t node = 0; node < nodes; node++) {
            figure_field(grid, 0, mode)[node] = a[node * channel_count] / largest;
            figure_field(grid, 1, mode)[node] = b[node * channel_count] / largest;
        }
        snprintf(grid->column_labels[mode], LABEL_SIZE,
                 frequencies[mode] > 0 ? "period %.4g" : "no oscillation", 1 / frequencies[mode]);
    }
    return SUCCESS;
}

outcome show_modes(figure *grid, const tkgcn_model *model, const tkgcn_spectrum *spectrum, size_t count,
                   size_t channel)
{
    const size_t all = tkgcn_spectrum_mode_count(spectrum), channel_count = tkgcn_model_channel_count(model);
    TRY(figure_start(grid, 2, count < all ? count : all, tkgcn_model_node_count(model)));
    snprintf(grid->row_labels[0], LABEL_SIZE, "real");
    snprintf(grid->row_labels[1], LABEL_SIZE, "imaginary");
    figure_choose_colours(grid, MAP_SIGNED, (extent){-1, 1});
    float *decoded = NULL;
    TRY(allocate_frames(2 * grid->columns, grid->node_count * channel_count, &decoded));
    const outcome result = fill_modes(grid, spectrum, decoded, channel_count, channel);
    free(decoded);
    return result;
}
