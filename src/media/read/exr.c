// The layers of an EXR, from the list of channels in its header.
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/names.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/still.h"

enum { FIRST_ATTRIBUTE = 8, CHANNEL_FIELDS_SIZE = 16, MAX_CHANNELS = 1024 };

typedef struct {
    const char *layer; // "" for none
    char *name;        // in the file itself
} Channel;

typedef struct {
    Channel *items;
    int count;
} Channels;

// The place after the text that begins at `at`, which is past `size` if the file ends first.
static size_t skip_text(const uint8_t *file, size_t size, size_t at)
{
    return at >= size ? size + 1 : at + strnlen((const char *)file + at, size - at) + 1;
}

// Each attribute is a name, a type, a size and a value. Gives `size` if there is no list.
static size_t find_channel_list(const uint8_t *file, size_t size)
{
    for (size_t at = FIRST_ATTRIBUTE; at < size && file[at];) {
        size_t value = skip_text(file, size, skip_text(file, size, at)) + 4;
        if (value > size)
            break;
        if (strcmp((const char *)file + at, "channels") == 0)
            return value;
        at = value + AV_RL32(file + value - 4);
    }
    return size;
}

static Channels list_channels(Arena *arena, uint8_t *file, size_t size)
{
    Channels channels = {0};
    size_t at = find_channel_list(file, size);
    while (skip_text(file, size, at) <= size && file[at] && channels.count < MAX_CHANNELS) {
        char *whole = (char *)file + at, *dot = strrchr(whole, '.');
        *arena_append(arena, channels.items, channels.count) =
            dot ? (Channel){arena_format(arena, "%.*s", (int)(dot - whole), whole), dot + 1}
                : (Channel){"", whole};
        at = skip_text(file, size, at) + CHANNEL_FIELDS_SIZE;
    }
    return channels;
}

static bool fail_for_layer(Arena *arena, Channels channels, const char *layer, Error *error)
{
    const char **names = NULL;
    int count = 0;
    for (int i = 0; i < channels.count; i++) {
        const char *name = channels.items[i].layer;
        if (name[0] && names_find(name, names, count) < 0)
            *arena_append(arena, names, count) = name;
    }
    if (!layer)
        return fail(error, STATUS_FILE, "has only layers; choose one with -layer: %s",
                    names_join(arena, names, count));
    return fail(error, STATUS_FILE, "has no layer '%s'; %s", layer,
                count ? names_advice(arena, layer, names, count) : "leave out -layer");
}

bool exr_prepare(uint8_t *file, size_t size, const char *layer, Error *error)
{
    Arena arena = {0};
    Channels channels = list_channels(&arena, file, size);
    char *last_name = NULL;
    int matches = 0;
    for (int i = 0; i < channels.count; i++)
        if (strcmp(channels.items[i].layer, layer ? layer : "") == 0) {
            last_name = channels.items[i].name;
            matches++;
        }
    if (matches == 1 && strlen(last_name) == 1)
        last_name[0] = 'Y';
    bool ok = matches > 0 || (channels.count ? fail_for_layer(&arena, channels, layer, error)
                                             : fail_as_cut_off(error));
    arena_release(&arena);
    return ok;
}
