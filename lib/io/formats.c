/* The table of file formats. A new format is one file and one row here. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/number.h"

#include <string.h>
#include <strings.h>

static const tk_file_format formats[] = {
    {".pts", TKGCN_FILE_MESH, .read_mesh = tk_pts_fac_read},
    {".fac", TKGCN_FILE_MESH, .read_mesh = tk_pts_fac_read},
    {".npy", TKGCN_FILE_SERIES, .open_series = tk_npy_open, .read_frames = tk_binary_read_frames,
     .write_series = tk_npy_write},
    {".csv", .read_mesh = tk_csv_read_mesh, .open_series = tk_csv_open, .read_frames = tk_csv_read_frames},
};

static bool serves(const tk_file_format *format, tk_file_use use)
{
    return (use == TK_READ_MESH && format->read_mesh) || (use == TK_READ_SERIES && format->open_series) ||
           (use == TK_WRITE_SERIES && format->write_series);
}

static const tk_file_format *find(const char *path, tk_file_use use)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; extension && i < TK_COUNT(formats); i++)
        if (serves(&formats[i], use) && strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

tkgcn_status tk_file_format_find(const char *path, tk_file_use use, const tk_file_format **format)
{
    static const char *const actions[] = {[TK_READ_MESH] = "read a mesh from",
                                          [TK_READ_SERIES] = "read a series from",
                                          [TK_WRITE_SERIES] = "write a series to"};
    *format = find(path, use);
    if (*format)
        return TKGCN_OK;
    char known[TK_MESSAGE_SIZE] = "";
    size_t length = 0;
    for (size_t i = 0; i < TK_COUNT(formats); i++)
        if (serves(&formats[i], use))
            length += tk_format(known + length, sizeof known - length, "%s%s", length ? " or " : "",
                                formats[i].extension);
    return TK_FAIL(TKGCN_ERROR_FORMAT, "cannot %s '%s': its name must end in %s", actions[use], path, known);
}

tkgcn_file_kind tkgcn_file_kind_of(const char *path)
{
    TK_FLOAT_SCOPE;
    const tk_file_format *format =
        find(path, TK_READ_MESH) ? find(path, TK_READ_MESH) : find(path, TK_READ_SERIES);
    if (format && format->kind == TKGCN_FILE_UNKNOWN)
        return tk_csv_looks_like_network(path) ? TKGCN_FILE_MESH : TKGCN_FILE_SERIES;
    return format ? format->kind : TKGCN_FILE_UNKNOWN;
}
