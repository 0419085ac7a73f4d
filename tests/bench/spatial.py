"""Filters that read a neighbourhood, against FFmpeg's and G'MIC's. Filter time alone, at 1080p."""

from harness import (costs, faster_by, ffmpeg_filter_ms, filter_ms, photo, run, side_by_side,
                     wall_ms)


def bench_blur() -> None:
    """gblur gets planar RGB, which it takes without conversion, and its default of one step."""
    narrow, wide, peer = side_by_side(lambda: filter_ms("blur=8"), lambda: filter_ms("blur=64"),
                                      lambda: ffmpeg_filter_ms("[in]gblur=sigma=8", "gbrp"))
    faster_by("`blur=8`", narrow, "FFmpeg's `gblur`", peer, at_least=4)
    costs("`blur=64`", wide, "`blur=8`", narrow, at_most=2)


def bench_erode() -> None:
    """Both take the minimum of 3x3 pixels. erosion gets planar RGB, with no alpha plane."""
    ours, peer = side_by_side(lambda: filter_ms("erode"),
                              lambda: ffmpeg_filter_ms("[in]erosion", "gbrp"))
    faster_by("`erode`", ours, "FFmpeg's `erosion`", peer, at_least=10)


def bench_kuwahara() -> None:
    """G'MIC's time is a run with the filter, less a run that only loads the picture.

    Its size is the side of a quadrant, so 5 matches a radius of 4.
    """
    def gmic_ms(*commands: str) -> float:
        return wall_ms(lambda: run("gmic", "-v", "-99", photo(), *commands, "-remove"))

    ours, wide, peer = side_by_side(lambda: filter_ms("kuwahara=4"), lambda: filter_ms("kuwahara=32"),
                                    lambda: gmic_ms("-kuwahara", "5") - gmic_ms())
    faster_by("`kuwahara=4`", ours, "G'MIC's `kuwahara`", peer, at_least=30)
    costs("`kuwahara=32`", wide, "`kuwahara=4`", ours, at_most=1.5)
