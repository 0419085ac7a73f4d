#include "media/read/jpeg_scans.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

// These need stdio.h before them, and the second needs the first.
#include <jpeglib.h>

#include <jerror.h>

#include "media/read/cmyk.h"
#include "media/read/ffmpeg_log.h"

enum {
    STRAY_BYTES = 8, // as many as some cameras leave after a scan
    LONG_HOLE = 64,  // more zeros than two whole blocks of them
};

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    Scans *scans;
    bool ran_out; // of file
} Reading;

static void record_fault(Reading *reading, const char *cause)
{
    Scans *scans = reading->scans;
    if (scans->fault[0])
        return;
    if (reading->ran_out)
        snprintf(scans->fault, sizeof scans->fault, "is cut off");
    else
        snprintf(scans->fault, sizeof scans->fault, "is damaged or cut off (%s)", cause);
}

static void record_message(Reading *reading)
{
    char text[JMSG_LENGTH_MAX];
    reading->errors.format_message((j_common_ptr)&reading->jpeg, text);
    record_fault(reading, text);
}

static void on_error(j_common_ptr jpeg)
{
    Reading *reading = (Reading *)jpeg;
    record_message(reading);
    longjmp(reading->escape, 1);
}

static size_t trailing_run(const uint8_t *start, const uint8_t *end, uint8_t byte)
{
    size_t count = 0;
    while (end > start && *--end == byte)
        count++;
    return count;
}

// What a scan leaves over is padding, or else a sign that its blocks have been miscounted.
static bool is_padding(const Reading *reading, size_t count)
{
    if (reading->jpeg.input_scan_number == 0 || count <= STRAY_BYTES || reading->ran_out)
        return true;
    const uint8_t *end = reading->jpeg.src->next_input_byte, filler = end[-1];
    const size_t run = trailing_run(reading->scans->file.data, end, filler);
    // A longer run has been taken for blocks. has_hole judges one of zeros.
    return run >= count && (filler == 0 || run <= count + STRAY_BYTES);
}

static void on_message(j_common_ptr jpeg, int level)
{
    Reading *reading = (Reading *)jpeg;
    const int code = jpeg->err->msg_code, *numbers = jpeg->err->msg_parm.i;
    if (level >= 0)
        return;
    reading->scans->untidy = true;
    reading->ran_out |= code == JWRN_JPEG_EOF;
    if (code == JWRN_EXTRANEOUS_DATA && is_padding(reading, numbers[0]))
        reading->scans->padded_restarts |= (numbers[1] & ~7) == JPEG_RST0;
    else if (code != JWRN_JPEG_EOF && code != JWRN_ADOBE_XFORM && code != JWRN_JFIF_MAJOR &&
             code != JWRN_NOT_SEQUENTIAL)
        record_message(reading);
}

// With no end marker, only the scans themselves can show that none is missing. An arithmetic code
// may stop anywhere, and so shows nothing.
static bool has_every_scan(const struct jpeg_decompress_struct *jpeg)
{
    for (int channel = 0; channel < jpeg->num_components; channel++) {
        if (!jpeg->comp_info[channel].quant_table)
            return false;
        for (int i = 0; jpeg->progressive_mode && i < DCTSIZE2; i++)
            if (jpeg->coef_bits[channel][i] != 0)
                return false;
    }
    return !jpeg->arith_code;
}

// Zeros are a valid code, and a sector that was lost may decode to about as many blocks as it held.
// But unless that code ends a block, they are blocks whose every coefficient is alike.
static bool has_hole(const struct jpeg_decompress_struct *jpeg, const uint8_t *at,
                     const uint8_t *end)
{
    static const uint8_t hole[LONG_HOLE];
    const JHUFF_TBL *table = jpeg->ac_huff_tbl_ptrs[jpeg->comp_info[0].ac_tbl_no % NUM_HUFF_TBLS];
    if (jpeg->arith_code || jpeg->progressive_mode || !table || table->huffval[0] == 0)
        return false;
    while (at < end && (at = memmem(at, end - at, hole, sizeof hole))) {
        while (at < end && *at == 0)
            at++;
        // Before a marker, they are padding.
        if (end - at > 1 && (at[0] != 0xff || at[1] == 0))
            return true;
    }
    return false;
}

static void choose_output(struct jpeg_decompress_struct *jpeg, bool wanted)
{
    if (!wanted) {
        jpeg->scale_denom = DCTSIZE;
        jpeg->do_fancy_upsampling = jpeg->do_block_smoothing = false;
        jpeg->out_color_space = jpeg->jpeg_color_space;
    } else if (jpeg->out_color_space == JCS_RGB) {
        jpeg->out_color_space = JCS_EXT_RGBX;
    }
}

static void read_rows(Reading *reading, Picture *picture)
{
    struct jpeg_decompress_struct *jpeg = &reading->jpeg;
    // A download that was cut short may be filled out with zeros, which must not pass for pixels.
    Bytes file = reading->scans->file;
    const size_t zeros = trailing_run(file.data, file.data + file.size, 0);
    if (!reading->scans->has_end && zeros > STRAY_BYTES)
        file.size -= zeros - 1;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, true);
    const uint8_t *scan = jpeg->src->next_input_byte;
    choose_output(jpeg, picture);
    if (picture) {
        picture->frame = blank_frame(jpeg->num_components == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
                                     (Size){(int)jpeg->image_width, (int)jpeg->image_height});
        if (!picture->frame) {
            ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
            return;
        }
        if (jpeg->out_color_space == JCS_UNKNOWN)
            ERREXIT(jpeg, JERR_CONVERSION_NOTIMPL);
    }
    jpeg_start_decompress(jpeg);
    JSAMPROW row = *jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                            jpeg->output_width * jpeg->output_components, 1);
    while (jpeg->output_scanline < jpeg->output_height) {
        if (picture)
            row = picture->frame->data[0] +
                  (ptrdiff_t)jpeg->output_scanline * picture->frame->linesize[0];
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (reading->ran_out && !has_every_scan(jpeg))
        record_fault(reading, "a scan is missing");
    if (!jpeg_has_multiple_scans(jpeg) &&
        has_hole(jpeg, scan, reading->ran_out ? file.data + file.size : jpeg->src->next_input_byte))
        record_fault(reading, "its scan has a run of zeros");
    if (reading->scans->has_end)
        jpeg_finish_decompress(jpeg);
}

static bool read_to_end(Reading *reading, Picture *picture)
{
    if (setjmp(reading->escape))
        return false;
    read_rows(reading, picture);
    return true;
}

bool jpeg_scans_read(Scans *scans, Picture *picture, Error *error)
{
    Reading reading = {.scans = scans};
    reading.jpeg.err = jpeg_std_error(&reading.errors);
    reading.errors.error_exit = on_error;
    reading.errors.emit_message = on_message;
    scans->fault[0] = '\0';
    const bool starved =
        !read_to_end(&reading, picture) && reading.errors.msg_code == JERR_OUT_OF_MEMORY;
    const bool any_rows = reading.jpeg.output_scanline > 0;
    const bool inks = reading.jpeg.out_color_space == JCS_CMYK;
    // Photoshop stores how much paper shows, and marks the file as its own.
    const bool inverted = reading.jpeg.saw_Adobe_marker;
    jpeg_destroy_decompress(&reading.jpeg);
    if (starved)
        return fail_for_memory(error);
    if (!any_rows)
        return fail(error, STATUS_FILE, "%s", scans->fault);
    if (picture && inks)
        cmyk_to_rgb(picture, inverted);
    return true;
}
