#include "cli/option_table.h"

#include <limits.h>
#include <string.h>

#include "base/limits.h"
#include "base/scalar.h"
#include "cli/options.h"

enum { MOST_BENCH_RUNS = 1000000, MOST_PARTS = 1000000 };

#define FIELD(parser, field)                                     \
    .parse = parse_##parser, .offset = offsetof(Options, field), \
    .size = sizeof(((Options *)0)->field)
#define WHOLE(field, low, high) FIELD(whole, field), .min = (low), .max = (high)

// clang-format off
const Option option_table[] = {
    {"i", "FILE", FIELD(list, spec.inputs), .repeats = true, .heading = "Input and output",
     .decides = DECIDES_BY_FILES,
     .help = "An input: a file, a folder, a sequence (f%04d.png) or -"},
    {"o", "FILE", FIELD(text, spec.output), .decides = DECIDES_NOTHING,
     .help = "The output: a file, a folder, a sequence, a template or -"},
    {"f", "FORMAT", FIELD(text, spec.format), .decides = DECIDES_NOTHING,
     .help = "The output's format, if not its extension's; null discards"},
    {"size", "WxH", FIELD(size, spec.canvas), .alias = "s", .decides = DECIDES_SOURCE,
     .help = "Start from a black canvas instead of an input"},
    {"raw", "WxH:pix_fmt", FIELD(raw_layout, spec.raw), .excludes = "size", .decides = DECIDES_SOURCE,
     .help = "Read the input as raw frames, such as 320x240:rgba, at -r"},
    {"audio", "FILE", FIELD(text, spec.audio), .decides = DECIDES_BY_FILES,
     .help = "The soundtrack, for the output and the chain; a still lasts as long"},
    {"salvage", NULL, FIELD(flag, spec.salvage), .decides = DECIDES_THE_REST,
     .help = "Render what can be read of a damaged input"},

    {"chain", "CHAIN", FIELD(list, spec.chains), .alias = "vf", .repeats = true, .heading = "Effects",
     .decides = DECIDES_BY_FILES,
     .help = "Filters and scripts: filter[=value][:name=value],..."},
    {"sheet", "CHAIN", FIELD(list, spec.sheet), .repeats = true, .decides = DECIDES_BY_FILES,
     .help = "Compare looks on one frame: a chain, a wildcard, or all"},
    {"tex", "NAME=FILE", FIELD(named_file, spec.textures), .repeats = true,
     .decides = DECIDES_BY_FILES,
     .help = "Give the chain another picture or clip, matched by time"},
    {"tex-start", "NAME=TIME", FIELD(texture_start, spec.timings), .repeats = true,
     .decides = DECIDES_BY_FILES,
     .help = "When in the input that texture's clip begins (0)"},
    {"tex-end", "NAME=error|hold|loop", FIELD(texture_end, spec.timings), .repeats = true,
     .decides = DECIDES_BY_FILES,
     .help = "What follows that texture's last frame (error)"},
    {"tap", "NAME=FILE", FIELD(named_file, spec.taps), .repeats = true, .decides = DECIDES_NOTHING,
     .help = "Also write a named texture from inside the chain"},
    {"dither", "blue|none", FIELD(choice, spec.dither),
     .help = "How fractions round to 8-bit levels (blue)"},
    {"bits", "8|16|32", FIELD(bits, spec.bits),
     .help = "The depth of the results; above 8, the chain runs in floats"},
    {"hdr", "off|pq|hlg", FIELD(hdr, spec.hdr),
     .help = "Tone-map HDR, or write it (it is kept in a deep video)"},

    {"depth", "FILE", FIELD(own_file, spec.textures), .heading = "Depth and other buffers",
     .decides = DECIDES_BY_FILES,
     .help = "A depth map, for fog, dof and ssao: a still or a clip"},
    {"depth-mode", "distance|nearness", FIELD(choice, spec.buffers.depth_mode), .needs = "depth",
     .help = "Whether larger values are farther or nearer (distance)"},
    {"depth-range", "A:B", FIELD(depth_range, spec.buffers.depth_range), .needs = "depth",
     .help = "The stored values of near and far (first frame's extremes)"},
    {"velocity", "FILE", FIELD(own_file, spec.textures), .decides = DECIDES_BY_FILES,
     .help = "A velocity buffer, for motion-blur: a still or a clip"},
    {"velocity-mode", "flow|blender", FIELD(choice, spec.buffers.velocity_mode), .needs = "velocity",
     .help = "Optical flow, or Blender's vector pass (flow)"},
    {"layer", "NAME=LAYER", FIELD(named_file, spec.layers), .repeats = true,
     .help = "The layer of an EXR to read for a texture, or for input"},

    {"ss", "TIME", FIELD(time, spec.start), .heading = "Time", .decides = DECIDES_SOURCE,
     .help = "Where to start; for a still, the effect's time"},
    {"t", "TIME", FIELD(duration, spec.duration), .decides = DECIDES_SOURCE,
     .help = "How long to render; makes a clip of a still"},
    {"frames", "N", WHOLE(spec.frames, 1, INT_MAX), .alias = "frames:v", .decides = DECIDES_SOURCE,
     .help = "How many frames to render; makes a clip of a still"},
    {"r", "FPS", FIELD(rate, spec.rate), .alias = "framerate", .decides = DECIDES_SOURCE,
     .help = "The rate of stills and raw frames (30); retimes a video"},
    {"warmup", "N", WHOLE(spec.warm_up, 0, INT_MAX),
     .help = "Start feedback only N frames back: quicker, but not exact"},
    {"lookahead", "TIME", FIELD(time, spec.lookahead),
     .help = "How much of a pipe an automatic palette learns from"},

    {"c:v", "CODEC", FIELD(text, spec.encode.video_codec), .heading = "Encoding",
     .help = "The video encoder, by FFmpeg's name"},
    {"c:a", "CODEC", FIELD(text, spec.encode.audio_codec), .decides = DECIDES_THE_REST,
     .help = "The audio encoder (copy, where the format allows)"},
    {"an", NULL, FIELD(flag, spec.encode.no_audio), .decides = DECIDES_THE_REST,
     .help = "Leave out the sound"},
    {"sn", NULL, FIELD(flag, spec.encode.no_subtitles), .decides = DECIDES_THE_REST,
     .help = "Leave out the subtitles"},
    {"crf", "N", FIELD(text, spec.encode.crf),
     .help = "Video quality: lower is better and larger"},
    {"preset", "NAME", FIELD(text, spec.encode.preset),
     .help = "The encoder's trade of speed against size"},
    {"b:v", "RATE", FIELD(text, spec.encode.video_bitrate),
     .help = "Video bits a second, such as 8M"},
    {"b:a", "RATE", FIELD(text, spec.encode.audio_bitrate), .decides = DECIDES_THE_REST,
     .help = "Audio bits a second, such as 192k"},
    {"pix_fmt", "NAME", FIELD(text, spec.encode.pixel_format),
     .help = "A video's pixel format, such as yuv444p; rgba for a PNG with no palette"},
    {"quality", "N", FIELD(text, spec.encode.quality),
     .help = "JPEG, WebP and AVIF quality, up to 100"},
    {"colors", "N", FIELD(text, spec.encode.colors),
     .help = "The size of a GIF's palette, up to 256"},
    {"loop", "N", FIELD(text, spec.encode.loop),
     .help = "An animation's repeats: 0 is for ever, and -1 none"},
    {"opt", "KEY=VALUE", FIELD(list, encoder_options), .repeats = true,
     .help = "Any other option of the encoder or the container"},

    {"only", "stills|clips", FIELD(choice, spec.only), .heading = "Batches",
     .decides = DECIDES_NOTHING,
     .help = "Take just that kind of file from a folder"},
    {"n", NULL, FIELD(flag, spec.skip_existing), .excludes = "newer", .decides = DECIDES_NOTHING,
     .help = "Skip inputs whose outputs exist"},
    {"newer", NULL, FIELD(flag, spec.skip_newer), .decides = DECIDES_NOTHING,
     .help = "Skip inputs whose outputs are up to date"},
    {"y", NULL, FIELD(flag, replace), .excludes = "n", .decides = DECIDES_NOTHING,
     .help = "Replace outputs, as happens anyway"},
    {"j", "N", WHOLE(spec.files_at_once, 1, MOST_THREADS), .decides = DECIDES_NOTHING,
     .help = "How many files to work on at once"},

    {"part", "K/N", FIELD(share, spec.part), .min = 1, .max = MOST_PARTS, .excludes = "expect",
     .heading = "Several machines", .decides = DECIDES_NOTHING,
     .help = "Render the Kth of N parts of a clip, without sound"},
    {"join", "FOLDER", FIELD(text, spec.join), .needs = "o", .decides = DECIDES_BY_FILES,
     .help = "Join the parts in a folder, with the input's sound"},

    {"expect", "FILE", FIELD(text, spec.expect), .heading = "Golden tests",
     .decides = DECIDES_NOTHING,
     .help = "Compare the result with a golden still, sequence or video"},
    {"tolerance", "N", WHOLE(spec.tolerance, 0, 65535), .needs = "expect",
     .decides = DECIDES_NOTHING,
     .help = "Let each channel differ by this many levels (0)"},
    {"diff", "FILE", FIELD(text, spec.diff), .needs = "expect", .decides = DECIDES_NOTHING,
     .help = "Draw where the result differs"},
    {"update", NULL, FIELD(flag, spec.update), .needs = "expect", .decides = DECIDES_NOTHING,
     .help = "Write the goldens that are missing or differ"},
    {"hash", NULL, FIELD(flag, hash), .decides = DECIDES_NOTHING,
     .help = "Print each frame's time, size and MD5"},

    {"threads", "N", WHOLE(spec.threads, 1, MOST_THREADS), .heading = "Speed",
     .decides = DECIDES_NOTHING,
     .help = "How many threads to use in all"},
    {"cpu", "baseline|avx2|avx512|neon", FIELD(isa, spec.isa), .decides = DECIDES_NOTHING,
     .help = "Use that instruction set; the pixels are the same"},
    {"jit", "auto|on|off", FIELD(choice, spec.jit.mode), .decides = DECIDES_NOTHING,
     .help = "Compile shaders to machine code; the pixels are the same"},
    {"bench", "N", WHOLE(bench_runs, 1, MOST_BENCH_RUNS), .excludes = "plan",
     .decides = DECIDES_NOTHING,
     .help = "Run the chain N times and print the median milliseconds"},
    {"plan", NULL, FIELD(flag, plan), .decides = DECIDES_NOTHING,
     .help = "Print the passes and their textures, and stop"},

    {"list", NULL, FIELD(flag, list), .heading = "Information", .decides = DECIDES_NOTHING,
     .help = "List the filters"},
    {"help", "[FILTER]", FIELD(text, help), .alias = "h", .decides = DECIDES_NOTHING,
     .help = "Show this, or the parameters of a filter or script"},
    {"version", NULL, FIELD(flag, version), .decides = DECIDES_NOTHING,
     .help = "Show the version and the instruction set in use"},
    {"json", NULL, FIELD(flag, json), .decides = DECIDES_NOTHING,
     .help = "Print results, progress and help as lines of JSON"},
    {"q", NULL, FIELD(flag, quiet), .decides = DECIDES_NOTHING,
     .help = "Report errors only"},
    {"v", NULL, FIELD(flag, verbose), .decides = DECIDES_NOTHING,
     .help = "Report more detail, and the time in each stage"},
};
// clang-format on

const int option_count = sizeof option_table / sizeof *option_table;

const Option *option_find(const char *name)
{
    FOR_EACH (const Option, option, option_table, option_count)
        if (strcmp(name, option->name) == 0 || (option->alias && strcmp(name, option->alias) == 0))
            return option;
    return NULL;
}
