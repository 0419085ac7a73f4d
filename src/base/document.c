#include "base/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/scalar.h"
#include "base/text.h"
#include "base/yaml_traps.h"

enum { MAX_ELEMENTS = 20000, MAX_KEYS = 2048, MAX_HEIGHT = 128, MAX_EXPANDED_BYTES = 8 << 20 };

typedef struct {
    const char *name;
    const Element *element;
    size_t bytes;
} AliasTarget;

typedef struct {
    Arena *arena;
    const char *file;
    const char *source; // as libyaml sees it
    int *tabs;          // for each line, how many in its indent became two spaces
    int line_count;
    size_t sound_lines; // from the first, in which nothing is to be blamed
    yaml_parser_t parser;
    yaml_event_t event;
    AliasTarget *anchors;
    int anchor_count, elements;
    size_t bytes; // of text so far, with aliases expanded
    bool is_foreign;
    Error *error;
} Loader;

enum { ESCAPE_LENGTH = sizeof "\\u0000" - 1, SURROGATE_BITS = 10 };

// What a \u escape holds above `first`, if it is one of the surrogates from there; or else -1.
static int read_surrogate(const char *escape, int first)
{
    char digits[5] = "";
    memcpy(digits, escape + 2, 4);
    const long value = strtol(digits, NULL, 16) - first;
    return memcmp(escape, "\\u", 2) == 0 && value >= 0 && value < 1 << SURROGATE_BITS ? (int)value
                                                                                      : -1;
}

// JSON escapes an emoji as two surrogates, which YAML forbids. Zero if `text` starts otherwise.
static int read_surrogate_pair(const char *text)
{
    if (*text != '\\' || strnlen(text, 2 * (size_t)ESCAPE_LENGTH) < 2 * (size_t)ESCAPE_LENGTH)
        return 0;
    const int high = read_surrogate(text, 0xd800),
              low = read_surrogate(text + ESCAPE_LENGTH, 0xdc00);
    return high < 0 || low < 0 ? 0 : 0x10000 + (high << SURROGATE_BITS) + low;
}

// Editors indent with tabs, and YAML forbids them there. Two spaces line up under a list's "- ".
// Text from the web has unbreakable spaces, which YAML would take for letters.
static void respell_as_yaml(Loader *loader, const char *text)
{
    char *source = arena_allocate(loader->arena, 2 * strlen(text) + 1, 1), *out = source;
    loader->source = source;
    int *tabs = arena_append(loader->arena, loader->tabs, loader->line_count);
    bool in_indent = true, in_gap = true;
    while (*text) {
        const int blank = text_blank_length(text), character = read_surrogate_pair(text);
        const bool is_bullet = in_indent && *text == '-' && text_blank_length(text + 1);
        if (character) {
            out += sprintf(out, "\\U%08x", character);
        } else if (in_indent && *text == '\t' && (out == source || out[-1] != '-')) {
            out = stpcpy(out, "  ");
            ++*tabs;
        } else if (blank && (in_indent || (blank > 1 && in_gap))) {
            out = stpcpy(out, text_is_invisible(text) ? "" : " ");
        } else {
            out = mempcpy(out, text, blank ? blank : 1);
        }
        in_indent = *text == '\n' || is_bullet || (in_indent && blank);
        in_gap = *text == ':' || *text == ',' || (in_gap && blank);
        if (*text == '\n')
            tabs = arena_append(loader->arena, loader->tabs, loader->line_count);
        text += character ? 2 * ESCAPE_LENGTH : blank ? blank : 1;
    }
}

