// Which of the files in a folder are media.
#include <libavformat/avformat.h>
#include <sys/stat.h>

#include "media/read/demuxer.h"
#include "media/read/sniff.h"

// Those that other kinds of file use too, such as ts and ogg, are left to their content.
#define STILL_EXTENSIONS                                                                          \
    "png,jpg,jpeg,jpe,jfif,bmp,tga,pbm,pgm,ppm,pnm,pam,pfm,webp,tif,tiff,exr,heic,heif,avif,jxl," \
    "jp2,qoi,dpx"
#define CLIP_EXTENSIONS \
    "mp4,m4v,mov,mkv,webm,avi,gif,apng,y4m,mpg,mpeg,m2ts,wmv,flv,ogv,3gp,mxf,h264,hevc"

static bool has_video(const Input *input)
{
    Demuxer demuxer;
    Error unused;
    bool found = demuxer_open(&demuxer, input, &unused) && demuxer.video->codecpar->width > 0;
    demuxer_close(&demuxer);
    return found;
}

bool media_identify(const char *path, MediaKind *kind)
{
    bool named_as_clip = av_match_ext(path, CLIP_EXTENSIONS);
    bool named = named_as_clip || av_match_ext(path, STILL_EXTENSIONS);
    *kind = named_as_clip ? MEDIA_CLIP : MEDIA_STILL;
    // Looking into a pipe would use it up.
    struct stat status;
    Input input;
    Error unused;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !input_open(&input, path, &unused))
        return named;
    Content content;
    bool known = sniff(&input, &content, &unused);
    if (known && content.type == CONTENT_CONTAINER)
        known = named_as_clip || has_video(&input);
    input_close(&input);
    if (known)
        *kind = content.kind;
    return known || named;
}
