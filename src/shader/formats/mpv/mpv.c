#include "shader/formats/mpv/mpv.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/expression.h"
#include "base/names.h"
#include "base/scalar.h"
#include "shader/formats/mpv/loaded.h"
#include "shader/source/tokens.h"

bool mpv_recognise(SourceFile file)
{
    for (const char *line = find_directive(file.text); *line;
         line = find_directive(line + strcspn(line, "\n")))
        if (strncmp(line + strspn(line, " \t"), "//!HOOK ", strlen("//!HOOK ")) == 0)
            return true;
    return false;
}

// ---- Parameters

// One that is no number here is left for the graph to refuse.
static void read_constant(const ShaderReading *reading, HookParam *param)
{
    const char *text = given_text(reading->use, param->param.name);
    const char *const *choices = param->param.choices;
    const Expression *given =
        text && !choices ? expression_parse(reading->arena, text, NULL, &(Error){0}) : NULL;
    if (given && isfinite((float)expression_evaluate(given, &(Moment){0})))
        param->value = (float)expression_evaluate(given, &(Moment){0});
    if (text && choices)
        param->value = names_find(text, choices, names_count(choices));
}

static bool shapes_passes(const HookFile *file, const char *name)
{
    for (int i = 0; i < file->pass_count; i++)
        if (formulas_mention(&file->passes[i], name))
            return true;
    return false;
}

static void add_params(const ShaderReading *reading, HookFile *file, ParamTable *table)
{
    static const char *const codings[] = {"auto", "rgb", "bt601", "bt709", "jpeg", NULL};
    param_table_add(reading->arena, table, viewport_param());
    param_table_add(reading->arena, table,
                    (Param){"planes", .initial = "auto",
                            "How the input is split into luma and chroma; auto does so for shaders "
                            "that need it, with the matrix that a player would guess from the size",
                            codings, .type = PARAM_CHOICE});
    FOR_EACH (HookParam, param, file->params, file->param_count) {
        if (param->is_constant)
            read_constant(reading, param);
        else if (strcmp(param->param.name, "PTS") == 0)
            param->param.initial = "t";
        param->param.constant = param->is_constant;
        param->param.fed = !param->is_constant && !shapes_passes(file, param->param.name);
        param->index = param_table_add(reading->arena, table, param->param);
    }
}

static void declare_param(FILE *to, const HookParam *param)
{
    const char *name = param->param.name;
    if (!param->type)
        fprintf(to, "#define %s %.0f\n", name, param->value);
    else if (param->is_constant)
        fprintf(to, "const %s %s = %s(%#.9g);\n", param->type, name, param->type, param->value);
    else
        fprintf(to, "uniform %s %s;\n", param->type, name);
    for (int i = 0; param->param.choices && param->param.choices[i]; i++)
        fprintf(to, "#define %s %d\n", param->param.choices[i], i);
}

static const char *declare_params(Arena *arena, const HookFile *file)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (int i = 0; stream && i < file->param_count; i++)
        declare_param(stream, &file->params[i]);
    if (!stream || fclose(stream) != 0)
        out_of_memory();
    const char *kept = arena_format(arena, "%s", text);
    deallocate(text);
    return kept;
}

// ---- The code around a pass

// With each '@' replaced by the name, and each '`' by the number.
static const char *fill_in(Arena *arena, const char *pattern, const char *name, int number)
{
    char *text = arena_allocate(arena, strlen(pattern) + 1, strlen(name) + 2), *out = text;
    for (; *pattern; pattern++)
        if (*pattern == '@')
            out = stpcpy(out, name);
        else if (*pattern == '`')
            out += sprintf(out, "%02d", number);
        else
            *out++ = *pattern;
    return text;
}

