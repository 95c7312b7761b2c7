/* The tables of a report. */
#pragma once

#include "session.h"

#include <stdio.h>

/* What was scored, and on which files. */
void write_facts(FILE *page, const trial *test, const arguments *given, const char *time_unit);

void write_error_table(FILE *page, const evaluation *result);
void write_beat_table(FILE *page, const evaluation *result);
