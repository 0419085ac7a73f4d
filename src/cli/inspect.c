#include "cli/inspect.h"

#include <libavutil/time.h>
#include <stdlib.h>

#include "cli/json.h"
#include "job/clip_length.h"
#include "job/feed.h"
#include "job/learning.h"
#include "runner/runner.h"

enum { BENCH_RATE = 30 };

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static bool print_median_time(Runner *runner, const Texture *textures, Rational start,
                              const Options *options, Error *error)
{
    const int runs = options->bench_runs;
    int64_t *microseconds = allocate(runs, sizeof *microseconds);
    bool ran = true;
    for (int i = 0; ran && i < runs; i++) {
        int64_t before = av_gettime_relative();
        ran = runner_run(runner, textures, rational_add(start, rational(i, BENCH_RATE)), error);
        microseconds[i] = av_gettime_relative() - before;
    }
    qsort(microseconds, runs, sizeof *microseconds, compare_times);
    int64_t middle_two = microseconds[(runs - 1) / 2] + microseconds[runs / 2];
    if (ran && options->json) {
        json_begin_event("bench");
        json_number("milliseconds", middle_two / 2000.0);
        json_end_event();
    } else if (ran) {
        printf("%.3f\n", middle_two / 2000.0);
    }
    deallocate(microseconds);
    return ran;
}

static bool print_plan(Runner *runner, const Texture *textures, Rational time,
                       const Options *options, Error *error)
{
    if (!options->json)
        return runner_print_plan(runner, textures, time, stdout, error);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return fail_for_lack_of_memory(error);
    const bool planned = runner_print_plan(runner, textures, time, stream, error);
    fclose(stream);
    if (planned) {
        json_begin_event("plan");
        json_text("text", text);
        json_end_event();
    }
    deallocate(text);
    return planned;
}

bool inspect(const Batch *batch, const Options *options, Error *error)
{
    Arena arena = {0};
    const Job ready = job_ready_to_learn(&arena, batch->jobs), *job = &ready;
    Compute compute = batch->compute;
    Stretch stretch = job_stretch(job);
    Feed *feed = feed_open(job, &stretch, compute, error);
    Frame frame;
    bool done = feed && feed_read(feed, &frame, error) == READ_FRAME;
    if (done) {
        Runner *runner = feed_create_runner(feed, compute);
        const Texture *textures = feed_textures(feed);
        const MediaInfo *info = reader_info(feed_input(feed));
        done = tell_clip_length(runner, job, info, compute, error) &&
               learn_from_input(runner, job, feed, compute, error);
        if (done && !(options->plan ? print_plan : print_median_time)(runner, textures, frame.time,
                                                                      options, error)) {
            error_prefix(error, "%s", job->input.label);
            done = false;
        }
        runner_free(runner);
    }
    done &= stop_copying_pipes(job, error);
    if (feed)
        feed_close(feed);
    arena_release(&arena);
    return done;
}
