// A JPEG's colour profile and EXIF, and which decoder is to have its pixels.
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/parallel.h"
#include "image/texture_memory.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/jpeg_scans.h"
#include "media/read/stb.h"

enum {
    SOF_FIRST = 0xc0,
    SOF_PROGRESSIVE = 0xc2,
    HUFFMAN_TABLES = 0xc4,
    SOF_ARITHMETIC = 0xc9,
    SOF_ARITHMETIC_PROGRESSIVE = 0xca,
    ARITHMETIC_TABLES = 0xcc,
    SOF_LAST = 0xcf,
    RESTART_FIRST = 0xd0,
    START_OF_IMAGE = 0xd8,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
    APP1 = 0xe1,
    APP2 = 0xe2,
    APP14 = 0xee,
    SOF_JPEG_LS = 0xf7,
};

#define PROFILE_HEADING "ICC_PROFILE"

typedef struct {
    int marker;
    Bytes data;
} Segment;

typedef struct {
    int frame_marker, depth, channels;
    bool has_end, by_adobe;
    uint32_t tables;     // a bit for each Huffman table so far; see table_bit
    bool has_bad_table;  // overfull or missing: stb would go past the end of its own
    bool has_companions; // such as a phone's gain map, stored after the picture
} Layout;

// Skips coded data too, in which a 0xff is followed only by zero or a restart marker.
static bool take_segment(Bytes *rest, Segment *segment)
{
    const uint8_t *at = rest->data, *end = at + rest->size;
    do {
        at = memchr(at, 0xff, end - at);
        if (!at || ++at == end)
            return false;
    } while (*at < SOF_FIRST || *at == 0xff || (*at >= RESTART_FIRST && *at <= START_OF_IMAGE));
    *segment = (Segment){.marker = *at++};
    if (segment->marker != END_OF_IMAGE) {
        if (end - at < 2 || AV_RB16(at) < 2 || AV_RB16(at) > end - at)
            return false;
        segment->data = (Bytes){at + 2, AV_RB16(at) - 2};
        at += AV_RB16(at);
    }
    *rest = (Bytes){at, end - at};
    return true;
}

static bool is_application(Segment segment, int marker, const char *heading)
{
    return segment.marker == marker && segment.data.size > strlen(heading) + 2 &&
           memcmp(segment.data.data, heading, strlen(heading) + 1) == 0;
}

static bool is_frame_header(int marker)
{
    return marker == SOF_JPEG_LS ||
           (marker <= SOF_LAST && marker != HUFFMAN_TABLES && marker != ARITHMETIC_TABLES);
}

static uint32_t table_bit(bool is_ac, int number)
{
    return 1u << (16 * is_ac + (number & 15));
}

// False unless they are whole.
static bool note_tables(Bytes tables, Layout *layout)
{
    enum { HEADER_BYTES = 17, MOST_CODES = 256 };
    size_t at = 0;
    while (at + HEADER_BYTES <= tables.size) {
        int codes = 0;
        for (int i = 1; i < HEADER_BYTES; i++)
            codes += tables.data[at + i];
        layout->tables |= table_bit(tables.data[at] >> 4, tables.data[at]);
        if (codes > MOST_CODES)
            return false;
        at += HEADER_BYTES + codes;
    }
    return at == tables.size;
}

// A progressive scan is of DC or of AC, and one that refines DC needs no table.
static bool has_tables_for(Bytes scan, const Layout *layout)
{
    const Bytes channels = bytes_take(&scan, 2 * bytes_take_number(&scan, 1));
    const bool is_of_dc = bytes_take_number(&scan, 2) >> 8 == 0;
    const bool refines = bytes_take_number(&scan, 1) >> 4;
    const bool is_progressive = layout->frame_marker == SOF_PROGRESSIVE;
    uint32_t needed = 0;
    for (size_t i = 1; i < channels.size; i += 2) {
        if (!is_progressive || (is_of_dc && !refines))
            needed |= table_bit(false, channels.data[i] >> 4);
        if (!is_progressive || !is_of_dc)
            needed |= table_bit(true, channels.data[i]);
    }
    return !(needed & ~layout->tables);
}

static bool read_segment(Segment segment, Layout *layout, Still *still, Error *error)
{
    const uint8_t *data = segment.data.data;
    layout->has_bad_table |=
        segment.marker == HUFFMAN_TABLES
            ? !note_tables(segment.data, layout)
            : segment.marker == START_OF_SCAN && !has_tables_for(segment.data, layout);
    layout->has_companions |= is_application(segment, APP2, "MPF");
    layout->by_adobe |= is_application(segment, APP14, "Adobe");
    if (is_application(segment, APP1, "Exif"))
        exif_read(segment.data, still);
    if (is_application(segment, APP2, PROFILE_HEADING)) {
        size_t start = sizeof PROFILE_HEADING + 2; // past this piece's number, and their count
        return picture_append_profile(&still->picture, data + start, segment.data.size - start,
                                      error);
    }
    if (!is_frame_header(segment.marker) || segment.data.size < 6 || layout->frame_marker)
        return true;
    layout->frame_marker = segment.marker;
    layout->depth = data[0];
    layout->channels = data[5];
    return texture_check_size(AV_RB16(data + 3), AV_RB16(data + 1), STATUS_FILE, error);
}

