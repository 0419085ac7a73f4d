/* libretrofx: shader effects on frames in memory, with no GPU. retrofx(3) is the manual. */
#ifndef RETROFX_H
#define RETROFX_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A chain of filters, with its textures and what it remembers of earlier frames. One thread at a
 * time may use it. Separate chains share nothing, and may run at once. */
typedef struct retrofx_chain retrofx_chain;

typedef enum retrofx_status {
    RETROFX_OK = 0,
    RETROFX_ERROR_ARGUMENT = 1, /* of the call itself, such as a frame of the wrong size */
    RETROFX_ERROR_CHAIN = 2,    /* in the chain's text, or in a script or shader that it names */
    RETROFX_ERROR_FILE = 3,     /* one that the chain names is missing, denied or damaged */
    RETROFX_ERROR_MEMORY = 4,   /* the chain is then as after retrofx_reset */
    RETROFX_ERROR_CANCELLED = 5
} retrofx_status;

/* A chain works in floats if its input has them, or if its result has more than 8 bits.
 * Later releases add formats. One that this release lacks is an error. */
typedef enum retrofx_format {
    RETROFX_RGBA8 = 0,   /* the bytes R, G, B and A: sRGB, with straight alpha */
    RETROFX_RGBA16 = 1,  /* the same in uint16_t, where 65535 is white */
    RETROFX_RGBA32F = 2, /* the same in float, where 1 is white; colour may go beyond 0 and 1 */
    RETROFX_RGBA32F_LINEAR = 3 /* those floats as linear light */
} retrofx_format;

/* The caller's pixels, at any alignment. No pointer to them is kept. */
typedef struct retrofx_frame {
    void *pixels; /* the top left one */
    int width, height;
    ptrdiff_t stride; /* bytes from a row to the one below; negative if that comes before it */
    retrofx_format format;
} retrofx_frame;

/* Such as "0.2.0". */
const char *retrofx_version(void);

/* ---- A chain's life */

/* It has no filters yet. NULL if memory has run out. */
retrofx_chain *retrofx_new(void);
/* Accepts NULL. */
void retrofx_free(retrofx_chain *chain);

/* Copies a picture for the chain to read by that name. Bind each name before retrofx_load, and
 * again whenever its picture changes. */
retrofx_status retrofx_bind(retrofx_chain *chain, const char *name, const retrofx_frame *picture);

/* Replaces the filters by those in the text, such as "crt=0.1,glow". After a failure there are
 * none to render with, until a load succeeds. */
retrofx_status retrofx_load(retrofx_chain *chain, const char *text);

/* Why the latest call failed, or "" if it did not: one line, or one for each fault of a shader. */
const char *retrofx_error(const retrofx_chain *chain);

/* ---- Rendering. Times are in seconds from the start of the clip. */

retrofx_status retrofx_result_size(retrofx_chain *chain, int input_width, int input_height,
                                   int *width, int *height);

/* Draws a clip's next frame. `result` must have the result's size, and may overlap `input`. It is
 * untouched after a failure. */
retrofx_status retrofx_render(retrofx_chain *chain, const retrofx_frame *input, double time,
                              const retrofx_frame *result);

/* The same for a picture that stands alone: no earlier one counts, and trails have settled. */
retrofx_status retrofx_render_still(retrofx_chain *chain, const retrofx_frame *input, double time,
                                    const retrofx_frame *result);

/* Begins a clip whose automatic palettes, and the grid that "native" finds, come from these frames
 * and not from its first. That grid decides the result's size, so call this before asking for it.
 */
retrofx_status retrofx_learn(retrofx_chain *chain, const retrofx_frame *frames, const double *times,
                             int count);

/* Begins a clip: forgets earlier frames, what was learnt, and the range found in a depth map. */
void retrofx_reset(retrofx_chain *chain);

/* ---- Settings. Each begins a clip, as retrofx_reset does. */

