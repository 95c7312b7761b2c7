/* The model file. doc/model-file.md describes its contents. */
#include "base/failure.h"
#include "base/float_state.h"
#include "format/safetensors.h"
#include "model/calibration.h"

#include <math.h>
#include <string.h>

static const char format_name[] = "tkgcn";
enum { FORMAT_VERSION = 1 };

/* The entries of the array "model.state". */
enum {
    CHANNELS,
    TIME_STEP,
    TRAINED,
    STAGES_BEGUN,
    STAGE,
    STEP,
    HASH_HIGH,
    HASH_LOW,
    INPUTS,
    INPUTS_PER_NODE,
    PARAMETERS,
    STATE_LENGTH
};

typedef struct {
    tk_arena *arena;
    tk_array *arrays;
    size_t count;
} contents;

static void add(contents *list, const char *name, tk_element element, size_t rows, size_t columns,
                const void *data)
{
    const char *kept = tk_arena_duplicate(list->arena, name, strlen(name) + 1, 1);
    list->arrays[list->count++] = (tk_array){kept, element, 2, {rows, columns}, data};
}

static void add_edges(contents *list, const char *name, const tkgcn_graph *graph)
{
    int32_t *edges = tk_arena_allocate(list->arena, tkgcn_graph_edge_count(graph), 2 * sizeof *edges);
    if (edges)
        tk_graph_list_edges(graph, edges);
    add(list, name, TK_INT32, tkgcn_graph_edge_count(graph), 2, edges);
}

/* A row for each node stands in for the coordinates, so that the file's size bounds the number of nodes. */
static void add_degrees(contents *list, const tkgcn_graph *graph)
{
    int32_t *degrees = tk_arena_allocate(list->arena, graph->node_count, sizeof *degrees);
    for (size_t node = 0; degrees && node < graph->node_count; node++)
        degrees[node] = (int32_t)tk_graph_degree(graph, node);
    add(list, "mesh.degrees", TK_INT32, graph->node_count, 1, degrees);
}

static void add_edge_weights(contents *list, const tkgcn_graph *graph)
{
    size_t edge_count = tkgcn_graph_edge_count(graph);
    double *weights = tk_arena_allocate(list->arena, edge_count, 2 * sizeof *weights);
    if (weights)
        (void)tkgcn_graph_get_weights(graph, weights, 2 * edge_count);
    add(list, "mesh.weights", TK_FLOAT64, edge_count, 2, weights);
}

static void add_geometry(contents *list, const tk_hierarchy *hierarchy)
{
    const tkgcn_graph *mesh = hierarchy->graphs[0];
    if (mesh->has_points)
        add(list, "mesh.points", TK_FLOAT64, mesh->node_count, 3, mesh->points);
    else
        add_degrees(list, mesh);
    if (mesh->corner_count)
        add(list, "mesh.cells", TK_INT32, mesh->cell_count, mesh->corner_count, mesh->cells);
    else
        add_edges(list, "mesh.cells", mesh);
    if (mesh->split)
        add_edges(list, "mesh.edges", mesh);
    else if (mesh->weights)
        add_edge_weights(list, mesh);
    for (size_t i = 0; i < hierarchy->depth; i++) {
        add(list, TK_LAYER("hierarchy", i, "clusters"), TK_INT32, hierarchy->graphs[i]->node_count, 1,
            hierarchy->clusters[i]);
        if (mesh->has_points)
            add_edges(list, TK_LAYER("hierarchy", i + 1, "edges"), hierarchy->graphs[i + 1]);
    }
}