// Ours are the pixels of stb, or of FFmpeg where only it knows the usual tables, which webcams
// leave out. Both make up what is missing, so libjpeg checks the scans meanwhile.
typedef struct {
    AVBufferRef *file;
    Layout layout;
    Picture *picture;
    bool decoded, checked;
    Scans scans;
    Error errors[2];
} Attempt;

static bool decode_quickly(const Attempt *attempt, Error *error)
{
    const Layout *layout = &attempt->layout;
    if (!layout->tables)
        return still_decode_with_ffmpeg(attempt->file, AV_CODEC_ID_MJPEG, NULL, attempt->picture,
                                        NULL, error);
    return (layout->has_end ? stb_decode : stb_decode_unended_jpeg)(
        attempt->scans.file, layout->channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
        attempt->picture, error);
}

static void check_or_decode(void *context, int index, int worker)
{
    (void)worker;
    Attempt *attempt = context;
    if (index == 0)
        attempt->checked = jpeg_scans_read(&attempt->scans, NULL, &attempt->errors[0]);
    else
        attempt->decoded = decode_quickly(attempt, &attempt->errors[1]);
}

static bool decode_dct(AVBufferRef *file, Layout layout, Picture *picture, Damage *damage,
                       int threads, Error *error)
{
    enum { LEAST_BYTES_TO_SHARE = 64 * 1024 };
    Attempt attempt = {file, layout, picture,
                       .scans = {.file = {file->data, file->size}, .has_end = layout.has_end}};
    // stb knows no profile of inks, and takes four channels for inks only at Adobe's word.
    const bool quick = layout.frame_marker <= SOF_PROGRESSIVE &&
                       (!layout.has_bad_table || !layout.tables) &&
                       (layout.channels != 4 || (layout.by_adobe && !picture->profile));
    Scans *scans = &attempt.scans;
    if (quick) {
        parallel_for(2, file->size < LEAST_BYTES_TO_SHARE ? 1 : FFMIN(threads, 2), check_or_decode,
                     &attempt);
        if (attempt.decoded && attempt.checked && !scans->fault[0] && !scans->padded_restarts)
            return true;
        av_frame_free(&picture->frame);
    }
    if (!jpeg_scans_read(scans, picture, error))
        return false;
    if (scans->fault[0])
        return damage_survive(damage, error, "%s", scans->fault);
    // libjpeg passes over a bad code, which the others do not.
    return !quick || attempt.decoded || scans->untidy ||
           attempt.errors[1].status == STATUS_MEMORY ||
           damage_survive(damage, error, "%s", attempt.errors[1].message);
}

typedef struct {
    bool has_exif, has_xmp;
    uint64_t shape; // its depth, size and number of channels
} Heading;

static Heading read_heading(Bytes file)
{
    Heading heading = {0};
    for (Segment segment; take_segment(&file, &segment) && segment.marker != START_OF_SCAN;) {
        heading.has_exif |= is_application(segment, APP1, "Exif");
        heading.has_xmp |= is_application(segment, APP1, "http://ns.adobe.com/xap/1.0/");
        if (is_frame_header(segment.marker))
            heading.shape = bytes_take_number(&segment.data, 6);
    }
    return heading;
}

// Some phones add a depth map or an original to a photo with no index, or one in its XMP.
static bool is_companion(Heading photo, Heading next)
{
    return photo.has_exif && !next.has_exif && (photo.has_xmp || photo.shape != next.shape);
}

bool jpeg_decode(AVBufferRef *file, Still *still, Damage *damage, int threads, Error *error)
{
    Bytes whole = {file->data, file->size}, rest = whole;
    Layout layout = {0};
    for (Segment segment; !layout.has_end && take_segment(&rest, &segment);) {
        if (!read_segment(segment, &layout, still, error))
            return false;
        layout.has_end = segment.marker == END_OF_IMAGE;
    }
    // The segment that the walk could not take may be a table, and cut short.
    layout.has_bad_table |= !layout.has_end && memmem(rest.data, rest.size, "\xff\xc4", 2);
    const bool has_next = layout.has_end && !layout.has_companions && rest.size > 3 &&
                          memcmp(rest.data, whole.data, 3) == 0;
    still->has_more_pages = has_next && is_companion(read_heading(whole), read_heading(rest));
    still->is_stream = has_next && !still->has_more_pages;
    if (still->is_stream)
        return true;
    const int kind = layout.frame_marker;
    if (!kind && !layout.has_end)
        return fail_as_cut_off(error);
    if (layout.depth == 8 &&
        (kind <= SOF_PROGRESSIVE || kind == SOF_ARITHMETIC || kind == SOF_ARITHMETIC_PROGRESSIVE))
        return decode_dct(file, layout, &still->picture, damage, threads, error);
    // Here only the end marker shows that nothing is missing.
    return still_decode_with_ffmpeg(file,
                                    kind == SOF_JPEG_LS ? AV_CODEC_ID_JPEGLS : AV_CODEC_ID_MJPEG,
                                    NULL, &still->picture, damage, error) &&
           (layout.has_end || damage_survive(damage, error, "is cut off"));
}
