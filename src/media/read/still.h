// Decoding a file that holds one picture.
#pragma once

#include "media/read/picture.h"
#include "media/read/sniff.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define AVIF_ALPHA_TYPE "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha"

typedef struct {
    Picture picture;
    char capture_date[CAPTURE_DATE_SIZE];
    bool has_more_pages;
    // The file is many whole pictures end to end, and so a clip. Nothing has been decoded.
    bool is_stream;
} Still;

// Which channels of an EXR to read. Without a name, the purpose decides.
typedef struct {
    const char *name;
    Purpose purpose;
} Layer;

// The caller releases the picture, also after a failure.
bool still_decode(const Input *input, const Content *content, Layer layer, int threads,
                  Still *still, Error *error);

// All but its timing and whether it has alpha.
MediaInfo still_info(const Still *still, Size stored);

// ---- Its parts, one to a file

bool png_decode(const Input *input, Bytes file, bool has_alpha, Still *still, Error *error);
bool jpeg_decode(AVBufferRef *file, Still *still, Damage *damage, int threads, Error *error);
bool webp_decode(Bytes file, Still *still, Damage *damage, Error *error);
bool heif_decode(const Input *input, Bytes file, int threads, Still *still, Error *error);
bool tiff_decode(AVBufferRef *file, Still *still, Damage *damage, Error *error);
bool psd_decode(AVBufferRef *file, Picture *picture, Damage *damage, Error *error);
bool ico_decode(Bytes file, Picture *picture, Damage *damage, Error *error);
bool pfm_decode(Bytes file, Picture *picture, Damage *damage, Error *error);
bool flo_decode(Bytes file, Picture *picture, Damage *damage, Error *error);
bool exr_decode(AVBufferRef *file, Layer layer, int threads, Picture *picture, Damage *damage,
                Error *error);
bool plain_still_decode(AVBufferRef *file, enum AVCodecID codec, Still *still, Damage *damage,
                        Error *error);
bool still_decode_with_ffmpeg(AVBufferRef *file, enum AVCodecID codec, const char *layer,
                              Picture *picture, Damage *damage, Error *error);

// Takes the orientation and the date from EXIF data, with or without its "Exif" heading.
void exif_read(Bytes exif, Still *still);

// For the layouts that it knows, which are the usual ones. It leaves the frame NULL for others.
bool tiff_decode_blocks(Bytes file, bool extra_is_alpha, Picture *picture, Damage *damage,
                        Error *error);

// From EXIF's "2024:05:17 14:03:09" and a zone such as "+02:00". Either may be empty.
void still_set_date(Still *still, Bytes date, Bytes zone);
