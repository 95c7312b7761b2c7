/* Series and meshes in any format: opened with the options that some need, and with their notices shown. */
#include "files.h"

#include <math.h>
#include <string.h>
#include <strings.h>

outcome open_series(const arguments *given, const char *path, tkgcn_series **series)
{
    const char *wish = given ? given->text[OPTION_HEADER] : NULL;
    tkgcn_csv_header header = TKGCN_CSV_HEADER_AUTO;
    if (wish)
        header = strcmp(wish, "yes") == 0 ? TKGCN_CSV_HEADER_YES : TKGCN_CSV_HEADER_NO;
    if (tkgcn_series_open_with(path, given ? given->text[OPTION_FIELD] : NULL, header, series) != TKGCN_OK)
        return FAIL(FAILURE, "%s%s", tkgcn_error_message(),
                    given && strstr(tkgcn_error_message(), "point fields") ? " (--field NAME)" : "");
    for (size_t i = 0; tkgcn_series_notice(*series, i); i++) {
        const char *notice = tkgcn_series_notice(*series, i);
        complain("note: %s: %s%s", path, notice,
                 given && strstr(notice, "header off") ? " (--header no)" : "");
    }
    return SUCCESS;
}

outcome read_mesh(session *work, const arguments *given, const char *path)
{
    CHECK(tkgcn_mesh_read_with_coordinates(path, given->text[OPTION_COORDINATES], &work->mesh));
    for (size_t i = 0; tkgcn_mesh_notice(work->mesh, i); i++)
        complain("note: %s: %s", path, tkgcn_mesh_notice(work->mesh, i));
    return SUCCESS;
}

tkgcn_file_kind kind_of_operand(const arguments *given)
{
    if (given->text[OPTION_KIND])
        return strcmp(given->text[OPTION_KIND], "mesh") == 0 ? TKGCN_FILE_MESH : TKGCN_FILE_SERIES;
    if (given->text[OPTION_FIELD] || given->text[OPTION_HEADER])
        return TKGCN_FILE_SERIES;
    return is_builtin_mesh(given->operand) ? TKGCN_FILE_MESH : tkgcn_file_kind_of(given->operand);
}

double time_step_of(const arguments *given, const tkgcn_series *series, double otherwise)
{
    if (given->text[OPTION_DT])
        return given->time_step;
    return tkgcn_series_time_step(series) > 0 ? tkgcn_series_time_step(series) : otherwise;
}

bool is_same_step(double step, double other)
{
    return fabs(step - other) <= 1e-4 * other;
}

bool has_extension(const char *path, const char *extension)
{
    return strrchr(path, '.') && strcasecmp(strrchr(path, '.'), extension) == 0;
}