tkgcn_status tkgcn_model_save(const tkgcn_model *model, const char *path)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    TK_REQUIRE(path);
    TK_SCOPED_ARENA(arena);
    const tk_model_state *state = &model->state;
    const tk_catalog *catalog = &state->network->catalog;
    contents list = {
        &arena, tk_arena_allocate(&arena, catalog->count + (size_t)2 * TK_MOST_LEVELS + 7, sizeof(tk_array)),
        0};
    if (!list.arrays)
        return TKGCN_ERROR_MEMORY;

    const double numbers[STATE_LENGTH] = {
        [CHANNELS] = (double)state->network->channel_count,
        [TIME_STEP] = state->time_step,
        [TRAINED] = state->trained,
        [STAGES_BEGUN] = (double)state->stages_begun,
        [STAGE] = (double)state->stage,
        [STEP] = (double)state->step,
        [HASH_HIGH] = (double)(state->dataset_hash >> 32),
        [HASH_LOW] = (uint32_t)state->dataset_hash,
        [INPUTS] = (double)state->network->inputs.count,
        [INPUTS_PER_NODE] = state->network->inputs.per_node,
        [PARAMETERS] = (double)state->network->inputs.parameter_count,
    };
    add(&list, "model.state", TK_FLOAT64, 1, STATE_LENGTH, numbers);
    add_geometry(&list, &state->network->hierarchy);
    for (const tk_weight *weight = catalog->weights; weight < catalog->weights + catalog->count; weight++)
        add(&list, weight->name, TK_FLOAT32, weight->form.rows, weight->form.columns,
            state->weights->values + weight->offset);
    if (state->calibration)
        add(&list, "calibration", TK_FLOAT32, 1, state->calibration->length, state->calibration->values);
    if (state->losses)
        add(&list, "training.losses", TK_FLOAT32, TK_MOST_STAGES, TK_STAGE_LOSSES, state->losses->values);
    if (state->optimizer_state)
        add(&list, "optimizer.state", TK_FLOAT32, 1, state->optimizer_state->length,
            state->optimizer_state->values);
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;

    char *yaml = NULL, version[TK_REAL_TEXT_SIZE];
    /* Until `auto` has chosen, the file must tell the user's keys from the preset's. */
    TK_TRY(tk_config_write_yaml(state->network->config, state->network->settings->automatic.enabled, &yaml));
    tk_format_real(version, FORMAT_VERSION);
    const tk_metadatum metadata[] = {{"format", format_name}, {"version", version}, {"config", yaml}};
    tkgcn_status status = tk_archive_write(path, list.arrays, list.count, metadata, TK_COUNT(metadata));
    tk_free(yaml);
    return status;
}

/* `columns` may be 0 for any number. */
static tkgcn_status find(const tk_archive *archive, const char *name, tk_element element, size_t columns,
                         const tk_array **array)
{
    *array = tk_archive_array(archive, name);
    if (!*array || (*array)->element != element || (*array)->rank != 2 ||
        (columns && (*array)->shape[1] != columns))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the array %s is missing, or has the wrong type or shape", name);
    return TKGCN_OK;
}

static tkgcn_status read_graph(const tk_archive *archive, const char *name, const double *points,
                               size_t length, tkgcn_graph **graph)
{
    const tk_array *cells = NULL;
    TK_TRY(find(archive, name, TK_INT32, 0, &cells));
    return (cells->shape[1] == 4 ? tkgcn_graph_create_from_tetrahedra
            : cells->shape[1] == 3
                ? tkgcn_graph_create_from_triangles
                : tkgcn_graph_create_from_edges)(points, length, cells->data, tk_array_length(cells), graph);
}

/* `nodes` is mesh.points or mesh.degrees. */
static tkgcn_status read_weighted_graph(const tk_archive *archive, const tk_array *nodes, tkgcn_graph **graph)
{
    const tk_array *edges = NULL, *weights = NULL;
    TK_TRY(find(archive, "mesh.cells", TK_INT32, 2, &edges));
    TK_TRY(find(archive, "mesh.weights", TK_FLOAT64, 2, &weights));
    TK_SCOPED_ARENA(arena);
    const int32_t *ends = edges->data;
    size_t length = tk_array_length(edges);
    int32_t *both_ways = tk_arena_allocate(&arena, length, 2 * sizeof *both_ways);
    if (!both_ways)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < length; i++)
        both_ways[2 * i] = ends[i], both_ways[2 * i + 1] = ends[i ^ 1];
    bool placed = nodes->element == TK_FLOAT64;
    return tkgcn_graph_create_from_weighted_edges(nodes->shape[0], placed ? nodes->data : NULL,
                                                  placed ? tk_array_length(nodes) : 0, both_ways, 2 * length,
                                                  weights->data, tk_array_length(weights), graph);
}

