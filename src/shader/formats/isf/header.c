#include "shader/formats/isf/header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shader/multipass/sound.h"
#include "shader/source/tokens.h"

const char *isf_find_header(const char *text)
{
    static const char *const keys[] = {"\"INPUTS\"",  "\"ISFVSN\"", "\"CATEGORIES\"",
                                       "\"PASSES\"",  "\"CREDIT\"", "\"DESCRIPTION\"",
                                       "\"IMPORTED\""};
    const char *code = token_first(text).start;
    const char *first = NULL;
    for (const char *at = text; (at = strstr(at, "/*")) && at < code; at += 2) {
        const char *start = at + 1 + strspn(at + 1, "* \t\n");
        if (*start != '{')
            continue;
        if (!(at = strstr(at + 2, "*/")))
            break;
        for (int i = 0; i < COUNT_OF(keys); i++)
            if (memmem(start, at - start, keys[i], strlen(keys[i])))
                return start;
        first = first ? first : start;
    }
    // With nothing to say, it shows only in the code.
    if (first && (text_mentions(code, "isf_FragNormCoord") || text_mentions(code, "RENDERSIZE")))
        return first;
    return NULL;
}

int isf_find_name(const IsfHeader *header, const char *name)
{
    for (int i = 0; i < header->name_count; i++)
        if (strcmp(header->names[i].name, name) == 0)
            return i;
    return -1;
}

// NULL on failure.
static IsfName *add_name(const ShaderReading *reading, IsfHeader *header, const Element *where,
                         const char *name, IsfKind kind)
{
    const Token token = token_first(name);
    const char *fault = !token_is_name(token) || !token_is(token, name) ? "cannot be a name in GLSL"
                        : isf_find_name(header, name) >= 0              ? "is declared twice"
                        : header->name_count == MAX_ISF_NAMES ? "is past the limit of 1,024 names"
                                                              : NULL;
    if (fault) {
        (void)fail_at(reading->error, where->at, "'%.40s' %s", name, fault);
        return NULL;
    }
    IsfName *added = arena_append(reading->arena, header->names, header->name_count);
    *added = (IsfName){.name = name, .kind = kind, .type = "sampler2D"};
    return added;
}

// ---- Values

// JSON's true is 1, and one number stands for each part of a list.
static float number_at(const Element *map, const char *key, int part, float usual)
{
    const Element *value = element_get(map, key);
    if (value && value->kind == ELEMENT_LIST)
        value = part < value->count ? value->items[part] : NULL;
    if (!value || value->kind != ELEMENT_TEXT)
        return usual;
    if (strcasecmp(value->text, "true") == 0 || strcasecmp(value->text, "false") == 0)
        return strcasecmp(value->text, "true") == 0;
    char *end;
    const float number = strtof(value->text, &end);
    return end != value->text && isfinite(number) ? number : usual;
}

// Where there is no DEFAULT. ISF's own host takes the middle of a float's range, or of 0 to 1.
static float unstated_default(const Param *param, int part, float low, float high)
{
    const float middle = isfinite(low) && isfinite(high) ? low / 2 + high / 2 : 0.5F;
    return part == 3 ? 1 : fminf(fmaxf(param->type == PARAM_NUMBER ? middle : 0, low), high);
}

// Hosts hold to the range only in their controls, so a default may lie outside it.
static void read_numbers(Arena *arena, const Element *input, Param *param)
{
    const int count = param->type == PARAM_NUMBERS  ? param->count
                      : param->type == PARAM_VECTOR ? 2
                                                    : 1;
    param->min = INFINITY;
    param->max = -INFINITY;
    param->initial = "";
    for (int i = 0; i < count; i++) {
        const float low = number_at(input, "MIN", i, -INFINITY),
                    high = number_at(input, "MAX", i, INFINITY);
        float initial = number_at(input, "DEFAULT", i, unstated_default(param, i, low, high));
        initial = param->type == PARAM_INTEGER ? truncf(initial) : initial;
        param->min = fminf(param->min, fminf(fminf(low, high), initial));
        param->max = fmaxf(param->max, fmaxf(fmaxf(low, high), initial));
        param->initial = arena_format(arena, "%s%s%s", param->initial, i ? "/" : "",
                                      param_number_text(arena, initial));
    }
}

static void read_menu(Arena *arena, const Element *input, Param *param)
{
    const Element *values = element_list(input, "VALUES"), *labels = element_list(input, "LABELS");
    if (!values->count)
        return;
    param->min = param->max =
        truncf(number_at(input, "DEFAULT", 0, number_at(input, "VALUES", 0, 0)));
    param->initial = param_number_text(arena, param->min);
    for (int i = 0; i < values->count; i++) {
        const float value = number_at(input, "VALUES", i, 0);
        param->min = fminf(param->min, value);
        param->max = fmaxf(param->max, value);
        if (i < labels->count && labels->items[i]->kind == ELEMENT_TEXT && i < MAX_ISF_PASSES)
            param->help = arena_format(arena, "%s%s%g is %s", param->help,
                                       i              ? ", "
                                       : *param->help ? ": "
                                                      : "",
                                       value, help_text(arena, labels->items[i]->text));
    }
}

