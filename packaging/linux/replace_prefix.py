"""Replaces the environment's folder, which conda wrote into some libraries, by the installed one.

Otherwise they would look for settings and plugins in a folder of the computer that built them.
"""

import os
import re
import sys
from pathlib import Path


def replaced(content: bytes, old: bytes, new: bytes) -> bytes:
    if not content.startswith(b"\x7fELF"):
        return content.replace(old, new)
    if len(new) > len(old):
        sys.exit(f"The environment's path must have at least {len(new)} characters.")
    # Each C string keeps its place and is padded, so no offset changes.
    return re.sub(
        re.escape(old) + b"[^\0]*",
        lambda string: string[0].replace(old, new).ljust(len(string[0]), b"\0"),
        content,
    )


def main() -> None:
    old, new = map(os.fsencode, sys.argv[1:3])
    for file in map(Path, sys.argv[3:]):
        content = file.read_bytes()
        if old in content:
            file.write_bytes(replaced(content, old, new))


if __name__ == "__main__":
    main()
