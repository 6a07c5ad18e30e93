"""Makes the icons of Windows and macOS from resources/icons/fibra.svg. Needs rsvg-convert."""

import struct
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
WINDOWS_SIZES = (16, 24, 32, 48, 64, 256)
MACOS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
# macOS draws an icon's square on 824 of its 1024 points.
MACOS_MARGIN = 100 / 1024


def png(size: int, margin: float = 0) -> bytes:
    edge = round(size * margin)
    inner = size - 2 * edge
    options = [f"--page-width={size}", f"--page-height={size}", f"--left={edge}", f"--top={edge}"]
    options += [f"--width={inner}", f"--height={inner}"]
    source = HERE.parent / "resources/icons/fibra.svg"
    return subprocess.check_output(["rsvg-convert", *options, str(source)])


def windows_icon() -> bytes:
    directory = struct.pack("<HHH", 0, 1, len(WINDOWS_SIZES))
    images = b""
    for size in WINDOWS_SIZES:
        image = png(size)
        offset = 6 + 16 * len(WINDOWS_SIZES) + len(images)
        directory += struct.pack("<BBxxHHII", size % 256, size % 256, 1, 32, len(image), offset)
        images += image
    return directory + images


def chunk(kind: bytes, content: bytes) -> bytes:
    return kind + struct.pack(">I", 8 + len(content)) + content


def macos_icon() -> bytes:
    parts = [chunk(kind, png(size, MACOS_MARGIN)) for kind, size in MACOS_SIZES.items()]
    return chunk(b"icns", b"".join(parts))


if __name__ == "__main__":
    (HERE / "windows/fibra.ico").write_bytes(windows_icon())
    (HERE / "macos/fibra.icns").write_bytes(macos_icon())
