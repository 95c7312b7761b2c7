/* Execution settings, which every handle keeps by value. */
#pragma once

#include <tkgcn/context.h>

struct tkgcn_context {
    int32_t threads;
    tkgcn_isa isa;
};

/* A copy of `context`, or the defaults if it is NULL. */
tkgcn_context tk_context_or_default(const tkgcn_context *context);
