/* Loops over arrays of any length, a vector at a time. */
#pragma once

#include "kernel/lanes.h"

/* Runs the statements on each whole vector and then on the rest, with `at` and `some` set. */
#define FOR_VECTORS(length, ...)                                                                             \
    do {                                                                                                     \
        size_t at = 0, some = LANES;                                                                         \
        for (; at + LANES <= (length); at += LANES) {                                                        \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        some = (length)-at;                                                                                  \
        if (some) {                                                                                          \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)
#define GET(array) load_some((array) + at, some)
#define PUT(array, value) store_some((array) + at, (value), some)
