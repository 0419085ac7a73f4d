// A picture as its decoder leaves it, with what is needed to show it rightly.
#pragma once

#include <libavutil/frame.h>

#include "image/color_space.h"
#include "media/damage.h"
#include "media/frame.h"
#include "media/read/bytes.h"
#include "media/read/orientation.h"

typedef struct {
    int left, top;
    Size size;
} Area;

// What a still's file says of its colour, where the frame has no place for it. Zero says nothing.
typedef struct {
    bool has_codes; // those of color_tags.h, which outrank a profile
    int primaries_code, transfer_code;
    bool is_srgb; // which outranks the rest
    double gamma; // a sample is light to this power
    Primaries primaries;
} StatedColor;

typedef struct {
    AVFrame *frame;
    AVFrame *matte; // or NULL: its alpha, or else its first channel, is the alpha
    Area crop;      // the part of `frame` that is shown, before it is turned; all of it if zero
    Orientation orientation;
    AVBufferRef *profile; // ICC, or NULL
    StatedColor stated;
    bool premultiplied;
    bool is_half;    // the frame's floats were halves
    float peak_nits; // of PQ video, or zero if it does not say
    int largest; // the stored value of white, where the decoder has stretched it to fill its bits
} Picture;

// Leaves the picture zeroed, and accepts one that is.
void picture_release(Picture *picture);

// Gives the picture a frame over tightly packed rows, which it will pass to deallocate().
bool picture_adopt_pixels(Picture *picture, void *pixels, enum AVPixelFormat format, Size size,
                          Error *error);

// A frame of zeros. NULL if memory runs out.
AVFrame *blank_frame(enum AVPixelFormat format, Size size);

// With no matrix, the planes are green, blue and red. Decoders say so only if the colour is sRGB.
void frame_name_planes_rgb(AVFrame *frame);

// Of one channel, in a frame whose planes are floats.
float *frame_float_row(const AVFrame *frame, int channel, int64_t y);

// Tightly packed: grey, red and green, or RGB.
typedef struct {
    Bytes bytes;
    int channels;
    bool big_endian;
} Floats;

// Too few of them are damage.
bool picture_copy_floats(Picture *picture, Floats floats, Size size, Damage *damage, Error *error);

// Adds to the end of the profile.
bool picture_append_profile(Picture *picture, const uint8_t *bytes, size_t count, Error *error);

// Accepts NULL.
bool picture_share_profile(Picture *picture, const AVBufferRef *profile, Error *error);

// Gives `copy` the same pixels and profile, without copying them.
bool picture_share(Picture *copy, const Picture *original, Error *error);

// Once cropped.
static inline Size picture_stored_size(const Picture *picture)
{
    return picture->crop.size.width ? picture->crop.size
                                    : (Size){picture->frame->width, picture->frame->height};
}

bool picture_may_have_alpha(const Picture *picture);

bool area_contains(Area outer, Area inner);
// The part that lies in a picture of that size, or zero if none does.
Area area_within(Area area, Size size);
