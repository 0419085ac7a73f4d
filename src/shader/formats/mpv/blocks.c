#include "shader/formats/mpv/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/scalar.h"
#include "shader/source/tokens.h"

#define BLANKS " \t"
#define MARK "//!"

const char *const hook_point_names[HOOK_POINT_COUNT] = {
    "RGB",          "XYZ",        "LUMA",       "CHROMA",     "ALPHA",  "CHROMA_SCALED",
    "ALPHA_SCALED", "NATIVE",     "MAINPRESUB", "MAIN",       "LINEAR", "SIGMOID",
    "PREKERNEL",    "POSTKERNEL", "SCALED",     "PRE_OUTPUT", "OUTPUT"};

typedef struct {
    Arena *arena;
    HookFile *file;
    const char *next;        // the start of a line
    int line;                // its number
    const char *word, *rest; // of the directive in hand
    int word_line;
    size_t name_bytes; // of parameters and their choices, which every pass declares
    Error *error;
} BlockScan;

static const char *after_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

static bool is_directive(const char *line)
{
    return strncmp(line + strspn(line, BLANKS), MARK, strlen(MARK)) == 0;
}

const char *find_directive(const char *text)
{
    while (*text && !is_directive(text))
        text = after_line(text);
    return text;
}

static char *trimmed_line(Arena *arena, const char *text)
{
    text += strspn(text, BLANKS);
    int length = (int)strcspn(text, "\n");
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    return arena_format(arena, "%.*s", length, text);
}

static bool take_directive(BlockScan *scan)
{
    if (!is_directive(scan->next))
        return false;
    char *rest = trimmed_line(scan->arena, strstr(scan->next, MARK) + strlen(MARK));
    scan->word = strsep(&rest, BLANKS);
    scan->rest = rest ? rest + strspn(rest, BLANKS) : "";
    scan->word_line = scan->line++;
    scan->next = after_line(scan->next);
    return true;
}

static const char *take_body(BlockScan *scan)
{
    const char *body = scan->next;
    for (const char *end = find_directive(body); scan->next < end; scan->line++)
        scan->next = after_line(scan->next);
    return arena_format(scan->arena, "%.*s", (int)(scan->next - body), body);
}

static bool is_word(const BlockScan *scan, const char *word)
{
    return strcmp(scan->word, word) == 0;
}

// Puts the directive in hand around the error's message. Is false.
static bool blame(const BlockScan *scan)
{
    const Error cause = *scan->error;
    return fail(scan->error, STATUS_USAGE, "%s:%d: %.1000s, in: " MARK "%.40s %.100s",
                scan->file->source.name, scan->word_line, cause.message, scan->word, scan->rest);
}

#define refuse(scan, ...) \
    (error_set((scan)->error, STATUS_USAGE, __VA_ARGS__), (void)blame(scan), false)

// Returns how many there are, or 0 if there is anything else.
static int read_numbers(const char *text, float *numbers, int most)
{
    int count = 0;
    for (char *end; count < most && *text; text = end + strspn(end, BLANKS)) {
        numbers[count] = strtof(text, &end);
        if (end == text || !isfinite(numbers[count++]))
            return 0;
    }
    return *text ? 0 : count;
}

static bool is_name(const char *text)
{
    return token_is_name(token_first(text)) && token_is(token_first(text), text);
}

static bool read_name(const BlockScan *scan, const char **name)
{
    *name = scan->rest;
    return is_name(*name) || refuse(scan, "expected a name");
}

static bool read_choice(const BlockScan *scan, const char *const *choices, int count, int *choice)
{
    *choice = names_find(scan->rest, choices, count);
    return *choice >= 0 ||
           refuse(scan, "%s", names_advice(scan->arena, scan->rest, choices, count));
}

// ---- Passes

static bool read_formula(const BlockScan *scan, HookFormula *formula)
{
    return formula_parse(scan->arena, scan->rest, formula, scan->error) || blame(scan);
}

static bool read_pass_directive(const BlockScan *scan, HookPass *pass)
{
    float count;
    int point;
    if (is_word(scan, "HOOK"))
        return read_choice(scan, hook_point_names, HOOK_POINT_COUNT, &point) &&
               (pass->hooks[point] = true);
    if (is_word(scan, "BIND"))
        return pass->bind_count < MAX_BINDS
                   ? read_name(scan, &pass->binds[pass->bind_count++])
                   : refuse(scan, "a pass can bind at most %d textures", MAX_BINDS);
    if (is_word(scan, "SAVE"))
        return strcmp(scan->rest, "HOOKED") == 0 || read_name(scan, &pass->save);
    if (is_word(scan, "WIDTH") || is_word(scan, "HEIGHT"))
        return read_formula(scan, &pass->sides[is_word(scan, "HEIGHT")]);
    if (is_word(scan, "WHEN"))
        return read_formula(scan, &pass->condition);
    if (is_word(scan, "OFFSET"))
        return (pass->aligns = strcmp(scan->rest, "ALIGN") == 0) ||
               read_numbers(scan->rest, pass->offset, 2) == 2 ||
               refuse(scan, "an offset is two numbers, or ALIGN");
    if (is_word(scan, "COMPONENTS")) {
        pass->components =
            read_numbers(scan->rest, &count, 1) && count >= 1 && count <= 4 ? (int)count : 0;
        return pass->components || refuse(scan, "a texture has 1 to 4 components");
    }
    if (is_word(scan, "COMPUTE"))
        return refuse(scan, "compute shaders are not supported; use the shader's fragment version");
    if (!is_word(scan, "DESC"))
        return refuse(scan, "a pass has no such directive");
    pass->title = help_text(scan->arena, scan->rest);
    return true;
}

