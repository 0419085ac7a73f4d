#include "media/read/heif_layout.h"

#include <math.h>
#include <string.h>

#include "base/scalar.h"

enum { MOST_PROPERTIES = 255, VERSION_SIZE = 4 };

typedef struct {
    uint32_t type;
    Bytes data;
} Box;

static Box take_box(Bytes *rest)
{
    enum { TO_THE_END, LONG_SIZE, HEADING_SIZE = 8, LONG_HEADING_SIZE = 16 };
    uint64_t size = bytes_take_number(rest, 4), heading = HEADING_SIZE;
    const uint32_t type = bytes_take_number(rest, 4);
    if (size == LONG_SIZE) {
        size = bytes_take_number(rest, 8);
        heading = LONG_HEADING_SIZE;
    }
    return (Box){type, bytes_take(rest, size == TO_THE_END ? rest->size : size - heading)};
}

static Bytes find_box(Bytes boxes, uint32_t type)
{
    while (boxes.size) {
        const Box box = take_box(&boxes);
        if (box.type == type)
            return box.data;
    }
    return boxes;
}

// Counts from 1. Zero is none.
static Box nth_box(Bytes boxes, uint32_t number)
{
    Box box = {0};
    while (number-- > 0 && (box = take_box(&boxes)).type)
        continue;
    return box;
}

static Bytes find_meta(Bytes file)
{
    Bytes meta = find_box(file, MKBETAG('m', 'e', 't', 'a'));
    bytes_take(&meta, VERSION_SIZE);
    return meta;
}

static uint32_t main_item(Bytes meta)
{
    Bytes primary = find_box(meta, MKBETAG('p', 'i', 't', 'm'));
    const size_t size = bytes_take_number(&primary, VERSION_SIZE) >> 24 ? 4 : 2;
    return bytes_take_number(&primary, size);
}

// A walk over the table that gives each item its properties.
typedef struct {
    Bytes all, rest;
    size_t item_size, index_size;
    uint32_t item;
    Bytes indices; // the item's, in the order in which they apply
} Associations;

static Associations find_associations(Bytes meta)
{
    const Bytes tables = find_box(meta, MKBETAG('i', 'p', 'r', 'p'));
    Bytes rest = find_box(tables, MKBETAG('i', 'p', 'm', 'a'));
    const uint32_t version_and_flags = bytes_take_number(&rest, VERSION_SIZE);
    bytes_take(&rest, 4);
    return (Associations){.all = find_box(tables, MKBETAG('i', 'p', 'c', 'o')),
                          .rest = rest,
                          .item_size = version_and_flags >> 24 ? 4 : 2,
                          .index_size = version_and_flags & 1 ? 2 : 1};
}

static bool next_item(Associations *walk)
{
    if (!walk->rest.size)
        return false;
    walk->item = bytes_take_number(&walk->rest, walk->item_size);
    const size_t count = bytes_take_number(&walk->rest, 1);
    walk->indices = bytes_take(&walk->rest, count * walk->index_size);
    return true;
}

static uint32_t take_index(Associations *walk)
{
    const uint32_t mask = walk->index_size == 2 ? INT16_MAX : INT8_MAX;
    return bytes_take_number(&walk->indices, walk->index_size) & mask;
}

// Returns how many there are.
static int list_properties(Bytes meta, uint32_t wanted, Box properties[MOST_PROPERTIES])
{
    Associations walk = find_associations(meta);
    while (next_item(&walk) && walk.item != wanted)
        continue;
    int count = 0;
    while (walk.item == wanted && walk.indices.size >= walk.index_size)
        properties[count++] = nth_box(walk.all, take_index(&walk));
    return count;
}

static double take_fraction(Bytes *rest)
{
    const int32_t top = (int32_t)bytes_take_number(rest, 4);
    const uint32_t bottom = bytes_take_number(rest, 4);
    return bottom ? (double)top / bottom : 0;
}

// An aperture is a size, and how far its centre is from the picture's, as that is turned so far.
static void crop(Bytes aperture, Picture *picture)
{
    const Orientation turn = picture->orientation;
    double size[2], shift[2];
    for (int axis = 0; axis < 2; axis++)
        size[axis ^ turn.transpose] = round(take_fraction(&aperture));
    shift[turn.transpose] = take_fraction(&aperture) * (turn.flip_x ? -1 : 1);
    shift[!turn.transpose] = take_fraction(&aperture) * (turn.flip_y ? -1 : 1);
    const Size whole = {picture->frame->width, picture->frame->height};
    const double left = floor(shift[0] + (whole.width - size[0]) / 2);
    const double top = floor(shift[1] + (whole.height - size[1]) / 2);
    if (size[0] >= 1 && size[0] <= whole.width && fabs(left) < whole.width && size[1] >= 1 &&
        size[1] <= whole.height && fabs(top) < whole.height)
        picture->crop =
            area_within((Area){(int)left, (int)top, {(int)size[0], (int)size[1]}}, whole);
}

