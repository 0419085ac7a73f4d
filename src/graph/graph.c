// From a request to a graph: its sources, its results, and what those need.
#include "graph/graph.h"

#include <math.h>
#include <string.h>

#include "base/host.h"
#include "graph/builder.h"
#include "graph/chain_text.h"
#include "graph/resolve.h"
#include "image/texture_memory.h"

// Nothing made of it shows from `until` on.
static void mark_needed(Graph *graph, Link link, double until)
{
    if (link < 0) {
        GraphSource *source = &graph->sources[link_source(link)];
        source->needed_until = source->needed ? fmax(source->needed_until, until) : until;
        source->needed = true;
        return;
    }
    GraphNode *node = &graph->nodes[link];
    if (node->needed && node->needed_until >= until)
        return;
    node->needed = true;
    node->needed_until = until;
    const double shown_until = node->filter.directs ? fmin(until, node->off_from) : until;
    mark_needed(graph, node->input, node->learner ? INFINITY : shown_until);
    if (node->age)
        mark_needed(graph, node->recalls, until);
    if (node->age || node->adopts)
        return;
    // The first value of a node that directs is the picture without the effect.
    const Filter *filter = library_filter(node->filter);
    for (int i = 0; i < filter->param_count; i++)
        if (filter->params[i].type == PARAM_TEXTURE && node->values[i].set)
            mark_needed(graph, node->values[i].index, i == 0 ? until : shown_until);
}

// The command line's chains, as one script.
static bool read_request(const GraphRequest *request, Library *library, Script *script,
                         Error *error)
{
    *script = (Script){.folder = ""};
    for (int i = 0; i < request->chain_count; i++) {
        Location start = {.text = arena_format(library->arena, "%s", request->chains[i]),
                          .column = 1};
        if (!chain_text_parse(library->arena, start.text, start, script, error))
            return false;
    }
    return script_resolve(library, script, (Location){0}, error);
}

// The last filter once more, asked for its characters.
static bool add_text_result(Graph *graph, const char *output, Error *error)
{
    Link last = graph->results[0];
    if (last >= 0 && graph->nodes[last].filter.directs)
        return fail(error, STATUS_USAGE,
                    "%s: holds text, so the last filter cannot be mixed with a picture", output);
    if (last < 0 || graph->nodes[last].adopts ||
        !library_filter(graph->nodes[last].filter)->makes_text)
        return fail(error, STATUS_USAGE, "%s: holds text, so the chain must end with ascii",
                    output);
    GraphNode text = graph->nodes[last];
    text.as_text = true;
    text.settings.format = FORMAT_RGBA8;
    graph->results[graph->result_count - 1] = graph_add_node(graph, text);
    graph->result_names[graph->result_count - 1] = "text";
    return true;
}

static bool only_copies(const GraphNode *node)
{
    return !node->age && !node->adopts && !node->settings.names_format &&
           !settings_resize(&node->settings) &&
           strcmp(library_filter(node->filter)->name, "copy") == 0 && !node->filter.shader;
}

// A mere copy of the input is the input, whose samples can then be written as they came.
static Link unless_copy_of(const Graph *graph, Link result, Link input)
{
    Link link = result;
    while (link >= 0 && only_copies(&graph->nodes[link]))
        link = graph->nodes[link].input;
    return link == input ? input : result;
}

static void add_sound_source(Graph *graph)
{
    graph->sound_source = graph->source_count;
    *arena_append(&graph->arena, graph->sources, graph->source_count) =
        (GraphSource){.name = "sound", .is_sound = true, .needed = true};
    for (int i = 0; i < graph->node_count; i++)
        graph->nodes[i].sound = source_link(graph->sound_source);
}

static bool build(Graph *graph, const GraphRequest *request, Error *error)
{
    Arena *arena = &graph->arena;
    graph->files.arena = arena;
    Library library = library_make(&graph->files);
    Script script;
    const bool is_read = read_request(request, &library, &script, error);
    compiler_stop(&library.shaders.compiler);
    if (!is_read)
        return false;
    for (int i = -1; i < request->texture_count; i++)
        arena_append(arena, graph->sources, graph->source_count)->name =
            i < 0 ? "input" : arena_format(arena, "%s", request->textures[i]);

    graph->result_count = 1 + request->tap_count + (request->text_output != NULL);
    graph->results = arena_allocate(arena, graph->result_count, sizeof *graph->results);
    graph->result_names = arena_allocate(arena, graph->result_count, sizeof *graph->result_names);
    graph->result_names[0] = "output";
    Scope scope = {.graph = graph,
                   .script = &script,
                   .prefix = "",
                   .input = link_as_color(graph, source_link(0))};
    const Link input = graph->results[0] = scope.input;
    if (!flatten_script(&(GraphBuilder){graph, request, error}, &scope, &graph->results[0]))
        return false;
    graph->results[0] = unless_copy_of(graph, graph->results[0], input);
    for (int i = 0; i < request->tap_count; i++) {
        graph->result_names[1 + i] =
            arena_format(arena, "%s %s", host_phrase(PHRASE_TAP), request->taps[i]);
        if (!scope_find_tap(&scope, request->taps[i], &graph->results[1 + i], error)) {
            error_prefix(error, "%s", graph->result_names[1 + i]);
            return false;
        }
        graph->results[1 + i] = link_as_color(graph, graph->results[1 + i]);
    }
    if (request->text_output && !add_text_result(graph, request->text_output, error))
        return false;
    for (int i = 0; i < graph->result_count; i++)
        mark_needed(graph, graph->results[i], INFINITY);
    if (graph_find_user(graph, USES_SOUND) || graph_find_listener(graph))
        add_sound_source(graph);
    return true;
}

Graph *graph_build(const GraphRequest *request, Error *error)
{
    Graph *graph = allocate(1, sizeof *graph);
    if (build(graph, request, error))
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    for (int i = 0; i < graph->image_count; i++)
        texture_destroy(graph->images[i]);
    arena_release(&graph->arena);
    deallocate(graph);
}
