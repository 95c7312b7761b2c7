/* Every preset at tiny sizes. */
#include "support/presets.h"

#include <math.h>
#include <string.h>

tkgcn_config *create_preset_config(const char *preset, const char *yaml)
{
    static const char sizes[] = "codec: {latent: 7, channels: [4], bottleneck: [3], batch: 5, steps: 3}\n"
                                "stepper: {window: 6, sequence: 12, warm_up: 2, batch: 3, steps: 3}\n"
                                "transformer: {width: 16, heads: 2, layers: 1, hidden: 19}\n"
                                "lstm.width: 13\n";
    tkgcn_config *config = NULL;
    assert_ok(tkgcn_model_config_create(&config));
    assert_ok(tkgcn_config_set(config, "preset", preset));
    assert_ok(tkgcn_config_read_yaml(config, sizes, strlen(sizes)));
    assert_ok(tkgcn_config_read_yaml(config, yaml, strlen(yaml)));
    return config;
}

tkgcn_model *create_preset_model(const char *preset, const char *yaml)
{
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    tkgcn_config *config = create_preset_config(preset, yaml);
    tkgcn_model *model = NULL;
    assert_ok(
        tkgcn_model_create(&(tkgcn_context){1, tkgcn_context_isa(NULL)}, graph, CHANNELS, config, &model));
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
    return model;
}

float *wave_series(size_t speed)
{
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    float *frames = wave_frames(graph, speed * (SERIES_FRAMES + FUTURE_FRAMES));
    for (size_t frame = 0; frame < SERIES_FRAMES + FUTURE_FRAMES; frame++)
        memmove(frames + frame * FRAME, frames + speed * frame * FRAME, FRAME * sizeof *frames);
    tkgcn_graph_release(graph);
    return frames;
}

tkgcn_dataset *create_dataset(const float *frames, size_t frame_count)
{
    tkgcn_dataset *dataset = NULL;
    assert_ok(tkgcn_dataset_create(frames, frame_count * FRAME, NODES, CHANNELS, 2, &dataset));
    return dataset;
}

tkgcn_status fit_frames(tkgcn_model *model, const float *frames, size_t frame_count)
{
    tkgcn_dataset *dataset = create_dataset(frames, frame_count);
    tkgcn_status status = tkgcn_model_fit(model, dataset, NULL, NULL);
    tkgcn_dataset_release(dataset);
    return status;
}

tkgcn_model *create_fitted_preset(const char *preset, const char *yaml, const float *series)
{
    tkgcn_model *model = create_preset_model(preset, yaml);
    assert_ok(fit_frames(model, series, SERIES_FRAMES));
    return model;
}

float *forecast_from(const tkgcn_model *model, const float *frames, size_t frame_count)
{
    const size_t length = tkgcn_model_node_count(model) * tkgcn_model_channel_count(model);
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, frame_count * length));
    float *forecast = next_frames(forecaster, FUTURE_FRAMES * length);
    tkgcn_forecaster_release(forecaster);
    return forecast;
}

double future_error(const tkgcn_model *model, const float *series)
{
    const float *forecast = forecast_from(model, series, SERIES_FRAMES),
                *truth = series + (size_t)SERIES_FRAMES * FRAME;
    double squares = 0;
    for (size_t i = 0; i < (size_t)FUTURE_FRAMES * FRAME; i += CHANNELS)
        squares += pow(forecast[i] - truth[i], 2);
    return sqrt(squares / (FUTURE_FRAMES * NODES));
}

tkgcn_model *reload(const tkgcn_model *model)
{
    tkgcn_model *loaded = NULL;
    const char *path = scratch_path("reloaded");
    assert_ok(tkgcn_model_save(model, path));
    assert_ok(tkgcn_model_load(&(tkgcn_context){1, tkgcn_context_isa(NULL)}, path, &loaded));
    return loaded;
}

const char *setting_of(const tkgcn_model *model, const char *key)
{
    const size_t capacity = 256;
    char *text = guarded_memory(capacity);
    assert_ok(tkgcn_config_get(tkgcn_model_config(model), key, text, capacity, NULL));
    return text;
}