/* The default, 0, is as many as the process may use. The pixels are the same with any number. */
retrofx_status retrofx_set_threads(retrofx_chain *chain, int threads);
/* The frames a second by which shaders count frames. The default is 30/1. */
retrofx_status retrofx_set_rate(retrofx_chain *chain, int numerator, int denominator);
/* Round through blue noise (the default) or, for 0, to the nearest level. */
retrofx_status retrofx_set_dither(retrofx_chain *chain, int dither);
/* The values that are nearest and farthest in the texture called "depth". If they are equal, as by
 * default, they are the least and greatest in its first picture. */
retrofx_status retrofx_set_depth_range(retrofx_chain *chain, double nearest, double farthest);

/* The clip's length in seconds, for expressions with `duration`. The default, 0, is unknown. */
retrofx_status retrofx_set_duration(retrofx_chain *chain, double seconds);
/* A song or a clip, whose sound expressions and shaders hear. The default, NULL, is none. */
retrofx_status retrofx_set_sound(retrofx_chain *chain, const char *path);

/* ---- Callbacks. Each runs on the calling thread, during a call on the chain, and must not use
 * that chain. NULL removes one. */

typedef enum retrofx_log_level {
    RETROFX_LOG_NOTE = 1, /* something was done that the user may not expect */
    RETROFX_LOG_DETAIL = 2
} retrofx_log_level;

typedef void retrofx_log_fn(void *user, retrofx_log_level level, const char *message);
void retrofx_on_log(retrofx_chain *chain, retrofx_log_fn *log, void *user);

/* Asked many times in a frame. Other than 0 ends the call with RETROFX_ERROR_CANCELLED, and the
 * frame does not count as an earlier one. */
typedef int retrofx_cancel_fn(void *user);
void retrofx_on_cancel(retrofx_chain *chain, retrofx_cancel_fn *is_cancelled, void *user);

typedef enum retrofx_file_answer {
    RETROFX_FILE_DENIED = 0,
    RETROFX_FILE_SUPPLIED = 1, /* in *bytes and *size, which must last until the next callback */
    RETROFX_FILE_ON_DISK = 2,  /* the library is to read it */
    RETROFX_FILE_MISSING = 3
} retrofx_file_answer;

/* Asked before any file that the chain names is touched, and perhaps more than once. Without it,
 * a chain may read whatever the process can. */
typedef retrofx_file_answer retrofx_file_fn(void *user, const char *path, const void **bytes,
                                            size_t *size);
void retrofx_on_file(retrofx_chain *chain, retrofx_file_fn *find_file, void *user);

/* ---- What filters there are. Later releases may add fields at the ends of these structs. */

typedef enum retrofx_type {
    RETROFX_TYPE_NUMBER = 0,
    RETROFX_TYPE_INTEGER = 1,
    RETROFX_TYPE_NUMBERS = 2, /* a vector, a matrix or an array */
    RETROFX_TYPE_COLOR = 3,
    RETROFX_TYPE_SIZE = 4,
    RETROFX_TYPE_SWITCH = 5,
    RETROFX_TYPE_CHOICE = 6,
    RETROFX_TYPE_TEXT = 7,
    RETROFX_TYPE_FILE = 8, /* the path of a still or a font */
    RETROFX_TYPE_TEXTURE = 9,
    RETROFX_TYPE_PALETTE = 10
} retrofx_type;

typedef struct retrofx_parameter {
    const char *name;
    const char *help;
    const char *initial;        /* the default, as chain text; or NULL */
    const char *const *choices; /* ends with NULL; or is NULL, for other types */
    double min, max;            /* of each number */
    retrofx_type type;
    int count; /* of its numbers, or 0 */
    int required;
} retrofx_parameter;

typedef struct retrofx_filter {
    const char *name;
    const char *summary;
    const char *example;                        /* chain text, or NULL */
    const retrofx_parameter *const *parameters; /* ends with NULL */
} retrofx_filter;

/* The built-in filters' names, in alphabetical order and then NULL. They last as the chain does. */
retrofx_status retrofx_list(retrofx_chain *chain, const char *const **names);

/* `name` is a built-in filter's, or the path of a script, shader or preset. The description lasts
 * until the next is asked of this chain. */
retrofx_status retrofx_describe(retrofx_chain *chain, const char *name,
                                const retrofx_filter **filter);

#ifdef __cplusplus
}
#endif

#endif
