#include "media/write/cue_stack.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

#include "media/av_util.h"

static int64_t end_of(const AVPacket *cue)
{
    return av_sat_add64(cue->pts, cue->duration);
}

static int text_size(const AVPacket *cue)
{
    return cue->size < CUE_HEADING ? 0 : FFMIN(AV_RB16(cue->data), cue->size - CUE_HEADING);
}

// Styles count in each cue's own letters, and so are left out.
static AVPacket *join_texts(const CueStack *stack)
{
    AVPacket *joined = av_packet_alloc();
    if (!joined || av_new_packet(joined, CUE_HEADING + UINT16_MAX) < 0) {
        av_packet_free(&joined);
        return NULL;
    }
    uint8_t *text = joined->data + CUE_HEADING;
    int size = 0;
    for (int i = 0; i < stack->count; i++) {
        const AVPacket *cue = stack->showing[i];
        if (size + 1 + text_size(cue) > UINT16_MAX)
            continue;
        if (size)
            text[size++] = '\n';
        memcpy(text + size, cue->data + CUE_HEADING, text_size(cue));
        size += text_size(cue);
    }
    AV_WB16(joined->data, size);
    av_shrink_packet(joined, CUE_HEADING + size);
    joined->flags = AV_PKT_FLAG_KEY;
    return joined;
}

static bool write_until(CueStack *stack, int64_t time, Error *error)
{
    if (time <= stack->reached)
        return true;
    AVPacket *stretch = stack->count == 1 ? av_packet_clone(*stack->showing) : join_texts(stack);
    if (!stretch)
        return fail_for_lack_of_memory(error);
    stretch->pts = stack->reached;
    stretch->duration = time - stack->reached;
    stack->reached = time;
    const bool written = stack->write(stack->context, stretch, error);
    av_packet_free(&stretch);
    return written;
}

static void remove_cue(CueStack *stack, int index)
{
    av_packet_free(&stack->showing[index]);
    for (stack->count--; index < stack->count; index++)
        stack->showing[index] = stack->showing[index + 1];
}

bool cue_stack_advance(CueStack *stack, int64_t time, Error *error)
{
    while (stack->count) {
        int next = 0;
        for (int i = 1; i < stack->count; i++)
            next = end_of(stack->showing[i]) < end_of(stack->showing[next]) ? i : next;
        if (end_of(stack->showing[next]) > time)
            break;
        if (!write_until(stack, end_of(stack->showing[next]), error))
            return false;
        remove_cue(stack, next);
    }
    return true;
}

bool cue_stack_add(CueStack *stack, AVPacket *cue, Error *error)
{
    // The muxer fills the gaps with empty ones itself.
    if (!text_size(cue))
        return true;
    if (!cue_stack_advance(stack, cue->pts, error) ||
        (stack->count && !write_until(stack, cue->pts, error)))
        return false;
    stack->reached = FFMAX(stack->reached, cue->pts);
    if (stack->count == MOST_STACKED_CUES)
        remove_cue(stack, 0);
    if (!(stack->showing[stack->count] = av_packet_clone(cue)))
        return fail_for_lack_of_memory(error);
    stack->count++;
    return true;
}

void cue_stack_release(CueStack *stack)
{
    while (stack->count)
        remove_cue(stack, 0);
}
