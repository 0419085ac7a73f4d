// A TIFF's tags. libexif reads only the first 64 KiB, and they often follow the pixels.
#include "media/read/ffmpeg_log.h"
#include "media/read/still.h"

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_COMPRESSION = 259,
    TAG_PHOTOMETRIC = 262,
    TAG_ORIENTATION = 274,
    TAG_SOFTWARE = 305,
    TAG_TILE_WIDTH = 322,
    TAG_EXTRA_SAMPLES = 338,
    TAG_SAMPLE_FORMAT = 339,
    TAG_EXIF_DIRECTORY = 34665,
    TAG_GEO_KEYS = 34735,
    TAG_DATE_TIME_ORIGINAL = 36867,
    TAG_OFFSET_TIME_ORIGINAL = 36881,
};

enum { BIG_TIFF = 43 };
enum { COMPRESSION_OLD_JPEG = 6, COMPRESSION_JPEG = 7 };
enum { PHOTOMETRIC_FIRST_LAB = 8, PHOTOMETRIC_LAST_LAB = 10 };
enum { SUBFILE_THUMBNAIL = 1, EXTRA_PREMULTIPLIED_ALPHA = 1, SAMPLE_SIGNED = 2, SAMPLE_FLOAT = 3 };

// Zero if it lies outside the file. None is so large that a few of them could overflow.
static size_t read_number(Bytes file, size_t offset, size_t size)
{
    if (offset + size > file.size)
        return 0;
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | file.data[offset + (file.data[0] == 'M' ? i : size - 1 - i)];
    return FFMIN(number, UINT32_MAX);
}

// Of an offset or a count of values.
static size_t word_size(Bytes file)
{
    return read_number(file, 2, 2) == BIG_TIFF ? 8 : 4;
}

static size_t read_word(Bytes file, size_t offset)
{
    return read_number(file, offset, word_size(file));
}

static size_t first_directory(Bytes file)
{
    return read_word(file, word_size(file));
}

// An entry is a tag, a type, a count, and a word that holds the values or points to them.
static size_t entry_size(Bytes file)
{
    return 4 + 2 * word_size(file);
}

static size_t entries_start(Bytes file, size_t directory)
{
    return directory + (word_size(file) == 8 ? 8 : 2);
}

static size_t entries_end(Bytes file, size_t directory)
{
    const size_t start = entries_start(file, directory);
    return FFMIN(start + entry_size(file) * read_number(file, directory, start - directory),
                 file.size);
}

// The end of the file if there is no such entry.
static size_t find_entry(Bytes file, size_t directory, uint32_t tag)
{
    size_t end = directory ? entries_end(file, directory) : 0;
    for (size_t entry = entries_start(file, directory); entry < end; entry += entry_size(file))
        if (read_number(file, entry, 2) == tag)
            return entry;
    return file.size;
}

static size_t value_size(Bytes file, size_t entry)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    const size_t type = read_number(file, entry + 2, 2);
    return type < sizeof sizes ? sizes[type] : 0;
}

typedef struct {
    size_t offset, size;
} TagValues;

static TagValues entry_values(Bytes file, size_t entry)
{
    const size_t size = value_size(file, entry) * read_word(file, entry + 4);
    const size_t word = entry + 4 + word_size(file);
    return (TagValues){size > word_size(file) ? read_word(file, word) : word, size};
}

// The first of its values, or zero.
static size_t tag_number(Bytes file, size_t directory, uint32_t tag)
{
    const size_t entry = find_entry(file, directory, tag);
    return read_number(file, entry_values(file, entry).offset, value_size(file, entry));
}

static Bytes tag_text(Bytes file, size_t directory, uint32_t tag)
{
    const TagValues text = entry_values(file, find_entry(file, directory, tag));
    bytes_take(&file, text.offset);
    return bytes_take(&file, text.size);
}

// Whether a directory, and every value that it points to, is within the file.
static bool is_whole(Bytes file, size_t directory)
{
    size_t end = entries_end(file, directory);
    for (size_t entry = entries_start(file, directory); entry < end; entry += entry_size(file)) {
        const TagValues values = entry_values(file, entry);
        if (values.offset + values.size > file.size)
            return false;
    }
    return end + word_size(file) <= file.size;
}

