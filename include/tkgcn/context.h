/** @file
 *  How the library uses the machine: threads and vector instructions. */
#ifndef TKGCN_CONTEXT_H
#define TKGCN_CONTEXT_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Execution settings. A handle copies them when it is created. Wherever a context is asked for, NULL stands
 *  for the defaults. Results do not depend on the number of threads. */
typedef struct tkgcn_context tkgcn_context;

/** Vector instruction sets, from the narrowest to the widest. */
typedef enum tkgcn_isa {
    TKGCN_ISA_BASELINE = 0, /**< SSE2 or NEON. */
    TKGCN_ISA_AVX2 = 1,     /**< AVX2 with FMA. */
    TKGCN_ISA_AVX512 = 2    /**< AVX-512 F, DQ, BW and VL. */
} tkgcn_isa;

/** Creates a context with OpenMP's default number of threads and the widest instructions of this CPU. */
TKGCN_API tkgcn_status tkgcn_context_create(tkgcn_context **context);

/** Frees a context. NULL is allowed. */
TKGCN_API void tkgcn_context_release(tkgcn_context *context);

/** Sets the number of threads, from 1 to 1024, or 0 for the default. */
TKGCN_API tkgcn_status tkgcn_context_set_threads(tkgcn_context *context, int32_t threads);

/** @return The number of threads. */
TKGCN_API int32_t tkgcn_context_threads(const tkgcn_context *context);

/** Uses no instructions wider than @p limit. */
TKGCN_API tkgcn_status tkgcn_context_limit_isa(tkgcn_context *context, tkgcn_isa limit);

/** @return The instruction set in use: the widest that both the CPU and the limit allow. */
TKGCN_API tkgcn_isa tkgcn_context_isa(const tkgcn_context *context);

/** @return A static description of the vector kernels and the BLIS kernels in use. */
TKGCN_API const char *tkgcn_context_kernels(const tkgcn_context *context);

#ifdef __cplusplus
}
#endif
#endif
