#include "media/write/geotag.h"

#include <libavutil/avstring.h>
#include <pthread.h>
#include <regex.h>
#include <string.h>

#include "base/memory.h"

typedef enum {
    PLACE_NAME,
    NUMBER_NAME,
    IN_TEXT,
    IN_FILE,
    IN_TAG,
    LONE_NUMBER,
    PATTERN_COUNT
} PlacePattern;

#define START "(^|[^a-z])"
#define END "([^a-z]|$)"
#define BETWEEN "([ ,;/+-]|°){1,4}"

// They are matched against lower case.
// clang-format off
static const char *const sources[PATTERN_COUNT] = {
    [PLACE_NAME] = "location|gps|gnss|xyz|xmp|exif|6709|latitude|longt?itude|altitude|coord|geo|"
                   "address|country|province|venue|landmark|street|postal|"
                   START "(lat|lon|long|lng|latlon|latlng|alt|loc|loci|place|city|town|where|state|region|zip|"
                          "position$)" END,
    [NUMBER_NAME] = "title|version|software|fps|rate|rating|episode|gain|peak",
    [IN_TEXT] =
        // GPS (2.29, 48.85), latitude: 48.85, lat="48.85"
        "(gps|latitude|longt?itude|coordinates|geo:|" START "(lat|lon|lng))"
            "[^a-z0-9]{0,6}([nsew][ :]{0,2})?[0-9]{1,3}[., ][0-9]|"
        // 48.8577, 2.2950
        "(^|[^0-9.:])[0-9]{1,3}\\.([0-9]{4,}|[0-9]{2}[1-9])" BETWEEN "[0-9]{1,3}\\.[0-9]{3}|"
        // 48,8577 2,2950, and the two with a word between, which may be of long letters
        "(^|[^0-9.:])[0-9]{1,3}[.,][0-9]{4,}[^0-9](.{0,12}|[^0-9a-z]{0,32}[0-9]{0,2})[0-9][.,][0-9]{4}|"
        // Home (48.8, 2.2), or the two numbers with no word before them
        "(^|location|position|home)[^a-z0-9]{0,6}[0-9]{1,3}\\.[0-9]+ ?[,;][ +-]{0,2}"
            "[0-9]{1,3}\\.[0-9]+[^a-z0-9.]{0,2}([,;)]|$)|"
        // +48.85+002.29/
        "[+-][0-9]{2,6}(\\.[0-9]+)?[+-][0-9]{3,7}(\\.[0-9]|/)|"
        // 48°51'N 2°17'E, 48.85N 2.29E, and NMEA's 4851.46,N,00217.70,E
        "[0-9]([.,][0-9]|°|º| deg)[^a-z]{0,16}[ns][ ,;/]{0,3}[0-9]{1,5}([.,]|°|º| deg)"
            "[^a-z]{0,16}[ew]" END "|"
        // A flight log's 4851502N00217669E
        "[0-9]{7}[ns][0-9]{8}[ew]|"
        // N48.85 E2.29, N48 51.502 E002 17.669
        START "[ns][ :]?[0-9]{1,2}([.,][0-9]|°| [0-9]{1,2}[.,' ][0-9])[^a-z]{0,16}[ew][ :]?[0-9]",
    // Data files name their fields, and put any amount of markup before the numbers.
    [IN_FILE] = "latitude|longt?itude|coordinates|gps",
    // Coarser pairs, but not the likes of "5.1, 2.0".
    [IN_TAG] = "(^|[^0-9.:])([0-9]{2,3}\\.[0-9]+ ?[,;][ +-]{0,2}[0-9]{1,3}\\.[0-9]|"
               "[0-9]{1,3}\\.[0-9]{2,}" BETWEEN "[0-9]{1,3}\\.[0-9]{2})([0-9]*$|[0-9]*[^0-9.])",
    [LONE_NUMBER] = "^([nsew+-]? ?[0-9]{1,3}\\.[0-9]+(°)? ?[nsew]?[ ,;/]*){1,3}$",
};
// clang-format on

static regex_t patterns[PATTERN_COUNT];

static void compile_patterns(void)
{
    for (int i = 0; i < PATTERN_COUNT; i++)
        if (regcomp(&patterns[i], sources[i], REG_EXTENDED | REG_NOSUB) != 0)
            out_of_memory();
}

// Leaves out a subtitle's styles and drawings, which are full of places on the screen.
static char *plain_text(const uint8_t *text, size_t size)
{
    char *plain = allocate(size + 1, 1), *next = plain;
    bool in_style = false, in_drawing = false;
    for (size_t i = 0; i < size; i++) {
        in_style |= text[i] == '{' && i + 1 < size && text[i + 1] == '\\';
        if (in_style && i + 2 < size && memcmp(text + i, "\\p", 2) == 0 && av_isdigit(text[i + 2]))
            in_drawing = text[i + 2] != '0';
        if (!in_style && !in_drawing)
            *next++ = (char)(text[i] < ' ' ? ' ' : av_tolower(text[i]));
        in_style &= text[i] != '}';
    }
    return plain;
}

// Running out of memory counts as a match.
static bool matches(PlacePattern pattern, const void *text, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_patterns);
    char *plain = plain_text(text, size);
    bool found = regexec(&patterns[pattern], plain, 0, NULL, 0) != REG_NOMATCH;
    deallocate(plain);
    return found;
}

bool geotag_in_name(const char *key)
{
    return matches(PLACE_NAME, key, strlen(key));
}

bool geotag_in_tag(const char *key, const char *value)
{
    size_t size = strlen(value);
    return matches(IN_TEXT, value, size) ||
           ((matches(IN_TAG, value, size) || matches(LONE_NUMBER, value, size)) &&
            !matches(NUMBER_NAME, key, strlen(key)));
}

bool geotag_in_text(const uint8_t *text, size_t size)
{
    return matches(IN_TEXT, text, size);
}

bool geotag_in_file(const uint8_t *text, size_t size)
{
    return matches(IN_FILE, text, size) || geotag_in_text(text, size);
}
