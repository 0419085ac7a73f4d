#include "base/limits.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "runner/runner_state.h"

Runner *runner_create(const Graph *graph, Compute compute)
{
    Runner *runner = allocate(1, sizeof *runner);
    *runner = (Runner){
        .graph = graph,
        .compute = compute,
        .rate = {DEFAULT_RATE, 1},
        .gives_levels = true,
        .expansions = allocate(graph->node_count, sizeof(Expansion)),
        .sources = allocate(graph->source_count, sizeof(TextureInfo)),
    };
    return runner;
}

Runner *runner_create_twin(const Runner *runner, int threads)
{
    Runner *twin = runner_create(runner->graph, runner->compute);
    twin->compute.threads = threads;
    twin->rate = runner->rate;
    twin->duration = runner->duration;
    twin->origin = runner->origin;
    twin->deep = runner->deep;
    twin->gives_levels = runner->gives_levels;
    runner_copy_lessons(twin, runner);
    return twin;
}

void runner_set_rate(Runner *runner, Rational rate)
{
    runner->rate = rate;
}

void runner_set_origin(Runner *runner, const char *name, const char *date)
{
    runner->origin = (Origin){name, date};
}

void runner_set_duration(Runner *runner, double seconds)
{
    runner->duration = seconds;
}

void runner_work_in_floats(Runner *runner, bool deep)
{
    if (deep == runner->deep)
        return;
    runner->deep = deep;
    runner->gives_levels = !deep;
    runner_forget(runner);
    plan_release(&runner->plan);
    for (int i = 0; i < runner->graph->node_count; i++)
        expansion_release(&runner->expansions[i]);
}

void runner_forget(Runner *runner)
{
    runner->shows_still = false;
    histories_clear(&runner->histories);
}

void runner_free(Runner *runner)
{
    if (!runner)
        return;
    runner_forget(runner);
    deallocate(runner->histories.items);
    runner_forget_lessons(runner);
    for (int i = 0; i < runner->graph->node_count; i++)
        expansion_release(&runner->expansions[i]);
    for (int i = 0; i < runner->slot_count; i++)
        deallocate(runner->slots[i].memory);
    plan_release(&runner->plan);
    deallocate(runner->scratch.memory);
    deallocate(runner->slots);
    deallocate(runner->sources);
    deallocate(runner->expansions);
    deallocate(runner);
}

bool runner_run(Runner *runner, const Texture *sources, Rational time, Error *error)
{
    const bool ran = runner_draw_frame(runner, sources, time, false, error);
    runner->shows_still = false;
    return ran;
}

RunnerNeeds runner_needs(const Runner *runner)
{
    const Plan *plan = &runner->plan;
    RunnerNeeds needs = {.earlier_frames = plan->memory_count > 0};
    for (int i = 0; i < plan->step_count; i++) {
        const TextureInfo info = plan->steps[i].info;
        needs.most_pixels = int_max(needs.most_pixels, info.size.width * info.size.height);
        needs.bytes += i < plan->source_count ? texture_bytes(info) : 0;
    }
    for (int slot = 0; slot < plan->slot_count; slot++)
        needs.bytes += plan->slot_bytes[slot];
    return needs;
}

bool runner_reach(Runner *runner, const Texture *sources, Rational time, Reach *reach, Error *error)
{
    if (!runner_update_plan(runner, sources, time, error))
        return false;
    *reach = plan_reach(&runner->plan, runner->graph);
    return true;
}

bool runner_result_size(Runner *runner, const Texture *sources, Rational time, Size *size,
                        Error *error)
{
    if (!runner_update_plan(runner, sources, time, error))
        return false;
    *size = runner->plan.steps[runner->plan.results[0]].info.size;
    return true;
}

bool runner_warm(Runner *runner, const Texture *sources, Rational time, Error *error)
{
    return runner_draw_frame(runner, sources, time, true, error);
}

static int frames_to_settle(const Runner *runner)
{
    // In this many, what fades by a tenth in each falls to a thousandth of a level.
    enum { UNLESS_STATED = 120 };
    int frames = 0;
    for (int i = 0; i < runner->plan.memory_count; i++) {
        const int stated = runner->expansions[runner->plan.memories[i].node].draft.settling;
        frames = int_max(frames, stated ? stated : UNLESS_STATED);
    }
    return frames;
}

bool runner_settle(Runner *runner, const Texture *sources, Rational time, int frames, Error *error)
{
    if (!runner_update_plan(runner, sources, time, error))
        return false;
    frames = frames == USUAL_SETTLING ? frames_to_settle(runner) : frames;
    runner->shows_still = true;
    bool steady = false;
    for (int frame = 0; frame < frames && !steady; frame++) {
        if (!runner_warm(runner, sources, time, error))
            return false;
        steady = true;
        for (int i = 0; i < runner->histories.count && steady; i++)
            steady = history_is_steady(&runner->histories.items[i]);
    }
    return true;
}

const Texture *runner_result(const Runner *runner, int index)
{
    return &runner->textures[runner->plan.results[index]];
}

const Palette *runner_result_palette(const Runner *runner, int index)
{
    const Graph *graph = runner->graph;
    for (Link link = graph->results[index]; link >= 0; link = graph->nodes[link].input)
        if (runner->expansions[link].draft.palette)
            return runner->expansions[link].draft.palette;
    return NULL;
}

bool runner_print_plan(Runner *runner, const Texture *sources, Rational time, FILE *to,
                       Error *error)
{
    if (!runner_update_plan(runner, sources, time, error))
        return false;
    plan_print(&runner->plan, runner->graph, to);
    return true;
}
