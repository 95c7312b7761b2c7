/** @file
 *  Errors of a forecast against the truth. */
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

#ifdef __cplusplus
}
#endif
#endif
