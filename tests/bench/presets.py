"""Three of libretro's presets, from 320x240 to 1280x960, against RetroArch on llvmpipe.

GLSL_SHADERS in the environment names a copy of libretro's glsl-shaders. Without it these are left
out.
"""

import os
from functools import partial
from pathlib import Path

from harness import ROOT, WORK, faster_by, filter_ms, photo, run, side_by_side, wall_ms

FEW, MANY = 2, 42


def retroarch_ms(preset: Path) -> float:
    """A run of many frames, less a run of few."""
    def run_ms(frames: int) -> float:
        return wall_ms(lambda: run(ROOT / "tests" / "oracle" / "retroarch", preset, photo((320, 240)),
                                   WORK / "retroarch.png", "1280x960", frames))

    return (run_ms(MANY) - run_ms(FEW)) / (MANY - FEW)


def bench_presets() -> None:
    if "GLSL_SHADERS" not in os.environ:
        return
    for name in "crt-lottes", "crt-geom", "crt-easymode":
        preset = Path(os.environ["GLSL_SHADERS"]) / "crt" / f"{name}.glslp"
        ours, peer = side_by_side(partial(filter_ms, f"{preset}=1280x960", picture=photo((320, 240))),
                                  partial(retroarch_ms, preset))
        faster_by(f"`{preset.name}`", ours, "RetroArch", peer, at_least=1)
