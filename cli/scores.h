/* The parts of tables and of JSON that evaluate and compare share. */
#pragma once

#include "scoring.h"

typedef struct {
    const char *key, *heading;
    bool is_count;
} beat_measure;

extern const char *const metric_headings[METRIC_COUNT];
extern const beat_measure beat_measures[BEAT_MEASURE_COUNT];

/* Frames such as "1200:1300", or steps such as "+0:100" if there are several origins. */
void label_part(const trial *test, size_t part, char label[NAME_SIZE]);

/* The table of beats if the trial is cardiac, then whatever else bears on the numbers. */
void print_beats_and_notes(const evaluation *result);

/* Prints the members from "observed" to "failures", without the braces around them. */
void print_json_scores(const evaluation *result);
