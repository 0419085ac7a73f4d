// -plan and -bench, which look at how a chain runs on the first frame, and write no file.
#pragma once

#include "cli/job.h"

bool inspect(const Job *job, Compute compute, Error *error);
