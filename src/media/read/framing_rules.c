// How each container is framed. MPEG-TS has a file of its own.
#include "media/read/framing_rules.h"

#include <libavutil/avstring.h>
#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>

#include "media/read/ebml.h"

static bool is_four_letters(const uint8_t *bytes)
{
    for (int i = 0; i < 4; i++)
        if (bytes[i] < ' ' || bytes[i] > '~')
            return false;
    return true;
}

// For a size that a file states, so that sums with it cannot overflow.
static int64_t bounded(uint64_t size)
{
    return (int64_t)FFMIN(size, UINT64_C(1) << 56);
}

// ---- Matroska

static int64_t measure_matroska(Framing *framing, const uint8_t *bytes)
{
    EbmlElement element;
    if (framing->promised && framing->position >= framing->promised)
        framing_close(framing, framing->promised);
    if (!ebml_read(bytes, &element))
        return 0;
    bool sized = element.size != EBML_UNKNOWN_SIZE;
    int64_t inside = framing->position + element.header_size, end = inside + element.size;
    switch (element.id) {
    case EBML_SEGMENT:
        framing->promised = sized ? end : 0;
        framing->closed = false;
        framing->units_from = 0;
        return element.header_size;
    case EBML_CLUSTER:
        if (framing->closed && framing->promised && framing->position >= framing->promised)
            return 0;
        framing->closed = false;
        framing->units_from = inside;
        framing->parent_end = sized ? end : 0;
        return element.header_size;
    case EBML_CUES:
        if (framing->units_from)
            framing_close(framing, framing->position);
        break;
    case EBML_CRC:
        if (framing->position == framing->units_from && element.size == 4 &&
            end < framing->parent_end)
            framing->checksum = (__typeof__(framing->checksum)){
                end, end, framing->parent_end, AV_RL32(bytes + element.header_size), 0};
        break;
    }
    bool overruns = framing->position < framing->parent_end && end > framing->parent_end;
    return sized && !overruns ? end - framing->position : 0;
}

static bool is_cluster(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return AV_RB32(bytes) == EBML_CLUSTER;
}

static bool cluster_is_unfinished(const Framing *framing)
{
    return framing->parent_end >
           (framing->junk_from >= 0 ? framing->junk_from : window_size(&framing->window));
}

// ---- MP4. Its index tells whether all is there, unless it comes in fragments.

static bool is_fragment(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return begins_with(bytes + 4, "moof") && begins_with(bytes + 12, "mfhd");
}

static int64_t measure_mp4(Framing *framing, const uint8_t *bytes)
{
    if (framing->position == 0)
        framing_close(framing, INT64_MAX);
    int64_t size = AV_RB32(bytes) == 1 ? bounded(AV_RB64(bytes + 8)) : AV_RB32(bytes);
    if (size == 0 && begins_with(bytes + 4, "mdat"))
        size = window_size(&framing->window) - framing->position;
    if (size < 8 || !is_four_letters(bytes + 4))
        return 0;
    if (begins_with(bytes + 4, "moof")) {
        framing->closed = false;
        framing->promised = framing->position + size + 1;
    } else if (begins_with(bytes + 4, "mfra")) {
        framing_close(framing, framing->position);
    }
    return size;
}

// ---- AVI

static bool is_avi_frame(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return av_isdigit(bytes[0]) && av_isdigit(bytes[1]) &&
           (begins_with(bytes + 2, "dc") || begins_with(bytes + 2, "db") ||
            begins_with(bytes + 2, "wb"));
}

