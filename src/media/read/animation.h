// What an animation's headers say of its frames, which FFmpeg does not pass on.
#pragma once

#include "media/frame.h"
#include "media/read/input.h"

typedef struct {
    int64_t frames; // 0 for a plain PNG
    int plays;      // 0 for ever
    bool has_alpha;
    Rational shortest_delay, duration;
    Rational tick; // every delay is a whole multiple of this
} Animation;

// Each refuses a seekable input that is cut off or too large, and reads no pixels.
bool gif_scan(const Input *input, Animation *animation, Error *error);
bool png_scan(const Input *input, Animation *animation, Error *error);

void animation_add_frame(Animation *animation, Rational delay);

// Fills in a clip's timing and alpha.
void animation_describe(const Animation *animation, MediaInfo *info);

// Browsers show a frame for a tenth of a second if it asks for a hundredth or less.
Rational animation_browser_delay(Rational delay);
