#include "job/batch.h"

#include "base/names.h"
#include "job/pooling.h"
#include "job/recipe.h"

static Graph *build_graph(const JobSpec *spec, Compute *compute, Error *error)
{
    GraphRequest request = {.chains = spec->chains.items,
                            .chain_count = spec->chains.count,
                            .textures = spec->textures.names.items,
                            .texture_count = spec->textures.names.count,
                            .taps = spec->taps.names.items,
                            .tap_count = spec->taps.names.count,
                            .load_image = load_first_picture,
                            .load_image_context = compute,
                            .text_output = spec_asks_for_text(spec) ? spec->output : NULL};
    return graph_build(&request, error);
}

static void build_look(Batch *batch, Look *look)
{
    TextList textures = {0};
    for (int i = 0; i < batch->spec->textures.names.count; i++)
        text_list_add(&batch->arena, &textures, batch->spec->textures.names.items[i]);
    for (int i = 0; i < look->stand_ins.count; i++)
        text_list_add(&batch->arena, &textures, look->stand_ins.items[i]);
    const GraphRequest request = {.chains = &look->chain,
                                  .chain_count = 1,
                                  .textures = textures.items,
                                  .texture_count = textures.count,
                                  .load_image = load_first_picture,
                                  .load_image_context = &batch->compute};
    Error error;
    look->graph = graph_build(&request, &error);
    if (!look->graph)
        look->problem = look_problem(&batch->arena, error.message);
}

static bool check_texture_names(Batch *batch, const TextList *given, const char *option,
                                Error *error)
{
    int count;
    const GraphSource *sources = graph_sources(batch->graph, &count);
    TextList known = {0};
    for (int i = 1; i < count && !sources[i].is_sound; i++)
        text_list_add(&batch->arena, &known, sources[i].name);
    for (int i = 0; i < given->count; i++)
        if (names_find(given->items[i], known.items, known.count) < 0)
            return fail(
                error, STATUS_USAGE, "%s: no texture is called '%s'; %s", option, given->items[i],
                known.count ? names_advice(&batch->arena, given->items[i], known.items, known.count)
                            : "name one from -tex, or a file as the chain does");
    return true;
}

bool batch_prepare(Batch *batch, const JobSpec *spec, Error *error)
{
    *batch = (Batch){.spec = spec, .compute = spec_compute(spec)};
    Arena *arena = &batch->arena;
    batch->graph = build_graph(spec, &batch->compute, error);
    if (!batch->graph || !check_texture_names(batch, &spec->timings.started, "-tex-start", error) ||
        !check_texture_names(batch, &spec->timings.ended, "-tex-end", error) ||
        !looks_gather(arena, spec, &batch->looks, error) ||
        !inputs_gather(arena, spec, &batch->inputs, error))
        return false;
    batch->jobs = arena_allocate(arena, batch->inputs.count, sizeof *batch->jobs);
    batch->count = batch->inputs.count;
    batch->several = batch->inputs.several;
    for (int i = 0; i < batch->inputs.count; i++)
        if (!job_prepare(arena, spec, batch->graph, &batch->inputs.items[i], &batch->jobs[i],
                         error))
            return false;
    for (int i = 0; i < batch->looks.count; i++)
        build_look(batch, &batch->looks.items[i]);
    Digest chain = job_has_output(batch->jobs) ? digest_of_chain(spec, batch->graph, &batch->looks)
                                               : (Digest){0};
    for (int i = 0; i < batch->count; i++) {
        batch->jobs[i].chain_digest = chain;
        batch->jobs[i].looks = batch->looks.count ? &batch->looks : NULL;
    }
    return batch_prepare_pool(batch, error);
}

void batch_release(Batch *batch)
{
    if (batch->graph)
        graph_free(batch->graph);
    for (int i = 0; i < batch->looks.count; i++)
        if (batch->looks.items[i].graph)
            graph_free(batch->looks.items[i].graph);
    for (int i = 0; i < batch->count && batch->jobs[i].record; i++)
        arena_release(&batch->jobs[i].record->arena);
    arena_release(&batch->arena);
}
