#include "media/read/framing.h"

#include <libavutil/opt.h>
#include <libdeflate.h>

#include "media/read/framing_rules.h"

#define NOWHERE (INT64_MAX / 2)

// Whatever a file promises, it does so within this many bytes.
enum { HEADER_SIZE = 64 * 1024 };

void framing_start(Framing *framing, AVFormatContext *container)
{
    framing->rules = framing_rules_for(container->iformat);
    framing->junk_from = -1;
    if (framing->rules == &transport_stream_rules)
        av_opt_get_int(container, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &framing->unit_size);
}

void framing_add_flaw(Framing *framing, Flaw flaw)
{
    if (framing->flaw_count < MOST_FLAWS) {
        framing->flaws[framing->flaw_count++] = flaw;
        return;
    }
    Flaw *last = &framing->flaws[MOST_FLAWS - 1];
    last->until = FFMAX(last->until, flaw.until);
    if (last->stream_id != flaw.stream_id)
        last->stream_id = ANY_STREAM;
}

void framing_drop_flaw(Framing *framing, int index)
{
    framing->flaw_count--;
    memmove(&framing->flaws[index], &framing->flaws[index + 1],
            (framing->flaw_count - index) * sizeof(Flaw));
}

void framing_close(Framing *framing, int64_t place)
{
    if (!framing->closed)
        framing->closed_at = place;
    framing->closed = true;
}

FollowedStream *framing_stream(Framing *framing, int64_t id, bool add)
{
    for (int i = 0; i < framing->stream_count; i++)
        if (framing->streams[i].id == id)
            return &framing->streams[i];
    if (!add || framing->stream_count == MOST_FOLLOWED_STREAMS)
        return NULL;
    framing->streams[framing->stream_count] = (FollowedStream){.id = id};
    return &framing->streams[framing->stream_count++];
}

// As far as there are bytes.
static void follow_checksum(Framing *framing)
{
    __auto_type check = &framing->checksum;
    while (check->reached < check->until) {
        const uint8_t *bytes;
        int64_t count = window_see(&framing->window, check->reached, &bytes);
        count = FFMIN(count, check->until - check->reached);
        if (count == 0)
            return;
        check->sum = libdeflate_crc32(check->sum, bytes, count);
        check->reached += count;
        if (check->reached == check->until && check->sum != check->stated)
            framing_add_flaw(framing,
                             (Flaw){check->from, check->until, ANY_STREAM, "a checksum is wrong"});
    }
}

static void pass_junk(Framing *framing, uint8_t byte)
{
    if (framing->junk_from < 0) {
        framing->junk_from = framing->position;
        framing->junk_is_blank = true;
        framing->junk_began_within_unit =
            byte == 0 && window_follows_zeros(&framing->window, framing->position);
    }
    framing->junk_is_blank &= is_padding(byte, framing->junk_began_as_text);
    framing->position = framing->closed && framing->found ? NOWHERE : framing->position + 1;
}

static void step(Framing *framing)
{
    const bool lost = framing->junk_from >= 0;
    if (!lost)
        framing->junk_began_as_text = window_has_text_from(&framing->window, framing->position);
    const uint8_t *bytes;
    window_see(&framing->window, framing->position, &bytes);
    const bool in_text = framing->junk_began_as_text && (!lost || framing->junk_is_blank);
    const bool may_be_unit = !in_text && (!lost || framing->rules->is_landmark(framing, bytes));
    const int64_t length = may_be_unit ? framing->rules->measure(framing, bytes) : 0;
    if (length <= 0) {
        pass_junk(framing, bytes[0]);
        return;
    }
    if (lost && framing->found)
        framing_add_flaw(framing, (Flaw){framing->junk_from, framing->position, ANY_STREAM,
                                         "a stretch of it cannot be read"});
    framing->junk_from = -1;
    framing->found = true;
    framing->position += FFMIN(length, NOWHERE - framing->position);
}

void framing_walk(Framing *framing, int64_t until)
{
    Window *window = &framing->window;
    if (!framing->rules)
        return;
    if (!window->input->seekable)
        until = window_size(window) - (window->ended ? 0 : WINDOW_PEEK);
    follow_checksum(framing);
    const uint8_t *bytes;
    while (framing->position < until && window_see(window, framing->position, &bytes) > 0) {
        step(framing);
        follow_checksum(framing);
    }
    window_forget(window, framing->position);
}

void framing_jump(Framing *framing, int64_t place)
{
    if (!framing->rules)
        return;
    framing_walk(framing, HEADER_SIZE);
    bool restarts = framing->rules->never_jumps;
    framing->position = restarts ? 0 : place;
    framing->junk_from = restarts ? -1 : place;
    framing->found = framing->closed = framing->junk_began_as_text = false;
    framing->checksum.until = framing->parent_end = 0;
    framing->flaw_count = framing->stream_count = 0;
    framing->units = NOWHERE; // there is no counting them now
}

bool framing_is_cut_off(Framing *framing)
{
    const FramingRules *rules = framing->rules;
    int64_t size = window_size(&framing->window);
    framing_walk(framing, size);
    if (!rules || !framing->found)
        return false;
    bool lost = framing->junk_from >= 0;
    int64_t end = lost ? framing->junk_from : size;
    if (framing->closed && (framing->closed_at <= end || framing->closed_at == INT64_MAX))
        return false;
    return (lost ? !framing->junk_is_blank || framing->junk_began_within_unit
                 : framing->position - rules->slack > size) ||
           framing->promised > end || (rules->is_unfinished && rules->is_unfinished(framing));
}

bool framing_is_beyond(const Framing *framing, int64_t place)
{
    if (!framing->rules || !framing->found)
        return false;
    return framing->closed ? place > framing->closed_at
                           : framing->junk_from >= 0 && place > framing->junk_from;
}

bool framing_has_join_at(const Framing *framing, int64_t place)
{
    enum { NEAR = 1024 }; // a few packets of MPEG-TS
    for (int i = 0; i < FFMIN(framing->join_count, MOST_JOINS); i++)
        if (llabs(framing->joins[i] - place) < NEAR)
            return true;
    return false;
}
