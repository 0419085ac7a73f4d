// JPEG, BMP and TGA, through stb_image_write; and PPM, which needs no library.
#include <libavutil/intreadwrite.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "media/write/exif_date.h"
#include "media/write/srgb_profile.h"
#include "media/write/still.h"

enum {
    // stb halves chroma at 90 and below, which smears a shadow mask.
    BEST_JPEG_QUALITY = 95,
};

// stb counts bytes in an int. Half as much again covers headers and padding.
_Static_assert((int64_t)MAX_TEXTURE_PIXELS * 4 * 3 / 2 < INT_MAX, "stb's sizes would overflow");

#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

static void write_to_output(void *output, void *bytes, int size)
{
    output_write(output, bytes, size);
}

typedef struct {
    OutputFile *output;
    EncodedBytes exif;
    SrgbProfile profile; // of no size if the picture is data
    bool has_begun;
} JpegStream;

static void begin_segment(OutputFile *output, uint8_t type, size_t size)
{
    uint8_t marker[4] = {0xff, type};
    AV_WB16(marker + 2, size + 2);
    output_write(output, marker, sizeof marker);
}

static void write_notes(const JpegStream *stream)
{
    enum { APP1 = 0xe1, APP2 };
    static const char part_1_of_1[] = {'I', 'C', 'C', '_', 'P', 'R', 'O',
                                       'F', 'I', 'L', 'E', 0,   1,   1};
    if (stream->exif.bytes) {
        begin_segment(stream->output, APP1, stream->exif.size);
        output_write(stream->output, stream->exif.bytes, stream->exif.size);
    }
    if (stream->profile.size) {
        begin_segment(stream->output, APP2, sizeof part_1_of_1 + stream->profile.size);
        output_write(stream->output, part_1_of_1, sizeof part_1_of_1);
        output_write(stream->output, stream->profile.bytes, stream->profile.size);
    }
}

// stb's first piece holds the start marker and the whole JFIF segment, which the notes follow.
static void write_jpeg_piece(void *context, void *piece, int size)
{
    enum { JFIF_END = 20 };
    JpegStream *stream = context;
    int done = 0;
    if (!stream->has_begun) {
        done = JFIF_END;
        output_write(stream->output, piece, done);
        write_notes(stream);
        stream->has_begun = true;
    }
    output_write(stream->output, (uint8_t *)piece + done, size - done);
}

bool still_as_jpeg(const OutputStill *still, Error *error)
{
    const Packed *pixels = &still->pixels;
    JpegStream stream = {.output = still->output, .exif = exif_with_date(still->capture_date)};
    bool ok = (still->form->is_data || srgb_profile_make(&stream.profile, false)) &&
              stbi_write_jpg_to_func(write_jpeg_piece, &stream, pixels->size.width,
                                     pixels->size.height, pixels->channels, pixels->bytes,
                                     still->quality ? still->quality : BEST_JPEG_QUALITY);
    deallocate(stream.exif.bytes);
    return ok || fail_for_lack_of_memory(error);
}

bool still_as_bmp(const OutputStill *still, Error *error)
{
    const Packed *pixels = &still->pixels;
    return stbi_write_bmp_to_func(write_to_output, still->output, pixels->size.width,
                                  pixels->size.height, pixels->channels, pixels->bytes) ||
           fail_for_lack_of_memory(error);
}

bool still_as_tga(const OutputStill *still, Error *error)
{
    const Packed *pixels = &still->pixels;
    return stbi_write_tga_to_func(write_to_output, still->output, pixels->size.width,
                                  pixels->size.height, pixels->channels, pixels->bytes) ||
           fail_for_lack_of_memory(error);
}

bool still_as_ppm(const OutputStill *still, Error *error)
{
    (void)error;
    const bool deep = still->pixels.type == SAMPLE_WORD;
    char header[32];
    int length = snprintf(header, sizeof header, "P6\n%d %d\n%d\n", still->pixels.size.width,
                          still->pixels.size.height, deep ? UINT16_MAX : UINT8_MAX);
    for (size_t i = 0, size = deep ? packed_bytes(&still->pixels) : 0; i < size; i += 2)
        AV_WB16(still->pixels.bytes + i, AV_RN16(still->pixels.bytes + i));
    output_write(still->output, header, length);
    output_write(still->output, still->pixels.bytes, packed_bytes(&still->pixels));
    return true;
}
