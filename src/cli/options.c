#include "cli/options.h"

#include <libavutil/pixdesc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/names.h"
#include "base/scalar.h"
#include "cli/habits.h"
#include "cli/option_table.h"

typedef struct {
    Arena *arena;
    const char *const *next, *const *end;
    Options *options;
    bool *given;     // for each row of the table
    TextList *typed; // likewise: its values
} Parser;

static bool looks_like_option(const char *argument)
{
    return argument[0] == '-' && argument[1];
}

static const char *without_dashes(const char *argument)
{
    return argument + (argument[1] == '-' ? 2 : 1);
}

static bool was_given(const Parser *parser, const char *name)
{
    return parser->given[option_find(name) - option_table];
}

static const char *nearest_option(Arena *arena, const char *name)
{
    TextList words = {0};
    FOR_EACH (const Option, option, option_table, option_count) {
        if (names_match(name, option->name))
            return option->name;
        // Any short name is a slip or two from every single letter.
        if (option->name[1])
            text_list_add(arena, &words, option->name);
    }
    return names_nearest(name, words.items, words.count);
}

static bool refuse_unknown(Arena *arena, const char *name, Error *error)
{
    const char *advice = habit_of_option(name);
    if (advice)
        return fail(error, STATUS_USAGE, "there is no option -%s; %s", name, advice);
    const char *nearest = nearest_option(arena, name);
    if (nearest)
        return fail(error, STATUS_USAGE, "there is no option -%s; did you mean -%s?", name,
                    nearest);
    return fail(error, STATUS_USAGE,
                "there is no option -%s; see -help, or put -- before a file of that name", name);
}

// Takes the next argument as the option's value, if it has one.
static bool take_value(Parser *parser, const Option *option, const char **text, Error *error)
{
    const char *next = parser->next < parser->end ? *parser->next : "";
    if (!option->value) {
        const char *advice = habit_of_value(option->name, next);
        return !advice || fail(error, STATUS_USAGE, "-%s %s is FFmpeg's spelling; %s", option->name,
                               next, advice);
    }
    bool optional = option->value[0] == '[';
    // A value may begin with a dash, but one that is an option's name was surely forgotten.
    bool missing =
        !*next || (looks_like_option(next) && (optional || option_find(without_dashes(next))));
    *text = missing ? "" : *parser->next++;
    return true;
}

static bool store_value(Parser *parser, const Option *option, const char *text, Error *error)
{
    bool *given = &parser->given[option - option_table];
    if (option->value && option->value[0] != '[' && !*text)
        return fail(error, STATUS_USAGE, "-%s needs a value: -%s %s", option->name, option->name,
                    option->value);
    if (*given && option->value && !option->repeats)
        return fail(error, STATUS_USAGE,
                    "-%s is given twice; give it once, anywhere, and it holds for every input%s",
                    option->name,
                    strcmp(option->name, "o") == 0 ? " (-tap writes a further output)" : "");
    *given = true;
    text_list_add(parser->arena, &parser->typed[option - option_table], text ? text : "");
    OptionValue value = {parser->arena, option->name, text,
                         option->value, option->min,  option->max};
    if (option->parse(&value, (char *)parser->options + option->offset, error))
        return true;
    error_prefix(error, "-%s %s", option->name, text);
    return false;
}

static bool parse_option(Parser *parser, const char *argument, Error *error)
{
    char *rest = arena_format(parser->arena, "%s", without_dashes(argument));
    const char *name = strsep(&rest, "="), *text = rest;
    const Option *option = option_find(name);
    if (!option)
        return refuse_unknown(parser->arena, name, error);
    return (text || take_value(parser, option, &text, error)) &&
           store_value(parser, option, text, error);
}

static bool parse_arguments(Parser *parser, Error *error)
{
    for (bool options_ended = false; parser->next < parser->end;) {
        const char *argument = *parser->next++;
        if (!*argument)
            return fail(error, STATUS_USAGE, "an argument is empty; expected a file's name");
        if (options_ended || !looks_like_option(argument))
            text_list_add(parser->arena, &parser->options->spec.inputs, argument);
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!parse_option(parser, argument, error))
            return false;
    }
    return true;
}

