// Words on the picture. Planning draws every glyph that may ever show; a frame only sets them out.
#include <math.h>
#include <stdlib.h>

#include "base/scalar.h"
#include "base/source_file.h"
#include "filters/text/fields.h"
#include "filters/text/typeface.h"
#include "ops/anchor.h"
#include "pass/span.h"

typedef enum { UNDATED_ERROR, UNDATED_OMIT } Undated;

typedef struct {
    const char *text;
    float size, scale;
    Anchor anchor;
    float margin;
    Vec2 offset;
    Color color;
    float outline;
    Color outline_color;
    float shadow;
    Color shadow_color;
    float opacity;
    const FileContent *font;
    const char *date;
    Undated undated;
} Params;

enum { SMALLEST = 4, LARGEST = 1024, MOST_GLYPH_BYTES = 256 << 20 };

static const Param params[] = {
    {PARAM(Params, text), "{timecode}", "What to write; quote it if it holds ':', ',' or '='",
     .has_fields = true},
    {PARAM(Params, size), "auto",
     "The font's size in pixels; auto is a fifteenth of the picture, or less if the text is long",
     RANGE(SMALLEST, LARGEST), .automatic = true},
    {PARAM(Params, scale), "1", "Multiplies the size, so that it can suit pictures of any size",
     RANGE(0.1f, 10)},
    {PARAM(Params, anchor), "bottom-left", "Where it goes, and how its lines are aligned",
     ANCHOR_CHOICES},
    {PARAM(Params, margin), "auto",
     "Its distance from the edges that it is anchored to, in pixels; auto is a twentieth of the "
     "picture",
     RANGE(0, MAX_TEXTURE_SIDE), .automatic = true},
    {PARAM(Params, offset), "0/0", "Moves it right and down, in pixels", OFFSET_RANGE},
    {PARAM(Params, color), "white", "The colour of the letters"},
    {PARAM(Params, outline), "auto",
     "The width of a border round them, in pixels; auto is a twentieth of the size", RANGE(0, 128),
     .automatic = true},
    {PARAM(Params, outline_color), "black", "The border's colour"},
    {PARAM(Params, shadow), "0",
     "How far a shadow falls to the right and down, in pixels; auto is a tenth of the size",
     RANGE(-256, 256), .automatic = true},
    {PARAM(Params, shadow_color), "0/0/0/0.6", "The shadow's colour"},
    {PARAM(Params, opacity), "1", "How solid it all is", RANGE(0, 1)},
    {PARAM(Params, font), "auto", "A TrueType or OpenType font; auto is a video recorder's",
     .automatic = true},
    {PARAM(Params, date), "auto",
     "When the clip began, such as 1994-07-04 18:30, or words to show instead; auto is the file's "
     "capture date",
     .automatic = true},
    {PARAM(Params, undated), "error", "What {date} does if there is no date",
     CHOICES("error", "omit")},
};

typedef struct {
    uint32_t code; // first, to be searched by
    int advance;
    Coverage ink, outlined;
} Glyph;

typedef struct {
    const Glyph *glyph;
    int x, y; // of the pen
} SetGlyph;

typedef struct {
    const Params *params;
    Caption caption;
    const Typeface *face;
    Glyph *glyphs; // in order of code
    int glyph_count;
    int margin, outline, shadow;
    // For the frame in hand:
    uint32_t *characters;
    SetGlyph *set;
    int set_count;
    int top, bottom; // of all that is drawn
} Lettering;

// ---- Setting out

