#include "graph/lut_value.h"

#include <string.h>

#include "base/embedded.h"
#include "base/names.h"
#include "graph/lut_file.h"
#include "image/texture_memory.h"

static bool is_cube_file(const char *path)
{
    return path_has_extension(path, (const char *const[]){"cube", NULL});
}

bool is_lut_file(const char *path)
{
    static const char *const pictures[] = {"png", "tif", "tiff", "jpg", "jpeg", "webp", "bmp",
                                           "tga", "ppm", "pgm",  "pfm", "exr",  "qoi",  NULL};
    return is_cube_file(path) || path_has_extension(path, pictures);
}

void lut_node_spell_out(Arena *arena, Node *node)
{
    Argument *arguments = arena_allocate(arena, node->argument_count + 1, sizeof *arguments);
    arguments[0] = (Argument){"file", node->type, node->at, .text_at = node->at};
    for (int i = 0; i < node->argument_count; i++) {
        arguments[i + 1] = node->arguments[i];
        if (!arguments[i + 1].name)
            arguments[i + 1].name = "mix";
    }
    node->arguments = arguments;
    node->argument_count++;
}

// The text is larger than the table, and is not kept.
static bool load_cube(Arena *arena, const char *path, Lut *lut, Error *error)
{
    Arena scratch = {0};
    FileContent file;
    const bool loaded = source_read_lut(&(SourceFiles){.arena = &scratch}, path, &file, error) &&
                        lut_parse_cube(arena, path, file.bytes, file.size, lut, error);
    arena_release(&scratch);
    return loaded;
}

bool lut_value_load(Graph *graph, const GraphRequest *request, const char *folder, Value *value,
                    Error *error)
{
    static const char *const others[] = {"3dl", "csp", "spi1d", "spi3d", "clf", "look", NULL};
    const char *path = path_from(&graph->arena, folder, value->text);
    Lut *lut = arena_allocate(&graph->arena, 1, sizeof *lut);
    value->lut = lut;
    if (names_match(value->text, "film")) {
        const char *text = embedded_text("data/film.cube");
        return lut_parse_cube(&graph->arena, value->text, text, strlen(text), lut, error);
    }
    if (path_has_extension(path, others))
        return fail(error, STATUS_USAGE, "%s: that kind of grade is not read; export it as .cube",
                    path);
    const bool is_cube = is_cube_file(path);
    path = source_list(&graph->files, path, error);
    if (is_cube)
        return path && load_cube(&graph->arena, path, lut, error);
    Texture picture = {0};
    const bool loaded =
        path && request->load_image(request->load_image_context, path, true, &picture, error) &&
        lut_from_picture(&graph->arena, path, &picture, lut, error);
    texture_destroy(&picture);
    return loaded;
}
