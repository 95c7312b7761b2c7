/** @file
 *  Errors of a forecast against the truth. A NaN in the truth is a missing value, which every mean leaves
 * out. A mean over nothing is NaN. A forecast that is not finite, or an infinite truth, is
 * TKGCN_ERROR_ARGUMENT. */
#ifndef TKGCN_METRICS_H
#define TKGCN_METRICS_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Measures of error. Each is taken over all values of a range of frames. */
typedef enum tkgcn_metric {
    TKGCN_METRIC_MSE = 0,     /**< The mean squared error. */
    TKGCN_METRIC_MAE = 1,     /**< The mean absolute error. */
    TKGCN_METRIC_RELATIVE = 2 /**< The Euclidean norm of the error over that of the truth. */
} tkgcn_metric;

/** Scores @p forecast against @p truth, which both hold @p length values.
 *  @param error  Receives the result. The relative error of a truth that is all zero is 0 or infinite. */
TKGCN_API tkgcn_status tkgcn_metric_compute(tkgcn_metric metric, const float *forecast, const float *truth,
                                            size_t length, double *error);

/** The errors at each step of a horizon, pooled over forecasts from any number of origins. Every value that
 * is not missing has the same weight. */
typedef struct tkgcn_score tkgcn_score;

/** Creates an empty score of @p step_count frames with @p frame_length values each. */
TKGCN_API tkgcn_status tkgcn_score_create(size_t step_count, size_t frame_length, tkgcn_score **score);

/** Frees a score. NULL is allowed. */
TKGCN_API void tkgcn_score_release(tkgcn_score *score);

/** Adds a forecast, `[step][value]`.
 *  @param length  The number of values in each array: one or more whole frames, from the first step on. */
TKGCN_API tkgcn_status tkgcn_score_add(tkgcn_score *score, const float *forecast, const float *truth,
                                       size_t length);

/** Gets the error over steps @p first to @p end - 1, which count from 0. */
TKGCN_API tkgcn_status tkgcn_score_error(const tkgcn_score *score, tkgcn_metric metric, size_t first,
                                         size_t end, double *error);

/** Gets the error of each step. @p length is the number of steps. */
TKGCN_API tkgcn_status tkgcn_score_errors_by_step(const tkgcn_score *score, tkgcn_metric metric,
                                                  double *errors, size_t length);

/** The errors in the timing of action potentials, pooled over nodes and over any number of forecasts.
 *
 *  A beat is activated where a node's voltage rises through the middle of the range from rest to peak, and is
 *  over where it falls into the lowest quarter. Crossings are interpolated between frames. A true beat and a
 *  forecast one match if they overlap and each is the nearest to the other in activation time. Beats that
 * began before the first frame, or while the truth was missing, are left out with their partners. */
typedef struct tkgcn_beat_score tkgcn_beat_score;

/** What a tkgcn_beat_score reports. Times are in the unit of its time step. */
typedef enum tkgcn_beat_measure {
    TKGCN_BEATS_MATCHED = 0,        /**< The number of true beats, at all nodes, that the forecast has too. */
    TKGCN_BEATS_MISSED = 1,         /**< The number of those that it lacks. */
    TKGCN_BEATS_EXTRA = 2,          /**< The number of forecast beats that the truth lacks. */
    TKGCN_BEATS_ACTIVATION_MAE = 3, /**< The mean absolute error of matched beats' activation times. */
    TKGCN_BEATS_ACTIVATION_BIAS = 4, /**< Their mean error: positive if the forecast is late. */
    TKGCN_BEATS_DURATIONS = 5,       /**< The number of matched beats that repolarize in both. */
    TKGCN_BEATS_DURATION_MAE = 6,    /**< The mean absolute error of their action-potential durations. */
    TKGCN_BEATS_DURATION_BIAS = 7    /**< Their mean error: positive if the forecast's are too long. */
} tkgcn_beat_measure;

/** Finds the resting and the peak voltage of @p truth, `[frame][node]`: the means of the nodes' least and
 *  greatest values, weighted by each node's range, so that unexcited tissue and a stimulus site count little.
 *  @return TKGCN_ERROR_ARGUMENT if no node's voltage varies. */
TKGCN_API tkgcn_status tkgcn_beat_levels(const float *truth, size_t length, size_t node_count, double *rest,
                                         double *peak);

/** Creates an empty score.
 *  @param repolarization  The share of the way from @p peak back to @p rest that ends a duration: 0.9 for
 * APD90. */
TKGCN_API tkgcn_status tkgcn_beat_score_create(size_t node_count, double time_step, double rest, double peak,
                                               double repolarization, tkgcn_beat_score **score);

/** Frees a score. NULL is allowed. */
TKGCN_API void tkgcn_beat_score_release(tkgcn_beat_score *score);

/** Adds a forecast, `[frame][node]`. Each array holds @p length values. */
TKGCN_API tkgcn_status tkgcn_beat_score_add(tkgcn_beat_score *score, const float *forecast,
                                            const float *truth, size_t length);

/** Gets one measure. */
TKGCN_API tkgcn_status tkgcn_beat_score_get(const tkgcn_beat_score *score, tkgcn_beat_measure measure,
                                            double *value);

#ifdef __cplusplus
}
#endif
#endif