// For each of these, FFmpeg gives a wrong picture or does not name the cause. NULL for others.
static const char *unreadable_kind(Bytes file, size_t directory)
{
    const size_t samples = tag_number(file, directory, TAG_SAMPLE_FORMAT);
    const size_t compression = tag_number(file, directory, TAG_COMPRESSION);
    const size_t meaning = tag_number(file, directory, TAG_PHOTOMETRIC);
    if (tag_number(file, directory, TAG_SUBFILE_TYPE) & SUBFILE_THUMBNAIL)
        return "a camera raw file";
    if (meaning >= PHOTOMETRIC_FIRST_LAB && meaning <= PHOTOMETRIC_LAST_LAB)
        return "a TIFF in Lab colour";
    if (samples == SAMPLE_SIGNED)
        return "a TIFF of signed samples";
    return compression == COMPRESSION_OLD_JPEG ? "a TIFF with old-style JPEG compression" : NULL;
}

static bool read_tags(Bytes file, Still *still, Error *error)
{
    size_t first = first_directory(file);
    if (!is_whole(file, first))
        return fail_as_cut_off(error);
    const char *kind = unreadable_kind(file, first);
    if (kind)
        return fail(error, STATUS_FILE, "%s cannot be read; save it as PNG or EXR first", kind);
    still->picture.orientation =
        orientation_from_exif((int)tag_number(file, first, TAG_ORIENTATION));
    still->picture.premultiplied =
        tag_number(file, first, TAG_EXTRA_SAMPLES) == EXTRA_PREMULTIPLIED_ALPHA;
    size_t exif = tag_number(file, first, TAG_EXIF_DIRECTORY);
    still_set_date(still, tag_text(file, exif, TAG_DATE_TIME_ORIGINAL),
                   tag_text(file, exif, TAG_OFFSET_TIME_ORIGINAL));
    size_t second = read_word(file, entries_end(file, first));
    still->has_more_pages =
        second && !(tag_number(file, second, TAG_SUBFILE_TYPE) & SUBFILE_THUMBNAIL);
    return true;
}

// Many programs write alpha and do not say so. Photoshop means a saved selection by that, and a map
// another band.
static bool extra_is_alpha(Bytes file, size_t directory)
{
    const Bytes software = tag_text(file, directory, TAG_SOFTWARE);
    return tag_number(file, directory, TAG_EXTRA_SAMPLES) ||
           (!memmem(software.data, software.size, "Photoshop", strlen("Photoshop")) &&
            find_entry(file, directory, TAG_GEO_KEYS) == file.size);
}

// An unnamed channel that is zero throughout is padding, as in RGBX.
static void drop_blank_alpha(AVFrame *frame)
{
    if (frame->format != AV_PIX_FMT_RGBA)
        return;
    for (ptrdiff_t y = 0; y < frame->height; y++)
        for (ptrdiff_t x = 0; x < frame->width; x++)
            if (frame->data[0][y * frame->linesize[0] + 4 * x + 3])
                return;
    frame->format = AV_PIX_FMT_RGB0;
}

bool tiff_decode(AVBufferRef *buffer, Still *still, Damage *damage, Error *error)
{
    const Bytes file = {buffer->data, buffer->size};
    const size_t first = first_directory(file);
    Picture *picture = &still->picture;
    if (!read_tags(file, still, error) ||
        !tiff_decode_blocks(file, extra_is_alpha(file, first), picture, damage, error))
        return false;
    if (picture->frame && !tag_number(file, first, TAG_EXTRA_SAMPLES))
        drop_blank_alpha(picture->frame);
    if (picture->frame)
        return true;
    // FFmpeg would misread these with no word of it.
    if (tag_number(file, first, TAG_SAMPLE_FORMAT) == SAMPLE_FLOAT ||
        tag_number(file, first, TAG_COMPRESSION) == COMPRESSION_JPEG ||
        tag_number(file, first, TAG_TILE_WIDTH) || word_size(file) == 8)
        return fail(error, STATUS_FILE,
                    "a tiled, JPEG, float or big TIFF must be RGB, CMYK, grey or indexed, of 1 to "
                    "16 bits or floats; save it as PNG or EXR first");
    return still_decode_with_ffmpeg(buffer, AV_CODEC_ID_TIFF, NULL, picture, damage, error);
}