static Orientation turned_anticlockwise(Orientation turn, int quarters)
{
    while (quarters-- > 0)
        turn = (Orientation){!turn.transpose, turn.flip_y, !turn.flip_x};
    return turn;
}

void heif_layout_read(Bytes file, Picture *picture)
{
    Box properties[MOST_PROPERTIES];
    const Bytes meta = find_meta(file);
    Orientation *turn = &picture->orientation;
    *turn = (Orientation){0};
    for (int i = 0, count = list_properties(meta, main_item(meta), properties); i < count; i++) {
        Box box = properties[i];
        if (box.type == MKBETAG('c', 'l', 'a', 'p'))
            crop(box.data, picture);
        else if (box.type == MKBETAG('i', 'r', 'o', 't'))
            *turn = turned_anticlockwise(*turn, (int)bytes_take_number(&box.data, 1) & 3);
        else if (box.type == MKBETAG('i', 'm', 'i', 'r'))
            *(bytes_take_number(&box.data, 1) & 1 ? &turn->flip_x : &turn->flip_y) ^= true;
    }
}

static bool has_property(Bytes meta, uint32_t item, uint32_t type)
{
    Box properties[MOST_PROPERTIES];
    for (int i = 0, count = list_properties(meta, item, properties); i < count; i++)
        if (properties[i].type == type)
            return true;
    return false;
}

// The gaps close up, as libheif stops looking for a codec's box at the first index of zero.
static void remove_properties(uint8_t *file, Associations *walk, const bool *is_removed)
{
    uint8_t *kept = file + (walk->indices.data - file), *end = kept + walk->indices.size;
    while (walk->indices.size >= walk->index_size) {
        const uint8_t *index = walk->indices.data;
        if (!is_removed[take_index(walk)])
            kept = (uint8_t *)memmove(kept, index, walk->index_size) + walk->index_size;
    }
    memset(kept, 0, end - kept);
}

void heif_layout_remove(uint8_t *file, size_t size)
{
    static const uint32_t types[] = {MKBETAG('c', 'l', 'a', 'p'), MKBETAG('i', 'r', 'o', 't'),
                                     MKBETAG('i', 'm', 'i', 'r')};
    const Bytes meta = find_meta((Bytes){file, size});
    Associations walk = find_associations(meta);
    bool is_removed[INT16_MAX + 1] = {0};
    for (int i = 0; i < COUNT_OF(types); i++) {
        Bytes all = has_property(meta, main_item(meta), types[i]) ? walk.all : (Bytes){0};
        for (int index = 1; index <= INT16_MAX && all.size; index++)
            is_removed[index] |= take_box(&all).type == types[i];
    }
    while (next_item(&walk))
        remove_properties(file, &walk, is_removed);
}

bool heif_layout_is_one_av1_frame(Bytes file)
{
    const Bytes meta = find_meta(file);
    return has_property(meta, main_item(meta), MKBETAG('a', 'v', '1', 'C'));
}

bool heif_layout_has_zeros(Bytes file, uint32_t codec_box)
{
    enum { IN_FILE };
    static const uint8_t zeros[32];
    const Bytes meta = find_meta(file);
    Bytes items = find_box(meta, MKBETAG('i', 'l', 'o', 'c'));
    const int version = (int)(bytes_take_number(&items, VERSION_SIZE) >> 24);
    const uint32_t sizes = bytes_take_number(&items, 2);
    const size_t offset_size = sizes >> 12, length_size = sizes >> 8 & 15,
                 base_size = sizes >> 4 & 15;
    const size_t index_size = version ? sizes & 15 : 0, item_size = version < 2 ? 2 : 4;
    // Extents may be shared, so this bounds the work.
    size_t unsearched = 2 * file.size;
    for (bytes_take(&items, item_size); items.size && length_size;) {
        const uint32_t item = bytes_take_number(&items, item_size);
        const int method = (int)bytes_take_number(&items, version ? 2 : 0) & 15;
        bytes_take(&items, 2);
        const uint64_t base = bytes_take_number(&items, base_size);
        bool found = false;
        for (uint32_t extents = bytes_take_number(&items, 2); extents > 0; extents--) {
            bytes_take(&items, index_size);
            Bytes rest = file;
            bytes_take(&rest, base + bytes_take_number(&items, offset_size));
            const uint64_t length = bytes_take_number(&items, length_size);
            const Bytes data = bytes_take(&rest, FFMIN(length, unsearched));
            unsearched -= data.size;
            found |= method == IN_FILE && memmem(data.data, data.size, zeros, sizeof zeros);
        }
        if (found && has_property(meta, item, codec_box))
            return true;
    }
    return false;
}
