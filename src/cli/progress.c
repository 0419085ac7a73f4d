#include "cli/progress.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/time.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/json.h"
#include "cli/terminal.h"

// In microseconds. Work that is over within the first wait shows nothing.
enum { FIRST_WAIT = 500000, REDRAW_WAIT = 200000, EVENT_WAIT = 500000 };

struct Progress {
    pthread_mutex_t lock;
    ProgressForm form;
    int job_count, jobs_ended;
    double jobs_done; // with the fractions of those under way
    int64_t frames;
    int64_t started, next_draw;
};

Progress *progress_start(int job_count, ProgressForm form)
{
    Progress *progress = allocate(1, sizeof *progress);
    int64_t now = av_gettime_relative();
    *progress = (Progress){
        .form = form, .job_count = job_count, .started = now, .next_draw = now + FIRST_WAIT};
    pthread_mutex_init(&progress->lock, NULL);
    return progress;
}

void progress_end(Progress *progress)
{
    terminal_show_status("");
    pthread_mutex_destroy(&progress->lock);
    deallocate(progress);
}

// Both of these take NaN for what is not known.
static void print_event(const Progress *progress, double seconds, double fraction, double left)
{
    json_begin_event("progress");
    json_whole("inputs", progress->job_count);
    json_whole("inputs_ended", progress->jobs_ended);
    json_whole("frames", progress->frames);
    json_number("fps", (double)progress->frames / seconds);
    json_number("seconds", seconds);
    json_number("fraction", fraction);
    json_number("seconds_left", left);
    json_end_event();
}

static void draw_line(const Progress *progress, double seconds, double fraction,
                      double seconds_left)
{
    char line[128] = "";
    if (progress->job_count > 1)
        av_strlcatf(line, sizeof line, "%d of %d files, ", progress->jobs_ended,
                    progress->job_count);
    av_strlcatf(line, sizeof line, "frame %" PRId64 ", %.1f fps", progress->frames,
                progress->frames / seconds);
    if (!isnan(fraction)) {
        int64_t left = (int64_t)seconds_left + 1;
        av_strlcatf(line, sizeof line, ", %d%%, %" PRId64 ":%02d:%02d left", (int)(100 * fraction),
                    left / 3600, (int)(left / 60 % 60), (int)(left % 60));
    }
    terminal_show_status(line);
}

static void draw_if_due(Progress *progress)
{
    const int64_t now = av_gettime_relative();
    if (progress->form == PROGRESS_HIDDEN || now < progress->next_draw)
        return;
    const bool is_event = progress->form == PROGRESS_EVENTS;
    progress->next_draw = now + (is_event ? EVENT_WAIT : REDRAW_WAIT);
    const double seconds = (now - progress->started) / 1e6;
    const double done = fmin(progress->jobs_done / progress->job_count, 1);
    const double fraction = done > 1e-9 ? done : NAN;
    (is_event ? print_event : draw_line)(progress, seconds, fraction,
                                         seconds * (1 - fraction) / fraction);
}

void progress_advance(Progress *progress, JobProgress *job, int frames, double fraction)
{
    fraction = fraction < job->fraction ? job->fraction : fraction > 1 ? 1 : fraction;
    pthread_mutex_lock(&progress->lock);
    progress->frames += frames;
    progress->jobs_done += fraction - job->fraction;
    job->fraction = fraction;
    draw_if_due(progress);
    pthread_mutex_unlock(&progress->lock);
}

void progress_end_job(Progress *progress, const JobProgress *job)
{
    pthread_mutex_lock(&progress->lock);
    progress->jobs_ended++;
    progress->jobs_done += 1 - job->fraction;
    draw_if_due(progress);
    pthread_mutex_unlock(&progress->lock);
}
