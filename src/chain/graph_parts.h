// The inside of a graph, for the code that builds it and the code that plans it.
#pragma once

#include "chain/graph.h"
#include "chain/script.h"
#include "chain/value.h"

// A texture of the graph: a node's result, by its index, or a source, by a negative number.
typedef int Link;

static inline Link source_link(int source)
{
    return -1 - source;
}

static inline int link_source(Link link)
{
    return -1 - link;
}

// One use of a filter. Scripts leave nothing but these.
typedef struct {
    const char *name; // outer.inner
    Location at;      // the nearest place in what the user wrote
    FilterId filter;
    Link input;
    Value *values; // for each parameter; a texture's index is a Link
    PassSettings settings;
    bool varies; // with time
    bool needed; // by a result
    bool learns; // from the colours of its input, all through the file
    bool as_text;
} GraphNode;

struct Graph {
    Arena arena;
    GraphNode *nodes; // each after all that it reads
    int node_count;
    GraphSource *sources;
    int source_count;
    Link *results; // the chain's, then the taps, then any text
    const char **result_names;
    int result_count;
    const char **files;
    int file_count;
    Texture **images;
    int image_count;
};