static tkgcn_status read_mesh(const tk_archive *archive, tkgcn_graph **graph)
{
    const tk_array *nodes = NULL, *cells = NULL, *edges = NULL;
    bool placed = !tk_archive_array(archive, "mesh.degrees");
    TK_TRY(placed ? find(archive, "mesh.points", TK_FLOAT64, 3, &nodes)
                  : find(archive, "mesh.degrees", TK_INT32, 1, &nodes));
    if (!placed || tk_archive_array(archive, "mesh.weights"))
        return read_weighted_graph(archive, nodes, graph);
    if (!tk_archive_array(archive, "mesh.edges"))
        return read_graph(archive, "mesh.cells", nodes->data, tk_array_length(nodes), graph);
    TK_TRY(find(archive, "mesh.cells", TK_INT32, 0, &cells));
    TK_TRY(find(archive, "mesh.edges", TK_INT32, 2, &edges));
    return tkgcn_graph_create_from_split_cells(nodes->data, tk_array_length(nodes), cells->data,
                                               tk_array_length(cells), cells->shape[1], edges->data,
                                               tk_array_length(edges), graph);
}

/* The coarse edges are stored too, so that a change in how they are chosen cannot alter a saved model.
 * Without coordinates there is no choice. */
static tkgcn_status read_hierarchy(const tk_archive *archive, tk_hierarchy *hierarchy)
{
    const tk_array *array = NULL;
    tkgcn_graph *graph = NULL;
    TK_TRY(read_mesh(archive, &graph));
    tk_hierarchy_start(hierarchy, graph);
    tkgcn_graph_release(graph);
    for (size_t i = 0; tk_archive_array(archive, TK_LAYER("hierarchy", i, "clusters")); i++) {
        TK_TRY(find(archive, TK_LAYER("hierarchy", i, "clusters"), TK_INT32, 1, &array));
        TK_TRY(tk_hierarchy_coarsen(hierarchy, array->data, tk_array_length(array), 0));
        tkgcn_graph *contracted = hierarchy->graphs[i + 1];
        if (!contracted->has_points)
            continue;
        TK_TRY(read_graph(archive, TK_LAYER("hierarchy", i + 1, "edges"), contracted->points,
                          3 * contracted->node_count, &graph));
        tkgcn_graph_release(contracted);
        hierarchy->graphs[i + 1] = graph;
    }
    return TKGCN_OK;
}

static tkgcn_status read_network(const tk_archive *archive, size_t channel_count, tk_input_shape inputs,
                                 tk_network **network)
{
    const char *yaml = tk_archive_metadatum(archive, "config");
    tkgcn_config *config = NULL;
    tk_hierarchy hierarchy = {0};
    TK_TRY(yaml ? tkgcn_model_config_create(&config)
                : TK_FAIL(TKGCN_ERROR_FORMAT, "the configuration is missing"));
    tkgcn_status status = tkgcn_config_read_yaml(config, yaml, strlen(yaml));
    if (status == TKGCN_OK)
        status = read_hierarchy(archive, &hierarchy);
    if (status == TKGCN_OK)
        status = tk_network_create(config, &hierarchy, channel_count, inputs, network);
    else
        tk_hierarchy_free(&hierarchy);
    tkgcn_config_release(config);
    return status;
}

