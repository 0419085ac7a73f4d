#include "media/write/part_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

// The one free-form tag that every container has.
#define MARK_TAG "comment"
#define MARK_FORM(whole, time)                                                                 \
    "retrofx part " whole "/" whole " from " time "/" time " until " time "/" time " at " time \
    "/" time

void part_mark_write(const PartMark *mark, AVFormatContext *container)
{
    char *text = format_text(MARK_FORM("%d", "%" PRId64), mark->index, mark->count, mark->from.num,
                             mark->from.den, mark->until.num, mark->until.den, mark->place.num,
                             mark->place.den);
    av_dict_set(&container->metadata, MARK_TAG, text, 0);
    free(text);
}

static bool parse_mark(const AVFormatContext *container, PartMark *mark)
{
    const AVDictionaryEntry *tag = av_dict_get(container->metadata, MARK_TAG, NULL, 0);
    return tag &&
           sscanf(tag->value, MARK_FORM("%9d", "%18" SCNd64), &mark->index, &mark->count,
                  &mark->from.num, &mark->from.den, &mark->until.num, &mark->until.den,
                  &mark->place.num, &mark->place.den) == 8 &&
           mark->index >= 1 && mark->index <= mark->count && mark->from.den > 0 &&
           mark->until.den > 0 && mark->place.den > 0 && mark->place.num >= 0;
}

bool part_file_open(PartFile *part, const char *path, Error *error)
{
    *part = (PartFile){.path = path, .input.descriptor = -1};
    if (input_open(&part->input, path, error) &&
        demuxer_open(&part->demuxer, &part->input, error) &&
        (parse_mark(part->demuxer.container, &part->mark) ||
         fail(error, STATUS_FILE, "is not an mp4, mov, mkv or webm from -part; move it elsewhere")))
        return true;
    error_prefix(error, "%s", path);
    return false;
}

void part_file_close(PartFile *part)
{
    demuxer_close(&part->demuxer);
    input_close(&part->input);
}

ReadResult part_file_read(PartFile *part, AVPacket *packet, Error *error)
{
    ReadResult result;
    do
        result = demuxer_read(&part->demuxer, packet, error);
    while (result == READ_FRAME && packet->stream_index != part->demuxer.video->index);
    if (result == READ_FRAME && packet->pts == AV_NOPTS_VALUE) {
        error_set(error, STATUS_FILE, "has a frame with no time");
        result = READ_FAILED;
    }
    if (result == READ_FAILED)
        error_prefix(error, "%s", part->path);
    return result;
}

bool part_mark_read(const char *path, PartMark *mark, Error *error)
{
    PartFile part;
    bool ok = part_file_open(&part, path, error);
    *mark = part.mark;
    part_file_close(&part);
    return ok;
}
