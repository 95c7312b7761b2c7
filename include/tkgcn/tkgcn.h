/** @file
 *  The whole API of libtkgcn. */
#ifndef TKGCN_TKGCN_H
#define TKGCN_TKGCN_H

#include <tkgcn/config.h>
#include <tkgcn/context.h>
#include <tkgcn/dataset.h>
#include <tkgcn/forecaster.h>
#include <tkgcn/graph.h>
#include <tkgcn/metrics.h>
#include <tkgcn/model.h>
#include <tkgcn/optimizer.h>
#include <tkgcn/simulator.h>
#include <tkgcn/spectrum.h>
#include <tkgcn/status.h>
#include <tkgcn/trust.h>

#endif
