/* tkgcn train: fits a model to a series. */
#include "checkpoint.h"
#include "files.h"
#include "frames.h"
#include "output.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Settings start from those of any --init model, unless they name a preset. */
static outcome choose_settings(session *work, const arguments *given)
{
    if (given->text[OPTION_INIT])
        TRY(load_model(work, given->text[OPTION_INIT], &work->other_model));
    if (work->other_model && !given->text[OPTION_PRESET]) {
        char before[NAME_SIZE], after[NAME_SIZE];
        CHECK(tkgcn_config_clone(tkgcn_model_config(work->other_model), &work->config));
        CHECK(tkgcn_config_get(work->config, "preset", before, NAME_SIZE, NULL));
        TRY(apply_settings(work, given));
        CHECK(tkgcn_config_get(work->config, "preset", after, NAME_SIZE, NULL));
        if (strcmp(before, after) == 0)
            return SUCCESS;
        tkgcn_config_release(work->config);
    }
    CHECK(tkgcn_model_config_create(&work->config));
    return apply_settings(work, given);
}

/* FNV-1a. It only has to notice a mistake. */
static uint64_t checksum(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return hash;
}

/* Fills `text` with all that decides the result of training on `dataset`. */
static outcome describe_job(session *work, uint64_t hash, double time_step)
{
    enum { HEAD_SIZE = 128 };
    size_t length = 0;
    CHECK(tkgcn_config_get(work->config, NULL, NULL, 0, &length));
    TRY(reserve_text(work, HEAD_SIZE + length));
    int head = snprintf(work->text, HEAD_SIZE, "frames: %zu with checksum %016" PRIx64 "\ndt: %.15g\n",
                        tkgcn_dataset_frame_count(work->dataset), hash, time_step);
    CHECK(tkgcn_config_get(work->config, NULL, work->text + head, length + 1, NULL));
    return SUCCESS;
}

static uint64_t checksum_of_run(uint64_t hash, const recording *record, frame_range range)
{
    size_t length = 0;
    const float *inputs = recording_inputs(record, range, &length);
    hash = checksum(hash, &range, sizeof range);
    hash = checksum(hash, inputs, length * sizeof(float));
    hash = checksum(hash, record->parameters, record->parameter_count * sizeof(float));
    length = (range.end - range.first) * record->node_count * record->channel_count;
    return checksum(hash, record->frames, length * sizeof(float));
}

/* Only the chosen frames are read, so no other can reach the model. */
static outcome load_run(session *work, const arguments *given, const run_options *run, frame_range *range)
{
    const tkgcn_model *source = work->other_model;
    const size_t node_count = source ? tkgcn_model_node_count(source) : tkgcn_graph_node_count(work->graph);
    const recording before = work->record;
    tkgcn_series_release(work->series);
    TRY(open_series(given, run->series, &work->series));
    TRY(check_shape(work->series, run->series, source ? "the model" : "the mesh", node_count,
                    tkgcn_model_channel_count(source)));
    if (work->dataset)
        TRY(check_shape(work->series, run->series, run[-1].series, node_count, before.channel_count));
    TRY(resolve_range(work->series, run->series, range));
    TRY(recording_load(&work->record, work->series, run, *range, range->end));
    return work->dataset ? recording_check_like(&work->record, run->series, &before, run[-1].series)
                         : SUCCESS;
}

static outcome load_dataset(session *work, const arguments *given)
{
    double time_step =
        tkgcn_model_time_step(work->other_model) > 0 ? tkgcn_model_time_step(work->other_model) : 1;
    uint64_t hash = 0xcbf29ce484222325;
    for (const run_options *run = given->runs; run < given->runs + given->run_count; run++) {
        frame_range range = given->frames;
        TRY(load_run(work, given, run, &range));
        if (run == given->runs)
            time_step = time_step_of(given, work->series, time_step);
        if (!is_same_step(time_step_of(given, work->series, time_step), time_step))
            return FAIL(FAILURE, "%s has frames %g apart, but %s has them %g apart; --dt overrules both",
                        run->series, tkgcn_series_time_step(work->series), given->runs->series, time_step);
        hash = checksum_of_run(hash, &work->record, range);
        CHECK(recording_add_run(&work->record, range.end, time_step, &work->dataset));
    }
    recording_free(&work->record);
    return describe_job(work, hash, time_step);
}