static const char *declare_bind(Arena *arena, const HookFile *file, const HookPass *pass, int bind)
{
    // A whole number of texels away there is nothing to mix, and one read does the work of four.
    static const char uniforms[] =
        "uniform sampler2D retrofx_raw`, retrofx_near`;\n"
        "uniform vec4 retrofx_size`;\n"
        "uniform vec3 retrofx_shift`;\n"
        "vec4 retrofx_beside`(vec2 by) {\n"
        "    vec2 at = retrofx_at + retrofx_shift`.xy + retrofx_size`.zw * by;\n"
        "    if (retrofx_shift`.z != 0.0 && by == floor(by)) return texture(retrofx_near`, at);\n"
        "    return texture(retrofx_raw`, at);\n"
        "}\n";
    static const char macros[] =
        "#define @_raw retrofx_raw`\n"
        "#define @_pos (retrofx_at + retrofx_shift`.xy)\n"
        "#define @_size retrofx_size`.xy\n"
        "#define @_pt retrofx_size`.zw\n"
        "#define @_rot mat2(1.0)\n"
        "#define @_off vec2(0.0)\n"
        "#define @_mul 1.0\n"
        "#define @_map(id) ((vec2(id) + 0.5) * retrofx_result_size.zw + retrofx_shift`.xy)\n"
        "#define @_tex(pos) texture(retrofx_raw`, pos)\n"
        "#define @_texOff(off) retrofx_beside`(vec2(off))\n"
        "#define @_gather(pos, c) textureGather(retrofx_raw`, pos, c)\n";
    const char *name = pass->binds[bind];
    const HexTexture *texture = hook_file_texture(file, name);
    if (texture)
        return arena_format(arena, "uniform sampler%dD %s;\n", texture->axes, name);
    const char *text = arena_format(arena, "%s%s", fill_in(arena, uniforms, "", bind),
                                    fill_in(arena, macros, name, bind));
    // What is hooked goes by its own name too.
    for (HookPoint point = 0; point < HOOK_POINT_COUNT && strcmp(name, "HOOKED") == 0; point++)
        if (pass->hooks[point] && bind_index(pass, hook_point_names[point]) < 0)
            text = arena_format(arena, "%s%s", text,
                                fill_in(arena, macros, hook_point_names[point], bind));
    return text;
}

static bool uses_undeclared(const char *code, const char *function)
{
    Token before = {0};
    bool is_used = false;
    for (Token token = token_first(code); token.length; before = token, token = token_next(token))
        if (token_is(token, function)) {
            if (token_is_name(before) && !token_is(before, "return") && !is_used)
                return false;
            is_used = true;
        }
    return is_used;
}

static ShaderSource pass_source(Arena *arena, const HookFile *file, const HookPass *pass,
                                const char *params)
{
    const char *before = arena_format(arena,
                                      "#version 440\n"
                                      "in vec2 retrofx_at;\n"
                                      "out vec4 retrofx_result;\n"
                                      "uniform vec4 retrofx_result_size;\n"
                                      "uniform vec2 input_size, target_size, tex_offset;\n"
                                      "uniform int frame;\n"
                                      "float random = float((uint(frame + 1) * 2654435769u ^ "
                                      "uint(frame * frame) * 2246822507u) >> 8) / 16777216.0;\n"
                                      "vec4 hook();\n"
                                      "void main() { retrofx_result = hook(); }\n"
                                      "%s%s",
                                      uses_undeclared(pass->code, "linearize") ||
                                              uses_undeclared(pass->code, "delinearize")
                                          ? transfer_functions
                                          : "",
                                      params);
    for (int i = 0; i < pass->bind_count; i++)
        if (bind_index(pass, pass->binds[i]) == i)
            before = arena_format(arena, "%s%s", before, declare_bind(arena, file, pass, i));
    const ShaderSource source = {
        .text = arena_format(arena, "#line %d 0\n%s", pass->code_line, pass->code),
        .files = &file->source,
        .file_count = 1};
    return source_surround(arena, source, before, "");
}

typedef struct {
    const HookFile *file;
    const HookPass *pass;
} PassInHand;

