/* Picks the variant of a table of kernels that suits a context. */
#pragma once

#include "base/context.h"

#if defined(__x86_64__)
#define TK_DISPATCH(table, context)                                                                          \
    ((context)->isa == TKGCN_ISA_AVX512 ? &table##_avx512                                                    \
     : (context)->isa == TKGCN_ISA_AVX2 ? &table##_avx2                                                      \
                                        : &table##_baseline)
#else
#define TK_DISPATCH(table, context) ((void)(context), &table##_baseline)
#endif
