#include "media/frame_filter.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

#include "base/late_library.h"
#include "base/log.h"

#define EACH_FUNCTION(X)            \
    X(av_buffersink_get_frame)      \
    X(av_buffersink_get_time_base)  \
    X(av_buffersink_set_frame_size) \
    X(av_buffersrc_write_frame)     \
    X(avfilter_graph_alloc)         \
    X(avfilter_graph_config)        \
    X(avfilter_graph_free)          \
    X(avfilter_graph_get_filter)    \
    X(avfilter_graph_parse2)

LATE_LIBRARY(library, "libavfilter.so." AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR), EACH_FUNCTION)

int frame_filter_open(FrameFilter *filter, enum AVMediaType type, const char *text, int threads)
{
    Error error;
    if (!load_library(&error)) {
        if (error.status == STATUS_MEMORY)
            return AVERROR(ENOMEM);
        log_note("%s", error.message);
        return AVERROR(ELIBACC);
    }
    AVFilterGraph *graph = filter->graph = library.avfilter_graph_alloc();
    if (!graph)
        return AVERROR(ENOMEM);
    graph->nb_threads = threads;
    AVFilterInOut *inputs = NULL, *outputs = NULL;
    const int code = library.avfilter_graph_parse2(graph, text, &inputs, &outputs);
    const bool sound = type == AVMEDIA_TYPE_AUDIO;
    filter->source = library.avfilter_graph_get_filter(graph, sound ? "abuffer@in" : "buffer@in");
    filter->sink =
        library.avfilter_graph_get_filter(graph, sound ? "abuffersink@out" : "buffersink@out");
    return code < 0 ? code : library.avfilter_graph_config(graph, NULL);
}

void frame_filter_close(FrameFilter *filter)
{
    if (filter->graph)
        library.avfilter_graph_free(&filter->graph);
}

void frame_filter_set_frame_size(FrameFilter *filter, int samples)
{
    library.av_buffersink_set_frame_size(filter->sink, samples);
}

int frame_filter_send(FrameFilter *filter, const AVFrame *frame)
{
    return library.av_buffersrc_write_frame(filter->source, frame);
}

int frame_filter_receive(FrameFilter *filter, AVFrame *frame)
{
    return library.av_buffersink_get_frame(filter->sink, frame);
}

AVRational frame_filter_time_base(const FrameFilter *filter)
{
    return library.av_buffersink_get_time_base(filter->sink);
}
