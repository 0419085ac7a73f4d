#include "base/embedded.h"

#include "retrofx/scalar.h"

const EmbeddedFile embedded_files[] = {
#include "embedded_files.inc"
};

const int embedded_file_count = COUNT_OF(embedded_files);
