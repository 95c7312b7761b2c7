/* tkgcn info: the facts of a mesh, a series or a model. */
#include "session.h"

#include <stdio.h>

/* The first fact, which opens the JSON object. */
static void print_kind(bool json, const char *kind)
{
    printf(json ? "{\"kind\": \"%s\"" : "kind: %s\n", kind);
}

static void print_number(bool json, const char *key, double value)
{
    printf(json ? ", \"%s\": %.15g" : "%s: %.15g\n", key, value);
}

static void print_flag(bool json, const char *key, bool value)
{
    printf(json ? ", \"%s\": %s" : "%s: %s\n", key, value ? "true" : "false");
}

static void print_graph(bool json, const tkgcn_graph *graph)
{
    print_number(json, "nodes", (double)tkgcn_graph_node_count(graph));
    print_number(json, "edges", (double)tkgcn_graph_edge_count(graph));
}

static outcome print_mesh(session *work, const char *name, bool json)
{
    TRY(load_mesh(work, name));
    print_kind(json, "mesh");
    print_graph(json, work->graph);
    return SUCCESS;
}

static outcome print_series(session *work, const char *path, bool json)
{
    CHECK(tkgcn_series_open(path, &work->series));
    print_kind(json, "series");
    print_number(json, "frames", (double)tkgcn_series_frame_count(work->series));
    print_number(json, "nodes", (double)tkgcn_series_node_count(work->series));
    print_number(json, "channels", (double)tkgcn_series_channel_count(work->series));
    return SUCCESS;
}

static void print_indented(const char *lines)
{
    for (const char *at = lines; *at; at++)
        printf("%s%c", at == lines || at[-1] == '\n' ? "  " : "", *at);
}

static outcome print_model(session *work, const char *path, bool json)
{
    tkgcn_status status = tkgcn_model_load(work->context, path, &work->model);
    if (status != TKGCN_OK)
        return FAIL(FAILURE, "%s%s", tkgcn_error_message(),
                    status == TKGCN_ERROR_FORMAT
                        ? " (read as a model, since no mesh or series format has its extension)"
                        : "");
    TRY(load_config_text(work, tkgcn_model_config(work->model), NULL));
    print_kind(json, "model");
    print_graph(json, tkgcn_model_graph(work->model));
    print_number(json, "channels", (double)tkgcn_model_channel_count(work->model));
    print_number(json, "inputs", (double)tkgcn_model_input_count(work->model));
    print_flag(json, "inputs_per_node", tkgcn_model_input_layout(work->model) == TKGCN_INPUTS_PER_NODE);
    print_number(json, "run_parameters", (double)tkgcn_model_run_parameter_count(work->model));
    print_flag(json, "trained", tkgcn_model_is_trained(work->model));
    print_flag(json, "finished", tkgcn_model_is_finished(work->model));
    print_number(json, "parameters", (double)tkgcn_model_parameter_count(work->model));
    print_number(json, "time_step", tkgcn_model_time_step(work->model));
    print_number(json, "shortest_prompt", (double)tkgcn_model_shortest_prompt(work->model));
    print_number(json, "calibrated_horizon", (double)tkgcn_model_calibrated_horizon(work->model));
    printf(json ? ", \"config\": " : "config:\n");
    if (json)
        print_json_string(work->text);
    else
        print_indented(work->text);
    return SUCCESS;
}

static outcome info(session *work, const arguments *given)
{
    bool json = given->text[OPTION_JSON];
    tkgcn_file_kind kind = tkgcn_file_kind_of(given->operand);
    if (kind == TKGCN_FILE_MESH || is_builtin_mesh(given->operand))
        TRY(print_mesh(work, given->operand, json));
    else if (kind == TKGCN_FILE_SERIES)
        TRY(print_series(work, given->operand, json));
    else
        TRY(print_model(work, given->operand, json));
    if (json)
        printf("}\n");
    return SUCCESS;
}

const command info_command = {
    .name = "info",
    .summary = "describe a mesh, a series or a model",
    .usage = "info FILE [--json]",
    .details = "Prints the sizes of a mesh (a file, or 'builtin'), of a series, or of a model\n"
               "with its inputs, settings and whether its training is finished.",
    .operand = "FILE",
    .options = {[OPTION_JSON] = {.help = json_help}},
    .run = info,
};
