// Which of a container's streams are its picture and its sound.
#pragma once

#include <libavformat/avformat.h>

#include "media/read/input.h"

// The default one, or else the largest; an alpha is the last. NULL if there is none.
AVStream *container_choose_video(const AVFormatContext *container, bool for_alpha);

// The default track, or else the first. NULL if there is none.
AVStream *container_choose_sound(const AVFormatContext *container);

// A broadcast may hold several channels, each with its own picture and sound.
bool is_of_other_programme(const AVFormatContext *container, int index, int video_index);

// Whether the headers tell of sound, and none has been found in the first few seconds.
bool container_misses_sound(const AVFormatContext *container, const Input *input);
