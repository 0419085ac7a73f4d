// Telling a file's format from its content, without decoding it.
#pragma once

#include <libavcodec/codec_id.h>

#include "media/frame.h"
#include "media/read/animation.h"
#include "media/read/input.h"

typedef enum {
    CONTENT_PNG,
    CONTENT_JPEG,
    CONTENT_WEBP,
    CONTENT_HEIF, // a still HEIC or AVIF
    CONTENT_ICO,
    CONTENT_PFM,
    CONTENT_FLO,
    CONTENT_RADIANCE,
    CONTENT_FFMPEG_STILL, // the whole file is one packet for `codec`
    CONTENT_ANIMATION,    // GIF, APNG or WebP, by `codec`; it may have only one frame
    CONTENT_CONTAINER,    // or nothing known: only a demuxer can tell
} ContentType;

typedef struct {
    ContentType type;
    MediaKind kind;
    enum AVCodecID codec;
    bool has_alpha_video; // beside the colour, in a container
    Animation animation;  // of a GIF or a PNG
} Content;

// Fails for a format that is known and cannot be read. Leaves the input seekable, unless it is a
// container that can be streamed.
bool sniff(Input *input, Content *content, Error *error);

// Refuses a layer, unless it is NULL or the content is an EXR.
bool content_check_layer(const Content *content, const char *layer, Error *error);
