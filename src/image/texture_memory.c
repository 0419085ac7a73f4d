#include "image/texture_memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

bool texture_check_size(int64_t width, int64_t height, Status status, Error *error)
{
    if (width < 1 || height < 1)
        return fail(error, status, "a picture of %" PRId64 "x%" PRId64 " is empty", width, height);
    if (width > MAX_TEXTURE_SIDE || height > MAX_TEXTURE_SIDE ||
        width * height > MAX_TEXTURE_PIXELS)
        return fail(error, status,
                    "%" PRId64 "x%" PRId64 " is too large; the limits are %d pixels a side and "
                    "%d megapixels",
                    width, height, MAX_TEXTURE_SIDE, MAX_TEXTURE_PIXELS >> 20);
    return true;
}

Texture texture_over(void *memory, TextureInfo info)
{
    // An odd number of cache lines, so that a column's pixels spread over every cache set.
    int lines = divide_up(info.size.width + 1, MAX_LANES) | 1;
    return (Texture){.size = info.size,
                     .format = info.format,
                     .opaque = info.opaque,
                     .pitch = lines * MAX_LANES,
                     .pixels = memory};
}

size_t texture_bytes(TextureInfo info)
{
    Texture layout = texture_over(NULL, info);
    return texture_row_bytes(&layout) * (info.size.height + 1);
}

void *allocate_pixels(size_t bytes)
{
    bool huge = bytes >= HUGE_PAGE;
    // A frame of 1080p falls just short of four, and the last would be 500 small pages.
    if (huge && bytes % HUGE_PAGE > HUGE_PAGE * 3 / 4)
        bytes += HUGE_PAGE - bytes % HUGE_PAGE;
    void *memory = try_allocate(bytes, huge ? HUGE_PAGE : CACHE_LINE);
    // Scattered taps miss the TLB at every row of a texture held in small pages.
    if (memory && huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

bool texture_create(Texture *texture, TextureInfo info, Error *error)
{
    *texture = (Texture){0};
    if (!texture_check_size(info.size.width, info.size.height, STATUS_FILE, error))
        return false;
    void *memory = allocate_pixels(texture_bytes(info));
    if (!memory)
        return fail(error, STATUS_MEMORY, "not enough memory for a picture of %dx%d",
                    info.size.width, info.size.height);
    *texture = texture_over(memory, info);
    return true;
}

bool texture_reshape(Texture *texture, Size size, Format format, Error *error)
{
    if (texture->pixels && size_equal(texture->size, size) && texture->format == format)
        return true;
    texture_destroy(texture);
    return texture_create(texture, (TextureInfo){.size = size, .format = format}, error);
}

bool texture_clone(Texture *copy, const Texture *original, Error *error)
{
    *copy = (Texture){0};
    return texture_copy(copy, original, 1, error);
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} PixelCopy;

enum { BYTES_A_TASK = 512 << 10 };

static void copy_piece(void *context, int piece, int worker)
{
    (void)worker;
    const PixelCopy *copy = context;
    const size_t at = (size_t)piece * BYTES_A_TASK, left = copy->bytes - at;
    memcpy(copy->to + at, copy->from + at, left < BYTES_A_TASK ? left : BYTES_A_TASK);
}

bool texture_copy(Texture *copy, const Texture *original, int threads, Error *error)
{
    if (!texture_reshape(copy, original->size, original->format, error))
        return false;
    copy->opaque = original->opaque;
    PixelCopy work = {copy->pixels, original->pixels, texture_row_bytes(copy) * copy->size.height};
    parallel_for((int)((work.bytes - 1) / BYTES_A_TASK + 1), threads, copy_piece, &work);
    return true;
}

void texture_destroy(Texture *texture)
{
    deallocate(texture->pixels);
    *texture = (Texture){0};
}

static bool row_is_opaque(const Texture *texture, int y)
{
    if (texture->format == FORMAT_RGBA8) {
        const uint32_t *row = texture_row(texture, y);
        uint32_t common = UINT32_MAX;
#pragma omp simd reduction(& : common)
        for (int x = 0; x < texture->size.width; x++)
            common &= row[x];
        return common >> 24 == 255;
    }
    const float *alpha = texture_plane(texture, 3, y);
    for (int x = 0; x < texture->size.width; x++)
        if (alpha[x] != 1)
            return false;
    return true;
}

bool texture_scan_opaque(const Texture *texture)
{
    if (texture->format == FORMAT_GREY_FLOAT)
        return true;
    for (int y = 0; y < texture->size.height; y++)
        if (!row_is_opaque(texture, y))
            return false;
    return true;
}