static int64_t measure_avi(Framing *framing, const uint8_t *bytes)
{
    enum { CHUNK_HEADER = 8, LIST_HEADER = 12, UNSTATED = 4 };
    if (framing->promised && framing->position >= framing->promised)
        framing_close(framing, framing->promised);
    // A byte should follow a chunk of odd size, but some writers leave it out.
    if (framing->parent_end && framing->position == framing->parent_end &&
        !is_avi_frame(framing, bytes))
        return 1;
    int64_t size = AV_RL32(bytes + 4), end = framing->position + CHUNK_HEADER + size;
    if (begins_with(bytes, "LIST") && begins_with(bytes + 8, "movi")) {
        framing->promised = size > UNSTATED && size != UINT32_MAX ? end - 1 : 0;
        framing->closed = false;
    }
    if (begins_with(bytes, "RIFF") || begins_with(bytes, "LIST"))
        return LIST_HEADER;
    // After a seek in a long file, the promise is that of an earlier part.
    if (is_avi_frame(framing, bytes) && framing->closed && !framing->found) {
        framing->promised = 0;
        framing->closed = false;
    }
    if (begins_with(bytes, "idx1"))
        framing_close(framing, framing->position);
    if (!is_four_letters(bytes))
        return 0;
    framing->parent_end = size % 2 ? end : 0;
    return CHUNK_HEADER + size;
}

// ---- FLV

enum { FLV_TAG_HEADER = 11, FLV_TAG_TRAILER = 4 };

static bool is_flv_tag(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    int type = bytes[0] & 0x1f;
    return (type == 8 || type == 9 || type == 15 || type == 18) && AV_RB24(bytes + 8) == 0;
}

static int64_t measure_flv(Framing *framing, const uint8_t *bytes)
{
    if (begins_with(bytes, "FLV"))
        return AV_RB32(bytes + 5) + (int64_t)FLV_TAG_TRAILER;
    if (!is_flv_tag(framing, bytes))
        return 0;
    framing->last_time = FFMAX(framing->last_time, AV_RB24(bytes + 4) | (int64_t)bytes[7] << 24);
    return FLV_TAG_HEADER + AV_RB24(bytes + 1) + FLV_TAG_TRAILER;
}

// A number in the first tag, or zero. Its name ends with the zero that marks a number.
static double flv_property(const Input *input, const char *name)
{
    const uint8_t *found = memmem(input->head, input->head_size, name, strlen(name) + 1);
    return found ? av_int2double(AV_RB64(found + strlen(name) + 1)) : 0;
}

// Either may have been copied from another file, so both must fall short.
static bool flv_is_unfinished(const Framing *framing)
{
    enum { LAST_FRAMES_MS = 250 };
    const Input *input = framing->window.input;
    int64_t end = framing->junk_from >= 0 ? framing->junk_from : framing->position;
    return flv_property(input, "filesize") > (double)end &&
           flv_property(input, "duration") * 1000 > (double)(framing->last_time + LAST_FRAMES_MS);
}

// ---- Ogg

static bool is_ogg_page(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return begins_with(bytes, "OggS\0");
}

static bool has_open_stream(const Framing *framing)
{
    for (int i = 0; i < framing->stream_count; i++)
        if (framing->streams[i].unfinished)
            return true;
    return false;
}

// GStreamer may leave out an end mark, but not that of the last page.
static bool ogg_is_unfinished(const Framing *framing)
{
    return has_open_stream(framing) && !framing->last_page_ends;
}

static int64_t measure_ogg(Framing *framing, const uint8_t *bytes)
{
    enum { PAGE_HEADER = 27, FIRST_PAGE = 2, LAST_PAGE = 4 };
    if (!is_ogg_page(framing, bytes))
        return 0;
    int64_t size = PAGE_HEADER + bytes[PAGE_HEADER - 1];
    for (int i = 0; i < bytes[PAGE_HEADER - 1]; i++)
        size += bytes[PAGE_HEADER + i];
    if (framing->closed)
        framing->stream_count = 0; // another recording is chained on
    uint32_t number = AV_RL32(bytes + 18);
    FollowedStream *stream = framing_stream(framing, AV_RL32(bytes + 14), bytes[5] & FIRST_PAGE);
    if (stream) {
        // One who tunes in to a broadcast gets its headers, and then pages from its middle.
        if (stream->counts && number != stream->counter + 1 && !(bytes[5] & FIRST_PAGE))
            framing_add_flaw(
                framing, (Flaw){stream->place, framing->position, ANY_STREAM, "pages are missing"});
        stream->counts |= (int64_t)AV_RL64(bytes + 6) > 0;
        stream->counter = number;
        stream->place = framing->position + size;
        stream->unfinished = !(bytes[5] & LAST_PAGE);
    }
    framing->last_page_ends = bytes[5] & LAST_PAGE;
    framing->closed = false;
    if (!has_open_stream(framing))
        framing_close(framing, framing->position + size);
    return size;
}

