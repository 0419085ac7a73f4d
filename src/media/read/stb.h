// The formats that stb_image reads rightly: PNG, 8-bit JPEG and Radiance HDR.
#pragma once

#include "media/read/still.h"

void stb_start(void);

// For a PNG or JPEG that is known to be whole. The format is grey, grey and alpha, or four
// channels, of 8 bits or of 16 in little-endian order.
bool stb_decode(Bytes file, enum AVPixelFormat format, Picture *picture, Error *error);
// For a JPEG that lacks only its end marker.
bool stb_decode_unended_jpeg(Bytes file, enum AVPixelFormat format, Picture *picture, Error *error);

// Whether it can read such a header. It has no run-length BMP.
bool stb_knows(Bytes file);
bool stb_decode_bmp(Bytes file, Picture *picture, Damage *damage, Error *error);
bool stb_decode_radiance(Bytes file, Picture *picture, Damage *damage, Error *error);
