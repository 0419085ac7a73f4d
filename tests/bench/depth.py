"""dof, ssao and motion-blur at their defaults, against crt,glow.

Their cost depends on the buffers, so these are harder than the sample scene's own. The depth is the
scene's, with near-depth railings across it, which puts a blurred silhouette in every part of the
picture. The velocity is a pan and a zoom of 10 to 50 pixels a frame, with a third of the picture in
blocks that move another way, so no pixel is at rest.
"""

from functools import cache
from pathlib import Path

import numpy as np
from harness import FULL_HD, ROOT, WORK, costs, filter_ms, side_by_side
from PIL import Image

WIDTH, HEIGHT = FULL_HD


@cache
def depth_map() -> Path:
    scene = Image.open(ROOT / "data" / "scene" / "depth.png").resize(FULL_HD, Image.NEAREST)
    depth = np.array(scene, dtype=np.uint16)
    depth[:, np.arange(WIDTH) % 120 < 24] = depth.min()
    path = WORK / "depth.png"
    Image.fromarray(depth).save(path)
    return path


@cache
def velocity_map() -> Path:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    flow = np.stack([30 + (x - WIDTH / 2) / 50, 8 + (y - HEIGHT / 2) / 50], axis=-1)
    flow[(x // 120 + y // 120) % 3 == 0] = -15, 20
    path = WORK / "velocity.flo"
    path.write_bytes(b"PIEH" + np.array(FULL_HD, "<i4").tobytes() + flow.astype("<f4").tobytes())
    return path


def compare(name: str, option: str, buffer: Path) -> None:
    ours, base = side_by_side(lambda: filter_ms(name, option, buffer),
                              lambda: filter_ms("crt,glow"))
    costs(f"`{name}`", ours, "`crt,glow`", base, at_most=2)


def bench_dof() -> None:
    compare("dof", "-depth", depth_map())


def bench_ssao() -> None:
    compare("ssao", "-depth", depth_map())


def bench_motion_blur() -> None:
    compare("motion-blur", "-velocity", velocity_map())
