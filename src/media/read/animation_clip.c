#include "media/read/animation_clip.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "media/read/meaning.h"

void drawing_add_fault(Drawing *drawing, const char *fault)
{
    if (!drawing->fault[0])
        snprintf(drawing->fault, sizeof drawing->fault, "%s", fault);
}

static void discard_drawing(void *drawing)
{
    deallocate(((Drawing *)drawing)->drawn.pixels);
    deallocate(drawing);
}

static Drawing *decode_patch(const AnimationClip *clip, int index, Error *error)
{
    Drawing *drawing = allocate(1, sizeof *drawing);
    drawing->delay = clip->animation.tick;
    if (clip->decode(clip, index, drawing, error))
        return drawing;
    discard_drawing(drawing);
    return NULL;
}

static void *decode_quietly(const void *clip, int64_t index, int threads)
{
    (void)threads;
    return decode_patch(clip, (int)index, &(Error){0});
}

// Sums up the frame's patches in `all`, whose rows say whether any were drawn.
static bool draw_frame(AnimationClip *clip, Drawing *all, Picture *picture, Error *error)
{
    for (bool is_last = false; !is_last;) {
        const int index = clip->patches_drawn++;
        is_last = clip->animation.frames > 1 || clip->patches_drawn == clip->patch_count;
        Drawing *drawing = read_ahead_take(clip->ahead, index);
        if (!drawing && !(drawing = decode_patch(clip, index, error)))
            return false;
        all->delay = drawing->delay;
        all->drawn.rows |= drawing->drawn.rows;
        drawing_add_fault(all, drawing->fault);
        const bool drawn = screen_draw(&clip->screen, &drawing->drawn, clip->threads,
                                       is_last ? picture : NULL, error);
        discard_drawing(drawing);
        if (!drawn)
            return false;
    }
    return true;
}

// Headers that end early are reported with the first frame, so that no work is wasted.
static bool survive(const AnimationClip *clip, const Drawing *drawing, Error *error)
{
    const Animation *animation = &clip->animation;
    const char *loss = animation->loss, *fault = drawing->fault;
    Damage *damage = clip->input->damage;
    if (animation->frames == 1 && *fault) {
        damage = drawing->drawn.rows ? damage : NULL;
        return loss ? damage_survive(damage, error, "%s", loss)
                    : damage_survive(damage, error, "is damaged or cut off (%s)", fault);
    }
    if (loss && clip->shown == 1 &&
        !damage_survive(damage, error, "%s at frame %" PRId64, loss, animation->frames))
        return false;
    return !*fault || (loss && clip->shown == animation->frames) ||
           damage_survive(damage, error, "frame %" PRId64 " is damaged or cut off (%s)",
                          clip->shown, fault);
}

static ReadResult next_frame(Clip *base, ClipFrame *frame, Error *error)
{
    AnimationClip *clip = (AnimationClip *)base;
    if (clip->shown == clip->animation.frames)
        return READ_END;
    clip->shown++;
    const Picture *look = &clip->look.picture;
    *frame = (ClipFrame){.picture = {.orientation = look->orientation, .stated = look->stated},
                         .time = clip->time};
    Drawing drawing = {0};
    if (!draw_frame(clip, &drawing, &frame->picture, error) || !survive(clip, &drawing, error) ||
        !picture_share_profile(&frame->picture, look->profile, error)) {
        picture_release(&frame->picture);
        return READ_FAILED;
    }
    const Rational tick = clip->animation.tick;
    const Rational ticks = {rational_round(rational_divide(drawing.delay, tick)), 1};
    frame->duration = rational_multiply(ticks, tick);
    clip->time = rational_add(clip->time, frame->duration);
    return READ_FRAME;
}

static void close_clip(Clip *base)
{
    AnimationClip *clip = (AnimationClip *)base;
    read_ahead_free(clip->ahead);
    arena_release(&clip->arena);
    screen_close(&clip->screen);
    picture_release(&clip->look.picture);
    deallocate(clip);
}

Clip *animation_clip_finish(AnimationClip *clip, const Input *input, bool opened)
{
    if (!opened) {
        close_clip(&clip->clip);
        return NULL;
    }
    clip->clip = (Clip){.info = still_info(&clip->look, clip->animation.size),
                        .next = next_frame,
                        .close = close_clip};
    Picture first = clip->look.picture;
    first.frame = &(AVFrame){.format = clip->screen.format};
    clip->clip.info.color = picture_describe_color(&first);
    animation_describe(&clip->animation, &clip->clip.info);
    clip->input = input;
    clip->threads = 1;
    clip->time = RATIONAL_ZERO;
    return &clip->clip;
}

Clip *animation_open(const Input *input, const Content *content, int threads, Error *error)
{
    Clip *opened = content->codec == AV_CODEC_ID_GIF    ? gif_open(input, error)
                   : content->codec == AV_CODEC_ID_WEBP ? webp_open(input, error)
                                                        : apng_open(input, error);
    if (!opened)
        return NULL;
    AnimationClip *clip = (AnimationClip *)opened;
    const Screen *screen = &clip->screen;
    clip->threads = threads;
    clip->ahead = read_ahead_create(
        (Series){decode_quietly, discard_drawing, clip, clip->patch_count,
                 (size_t)screen->size.width * screen->size.height * screen->pixel_bytes, threads});
    return opened;
}

bool clip_take_still(Clip *clip, Still *still, Error *error)
{
    if (!clip)
        return false;
    ClipFrame frame = {0};
    const bool ok = clip->next(clip, &frame, error) == READ_FRAME;
    picture_release(&still->picture);
    still->picture = frame.picture;
    memcpy(still->capture_date, clip->info.capture_date, CAPTURE_DATE_SIZE);
    clip->close(clip);
    return ok;
}
