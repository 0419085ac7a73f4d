#include "job/spec.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpu_count.h"
#include "base/names.h"

JobSpec spec_defaults(void)
{
    return (JobSpec){.start = RATIONAL_ZERO,
                     .duration = RATIONAL_ZERO,
                     .rate = RATIONAL_ZERO,
                     .only = ONLY_UNSET,
                     .warm_up = -1,
                     .lookahead = {-1, 1},
                     .isa = cpu_best_isa()};
}

Compute spec_compute(const JobSpec *spec)
{
    return (Compute){.isa = spec->isa,
                     .threads = spec->threads ? spec->threads : cpu_default_threads(),
                     .dither = spec->dither == DITHER_BLUE,
                     .jit = spec->jit};
}

bool spec_discards_result(const JobSpec *spec)
{
    return spec->format && strcmp(spec->format, "null") == 0;
}

bool spec_asks_for_text(const JobSpec *spec)
{
    return spec->output && writer_takes_text(spec->format, spec->output);
}

bool spec_asks_for_clip(const JobSpec *spec)
{
    return spec->frames ? spec->frames > 1 : spec->duration.num > 0 || spec->audio;
}

bool spec_cuts_input(const JobSpec *spec)
{
    return spec->start.num || spec->duration.num || spec->frames;
}

const char *spec_layer_of(const JobSpec *spec, const char *texture)
{
    int index = named_files_find(&spec->layers, texture);
    return index < 0 ? NULL : spec->layers.files.items[index];
}

const char *texture_label_prefix(const char *name)
{
    return strcmp(name, "depth") == 0 || strcmp(name, "velocity") == 0 ? "-" : "-tex ";
}

int named_files_find(const NamedFiles *named, const char *name)
{
    return names_find(name, named->names.items, named->names.count);
}

void text_list_add(Arena *arena, TextList *list, const char *text)
{
    *arena_append(arena, list->items, list->count) = text;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_list_sort(TextList *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_texts);
}

bool sorted_list_has(const TextList *list, const char *text)
{
    return list->count && bsearch(&text, list->items, list->count, sizeof text, compare_texts);
}

bool is_standard_stream(const char *path)
{
    return path && strcmp(path, "-") == 0;
}
