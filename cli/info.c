/* tkgcn info: the facts of a mesh, a series or a model. */
#include "files.h"

#include <stdio.h>
#include <stdlib.h>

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

/* One that is empty is left out. */
static void print_label(bool json, const char *key, const char *text)
{
    if (!*text)
        return;
    printf(json ? ", \"%s\": " : "%s: ", key);
    if (json)
        print_json_string(text);
    else
        puts(text);
}

static void print_graph(bool json, const tkgcn_graph *graph)
{
    print_number(json, "nodes", (double)tkgcn_graph_node_count(graph));
    print_number(json, "edges", (double)tkgcn_graph_edge_count(graph));
}

static outcome print_mesh(session *work, const arguments *given, bool json)
{
    TRY(load_mesh(work, given, given->operand));
    print_kind(json, "mesh");
    print_graph(json, work->graph);
    return SUCCESS;
}

static outcome print_series(session *work, const arguments *given, bool json)
{
    TRY(open_series(given, given->operand, &work->series));
    print_kind(json, "series");
    print_number(json, "frames", (double)tkgcn_series_frame_count(work->series));
    print_number(json, "nodes", (double)tkgcn_series_node_count(work->series));
    print_number(json, "channels", (double)tkgcn_series_channel_count(work->series));
    if (tkgcn_series_time_step(work->series) > 0) {
        print_number(json, "start_time", tkgcn_series_start_time(work->series));
        print_number(json, "time_step", tkgcn_series_time_step(work->series));
    }
    print_label(json, "time_unit", tkgcn_series_time_unit(work->series));
    print_label(json, "unit", tkgcn_series_unit(work->series));
    print_label(json, "field", tkgcn_series_field(work->series));
    return SUCCESS;
}

static outcome print_nodes(const char *path, bool json)
{
    size_t count = 0;
    CHECK(tkgcn_nodes_read(path, NULL, 0, &count));
    int32_t *nodes = calloc(count + 1, sizeof *nodes);
    if (!nodes)
        return FAIL(FAILURE, "out of memory");
    const tkgcn_status status = tkgcn_nodes_read(path, nodes, count, &count);
    if (status == TKGCN_OK) {
        print_kind(json, "nodes");
        print_number(json, "nodes", (double)count);
        printf(json ? ", \"list\": [" : "list: [");
        for (size_t i = 0; i < count; i++)
            printf("%s%d", i ? ", " : "", nodes[i]);
        printf(json ? "]" : "]\n");
    }
    free(nodes);
    CHECK(status);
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
    tkgcn_file_kind kind = kind_of_operand(given);
    if (kind == TKGCN_FILE_MESH)
        TRY(print_mesh(work, given, json));
    else if (kind == TKGCN_FILE_SERIES)
        TRY(print_series(work, given, json));
    else if (kind == TKGCN_FILE_NODES)
        TRY(print_nodes(given->operand, json));
    else
        TRY(print_model(work, given->operand, json));
    if (json)
        printf("}\n");
    return SUCCESS;
}

const command info_command = {
    .name = "info",
    .summary = "describe a mesh, a series or a model",
    .usage = "info FILE [OPTION]... [--json]",
    .details = "Prints the sizes of a mesh (a file, or 'builtin'), of a series, or of a model\n"
               "with its inputs, settings and whether its training is finished.",
    .operand = "FILE",
    .options = {[OPTION_KIND] = {.help = kind_help}, [OPTION_JSON] = {.help = json_help}},
    .run = info,
};
