/* Round numbers along an axis or a colour bar. */
#pragma once

enum { LABEL_SIZE = 64, MOST_TICKS = 16 };

typedef char label[LABEL_SIZE];

typedef struct {
    int count;
    double values[MOST_TICKS];
    label labels[MOST_TICKS];
} ticks;

/* 1, 2 or 5 times a power of ten, of which `span` holds at most `most`. */
double round_step(double span, int most);

/* The multiples of `step` from `low` to `high`. */
ticks ticks_between(double low, double high, double step);
