/* Small meshes, series and models that train in milliseconds. */
#include "support/models.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

tkgcn_graph *create_sheet(size_t columns, size_t rows)
{
    double *points = guarded_memory(columns * rows * 3 * sizeof *points);
    int32_t *triangles = guarded_memory(columns * rows * 6 * sizeof *triangles), *next = triangles;
    tk_random random = tk_random_stream(0, "sheet", 0);
    for (size_t node = 0; node < columns * rows; node++) {
        const size_t column = node % columns, row = node / columns;
        double *point = points + 3 * node;
        point[0] = (double)column + 0.6 * tk_random_uniform(&random);
        point[1] = (double)row + 0.6 * tk_random_uniform(&random);
        point[2] = sin(point[0]) * cos(point[1]);
        if (column + 1 == columns || row + 1 == rows)
            continue;
        const int32_t below = (int32_t)node, above = (int32_t)(node + columns);
        const int32_t corners[] = {below, below + 1, above + 1, above};
        const size_t turn = tk_random_below(&random, 2);
        for (size_t i = 0; i < 6; i++)
            *next++ = corners[(turn + i - i / 3) % 4];
    }
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_triangles(points, columns * rows * 3, triangles,
                                                (size_t)(next - triangles), &graph));
    return graph;
}

float *wave_frames(const tkgcn_graph *graph, size_t frame_count)
{
    const size_t nodes = tkgcn_graph_node_count(graph);
    double *points = guarded_memory(nodes * 3 * sizeof *points);
    for (size_t node = 0; node < nodes; node++)
        points[3 * node] = (double)node;
    if (tkgcn_graph_has_points(graph))
        assert_ok(tkgcn_graph_get_points(graph, points, nodes * 3));
    float *frames = guarded_memory(frame_count * nodes * CHANNELS * sizeof *frames), *next = frames;
    for (size_t frame = 0; frame < frame_count; frame++)
        for (size_t node = 0; node < nodes; node++) {
            double phase = 2 * M_PI * (points[3 * node] / COLUMNS - (double)frame / 13.7);
            *next++ = (float)(-22.5 + 62.5 * sin(phase));
            *next++ = (float)(0.5 + 0.5 * cos(phase));
        }
    return frames;
}

static size_t frame_length(const tkgcn_graph *graph)
{
    return tkgcn_graph_node_count(graph) * CHANNELS;
}

tkgcn_dataset *create_wave(const tkgcn_graph *graph)
{
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(wave_frames(graph, FRAMES), FRAMES * frame_length(graph),
                                   tkgcn_graph_node_count(graph), CHANNELS, 2, &dataset));
    return dataset;
}

tkgcn_config *create_tiny_config(const char *yaml)
{
    static const char sizes[] = "preset: paper\n"
                                "codec: {latent: 7, channels: [3, 5], bottleneck: [3], batch: 5}\n"
                                "koopman: {horizon: 2}\n"
                                "stepper: {batch: 3}\n"
                                "transformer: {width: 10, heads: 2, layers: 2, hidden: 13}\n";
    tkgcn_config *config = NULL;
    assert_ok(tkgcn_model_config_create(&config));
    assert_ok(tkgcn_config_read_yaml(config, sizes, strlen(sizes)));
    assert_ok(tkgcn_config_set_number(config, "stepper.window", WINDOW));
    assert_ok(tkgcn_config_set_number(config, "codec.steps", STEPS));
    assert_ok(tkgcn_config_set_number(config, "stepper.steps", STEPS));
    assert_ok(tkgcn_config_read_yaml(config, yaml, strlen(yaml)));
    return config;
}

tkgcn_model *create_tiny_model(const tkgcn_context *context, const tkgcn_graph *graph, const char *yaml)
{
    tkgcn_config *config = create_tiny_config(yaml);
    tkgcn_model *model = NULL;
    assert_ok(tkgcn_model_create(context, graph, CHANNELS, config, &model));
    tkgcn_config_release(config);
    return model;
}

tkgcn_model *create_sheet_model(const tkgcn_context *context, const char *yaml)
{
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    tkgcn_model *model = create_tiny_model(context, graph, yaml);
    tkgcn_graph_release(graph);
    return model;
}

tkgcn_status fit_wave(tkgcn_model *model, tkgcn_progress_callback progress, void *user)
{
    tkgcn_dataset *dataset = create_wave(tkgcn_model_graph(model));
    tkgcn_status status = tkgcn_model_fit(model, dataset, progress, user);
    tkgcn_dataset_release(dataset);
    return status;
}

tkgcn_model *create_fitted_model(const tkgcn_context *context, const char *yaml)
{
    tkgcn_model *model = create_sheet_model(context, yaml);
    assert_ok(fit_wave(model, NULL, NULL));
    return model;
}

tkgcn_forecaster *create_prompted(const tkgcn_model *model)
{
    const tkgcn_graph *graph = tkgcn_model_graph(model);
    const size_t count = tkgcn_model_shortest_prompt(model);
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, wave_frames(graph, count), count * frame_length(graph)));
    return forecaster;
}

float *next_frames(tkgcn_forecaster *forecaster, size_t length)
{
    float *frames = guarded_memory(length * sizeof *frames);
    assert_ok(tkgcn_forecaster_step(forecaster, frames, length));
    return frames;
}

float *copy_weight(const tkgcn_model *model, const char *name, size_t *length)
{
    size_t rows = 0, columns = 0;
    assert_ok(tkgcn_model_weight_shape(model, name, &rows, &columns));
    *length = rows * columns;
    float *values = guarded_memory(*length * sizeof *values);
    assert_ok(tkgcn_model_get_weight(model, name, values, *length));
    return values;
}

uint64_t hash_weights(const tkgcn_model *model)
{
    const char *name = NULL;
    uint64_t hash = 0;
    for (size_t i = 0, length = 0; (name = tkgcn_model_weight_name(model, i)); i++) {
        const float *values = copy_weight(model, name, &length);
        hash = tk_hash(hash, values, length * sizeof *values);
    }
    return hash;
}

uint64_t hash_forecast(const tkgcn_model *model)
{
    const size_t length = 20 * frame_length(tkgcn_model_graph(model));
    tkgcn_forecaster *forecaster = create_prompted(model);
    uint64_t hash = tk_hash(0, next_frames(forecaster, length), length * sizeof(float));
    tkgcn_forecaster_release(forecaster);
    return hash;
}
