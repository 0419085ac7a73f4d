"""gameboy and ascii against the same maths on llvmpipe, and 8bit against FFmpeg's paletteuse."""

from pathlib import Path

from harness import (FULL_HD, RETROFX, ROOT, WORK, faster_by, ffmpeg_filter_ms, filter_ms,
                     llvmpipe_ms, run, side_by_side)
from PIL import Image

CELL = 4


def bench_gameboy() -> None:
    ours, peer = side_by_side(lambda: filter_ms("gameboy"), lambda: llvmpipe_ms("gameboy"))
    faster_by("`gameboy`", ours, "llvmpipe", peer, at_least=8)


def ramp_atlas() -> Path:
    """The ten default glyphs in a row, drawn by retrofx from ten greys."""
    greys, atlas = WORK / "greys.png", WORK / "atlas.png"
    steps = Image.frombytes("L", (10, 1), bytes(range(13, 255, 26)))
    steps.resize((80, 8), Image.NEAREST).save(greys)
    run(RETROFX, "-i", greys, "-chain", "ascii=mono", "-o", atlas)
    return atlas


def bench_ascii() -> None:
    atlas = ramp_atlas()
    ours, peer = side_by_side(lambda: filter_ms("ascii"),
                              lambda: llvmpipe_ms("ascii", "--mask", atlas))
    faster_by("`ascii`", ours, "llvmpipe", peer, at_least=8)


def nes_swatches() -> Path:
    """The palette as paletteuse takes it: 256 pixels, with the last colour repeated."""
    lines = (ROOT / "data" / "palettes" / "nes.hex").read_text().splitlines()
    colours = [bytes.fromhex(line) for line in lines if not line.startswith(";")]
    path = WORK / "nes.png"
    Image.frombytes("RGB", (16, 16), b"".join((colours + 256 * colours[-1:])[:256])).save(path)
    return path


def bench_8bit() -> None:
    """Both sides average each cell, dither the cells to the NES palette and enlarge them again.

    FFmpeg has no blue noise, so it gets its own ordered dither, Bayer's. Both remember the colours
    that they have met, and both see one picture again and again.
    """
    swatches = nes_swatches()
    width, height = FULL_HD
    graph = (f"[in]scale={width // CELL}:{height // CELL}:flags=area[cells];"
             f"[cells][1]paletteuse=dither=bayer,scale={width}:{height}:flags=neighbor,format=bgra")
    ours, peer = side_by_side(lambda: filter_ms(f"8bit=nes:cell={CELL}:dither=blue"),
                              lambda: ffmpeg_filter_ms(graph, "bgra", "-i", swatches))
    faster_by("`8bit`", ours, "FFmpeg's `paletteuse`", peer, at_least=5)
