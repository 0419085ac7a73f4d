"""edge against FFmpeg, and per-pixel filters in a row against the same filters alone."""

import statistics
from functools import partial

from harness import costs, faster_by, ffmpeg_filter_ms, filter_ms, side_by_side

# These take about a millisecond, so a median needs more frames than usual.
quick_ms = partial(filter_ms, frames=60)


def bench_edge() -> None:
    """Filter time alone. FFmpeg's sobel is given planar RGB, which it takes with no conversion."""
    ours, peer = side_by_side(lambda: quick_ms("edge"),
                              lambda: ffmpeg_filter_ms("[in]sobel", "gbrp"))
    faster_by("`edge`", ours, "FFmpeg's `sobel`", peer, at_least=10)


def bench_five_different() -> None:
    """Five different filters as one chain, beside the mean of their times alone."""
    filters = ["brightness", "contrast", "saturation", "hue", "gamma"]
    chain = ",".join(filters)
    joined, *alone = side_by_side(*(partial(quick_ms, each) for each in [chain, *filters]))
    costs(f"`{chain}`", joined, "the mean of each alone", statistics.mean(alone), at_most=2.5)


def bench_five_cheapest() -> None:
    """The cheapest filter five times over, beside once: what a further pass itself costs."""
    joined, alone = side_by_side(lambda: quick_ms(",".join(["brightness=1.02"] * 5)),
                                 lambda: quick_ms("brightness=1.02"))
    costs("`brightness` five times", joined, "once", alone, at_most=2.5)
