// The targets for pictures, clips and their tags.
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"
#include "fuzz/trial.h"
#include "media/buffer.h"
#include "media/part_mark.h"
#include "media/read/blanks.h"
#include "media/read/crop.h"
#include "media/read/framing.h"
#include "media/stamp.h"
#include "media/write/cover.h"
#include "media/write/exif_date.h"
#include "media/write/geotag.h"
#include "media/write/timecode.h"

static void look_for_holes(const uint8_t *data, size_t size)
{
    static const enum AVCodecID codecs[] = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9,
                                            AV_CODEC_ID_AV1};
    const AVPacket packet = {.data = (uint8_t *)data, .size = (int)size};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(codecs); i++) {
        AVCodecParameters codec = {.codec_id = codecs[i]};
        packet_has_hole(&codec, &packet);
        codec.extradata = packet.data;
        codec.extradata_size = packet.size;
        packet_has_hole(&codec, &packet);
    }
}

// What is read beside FFmpeg, which here only names the format: framing, crops and blanks.
int fuzz_container(const uint8_t *data, size_t size)
{
    look_for_holes(data, size);
    put_file("fuzzed.clip", data, size);
    Input input;
    Error error = {0};
    if (!input_open(&input, "fuzzed.clip", &error))
        return 0;
    AVFormatContext *container = avformat_alloc_context();
    AVStream *video = avformat_new_stream(container, NULL);
    container->iformat = av_probe_input_format(
        &(AVProbeData){.filename = "", .buf = input.head, .buf_size = input.head_size}, true);
    if (container->iformat) {
        Framing framing = {.window.input = &input};
        framing_start(&framing, container);
        Crop crop = crop_read(&framing.window, container, video);
        require(!crop.width ||
                    (crop.left >= 0 && crop.top >= 0 && crop.left + crop.right < crop.width &&
                     crop.top + crop.bottom < crop.height),
                "a crop leaves nothing");
        framing_is_cut_off(&framing);
        framing_jump(&framing, input.size / 2);
        framing_is_cut_off(&framing);
        window_release(&framing.window);
    }
    avformat_free_context(container);
    input_close(&input);
    return 0;
}

static bool drop_packet(void *context, AVPacket *packet, Error *error)
{
    (void)context, (void)packet, (void)error;
    return true;
}

static void read_through(const uint8_t *data, size_t size, Rational start)
{
    enum { MOST_FRAMES = 8 };
    put_file("fuzzed", data, size);
    const ReadOptions options = {.path = "fuzzed",
                                 .start = start,
                                 .max_frames = MOST_FRAMES,
                                 .salvage = size % 2,
                                 .quiet = true,
                                 .compute = {cpu_best_isa(), 1, .dither = true}};
    Error error = {0};
    Reader *reader = reader_open(&options, &error);
    const SideTracks *tracks = reader ? reader_side_tracks(reader) : NULL;
    char timecode[AV_TIMECODE_STR_SIZE];
    if (tracks && timecode_find(tracks))
        timecode_shift(timecode, tracks, reader_info(reader));
    if (tracks)
        reader_set_packet_sink(reader, drop_packet, NULL);
    ReadResult result = READ_FAILED;
    for (Frame frame; reader && (result = reader_read(reader, &frame, &error)) == READ_FRAME;)
        require(size_equal(frame.picture.size, reader_info(reader)->size),
                "a frame's size is wrong");
    if (result == READ_FAILED)
        require_clear(&error);
    reader_close(reader);
}

// Stills and animations, whose headers and framing are read here even where a library has the
// pixels.
int fuzz_picture(const uint8_t *data, size_t size)
{
    read_through(data, size, RATIONAL_ZERO);
    return 0;
}

// What is made of FFmpeg's packets, times and tags: clocks, cuts, sound, timecode and parts' marks.
int fuzz_clip(const uint8_t *data, size_t size)
{
    read_through(data, size, (Rational){(int64_t)(size % 3), 20});
    PartMark mark;
    Error error = {0};
    if (holds(data, size, "retrofx part") && !part_mark_read("fuzzed", &mark, &error))
        require_clear(&error);
    return 0;
}

// Places and dates in a tag, whose name is the first line; and an output's stamp.
int fuzz_tags(const uint8_t *data, size_t size)
{
    char *value = text_of(data, size), *key = strsep(&value, "\n");
    geotag_in_name(key);
    geotag_in_tag(key, value ? value : "");
    geotag_in_text(data, size);
    free(exif_with_date(key).bytes);
    free(key);
    put_file("stamped", data, size);
    const Digest stamp = stamp_read("stamped");
    require(!digest_is_known(stamp) || holds(data, size, stamp.text), "a stamp is made up");
    stamp_check_sum("stamped");
    return 0;
}

int fuzz_cover(const uint8_t *data, size_t size)
{
    AVPacket *picture = av_packet_alloc();
    require(picture && av_new_packet(picture, (int)size) >= 0, "no memory for a cover");
    if (size > 0)
        memcpy(picture->data, data, size);
    enum AVCodecID codec = holds(data, size, "PNG") ? AV_CODEC_ID_PNG : AV_CODEC_ID_MJPEG;
    if (cover_strip(picture, codec))
        require((size_t)picture->size <= size && cover_strip(picture, codec),
                "a stripped cover is not whole");
    av_packet_free(&picture);
    return 0;
}

int fuzz_flo(const uint8_t *data, size_t size)
{
    // Anything else would be handed to another library.
    if (size < 4 || memcmp(data, "PIEH", 4) != 0)
        return 0;
    put_file("fuzzed.flo", data, size);
    ReadOptions options = {.path = "fuzzed.flo",
                           .keep_precision = true,
                           .purpose = PURPOSE_VELOCITY,
                           .compute = {cpu_best_isa(), 1, .dither = true}};
    Error error = {0};
    Reader *reader = reader_open(&options, &error);
    Frame frame;
    Buffer buffer = {0};
    Texture velocity;
    if (reader && reader_read(reader, &frame, &error) == READ_FRAME &&
        buffer_convert_velocity(&buffer, &frame, &velocity, &error))
        try_chain("motion-blur", &velocity);
    else
        require_clear(&error);
    buffer_release(&buffer);
    reader_close(reader);
    return 0;
}
