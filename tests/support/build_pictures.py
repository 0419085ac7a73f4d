"""Builds the small PNGs, GIFs and MP4s that no ordinary tool writes on request."""
import struct
import zlib
from pathlib import Path


def chunk(kind: bytes, data: bytes = b"") -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(path: str, size: int, depth: int, kind: int, *chunks: bytes) -> None:
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", size, size, depth, kind, 0, 0, 0))
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + chunk(b"IEND"))


def square(size: int, depth: int, *samples: int) -> bytes:
    """The deflated rows of a square of one colour."""
    bits = "".join(f"{sample:0{depth}b}" for sample in samples) * size
    bits += "0" * (-len(bits) % 8)
    return zlib.compress((b"\0" + int(bits, 2).to_bytes(len(bits) // 8, "big")) * size)


def frame_control(number: int, size: int, at: int = 0, blends: bool = False) -> bytes:
    return chunk(b"fcTL", struct.pack(">IIIIIHHBB", number, size, size, at, at, 1, 10, 0, blends))


def second_frame(data: bytes) -> bytes:
    return chunk(b"fdAT", struct.pack(">I", 2) + data)


TWO_FRAMES = chunk(b"acTL", struct.pack(">II", 2, 0))
BLACK_WHITE = chunk(b"PLTE", bytes([0, 0, 0, 255, 255, 255]))


def gif_dot(x: int, colour: tuple[int, int, int], delay: int = 0) -> bytes:
    control = b"!\xf9\4" + struct.pack("<BHBB", 0, delay, 0, 0) if delay else b""
    place = struct.pack("<4HB", x, 0, 1, 1, 0x80)
    return control + b"," + place + bytes(3) + bytes(colour) + b"\2\2\x4c\1\0"


def gif_row(path: str, width: int, *images: bytes) -> None:
    screen = struct.pack("<HHBBB", width, 1, 0, 0, 0)
    Path(path).write_bytes(b"GIF89a" + screen + b"".join(images) + b";")


def add_to_sample_entry(source: str, path: str, codec: bytes, kind: bytes, payload: bytes) -> None:
    """The MP4's index must be last, so that no offset moves."""
    data = bytearray(Path(source).read_bytes())
    box = struct.pack(">I", 8 + len(payload)) + kind + payload
    at = data.rindex(b"moov")
    for name in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", codec:
        at = data.index(name, at)
        size = int.from_bytes(data[at - 4:at], "big")
        data[at - 4:at] = (size + len(box)).to_bytes(4, "big")
    data[at - 4 + size:at - 4 + size] = box
    Path(path).write_bytes(data)
