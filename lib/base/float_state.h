/* Keeps the host's floating-point state and ours apart. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t control, flags;
} tk_float_state;

/* Masks traps, rounds to nearest and flushes subnormal numbers. Returns the state that it replaced. */
tk_float_state tk_float_enter(void);
void tk_float_leave(const tk_float_state *host);

/* Holds our state until the enclosing block ends. Every public function that computes starts with it. */
#define TK_FLOAT_SCOPE                                                                                       \
    const tk_float_state host_float_state __attribute__((cleanup(tk_float_leave), unused)) = tk_float_enter()
