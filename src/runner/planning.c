// Keeps the plan in step with the sources' sizes and the values that move.
#include "image/sound.h"
#include "runner/runner_state.h"

enum { MAX_SIZING_ROUNDS = 16 };

static TextureInfo link_info(const void *context, Link link)
{
    const Runner *runner = context;
    if (link < 0)
        return runner->sources[link_source(link)];
    const Expansion *expansion = &runner->expansions[link];
    return draft_texture(&expansion->draft, expansion->result)->info;
}

static Moment moment_at(const Runner *runner, const Texture *sources, Rational time)
{
    Moment moment = {.time = rational_to_double(time), .duration = runner->duration};
    const Texture *sound = &sources[runner->graph->sound_source];
    for (Band band = 0; band < BAND_COUNT; band++)
        if (runner->graph->sound_source && texture_holds_sound(sound))
            moment.levels[band] = texture_plane(sound, 0, SOUND_ROW_LEVELS)[band];
    return moment;
}

static ExpansionChange update_node(Runner *runner, int index, const Texture *sources,
                                   const Moment *moment, Error *error)
{
    const GraphNode *node = &runner->graph->nodes[index];
    Expansion *expansion = &runner->expansions[index];
    if (node->adopts)
        return expansion_adopt(expansion, node, &sources[link_source(node->input)],
                               runner->compute.isa, runner->deep);
    if (!node->age)
        return expansion_update(expansion, node, runner->compute, runner->deep,
                                (ClipFacts){runner->notes[index], runner->origin}, moment,
                                link_info, runner, error);
    Link recalled = graph_recalled(runner->graph, node);
    bool known = recalled < 0 || runner->expansions[recalled].result.id;
    return expansion_recall(expansion, node, link_info(runner, known ? recalled : node->input));
}

// An earlier frame of a later node starts with a guess at its size, so this goes round until
// nothing changes.
static bool update_expansions(Runner *runner, const Texture *sources, Rational time, Error *error)
{
    const Graph *graph = runner->graph;
    const Moment moment = moment_at(runner, sources, time);
    for (int round = 0;; round++) {
        const GraphNode *changed = NULL;
        for (int i = 0; i < graph->node_count; i++) {
            ExpansionChange change = graph->nodes[i].needed
                                         ? update_node(runner, i, sources, &moment, error)
                                         : EXPANSION_KEPT;
            if (change == EXPANSION_KEPT)
                continue;
            plan_release(&runner->plan);
            if (change == EXPANSION_FAILED)
                return false;
            changed = changed ? changed : &graph->nodes[i];
        }
        if (!changed)
            return true;
        if (round == MAX_SIZING_ROUNDS)
            return fail_at(error, changed->at, "%s would change size with every frame",
                           changed->name);
    }
}

bool runner_update_plan(Runner *runner, const Texture *sources, Rational time, Error *error)
{
    const Graph *graph = runner->graph;
    Plan *plan = &runner->plan;
    if (!runner_learn_from_frame(runner, sources, error))
        return false;
    for (int i = 0; i < graph->source_count; i++) {
        if (!texture_info_equal(runner->sources[i], texture_info(&sources[i])))
            plan_release(plan);
        runner->sources[i] = texture_info(&sources[i]);
    }
    if (!update_expansions(runner, sources, time, error))
        return false;
    const double seconds = rational_to_double(time);
    if (plan->effects_over != plan_count_effects_over(graph, seconds))
        plan_release(plan);
    if (plan->steps)
        return true;
    plan_make(plan, graph, runner->expansions, runner->sources, seconds, runner->compute.isa,
              runner->gives_levels);
    histories_follow(&runner->histories, plan);
    runner->textures = arena_allocate(&plan->arena, plan->step_count, sizeof(Texture));
    runner->passes = arena_allocate(&plan->arena, plan->step_count, sizeof(Pass));
    runner->span_kernels = arena_allocate(&plan->arena, plan->step_count, sizeof(SpanKernel *));
    return true;
}
