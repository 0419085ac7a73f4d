// Where data waits that is too large for memory.
#pragma once

// TMPDIR, or the system's.
const char *scratch_folder(void);

// A file there that has no name, open to read and write; or -1 with errno set.
int scratch_file_open(void);
