// The targets for what users type: commands, chains, scripts, palettes and grades.
#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"
#include "cli/options.h"
#include "fuzz/targets.h"
#include "fuzz/trial.h"
#include "graph/palette_file.h"
#include "job/sheet_looks.h"
#include "job/template.h"

static void try_template(Arena *arena, const char *template)
{
    static const TemplateFields fields = {"a{b}%d", "png", "in/ner", "a%03d"};
    FileName name;
    Error error = {0};
    int depth;
    if (!template_expand(arena, template, &fields, &name, &error)) {
        require_clear(&error);
        return;
    }
    if (name.after_number)
        file_name_of_frame(arena, name, INT32_MAX);
    template_uses_extension(arena, template);
    if (template_folder(arena, template))
        template_form(arena, template, &depth);
}

// A wildcard could walk all of the disk.
static bool may_leave_folder(const TextList *chains)
{
    FOR_EACH (const char *const, chain, chains->items, chains->count)
        if (strpbrk(*chain, "/~") && strpbrk(*chain, "*?["))
            return true;
    return false;
}

// An argument on each line: options and their values, -sheet's wildcards, and -o's template.
int fuzz_command(const uint8_t *data, size_t size)
{
    put_file("it's, a=(b).gpl", "", 0);
    Arena arena = {0};
    TextList arguments = {0};
    text_list_add(&arena, &arguments, "-q");
    char *text = text_of(data, size);
    for (char *rest = text; rest && *rest;)
        text_list_add(&arena, &arguments, strsep(&rest, "\n"));
    Options options;
    LookList looks = {0};
    Error error = {0};
    if (!options_parse(&arena, arguments.items, arguments.count, &options, &error) ||
        (!may_leave_folder(&options.spec.sheet) &&
         !looks_gather(&arena, &options.spec, &looks, &error)))
        require_clear(&error);
    else if (options.spec.output)
        try_template(&arena, options.spec.output);
    arena_release(&arena);
    free(text);
    return 0;
}

// Chain text, and so values and expressions.
int fuzz_chain(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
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

int fuzz_cube(const uint8_t *data, size_t size)
{
    put_file("fuzzed.cube", data, size);
    try_chain("fuzzed.cube", NULL);
    return 0;
}
