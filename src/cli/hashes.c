#include "cli/hashes.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/terminal.h"

enum { MICROSECONDS = 1000000 };

typedef struct {
    FILE *stream; // open while the job is adding to `text`
    char *text;
    size_t size;
    bool ended;
} HeldLines;

struct Hashes {
    pthread_mutex_t lock;
    HeldLines *held;
    int count;
    int turn; // the job whose lines go straight out
};

Hashes *hashes_create(int job_count)
{
    Hashes *hashes = allocate(1, sizeof *hashes);
    pthread_mutex_init(&hashes->lock, NULL);
    hashes->held = allocate(job_count, sizeof *hashes->held);
    hashes->count = job_count;
    return hashes;
}

void hashes_free(Hashes *hashes)
{
    pthread_mutex_destroy(&hashes->lock);
    deallocate(hashes->held);
    deallocate(hashes);
}

static void print_line(FILE *to, const FrameHash *hash, const char *name)
{
    int64_t time = rational_round(rational_multiply(hash->time, (Rational){MICROSECONDS, 1}));
    fprintf(to, "%s%" PRId64 ".%06" PRId64 " %dx%d %s", time < 0 ? "-" : "",
            imaxabs(time) / MICROSECONDS, imaxabs(time) % MICROSECONDS, hash->size.width,
            hash->size.height, hash->md5);
    if (name) {
        fputc(' ', to);
        print_on_one_line(to, name);
    }
    fputc('\n', to);
}

static bool add_line(Hashes *hashes, int job, const FrameHash *hash, const char *name, Error *error)
{
    if (job == hashes->turn) {
        print_line(stdout, hash, name);
        return flush_standard_output(error);
    }
    HeldLines *held = &hashes->held[job];
    if (!held->stream)
        held->stream = open_memstream(&held->text, &held->size);
    if (held->stream)
        print_line(held->stream, hash, name);
    return (held->stream && fflush(held->stream) == 0) || fail_for_lack_of_memory(error);
}

bool hashes_add(Hashes *hashes, int job, const FrameHash *hash, const char *name, Error *error)
{
    pthread_mutex_lock(&hashes->lock);
    bool added = add_line(hashes, job, hash, name, error);
    pthread_mutex_unlock(&hashes->lock);
    return added;
}

static void stop_holding(HeldLines *held)
{
    if (held->stream)
        fclose(held->stream);
    held->stream = NULL;
}

void hashes_end_job(Hashes *hashes, int job)
{
    pthread_mutex_lock(&hashes->lock);
    stop_holding(&hashes->held[job]);
    hashes->held[job].ended = true;
    while (hashes->turn + 1 < hashes->count && hashes->held[hashes->turn].ended) {
        HeldLines *held = &hashes->held[++hashes->turn];
        stop_holding(held);
        if (held->text)
            fputs(held->text, stdout);
        deallocate(held->text);
    }
    pthread_mutex_unlock(&hashes->lock);
}
