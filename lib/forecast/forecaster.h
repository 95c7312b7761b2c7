/* Forecasters for the library's own use. */
#pragma once

#include "model/model.h"

#include <tkgcn/forecaster.h>

/* Does not ask whether the weights are trained. */
tkgcn_status tk_forecaster_create(const tkgcn_context *context, const tk_network *network,
                                  const tk_buffer *weights, tkgcn_forecaster **forecaster);
