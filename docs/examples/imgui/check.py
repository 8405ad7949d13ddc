"""Usage: check.py CHECK_IMAGE_BROWSER

Runs the check on a folder of 2,000 icons of noise, in which any wrong texel shows, and on files
that the browser must name and leave out.
"""

import os
import random
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SIZES = [(side, side) for side in (16, 16, 22, 24, 32, 32, 48, 48, 64, 96)] + [(1, 1), (300, 2)]


def png(width: int, height: int, rows: bytes) -> bytes:
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(rows, 0), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def noise(source: random.Random, width: int, height: int) -> bytes:
    return png(width, height, b"".join(b"\0" + source.randbytes(4 * width) for _ in range(height)))


def write_folder(folder: Path) -> dict[str, str]:
    """Returns what the browser must say of each bad file."""
    source = random.Random(1)
    (folder / "folder.png").mkdir()
    (folder / "folder.png/loop").symlink_to(folder)
    (folder / "folder.png/%s ##\u00e9.PNG").write_bytes(noise(source, 20, 30))
    (folder / "notes.txt").write_text("not an image, and not named as one")
    for number in range(2000):
        (folder / f"{number:04}.png").write_bytes(noise(source, *source.choice(SIZES)))
    (folder / "0-empty.png").touch()
    (folder / "0-text\x1b.png").write_text("not an image at all")
    (folder / "0-short.png").write_bytes(noise(source, 32, 32)[:2000])
    (folder / "0-huge.png").write_bytes(png(100000, 100000, b""))
    (folder / "0-link.png").symlink_to("nowhere")
    os.mkfifo(folder / "0-pipe.png")
    return {
        "0-empty.png": "the file is cut short",
        "0-text?.png": "Not a PNG file",
        "0-short.png": "the file is cut short",
        "0-huge.png": "it is over 8192 pixels a side",
        "0-link.png": "No such file or directory",
        "0-pipe.png": "it is not a regular file",
    }


def main(program: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        messages = write_folder(Path(folder))
        command = [program, folder, str(len(messages))]
        result = subprocess.run(command, text=True, stderr=subprocess.PIPE)
    sys.stderr.write(result.stderr)
    unsaid = [name for name, why in messages.items() if f"{name}: {why}\n" not in result.stderr]
    if unsaid and not result.returncode:
        sys.exit(f"the message is missing or wrong for {unsaid}")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
