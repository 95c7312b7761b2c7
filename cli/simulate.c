/* tkgcn simulate: Aliev-Panfilov waves on a mesh. */
#include "frames.h"
#include "output.h"
#include "progress.h"

#include <math.h>

enum {
    VALUES_PER_REPORT = 1 << 15 /* of voltage, between reports of progress */
};

static outcome run_frames(session *work, size_t frame_count, size_t node_count)
{
    const size_t frames_per_report = VALUES_PER_REPORT / node_count + 1;
    for (size_t frame = 0, at = 0; frame < frame_count; frame++, at += node_count) {
        CHECK(tkgcn_simulator_step(work->simulator, 1, work->frames + at, node_count));
        if (work->states)
            CHECK(tkgcn_simulator_get_state(work->simulator, work->states + 2 * at, 2 * node_count));
        if (work->stimuli)
            CHECK(tkgcn_simulator_get_stimulus(work->simulator, work->stimuli + at, node_count));
        if ((frame + 1) % frames_per_report == 0 || frame + 1 == frame_count)
            progress_show("simulate", (int64_t)frame + 1, (int64_t)frame_count, NAN);
    }
    return SUCCESS;
}

static bool is_at_rest(const float *voltage, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (voltage[i] != 0)
            return false;
    return true;
}

/* The first frame comes one interval after time 0. */
static outcome create_simulator(session *work)
{
    size_t fibres_length = 0, regions_length = 0;
    const double *fibres = tkgcn_mesh_fibres(work->mesh, &fibres_length);
    const int32_t *regions = tkgcn_mesh_regions(work->mesh, &regions_length);
    CHECK(tkgcn_simulator_create_with_tissue(work->context, work->graph, work->config, fibres, fibres_length,
                                             regions, regions_length, &work->simulator));
    work->written = (timing){NULL, 1, tkgcn_simulator_frame_interval(work->simulator)};
    return SUCCESS;
}

static outcome simulate(session *work, const arguments *given)
{
    if (!given->text[OPTION_PROTOCOL] && !given->text[OPTION_CONFIG] && !given->text[OPTION_SET])
        return FAIL(MISUSE, "simulate needs --protocol 1|2|3 or --config FILE");
    CHECK(tkgcn_simulator_config_create(&work->config));
    TRY(apply_settings(work, given));
    TRY(load_mesh(work, given, given->text[OPTION_MESH]));
    TRY(check_series_outputs(work, given));
    if (given->text[OPTION_OUT_STATE])
        CHECK(tkgcn_series_check_channels(given->text[OPTION_OUT_STATE], 2));

    double frames = 0;
    CHECK(tkgcn_config_get_number(work->config, "frames", &frames));
    const size_t shape[] = {(size_t)frames, tkgcn_graph_node_count(work->graph), 1};
    TRY(allocate_frames(shape[0], shape[1], &work->frames));
    if (given->text[OPTION_OUT_STATE])
        TRY(allocate_frames(shape[0], 2 * shape[1], &work->states));
    if (given->text[OPTION_OUT_STIMULUS])
        TRY(allocate_frames(shape[0], shape[1], &work->stimuli));
    TRY(create_simulator(work));
    TRY(run_frames(work, shape[0], shape[1]));
    if (is_at_rest(work->frames, shape[0] * shape[1]))
        complain("warning: every voltage is 0, as no stimulus acted; give --protocol, or set 'stimuli'");
    TRY(write_series(work, given, OPTION_OUT, "voltage", work->frames, shape, 2));
    TRY(write_series(work, given, OPTION_OUT_STATE, "state", work->states, (size_t[]){shape[0], shape[1], 2},
                     3));
    return write_series(work, given, OPTION_OUT_STIMULUS, "stimulus", work->stimuli, shape, 2);
}

const command simulate_command = {
    .name = "simulate",
    .summary = "make a series of Aliev-Panfilov waves on a mesh",
    .usage = "simulate --mesh MESH (--protocol 1|2|3 | --config FILE)\n"
             "                      [--set KEY=VALUE]... [--threads N] --out SERIES\n"
             "                      [--out-state FILE] [--out-stimulus FILE]",
    .details = "Simulates electrical waves in heart tissue and writes the voltage, [frame, node].\n"
               "'--set frames=N' sets the length; 'tkgcn config simulator' lists every key.",
    .options =
        {
            [OPTION_MESH] = {.help = mesh_help, .required = true},
            [OPTION_PROTOCOL] = {.help = "the pacing protocol; 3 starts a re-entry"},
            [OPTION_CONFIG] = {.help = "the simulator's settings, in YAML"},
            [OPTION_SET] = {.help = set_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the series to write", .required = true},
            [OPTION_OUT_STATE] = {.help = "also write voltage and recovery, [frame, node, 2]"},
            [OPTION_OUT_STIMULUS] = {.help = "also write the stimulus, [frame, node], for --inputs"},
        },
    .run = simulate,
};
