// Finds what a texture's name stands for, and adds the nodes that convert or remember it.
#include <stdlib.h>
#include <string.h>

#include "graph/builder.h"
#include "pass/earlier.h"

Link graph_add_node(Graph *graph, GraphNode node)
{
    *arena_append(&graph->arena, graph->nodes, graph->node_count) = node;
    return graph->node_count - 1;
}

Link link_as_color(Graph *graph, Link link)
{
    if (link >= 0 || link_is_data(graph, link))
        return link;
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].adopts && graph->nodes[i].input == link)
            return i;
    const char *name = graph->sources[link_source(link)].name;
    return graph_add_node(graph, (GraphNode){.name = name, .input = link, .adopts = true});
}

static Link file_source(Graph *graph, const char *path)
{
    for (int i = 0; i < graph->source_count; i++)
        if (graph->sources[i].path && strcmp(graph->sources[i].path, path) == 0)
            return source_link(i);
    *arena_append(&graph->arena, graph->sources, graph->source_count) =
        (GraphSource){.name = path, .path = path};
    return source_link(graph->source_count - 1);
}

const char *list_named_file(const GraphBuilder *builder, const Scope *scope, const char *written)
{
    Graph *graph = builder->graph;
    return source_list(&graph->files, path_from(&graph->arena, scope->script->folder, written),
                       builder->error);
}

static bool find_named(const GraphBuilder *builder, const Scope *scope, const char *name,
                       Link *link)
{
    if (scope_find_texture(scope, name, link))
        return true;
    if (!strpbrk(name, "./\\"))
        return scope_refuse_texture(scope, name, builder->error);
    const char *path = list_named_file(builder, scope, name);
    if (path)
        *link = file_source(builder->graph, path);
    return path;
}

Location user_location(const Scope *scope, Location at)
{
    return scope->script->built_in ? scope->used_at : at;
}

// The node for NAME@-AGE, which those who name it in one script share.
static Link recall(Graph *graph, Scope *scope, const char *name, int age, Location at,
                   bool wants_color)
{
    GraphNode node = {.name = arena_format(&graph->arena, "%s%s@-%d", scope->prefix, name, age),
                      .at = user_location(scope, at),
                      .input = scope->input,
                      .reach = scope->reach,
                      .age = age,
                      .recalls_color = wants_color};
    bool known = scope_find_texture(scope, name, &node.recalls);
    if (known && wants_color)
        node.recalls = link_as_color(graph, node.recalls);
    for (int i = 0; !known && i < scope->awaited_count; i++)
        if (strcmp(graph->nodes[scope->awaited[i].node].name, node.name) == 0 &&
            graph->nodes[scope->awaited[i].node].recalls_color == wants_color)
            return scope->awaited[i].node;
    if (!known)
        *arena_append(&graph->arena, scope->awaited, scope->awaited_count) =
            (Awaited){name, graph->node_count};
    return graph_add_node(graph, node);
}

bool find_awaited_links(const GraphBuilder *builder, const Scope *scope)
{
    for (int i = 0; i < scope->awaited_count; i++) {
        GraphNode *node = &builder->graph->nodes[scope->awaited[i].node];
        if (!find_named(builder, scope, scope->awaited[i].name, &node->recalls)) {
            error_locate(builder->error, node->at);
            return false;
        }
        if (node->recalls_color) {
            const Link color = link_as_color(builder->graph, node->recalls); // may move the nodes
            builder->graph->nodes[scope->awaited[i].node].recalls = color;
        }
    }
    return true;
}

bool find_texture_link(const GraphBuilder *builder, const Binding *binding, bool wants_color,
                       Value *value)
{
    const char *mark = strrchr(value->text, '@');
    char *end = NULL;
    long offset = mark ? strtol(mark + 1, &end, 10) : 0;
    if (!mark || end == mark + 1 || *end) {
        const bool found = find_named(builder, binding->scope, value->text, &value->index);
        if (found && wants_color)
            value->index = link_as_color(builder->graph, value->index);
        return found;
    }
    if (offset > -1 || offset < -MAX_FRAMES_BACK)
        return fail(builder->error, STATUS_USAGE, "an earlier frame is from @-1 to @-%d, not %.40s",
                    MAX_FRAMES_BACK, mark);
    Graph *graph = builder->graph;
    const char *name = arena_format(&graph->arena, "%.*s", (int)(mark - value->text), value->text);
    value->index =
        recall(graph, binding->scope, name, (int)-offset, binding->argument.text_at, wants_color);
    return true;
}
