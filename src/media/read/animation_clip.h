// GIF, APNG and animated WebP as clips: what they share.
#pragma once

#include "base/memory.h"
#include "base/read_ahead.h"
#include "media/read/clip.h"
#include "media/read/still.h"

// One patch as it is decoded. They depend on one another only once they are drawn on the screen.
typedef struct {
    DrawnPatch drawn; // its pixels are for deallocate()
    Rational delay;
    char fault[100]; // empty if it is whole
} Drawing;

// The first fault is the one that is kept.
void drawing_add_fault(Drawing *drawing, const char *fault);

typedef struct AnimationClip AnimationClip;

// The first member of each format's own clip, which sets it up as far as `decode`.
struct AnimationClip {
    Clip clip;
    Animation animation;
    Still look; // the orientation and profile of every frame
    Screen screen;
    Arena arena;     // for all that the format holds
    int patch_count; // one for each frame, unless the only frame is made of many
    // On any thread, and for several patches at once. Damage is no failure here.
    bool (*decode)(const AnimationClip *clip, int index, Drawing *drawing, Error *error);

    const Input *input;
    int threads;
    ReadAhead *ahead;
    int patches_drawn;
    int64_t shown;
    Rational time;
};

// Ends the opening of a format's clip. If that has failed, this closes it, and is NULL.
Clip *animation_clip_finish(AnimationClip *clip, const Input *input, bool opened);

Clip *gif_open(const Input *input, Error *error);
// Also reads a plain PNG, as one frame.
Clip *apng_open(const Input *input, Error *error);
Clip *webp_open(const Input *input, Error *error);

// Takes the first frame of a clip, which may be NULL after a failure, and closes it.
bool clip_take_still(Clip *clip, Still *still, Error *error);
