// Sample frames for the filters that learn, such as an automatic palette. They are spread over the
// whole input, so that every part of it is rendered alike.
#pragma once

#include "job/feed.h"

// The same job, with its pipes kept for a second reading if the chain learns. Its feed is opened
// from this one, and closed before the arena is released.
Job job_ready_to_learn(Arena *arena, const Job *job);

// Call it once, before the first frame is run. `feed` is the one that will be rendered.
bool learn_from_input(Runner *runner, const Job *job, const Feed *feed, Compute compute,
                      Error *error);

// learn_from_input ends with this. Call it too if the feed fails before that, as this may know why.
bool stop_copying_pipes(const Job *job, Error *error);

// Adds a job's frames to the present round of its batch's pool. One that cannot be read adds what
// it can, and is left to fail when it is rendered.
void learn_for_batch(const Job *job, Compute compute);
