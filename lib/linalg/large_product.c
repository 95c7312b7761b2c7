/* The only file that calls BLIS. */
#include "linalg/large_product.h"

#include "base/parallel.h"

#include <blis.h>

/* BLIS chooses by CPU family, and falls back to plain C on a family that it does not know. */
static cntx_t *kernels_for(tkgcn_isa isa)
{
    bli_init();
#if defined(BLIS_CONFIG_SKX) && defined(BLIS_CONFIG_HASWELL) && defined(BLIS_CONFIG_GENERIC)
    static const arch_t families[] = {BLIS_ARCH_GENERIC, BLIS_ARCH_HASWELL, BLIS_ARCH_SKX};
    return bli_gks_lookup_nat_cntx(families[isa]);
#else
    (void)isa;
    return bli_gks_query_cntx();
#endif
}

const char *tkgcn_context_kernels(const tkgcn_context *context)
{
#if defined(BLIS_CONFIG_SKX) && defined(BLIS_CONFIG_HASWELL) && defined(BLIS_CONFIG_GENERIC)
    static const char *const names[] = {"baseline, BLIS generic", "AVX2, BLIS haswell", "AVX-512, BLIS skx"};
#else
    static const char *const names[] = {"baseline, BLIS default", "AVX2, BLIS default",
                                        "AVX-512, BLIS default"};
#endif
    return names[tkgcn_context_isa(context)];
}

static rntm_t one_thread(void)
{
    rntm_t runtime;
    bli_rntm_init(&runtime);
    bli_rntm_set_num_threads(1, &runtime);
    bli_rntm_disable_l3_sup(&runtime); /* the small-matrix path of BLIS 0.9 reads out of bounds */
    return runtime;
}

void tk_multiply_floats(const tkgcn_context *context, const tk_large_product *p)
{
    float scale = (float)p->scale, one = 1;
    rntm_t runtime = one_thread();
    bli_sgemm_ex(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, (dim_t)p->rows, (dim_t)p->columns, (dim_t)p->depth,
                 &scale, (float *)p->a.values, (inc_t)p->a.row_stride, (inc_t)p->a.column_stride,
                 (float *)p->b.values, (inc_t)p->b.row_stride, (inc_t)p->b.column_stride, &one, p->c,
                 (inc_t)p->c_stride, 1, kernels_for(context->isa), &runtime);
}

typedef struct {
    const tk_large_product *product;
    cntx_t *kernels;
} shared_product;

static void multiply_rows(const void *argument, tk_chunk chunk)
{
    const shared_product *job = argument;
    const tk_large_product *p = job->product;
    double scale = p->scale, one = 1;
    rntm_t runtime = one_thread();
    bli_dgemm_ex(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, (dim_t)(chunk.end - chunk.begin), (dim_t)p->columns,
                 (dim_t)p->depth, &scale, (double *)p->a.values + chunk.begin * p->a.row_stride,
                 (inc_t)p->a.row_stride, (inc_t)p->a.column_stride, (double *)p->b.values,
                 (inc_t)p->b.row_stride, (inc_t)p->b.column_stride, &one,
                 (double *)p->c + chunk.begin * p->c_stride, (inc_t)p->c_stride, 1, job->kernels, &runtime);
}

void tk_multiply_doubles(const tkgcn_context *context, const tk_large_product *product)
{
    tk_parallel_for(context, product->rows, 192, multiply_rows,
                    &(shared_product){product, kernels_for(context->isa)});
}
