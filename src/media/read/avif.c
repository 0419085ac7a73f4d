#include "media/read/avif.h"

#include <string.h>

// The one byte that a property holds, or -1. Its box is a size of nine, a name, and that byte.
static int find_property(const Input *input, const char *name)
{
    char heading[8] = {0, 0, 0, 9};
    memcpy(heading + 4, name, 4);
    const uint8_t *box = memmem(input->head, input->head_size, heading, sizeof heading);
    return box ? box[sizeof heading] : -1;
}

Orientation avif_orientation(const Input *input)
{
    // Quarter turns anticlockwise, and then a mirror.
    static const int exif_codes[] = {1, 8, 3, 6};
    int turns = find_property(input, "irot"), mirror = find_property(input, "imir");
    Orientation orientation = orientation_from_exif(exif_codes[turns < 0 ? 0 : turns & 3]);
    orientation.flip_y ^= mirror == 0;
    orientation.flip_x ^= mirror == 1;
    return orientation;
}

bool avif_has_alpha(const Input *input)
{
    static const char name[] = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha";
    return memmem(input->head, input->head_size, name, sizeof name);
}
