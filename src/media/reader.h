// Frames from a still, a sequence, a clip or a blank canvas, behind one interface.
#pragma once

#include "base/error.h"
#include "media/frame.h"
#include "media/pipe_copy.h"
#include "simd/cpu.h"

// When frames are read for a run in floats. They then come as their file holds them, with its
// colour space. Otherwise they are RGBA8 in sRGB.
typedef struct {
    bool always, if_deep, if_float;
    bool keeps_hdr;   // in such a run, PQ and HLG are not tone-mapped
    bool keeps_gamut; // of a texture for such a run: its profile is not applied in 8 bits
} DepthWish;

// Of frames that come with no container. A zero width means that they do not.
typedef struct {
    Size size;
    int pixel_format; // in FFmpeg's terms
    Rational rate;    // 30 if it is not set
} RawLayout;

// By FFmpeg's name for it, once the size is set.
bool raw_layout_choose_format(RawLayout *layout, const char *name, Error *error);
int raw_frame_bytes(const RawLayout *layout);

typedef struct {
    // A file, "-" for standard input, or a name with %d or %0Nd for a sequence. NULL reads a black
    // still of `canvas`.
    const char *path;
    PipeCopy *pipe_copy; // for a pipe that other readers share, or NULL
    Size canvas;
    RawLayout raw;
    // The part to read. A zero numerator leaves a field unset. A still is given `start` as its
    // time, and is repeated at `rate` (or 30) if `duration` or `max_frames` is set.
    Rational start, duration;
    int64_t max_frames;
    Rational still_until; // without those two, a still is repeated until this time
    Rational rate;        // of a still or a sequence; or a new, constant rate for a clip
    // Begin with the frame that is on screen at `start`. Otherwise that is done only in a pause,
    // and the first frame is usually the first that begins at or after `start`.
    bool from_frame_showing;
    // Set when `start` and `duration` are one share of a longer read: those of that read. No frame
    // is cut where two shares meet; it goes whole to the one in which it begins.
    struct {
        bool is_divided;
        Rational start, duration;
    } whole;
    bool from_the_top; // never seek: see reader_show_earlier
    // An uncompressed frame from a pipe does not wait for the next, so its duration is a guess.
    bool is_prompt;
    bool may_be_empty;     // a part with no frame in it just ends
    int64_t frames_before; // for numbering: those that other runs have read before `start`
    DepthWish depth;
    // For a texture, which may be data: samples deeper than 8 bits come as they are, in floats, and
    // any colour space is left to whoever wants colour.
    bool keep_precision;
    Purpose purpose;
    const char *layer; // of an EXR; NULL takes the usual one for the purpose
    bool salvage;      // read what can be read of a damaged file, with notes
    bool quiet;        // gives no notes: the file is being read a second time
    Compute compute;
} ReadOptions;

typedef enum { READ_FRAME, READ_END, READ_FAILED } ReadResult;

typedef struct Reader Reader;

// For a program, not a library: quietens the codecs to suit log_level(). Call it once, first.
void media_start(void);

// NULL on failure. Every message from a reader begins with the file's name.
Reader *reader_open(const ReadOptions *options, Error *error);
// All of a file, even one called "-", and never salvaged.
Reader *reader_open_plain(ReadOptions options, Error *error);
void reader_close(Reader *reader);

// False for a pipe.
bool file_can_reopen(const char *path);

const MediaInfo *reader_info(const Reader *reader);

// Whether it was asked to be prompt, and its pipe is of a kind that can be fed a frame at a time.
bool reader_is_prompt(const Reader *reader);

// The frame's pixels last until the next frame is read, so the last outlives READ_END. A damaged
// or cut-off file fails rather than ending early, and so does a part with no frame in it.
ReadResult reader_read(Reader *reader, Frame *frame, Error *error);

// For a reader that was opened `from_the_top`: the first reader_read shows each frame that it
// passes on its way to the start. NULL stops that, also from within a call.
typedef bool EarlierFrame(void *context, const Frame *frame, Error *error);
void reader_show_earlier(Reader *reader, EarlierFrame *see, void *context);

// From now on, a frame whose `decoded` is laid out as the one before need not have its `picture`.
void reader_spare_pictures(Reader *reader);

int64_t reader_frames_given(const Reader *reader);

// Whether salvaging has had to do without anything so far.
bool reader_is_salvaged(const Reader *reader);

// The files that a name stands for, in order: itself, or a sequence's. The caller frees each, and
// the array. A gap in a sequence is an error.
bool reader_list_files(const char *path, char ***files, int *count, Error *error);

// Whether a file found in a folder is one to render, and of which kind. A file that is named as
// media counts even if it is damaged, so that it is reported and not passed over.
bool media_identify(const char *path, MediaKind *kind);
