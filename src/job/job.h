// The work to be done for each input, with every name filled in.
#pragma once

#include "graph/graph.h"
#include "job/inputs.h"
#include "job/record.h"
#include "job/stretch.h"
#include "runner/runner.h"

typedef struct Part Part;

// A file that takes frames.
typedef struct {
    FileName name;      // its path is NULL if there is no such file
    const char *format; // NULL goes by the extension
    const EncodeOptions *encode;
    Delivery *delivery; // the job's
    DepthOptions depth;
    WriteTraits traits;
    bool lossless, is_clip; // as in WriteOptions
    bool wants_text;        // the characters that follow the taps in runner_result
} JobOutput;

typedef struct {
    const JobSpec *spec;
    const Graph *graph;
    const LookList *looks; // with -sheet
    Digest chain_digest;   // with the batch's other inputs, where the chain learns from them
    LessonPool *lessons;   // the batch's, or NULL
    JobInput input;
    const char **source_paths; // follows graph_sources; NULL for a canvas
    PipeCopy **pipe_copies;    // likewise, with NULL for a file; or NULL. See learning.h
    const char *audio_path;    // or NULL
    JobOutput *outputs;        // follows runner_result: -o, then each -tap
    int output_count;
    JobOutput golden, diff;
    DepthWish depth;        // as if there were no golden yet; render() looks at that
    Delivery *delivery;     // of all that it writes
    JobRecord *record;      // filled in as it runs
    const Part *part;       // with -part
    const char *parts_path; // with -join
} Job;

// Refuses all that is wrong with the names and the encoding options. Writes nothing.
bool job_prepare(Arena *arena, const JobSpec *spec, const Graph *graph, const JobInput *input,
                 Job *job, Error *error);

// The same job with another graph, and that one's sources.
bool job_with_graph(Arena *arena, const Job *job, const Graph *graph, Job *other, Error *error);

// Whether -o or -tap names anything.
bool job_has_output(const Job *job);

// Whether anything wants more than the first frame.
bool job_wants_many_frames(const Job *job);

// What a numbered output calls the first frame.
int64_t job_first_number(const Job *job);

// Whether -part has come to a stretch in which no frame begins.
bool job_is_empty(const Job *job);

// These add the files behind the job's -tex and -audio, and those that its chains name.
bool job_list_side_files(Arena *arena, const Job *job, TextList *files, Error *error);
bool list_chain_files(Arena *arena, const Job *job, TextList *files, Error *error);

// The frames of the input that the job renders.
Stretch job_stretch(const Job *job);
WriteOptions output_write_options(const JobOutput *target, Compute compute);