// One character of a text in quotes, as YAML will take it. Returns how many bytes that was.
static int respell_character(const char *text, char **out)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const int pair = read_surrogate_pair(text);
    const bool is_escape =
        strncmp(text, "\\u", 2) == 0 && strnlen(text, ESCAPE_LENGTH) == ESCAPE_LENGTH;
    if (pair) {
        *out += sprintf(*out, "\\U%08x", pair);
        return 2 * ESCAPE_LENGTH;
    }
    // What YAML forbids, or takes for the end of a line.
    const int odd =
        is_escape && (read_surrogate(text, 0xd800) >= 0 || read_surrogate(text, 0xdc00) >= 0 ||
                      strncmp(text + 2, "0000", 4) == 0)
            ? ESCAPE_LENGTH
        : (*bytes < ' ' && *text != '\n') || *bytes == 0x7f ? 1
        : *bytes == 0xc2 && bytes[1] < 0xa0                 ? 2
        : strncmp(text, "\u2028", 3) == 0 || strncmp(text, "\u2029", 3) == 0 ||
                strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0
            ? 3
            : 0;
    const int length = odd ? odd : *text == '\\' && text[1] ? 2 : 1;
    *out = odd ? stpcpy(*out, " ") : mempcpy(*out, text, length);
    return length;
}

static const char *respell_json(Arena *arena, const char *text)
{
    char *source = arena_allocate(arena, strlen(text) + 1, 1), *out = source;
    for (bool in_quotes = false; *text;) {
        in_quotes ^= *text == '"';
        const int blank = text_blank_length(text);
        if (in_quotes) {
            text += respell_character(text, &out);
        } else if (strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\n");
        } else {
            *out++ = blank ? ' ' : *text;
            text += blank ? blank : 1;
        }
    }
    return source;
}

static Location locate(const Loader *loader, size_t line, size_t column)
{
    int tabs = line < (size_t)loader->line_count ? loader->tabs[line] : 0;
    return (Location){loader->file, NULL, (int)line + 1, int_max((int)column - tabs, 0) + 1};
}

// Fails, and is true, if there is a trap up to that line.
static bool blame_trap(Loader *loader, size_t last_line)
{
    const Trap trap = yaml_find_trap(loader->source, loader->sound_lines, last_line);
    return trap.cause &&
           !fail_at(loader->error, locate(loader, trap.line, trap.column), "%s", trap.cause);
}

static bool advance(Loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    if (!parser->problem)
        out_of_memory();
    const char *problem = parser->problem;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0, column = 0;
        for (size_t i = 0; i < parser->problem_offset; i++) {
            line += loader->source[i] == '\n';
            column = loader->source[i] == '\n' ? 0 : column + 1;
        }
        return fail_at(loader->error, locate(loader, line, column),
                       "%s; save the script as plain text", problem);
    }
    if (blame_trap(loader, parser->problem_mark.line))
        return false;
    return fail_at(loader->error,
                   locate(loader, parser->problem_mark.line, parser->problem_mark.column), "%s%s",
                   problem, yaml_explain(loader->arena, loader->source, parser));
}

const Element *element_get(const Element *map, const char *key)
{
    for (int i = 0; map && map->kind == ELEMENT_MAP && i + 1 < map->count; i += 2)
        if (strcmp(map->items[i]->text, key) == 0)
            return map->items[i + 1];
    return NULL;
}

const char *element_text(const Element *map, const char *key, const char *usual)
{
    const Element *value = element_get(map, key);
    return value && value->kind == ELEMENT_TEXT &&
                   (value->quoted || strcmp(value->text, "null") != 0)
               ? value->text
               : usual;
}

const Element *element_list(const Element *map, const char *key)
{
    static const Element empty = {.kind = ELEMENT_LIST};
    const Element *value = element_get(map, key);
    return value && value->kind == ELEMENT_LIST ? value : &empty;
}

static bool is_blank(const Element *element)
{
    return element->kind == ELEMENT_TEXT && !element->quoted && !*element->text;
}

// It may have a size's unit.
static bool is_integer(const Element *element)
{
    return element->kind == ELEMENT_TEXT && !element->quoted && *element->text &&
           !element->text[strspn(element->text, "+-0123456789x%")];
}

static void add_item(Loader *loader, Element *parent, const Element *item)
{
    *arena_append(loader->arena, parent->items, parent->count) = item;
    parent->weight += item->weight;
    parent->height = int_max(parent->height, item->height + 1);
}

