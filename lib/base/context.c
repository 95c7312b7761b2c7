/* Execution settings, and what the CPU offers. */
#include "base/context.h"

#include "base/failure.h"
#include "base/memory.h"
#include "base/parallel.h"

static tkgcn_isa widest_isa(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
        return wide ? TKGCN_ISA_AVX512 : TKGCN_ISA_AVX2;
    }
#endif
    return TKGCN_ISA_BASELINE;
}

tkgcn_context tk_context_or_default(const tkgcn_context *context)
{
    return context ? *context : (tkgcn_context){tk_default_threads(), widest_isa()};
}

tkgcn_status tkgcn_context_create(tkgcn_context **context)
{
    TK_REQUIRE(context);
    tkgcn_context defaults = tk_context_or_default(NULL);
    *context = tk_duplicate(&defaults, 1, sizeof defaults);
    return *context ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

void tkgcn_context_release(tkgcn_context *context)
{
    tk_free(context);
}

tkgcn_status tkgcn_context_set_threads(tkgcn_context *context, int32_t threads)
{
    TK_REQUIRE(context);
    if (threads < 0 || threads > TK_MOST_THREADS)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the number of threads is %d, but must be from 0 to %d", threads,
                       TK_MOST_THREADS);
    context->threads = threads ? threads : tk_default_threads();
    return TKGCN_OK;
}

int32_t tkgcn_context_threads(const tkgcn_context *context)
{
    return tk_context_or_default(context).threads;
}

tkgcn_status tkgcn_context_limit_isa(tkgcn_context *context, tkgcn_isa limit)
{
    TK_REQUIRE(context);
    if ((unsigned)limit > TKGCN_ISA_AVX512)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not an instruction set", (int)limit);
    tkgcn_isa widest = widest_isa();
    context->isa = limit < widest ? limit : widest;
    return TKGCN_OK;
}

tkgcn_isa tkgcn_context_isa(const tkgcn_context *context)
{
    return tk_context_or_default(context).isa;
}
