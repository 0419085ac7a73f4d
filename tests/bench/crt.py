"""crt and glow, against the same shaders on llvmpipe and against a plain copy of a PNG."""

from harness import (RETROFX, WORK, costs, faster_by, filter_ms, has_avx512, llvmpipe_ms, photo,
                     run, side_by_side, wall_ms)


def bench_crt_glow() -> None:
    ours, peer = side_by_side(lambda: filter_ms("crt,glow"), lambda: llvmpipe_ms("crt,glow"))
    faster_by("`crt,glow`", ours, "llvmpipe", peer, at_least=5 if has_avx512() else 3)


def bench_png_to_png() -> None:
    """The whole command, from start-up to exit, beside vips reading and writing its result."""
    source, result = photo(), WORK / "crt.png"
    ours, peer = side_by_side(
        lambda: wall_ms(lambda: run(RETROFX, "-i", source, "-chain", "crt,glow", "-o", result)),
        lambda: wall_ms(lambda: run("vips", "copy", result, WORK / "vips.png")))
    costs("`crt,glow`, PNG to PNG", ours, "`vips copy` of the result", peer, at_most=1)
