// One image of a PNG, be it the only one or an animation's frame, through libpng.
#pragma once

#include "media/read/animation_clip.h"

enum { PNG_IHDR_SIZE = 13, PNG_FRAMING = 12 }; // a chunk's length, type and CRC

typedef struct {
    uint8_t header[PNG_IHDR_SIZE]; // the file's, whose size is not the image's
    Bytes palette, transparency;
    Size size;
    Bytes data; // deflated
    char complaint[100];
} PngImage;

// Grey, grey and alpha, or four channels, of 8 bits or of 16 in little-endian order.
enum AVPixelFormat png_pixel_format(const uint8_t *header, bool has_alpha);

// Takes what a chunk says of colour or EXIF, if it is one of those.
bool png_is_metadata(const uint8_t *type);
bool png_read_metadata(const uint8_t *type, Bytes data, Still *still, Error *error);

// Decodes what it can, in the screen's format. Fails only for want of memory.
bool png_image_decode(PngImage *image, const Screen *screen, Drawing *drawing, Error *error);