static Supply find_supply(const void *context, const ShaderVariable *variable)
{
    const PassInHand *in_hand = context;
    const HookParam *param = hook_file_param(in_hand->file, variable->name);
    if (param)
        return (Supply){SUPPLY_PARAM, .index = param->index};
    int bind = bind_index(in_hand->pass, variable->name);
    if (bind >= 0 && variable->role == ROLE_SAMPLER)
        return (Supply){SUPPLY_TEXTURE, .index = bind * PICTURES_A_BIND};
    char stem[sizeof "retrofx_result_size"] = "";
    const size_t length = strcspn(variable->name, "0123456789");
    memcpy(stem, variable->name, length < sizeof stem ? length : 0);
    bind = int_clamp((int)strtol(variable->name + length, NULL, 10), 0, MAX_BINDS - 1);
    const NamedSupply supplies[] = {
        {"retrofx_raw", {SUPPLY_TEXTURE, .index = bind * PICTURES_A_BIND}},
        {"retrofx_near", {SUPPLY_TEXTURE, .index = bind * PICTURES_A_BIND + 1}},
        {"retrofx_size", {SUPPLY_SIZE, .index = bind * PICTURES_A_BIND}},
        {"retrofx_shift", {SUPPLY_PASS_NUMBERS, .index = NUMBERS_BINDS + bind * NUMBERS_A_BIND}},
        {"retrofx_at", {.kind = SUPPLY_POSITION}},
        {"retrofx_result_size", {SUPPLY_SIZE, .index = OWN_RESULT}},
        {"input_size", {SUPPLY_PASS_NUMBERS, .index = NUMBERS_INPUT_SIZE}},
        {"target_size", {SUPPLY_PASS_NUMBERS, .index = NUMBERS_TARGET_SIZE}},
        {"tex_offset", {SUPPLY_PASS_NUMBERS, .index = NUMBERS_OFFSET}},
        {"frame", FED_BY(FEED_FRAME)},
        {0},
    };
    // A uniform of the shader's own may look like one of these, but for its size.
    return variable->length || variable->scalars > 4 ||
                   (variable->name[length] && strncmp(stem, "retrofx_", strlen("retrofx_")) != 0)
               ? (Supply){0}
               : supply_named(supplies, stem);
}

static bool compile(const ShaderReading *reading, const HookFile *file, Mpv *mpv)
{
    Arena *arena = reading->arena;
    const int count = file->pass_count;
    const char *params = declare_params(arena, file);
    ShaderSource *sources = arena_allocate(arena, count + 1, sizeof *sources);
    const Module **modules = arena_allocate(arena, count + 1, sizeof(Module *));
    for (int i = 0; i < count; i++)
        sources[i] = pass_source(arena, file, &file->passes[i], params);
    sources[count] = player_source(arena);
    const int done =
        shader_compile_all(reading->compiler, arena, sources, count + 1, modules, reading->error);
    if (done < count && file->passes[done].title)
        error_prefix(reading->error, "%s", file->passes[done].title);
    if (done <= count)
        return false;
    SuppliedStage *stages = arena_allocate(arena, count, sizeof *stages);
    for (int i = 0; i < count; i++)
        stages[i] =
            stage_supply(arena, modules[i], find_supply, &(PassInHand){file, &file->passes[i]});
    *arena_append(arena, mpv->files, mpv->file_count) = (LoadedHooks){file, stages, 0};
    mpv->player = player_supply(arena, modules[count]);
    return true;
}

// ---- The filter

const Filter *mpv_load(const ShaderReading *reading)
{
    Arena *arena = reading->arena;
    const SourceFile source = reading->use->file;
    HookFile *file = arena_allocate(arena, 1, sizeof *file);
    Mpv *mpv = arena_allocate(arena, 1, sizeof *mpv);
    if (!hook_file_read(arena, source, file, reading->error))
        return NULL;
    add_params(reading, file, &mpv->table);
    if (!compile(reading, file, mpv))
        return NULL;
    const Filter filter = {
        .name = source.name,
        .summary = arena_format(arena, "An mpv shader of %d pass%s", file->pass_count,
                                file->pass_count == 1 ? "" : "es"),
        .details = credits_text(arena, credits_from_comments(arena, (Credits){0}, source.text),
                                "Several in a row run as one, with the last viewport that is "
                                "given. See man retrofx-shaders."),
        .program = mpv,
        .plan = mpv_plan,
    };
    return param_table_filter(arena, &mpv->table, filter);
}

static void append_files(Arena *arena, Mpv *joined, const Mpv *part)
{
    for (int i = 0; i < part->file_count; i++) {
        LoadedHooks *added = arena_append(arena, joined->files, joined->file_count);
        *added = part->files[i];
        added->first_param += joined->table.count;
    }
    for (int i = 0; i < part->table.count; i++)
        param_table_add(arena, &joined->table, part->table.params[i]);
    joined->player = part->player;
}

const Filter *mpv_join(Arena *arena, const Filter *first, const Filter *second)
{
    if (first->plan != mpv_plan || second->plan != mpv_plan)
        return NULL;
    Mpv *joined = arena_allocate(arena, 1, sizeof *joined);
    append_files(arena, joined, first->program);
    append_files(arena, joined, second->program);
    Filter filter = *second;
    filter.program = joined;
    return param_table_filter(arena, &joined->table, filter);
}
