// Telling where a recording says that it was made, so that no output does.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether a tag of this name is meant for a place.
bool geotag_in_name(const char *key);

// Whether a tag of some other name holds coordinates all the same, or one of the two.
bool geotag_in_tag(const char *key, const char *value);

// The same for a subtitle. Prose has more numbers than tags do, so this asks for more.
bool geotag_in_text(const uint8_t *text, size_t size);

// The same for an attached file, which is not missed as a subtitle is.
bool geotag_in_file(const uint8_t *text, size_t size);
