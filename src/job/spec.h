// What is to be rendered, from what, and where it goes. One spec makes a job of each input.
#pragma once

#include "base/memory.h"
#include "base/rational.h"
#include "media/timed_texture.h"
#include "media/writer.h"

typedef struct {
    const char **items; // grown by arena_append
    int count;
} TextList;

typedef struct {
    TextList names, files;
} NamedFiles;

// Of textures by their names, or by the names of their files where the chain gives those.
typedef struct {
    TextList started, ended;
    Rational *starts; // follows `started`
    TextureEnd *ends; // follows `ended`
} TextureTimings;

// One of `count` parts, from 1.
typedef struct {
    int index, count;
} Share;

typedef enum { ONLY_STILLS, ONLY_CLIPS, ONLY_UNSET } Only;
typedef enum { DITHER_BLUE, DITHER_NONE } Dither;

// What an option has a say in, and so which of a job's digests it goes into; see recipe.h.
typedef enum {
    DECIDES_FRAMES, // their pixels or their encoding. It is first, to hold unless another is named
    DECIDES_SOURCE, // which frames are read, and when they show: -join must be given it too
    DECIDES_THE_REST, // sound and other tracks, or anything else in which parts may differ
    DECIDES_BY_FILES, // it names files, and recipe.c takes their contents in place of that
    DECIDES_NOTHING,  // of what an output holds
    DECIDES_COUNT
} Decides;

// Start from spec_defaults. A field is zero or NULL if it is not set, unless a comment says so.
typedef struct {
    TextList inputs, chains;
    TextList sheet; // the chains of its tiles, which may have wildcards
    const char *output, *format, *audio;
    Size canvas;
    RawLayout raw; // of the inputs; its rate is not set
    bool salvage;
    NamedFiles textures, taps;
    NamedFiles layers; // of EXRs, in place of files
    TextureTimings timings;
    BufferOptions buffers;
    Dither dither;

    Rational start, duration, rate;
    bool start_given;
    int frames;
    int warm_up;        // -1
    Rational lookahead; // -1

    EncodeOptions encode;
    int bits;
    HdrMode hdr;

    Only only; // ONLY_UNSET
    bool skip_existing, skip_newer;
    int files_at_once;

    Share part;
    const char *join; // the folder of the parts

    const char *expect, *diff;
    int tolerance;
    bool update;
    bool watches_frames; // what the listener sees is a result in itself

    int threads;
    Isa isa; // the best that the CPU has
    Jit jit;

    // The options that were given, each as text that is the same however it was spelled.
    TextList choices[DECIDES_COUNT];
} JobSpec;

JobSpec spec_defaults(void);
// For all the jobs together.
Compute spec_compute(const JobSpec *spec);

// Whether the format throws the result away.
bool spec_discards_result(const JobSpec *spec);
// Whether the output wants the last filter's characters.
bool spec_asks_for_text(const JobSpec *spec);
// Whether a still would be repeated.
bool spec_asks_for_clip(const JobSpec *spec);
// Whether some of a clip may be left out.
bool spec_cuts_input(const JobSpec *spec);
// The layer to read for a texture, or NULL.
const char *spec_layer_of(const JobSpec *spec, const char *texture);

// For messages, what goes before the name of one of the spec's textures: "-tex " or "-".
const char *texture_label_prefix(const char *name);

// The index of a name, or -1.
int named_files_find(const NamedFiles *named, const char *name);
void text_list_add(Arena *arena, TextList *list, const char *text);
// By their bytes, after which the other call finds them.
void text_list_sort(TextList *list);
bool sorted_list_has(const TextList *list, const char *text);
// Whether a name means standard input or output. It may be NULL.
bool is_standard_stream(const char *path);
