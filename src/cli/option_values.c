#include "cli/option_values.h"

#include <libavutil/avutil.h>
#include <libavutil/parseutils.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/names.h"
#include "cli/options.h"
#include "image/texture_memory.h"
#include "simd/cpu.h"

bool parse_flag(const OptionValue *value, void *field, Error *error)
{
    *(bool *)field = true;
    return !value->text || fail(error, STATUS_USAGE, "this option takes no value");
}

bool parse_text(const OptionValue *value, void *field, Error *error)
{
    (void)error;
    *(const char **)field = value->text;
    return true;
}

bool parse_list(const OptionValue *value, void *field, Error *error)
{
    (void)error;
    text_list_add(value->arena, field, value->text);
    return true;
}

static bool add_named(Arena *arena, NamedFiles *named, const char *name, const char *file,
                      Error *error)
{
    if (names_find(name, named->names.items, named->names.count) >= 0)
        return fail(error, STATUS_USAGE, "'%s' is already given one", name);
    text_list_add(arena, &named->names, name);
    text_list_add(arena, &named->files, file);
    return true;
}

bool parse_named_file(const OptionValue *value, void *field, Error *error)
{
    const char *equals = strchr(value->text, '=');
    if (!equals || equals == value->text || !equals[1])
        return fail(error, STATUS_USAGE, "expected %s", value->form);
    char *name = arena_format(value->arena, "%.*s", (int)(equals - value->text), value->text);
    return add_named(value->arena, field, name, equals + 1, error);
}

bool parse_own_file(const OptionValue *value, void *field, Error *error)
{
    return add_named(value->arena, field, value->name, value->text, error);
}

bool parse_depth_range(const OptionValue *value, void *field, Error *error)
{
    double near, far;
    char extra;
    if (sscanf(value->text, "%lf:%lf%c", &near, &far, &extra) != 2 || !isnormal(far - near))
        return fail(error, STATUS_USAGE,
                    "expected two different values as the file stores them, such as 500:8000");
    *(DepthRange *)field = (DepthRange){near, far};
    return true;
}

bool parse_whole(const OptionValue *value, void *field, Error *error)
{
    char *end;
    long long number = strtoll(value->text, &end, 10);
    if (*end || number < value->min || number > value->max)
        return fail(error, STATUS_USAGE, "expected a whole number from %d to %d", value->min,
                    value->max);
    *(int *)field = (int)number;
    return true;
}

bool parse_share(const OptionValue *value, void *field, Error *error)
{
    char *end;
    long long index = strtoll(value->text, &end, 10);
    long long count = *end == '/' ? strtoll(end + 1, &end, 10) : 0;
    if (*end || index < value->min || index > count || count > value->max)
        return fail(error, STATUS_USAGE,
                    "expected K/N, such as 3/8, with K from %d to N, and N up to %d", value->min,
                    value->max);
    *(Share *)field = (Share){(int)index, (int)count};
    return true;
}

bool parse_choice(const OptionValue *value, void *field, Error *error)
{
    TextList choices = {0};
    for (char *rest = arena_format(value->arena, "%s", value->form); rest;)
        text_list_add(value->arena, &choices, strsep(&rest, "|"));
    int index = names_find(value->text, choices.items, choices.count);
    if (index < 0)
        return fail(error, STATUS_USAGE, "%s",
                    names_advice(value->arena, value->text, choices.items, choices.count));
    *(unsigned *)field = index;
    return true;
}

bool parse_bits(const OptionValue *value, void *field, Error *error)
{
    if (!parse_choice(value, field, error))
        return false;
    *(int *)field = 8 << *(int *)field;
    return true;
}

bool parse_hdr(const OptionValue *value, void *field, Error *error)
{
    if (!parse_choice(value, field, error))
        return false;
    *(HdrMode *)field += HDR_OFF;
    return true;
}

bool parse_isa(const OptionValue *value, void *field, Error *error)
{
    if (!parse_choice(value, field, error))
        return false;
    if (cpu_supports(*(Isa *)field))
        return true;
    TextList supported = {0};
    for (Isa isa = 0; isa < ISA_COUNT; isa++)
        if (cpu_supports(isa))
            text_list_add(value->arena, &supported, isa_names[isa]);
    return fail(error, STATUS_USAGE, "this CPU lacks that instruction set; use %s",
                names_join(value->arena, supported.items, supported.count));
}

