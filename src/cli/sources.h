// What a chain reads for each frame: the input, and the side inputs at the same time.
#pragma once

#include "cli/job.h"

typedef struct Sources Sources;

// NULL on failure.
Sources *sources_open(const Job *job, Compute compute, Error *error);
// Reads the input in another way than the job's options say.
Sources *sources_open_part(const Job *job, const ReadOptions *read, Error *error);
void sources_close(Sources *sources);

// The input's reader, for its description and its sound.
Reader *sources_input(const Sources *sources);

// Reads the input's next frame, and brings every side input up to its time.
ReadResult sources_read(Sources *sources, Frame *frame, Error *error);

// As runner_run takes them. They last until the next read.
const Texture *sources_textures(const Sources *sources);

// The name of a source that cannot be read twice, or NULL.
const char *sources_find_pipe(const Job *job);

// For a chain's parameters that are pictures. The context is a Compute.
ImageLoader load_image;
