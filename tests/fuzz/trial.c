#include "fuzz/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scratch.h"
#include "image/texture_memory.h"
#include "runner/runner.h"

// Of all of a chain's passes together. Larger plans are made, but take too long to draw.
enum { MOST_PIXELS = 20000 };

void stop_for(const char *message)
{
    fprintf(stderr, "%s\n", message);
    abort();
}

void require_clear(const Error *error)
{
    require(error->status == STATUS_FILE || error->status == STATUS_USAGE ||
                error->status == STATUS_MEMORY,
            "a failure has no status");
    require(error->message[0], "a failure has no message");
}

bool holds(const uint8_t *data, size_t size, const char *text)
{
    return memmem(data, size, text, strlen(text));
}

char *text_of(const uint8_t *data, size_t size)
{
    return memcpy(allocate(size + 1, 1), data, size);
}

// ---- Files

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void enter_folder(void)
{
    if (folder)
        return;
    folder = format_text("%s/retrofx-fuzz-XXXXXX", scratch_folder());
    require(mkdtemp(folder) && chdir(folder) == 0, "cannot make a temporary folder");
    atexit(remove_folder);
}

void put_file(const char *name, const void *bytes, size_t size)
{
    enter_folder();
    // A file that is cut short and written again is flushed to the disk.
    unlink(name);
    FILE *file = fopen(name, "wbe");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
            "cannot write to the temporary folder");
}

int open_within_folder(const char *path, int flags)
{
    if (*path != '/' && !strstr(path, ".."))
        return open(path, flags);
    errno = ENOENT;
    return -1;
}

// ---- Chains

// Of every kind of alpha. Like most pictures, it ends part of the way through a vector.
static const Texture *sample_picture(void)
{
    static Texture picture;
    Error error;
    if (picture.pixels)
        return &picture;
    require(texture_create(&picture, (TextureInfo){{18, 6}, FORMAT_RGBA8, false}, &error),
            "out of memory");
    for (int y = 0; y < picture.size.height; y++)
        for (int x = 0; x < picture.size.width; x++)
            texture_row(&picture, y)[x] =
                ((x + 31u * y) * 2654435761u & (x % 5 ? ~0u : 0xffffff)) | (x % 3 ? 0xff000000 : 0);
    return &picture;
}

static bool load_image(void *context, const char *path, bool as_table, Texture *image, Error *error)
{
    (void)context, (void)path, (void)as_table;
    return texture_clone(image, sample_picture(), error);
}

// Each size in a plan follows a space.
static bool is_small(const char *plan)
{
    long long pixels = 0;
    for (const char *at = plan; (at = strchr(at, ' '));) {
        char *end;
        unsigned short width = strtoul(++at, &end, 10);
        if (*end == 'x')
            pixels += (long long)width * (unsigned short)strtoul(end + 1, NULL, 10);
    }
    return pixels <= MOST_PIXELS;
}

// NULL if it is refused or too large.
static const Texture *draw(Runner *runner, const Texture *sources, Rational time)
{
    char *plan;
    size_t size;
    FILE *text = open_memstream(&plan, &size);
    require(text, "out of memory");
    Error error = {0};
    bool planned = runner_print_plan(runner, sources, time, text, &error);
    fclose(text);
    bool small = is_small(plan);
    free(plan);
    if (planned && !small)
        return NULL;
    if (planned && runner_run(runner, sources, time, &error))
        return runner_result(runner, 0);
    require_clear(&error);
    return NULL;
}

static void require_same(const Texture *a, const Texture *b)
{
    require(!a == !b, "only one instruction set refuses the chain");
    if (!a || !b)
        return;
    require(size_equal(a->size, b->size), "the instruction sets give different sizes");
    require(!a->opaque || texture_scan_opaque(a), "the result claims to be opaque, and is not");
    for (int y = 0; y < a->size.height; y++)
        require(memcmp(texture_row(a, y), texture_row(b, y), a->size.width * sizeof(uint32_t)) == 0,
                "the instruction sets give different pixels");
}

static void draw_both_ways(const Graph *graph, const Texture *sources, bool must_agree)
{
    static const Rational times[] = {{0, 1}, {86399, 3}};
    Runner *plain = runner_create(graph, (Compute){ISA_BASELINE, 1, .dither = true});
    Runner *best = runner_create(graph, (Compute){cpu_best_isa(), 1, true, {.mode = JIT_ON}});
    for (int i = 0; i < COUNT_OF(times); i++) {
        const Texture *a = draw(plain, sources, times[i]), *b = draw(best, sources, times[i]);
        if (must_agree)
            require_same(a, b);
    }
    runner_free(plain);
    runner_free(best);
}

static void plan_once(const Graph *graph, const Texture *sources)
{
    Runner *runner = runner_create(graph, (Compute){cpu_best_isa(), 1, .dither = true});
    Size size;
    Error error = {0};
    if (!runner_result_size(runner, sources, RATIONAL_ZERO, &size, &error))
        require_clear(&error);
    runner_free(runner);
}

typedef enum { TRIAL_PLAN, TRIAL_DRAW, TRIAL_COMPARE } TrialKind;

static void try_graph(const char *chain, const Texture *velocity, TrialKind kind)
{
    static const char *const textures[] = {"depth", "velocity", "glow", "other"};
    enter_folder();
    GraphRequest request = {.chains = &chain,
                            .chain_count = 1,
                            .textures = textures,
                            .texture_count = COUNT_OF(textures),
                            .load_image = load_image};
    Error error = {0};
    Graph *graph = graph_build(&request, &error);
    if (!graph) {
        require_clear(&error);
        return;
    }
    int count;
    const GraphSource *wanted = graph_sources(graph, &count);
    Texture *sources = allocate(count, sizeof *sources);
    for (int i = 0; i < count; i++)
        sources[i] =
            velocity && strcmp(wanted[i].name, "velocity") == 0 ? *velocity : *sample_picture();
    if (kind == TRIAL_PLAN)
        plan_once(graph, sources);
    else
        draw_both_ways(graph, sources, kind == TRIAL_COMPARE);
    free(sources);
    graph_free(graph);
}

void try_chain(const char *chain, const Texture *velocity)
{
    try_graph(chain, velocity, TRIAL_COMPARE);
}

void try_drawing(const char *chain)
{
    try_graph(chain, NULL, TRIAL_DRAW);
}

void try_planning(const char *chain)
{
    try_graph(chain, NULL, TRIAL_PLAN);
}