// ---- ASF, the container of WMV. An object's name is 16 bytes, of which 8 tell these apart.

// If the first packet begins so, all do.
#define ASF_ERROR_CORRECTION "\x82\0\0"

static bool is_asf_packet(const Framing *framing, const uint8_t *bytes)
{
    bool begins_well = framing->has_error_correction ? begins_with(bytes, ASF_ERROR_CORRECTION)
                                                     : bytes[0] || bytes[1];
    return framing->unit_size && begins_well &&
           (framing->position - framing->units_from) % framing->unit_size == 0;
}

static int64_t measure_asf(Framing *framing, const uint8_t *bytes)
{
    enum { OBJECT_HEADER = 24, HEADER_HEADER = 30, DATA_HEADER = 50, BROADCAST = 1 };
    if ((framing->promised && framing->position >= framing->promised) ||
        begins_with(bytes, "\x90\x08\x00\x33\xb1\xe5\xcf\x11") ||
        begins_with(bytes, "\xd3\x29\xe2\xd6\xda\x35\xd1\x11")) { // two kinds of index
        framing_close(framing, framing->position);
        return 0;
    }
    if (framing->units_from)
        return is_asf_packet(framing, bytes) ? framing->unit_size : 0;
    if (framing->position == 0)
        return HEADER_HEADER;
    if (begins_with(bytes, "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11")) { // the file's properties
        framing->unit_size = AV_RL32(bytes + 96);
        framing->units = bytes[88] & BROADCAST ? 0 : AV_RL32(bytes + 56);
    } else if (begins_with(bytes, "\x36\x26\xb2\x75\x8e\x66\xcf\x11")) { // the data
        framing->units_from = framing->position + DATA_HEADER;
        if (framing->units)
            framing->promised =
                framing->units_from + bounded((uint64_t)framing->units * framing->unit_size);
        framing->has_error_correction = begins_with(bytes + DATA_HEADER, ASF_ERROR_CORRECTION);
        return DATA_HEADER;
    }
    return FFMAX(bounded(AV_RL64(bytes + 16)), OBJECT_HEADER);
}

// ---- MPEG-PS

static bool is_pack(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return begins_with(bytes, "\0\0\1\xba");
}

static int64_t measure_program_stream(Framing *framing, const uint8_t *bytes)
{
    enum { END = 0xb9, PACK = 0xba, PADDING = 0xbe, CD_FILL = 20, CD_SECTOR = 2324 };
    static const uint8_t zeros[CD_FILL];
    // A Video CD fills out its sectors of sound, and may have empty ones.
    if (memcmp(bytes, zeros, CD_FILL) == 0) {
        if (is_pack(framing, bytes + CD_FILL))
            return CD_FILL;
        bool on_cd = framing->position % CD_SECTOR == 0 &&
                     framing->position + CD_SECTOR <= window_size(&framing->window);
        return on_cd ? CD_SECTOR : 0;
    }
    if (!begins_with(bytes, "\0\0\1") || bytes[3] < END)
        return 0;
    if (bytes[3] == END) {
        framing_close(framing, framing->position + 4);
        return 4;
    }
    if (bytes[3] == PACK)
        return (bytes[4] & 0xc0) == 0x40 ? 14 + (bytes[13] & 7) : 12;
    framing->closed &= bytes[3] == PADDING;
    return 6 + AV_RB16(bytes + 4);
}

// ---- MXF

static bool is_mxf_key(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return begins_with(bytes, "\x06\x0e\x2b\x34");
}

static int64_t measure_mxf(Framing *framing, const uint8_t *bytes)
{
    enum { KEY_SIZE = 16, HEADER = 2, FOOTER = 4 };
    int length_size = bytes[KEY_SIZE] & 0x80 ? bytes[KEY_SIZE] & 0x7f : 0;
    if (!is_mxf_key(framing, bytes) || length_size > 8)
        return 0;
    const uint8_t *value = bytes + KEY_SIZE + 1 + length_size;
    if (begins_with(bytes + 4, "\x02\x05\x01\x01\x0d\x01\x02\x01\x01")) { // a partition
        if (bytes[13] == HEADER)
            framing->promised = bounded(AV_RB64(value + 24));
        else if (bytes[13] == FOOTER)
            framing_close(framing, framing->position);
    }
    uint64_t size = length_size ? 0 : bytes[KEY_SIZE];
    for (const uint8_t *digit = value - length_size; digit < value; digit++)
        size = size << 8 | *digit;
    return value - bytes + bounded(size);
}

