/* tkgcn convert: a mesh or a series in another format. */
#include "files.h"
#include "frames.h"
#include "output.h"

#include <stdio.h>
#include <string.h>

/* VTK files hold both and CSV either, so --out has its say too. */
static bool wants_series(const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    tkgcn_file_kind kind = has_extension(out, ".csv") ? TKGCN_FILE_UNKNOWN : tkgcn_file_kind_of(out);
    if (given->text[OPTION_KIND] || kind == TKGCN_FILE_UNKNOWN)
        kind = kind_of_operand(given);
    return kind == TKGCN_FILE_SERIES;
}

/* Writing .fac or .elem replaces the .pts file beside it too. */
static outcome check_points_beside(session *work, const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    if (!has_extension(out, ".fac") && !has_extension(out, ".elem"))
        return SUCCESS;
    arguments beside = *given;
    TRY(reserve_text(work, strlen(out)));
    snprintf(work->text, strlen(out) + 1, "%.*s.pts", (int)(strrchr(out, '.') - out), out);
    beside.text[OPTION_OUT] = work->text;
    return check_output(work, &beside);
}

static outcome convert_mesh(session *work, const arguments *given)
{
    static const option_id unused[] = {OPTION_MESH, OPTION_FRAMES, OPTION_DT};
    for (size_t i = 0; i < sizeof unused / sizeof *unused; i++)
        if (given->text[unused[i]])
            return FAIL(MISUSE, "--%s is for a series, but a mesh is converted", option_name(unused[i]));
    TRY(load_mesh(work, given, given->operand));
    TRY(check_output(work, given));
    TRY(check_points_beside(work, given));
    if (!work->mesh)
        CHECK(tkgcn_mesh_create_from_graph(work->graph, &work->mesh));
    CHECK(tkgcn_mesh_write(work->mesh, given->text[OPTION_OUT]));
    fprintf(stderr, "wrote %s: %zu nodes\n", given->text[OPTION_OUT], tkgcn_graph_node_count(work->graph));
    return SUCCESS;
}

static outcome convert_series(session *work, const arguments *given)
{
    const char *path = given->operand, *mesh = given->text[OPTION_MESH];
    frame_range range = given->frames;
    TRY(open_series(given, path, &work->series));
    if (!mesh && has_extension(given->text[OPTION_OUT], ".pvd")) {
        if (!*tkgcn_series_field(work->series))
            return FAIL(MISUSE, "a .pvd collection needs --mesh MESH");
        mesh = path;
    }
    if (mesh) {
        TRY(load_mesh(work, given, mesh));
        TRY(check_shape(work->series, path, "the mesh", tkgcn_graph_node_count(work->graph), 0));
    }
    TRY(check_series_outputs(work, given));
    TRY(resolve_range(work->series, path, &range));
    TRY(read_unchecked_frames(work->series, range, &work->frames));
    const size_t shape[] = {range.end - range.first, tkgcn_series_node_count(work->series),
                            tkgcn_series_channel_count(work->series)};
    const char *name = tkgcn_series_field(work->series);
    work->written = (timing){work->series, range.first, time_step_of(given, work->series, 0)};
    return write_series(work, given, OPTION_OUT, *name ? name : "value", work->frames, shape,
                        tkgcn_series_rank(work->series));
}

static outcome convert(session *work, const arguments *given)
{
    return wants_series(given) ? convert_series(work, given) : convert_mesh(work, given);
}

const command convert_command = {
    .name = "convert",
    .summary = "write a mesh or a series in another format",
    .usage = "convert FILE [--mesh MESH] [--frames A:B] [--dt STEP] [OPTION]... --out FILE",
    .details = "Converts a mesh (.pts with .fac or .elem, .vtk, .vtu, .vtp, .obj, .csv, or\n"
               "'builtin') or a series (.npy, .igb, .csv, .pvd). The order of the nodes stays,\n"
               "and so do times and units where the new format can hold them.",
    .operand = "FILE",
    .options =
        {
            [OPTION_MESH] = {.help = "the mesh of a series, which .pvd needs"},
            [OPTION_KIND] = {.help = kind_help},
            [OPTION_FRAMES] = {.help = "the frames to keep (default: all)"},
            [OPTION_DT] = {.help = "the time between frames (default: the file's)"},
            [OPTION_OUT] = {.help = "the file to write", .required = true},
        },
    .run = convert,
};
