/* The series handle. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/number.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static tkgcn_status open_file(const char *path, const char *field, tkgcn_series *series)
{
    TK_TRY(tk_file_format_find(path, TK_READ_SERIES, &series->format));
    series->path = tk_keep_text(&series->arena, path);
    series->field = field && series->format->has_fields ? tk_keep_text(&series->arena, field) : NULL;
    if (series->arena.failed)
        return TKGCN_ERROR_MEMORY;
    struct stat about;
    series->file =
        open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block before its refusal */
    if (series->file < 0 || fstat(series->file, &about) != 0)
        return TK_FAIL(TKGCN_ERROR_IO, "cannot open %s: %m", path);
    if (!S_ISREG(about.st_mode))
        return TK_FAIL(TKGCN_ERROR_IO, "cannot read %s: a series must be a regular file", path);
    series->file_size = (size_t)about.st_size;
    TK_TRY(tk_name_file(series->format->open_series(series), path));
    tk_clean_text(series->labels.unit);
    tk_clean_text(series->labels.time_unit);
    return TKGCN_OK;
}

tkgcn_status tkgcn_series_open(const char *path, tkgcn_series **series)
{
    return tkgcn_series_open_with(path, NULL, TKGCN_CSV_HEADER_AUTO, series);
}

tkgcn_status tkgcn_series_open_with(const char *path, const char *field, tkgcn_csv_header header,
                                    tkgcn_series **series)
{
    TK_REQUIRE(series);
    *series = NULL;
    TK_REQUIRE(path);
    TK_FLOAT_SCOPE;
    if (header < TKGCN_CSV_HEADER_AUTO || header > TKGCN_CSV_HEADER_NO)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is no value of tkgcn_csv_header", (int)header);
    tkgcn_series *opened =
        tk_duplicate(&(tkgcn_series){.file = -1, .header = header, .shape = {1, 1, 1}}, 1, sizeof *opened);
    tkgcn_status status = opened ? open_file(path, field, opened) : TKGCN_ERROR_MEMORY;
    if (status == TKGCN_OK)
        *series = opened;
    else
        tkgcn_series_release(opened);
    return status;
}

void tkgcn_series_release(tkgcn_series *series)
{
    if (!series)
        return;
    if (series->file >= 0)
        close(series->file);
    tk_arena_free(&series->arena);
    tk_free(series);
}

size_t tkgcn_series_frame_count(const tkgcn_series *series)
{
    return series ? series->shape[0] : 0;
}

size_t tkgcn_series_node_count(const tkgcn_series *series)
{
    return series ? series->shape[1] : 0;
}

size_t tkgcn_series_channel_count(const tkgcn_series *series)
{
    return series ? series->shape[2] : 0;
}

size_t tkgcn_series_rank(const tkgcn_series *series)
{
    return series ? series->rank : 0;
}

double tkgcn_series_time_step(const tkgcn_series *series)
{
    return series ? series->labels.time_step : 0;
}

double tkgcn_series_start_time(const tkgcn_series *series)
{
    return series ? series->labels.start_time : 0;
}

const char *tkgcn_series_time_unit(const tkgcn_series *series)
{
    return series ? series->labels.time_unit : "";
}

const char *tkgcn_series_unit(const tkgcn_series *series)
{
    return series ? series->labels.unit : "";
}

const char *tkgcn_series_field(const tkgcn_series *series)
{
    return series && series->field ? series->field : "";
}

const char *tkgcn_series_notice(const tkgcn_series *series, size_t index)
{
    return series && index < series->notices.count ? series->notices.texts[index] : NULL;
}

tkgcn_status tk_series_take_times(tkgcn_series *series, const double *times)
{
    const double slack = 0.01; /* of a step, for times that were rounded when they were printed */
    size_t last = series->shape[0] - 1;
    double step = last > 0 ? (times[last] - times[0]) / (double)last : 0;
    if (step < 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the times run backwards; sort the frames, oldest first");
    series->labels.start_time = times[0];
    for (size_t frame = 1; frame <= last; frame++)
        if (!(fabs(times[frame] - times[frame - 1] - (times[1] - times[0])) <= slack * step) ||
            !isfinite(step)) {
            tk_notice(
                &series->notices,
                "the frames are not evenly spaced, which a model assumes: frame 1 comes after a step of "
                "%g, and frame %zu after one of %g",
                times[1] - times[0], frame, times[frame] - times[frame - 1]);
            return TKGCN_OK;
        }
    char rounded[TK_REAL_TEXT_SIZE];
    tk_format(rounded, sizeof rounded, "%.10g", step);
    (void)tk_parse_real(rounded, &series->labels.time_step);
    return TKGCN_OK;
}

tkgcn_status tkgcn_series_read(const tkgcn_series *series, size_t first, float *frames, size_t length)
{
    TK_REQUIRE(series);
    TK_REQUIRE(frames);
    TK_FLOAT_SCOPE;
    size_t width = series->shape[1] * series->shape[2], count = length / width;
    if (count == 0 || length % width != 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu values are not whole frames of %zu nodes x %zu channels",
                       length, series->shape[1], series->shape[2]);
    if (first > series->shape[0] || count > series->shape[0] - first)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "cannot read %zu frames from frame %zu on: %s has %zu", count,
                       first, series->path, series->shape[0]);
    return tk_name_file(series->format->read_frames(series, first, count, frames), series->path);
}
