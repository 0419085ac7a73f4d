// Loads from scattered places. They are plain loads merged in registers: gather instructions are
// no faster on AMD's CPUs, and several times slower on many of Intel's since the Downfall fix.
#pragma once

#include "retrofx/vec.h"

// clang-format off
#if LANES == 16
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), \
                     f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#define FRONT_LANES(f) f(0), f(1), f(4), f(5), f(8), f(9), f(12), f(13)
#define BACK_LANES(f) f(2), f(3), f(6), f(7), f(10), f(11), f(14), f(15)
#define PAIR_FIRSTS 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30
#define PAIR_SECONDS 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define FRONT_LANES(f) f(0), f(1), f(4), f(5)
#define BACK_LANES(f) f(2), f(3), f(6), f(7)
#define PAIR_FIRSTS 0, 2, 8, 10, 4, 6, 12, 14
#define PAIR_SECONDS 1, 3, 9, 11, 5, 7, 13, 15
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#define FRONT_LANES(f) f(0), f(1)
#define BACK_LANES(f) f(2), f(3)
#define PAIR_FIRSTS 0, 2, 4, 6
#define PAIR_SECONDS 1, 3, 5, 7
#endif
// clang-format on

// The lanes of a vector as array indices. Reading them back from memory costs less than
// extracting each from the register.
typedef struct {
    _Alignas(vint) uint32_t at[LANES];
} Indices;

INLINE void store_indices(Indices *indices, vint v)
{
    store_bits(indices->at, (vuint)v);
    __asm__("" : "+m"(*indices));
}

INLINE float load_word(const void *table, uint32_t index)
{
    float word;
    memcpy(&word, (const char *)table + 4 * (size_t)index, sizeof word);
    return word;
}

INLINE double load_two_words(const void *table, uint32_t index)
{
    double words;
    memcpy(&words, (const char *)table + 4 * (size_t)index, sizeof words);
    return words;
}

// table[index] for a table of any four-byte type: cast the result. No index may be negative.
INLINE vfloat gather(const void *table, vint index)
{
    Indices indices;
    store_indices(&indices, index);
#define LOAD_LANE(lane) load_word(table, indices.at[lane])
    return (vfloat){EACH_LANE(LOAD_LANE)};
#undef LOAD_LANE
}

// The same, for a table of 256 floats.
INLINE vfloat look_up_level(const float *table, vint level)
{
#if LANES == 16
    return pick_of_256(table, level);
#else
    return gather(table, level);
#endif
}

enum { WINDOW = 2 * LANES };

// window[index % WINDOW], chosen in registers where the CPU can.
INLINE vuint pick_from_window(const uint32_t *window, vint index)
{
#if LANES == 16
    return (vuint)_mm512_permutex2var_epi32((__m512i)load_bits(window), (__m512i)index,
                                            (__m512i)load_bits(window + LANES));
#elif LANES == 8
    __m256 first = _mm256_permutevar8x32_ps((__m256)load_bits(window), (__m256i)index);
    __m256 second = _mm256_permutevar8x32_ps((__m256)load_bits(window + LANES), (__m256i)index);
    return (vuint)_mm256_blendv_ps(first, second, (__m256)((vuint)index << 28));
#else
    return (vuint)gather(window, index & (WINDOW - 1));
#endif
}

typedef struct {
    vuint left, right;
} Neighbours;

// table[index] and table[index + 1], with one load for both.
INLINE Neighbours gather_neighbours(const void *table, const Indices *indices)
{
    typedef double vdouble __attribute__((vector_size(4 * LANES)));
    // Loaded in an order that needs no shuffle across 128-bit blocks.
#define LOAD_LANE(lane) load_two_words(table, indices->at[lane])
    vfloat front = (vfloat)(vdouble){FRONT_LANES(LOAD_LANE)};
    vfloat back = (vfloat)(vdouble){BACK_LANES(LOAD_LANE)};
#undef LOAD_LANE
    return (Neighbours){(vuint)__builtin_shufflevector(front, back, PAIR_FIRSTS),
                        (vuint)__builtin_shufflevector(front, back, PAIR_SECONDS)};
}