static bool check_pairs(const Parser *parser, Error *error)
{
    for (int i = 0; i < option_count; i++) {
        const Option *option = &option_table[i];
        if (!parser->given[i])
            continue;
        // -tex depth=FILE does as well as -depth.
        if (option->needs && !was_given(parser, option->needs) &&
            named_files_find(&parser->options->spec.textures, option->needs) < 0)
            return fail(error, STATUS_USAGE, "-%s needs -%s", option->name, option->needs);
        if (option->excludes && was_given(parser, option->excludes))
            return fail(error, STATUS_USAGE, "-%s and -%s do not go together; choose one",
                        option->name, option->excludes);
    }
    return true;
}

// Whatever would change the frames must be given where they are rendered.
static bool check_join(const Parser *parser, Error *error)
{
    static const char *const for_parts[] = {
        "part",  "sheet", "chain", "tex",       "tap",     "dither",  "depth", "velocity",
        "layer", "c:v",   "crf",   "preset",    "b:v",     "pix_fmt", "opt",   "expect",
        "hash",  "bench", "plan",  "tex-start", "tex-end", "bits",    "hdr"};
    for (int i = 0; parser->options->spec.join && i < COUNT_OF(for_parts); i++)
        if (was_given(parser, for_parts[i]))
            return fail(error, STATUS_USAGE, "-join copies the parts as they are, so takes no -%s",
                        for_parts[i]);
    return true;
}

static bool check_sheet(const Parser *parser, Error *error)
{
    static const char *const others[] = {"part", "tap", "plan", "bench"};
    const JobSpec *spec = &parser->options->spec;
    for (int i = 0; spec->sheet.count && i < COUNT_OF(others); i++)
        if (was_given(parser, others[i]))
            return fail(error, STATUS_USAGE, "-sheet and -%s do not go together; choose one",
                        others[i]);
    return !spec->sheet.count || !spec_asks_for_text(spec) ||
           fail(error, STATUS_USAGE, "a sheet cannot be text; name a picture, such as sheet.png");
}

static int count_standard_streams(const TextList *paths)
{
    int count = 0;
    for (int i = 0; i < paths->count; i++)
        count += is_standard_stream(paths->items[i]);
    return count;
}

static bool check_inputs(const Options *options, Error *error)
{
    if (!options->spec.inputs.count && !options->spec.canvas.width)
        return fail(error, STATUS_USAGE,
                    "there is no input; try retrofx -i in.png -chain crt -o out.png, or -help");
    if (options->spec.inputs.count && options->spec.canvas.width &&
        is_standard_stream(options->spec.inputs.items[0]))
        return fail(
            error, STATUS_USAGE,
            "-size makes a canvas in place of an input; for raw frames, use -raw %dx%d:rgba",
            options->spec.canvas.width, options->spec.canvas.height);
    if (options->spec.inputs.count && options->spec.canvas.width)
        return fail(error, STATUS_USAGE,
                    "-size makes a canvas in place of an input; to resize, use -chain scale=%dx%d",
                    options->spec.canvas.width, options->spec.canvas.height);
    if (is_standard_stream(options->spec.audio))
        return fail(error, STATUS_USAGE, "-audio has to be read twice, so it takes a file, not -");
    int textures = count_standard_streams(&options->spec.textures.files);
    if (count_standard_streams(&options->spec.inputs) + textures > 1)
        return fail(error, STATUS_USAGE, "standard input can be read only once");
    return true;
}

static bool check_layers(const Options *options, Error *error)
{
    for (int i = 0; i < options->spec.layers.names.count; i++) {
        const char *name = options->spec.layers.names.items[i];
        if (!names_match(name, "input") && named_files_find(&options->spec.textures, name) < 0)
            return fail(error, STATUS_USAGE,
                        "-layer %s=%s: no texture is called '%s'; name input, or one from -tex, "
                        "-depth or -velocity",
                        name, options->spec.layers.files.items[i], name);
    }
    return true;
}

// By any name, such as /dev/stdout. Any number may share /dev/null.
static bool leads_to_standard_output(const char *path)
{
    struct stat named, standard;
    return is_standard_stream(path) ||
           (path && stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
            named.st_ino == standard.st_ino);
}

// The refusal is no JSON itself, as whoever reads standard output may be waiting for pictures.
static bool check_json(Options *options, Error *error)
{
    const JobSpec *spec = &options->spec;
    bool is_shared = (!spec_discards_result(spec) && leads_to_standard_output(spec->output)) ||
                     leads_to_standard_output(spec->diff);
    for (int i = 0; i < spec->taps.files.count; i++)
        is_shared |= leads_to_standard_output(spec->taps.files.items[i]);
    if (!options->json || !is_shared)
        return true;
    options->json = false;
    return fail(error, STATUS_USAGE,
                "-json takes standard output, so pictures cannot go there too; name a file");
}