static bool add_entry(Loader *loader, Element *map, const Element *key, const Element *value)
{
    if (key->kind != ELEMENT_TEXT)
        return fail_at(loader->error, key->at, "a key must be a name");
    const char *colon = key->quoted ? NULL : strchr(key->text, ':');
    if (is_blank(value) && colon)
        return fail_at(loader->error, key->at, "put a space after the colon: '%.*s: %.40s'",
                       (int)(colon - key->text), key->text, colon + 1);
    const Element *before = map->count ? map->items[map->count - 1] : NULL;
    if (is_blank(value) && before && is_integer(before) && is_integer(key))
        return fail_at(loader->error, before->at,
                       "'%.40s,%.40s' has a decimal comma; write %.40s.%.40s", before->text,
                       key->text, before->text, key->text);
    if (is_blank(value))
        return fail_at(loader->error, key->at, "%.40s: %s", key->text, EMPTY_VALUE_ADVICE);
    if (map->count == 2 * MAX_KEYS)
        return fail_at(loader->error, key->at, "a map is limited to %d keys", MAX_KEYS);
    for (int i = 0; loader->is_foreign && i < map->count; i += 2)
        if (strcmp(map->items[i]->text, key->text) == 0) {
            map->items[i + 1] = value;
            return true;
        }
    if (!loader->is_foreign && element_get(map, key->text))
        return fail_at(loader->error, key->at, "'%.40s' is given twice", key->text);
    add_item(loader, map, key);
    add_item(loader, map, value);
    return true;
}

// YAML's "<<: *anchor" supplies the keys that a map lacks.
static bool merge(Loader *loader, Element *map, const Element *defaults)
{
    if (defaults->kind != ELEMENT_MAP)
        return fail_at(loader->error, map->at, "'<<' needs one map to merge");
    for (int i = 0; i + 1 < defaults->count; i += 2)
        if (!element_get(map, defaults->items[i]->text) &&
            !add_entry(loader, map, defaults->items[i], defaults->items[i + 1]))
            return false;
    return true;
}

static bool load_element(Loader *loader, int depth, const Element **loaded);

static bool load_items(Loader *loader, Element *parent, int depth)
{
    const Element *defaults = NULL;
    while (advance(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT ||
            loader->event.type == YAML_MAPPING_END_EVENT)
            return !defaults || merge(loader, parent, defaults);
        const Element *item, *value;
        if (!load_element(loader, depth + 1, &item))
            return false;
        if (parent->kind == ELEMENT_LIST) {
            add_item(loader, parent, item);
            continue;
        }
        if (!advance(loader) || !load_element(loader, depth + 1, &value))
            return false;
        if (item->kind == ELEMENT_TEXT && strcmp(item->text, "<<") == 0 && !defaults)
            defaults = value;
        else if (!add_entry(loader, parent, item, value))
            return false;
    }
    return false;
}

static bool load_text(Loader *loader, Element *element)
{
    const char *text = (const char *)loader->event.data.scalar.value;
    element->text = arena_format(loader->arena, "%s", text);
    element->quoted = loader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    element->is_block = loader->event.data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    loader->bytes += loader->event.data.scalar.length;
    if (strlen(text) < loader->event.data.scalar.length)
        return fail_at(loader->error, element->at, "the text holds '\\0'; %s", BACKSLASH_ADVICE);
    // A shader has comments of its own.
    const yaml_mark_t end = loader->event.end_mark;
    if (element->quoted && end.line > loader->event.start_mark.line)
        loader->sound_lines = end.line + (end.column > 0);
    const char *cause = element->quoted ? NULL : yaml_stray_comment(text);
    if (cause && !blame_trap(loader, end.line))
        return fail_at(loader->error, element->at, "%s", cause);
    return !cause;
}