static outcome check_mesh(const tkgcn_graph *given, const tkgcn_model *model, const char *path)
{
    const tkgcn_graph *kept = tkgcn_model_graph(model);
    if (given && (tkgcn_graph_node_count(given) != tkgcn_graph_node_count(kept) ||
                  tkgcn_graph_edge_count(given) != tkgcn_graph_edge_count(kept)))
        return FAIL(FAILURE, "--mesh has %zu nodes and %zu edges, but %s keeps its own mesh, of %zu and %zu",
                    tkgcn_graph_node_count(given), tkgcn_graph_edge_count(given), path,
                    tkgcn_graph_node_count(kept), tkgcn_graph_edge_count(kept));
    return SUCCESS;
}

static outcome create_model(session *work, const arguments *given, const checkpoint *keeper)
{
    if (keeper->exists) {
        TRY(load_model(work, keeper->path, &work->model));
        return check_mesh(work->graph, work->model, keeper->path);
    }
    if (work->other_model) {
        CHECK(tkgcn_model_derive(work->other_model, work->config, &work->model));
        return check_mesh(work->graph, work->model, given->text[OPTION_INIT]);
    }
    CHECK(tkgcn_model_create(work->context, work->graph, tkgcn_series_channel_count(work->series),
                             work->config, &work->model));
    return SUCCESS;
}

static outcome train(session *work, const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    checkpoint keeper = {0};
    if (!given->text[OPTION_MESH] && !given->text[OPTION_INIT])
        return FAIL(MISUSE, "train needs --mesh MESH, or --init MODEL");
    TRY(choose_settings(work, given));
    if (given->text[OPTION_MESH])
        TRY(load_mesh(work, given, given->text[OPTION_MESH]));
    TRY(check_model_output(work, given));
    TRY(checkpoint_find(&keeper, given));
    TRY(load_dataset(work, given));
    TRY(checkpoint_claim(&keeper, work->text));

    TRY(create_model(work, given, &keeper));
    TRY(fit_with_checkpoints(&keeper, work->model, work->dataset));
    CHECK(tkgcn_model_save(work->model, out));
    checkpoint_remove(&keeper);
    fprintf(stderr, "wrote %s: %zu parameters, trained on %zu frames, calibrated for %zu steps\n", out,
            tkgcn_model_parameter_count(work->model), tkgcn_dataset_frame_count(work->dataset),
            tkgcn_model_calibrated_horizon(work->model));
    return SUCCESS;
}

const command train_command = {
    .name = "train",
    .summary = "fit a model to a series",
    .usage = "train (--mesh MESH | --init MODEL) (--series SERIES [--inputs INPUTS]\n"
             "                   [--parameters A,B,...] [--mask MASK])... [--frames A:B] [--dt STEP]\n"
             "                   [--preset NAME] [--config FILE] [--set KEY=VALUE]... [--seed N]\n"
             "                   [--checkpoint SECONDS] [--resume] [--threads N] --out MODEL",
    .details = "Trains a model and writes one file with all that a forecast needs. Until then,\n"
               "and after Ctrl-C, MODEL.checkpoint keeps the work so far. Each --series is a\n"
               "run of its own, with the --inputs, --parameters and --mask that follow it.\n"
               "'tkgcn config model' lists every key and preset.",
    .takes_several_series = true,
    .options =
        {
            [OPTION_MESH] = {.help = mesh_help},
            [OPTION_INIT] = {.help = "fine-tune: start from this model's weights, settings and mesh"},
            [OPTION_SERIES] = {.help = "the frames, [frame, node] or [frame, node, channel]",
                               .required = true},
            RECORDING_OPTIONS,
            [OPTION_FRAMES] = {.help = "train on frames A to B-1 of each series (default: all)"},
            [OPTION_DT] = {.help = "the time between frames (default: the series', that of --init, or 1)"},
            [OPTION_PRESET] = {.help = preset_help},
            [OPTION_CONFIG] = {.help = "the model's settings, in YAML"},
            [OPTION_SET] = {.help = set_help},
            [OPTION_SEED] = {.help = seed_help},
            [OPTION_CHECKPOINT] = {.help = "the time between checkpoints (default: 60; 0 for none)"},
            [OPTION_RESUME] = {.help = "go on from the checkpoint that the same command left"},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the model file to write", .required = true},
        },
    .run = train,
};
