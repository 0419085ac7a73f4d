// Where a still's data ends, for the formats whose decoders in FFmpeg do not mind.
#pragma once

#include <libavcodec/codec_id.h>
#include <stdbool.h>

#include "media/read/bytes.h"

// Its decoder would make up what is missing.
bool still_has_lost_pixels(Bytes file, enum AVCodecID codec);

// FFmpeg takes a palette from the very end of the file. This is its size without any padding there.
size_t pcx_size_unpadded(Bytes file);
