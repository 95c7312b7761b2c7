/* Frames of a series: checked against a mesh or a model, and read. */
#pragma once

#include "session.h"

/* Fails unless the series has this many nodes and channels, as `owner` has. 0 channels stands for any. */
outcome check_shape(const tkgcn_series *series, const char *path, const char *owner, size_t node_count,
                    size_t channel_count);

/* Closes an open end at the end of the series, and checks that the series holds the range. */
outcome resolve_range(const tkgcn_series *series, const char *path, frame_range *range);

/* The number of values in one frame. */
size_t frame_length(const tkgcn_series *series);

/* Replace `*frames`. Reading fails on a value that is not finite, and says where it is. */
outcome allocate_frames(size_t frame_count, size_t length, float **frames);
outcome read_frames(const tkgcn_series *series, const char *path, frame_range range, float **frames);

/* The two halves of read_frames(). With `allows_gaps`, NaN passes as a missing value. */
outcome read_unchecked_frames(const tkgcn_series *series, frame_range range, float **frames);
outcome check_values(const tkgcn_series *series, const char *path, frame_range range, const float *frames,
                     bool allows_gaps);

/* Replaces `*margins` by the half-widths of the first `step_count` prediction intervals. */
outcome load_margins(const tkgcn_model *model, double level, size_t step_count, float **margins);

/* The graph of --mesh, which is loaded if it has not been, or else the model's, or else NULL. */
outcome choose_drawn_graph(session *work, const arguments *given, const tkgcn_graph **graph);

/* Fills `model` from the operand and `series` from any --series, and checks that they and --dt agree. */
outcome load_model_and_series(session *work, const arguments *given);

/* Opens a saved forecast of `series`, which should start where --frames ends. */
outcome open_forecast(const session *work, const arguments *given, const char *path, tkgcn_series **forecast);
