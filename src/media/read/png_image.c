#include "media/read/png_image.h"

#include <errno.h>
#include <libavutil/intreadwrite.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "image/texture_memory.h"
#include "media/read/ffmpeg_log.h"

enum { DEPTH_OFFSET = 8, COLOUR_OFFSET = 9, MOST_CHUNKS = 4, HEADING_SIZE = 8 };

// libpng knows nothing of frames. As in browsers, it is given each as the PNG that it stands for.
typedef struct {
    PngImage *image;
    uint8_t header[PNG_IHDR_SIZE], headings[MOST_CHUNKS][HEADING_SIZE];
    Bytes pieces[3 * MOST_CHUNKS];
    int count, next;
    uint8_t *pixels;
    int rows; // that have something to show
} Decoding;

enum AVPixelFormat png_pixel_format(const uint8_t *header, bool has_alpha)
{
    bool deep = header[DEPTH_OFFSET] == 16;
    if (header[COLOUR_OFFSET] & PNG_COLOR_MASK_COLOR)
        return deep ? AV_PIX_FMT_RGBA64LE : has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB0;
    if (has_alpha)
        return deep ? AV_PIX_FMT_YA16LE : AV_PIX_FMT_YA8;
    return deep ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8;
}

static void add_chunk(Decoding *decoding, const char *type, Bytes data)
{
    static const uint8_t unchecked_crc[4];
    if (!data.size)
        return;
    uint8_t *heading = decoding->headings[decoding->count / 3];
    AV_WB32(heading, data.size);
    memcpy(heading + 4, type, 4);
    decoding->pieces[decoding->count++] = (Bytes){heading, HEADING_SIZE};
    decoding->pieces[decoding->count++] = data;
    decoding->pieces[decoding->count++] = (Bytes){unchecked_crc, sizeof unchecked_crc};
}

static void read_bytes(png_structp png, png_bytep to, size_t count)
{
    Decoding *decoding = png_get_io_ptr(png);
    Bytes *piece = decoding->pieces + decoding->next;
    if (decoding->next == decoding->count || count > piece->size)
        png_error(png, "Not enough image data");
    memcpy(to, piece->data, count);
    *piece = (Bytes){piece->data + count, piece->size - count};
    decoding->next += piece->size == 0;
}

static void complain(png_structp png, const char *message)
{
    char *complaint = ((Decoding *)png_get_error_ptr(png))->image->complaint;
    if (!complaint[0])
        snprintf(complaint, sizeof((PngImage *)0)->complaint, "%s", message);
}

// A bad checksum and surplus rows are only warned of.
static void on_warning(png_structp png, const char *message)
{
    if (strncmp(message, "IDAT", 4) == 0 && !strstr(message, "Extra compressed data"))
        complain(png, message);
}

static void on_error(png_structp png, const char *message)
{
    enum { PASSES = 7 };
    const Decoding *decoding = png_get_error_ptr(png);
    const bool has_every_row =
        png_get_current_pass_number(png) == PASSES ||
        png_get_current_row_number(png) == (png_uint_32)decoding->image->size.height;
    if (!has_every_row)
        complain(png, message);
    png_longjmp(png, 1);
}

static void read_rows(png_structp png, png_infop info, Decoding *decoding, const Screen *screen)
{
    png_set_read_fn(png, decoding, read_bytes);
    png_set_sig_bytes(png, sizeof PNG_SIGNATURE - 1);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_chunk_malloc_max(png, 0);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_swap(png);
    if (screen->format != AV_PIX_FMT_GRAY8 && screen->format != AV_PIX_FMT_GRAY16LE)
        png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png), height = decoding->image->size.height;
    png_read_update_info(png, info);
    const size_t row_bytes = (size_t)decoding->image->size.width * screen->pixel_bytes;
    if (png_get_rowbytes(png, info) != row_bytes)
        png_error(png, "Chunks that disagree");
    // An early pass fills the places of the later ones, which may be missing.
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < height; y++) {
            png_read_row(png, NULL, decoding->pixels + y * row_bytes);
            decoding->rows = FFMAX(decoding->rows, y + 1);
        }
}

// False if memory runs out.
static bool decode(Decoding *decoding, const Screen *screen)
{
    errno = 0;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (info && !setjmp(png_jmpbuf(png)))
        read_rows(png, info, decoding, screen);
    const bool starved = !info || (decoding->image->complaint[0] && errno == ENOMEM);
    png_destroy_read_struct(&png, &info, NULL);
    return !starved;
}

bool png_image_decode(PngImage *image, const Screen *screen, Drawing *drawing, Error *error)
{
    const size_t row_bytes = (size_t)image->size.width * screen->pixel_bytes;
    Decoding decoding = {.image = image, .pixels = allocate_pixels(row_bytes * image->size.height)};
    if (!decoding.pixels)
        return fail_for_memory(error);
    memset(decoding.pixels, 0, row_bytes * image->size.height);
    memcpy(decoding.header, image->header, PNG_IHDR_SIZE);
    AV_WB32(decoding.header, image->size.width);
    AV_WB32(decoding.header + 4, image->size.height);
    add_chunk(&decoding, "IHDR", (Bytes){decoding.header, PNG_IHDR_SIZE});
    add_chunk(&decoding, "PLTE", image->palette);
    add_chunk(&decoding, "tRNS", image->transparency);
    add_chunk(&decoding, "IDAT", image->data);
    image->complaint[0] = '\0';
    const bool ok = decode(&decoding, screen) || fail_for_memory(error);
    drawing_add_fault(drawing, image->complaint);
    drawing->drawn.pixels = decoding.pixels;
    drawing->drawn.stride = row_bytes;
    drawing->drawn.rows = image->complaint[0] ? decoding.rows : image->size.height;
    return ok;
}