static bool mentions_json(const char *const *arguments, int count)
{
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (looks_like_option(arguments[i]) && strcmp(without_dashes(arguments[i]), "json") == 0)
            return true;
    return false;
}

static bool check_outputs(const Options *options, Error *error)
{
    if (is_standard_stream(options->spec.expect) || is_standard_stream(options->spec.diff))
        return fail(error, STATUS_USAGE, "-expect and -diff take files, not -");
    if (options->plan || options->bench_runs)
        return true;
    bool discards = spec_discards_result(&options->spec);
    int piped = (is_standard_stream(options->spec.output) && !discards) +
                count_standard_streams(&options->spec.taps.files);
    if (piped + options->hash > 1)
        return fail(error, STATUS_USAGE,
                    "only one of -o, -tap and -hash can have standard output; name a file");
    if (options->spec.format && !discards && !options->spec.output && !piped)
        return fail(error, STATUS_USAGE, "-f needs -o; for standard output, use -o -");
    if (!options->spec.output && !discards && !options->spec.expect && !options->hash &&
        !options->spec.taps.names.count)
        return fail(error, STATUS_USAGE, "there is no output; put -o before its name");
    return true;
}

// Whether its field is a value with no pointers in it, whose bytes are then its one spelling.
static bool is_plain(const Option *option)
{
    static ValueParser *const parsers[] = {parse_whole,      parse_choice,   parse_size,
                                           parse_time,       parse_duration, parse_rate,
                                           parse_depth_range};
    for (int i = 0; i < COUNT_OF(parsers); i++)
        if (option->parse == parsers[i])
            return true;
    return false;
}

// A default is left out, so that a digest outlasts the coming of new options.
static void list_choice(const Parser *parser, const Option *option, const Options *defaults)
{
    Arena *arena = parser->arena;
    TextList *choices = &parser->options->spec.choices[option->decides];
    const TextList *typed = &parser->typed[option - option_table];
    if (!is_plain(option)) {
        // The order of an option's own values may matter.
        for (int i = 0; i < typed->count; i++)
            text_list_add(arena, choices,
                          arena_format(arena, "%s %d %s", option->name, i, typed->items[i]));
        return;
    }
    const unsigned char *field = (const unsigned char *)parser->options + option->offset;
    if (memcmp(field, (const char *)defaults + option->offset, option->size) == 0)
        return;
    const char *text = arena_format(arena, "%s ", option->name);
    for (size_t i = 0; i < option->size; i++)
        text = arena_format(arena, "%s%02x", text, field[i]);
    text_list_add(arena, choices, text);
}

static void list_choices(const Parser *parser)
{
    const Options defaults = {.spec = spec_defaults()};
    for (int i = 0; i < option_count; i++)
        if (parser->given[i])
            list_choice(parser, &option_table[i], &defaults);
    for (int i = 0; i < DECIDES_COUNT; i++)
        text_list_sort(&parser->options->spec.choices[i]);
}

bool options_parse(Arena *arena, const char *const *arguments, int count, Options *options,
                   Error *error)
{
    *options = (Options){.spec = spec_defaults()};
    Parser parser = {arena,
                     arguments,
                     arguments + count,
                     options,
                     arena_allocate(arena, option_count, sizeof(bool)),
                     arena_allocate(arena, option_count, sizeof(TextList))};
    if (!parse_arguments(&parser, error)) {
        options->json = mentions_json(arguments, count);
        return false;
    }
    list_choices(&parser);
    options->spec.start_given = was_given(&parser, "ss");
    options->spec.watches_frames = options->hash;
    if (options->spec.raw.size.width)
        options->spec.encode.raw_format = av_get_pix_fmt_name(options->spec.raw.pixel_format);
    options->spec.encode.extra = options->encoder_options.items;
    options->spec.encode.extra_count = options->encoder_options.count;
    if (options->help || options->list || options->version)
        return true;
    return check_json(options, error) && check_pairs(&parser, error) &&
           check_join(&parser, error) && check_sheet(&parser, error) &&
           check_inputs(options, error) && check_layers(options, error) &&
           check_outputs(options, error);
}
