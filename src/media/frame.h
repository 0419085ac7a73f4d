// What passes between a reader and a writer.
#pragma once

#include "base/rational.h"
#include "image/texture.h"

// What a picture is read for. Depth, velocity and tables are data, which no colour profile applies
// to.
typedef enum { PURPOSE_COLOR, PURPOSE_DEPTH, PURPOSE_VELOCITY, PURPOSE_TABLE } Purpose;

// How a file held its samples, which says what they mean as data.
typedef struct {
    int bits;    // of a whole number; 0 for floats
    int largest; // the whole number that reads as 1
} Storage;

// A frame's share of the closed captions: the three-byte units of ATSC A/53, of up to two fields.
typedef struct {
    uint8_t size, bytes[2 * 31 * 3];
} Captions;

typedef struct {
    Texture picture;   // upright; `opaque` is true exactly when every pixel is
    Rational time;     // from the start of the file, whatever part is being read
    Rational duration; // how long it shows in the file
    // When it is on screen within what is being read, which may begin or end during a pause.
    Rational shown_from, shown_until;
    int64_t number; // what a numbered output calls it: a sequence's own number, else from 1
    Storage storage;
    Captions captions;
    // In a run in floats, the decoder's own frame if `picture` is just that. It lasts as long.
    const struct AVFrame *decoded;
    // Of a result: the last that the chain drew in, to which the picture may not have kept.
    const struct Palette *palette;
} Frame;

typedef enum { MEDIA_STILL, MEDIA_CLIP } MediaKind;

enum { CAPTURE_DATE_SIZE = 40 };

enum { MASTERING_UNIT = 50000, MASTERING_NIT = 10000 };

// What HDR video says of the display that it was graded on, and of its own light. Zero if nothing.
typedef struct {
    bool has_points;
    int points[4][2];       // x and y of red, green, blue and white, in parts of MASTERING_UNIT
    int brightest, darkest; // in parts of MASTERING_NIT
    int brightest_pixel, brightest_frame; // MaxCLL and MaxFALL, in nits
} Mastering;

// How a source holds its colour, by its first picture.
typedef struct {
    int bits; // of a sample; at least 8
    bool is_float, is_yuv;
    // The codes of color_tags.h. Each is 0 if it is not given, and after tone mapping.
    int primaries, transfer;
    // If frames hold HDR, their brightest light, in multiples of white; else 0.
    float peak;
    Mastering mastering;
    int pixel_format, matrix, range, siting; // in FFmpeg's terms
} SourceColor;

// What a writer needs to know of the frames to come.
typedef struct {
    MediaKind kind; // of the source itself: a still that is repeated into a clip is a still
    Size size;      // of every frame
    bool may_have_alpha;
    Rational pixel_aspect;  // a pixel's width over its height on screen
    Rational rate;          // nominal frames a second
    Rational mean_rate;     // over the whole file; a zero numerator if unknown
    Rational time_base;     // every time that a frame gives is a whole multiple of this
    Rational start;         // the time in the file that becomes zero in the output
    Rational duration;      // of the part being read: an estimate, or zero if unknown
    bool length_is_guessed; // so that estimate may be far out
    int plays;              // of an animation: 0 for ever; -1 if the source does not say
    char capture_date[CAPTURE_DATE_SIZE]; // ISO 8601, or empty
    SourceColor color;
    bool in_floats; // the run is
} MediaInfo;