static int compare_glyphs(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static int whole_pixels(int64_t subpixels)
{
    return (int)((subpixels + SUBPIXELS / 2) / SUBPIXELS);
}

// Sets each line about x = 0, as the anchor aligns it, and gives the size of them all.
static Size set_lines(Lettering *text, double time, int64_t frame, double frame_seconds)
{
    const Typeface *face = text->face;
    const uint32_t *codes = text->characters;
    const int count = caption_at(&text->caption, time, frame, frame_seconds, text->characters);
    Size block = {0};
    text->set_count = 0;
    for (int i = 0; i <= count; i++, block.height += face->line_height) {
        const int first = text->set_count;
        int64_t pen = 0;
        for (; i < count && codes[i] != LINE_BREAK; i++) {
            const Glyph *glyph =
                bsearch(&codes[i], text->glyphs, text->glyph_count, sizeof *glyph, compare_glyphs);
            if (face->kerning && text->set_count > first)
                pen += face->kerning(face, codes[i - 1], codes[i]);
            text->set[text->set_count++] =
                (SetGlyph){glyph, whole_pixels(pen), block.height + face->ascent};
            pen += glyph->advance;
        }
        for (int k = first; k < text->set_count; k++)
            text->set[k].x -= whole_pixels(pen) * ((int)text->params->anchor % 3) / 2;
        block.width = int_max(block.width, whole_pixels(pen));
    }
    return block;
}

static void begin_frame(void *state, const Pass *pass)
{
    Lettering *text = state;
    const Params *p = text->params;
    const Size block = set_lines(text, pass->time, pass->frame, pass->frame_seconds);
    const Corner corner = anchor_corner(p->anchor, pass->out.size, block, text->margin, p->offset);
    text->top = INT32_MAX;
    text->bottom = 0;
    FOR_EACH (SetGlyph, set, text->set, text->set_count) {
        set->x += corner.x + block.width * ((int)p->anchor % 3) / 2;
        set->y += corner.y;
        const Coverage *shape = &set->glyph->outlined;
        text->top = int_min(text->top, set->y + shape->top - abs(text->shadow));
        text->bottom =
            int_max(text->bottom, set->y + shape->top + shape->size.height + abs(text->shadow));
    }
}

// ---- Drawing

// In short vectors, as a glyph is narrower than the widest.
INLINE void keep_greater(uint8_t *restrict to, const uint8_t *restrict from, int count)
{
#pragma omp simd simdlen(16)
    for (int i = 0; i < count; i++)
        to[i] = to[i] > from[i] ? to[i] : from[i];
}

// Where glyphs overlap, the greater coverage counts. Says whether the shape meets the span.
INLINE bool stamp(uint8_t row[SPAN_PIXELS], const Span *span, const Coverage *shape, int x, int y)
{
    const int line = span->y - y - shape->top, left = x + shape->left - span->x;
    const int from = int_max(left, 0), to = int_min(left + shape->size.width, SPAN_PIXELS);
    if (line < 0 || line >= shape->size.height || from >= to)
        return false;
    keep_greater(row + from, shape->levels + line * shape->size.width + from - left, to - from);
    return true;
}

// `under` is weighed by alpha, and so is the result.
INLINE Rgba paint(Rgba under, Color color, const uint8_t *coverage)
{
    const vfloat share = to_float(load_bytes(coverage)) / 255.0f * color.a;
    return rgba_mix(under, rgba_splat((Color){color.r, color.g, color.b, 1}), share);
}

typedef struct {
    const Params *params;
    int left;
    uint8_t shadow[SPAN_PIXELS], outline[SPAN_PIXELS], ink[SPAN_PIXELS];
} InkedSpan;

INLINE Rgba lettered(Fragment at)
{
    const InkedSpan *inked = at.pass->state;
    const Params *p = inked->params;
    const int i = at.x - inked->left;
    Rgba layer = paint((Rgba){0}, p->shadow_color, inked->shadow + i);
    layer = paint(layer, p->outline_color, inked->outline + i);
    layer = unpremultiply(paint(layer, p->color, inked->ink + i));
    layer.a *= p->opacity;
    return rgba_select(layer.a > 0.0f, lay_over(at.color, layer, at.pass->out.opaque), at.color);
}

static void shade(const Pass *pass, Span *span)
{
    const Lettering *text = pass->state;
    const bool within = span->y >= text->top && span->y < text->bottom;
    if (!within && pass->in[0].format == pass->out.format)
        return;
    InkedSpan inked = {.params = text->params, .left = span->x};
    bool met = false;
    for (const SetGlyph *set = text->set; within && set < text->set + text->set_count; set++) {
        const Glyph *glyph = set->glyph;
        met |= stamp(inked.ink, span, &glyph->ink, set->x, set->y);
        if (text->outline)
            met |= stamp(inked.outline, span, &glyph->outlined, set->x, set->y);
        if (text->shadow)
            met |= stamp(inked.shadow, span, &glyph->outlined, set->x + text->shadow,
                         set->y + text->shadow);
    }
    if (!met && pass->in[0].format == pass->out.format)
        return;
    Pass with_ink = *pass;
    with_ink.state = &inked;
    shade_span(&with_ink, span, lettered);
}

// ---- Planning

// The shape, grown by a square or a disc. `wide` is it grown only across, by more and more, and is
// laid in at each height where the disc has that width.
static Coverage grow(Arena *arena, Coverage ink, int radius, bool square)
{
    if (!radius)
        return ink;
    const Size size = {ink.size.width + 2 * radius, ink.size.height + 2 * radius};
    uint8_t *grown = arena_allocate(arena, size.width, size.height);
    uint8_t *wide = allocate(size.width, ink.size.height + 1);
    for (int across = 0, down = radius; down >= 0; across++) {
        for (int y = 0; y < ink.size.height; y++)
            for (int side = -1; side <= 1; side += 2)
                keep_greater(wide + y * size.width + radius + side * across,
                             ink.levels + y * ink.size.width, ink.size.width);
        const int next = across + 1;
        for (; down >= 0 &&
               (across == radius || (!square && next * next + down * down > radius * (radius + 1)));
             down--)
            for (int side = -1; side <= 1; side += 2)
                keep_greater(grown + (radius + side * down) * size.width, wide,
                             size.width * ink.size.height);
    }
    deallocate(wide);
    return (Coverage){ink.left - radius, ink.top - radius, size, grown};
}

static bool refuse_character(const Params *p, uint32_t code, Error *error)
{
    char utf8[5] = "", shown[sizeof utf8 + 4] = "";
    const int length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (int i = 0; i < length; i++) {
        const uint32_t bits = code >> 6 * (length - 1 - i);
        utf8[i] = (char)(i ? 0x80 | (bits & 0x3f) : length > 1 ? 0xff00 >> length | bits : bits);
    }
    if (code >= 0xa0 || (code >= ' ' && code < 0x7f))
        snprintf(shown, sizeof shown, "'%s', ", utf8);
    if (code == 0xfffd)
        return fail(error, STATUS_USAGE, "the text, or the name in it, is not in UTF-8");
    return fail(error, STATUS_USAGE, "%s has no %sU+%04X; give font=FILE for one that has",
                p->font ? p->font->path : "the built-in font", shown, code);
}

// Takes up the font at a size, and measures its glyphs.
static bool choose_face(Arena *arena, Lettering *text, double size, Error *error)
{
    const Params *p = text->params;
    text->face =
        p->font ? typeface_from_file(arena, p->font, size, error) : typeface_recorder(arena, size);
    for (int i = 0; text->face && i < text->glyph_count; i++) {
        Glyph *glyph = &text->glyphs[i];
        glyph->advance = text->face->advance(text->face, glyph->code);
        if (glyph->advance < 0)
            return refuse_character(p, glyph->code, error);
    }
    return text->face;
}

// In tens, at which the built-in font's dots are whole pixels.
static bool find_size(Arena *arena, Lettering *text, Size picture, double *size, Error *error)
{
    const Params *p = text->params;
    const double usual = int_min(picture.width, picture.height) / 15.0 * p->scale;
    *size = p->size ? p->size * p->scale : 10 * fmax(round(usual / 10), 1);
    *size = fmin(fmax(*size, SMALLEST), LARGEST);
    if (!choose_face(arena, text, *size, error))
        return false;
    const Size block = set_lines(text, 0, 0, 1.0 / 30);
    const double room = fmin((picture.width - 2.0 * text->margin) / int_max(block.width, 1),
                             (picture.height - 2.0 * text->margin) / block.height);
    if (p->size || room >= 1)
        return true;
    *size = 10 * fmax(floor(*size * room / 10), 1);
    return choose_face(arena, text, *size, error);
}

static int pixels_or(float given, double automatic)
{
    return (int)round(isnan(given) ? automatic : given);
}

static bool prepare(Arena *arena, Lettering *text, const FilterCall *call, Error *error)
{
    const Params *p = text->params = call->params;
    const CaptionFacts facts = {call->origin.name, p->date ? p->date : call->origin.date,
                                p->date != NULL, p->undated == UNDATED_OMIT};
    if (!caption_parse(arena, p->text, facts, &text->caption, error))
        return false;
    text->characters = arena_allocate(arena, text->caption.most_characters, sizeof(uint32_t));
    text->set = arena_allocate(arena, text->caption.most_characters, sizeof(SetGlyph));
    const uint32_t *codes = caption_alphabet(arena, &text->caption, &text->glyph_count);
    text->glyphs = arena_allocate(arena, text->glyph_count, sizeof(Glyph));
    for (int i = 0; i < text->glyph_count; i++)
        text->glyphs[i].code = codes[i];

    double size;
    text->margin = pixels_or(p->margin, int_min(call->size.width, call->size.height) / 20.0);
    if (!find_size(arena, text, call->size, &size, error))
        return false;
    text->outline = pixels_or(p->outline, fmax(size / 20, 1));
    text->shadow = pixels_or(p->shadow, fmax(size / 10, 1));
    size_t bytes = 0;
    FOR_EACH (Glyph, glyph, text->glyphs, text->glyph_count) {
        if (!text->face->draw(text->face, arena, glyph->code, &glyph->ink, error))
            return false;
        glyph->outlined = grow(arena, glyph->ink, text->outline, text->face->is_blocky);
        bytes += (size_t)glyph->outlined.size.width * glyph->outlined.size.height;
        if (bytes > MOST_GLYPH_BYTES)
            return fail(error, STATUS_USAGE, "too many different characters for a size of %g",
                        size);
    }
    return true;
}

static TextureRef plan(const FilterCall *call)
{
    Lettering *text = plan_state(call, 1, sizeof *text);
    Error error;
    if (!prepare(plan_arena(call), text, call, &error))
        return plan_fail(call, "%s", error.message);
    return plan_pass(call, (PassSpec){.shade = shade,
                                      .begin_frame = begin_frame,
                                      .state = text,
                                      .inputs = {call->input},
                                      .format = call->format,
                                      .alpha = ALPHA_KEPT});
}

FILTER(text) = {
    .name = "text",
    .summary = "Write a caption, a timecode or a date on the picture",
    .details =
        "The fields are {time} from the start of the file; {timecode}, which drops frames at 29.97 "
        "and 59.94 a second; {frame}, from 0; {name}, the input's, less folder and extension; "
        "{date}; and {n} for a new line. {{ and }} are braces. The date runs on with the clip, and "
        "reads as the file has it, which for most video is UTC. {date} and {time} take a format, "
        "as in {date %b. %e %Y}: %H, %M, %S, %L for milliseconds, %k for hours with no zero, and "
        "for a date also %Y, %y, %m, %b, %d, %e, %I, %l and %p, as in strftime. Nothing in a "
        "file's name or tags is expanded. The built-in font has Latin-1, curly quotes, dashes, the "
        "euro, and the signs for play, rewind, pause, stop, record and eject; it is sharpest at "
        "sizes in twenties. A character that the font lacks is an error. Letters run from left to "
        "right, and are not joined.",
    .example = "text=PLAY{n}{timecode}:scale=2",
    PARAMS(Params, params),
    .plan = plan,
};
