// Titles, languages, dates and chapters, from a source container to an output.
#pragma once

#include "media/side_tracks.h"
#include "media/write/sink.h"

// NULL unless the frames come from a container.
static inline const SideTracks *source_tracks(const Destination *destination)
{
    return destination->source ? reader_side_tracks(destination->source) : NULL;
}

// Those of the whole file and of its video. Chapters are cut to the part being written.
void tags_carry_over(AVFormatContext *container, AVStream *video, const Destination *destination);

// Those of one track, and its disposition.
void tags_copy_stream(AVStream *to, const AVStream *from);
