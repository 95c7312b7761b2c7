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
    size_t chunk = VALUES_PER_REPORT / node_count + 1;
    for (size_t done = 0; done < frame_count;) {
        size_t part = frame_count - done < chunk ? frame_count - done : chunk;
        CHECK(
            tkgcn_simulator_step(work->simulator, part, work->frames + done * node_count, part * node_count));
        done += part;
        progress_show("simulate", (int64_t)done, (int64_t)frame_count, NAN);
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

static outcome simulate(session *work, const arguments *given)
{
    if (!given->text[OPTION_PROTOCOL] && !given->text[OPTION_CONFIG] && !given->text[OPTION_SET])
        return FAIL(MISUSE, "simulate needs --protocol 1|2|3 or --config FILE");
    CHECK(tkgcn_simulator_config_create(&work->config));
    TRY(apply_settings(work, given));
    TRY(load_mesh(work, given->text[OPTION_MESH]));
    TRY(check_output(work, given));
    CHECK(tkgcn_series_check_name(given->text[OPTION_OUT]));

    double frames = 0;
    CHECK(tkgcn_config_get_number(work->config, "frames", &frames));
    const size_t shape[] = {(size_t)frames, tkgcn_graph_node_count(work->graph), 1};
    TRY(allocate_frames(shape[0], shape[1], &work->frames));
    CHECK(tkgcn_simulator_create(work->context, work->graph, work->config, &work->simulator));
    TRY(run_frames(work, shape[0], shape[1]));
    if (is_at_rest(work->frames, shape[0] * shape[1]))
        complain("warning: every voltage is 0, as no stimulus acted; give --protocol, or set 'stimuli'");
    return write_series(given, work->frames, shape, 2);
}

const command simulate_command = {
    .name = "simulate",
    .summary = "make a series of Aliev-Panfilov waves on a mesh",
    .usage = "simulate --mesh MESH (--protocol 1|2|3 | --config FILE)\n"
             "                      [--set KEY=VALUE]... [--threads N] --out SERIES",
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
        },
    .run = simulate,
};
