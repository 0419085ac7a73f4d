// MP4 shows one subtitle at a time. This cuts those that overlap into stretches, and gives each
// stretch all the lines that are on screen then.
#pragma once

#include <libavcodec/packet.h>

#include "base/error.h"

enum { CUE_HEADING = 2 }; // bytes before a cue's text, which give its length
enum { MOST_STACKED_CUES = 32 };

typedef bool CueWriter(void *context, AVPacket *cue, Error *error);

// Set `write` and `context`, and zero the rest.
typedef struct {
    CueWriter *write;
    void *context;
    AVPacket *showing[MOST_STACKED_CUES]; // the oldest first
    int count;
    int64_t reached; // all before this time has been written
} CueStack;

// Cues come in the order in which they begin.
bool cue_stack_add(CueStack *stack, AVPacket *cue, Error *error);

// Writes the stretches that end by that time.
bool cue_stack_advance(CueStack *stack, int64_t time, Error *error);

void cue_stack_release(CueStack *stack);
