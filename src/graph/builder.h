// What the files that build a graph share.
#pragma once

#include "graph/graph.h"
#include "graph/scope.h"

typedef struct {
    Graph *graph;
    const GraphRequest *request;
    Error *error;
} GraphBuilder;

// ---- links.c

Link graph_add_node(Graph *graph, GraphNode node);

// A source comes as its file holds it, and whatever a pass draws is already as filters want it.
Link link_as_color(Graph *graph, Link link);

// Sets the value's index from its text: a name, a file, or an earlier frame of either.
bool find_texture_link(const GraphBuilder *builder, const Binding *binding, bool wants_color,
                       Value *value);
// At the end of a script, for the earlier frames of passes that came later in it.
bool find_awaited_links(const GraphBuilder *builder, const Scope *scope);

// The path to open, or NULL.
const char *list_named_file(const GraphBuilder *builder, const Scope *scope, const char *written);

// A fault in a built-in script's use is reported where the user wrote its name.
Location user_location(const Scope *scope, Location at);

// ---- flatten.c

// `link` comes in as the script's input, and goes out as its result.
bool flatten_script(const GraphBuilder *builder, Scope *scope, Link *link);
