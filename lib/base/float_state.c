/* Keeps the host's floating-point state and ours apart. */
#include "base/float_state.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

static const tk_float_state ours = {.control = 0x9FC0}; /* every trap masked, FTZ and DAZ */

static tk_float_state current(void)
{
    return (tk_float_state){.control = _mm_getcsr()};
}

static void install(const tk_float_state *state)
{
    _mm_setcsr((unsigned)state->control);
}
#elif defined(__aarch64__)
static const tk_float_state ours = {.control = 1U << 24}; /* FZ */

static tk_float_state current(void)
{
    tk_float_state state;
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(state.control), "=r"(state.flags));
    return state;
}

static void install(const tk_float_state *state)
{
    __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(state->control), "r"(state->flags));
}
#else
#error "libtkgcn supports x86-64 and AArch64"
#endif

tk_float_state tk_float_enter(void)
{
    tk_float_state host = current();
    install(&ours);
    return host;
}

void tk_float_leave(const tk_float_state *host)
{
    install(host);
}
