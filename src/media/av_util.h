// Small bridges between FFmpeg's types and ours, for reading and writing alike.
#pragma once

#include <libavcodec/codec_par.h>
#include <libavutil/error.h>
#include <libavutil/mathematics.h>
#include <libavutil/pixdesc.h>
#include <libavutil/rational.h>
#include <libswscale/swscale.h>
#include <limits.h>

#include "base/rational.h"
#include "image/texture.h"

// The most that Linux lets anyone ask for. With the usual 64 KiB, a frame takes a hundred turns.
enum { PIPE_BYTES = 1 << 20 };

// With any less, swscale's results depend on the CPU, and it overruns rows of some widths.
#define EXACT_SWSCALE_FLAGS (SWS_ACCURATE_RND | SWS_BITEXACT | SWS_FULL_CHR_H_INT)

// The text of an FFmpeg error code. It lasts until the end of the enclosing block.
#define ffmpeg_error_text(code) av_err2str(code)

// FFmpeg writes "unknown" with a zero denominator, which becomes zero.
static inline Rational rational_from_av(AVRational value)
{
    return value.den ? rational(value.num, value.den) : RATIONAL_ZERO;
}

// The nearest that fits.
static inline AVRational rational_to_av(Rational value)
{
    AVRational result;
    av_reduce(&result.num, &result.den, value.num, value.den, INT_MAX);
    return result;
}

static inline Rational ticks_to_seconds(int64_t ticks, AVRational time_base)
{
    return rational_multiply((Rational){ticks, 1}, rational_from_av(time_base));
}

// The nearest.
static inline int64_t seconds_to_ticks(Rational seconds, AVRational time_base)
{
    return rational_round(rational_divide(seconds, rational_from_av(time_base)));
}

// The longest step of which both are whole multiples. Zero is a multiple of any.
static inline Rational common_step(Rational a, Rational b)
{
    return rational_divide(rational(av_gcd(a.num, b.num), a.den),
                           (Rational){b.den / av_gcd(a.den, b.den), 1});
}

// The matrix that players assume for a video that names none.
static inline enum AVColorSpace yuv_matrix_for_size(Size size)
{
    return size.width >= 1280 || size.height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

// The shares of red and blue in luma, Kr and Kb, from ITU-T H.273.
typedef struct {
    double red, blue;
} LumaWeights;

// BT.601's for a matrix that has none of its own.
static inline LumaWeights yuv_luma_weights(enum AVColorSpace matrix)
{
    switch (matrix) {
    case AVCOL_SPC_BT709:
        return (LumaWeights){0.2126, 0.0722};
    case AVCOL_SPC_FCC:
        return (LumaWeights){0.30, 0.11};
    case AVCOL_SPC_SMPTE240M:
        return (LumaWeights){0.212, 0.087};
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
        return (LumaWeights){0.2627, 0.0593};
    default:
        return (LumaWeights){0.299, 0.114};
    }
}

// Whether red, green, blue and any alpha each have a byte to themselves.
static inline bool is_rgb_in_bytes(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_RGB && !(layout->flags & AV_PIX_FMT_FLAG_BAYER) &&
           layout->comp[0].depth == 8;
}

// The two bytes of RFC 7845's header that count the samples to leave out. NULL unless it is Opus.
static inline uint8_t *opus_pre_skip(const AVCodecParameters *codec)
{
    enum { PLACE = 10 };
    return codec->codec_id == AV_CODEC_ID_OPUS && codec->extradata_size >= PLACE + 2
               ? codec->extradata + PLACE
               : NULL;
}
