// Sorting a palette, and learning one: the census is cut into boxes, always where that removes the
// most error, and k-means then settles their centres.
#include "retrofx/palette.h"

#include <stdlib.h>

#include "base/census.h"
#include "base/memory.h"
#include "retrofx/scalar.h"

enum { SETTLING_ROUNDS = 8 };

// A missing hue, such as that of skin, shows more than a missing step of grey.
#define CHROMA_WEIGHT 2.0

static int compare_by_luma(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return texel_luma(x) != texel_luma(y) ? texel_luma(x) - texel_luma(y) : (x > y) - (x < y);
}

Palette palette_by_luma(const Palette *palette)
{
    Palette sorted = *palette;
    qsort(sorted.colors, sorted.count, sizeof *sorted.colors, compare_by_luma);
    sorted.count = 1;
    for (int i = 1; i < palette->count; i++)
        if (sorted.colors[i] != sorted.colors[sorted.count - 1])
            sorted.colors[sorted.count++] = sorted.colors[i];
    return sorted;
}

typedef struct {
    const CensusEntry *entry;
    Ycc place;
    int cluster;
} Sample;

typedef struct {
    CensusEntry total;
    Ycc centre;
    double spread[3]; // the squared error along each axis
} Cluster;

typedef struct {
    Sample samples[MAX_CENSUS_COLORS];
    int sample_count;
    Cluster clusters[MAX_PALETTE_COLORS];
    int cluster_count;
} Learner;

static Ycc mean_place(const CensusEntry *entry)
{
    double weight = (double)entry->weight;
    Ycc place =
        ycc_from_levels(entry->sum[0] / weight, entry->sum[1] / weight, entry->sum[2] / weight);
    return (Ycc){{place.at[0], CHROMA_WEIGHT * place.at[1], CHROMA_WEIGHT * place.at[2]}};
}

static uint32_t mean_texel(const CensusEntry *entry)
{
    uint64_t weight = entry->weight, half = weight / 2;
    return opaque_texel((entry->sum[0] + half) / weight, (entry->sum[1] + half) / weight,
                        (entry->sum[2] + half) / weight);
}

// A cluster that has lost all its samples stays where it was.
static void measure_clusters(Learner *learner)
{
    const Sample *end = learner->samples + learner->sample_count;
    for (int i = 0; i < learner->cluster_count; i++)
        learner->clusters[i] = (Cluster){.centre = learner->clusters[i].centre};
    for (const Sample *sample = learner->samples; sample < end; sample++)
        census_entry_add(&learner->clusters[sample->cluster].total, sample->entry);
    for (int i = 0; i < learner->cluster_count; i++)
        if (learner->clusters[i].total.weight)
            learner->clusters[i].centre = mean_place(&learner->clusters[i].total);
    for (const Sample *sample = learner->samples; sample < end; sample++) {
        Cluster *cluster = &learner->clusters[sample->cluster];
        for (int axis = 0; axis < 3; axis++) {
            double error = sample->place.at[axis] - cluster->centre.at[axis];
            cluster->spread[axis] += (double)sample->entry->weight * error * error;
        }
    }
}

static void split_widest(Learner *learner)
{
    int widest = 0, along = 0;
    for (int i = 0; i < learner->cluster_count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (learner->clusters[i].spread[axis] > learner->clusters[widest].spread[along]) {
                widest = i;
                along = axis;
            }
    for (int i = 0; i < learner->sample_count; i++) {
        Sample *sample = &learner->samples[i];
        if (sample->cluster == widest &&
            sample->place.at[along] > learner->clusters[widest].centre.at[along])
            sample->cluster = learner->cluster_count;
    }
    learner->cluster_count++;
}

static void join_nearest(const Learner *learner, Sample *sample)
{
    double least = ycc_distance_squared(sample->place, learner->clusters[sample->cluster].centre);
    for (int i = 0; i < learner->cluster_count; i++) {
        double distance = ycc_distance_squared(sample->place, learner->clusters[i].centre);
        if (distance < least) {
            least = distance;
            sample->cluster = i;
        }
    }
}

// Moves the darkest cluster (`sign` -1) or the lightest (1) to the mean of what lies beyond it.
static void reach_out(Learner *learner, int sign)
{
    Cluster *last = &learner->clusters[0];
    for (int i = 0; i < learner->cluster_count; i++)
        if (sign * learner->clusters[i].centre.at[0] > sign * last->centre.at[0])
            last = &learner->clusters[i];
    CensusEntry beyond = {0};
    for (int i = 0; i < learner->sample_count; i++)
        if (sign * learner->samples[i].place.at[0] >= sign * last->centre.at[0])
            census_entry_add(&beyond, learner->samples[i].entry);
    if (beyond.weight)
        last->total = beyond;
}

static void find_clusters(Learner *learner, int count, bool for_dither)
{
    learner->cluster_count = 1;
    for (measure_clusters(learner); learner->cluster_count < count; measure_clusters(learner))
        split_widest(learner);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        for (int i = 0; i < learner->sample_count; i++)
            join_nearest(learner, &learner->samples[i]);
        measure_clusters(learner);
    }
    if (for_dither) {
        reach_out(learner, -1);
        reach_out(learner, 1);
    }
}

Palette palette_learn(const ColorCensus *census, int count, bool for_dither)
{
    if (!census->count)
        return (Palette){.count = 1, .colors = {opaque_texel(0, 0, 0)}};
    Learner *learner = allocate(1, sizeof *learner);
    for (int i = 0; i < COUNT_OF(census->slots); i++)
        if (census->slots[i].weight)
            learner->samples[learner->sample_count++] =
                (Sample){.entry = &census->slots[i], .place = mean_place(&census->slots[i])};
    Palette palette = {0};
    if (census->count <= count)
        for (int i = 0; i < learner->sample_count; i++)
            palette.colors[palette.count++] = mean_texel(learner->samples[i].entry);
    else
        find_clusters(learner, count, for_dither);
    for (int i = 0; i < learner->cluster_count; i++)
        if (learner->clusters[i].total.weight)
            palette.colors[palette.count++] = mean_texel(&learner->clusters[i].total);
    free(learner);
    return palette;
}
