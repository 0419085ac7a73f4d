"""Users' shaders at 1080p, against the same files on llvmpipe; and the time to compile one."""

import os
import statistics
from pathlib import Path

import numpy as np
from PIL import Image

from harness import (RETROFX, ROOT, WORK, faster_by, filter_ms, has_avx512, llvmpipe_ms, photo,
                     report, run, side_by_side, verdict, wall_ms)

# SHADERS in the environment picks some by name, with commas between.
SHADERS = [path for path in sorted((ROOT / "tests" / "bench" / "shaders").glob("*.frag"))
           if path.stem in os.environ.get("SHADERS", path.stem).split(",")]


def check_same_picture(shader: Path) -> None:
    """llvmpipe has just drawn it. A race is fair only if both sides do the same work."""
    run(RETROFX, "-i", photo(), "-chain", shader, "-o", WORK / "shader.bmp")
    ours, peer = (np.asarray(Image.open(WORK / name).convert("RGB"), dtype=np.int16)
                  for name in ("shader.bmp", "llvmpipe.bmp"))
    close = np.mean(np.abs(ours - peer) <= 3)
    assert close > 0.99, f"{shader.name}: only {close:.1%} of samples are close to llvmpipe's"


def bench_shaders() -> None:
    ratios = []
    for shader in SHADERS:
        ours, peer = side_by_side(lambda: filter_ms(str(shader), frames=3),
                                  lambda: llvmpipe_ms(str(shader), frames=3))
        check_same_picture(shader)
        faster_by(f"`{shader.name}`", ours, "llvmpipe", peer, at_least=0.7)
        ratios.append(peer / ours)
    mean, target = statistics.geometric_mean(ratios), 1.5 if has_avx512() else 1
    report(f"Those {len(ratios)} shaders, geometric mean", "", "llvmpipe", f"{mean:.1f}x as fast",
           verdict(mean >= target, f"at least {target:g}x"))


def bench_shader_compile() -> None:
    """A whole run on one pixel with the shader, less one with none."""
    def run_ms(chain: str | Path) -> float:
        return wall_ms(lambda: run(RETROFX, "-size", "1x1", "-chain", chain, "-f", "null", "-o", "-"))

    bare, *times = side_by_side(lambda: run_ms("copy"),
                                *(lambda shader=shader: run_ms(shader) for shader in SHADERS))
    slowest = max(times) - bare
    report("Compiling the slowest of those shaders", f"{slowest:.0f} ms", "", "",
           verdict(slowest < 300, "under 300 ms"))
