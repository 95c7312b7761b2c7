/* What the metrics ask of their arguments. */
#pragma once

#include <tkgcn/metrics.h>

/* Fails if the forecast is not finite or the truth is infinite. */
tkgcn_status tk_check_scored(const float *forecast, const float *truth, size_t length);
