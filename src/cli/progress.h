// One line of progress for a whole batch, on a terminal. Any thread may report to it.
#pragma once

#include <stdbool.h>

typedef struct Progress Progress;

// What a job has reported so far. It starts zeroed.
typedef struct {
    double fraction;
} JobProgress;

// Unless `shown`, it does nothing.
Progress *progress_start(int job_count, bool shown);
// Erases the line.
void progress_end(Progress *progress);

// `fraction` is how much of the job is done, or negative if that is unknown.
void progress_add_frame(Progress *progress, JobProgress *job, double fraction);
void progress_end_job(Progress *progress, const JobProgress *job);
