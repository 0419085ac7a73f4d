#include "shader/source/shader_text.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/source_file.h"
#include "shader/source/tokens.h"

enum { MAX_INCLUDES = 4096, MAX_INCLUDE_DEPTH = 64, MAX_INCLUDED_BYTES = 4 * MAX_SOURCE_BYTES };

static bool starts_with(const char *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

// Leaves the bytes as they are unless they are all good UTF-16.
static void decode_utf16(Arena *arena, const char **bytes, size_t *size)
{
    size_t in_left = *size, out_left = 2 * *size;
    char *in = (char *)*bytes, *decoded = arena_allocate(arena, out_left, 1), *out = decoded;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1)
        return;
    if (iconv(decoder, &in, &in_left, &out, &out_left) == 0) {
        *bytes = decoded;
        *size = out - decoded;
    }
    iconv_close(decoder);
}

bool shader_text_read(Arena *arena, const char *path, const char **text, Error *error)
{
    const char *bytes;
    size_t size;
    if (!read_source(arena, path, &bytes, &size, error))
        return false;
    if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff"))
        decode_utf16(arena, &bytes, &size);
    // Some editors end a file with a zero or a control-Z.
    while (size && (bytes[size - 1] == '\0' || bytes[size - 1] == '\x1a'))
        size--;
    if (memchr(bytes, '\0', size))
        return fail(error, STATUS_USAGE, "%s: is not a shader's text; save it as UTF-8", path);
    char *out = arena_allocate(arena, size + 1, 1);
    *text = out;
    for (size_t i = starts_with(bytes, size, "\xef\xbb\xbf") ? 3 : 0; i < size; i++)
        if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
            *out++ = bytes[i] == '\r' ? '\n' : bytes[i];
    return true;
}

// ---- #include

typedef struct {
    dev_t device;
    ino_t inode;
    bool open, once;
} Identity;

typedef struct {
    Arena *arena;
    FILE *output;
    SourceFile *files;
    Identity *identities; // of each of them
    int file_count, includes, depth;
    Error *error;
} Inclusion;

static int add_file(Inclusion *inclusion, SourceFile file, const struct stat *status)
{
    int index = inclusion->file_count;
    *arena_append(inclusion->arena, inclusion->identities, index) =
        (Identity){.device = status->st_dev, .inode = status->st_ino};
    *arena_append(inclusion->arena, inclusion->files, inclusion->file_count) = file;
    return index - 1;
}

// -1, with the cause, for one that cannot be read.
static int find_file(Inclusion *inclusion, const char *path, Error *cause)
{
    struct stat status = {0};
    const bool exists = stat(path, &status) == 0;
    for (int i = 0; i < inclusion->file_count && exists; i++)
        if (inclusion->identities[i].device == status.st_dev &&
            inclusion->identities[i].inode == status.st_ino)
            return i;
    SourceFile file = {.name = path};
    return shader_text_read(inclusion->arena, path, &file.text, cause)
               ? add_file(inclusion, file, &status)
               : -1;
}

static bool write_file(Inclusion *inclusion, int index, const char *folder);

static bool write_include(Inclusion *inclusion, Token argument, bool optional, const char *folder)
{
    const char *name = argument.start + (argument.length > 0);
    const char *path = arena_format(inclusion->arena, "%s%.*s", *name == '/' ? "" : folder,
                                    (int)strcspn(name, "\">\n"), name);
    if (++inclusion->includes > MAX_INCLUDES || inclusion->depth == MAX_INCLUDE_DEPTH ||
        ftell(inclusion->output) > MAX_INCLUDED_BYTES)
        return fail(inclusion->error, STATUS_USAGE, "%s: includes too much, or too deeply",
                    inclusion->files[0].name);
    Error cause = {.message = "the file's name must be in quotes"};
    const bool quoted = !argument.starts_line && strchr("\"<", *argument.start);
    const int index = quoted ? find_file(inclusion, path, &cause) : -1;
    if (index < 0 && !optional)
        fprintf(inclusion->output, "#error \"%.*s\"", (int)strcspn(cause.message, "\"\n"),
                cause.message);
    // A file that is met again within itself has a guard, or would never end.
    if (index < 0 || inclusion->identities[index].open || inclusion->identities[index].once)
        return true;
    fprintf(inclusion->output, "#line 1 %d\n", index);
    return write_file(inclusion, index,
                      arena_format(inclusion->arena, "%.*s", (int)(basename(path) - path), path));
}

static bool write_file(Inclusion *inclusion, int index, const char *folder)
{
    const char *written = inclusion->files[index].text, *counted = written;
    int line = 1;
    inclusion->identities[index].open = true;
    inclusion->depth++;
    for (Token token = token_first(written); token.length; token = token_next_line(token)) {
        Token argument = token_next(token_next(token));
        const bool is_pragma = token_starts_directive(token, "pragma");
        const bool optional = is_pragma && token_is(argument, "include_optional");
        inclusion->identities[index].once |= is_pragma && token_is(argument, "once");
        // Errors give the lines of the file, whatever its own #line says.
        const bool includes = optional || token_starts_directive(token, "include");
        if (!includes && !token_starts_directive(token, "line"))
            continue;
        fwrite(written, 1, token.start - written, inclusion->output);
        while (!token_next(token).starts_line)
            token = token_next(token);
        written = token.start + token.length;
        for (; counted < written; counted++)
            line += *counted == '\n';
        if (includes &&
            !write_include(inclusion, optional ? token_next(argument) : argument, optional, folder))
            return false;
        if (includes)
            fprintf(inclusion->output, "\n#line %d %d\n", line, index);
    }
    fputs(written, inclusion->output);
    inclusion->identities[index].open = false;
    inclusion->depth--;
    return true;
}

bool shader_text_include(Arena *arena, SourceFile first, const char *folder, ShaderSource *source,
                         Error *error)
{
    char *text;
    size_t size;
    Inclusion inclusion = {arena, open_memstream(&text, &size), .error = error};
    if (!inclusion.output)
        return fail(error, STATUS_FILE, "%s: out of memory", first.name);
    struct stat status = {0};
    stat(first.name, &status);
    bool written = write_file(&inclusion, add_file(&inclusion, first, &status), folder);
    fclose(inclusion.output);
    source->text = arena_format(arena, "%s", text);
    source->files = inclusion.files;
    source->file_count = inclusion.file_count;
    free(text);
    return written;
}
