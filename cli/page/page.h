/* --report: an evaluation as one HTML page that needs no other file. */
#pragma once

#include "session.h"

/* Neither does anything without --report. The first comes once the trial is loaded, before any scoring. */
outcome start_report(session *work, const arguments *given);

/* `model` is that of the first method, or NULL. */
outcome write_report(session *work, const arguments *given, const tkgcn_model *model);

#define REPORT_OPTIONS                                                                                       \
    [OPTION_VIEW] = {.help = view_help}, [OPTION_REPORT] = {                                                 \
                                             .help =                                                         \
                                                 "also write an HTML page with tables, charts and pictures"}
