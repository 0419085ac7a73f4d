#include <stdlib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "media/write/exif_date.h"
#include "media/write/still.h"

// From 0 to 9. Higher levels take several times as long on grain, and save a few percent.
enum { LOSSLESS_EFFORT = 1 };

static bool configure(WebPConfig *config, int quality)
{
    if (!WebPConfigInit(config))
        return false;
    if (!quality) {
        config->exact = true;
        return WebPConfigLosslessPreset(config, LOSSLESS_EFFORT);
    }
    config->quality = quality;
    return true;
}

static bool encode(const Still *still, WebPMemoryWriter *result)
{
    const Packed *pixels = &still->pixels;
    WebPConfig config;
    WebPPicture picture;
    if (!configure(&config, still->quality) || !WebPPictureInit(&picture))
        return false;
    picture.use_argb = true;
    picture.width = pixels->size.width;
    picture.height = pixels->size.height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = result;
    bool ok = (pixels->channels == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB)(
        &picture, pixels->bytes, packed_row_bytes(pixels));
    if (ok && still->quality)
        WebPCleanupTransparentArea(&picture);
    ok = ok && WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return ok;
}

static bool write_with_exif(OutputFile *output, WebPData image, Bytes exif)
{
    WebPData chunk = {exif.bytes + EXIF_LABEL_SIZE, exif.size - EXIF_LABEL_SIZE}, whole = {0};
    WebPMux *mux = WebPMuxCreate(&image, false);
    bool ok = mux && WebPMuxSetChunk(mux, "EXIF", &chunk, false) == WEBP_MUX_OK &&
              WebPMuxAssemble(mux, &whole) == WEBP_MUX_OK;
    if (ok)
        output_write(output, whole.bytes, whole.size);
    WebPDataClear(&whole);
    WebPMuxDelete(mux);
    return ok;
}

bool still_as_webp(const Still *still, Error *error)
{
    Size size = still->pixels.size;
    if (size.width > WEBP_MAX_DIMENSION || size.height > WEBP_MAX_DIMENSION)
        return fail(error, STATUS_FILE, "WebP holds at most %d pixels a side; use png",
                    WEBP_MAX_DIMENSION);
    WebPMemoryWriter image;
    WebPMemoryWriterInit(&image);
    Bytes exif = exif_with_date(still->capture_date);
    bool ok = encode(still, &image);
    if (ok && exif.bytes)
        ok = write_with_exif(still->output, (WebPData){image.mem, image.size}, exif);
    else if (ok)
        output_write(still->output, image.mem, image.size);
    free(exif.bytes);
    WebPMemoryWriterClear(&image);
    return ok || fail(error, STATUS_FILE, "the picture is too large to encode as WebP; use png");
}
