"""particles, against the same sprites on llvmpipe and against itself; bokeh, against crt,glow."""

import os
import statistics
from collections.abc import Callable

import numpy as np
from harness import (ENVIRONMENT, FULL_HD, RETROFX, ROOT, WORK, costs, faster_by, filter_ms, photo,
                     run, side_by_side, wall_ms)
from PIL import Image

# Mesa reads these when it is loaded.
os.environ.update(ENVIRONMENT, EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")

import moderngl

TINT = 5 * np.array([0.1, 0.5, 0.8])


def ease(t: np.ndarray) -> np.ndarray:
    t = np.clip(t, 0, 1)
    return t * t * (3 - 2 * t)


def cloud(size: float = 0.016, aperture: float = 0.225, focus: float = 2.555) -> np.ndarray:
    """The x, y, radius, blur and light of each sprite of filters/particles.c, at time 0."""
    state = np.arange(1600, dtype=np.uint64)

    def draw() -> np.ndarray:
        state[:] += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        return (bits ^ bits >> np.uint64(31)) / 2.0**64

    age, heading = draw(), np.array([draw() - 0.5 for _ in range(3)])
    radius = size * (0.5 + draw())
    across = ([draw() for _ in range(3)] + heading / np.linalg.norm(heading, axis=0) * age / 4) % 1
    x, y, z = across * 4 - [[2], [2], [0.05]]
    fade = ease((0.5 - abs(age - 0.5)) * 5) * ease((0.5 - abs(across - 0.5)) * 10).prod(0)
    scale = FULL_HD[1] / 2 / np.tan(np.radians(35)) / z
    return np.stack([FULL_HD[0] / 2 + x * scale, FULL_HD[1] / 2 + y * scale,
                     np.maximum(radius * scale, 1.12),
                     np.maximum(abs(z - focus) * aperture * 0.3 * scale, 0.61 * 2.5),
                     np.pi * (radius * scale) ** 2 * fade * ease((z - 0.02) * 5)], 1)[z > 0.02]


def radial_table() -> np.ndarray:
    """The area that two circles share, by the closed formula."""
    blur = np.arange(1, 1025)[:, None] / 1025
    radius, apart = 1 - blur, np.linspace(1e-9, 1, 512)

    def segment(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        angle = np.arccos(np.clip((apart**2 + own**2 - other**2) / (2 * apart * own), -1, 1))
        return own**2 * (angle - np.sin(2 * angle) / 2)

    return (segment(radius, blur) + segment(blur, radius)) / (np.pi * (radius * blur) ** 2)


def llvmpipe_particles() -> tuple[Callable[[], None], Callable[[], np.ndarray]]:
    """A function that draws a frame, and one that reads it back."""
    gl = moderngl.create_standalone_context(backend="egl")
    shaders = ROOT / "tests" / "oracle" / "shaders"
    program = gl.program(vertex_shader=(shaders / "particle.vert").read_text(),
                         fragment_shader=(shaders / "particle.frag").read_text())
    program["resolution"].value, program["tint"].value = FULL_HD, tuple(TINT)
    table = gl.texture((512, 1024), 1, radial_table().astype("f4").tobytes(), dtype="f4")
    table.repeat_x = table.repeat_y = False
    sprites = cloud().astype("f4")
    squares = gl.vertex_array(program, [(gl.buffer(sprites.tobytes()), "2f f f f/i",
                                         "centre", "radius", "blur", "light")])
    picture = gl.framebuffer(gl.texture(FULL_HD, 4, Image.open(photo()).convert("RGBA").tobytes()))
    target = gl.framebuffer(gl.texture(FULL_HD, 4))
    gl.enable(moderngl.BLEND)
    gl.blend_func = moderngl.ONE, moderngl.ONE

    def frame() -> None:
        gl.copy_framebuffer(target, picture)
        target.use()
        table.use()
        squares.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(sprites))
        gl.finish()

    return frame, lambda: np.frombuffer(target.read(), np.uint8).reshape(*FULL_HD[::-1], 3)


def bench_particles() -> None:
    """The peer copies the picture and blends the same sprites into it, in 8 bits, in one instanced
    draw. Its sprites and table are made beforehand. The two pictures must agree.
    """
    frame, read_back = llvmpipe_particles()
    frame()
    run(RETROFX, "-i", photo(), "-chain", "particles", "-o", WORK / "particles.png")
    error = np.asarray(Image.open(WORK / "particles.png").convert("RGB"), float) - read_back()
    assert 10 * np.log10(255**2 / np.mean(error**2)) > 40, "the peer draws other sprites"
    ours, peer = side_by_side(lambda: filter_ms("particles"),
                              lambda: statistics.median(wall_ms(frame) for _ in range(5)))
    faster_by("`particles`", ours, "llvmpipe", peer, at_least=5)


def covered_pixels(sprites: np.ndarray) -> float:
    """Within the picture, counting a pixel once for each sprite that reaches it."""
    x, y, radius, blur, _ = sprites.T[:, :, None]
    half_chord = np.sqrt(np.maximum((radius + blur) ** 2 - (np.arange(FULL_HD[1]) + 0.5 - y) ** 2, 0))
    return np.sum(np.clip(x + half_chord, 0, FULL_HD[0]) - np.clip(x - half_chord, 0, FULL_HD[0]))


def bench_particle_blur() -> None:
    """The time for 100 million covered pixels, less that of an empty cloud. The three clouds cover
    about as much as each other: by their own size, by size and blur alike, and by blur alone.
    """
    def per_coverage(size: float, aperture: float) -> Callable[[], float]:
        pixels = covered_pixels(cloud(size, aperture, focus=8))
        chain = f"particles:size={size}:aperture={aperture}:focus=8"
        return lambda: (filter_ms(chain, frames=5) - filter_ms("particles=0")) * 1e8 / pixels

    sharp, soft, spread = side_by_side(per_coverage(0.2, 0), per_coverage(0.1, 0.056),
                                       per_coverage(0.002, 0.11))
    costs("100 Mpx of particles, blurred by their radius", soft, "sharp", sharp, at_most=1.2)
    costs("100 Mpx of particles, blurred by 100 radii", spread, "sharp", sharp, at_most=1.2)


def bench_bokeh() -> None:
    ours, base = side_by_side(lambda: filter_ms("bokeh"), lambda: filter_ms("crt,glow"))
    costs("`bokeh`", ours, "`crt,glow`", base, at_most=2)