// ---- Inputs

static int add_image_param(Arena *arena, IsfHeader *header, const char *name, const char *usual)
{
    return param_table_add(
        arena, &header->table,
        (Param){.name = name,
                .initial = name,
                .help = arena_format(arena, "With no texture of that name, %s", usual),
                .type = PARAM_TEXTURE,
                .optional = true});
}

static void add_image(Arena *arena, IsfHeader *header, IsfName *image)
{
    const bool is_start = strcmp(image->name, "startImage") == 0;
    const bool is_end = strcmp(image->name, "endImage") == 0;
    if (is_start || strcmp(image->name, "inputImage") == 0) {
        image->kind = ISF_INPUT_IMAGE;
        header->purpose = is_start ? "transition" : "filter";
    }
    image->param = image->second_param =
        add_image_param(arena, header, image->name,
                        image->kind == ISF_INPUT_IMAGE ? "the input"
                        : is_end                       ? "to"
                                                       : "transparent black");
    if (is_end)
        image->second_param = add_image_param(arena, header, "to", "transparent black");
}

// A transition's runs from 0 to 1, whether or not it says so.
static void hold_progress(IsfHeader *header)
{
    const int index = isf_find_name(header, "progress");
    if (index < 0 || header->names[index].kind != ISF_VALUE ||
        isf_find_name(header, "startImage") < 0)
        return;
    Param *progress = &header->table.params[header->names[index].param];
    if (isinf(progress->min) && isinf(progress->max) && progress->type == PARAM_NUMBER) {
        progress->initial = "0";
        progress->min = 0;
        progress->max = 1;
    }
}

static const struct IsfType {
    const char *name, *glsl;
    IsfKind kind;
    ParamType param;
} types[] = {
    {"float", "float", ISF_VALUE, PARAM_NUMBER},
    {"long", "int", ISF_VALUE, PARAM_INTEGER},
    {"bool", "bool", ISF_VALUE, PARAM_SWITCH},
    {"event", "bool", ISF_VALUE, PARAM_SWITCH},
    {"point2D", "vec2", ISF_VALUE, PARAM_VECTOR},
    {"color", "vec4", ISF_VALUE, PARAM_NUMBERS},
    {"image", "sampler2D", ISF_IMAGE, PARAM_TEXTURE},
    {"cube", "samplerCube", ISF_IMAGE, PARAM_TEXTURE},
    {"audio", "sampler2D", ISF_WAVE, PARAM_TEXTURE},
    {"audioFFT", "sampler2D", ISF_SPECTRUM, PARAM_TEXTURE},
};

static bool read_input(const ShaderReading *reading, const Element *input, IsfHeader *header)
{
    Arena *arena = reading->arena;
    const char *written = element_text(input, "TYPE", "");
    const struct IsfType *type = types;
    while (type < types + COUNT_OF(types) && strcasecmp(type->name, written) != 0)
        type++;
    if (type == types + COUNT_OF(types))
        return fail_at(reading->error, input->at,
                       "an input's TYPE is float, long, bool, event, point2D, color, image, audio "
                       "or audioFFT, not '%.40s'",
                       written);
    IsfName *name = add_name(reading, header, input, element_text(input, "NAME", ""), type->kind);
    if (!name)
        return false;
    name->type = type->glsl;
    if (type->kind == ISF_IMAGE) {
        add_image(arena, header, name);
    } else if (type->kind != ISF_VALUE) {
        name->columns =
            (int)fminf(fmaxf(number_at(input, "MAX", 0, SOUND_COLUMNS), 1), MAX_TEXTURE_SIDE);
        name->param = name->second_param = add_image_param(arena, header, name->name, "the sound");
    } else {
        Param param = {.name = name->name,
                       .help = help_text(arena, element_text(input, "LABEL", "")),
                       .type = type->param,
                       .count = 4,
                       .fed = true};
        read_numbers(arena, input, &param);
        if (param.type == PARAM_INTEGER)
            read_menu(arena, input, &param);
        if (param.type == PARAM_SWITCH)
            param.initial = number_at(input, "DEFAULT", 0, 0) != 0 ? "on" : "off";
        name->param = param_table_add(arena, &header->table, param);
    }
    return true;
}

