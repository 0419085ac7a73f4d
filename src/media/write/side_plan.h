// Deciding, before any frame is rendered, what becomes of each of a source's other tracks.
#pragma once

#include "media/write/muxer.h"
#include "media/write/recoder.h"
#include "media/write/sink.h"

typedef struct {
    AVStream *stream; // in the output; NULL if no packet of the track is written
    Recoder recoder;  // closed if the track is copied
    AVPacket *cover;  // the one packet of a cover picture, which the source holds ready
} SidePlan;

// Adds the track to the muxer as it is or converted, or leaves it out. Notes the last two.
bool side_plan_make(SidePlan *plan, const AVStream *source, Muxer *muxer,
                    const Destination *destination, Error *error);
void side_plan_release(SidePlan *plan);

// For a clip format that holds nothing but pictures.
void side_plan_note_none_kept(const Destination *destination);

// Tries -c:a and -b:a, to refuse wrong ones before any work.
bool side_plan_check(const Settings *settings, Error *error);