static bool read_pass(BlockScan *scan)
{
    HookFile *file = scan->file;
    HookPass *pass = arena_append(scan->arena, file->passes, file->pass_count);
    pass->place = arena_format(scan->arena, "%s:%d: ", file->source.name, scan->word_line);
    do {
        if (!read_pass_directive(scan, pass))
            return false;
    } while (take_directive(scan));
    pass->code_line = scan->line;
    pass->code = take_body(scan);
    return memchr(pass->hooks, true, sizeof pass->hooks) ||
           refuse(scan, "this pass has no " MARK "HOOK");
}

// ---- Textures

static bool read_texture_directive(const BlockScan *scan, HexTexture *texture)
{
    static const char *const filters[] = {
        [SAMPLING_LINEAR] = "LINEAR", [SAMPLING_NEAREST] = "NEAREST"};
    static const char *const borders[] = {
        [WRAP_CLAMP] = "CLAMP", [WRAP_REPEAT] = "REPEAT", [WRAP_MIRROR] = "MIRROR"};
    int choice = 0;
    if (is_word(scan, "SIZE")) {
        float sides[] = {1, 1, 1};
        texture->axes = read_numbers(scan->rest, sides, COUNT_OF(sides));
        if (!texture->axes || fminf(fminf(sides[0], sides[1]), sides[2]) < 1 ||
            fmaxf(sides[0], sides[1] * sides[2]) > MAX_TEXTURE_SIDE)
            return refuse(
                scan, "a size is 1 to 3 numbers, with at most %d columns and as many rows in all",
                MAX_TEXTURE_SIDE);
        texture->size = (Size){(int)sides[0], (int)sides[1] * (int)sides[2]};
        texture->sampler.depth = texture->axes == 3 ? (int)sides[2] : 0;
    } else if (is_word(scan, "FORMAT")) {
        return hex_texture_set_format(texture, scan->rest) ||
               refuse(scan, "the formats are r, rg, rgb or rgba, and then 8, 16, 16f, 16hf or 32f");
    } else if (is_word(scan, "FILTER")) {
        if (!read_choice(scan, filters, COUNT_OF(filters), &choice))
            return false;
        texture->sampler.sampling = choice;
    } else if (is_word(scan, "BORDER")) {
        if (!read_choice(scan, borders, COUNT_OF(borders), &choice))
            return false;
        texture->sampler.wrap = choice;
    } else {
        return refuse(scan, "%s",
                      is_word(scan, "STORAGE") ? "storage images are not supported"
                                               : "a texture has no such directive");
    }
    return true;
}

static bool read_texture(BlockScan *scan)
{
    const BlockScan heading = *scan;
    HexTexture *texture =
        arena_append(scan->arena, scan->file->textures, scan->file->texture_count);
    texture->sampler.sampling = SAMPLING_NEAREST;
    if (!read_name(scan, &texture->name))
        return false;
    while (take_directive(scan))
        if (!read_texture_directive(scan, texture))
            return false;
    if (!texture->axes || !texture->channels)
        return refuse(&heading, "a texture needs a SIZE and a FORMAT");
    return hex_texture_set_data(scan->arena, texture, take_body(scan), scan->error) ||
           blame(&heading);
}

// ---- Parameters

static bool read_type(const BlockScan *scan, HookParam *param)
{
    static const char *const types[] = {"float", "int", "uint", NULL};
    bool is_choice = false, is_macro = false;
    for (Token token = token_first(scan->rest); token.length; token = token_next(token))
        if (token_among(token, types))
            param->type = token_text(scan->arena, token);
        else if (token_is(token, "ENUM"))
            is_choice = true;
        else if (token_is(token, "DEFINE"))
            is_macro = true;
        else if (token_is(token, "CONSTANT"))
            param->is_constant = true;
        else if (!token_is(token, "DYNAMIC"))
            return refuse(scan, "a type is float, int, uint or DEFINE");
    param->type = is_macro ? NULL : param->type;
    param->is_constant |= is_macro;
    param->param.type = is_choice                            ? PARAM_CHOICE
                        : param->type && *param->type == 'f' ? PARAM_NUMBER
                                                             : PARAM_INTEGER;
    if (param->type && *param->type == 'u')
        param->param.min = fmaxf(param->param.min, 0);
    return true;
}

