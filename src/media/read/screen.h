// What an animation shows: each frame is a patch, drawn over what the earlier ones have left.
#pragma once

#include "media/read/picture.h"

// What becomes of a patch's area before the next is drawn.
typedef enum { DISPOSE_KEEP, DISPOSE_CLEAR, DISPOSE_RESTORE } Disposal;

typedef struct {
    Area area; // may overhang the right and bottom edges
    Disposal disposal;
    bool translucent; // may have pixels that are not opaque
    bool blends;      // is laid over what is there, instead of replacing it
} Patch;

// A patch with its pixels, which are in the screen's format.
typedef struct {
    Patch patch;
    uint8_t *pixels;
    size_t stride;
    int rows; // from the top; any others are lost
} DrawnPatch;

// A zeroed one is closed.
typedef struct {
    Size size;
    enum AVPixelFormat format; // packed, of 8 bits or of 16 in little-endian order, with alpha last
    int pixel_bytes;
    bool is_webp;   // whose library blends in a way of its own
    bool is_opaque; // so what is cleared is black
    uint8_t *pixels, *saved;
    Patch patch;   // the latest
    Area cleared;  // for that patch, which WebP does not blend there
    bool was_anew; // that patch showed nothing of those before it
} Screen;

// It starts out transparent, as in browsers, whatever background the file names.
bool screen_open(Screen *screen, Size size, enum AVPixelFormat format, Error *error);
void screen_close(Screen *screen);

// Disposes of the last patch and draws this one. `picture` is NULL, or gets a copy of the result.
bool screen_draw(Screen *screen, const DrawnPatch *drawn, int threads, Picture *picture,
                 Error *error);
