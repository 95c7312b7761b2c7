/* tkgcn train: fits a model to a series. */
#include "frames.h"
#include "output.h"
#include "progress.h"

#include <stdio.h>
#include <stdlib.h>

static int32_t report_step(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)user;
    progress_show(stage, step, step_count, loss);
    return 0;
}

/* Only the chosen frames are read, so no other can reach the model. */
static outcome load_dataset(session *work, const arguments *given)
{
    const char *path = given->text[OPTION_SERIES];
    size_t node_count = tkgcn_graph_node_count(work->graph);
    frame_range range = given->frames;
    CHECK(tkgcn_series_open(path, &work->series));
    TRY(check_shape(work->series, path, "the mesh", node_count, 0));
    TRY(resolve_range(work->series, path, &range));
    TRY(read_frames(work->series, path, range, &work->frames));
    CHECK(tkgcn_dataset_create(work->frames, (range.end - range.first) * frame_length(work->series),
                               node_count, tkgcn_series_channel_count(work->series),
                               given->text[OPTION_DT] ? given->time_step : 1, &work->dataset));
    free(work->frames);
    work->frames = NULL;
    return SUCCESS;
}

static outcome train(session *work, const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    CHECK(tkgcn_model_config_create(&work->config));
    TRY(apply_settings(work, given));
    TRY(load_mesh(work, given->text[OPTION_MESH]));
    TRY(check_output(work, given));
    if (tkgcn_file_kind_of(out) != TKGCN_FILE_UNKNOWN)
        return FAIL(FAILURE, "--out %s has the name of a mesh or a series; try model.safetensors", out);
    TRY(load_dataset(work, given));

    CHECK(tkgcn_model_create(work->context, work->graph, tkgcn_series_channel_count(work->series),
                             work->config, &work->model));
    CHECK(tkgcn_model_fit(work->model, work->dataset, report_step, NULL));
    progress_end_line();
    CHECK(tkgcn_model_save(work->model, out));
    fprintf(stderr, "wrote %s: %zu parameters, trained on %zu frames\n", out,
            tkgcn_model_parameter_count(work->model), tkgcn_dataset_frame_count(work->dataset));
    return SUCCESS;
}

const command train_command = {
    .name = "train",
    .summary = "fit a model to a series",
    .usage = "train --mesh MESH --series SERIES [--frames A:B] [--dt STEP]\n"
             "                   [--preset NAME] [--config FILE] [--set KEY=VALUE]...\n"
             "                   [--seed N] [--threads N] --out MODEL",
    .details = "Trains a model and writes one file with all that a forecast needs.\n"
               "'tkgcn config model' lists every key and preset.",
    .options =
        {
            [OPTION_MESH] = {.help = mesh_help, .required = true},
            [OPTION_SERIES] = {.help = "the frames, [frame, node] or [frame, node, channel]",
                               .required = true},
            [OPTION_FRAMES] = {.help = "train on frames A to B-1 only (default: all)"},
            [OPTION_DT] = {.help = "the time between frames, in any unit (default: 1)"},
            [OPTION_PRESET] = {.help = "a named recipe; the same as --set preset=NAME"},
            [OPTION_CONFIG] = {.help = "the model's settings, in YAML"},
            [OPTION_SET] = {.help = set_help},
            [OPTION_SEED] = {.help = "the random seed; the same as --set seed=N"},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the model file to write", .required = true},
        },
    .run = train,
};
