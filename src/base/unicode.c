#include "base/unicode.h"

#include <limits.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

enum { REPLACEMENT = 0xfffd };

char *unicode_decode(Arena *arena, const char *bytes, size_t *size)
{
    const int32_t length = (int32_t)*size;
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *stated = ucnv_detectUnicodeSignature(bytes, length, &mark, &status);
    // It knows the marks of other encodings too, which are as likely a palette's first colour.
    if (!stated || (strncmp(stated, "UTF-16", 6) != 0 && strncmp(stated, "UTF-32", 6) != 0)) {
        mark = stated && strcmp(stated, "UTF-8") == 0 ? mark : 0;
        stated = "UTF-8";
    }
    char *text;
    // If it grows, the first try tells by how much.
    int32_t made = length;
    do {
        status = U_ZERO_ERROR;
        text = arena_allocate(arena, made + 1, 1);
        made = ucnv_convert("UTF-8", stated, text, made, bytes + mark, length - mark, &status);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(status))
        out_of_memory();
    *size = made;
    return text;
}

uint32_t *unicode_characters(Arena *arena, const char *text, int *count)
{
    enum { MOST_GROWTH = 3 }; // under composition, as Unicode guarantees
    const int32_t capacity = MOST_GROWTH * (int32_t)strlen(text) + 1;
    UChar *given = arena_allocate(arena, capacity, sizeof *given);
    UChar *composed = arena_allocate(arena, capacity, sizeof *composed);
    UChar32 *codes = arena_allocate(arena, capacity, sizeof *codes);
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = 0;
    u_strFromUTF8WithSub(given, capacity, &length, text, -1, REPLACEMENT, NULL, &status);
    const UNormalizer2 *composer = unorm2_getNFCInstance(&status);
    length = unorm2_normalize(composer, given, length, composed, capacity, &status);
    u_strToUTF32(codes, capacity, count, composed, length, &status);
    if (U_FAILURE(status))
        out_of_memory();
    return (uint32_t *)codes;
}

bool unicode_same_name(const char *a, const char *b)
{
    UChar first[NAME_MAX + 1], second[NAME_MAX + 1];
    int32_t first_length = 0, second_length = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(first, NAME_MAX + 1, &first_length, a, -1, REPLACEMENT, NULL, &status);
    u_strFromUTF8WithSub(second, NAME_MAX + 1, &second_length, b, -1, REPLACEMENT, NULL, &status);
    const int32_t order =
        unorm_compare(first, first_length, second, second_length, U_COMPARE_IGNORE_CASE, &status);
    return U_SUCCESS(status) && order == 0;
}
