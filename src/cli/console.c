#include "cli/console.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/hashes.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "job/feed.h"

// One job's share of -hash.
typedef struct {
    const struct Console *console;
    int job;
    Hasher *hasher;   // while it is rendered
    FrameHashes kept; // with -json
} JobHashes;

typedef struct Console {
    const Batch *batch;
    const Options *options;
    Hashes *hashes;
    Progress *progress; // NULL until the batch begins
    JobProgress *job_progress;
    Outcome *outcomes;
    JobHashes *job_hashes;
    pthread_mutex_t lock; // guards the rest
    RunTotals *totals;
    ExitCode status;
} Console;

ExitCode console_report(const Error *error)
{
    const char *line = error->message;
    for (const char *end; error->is_list && (end = strchr(line, '\n')); line = end + 1)
        log_error("%.*s", (int)(end - line), line);
    log_error("%s%s", line, error->salvageable ? "; -salvage renders what can be read" : "");
    return exit_code(error->status);
}

static ProgressForm progress_form(const Options *options)
{
    if (options->quiet)
        return PROGRESS_HIDDEN;
    if (options->json)
        return PROGRESS_EVENTS;
    const bool hashes_in_the_way = options->hash && isatty(STDOUT_FILENO);
    return isatty(STDERR_FILENO) && !hashes_in_the_way ? PROGRESS_LINE : PROGRESS_HIDDEN;
}

static void begin(void *context, int job_count)
{
    Console *console = context;
    console->progress = progress_start(job_count, progress_form(console->options));
}

static bool take_hash(void *context, const FrameHash *hash, Error *error)
{
    JobHashes *own = context;
    const Console *console = own->console;
    if (console->options->json) {
        *arena_append(&own->kept.arena, own->kept.items, own->kept.count) = *hash;
        return true;
    }
    const char *name = console->batch->several ? console->batch->jobs[own->job].input.path : NULL;
    return hashes_add(console->hashes, own->job, hash, name, error);
}

static void start_job(void *context, int job, int threads)
{
    const Console *console = context;
    events_set_subject(job == NO_JOB ? NULL : &console->batch->jobs[job].input);
    if (job == NO_JOB || !console->options->hash)
        return;
    JobHashes *own = &console->job_hashes[job];
    const bool is_fed = feed_find_pipe(&console->batch->jobs[job]);
    *own = (JobHashes){console, job,
                       .hasher = hasher_create((HasherOptions){threads, is_fed, take_hash, own})};
}

static bool see_frame(void *context, int job, const Frame *result, double fraction, Error *error)
{
    Console *console = context;
    progress_advance(console->progress, &console->job_progress[job], result != NULL, fraction);
    Hasher *hasher = console->job_hashes[job].hasher;
    return !result || !hasher || hasher_add(hasher, result, error);
}

static bool catch_up(void *context, int job, Error *error)
{
    const Console *console = context;
    Hasher *hasher = console->job_hashes[job].hasher;
    return !hasher || hasher_finish(hasher, error);
}

static void add_failure(Console *console, const Error *error)
{
    ExitCode status = console_report(error);
    // In a batch, a chain that does not suit one file is that file's failure.
    if (status == EXIT_USAGE && console->batch->several)
        status = EXIT_FILE;
    pthread_mutex_lock(&console->lock);
    if (console->status != EXIT_FILE)
        console->status = status;
    pthread_mutex_unlock(&console->lock);
}

static void add_to_totals(Console *console, const JobRecord *record, Outcome outcome)
{
    RunTotals *totals = console->totals;
    pthread_mutex_lock(&console->lock);
    totals->counts[outcome]++;
    totals->frames += record->frames;
    for (JobStage stage = 0; stage < STAGE_COUNT; stage++)
        stage_clock_add(&totals->clock, stage, stage_clock_seconds(&record->clock, stage));
    pthread_mutex_unlock(&console->lock);
}

static void report_job(Console *console, int index, Outcome outcome, const Error *error)
{
    const Job *job = &console->batch->jobs[index];
    add_to_totals(console, job->record, outcome);
    if (job->record->frames)
        report_stages(job->input.label, job->record->frames, job->record->seconds,
                      &job->record->clock);
    FrameHashes *hashes = &console->job_hashes[index].kept;
    if (console->options->json)
        event_result(job, outcome, error, console->options->hash ? hashes : NULL);
    arena_release(&hashes->arena);
}

static bool end_job(void *context, int job, Outcome outcome, const Error *error)
{
    Console *console = context;
    if (error)
        add_failure(console, error);
    console->outcomes[job] = outcome;
    report_job(console, job, outcome, error);
    hashes_end_job(console->hashes, job);
    if (outcome != OUTCOME_SKIPPED)
        progress_end_job(console->progress, &console->job_progress[job]);
    return !ferror(stdout);
}

static void see_stray(void *context, const char *path, const Error *error)
{
    Console *console = context;
    add_failure(console, error);
    Arena *arena = &console->totals->arena;
    text_list_add(arena, &console->totals->stray_goldens, arena_format(arena, "%s", path));
}

ExitCode console_refuse(RunTotals *totals, const Error *error)
{
    totals->error = arena_format(&totals->arena, "%s", error->message);
    return console_report(error);
}

ExitCode console_run(const Batch *batch, const Options *options, RunTotals *totals)
{
    Console console = {.batch = batch,
                       .options = options,
                       .hashes = hashes_create(batch->count),
                       .job_progress = allocate(batch->count, sizeof(JobProgress)),
                       .outcomes = allocate(batch->count, sizeof(Outcome)),
                       .job_hashes = allocate(batch->count, sizeof(JobHashes)),
                       .totals = totals,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < batch->count; i++)
        console.outcomes[i] = OUTCOME_NOT_STARTED;
    Error error;
    if (batch_run(batch,
                  &(Listener){&console, begin, start_job, see_frame, catch_up, end_job, see_stray},
                  &error)) {
        progress_end(console.progress);
        process_copy_notes_to_json(false);
        if (batch->several)
            report_summary(batch, console.outcomes, totals);
    } else {
        console.status = console_refuse(totals, &error);
    }
    hashes_free(console.hashes);
    deallocate(console.job_hashes);
    deallocate(console.outcomes);
    deallocate(console.job_progress);
    return console.status;
}
