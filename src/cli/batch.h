// Runs every job, several at once, and carries on past those that fail.
#pragma once

#include "cli/job.h"

typedef struct {
    const Options *options;
    const Job *jobs;
    int count;
    bool several;    // as in InputList
    Compute compute; // the threads are for all the jobs together
} Batch;

// Reports its own failures, and returns the exit status.
Status batch_run(const Batch *batch);
