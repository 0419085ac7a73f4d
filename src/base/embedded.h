// Text files of the project that the build puts inside the program.
#pragma once

typedef struct {
    const char *path; // within the project, such as "filters/crt.json"
    const char *text;
} EmbeddedFile;

// In order of path.
extern const EmbeddedFile embedded_files[];
extern const int embedded_file_count;

// The file must be one of them.
const char *embedded_text(const char *path);