static tkgcn_status read_weights(const tk_archive *archive, tk_model_state *state)
{
    const tk_catalog *catalog = &state->network->catalog;
    const tk_array *array = NULL;
    /* Check first, so that the file's size bounds the allocation. */
    for (const tk_weight *weight = catalog->weights; weight < catalog->weights + catalog->count; weight++) {
        TK_TRY(find(archive, weight->name, TK_FLOAT32, weight->form.columns, &array));
        if (array->shape[0] != weight->form.rows ||
            !tk_array_baseline.all_finite(array->data, tk_weight_length(weight)))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the array %s is not %zu rows of finite values", weight->name,
                           weight->form.rows);
    }
    state->weights = tk_buffer_create(NULL, catalog->length);
    if (!state->weights)
        return TKGCN_ERROR_MEMORY;
    for (const tk_weight *weight = catalog->weights; weight < catalog->weights + catalog->count; weight++)
        memcpy(state->weights->values + weight->offset, tk_archive_array(archive, weight->name)->data,
               tk_weight_length(weight) * sizeof(float));
    if (tk_archive_array(archive, "calibration")) {
        TK_TRY(find(archive, "calibration", TK_FLOAT32, 0, &array));
        TK_TRY(tk_calibration_adopt(state, array->data, tk_array_length(array)));
    }
    if (!tk_archive_array(archive, "optimizer.state"))
        return TKGCN_OK;
    TK_TRY(find(archive, "optimizer.state", TK_FLOAT32, 0, &array));
    state->optimizer_state = tk_buffer_create(array->data, tk_array_length(array));
    return state->optimizer_state ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status read_losses(const tk_archive *archive, tk_model_state *state)
{
    const tk_array *array = NULL;
    if (!tk_archive_array(archive, "training.losses"))
        return TKGCN_OK;
    TK_TRY(find(archive, "training.losses", TK_FLOAT32, TK_STAGE_LOSSES, &array));
    if (array->shape[0] != TK_MOST_STAGES)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the array training.losses has %zu rows", array->shape[0]);
    state->losses = tk_buffer_create(array->data, TK_LOSSES);
    return state->losses ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status read_state(const tk_archive *archive, tk_model_state *state)
{
    const char *format = tk_archive_metadatum(archive, "format"),
               *text = tk_archive_metadatum(archive, "version");
    double version = 0;
    if (!format || strcmp(format, format_name) != 0 || !text || !tk_parse_real(text, &version))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "this safetensors file is not a tkgcn model");
    if (version != FORMAT_VERSION)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the format version is %s, but libtkgcn %s reads up to %d", text,
                       tkgcn_version_string(), FORMAT_VERSION);

    const tk_array *array = NULL;
    TK_TRY(find(archive, "model.state", TK_FLOAT64, STATE_LENGTH, &array));
    const double *numbers = array->data;
    for (size_t i = 0; i < STATE_LENGTH; i++)
        if (array->shape[0] != 1 || !isfinite(numbers[i]) || numbers[i] < 0 ||
            (i != TIME_STEP && numbers[i] > UINT32_MAX))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "entry %zu of model.state is out of range", i);
    *state = (tk_model_state){
        .time_step = numbers[TIME_STEP],
        .trained = numbers[TRAINED] != 0,
        .stages_begun = (size_t)numbers[STAGES_BEGUN],
        .stage = (size_t)numbers[STAGE],
        .step = (int64_t)numbers[STEP],
        .dataset_hash = (uint64_t)numbers[HASH_HIGH] << 32 | (uint64_t)numbers[HASH_LOW],
    };
    const tk_input_shape inputs = {(size_t)numbers[INPUTS], (size_t)numbers[PARAMETERS],
                                   numbers[INPUTS_PER_NODE] != 0};
    TK_TRY(read_network(archive, (size_t)numbers[CHANNELS], inputs, &state->network));
    TK_TRY(read_losses(archive, state));
    return read_weights(archive, state);
}

tkgcn_status tkgcn_model_load(const tkgcn_context *context, const char *path, tkgcn_model **model)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    *model = NULL;
    TK_REQUIRE(path);
    tk_archive *archive = NULL;
    TK_TRY(tk_archive_read(path, &archive));
    tk_model_state state = {0};
    tkgcn_status status = read_state(archive, &state);
    tk_archive_free(archive);
    if (status == TKGCN_OK)
        return tk_model_wrap(context, &state, model);
    tk_model_state_free(&state);
    return TK_FAIL_WITHIN(status == TKGCN_ERROR_MEMORY ? status : TKGCN_ERROR_FORMAT, "%s", path);
}
