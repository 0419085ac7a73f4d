// What the files behind runner.h share.
#pragma once

#include "runner/history.h"
#include "runner/plan.h"
#include "runner/runner.h"

// Memory that is kept from frame to frame, and only ever grows.
typedef struct {
    void *memory;
    size_t bytes;
} Block;

struct Runner {
    const Graph *graph;
    Compute compute;
    Rational rate;
    double duration;
    Origin origin;
    bool deep;              // works in floats
    bool gives_levels;      // its results are RGBA8
    Expansion *expansions;  // for each node
    void **notes;           // for each node that learns; the array is NULL until they have
    const LessonPool *pool; // or NULL
    TextureInfo *sources;   // that the plan is for
    Plan plan;              // empty until it is made, and after a failure
    bool shows_still;
    Block *slots;
    int slot_count;
    Block scratch; // for every thread
    Histories histories;
    // For each step of the plan:
    Texture *textures;
    Pass *passes;
    SpanKernel **span_kernels;
};

// ---- lessons.c

// Does nothing if the runner has learnt already.
bool runner_learn_from_frame(Runner *runner, const Texture *sources, Error *error);
void runner_copy_lessons(Runner *to, const Runner *from);
void runner_forget_lessons(Runner *runner);

// ---- planning.c

bool runner_update_plan(Runner *runner, const Texture *sources, Rational time, Error *error);

// ---- drawing.c

// While `warming`, only what later frames read is drawn.
bool runner_draw_frame(Runner *runner, const Texture *sources, Rational time, bool warming,
                       Error *error);