static bool count_elements(Loader *loader, Location at, int weight, int height)
{
    loader->elements += weight;
    if (height > MAX_HEIGHT)
        return fail_at(loader->error, at, "the script is nested too deeply");
    if (loader->elements > MAX_ELEMENTS || loader->bytes > MAX_EXPANDED_BYTES)
        return fail_at(loader->error, at,
                       "the file is too large; the limit is %d keys and values%s", MAX_ELEMENTS,
                       loader->is_foreign ? "" : ", counting what its aliases repeat");
    return true;
}

static bool load_alias(Loader *loader, Location at, int depth, const Element **loaded)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    for (int i = loader->anchor_count - 1; i >= 0; i--)
        if (strcmp(loader->anchors[i].name, name) == 0) {
            *loaded = loader->anchors[i].element;
            loader->bytes += loader->anchors[i].bytes;
            return count_elements(loader, at, (*loaded)->weight, depth + (*loaded)->height);
        }
    return fail_at(loader->error, at, "the alias *%.40s has no anchor that ends before it", name);
}

static bool load_element(Loader *loader, int depth, const Element **loaded)
{
    const yaml_event_t *event = &loader->event;
    Location at = locate(loader, event->start_mark.line, event->start_mark.column);
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(loader, at, depth, loaded);
    if (!count_elements(loader, at, 1, depth))
        return false;

    Element *element = arena_allocate(loader->arena, 1, sizeof *element);
    *element = (Element){.kind = ELEMENT_TEXT, .at = at, .weight = 1};
    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        element->kind = ELEMENT_LIST;
        anchor = event->data.sequence_start.anchor;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        element->kind = ELEMENT_MAP;
        anchor = event->data.mapping_start.anchor;
    }
    const char *name = anchor ? arena_format(loader->arena, "%s", (const char *)anchor) : NULL;
    size_t bytes_before = loader->bytes;
    if (!(element->kind == ELEMENT_TEXT ? load_text(loader, element)
                                        : load_items(loader, element, depth)))
        return false;
    if (name)
        *arena_append(loader->arena, loader->anchors, loader->anchor_count) =
            (AliasTarget){name, element, loader->bytes - bytes_before};
    *loaded = element;
    return true;
}

// Steps over the end of the stream's start or of a document, to whatever follows.
static bool advance_twice(Loader *loader)
{
    bool stepped = advance(loader);
    return stepped && advance(loader);
}

static bool load_document(Loader *loader, const Element **root)
{
    if (!advance_twice(loader))
        return false;
    if (loader->event.type == YAML_STREAM_END_EVENT)
        return fail_at(loader->error, locate(loader, 0, 0), "the script is empty");
    if (!advance(loader) || !load_element(loader, 0, root) || !advance_twice(loader))
        return false;
    return loader->event.type == YAML_STREAM_END_EVENT ||
           fail_at(loader->error, locate(loader, loader->event.start_mark.line, 0),
                   "a script holds one document");
}

static void release_parser(void *resource)
{
    Loader *loader = resource;
    yaml_event_delete(&loader->event);
    yaml_parser_delete(&loader->parser);
}

static const Element *load_source(Loader start)
{
    Arena parsing = {0};
    Loader *loader = arena_allocate(&parsing, 1, sizeof *loader);
    *loader = start;
    arena_defer(&parsing, release_parser, loader);
    if (!yaml_parser_initialize(&loader->parser))
        out_of_memory();
    yaml_parser_set_input_string(&loader->parser, (const unsigned char *)loader->source,
                                 strlen(loader->source));
    const Element *root = NULL;
    bool loaded = load_document(loader, &root);
    arena_release(&parsing);
    return loaded ? root : NULL;
}

const Element *document_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                              Error *error)
{
    const char *text = text_decode(arena, file, bytes, size, error);
    if (!text)
        return NULL;
    Loader loader = {.arena = arena, .file = file, .error = error};
    respell_as_yaml(&loader, text);
    return load_source(loader);
}

const Element *document_parse_json(Arena *arena, const char *file, const char *text, Error *error)
{
    return load_source((Loader){.arena = arena,
                                .file = file,
                                .source = respell_json(arena, text),
                                .is_foreign = true,
                                .error = error});
}