static bool read_param_directive(const BlockScan *scan, HookParam *param)
{
    if (is_word(scan, "TYPE"))
        return read_type(scan, param);
    if (is_word(scan, "MINIMUM") || is_word(scan, "MAXIMUM"))
        return read_numbers(scan->rest,
                            is_word(scan, "MINIMUM") ? &param->param.min : &param->param.max, 1) ||
               refuse(scan, "expected a number");
    param->param.help = help_text(scan->arena, scan->rest);
    return is_word(scan, "DESC") || refuse(scan, "a parameter has no such directive");
}

static bool count_name(BlockScan *scan, size_t length)
{
    enum { MOST_BYTES = 16 << 10 };
    return (scan->name_bytes += length + 1) <= MOST_BYTES ||
           refuse(scan, "the names of a file's parameters and choices are limited to 16 KiB");
}

static bool read_param(BlockScan *scan)
{
    Arena *arena = scan->arena;
    const BlockScan heading = *scan;
    HookParam *param = arena_append(arena, scan->file->params, scan->file->param_count);
    *param = (HookParam){{.help = "", .type = PARAM_NUMBER, RANGE(-INFINITY, INFINITY)},
                         .type = "float"};
    if (!read_name(scan, &param->param.name) || !count_name(scan, strlen(param->param.name)))
        return false;
    while (take_directive(scan))
        if (!read_param_directive(scan, param))
            return false;
    const Token first = token_first(take_body(scan));
    if (param->param.type != PARAM_CHOICE) {
        char *end;
        const float value = strtof(first.start, &end);
        param->value = value;
        param->param.initial = param_number_text(arena, value);
        return (end != first.start && isfinite(value)) ||
               refuse(&heading, "its default, a number, must follow");
    }
    const char **choices = NULL;
    int count = 0;
    for (Token token = first; token_is_name(token); token = token_next_line(token)) {
        if (!count_name(scan, token.length))
            return false;
        *arena_append(arena, choices, count) = token_text(arena, token);
    }
    *arena_append(arena, choices, count) = NULL;
    param->param.choices = choices;
    param->param.initial = choices[0];
    return choices[0] || refuse(&heading, "its choices must follow, one on each line");
}

// ---- The file

static bool check_formula(const HookFile *file, const HookPass *pass, HookFormula formula,
                          Error *error)
{
    for (int i = 0; i < formula.count; i++) {
        const FormulaWord *word = &formula.words[i];
        if (word->kind == WORD_PARAMETER && !hook_file_param(file, word->text) &&
            hook_file_choice(file, word->text) < 0)
            return fail(error, STATUS_USAGE,
                        "%s'%.40s' is not a number, a parameter, or a size such as HOOKED.w",
                        pass->place, word->text);
    }
    return true;
}

bool hook_file_read(Arena *arena, SourceFile source, HookFile *file, Error *error)
{
    *file = (HookFile){.source = source};
    BlockScan scan = {arena, file, source.text, 1, .error = error};
    take_body(&scan);
    for (int count = 0; take_directive(&scan); count++) {
        if (count == MAX_HOOK_BLOCKS)
            return refuse(&scan, "a file is limited to %d passes, textures and parameters",
                          MAX_HOOK_BLOCKS);
        if (is_word(&scan, "BUFFER"))
            return refuse(&scan, "buffers are not supported");
        if (!(is_word(&scan, "TEXTURE") ? read_texture
              : is_word(&scan, "PARAM") ? read_param
                                        : read_pass)(&scan))
            return false;
    }
    FOR_EACH (const HookPass, pass, file->passes, file->pass_count)
        if (!check_formula(file, pass, pass->sides[0], error) ||
            !check_formula(file, pass, pass->sides[1], error) ||
            !check_formula(file, pass, pass->condition, error))
            return false;
    return true;
}

const HexTexture *hook_file_texture(const HookFile *file, const char *name)
{
    for (int i = 0; i < file->texture_count; i++)
        if (strcmp(file->textures[i].name, name) == 0)
            return &file->textures[i];
    return NULL;
}

const HookParam *hook_file_param(const HookFile *file, const char *name)
{
    for (int i = 0; i < file->param_count; i++)
        if (strcmp(file->params[i].param.name, name) == 0)
            return &file->params[i];
    return NULL;
}

int hook_file_choice(const HookFile *file, const char *name)
{
    for (int i = 0; i < file->param_count; i++)
        for (int k = 0; file->params[i].param.choices && file->params[i].param.choices[k]; k++)
            if (strcmp(file->params[i].param.choices[k], name) == 0)
                return k;
    return -1;
}

int bind_index(const HookPass *pass, const char *name)
{
    for (int i = 0; i < pass->bind_count; i++)
        if (strcmp(pass->binds[i], name) == 0)
            return i;
    return -1;
}

bool formulas_mention(const HookPass *pass, const char *name)
{
    return formula_mentions(pass->condition, name) || formula_mentions(pass->sides[0], name) ||
           formula_mentions(pass->sides[1], name);
}
