// The edges that a container says are not to be shown: MP4's clean aperture and Matroska's crop.
// FFmpeg gives them only from 7.1, so they are read here for every version.
#pragma once

#include <libavformat/avformat.h>

#include "media/read/picture.h"
#include "media/read/window.h"

typedef struct {
    int width, height; // of the frames that it is for; zero if there is no crop
    int left, top, right, bottom;
    AVRational pixel_aspect; // where the crop bears on it; otherwise zero
} Crop;

// The window must still hold the container's header.
Crop crop_read(Window *window, const AVFormatContext *container, const AVStream *video);

// False if FFmpeg cannot do it. Pixels that share their chroma are not parted, so a few may be
// left.
bool crop_apply(const Crop *crop, AVFrame *frame);

// What is to be shown of a frame that has been through crop_apply; zero for all of it.
Area crop_remainder(const AVFrame *frame);
