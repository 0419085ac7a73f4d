// What filters learn before the first frame, each through the filters before it.
#include <string.h>

#include "graph/library.h"
#include "pass/learner.h"
#include "runner/runner_state.h"

struct Lesson {
    Runner *upstream; // its result is what the filter reads
    const Learner *learner;
    void *notes;
    bool has_begun;
};

bool lesson_add(Lesson *lesson, const Texture *sources, Rational time, Error *error)
{
    runner_forget(lesson->upstream);
    if (!runner_run(lesson->upstream, sources, time, error))
        return false;
    lesson->learner->study(lesson->notes, runner_result(lesson->upstream, 0));
    lesson->has_begun = true;
    return true;
}

static void conclude(const Runner *runner, const GraphNode *node, void *notes)
{
    const Filter *filter = library_filter(node->filter);
    Arena arena = {0};
    void *params = arena_allocate(&arena, 1, filter->params_size);
    for (int i = 0; i < filter->param_count; i++)
        value_store(&node->values[i], &filter->params[i], &(Moment){.duration = runner->duration},
                    params);
    const char *file = runner->origin.name;
    node->learner->conclude(notes, params,
                            file ? arena_format(&arena, "%s: %s", file, node->name) : node->name);
    arena_release(&arena);
}

struct LessonPool {
    const Graph *graph;
    void **notes; // for each node that pools its lessons
    int round;    // the node that is learning; those before it have learnt
};

LessonPool *lesson_pool_create(Arena *arena, const Graph *graph)
{
    LessonPool *pool = arena_allocate(arena, 1, sizeof *pool);
    *pool = (LessonPool){graph, arena_allocate(arena, graph->node_count, sizeof(void *)), -1};
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].needed && graph->nodes[i].pools_lessons)
            pool->notes[i] = arena_allocate(arena, 1, graph->nodes[i].learner->bytes);
    return pool;
}

bool lesson_pool_advance(LessonPool *pool)
{
    while (++pool->round < pool->graph->node_count)
        if (pool->notes[pool->round])
            return true;
    return false;
}

void runner_join_pool(Runner *runner, const LessonPool *pool)
{
    runner->pool = pool && pool->round >= 0 ? pool : NULL;
}

static bool teach_node(Runner *runner, int index, SampleFeed *feed, void *context, Error *error)
{
    Graph upstream = *runner->graph;
    upstream.node_count = index;
    upstream.results = &upstream.nodes[index].input;
    upstream.result_count = 1;
    const GraphNode *node = &upstream.nodes[index];
    runner->notes[index] = allocate(1, node->learner->bytes);
    void *pooled = runner->pool ? runner->pool->notes[index] : NULL;
    if (pooled && index < runner->pool->round) {
        memcpy(runner->notes[index], pooled, node->learner->bytes);
        return true;
    }
    Lesson lesson = {runner_create(&upstream, runner->compute), node->learner,
                     .notes = pooled ? pooled : runner->notes[index]};
    lesson.upstream->origin = runner->origin;
    lesson.upstream->rate = runner->rate;
    lesson.upstream->duration = runner->duration;
    lesson.upstream->deep = runner->deep;
    // On loan, for the filters before this one, which have already learnt.
    lesson.upstream->notes = runner->notes;
    bool fed = feed(context, &lesson, error);
    lesson.upstream->notes = NULL;
    runner_free(lesson.upstream);
    if (fed && lesson.has_begun && node->learner->conclude)
        conclude(runner, node, lesson.notes);
    return fed;
}

bool runner_learn(Runner *runner, SampleFeed *feed, void *context, Error *error)
{
    const Graph *graph = runner->graph;
    runner->notes = allocate(graph->node_count + 1, sizeof(void *));
    for (int i = 0; i < graph->node_count && (!runner->pool || i <= runner->pool->round); i++)
        if (graph->nodes[i].needed && graph->nodes[i].learner &&
            !teach_node(runner, i, feed, context, error)) {
            runner_forget_lessons(runner);
            return false;
        }
    return true;
}

bool runner_has_learnt(const Runner *runner)
{
    return runner->notes;
}

static bool feed_one_frame(void *sources, Lesson *lesson, Error *error)
{
    return lesson_add(lesson, sources, RATIONAL_ZERO, error);
}

bool runner_learn_from_frame(Runner *runner, const Texture *sources, Error *error)
{
    return runner->notes || runner_learn(runner, feed_one_frame, (void *)sources, error);
}

void runner_copy_lessons(Runner *to, const Runner *from)
{
    const Graph *graph = from->graph;
    to->notes = allocate(graph->node_count + 1, sizeof(void *));
    for (int i = 0; i < graph->node_count; i++)
        if (from->notes[i]) {
            const size_t bytes = graph->nodes[i].learner->bytes;
            to->notes[i] = memcpy(allocate(1, bytes), from->notes[i], bytes);
        }
}

void runner_forget_lessons(Runner *runner)
{
    for (int i = 0; runner->notes && i < runner->graph->node_count; i++)
        deallocate(runner->notes[i]);
    deallocate(runner->notes);
    runner->notes = NULL;
}