static bool read_import(const ShaderReading *reading, const char *key, const Element *import,
                        IsfHeader *header)
{
    Arena *arena = reading->arena;
    const char *written = element_text(import, "PATH", NULL);
    if (!written)
        return fail_at(reading->error, import->at, "an imported image needs a PATH, of one file");
    IsfName *image =
        add_name(reading, header, import, element_text(import, "NAME", key), ISF_IMAGE);
    if (!image)
        return false;
    const char *path = source_full_path(
        reading->files, path_from(arena, reading->use->folder, written), reading->error);
    if (!path) {
        error_locate(reading->error, import->at);
        return false;
    }
    image->param = image->second_param = param_table_add(arena, &header->table,
                                                         (Param){.name = image->name,
                                                                 .initial = path,
                                                                 .help = "An image that it imports",
                                                                 .type = PARAM_TEXTURE});
    return true;
}

// ---- Buffers and passes

// NULL on failure.
static IsfName *read_buffer(const ShaderReading *reading, const char *name, const Element *about,
                            IsfHeader *header)
{
    const int known = isf_find_name(header, name);
    IsfName *buffer = known >= 0 && header->names[known].kind == ISF_BUFFER
                          ? &header->names[known]
                          : add_name(reading, header, about, name, ISF_BUFFER);
    if (!buffer)
        return NULL;
    buffer->persists |= number_at(about, "PERSISTENT", 0, number_at(about, "persistent", 0, 0)) > 0;
    buffer->is_float |= number_at(about, "FLOAT", 0, number_at(about, "float", 0, 0)) > 0;
    for (int axis = 0; axis < 2; axis++)
        if (*element_text(about, axis ? "HEIGHT" : "WIDTH", ""))
            buffer->sides[axis] = element_get(about, axis ? "HEIGHT" : "WIDTH");
    return buffer;
}

// Version 1 has them apart, in a list of names or a map.
static bool read_persistent(const ShaderReading *reading, const Element *buffers, IsfHeader *header)
{
    const int step = buffers && buffers->kind == ELEMENT_MAP ? 2 : 1;
    for (int i = 0; buffers && i < buffers->count; i += step) {
        const char *name = buffers->items[i]->text;
        IsfName *buffer =
            read_buffer(reading, name ? name : "", buffers->items[i + step - 1], header);
        if (!buffer)
            return false;
        buffer->persists = true;
    }
    return true;
}

static bool read_passes(const ShaderReading *reading, const Element *passes, IsfHeader *header)
{
    if (passes->count > MAX_ISF_PASSES)
        return fail_at(reading->error, passes->at, "a shader is limited to %d passes",
                       MAX_ISF_PASSES);
    header->pass_count = int_max(passes->count, 1);
    header->targets[0] = NO_TARGET;
    for (int i = 0; i < passes->count; i++) {
        const char *target = element_text(passes->items[i], "TARGET", "");
        if (*target && !read_buffer(reading, target, passes->items[i], header))
            return false;
        header->targets[i] = *target ? isf_find_name(header, target) : NO_TARGET;
    }
    return true;
}

// All else is blanked, so that errors give the lines of the file.
static const Element *parse_json(const ShaderReading *reading)
{
    const SourceFile file = reading->use->file;
    const char *start = isf_find_header(file.text), *end = strstr(start, "*/");
    while (end[-1] == '*')
        end--;
    char *json = arena_format(reading->arena, "%.*s", (int)(end - file.text), file.text);
    for (char *c = json; c < json + (start - file.text); c++)
        *c = *c == '\n' ? '\n' : ' ';
    return document_parse_json(reading->arena, file.name, json, reading->error);
}

bool isf_read_header(const ShaderReading *reading, IsfHeader *header)
{
    const Element *root = parse_json(reading);
    if (!root)
        return false;
    header->purpose = "generator";
    header->credits = credits_from_comments(
        reading->arena,
        (Credits){element_text(root, "DESCRIPTION", NULL), element_text(root, "CREDIT", NULL),
                  element_text(root, "LICENSE", NULL)},
        strstr(isf_find_header(reading->use->file.text), "*/") + 2);
    // Values come first, so that a bare one is of use.
    const Element *inputs = element_list(root, "INPUTS"), *imports = element_get(root, "IMPORTED");
    for (int i = 0; i < 2 * inputs->count; i++) {
        const Element *input = inputs->items[i % inputs->count];
        const char *type = element_text(input, "TYPE", "");
        const bool is_picture = strcasestr(type, "image") || strcasestr(type, "audio");
        if (is_picture == (i >= inputs->count) && !read_input(reading, input, header))
            return false;
    }
    hold_progress(header);
    const int step = imports && imports->kind == ELEMENT_MAP ? 2 : 1;
    for (int i = 0; imports && i < imports->count; i += step)
        if (!read_import(reading, step == 2 ? imports->items[i]->text : "",
                         imports->items[i + step - 1], header))
            return false;
    return read_persistent(reading, element_get(root, "PERSISTENT_BUFFERS"), header) &&
           read_passes(reading, element_list(root, "PASSES"), header);
}