bool parse_size(const OptionValue *value, void *field, Error *error)
{
    char *end;
    long long width = strtoll(value->text, &end, 10);
    long long height = *end == 'x' || *end == 'X' ? strtoll(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1)
        return fail(error, STATUS_USAGE, "expected a width and a height, such as 1280x720");
    if (!texture_check_size(width, height, STATUS_USAGE, error))
        return false;
    *(Size *)field = (Size){(int)width, (int)height};
    return true;
}

bool parse_raw_layout(const OptionValue *value, void *field, Error *error)
{
    RawLayout *layout = field;
    const char *colon = strchr(value->text, ':');
    if (!colon)
        return fail(error, STATUS_USAGE, "expected %s, such as 320x240:rgba", value->form);
    OptionValue size = *value;
    size.text = arena_format(value->arena, "%.*s", (int)(colon - value->text), value->text);
    return parse_size(&size, &layout->size, error) &&
           raw_layout_choose_format(layout, colon + 1, error);
}

bool parse_time(const OptionValue *value, void *field, Error *error)
{
    int64_t microseconds;
    if (av_parse_time(&microseconds, value->text, true) < 0 || microseconds < 0)
        return fail(error, STATUS_USAGE, "expected a time, such as 2.5, 1:30 or 40ms");
    if (microseconds > (int64_t)MOST_HOURS * 3600 * AV_TIME_BASE)
        return fail(error, STATUS_USAGE, "the limit is %d hours", (int)(int64_t)MOST_HOURS);
    *(Rational *)field = rational(microseconds, AV_TIME_BASE);
    return true;
}

bool parse_duration(const OptionValue *value, void *field, Error *error)
{
    return parse_time(value, field, error) &&
           (((Rational *)field)->num > 0 ||
            fail(error, STATUS_USAGE, "expected a time longer than zero"));
}

// Adds the name before the '=' to the list, and gives the value after it.
static bool take_name(const OptionValue *value, TextList *names, OptionValue *rest, Error *error)
{
    const char *equals = strrchr(value->text, '=');
    if (!equals || equals == value->text)
        return fail(error, STATUS_USAGE, "expected %s", value->form);
    const char *name = arena_format(value->arena, "%.*s", (int)(equals - value->text), value->text);
    if (names_find(name, names->items, names->count) >= 0)
        return fail(error, STATUS_USAGE, "'%s' is already given one", name);
    enum { MOST_NAMES = 1024 };
    if (names->count == MOST_NAMES)
        return fail(error, STATUS_USAGE, "the limit is %d of these", MOST_NAMES);
    text_list_add(value->arena, names, name);
    *rest = *value;
    rest->text = equals + 1;
    rest->form = strchr(value->form, '=') + 1;
    return true;
}

bool parse_texture_start(const OptionValue *value, void *field, Error *error)
{
    TextureTimings *timings = field;
    int count = timings->started.count;
    Rational *start = arena_append(value->arena, timings->starts, count);
    OptionValue time;
    if (!take_name(value, &timings->started, &time, error))
        return false;
    const bool is_early = *time.text == '-';
    time.text += is_early;
    if (!parse_time(&time, start, error))
        return false;
    start->num *= is_early ? -1 : 1;
    return true;
}

bool parse_texture_end(const OptionValue *value, void *field, Error *error)
{
    TextureTimings *timings = field;
    int count = timings->ended.count;
    TextureEnd *end = arena_append(value->arena, timings->ends, count);
    OptionValue choice;
    return take_name(value, &timings->ended, &choice, error) && parse_choice(&choice, end, error);
}

bool parse_rate(const OptionValue *value, void *field, Error *error)
{
    // FFmpeg takes a rate for an expression, whose functions can loop or read the clock.
    AVRational rate;
    if (strchr(value->text, '(') || av_parse_video_rate(&rate, value->text) < 0 ||
        av_q2d(rate) > HIGHEST_RATE)
        return fail(error, STATUS_USAGE,
                    "expected frames a second, up to %d, such as 25, 29.97 or 30000/1001",
                    HIGHEST_RATE);
    *(Rational *)field = rational(rate.num, rate.den);
    return true;
}
