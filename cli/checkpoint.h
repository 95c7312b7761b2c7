/* Keeps the work of a training run beside --out: at intervals, and when a signal asks it to stop. */
#pragma once

#include "session.h"

#include <limits.h>

typedef struct {
    char path[PATH_MAX];   /* an unfinished model; empty if --out is a device or a pipe */
    char record[PATH_MAX]; /* of the frames and settings that the run began with */
    const char *job;       /* what that record should say */
    const tkgcn_model *model;
    double interval, due;
    bool exists;
} checkpoint;

/* Fails if there is a checkpoint but no --resume, or the reverse. */
outcome checkpoint_find(checkpoint *keeper, const arguments *given);

/* Fails if the checkpoint is of another job. `job` is lines of `key: value`, and outlives `keeper`. */
outcome checkpoint_claim(checkpoint *keeper, const char *job);

/* Trains to the end, or fails and says how to go on. */
outcome fit_with_checkpoints(checkpoint *keeper, tkgcn_model *model, const tkgcn_dataset *dataset);

/* Once the finished model is safe. */
void checkpoint_remove(const checkpoint *keeper);
