// A part's mark in its container, and the part's packets as they were encoded.
#pragma once

#include "media/part_mark.h"
#include "media/read/demuxer.h"

void part_mark_write(const PartMark *mark, AVFormatContext *container);

typedef struct {
    const char *path;
    Input input;
    Demuxer demuxer;
    PartMark mark;
} PartFile;

// It must be closed even if it fails to open, and must not move while open. Messages begin with
// the path.
bool part_file_open(PartFile *part, const char *path, Error *error);
void part_file_close(PartFile *part);

// READ_FRAME is a packet of the video, with a time at which to show it.
ReadResult part_file_read(PartFile *part, AVPacket *packet, Error *error);
