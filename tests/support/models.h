/* Small meshes, series and models that train in milliseconds. */
#pragma once

#include "base/context.h"
#include "base/memory.h"
#include "support/check.h"

/* The condition of a loop over the instruction sets of this CPU. */
static inline bool cpu_runs(tkgcn_context context)
{
    return context.isa <= tkgcn_context_isa(NULL);
}

/* The sizes of the tiny model and its data. */
enum {
    COLUMNS = 7,
    NODES = COLUMNS * 5,
    CHANNELS = 2,
    FRAME = NODES * CHANNELS,
    FRAMES = 60,
    WINDOW = 6,
    PROMPT = WINDOW * FRAME,
    STEPS = 5, /* in each stage */
};

/* An uneven, curved sheet of triangles with `columns` x `rows` nodes, about one unit apart. */
tkgcn_graph *create_sheet(size_t columns, size_t rows);

/* A wave that travels along x with a period of 13.7 frames: -85 to 40 mV in channel 0, and 0 to 1 in
 * channel 1. The memory lasts as long as the program. */
float *wave_frames(const tkgcn_graph *graph, size_t frame_count);
tkgcn_dataset *create_wave(const tkgcn_graph *graph);

/* The preset `paper` at tiny sizes, and then the keys of `yaml`. */
tkgcn_config *create_tiny_config(const char *yaml);
tkgcn_model *create_tiny_model(const tkgcn_context *context, const tkgcn_graph *graph, const char *yaml);

/* The tiny model on the sheet of NODES nodes, untrained and trained on the wave. */
tkgcn_model *create_sheet_model(const tkgcn_context *context, const char *yaml);
tkgcn_model *create_fitted_model(const tkgcn_context *context, const char *yaml);
tkgcn_status fit_wave(tkgcn_model *model, tkgcn_progress_callback progress, void *user);

/* A forecaster that has observed the shortest prompt of the wave. */
tkgcn_forecaster *create_prompted(const tkgcn_model *model);

/* These results last as long as the program. */
float *next_frames(tkgcn_forecaster *forecaster, size_t length);
float *copy_weight(const tkgcn_model *model, const char *name, size_t *length);

/* Differs if any bit of any weight does. */
uint64_t hash_weights(const tkgcn_model *model);

/* The same for 20 frames forecast from the shortest prompt of the wave. */
uint64_t hash_forecast(const tkgcn_model *model);
