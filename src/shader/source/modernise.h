// Old GLSL, respelled so that the newest version reads it the same.
#pragma once

#include "base/memory.h"

// `code` has been preprocessed, and its lines stay in place. A name that has since become a keyword
// gains a '_', and extensions' functions take their standard names.
const char *modernise(Arena *arena, const char *code);
