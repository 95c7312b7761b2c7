/* Chooses and labels ticks. */
#include "picture/ticks.h"

#include <math.h>
#include <stdio.h>

double round_step(double span, int most)
{
    const double least = span / most * (1 - 1e-9), power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

ticks ticks_between(double low, double high, double step)
{
    const double slack = 1e-4, first = ceil(low / step - slack);
    ticks found = {0};
    for (; found.count < MOST_TICKS && first + found.count <= high / step + slack; found.count++) {
        found.values[found.count] = (first + found.count) * step;
        snprintf(found.labels[found.count], LABEL_SIZE, "%.9g", found.values[found.count]);
    }
    return found;
}
