// The last line of a batch.
#pragma once

#include "cli/batch.h"

typedef enum {
    OUTCOME_DONE,
    OUTCOME_SKIPPED,
    OUTCOME_DIFFERS,
    OUTCOME_FAILED,
    OUTCOME_NOT_STARTED,
    OUTCOME_COUNT
} Outcome;

// Counts the outcomes, one for each job, and names the inputs that went wrong.
void report_summary(const Batch *batch, const Outcome *outcomes);