// ---- RealMedia. Only its chunks are followed, and not the packets in them.

enum { REAL_DATA_HEADER = 18 };

static bool is_real_data(const Framing *framing, const uint8_t *bytes)
{
    (void)framing;
    return begins_with(bytes, "DATA");
}

static int64_t measure_real(Framing *framing, const uint8_t *bytes)
{
    const int64_t size = AV_RB32(bytes + 4);
    if (framing->promised || (is_real_data(framing, bytes) && size <= REAL_DATA_HEADER)) {
        framing_close(framing, framing->position);
        return 0;
    }
    if (is_real_data(framing, bytes))
        framing->promised = framing->position + size - REAL_DATA_HEADER;
    return is_four_letters(bytes) && size >= 8 ? size : 0;
}

// ---- DV

enum { DV_BLOCK = 80 };

static bool is_dv_block(const Framing *framing, const uint8_t *bytes)
{
    return framing->position % DV_BLOCK == 0 && bytes[0] >> 5 <= 4 && (bytes[1] & 3) == 3;
}

static int64_t measure_dv(Framing *framing, const uint8_t *bytes)
{
    return is_dv_block(framing, bytes) ? DV_BLOCK : 0;
}

// ---- IVF

static int64_t measure_ivf(Framing *framing, const uint8_t *bytes)
{
    enum { FILE_HEADER = 32, FRAME_HEADER = 12 };
    if (framing->position == 0)
        return FILE_HEADER;
    if (AV_RL32(bytes) == 0 && AV_RL64(bytes + 4) == 0)
        return 0;
    int64_t time = bounded(AV_RL64(bytes + 4));
    framing->unit_size =
        framing->units++ ? FFMAX(framing->unit_size, time - framing->last_time) : 1;
    framing->last_time = time;
    return FRAME_HEADER + (int64_t)AV_RL32(bytes);
}

// It has no landmarks, but a seek lands on a frame.
static bool is_after_seek(const Framing *framing, const uint8_t *bytes)
{
    (void)bytes;
    return !framing->found;
}

// Writers differ on whether the header gives a count of frames or a time.
static bool ivf_is_unfinished(const Framing *framing)
{
    int64_t stated = AV_RL32(framing->window.input->head + 24);
    return stated != UINT32_MAX && stated > framing->units &&
           stated > framing->last_time + framing->unit_size + 1;
}

const FramingRules *framing_rules_for(const AVInputFormat *format)
{
    static const FramingRules table[] = {
        {"matroska", measure_matroska, is_cluster, .is_unfinished = cluster_is_unfinished},
        {"mov", measure_mp4, is_fragment, .never_jumps = true},
        {"avi", measure_avi, .is_landmark = is_avi_frame},
        {"flv", measure_flv, is_flv_tag, flv_is_unfinished, .slack = FLV_TAG_TRAILER},
        {"live_flv", measure_flv, is_flv_tag, .slack = FLV_TAG_TRAILER},
        {"ogg", measure_ogg, is_ogg_page, .is_unfinished = ogg_is_unfinished},
        {"asf", measure_asf, .is_landmark = is_asf_packet},
        {"mpeg", measure_program_stream, .is_landmark = is_pack},
        {"mxf", measure_mxf, .is_landmark = is_mxf_key},
        {"rm", measure_real, is_real_data, .slack = REAL_DATA_HEADER, .never_jumps = true},
        {"dv", measure_dv, .is_landmark = is_dv_block},
        {"ivf", measure_ivf, is_after_seek, .is_unfinished = ivf_is_unfinished},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(table); i++)
        if (av_match_name(table[i].format, format->name))
            return &table[i];
    return strcmp(format->name, transport_stream_rules.format) == 0 ? &transport_stream_rules
                                                                    : NULL;
}
