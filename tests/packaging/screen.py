"""A virtual screen of its own, with a pointer and a keyboard."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 1440, 900
PATIENCE_SECONDS = 90


class Screen:
    def __init__(self, display: str, folder: Path) -> None:
        self.display = display
        self.folder = folder

    def xdotool(self, *words: str) -> str:
        environment = {**os.environ, "DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        command = ["xdotool", *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def pixels(self) -> np.ndarray:
        """Rows of 0xRRGGBB. They end Xvfb's file."""
        content = (self.folder / "Xvfb_screen0").read_bytes()[-4 * WIDTH * HEIGHT :]
        return np.frombuffer(content, "<u4").reshape(HEIGHT, WIDTH) & 0xFFFFFF

    def wait_until(self, what: str, happened: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not happened():
            assert time.monotonic() < deadline, f"Waited in vain until {what}."
            time.sleep(0.03)

    def windows(self, title: str) -> list[str]:
        return self.xdotool("search", "--onlyvisible", "--name", title).split()

    def press(self, title: str, keys: str, after_typing: str = "") -> None:
        """In the window whose title matches, once it shows. No window manager focuses it."""
        self.wait_until(f"the window '{title}' shows", lambda: self.windows(title))
        self.xdotool("windowfocus", "--sync", self.windows(title)[0], "sleep", "0.3")
        self.xdotool("type", after_typing)
        self.xdotool("key", keys)


@contextmanager
def virtual_screen(folder: Path) -> Iterator[Screen]:
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-fbdir", str(folder)]
    command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield Screen(":" + server.stdout.readline().strip(), folder)
        finally:
            server.terminate()
