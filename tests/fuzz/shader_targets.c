// The targets that reach the shader compiler, or what lies on either side of it.
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/stand_in.h"
#include "fuzz/targets.h"
#include "fuzz/trial.h"

// One input in so many is drawn too. The native target is the one for what is drawn.
enum { DRAWN_ONE_IN = 32 };

static void try_answered(const char *chain, AnswerKind kind, const uint8_t *data, size_t size)
{
    stand_in_answer(kind, data, size);
    if (libdeflate_crc32(0, data, size) % DRAWN_ONE_IN != 0)
        try_planning(chain);
    else if (kind == ANSWER_MODULE) // what it reads may never have been written
        try_drawing(chain);
    else
        try_chain(chain, NULL);
    stand_in_answer(ANSWER_TRULY, NULL, 0);
}

// ISF's and mpv's too, which are told by their content.
static void try_text(AnswerKind kind, const uint8_t *data, size_t size)
{
    const char *name = holds(data, size, "#pragma stage") ? "fuzzed.slang"
                       : holds(data, size, "SV_")         ? "fuzzed.hlsl"
                                                          : "fuzzed.glsl";
    put_file(name, data, size);
    const bool has_viewport = strcmp(name, "fuzzed.glsl") == 0 && holds(data, size, "//!HOOK");
    try_answered(has_viewport ? "fuzzed.glsl=viewport=2x" : name, kind, data, size);
}

// All the way through.
int fuzz_shader(const uint8_t *data, size_t size)
{
    try_text(ANSWER_TRULY, data, size);
    return 0;
}

// Above glslang: headers, directives, and the rewriting of text.
int fuzz_source(const uint8_t *data, size_t size)
{
    try_text(size % 4 ? ANSWER_BLINDLY : ANSWER_BLAME, data, size);
    return 0;
}

// Below glslang: reading a module, lowering it and drawing it. With MODULE_FOLDER, it
// makes its own seeds there from shaders' texts.
int fuzz_spirv(const uint8_t *data, size_t size)
{
    static const char glsl[] = "void main() {}\n";
    if (getenv("MODULE_FOLDER")) {
        stand_in_save_modules(getenv("MODULE_FOLDER"));
        return fuzz_shader(data, size);
    }
    put_file("given.glsl", glsl, strlen(glsl));
    try_answered("given.glsl", ANSWER_MODULE, data, size);
    return 0;
}

int fuzz_shadertoy(const uint8_t *data, size_t size)
{
    put_file("fuzzed.json", data, size);
    try_chain("fuzzed.json", NULL);
    return 0;
}

// The shaders that a preset can name are fixed, so that the search is of the preset.
int fuzz_preset(const uint8_t *data, size_t size)
{
    static const char slang[] =
        "#version 450\n"
        "#pragma parameter GAIN \"Gain\" 1 0 2 0.1\n"
        "layout(binding = 0) uniform U { mat4 MVP; vec4 SourceSize; uint FrameCount; float GAIN; "
        "};\n"
        "#pragma stage vertex\n"
        "layout(location = 0) in vec4 corner; layout(location = 0) out vec2 at;\n"
        "void main() { gl_Position = MVP * corner; at = 1.5 * corner.xy; }\n"
        "#pragma stage fragment\n"
        "layout(location = 0) in vec2 at; layout(location = 0) out vec4 color;\n"
        "layout(binding = 1) uniform sampler2D Source, PassFeedback0, OriginalHistory1;\n"
        "void main() { color = GAIN * texture(Source, at + SourceSize.zw * float(FrameCount)) +\n"
        "    texture(PassFeedback0, at) - texture(OriginalHistory1, at); }\n";
    static const char glsl[] =
        "#pragma parameter GAIN \"Gain\" 1 0 2 0.1\n"
        "varying vec2 at;\n"
        "#ifdef VERTEX\n"
        "attribute vec4 VertexCoord, TexCoord; uniform mat4 MVPMatrix;\n"
        "void main() { gl_Position = MVPMatrix * VertexCoord; at = 1.5 * TexCoord.xy; }\n"
        "#else\n"
        "uniform sampler2D Texture, LUT, FeedbackTexture, PassPrev2Texture; uniform float GAIN;\n"
        "void main() { gl_FragColor = GAIN * texture2D(Texture, at) * texture2D(LUT, at) +\n"
        "    texture2D(FeedbackTexture, at) - texture2D(PassPrev2Texture, at); }\n"
        "#endif\n";
    static const char base[] = "shaders = 1\nshader0 = a.slang\n";
    put_file("a.slang", slang, strlen(slang));
    put_file("a.glsl", glsl, strlen(glsl));
    put_file("base.slangp", base, strlen(base));
    put_file("table.png", "", 0);
    const bool is_glsl = holds(data, size, ".glsl");
    put_file(is_glsl ? "fuzzed.glslp" : "fuzzed.slangp", data, size);
    try_answered(is_glsl ? "fuzzed.glslp=2x" : "fuzzed.slangp=2x", ANSWER_TRULY, data, size);
    return 0;
}
