#include "shader/formats/retroarch/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"
#include "base/text.h"
#include "shader/source/shader_text.h"

enum { MAX_REFERENCE_DEPTH = 16, MAX_FILES = 256, MAX_SETTINGS = 20000 };

#define BLANKS " \t"

bool blame_place(Error *error, PresetPlace place)
{
    if (place.line)
        error_prefix(error, "%s:%d", place.file, place.line);
    else
        error_prefix(error, "%s", place.file);
    return false;
}

// ":/" is RetroArch's own folder, which is taken to be one of those that hold the preset.
static const char *find_above(SourceFiles *files, const char *from, const char *path)
{
    Error ignored;
    const char *full = source_full_path(files, from, &ignored);
    char *folder = arena_format(files->arena, "%s", full ? full : "");
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        const char *tried = arena_format(files->arena, "%s%s", folder, path + 1);
        if (source_full_path(files, tried, &ignored))
            return tried;
    }
    return path;
}

const char *preset_path(SourceFiles *files, const char *from, const char *written)
{
    Arena *arena = files->arena;
    char *path = arena_format(arena, "%s", written);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (strncmp(path, ":/", 2) == 0)
        return find_above(files, from, path);
    if (strncmp(path, "~/", 2) == 0 && getenv("HOME"))
        return arena_format(arena, "%s%s", getenv("HOME"), path + 1);
    return path_from(arena, path_folder(arena, from), path);
}

typedef struct {
    Arena *arena;
    SourceFiles *files;
    PresetSettings *settings;
    const char *owner;
    int rank, depth, file_count;
    size_t bytes; // of the files that are named
    Error *error;
} SettingsReading;

// The length of a double quote, straight or curly, that begins the text; or 0.
static int quote_length(const char *text)
{
    static const char *const quotes[] = {"\"", "\u201c", "\u201d", "\u201e"};
    for (int i = 0; i < COUNT_OF(quotes); i++)
        if (strncmp(text, quotes[i], strlen(quotes[i])) == 0)
            return (int)strlen(quotes[i]);
    return 0;
}

// In quotes, of which the second may be missing; or else up to a blank or a comment.
static const char *read_value(Arena *arena, const char *text)
{
    text = text_skip_blanks(text);
    const int quote = quote_length(text);
    text += quote;
    const char *limit = text + strcspn(text, quote ? "\"\n" : BLANKS "#\n"), *end = text;
    for (const char *c = text; c < limit && !(quote > 1 && quote_length(c));) {
        const int blank = quote ? 0 : text_blank_length(c);
        c += blank ? blank : 1;
        end = blank ? end : c;
    }
    return arena_format(arena, "%.*s", (int)(end - text), text);
}

static bool read_include(SettingsReading *reading, const char *line, PresetPlace place);

// Real presets hold prose and C comments, so a line that sets nothing is no error.
static bool read_setting(SettingsReading *reading, const char *line, PresetPlace place)
{
    int length = 0;
    while (!strchr("=#\n", line[length]) && !text_blank_length(line + length))
        length++;
    const char *sign = text_skip_blanks(line + length);
    if (!length || *sign != '=')
        return read_include(reading, line, place);
    PresetSettings *settings = reading->settings;
    if (settings->count == MAX_SETTINGS)
        return fail_in(reading->error, place, "a preset is limited to %d settings", MAX_SETTINGS);
    *arena_append(reading->arena, settings->items, settings->count) =
        (PresetSetting){arena_format(reading->arena, "%.*s", length, line),
                        read_value(reading->arena, sign + 1), place, reading->owner, reading->rank};
    return true;
}

static bool read_text(SettingsReading *reading, const char *path, const char *text);

// NULL if the line is not that directive.
static const char *after_directive(const char *line, const char *directive)
{
    const size_t length = strlen(directive);
    return strncmp(line, directive, length) == 0 &&
                   (text_blank_length(line + length) || quote_length(line + length))
               ? line + length
               : NULL;
}

static bool open_named(SettingsReading *reading, const char *name, PresetPlace place,
                       SourceFile *file)
{
    if (reading->depth == MAX_REFERENCE_DEPTH || ++reading->file_count == MAX_FILES)
        return fail_in(reading->error, place,
                       "presets refer to each other in a circle, or more than %d deep or %d times",
                       MAX_REFERENCE_DEPTH, MAX_FILES);
    const char *path = preset_path(reading->files, place.file, read_value(reading->arena, name));
    if (!shader_text_read(reading->files, path, file, reading->error))
        return blame_place(reading->error, place);
    return (reading->bytes += strlen(file->text)) <= MAX_SOURCE_BYTES ||
           fail_in(reading->error, place, "a preset is limited to %d MiB of other presets",
                   MAX_SOURCE_BYTES >> 20);
}

static bool read_reference(SettingsReading *reading, const char *line, PresetPlace place)
{
    const char *name = after_directive(line, "#reference");
    SourceFile file;
    if (!name)
        return true;
    if (!open_named(reading, name, place, &file))
        return false;
    reading->depth++;
    bool read = read_text(reading, file.name, file.text);
    reading->depth--;
    return read;
}

static bool read_lines(SettingsReading *reading, const char *path, const char *text,
                       bool (*read_line)(SettingsReading *, const char *line, PresetPlace))
{
    for (PresetPlace place = {path, 1}; *text; place.line++) {
        if (!read_line(reading, text_skip_blanks(text), place))
            return false;
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return true;
}

// Its settings count as if they stood here.
static bool read_include(SettingsReading *reading, const char *line, PresetPlace place)
{
    // Without quotes, it is a comment.
    const char *name = after_directive(line, "#include");
    if (!name || !quote_length(text_skip_blanks(name)))
        return true;
    SourceFile file;
    if (!open_named(reading, name, place, &file))
        return false;
    reading->depth++;
    const bool read = read_lines(reading, file.name, file.text, read_setting);
    reading->depth--;
    return read;
}

static bool read_text(SettingsReading *reading, const char *path, const char *text)
{
    PresetSettings *settings = reading->settings;
    if (!read_lines(reading, path, text, read_reference))
        return false;
    reading->owner = path;
    if (!read_lines(reading, path, text, read_setting))
        return false;
    if (reading->rank++ == 0)
        settings->root = path;
    return true;
}

bool preset_settings_parse(SourceFiles *files, const char *path, const char *text,
                           PresetSettings *settings, Error *error)
{
    *settings = (PresetSettings){0};
    return read_text(&(SettingsReading){files->arena, files, settings, .error = error}, path, text);
}

// Within a file, the first counts.
static const PresetSetting *find(const PresetSettings *settings, const char *key, int highest_rank)
{
    const PresetSetting *found = NULL;
    for (int i = 0; i < settings->count && settings->items[i].rank <= highest_rank; i++)
        if ((!found || settings->items[i].rank > found->rank) &&
            strcmp(settings->items[i].key, key) == 0)
            found = &settings->items[i];
    return found && *found->value ? found : NULL;
}

const PresetSetting *preset_settings_find_own(const PresetSettings *settings, const char *key)
{
    return find(settings, key, 0);
}

const PresetSetting *preset_settings_find(const PresetSettings *settings, const char *key)
{
    return find(settings, key, MAX_FILES);
}
