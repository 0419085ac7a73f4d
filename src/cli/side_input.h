// A texture that is read beside the input, and kept in step with it by time.
#pragma once

#include "cli/job.h"
#include "media/reader.h"

typedef struct {
    ReadOptions read;
    Reader *reader; // opened at the input's first frame
    Frame frame;
    Buffer buffer;
    Texture texture; // as the chain sees it
} SideInput;

// `index` is its place in graph_sources. `rate` is the input's, which a sequence follows.
SideInput side_input_make(const Job *job, int index, Rational rate, const ReadOptions *input);
void side_input_release(SideInput *side);

// Brings `texture` to what is showing when the input's frame begins.
bool side_input_advance(SideInput *side, const Frame *input, Error *error);
