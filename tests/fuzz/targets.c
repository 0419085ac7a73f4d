#include "fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "chain/palette_file.h"
#include "fuzz/trial.h"
#include "media/buffer.h"
#include "media/reader.h"

static bool holds(const uint8_t *data, size_t size, const char *text)
{
    return memmem(data, size, text, strlen(text));
}

// Chain text, and so values and expressions.
int fuzz_chain(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    try_chain(text, NULL);
    free(text);
    return 0;
}

int fuzz_script(const uint8_t *data, size_t size)
{
    put_file("fuzzed.yaml", data, size);
    try_chain("fuzzed.yaml", NULL);
    return 0;
}

int fuzz_shader(const uint8_t *data, size_t size)
{
    const char *name = holds(data, size, "#pragma stage") ? "fuzzed.slang"
                       : holds(data, size, "SV_")         ? "fuzzed.hlsl"
                                                          : "fuzzed.glsl";
    put_file(name, data, size);
    try_chain(name, NULL);
    return 0;
}

int fuzz_palette(const uint8_t *data, size_t size)
{
    // By itself first, where a read past the end cannot go unseen.
    Palette palette = {0};
    Error error = {0};
    if (!palette_parse("fuzzed.pal", (const char *)data, size, &palette, &error)) {
        require_clear(&error);
        return 0;
    }
    require(palette.count > 0 && palette.count <= MAX_PALETTE_COLORS, "a palette's size is wrong");
    put_file("fuzzed.pal", data, size);
    try_chain("palette=fuzzed.pal", NULL);
    return 0;
}

int fuzz_flo(const uint8_t *data, size_t size)
{
    // Anything else would be handed to another library.
    if (size < 4 || memcmp(data, "PIEH", 4) != 0)
        return 0;
    put_file("fuzzed.flo", data, size);
    ReadOptions options = {.path = "fuzzed.flo",
                           .keep_precision = true,
                           .purpose = PURPOSE_VELOCITY,
                           .compute = {cpu_best_isa(), 1, true}};
    Error error = {0};
    Reader *reader = reader_open(&options, &error);
    Frame frame;
    Buffer buffer = {0};
    Texture velocity;
    if (reader && reader_read(reader, &frame, &error) == READ_FRAME &&
        buffer_convert_velocity(&buffer, &frame, &velocity, &error))
        try_chain("motion-blur", &velocity);
    else
        require_clear(&error);
    buffer_release(&buffer);
    reader_close(reader);
    return 0;
}
