"""What a user does with an installed Fibra, on the command line and in the window."""

import json
import math
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from screen import Screen

BUTTON_COLOUR = 0x2362C8
BAR_COLOUR = 0x0072B2  # Of the first component.
FLIGHTS = 336_776


@dataclass
class User:
    """Runs commands in their home folder, with nothing of the tests' environment."""

    enter: list[str]  # Starts a command in the place where Fibra is installed.
    root: Path  # That place's /, seen from outside.
    home: str
    prefix: str
    screen: Screen

    def outside(self, path: str) -> Path:
        return self.root / Path(self.home, path).relative_to("/")

    def command(self, *words: str) -> list[str]:
        settings = [f"HOME={self.home}", f"DISPLAY={self.screen.display}", "LANG=C.UTF-8"]
        settings.append(f"PATH={self.prefix}/bin:/usr/bin:/bin")
        return [*self.enter, "env", "-i", "-C", self.home, *settings, *words]

    def run(self, *words: str) -> str:
        result = subprocess.run(self.command(*words), capture_output=True, text=True, timeout=180)
        assert result.returncode == 0, f"{words}: {result.stdout}{result.stderr}"
        return result.stdout

    @contextmanager
    def starting(self, *words: str) -> Iterator[None]:
        with subprocess.Popen(self.command(*words)) as program:
            try:
                yield
                assert program.wait(60) == 0, f"{words} ended with {program.returncode}"
            finally:
                program.kill()


def use_command_line(user: User) -> None:
    sample = f"{user.prefix}/share/fibra/sample/nycflights13.tns.gz"
    assert json.loads(user.run("fibra-cli", "info", sample, "--json"))["sum"] == FLIGHTS

    # A table needs Arrow, and this one an encoding and the time zones: both rows are on 1 January.
    table = "when,café\n2024-01-01T12:00:00Z,a\n2024-01-02T03:00:00Z,a\n"
    user.outside("table.csv").write_bytes(table.encode("cp1252"))
    flags = ["--mode", "when:day", "--mode", "café", "--timezone", "America/New_York", "--json"]
    flags += ["--encoding", "windows-1252"]
    imported = json.loads(user.run("fibra-cli", "import", "table.csv", *flags))
    assert (imported["shape"], imported["sum"]) == ([1, 1], 2), imported
    zones = user.outside(f"{user.prefix}/lib/fibra/share/zoneinfo")
    assert zones.readlink().as_posix() == "/usr/share/zoneinfo", zones

    if not user.outside(f"{user.prefix}/bin/fibra-mpi").is_symlink():
        print("Skipped --processes: this build has no MPI.")
        return
    fit = ["cp", sample, "--rank", "3", "--iters", "3", "--device", "cpu", "--json"]
    alone = json.loads(user.run("fibra-cli", *fit))
    together = json.loads(user.run("fibra-cli", *fit, "--processes", "2"))
    assert together["bytes_moved"] > 0 and math.isclose(together["fit"], alone["fit"], rel_tol=1e-9)


def hues_in_the_middle(screen: Screen) -> int:
    """Text and panels are grey or blue. A colour map has many shades of green."""
    colours = np.unique(screen.pixels()[120:700, 300:1100]).astype(int)
    red, green, blue = colours >> 16, colours >> 8 & 255, colours & 255
    return int(np.sum((green > red + 30) & (green > blue + 10)))


def wait_for_start_page(screen: Screen) -> tuple[int, int]:
    """Returns the middle of the button "Try the sample"."""

    def button() -> np.ndarray:
        return np.argwhere(screen.pixels()[100:] == BUTTON_COLOUR)

    screen.wait_until("the start page shows", lambda: len(button()) > 2000)
    row, column = np.median(button(), axis=0)
    return int(column), int(row) + 100


def kinds_in(project: Path) -> list[str]:
    with h5py.File(project, locking=False) as file:
        return [item["kind"] for item in json.loads(file["manifest"][0])["items"]]


def use_window(user: User, opener: list[str]) -> None:
    """Decomposes the sample, saves it, and opens the project again through `opener`."""
    screen = user.screen
    project = user.outside("vols d'été.fibra")
    with user.starting("fibra"):
        screen.xdotool("mousemove", *map(str, wait_for_start_page(screen)), "click", "1")
        screen.wait_until("the pattern is drawn", lambda: hues_in_the_middle(screen) > 30)
        screen.press("^Untitled", "ctrl+d")
        screen.press("^Decompose", "Return")
        screen.wait_until("the dialog has gone", lambda: not screen.windows("^Decompose"))
        screen.press("^Untitled", "ctrl+s")
        screen.press("^Save project", "Return", after_typing="flights")
        saved = user.outside("flights.fibra")

        def model_is_saved() -> bool:
            screen.press("^flights", "ctrl+s")
            return "cp" in kinds_in(saved)

        screen.wait_until("the model is saved", model_is_saved)
        screen.press("^flights.fibra[^*]", "ctrl+q")

    saved.rename(project)
    with user.starting(*opener, project.name):
        screen.wait_until("the project is open", lambda: screen.windows("^vols d"))
        screen.wait_until("the model is drawn", lambda: np.sum(screen.pixels() == BAR_COLOUR) > 500)
        screen.press("^vols d", "ctrl+q")
        screen.wait_until("the window has gone", lambda: not screen.windows("^vols d"))


def seconds_to_start(user: User) -> float:
    """From the command to the drawn start page."""
    started = time.monotonic()
    with user.starting("fibra"):
        wait_for_start_page(user.screen)
        seconds = time.monotonic() - started
        user.screen.press("^Untitled", "ctrl+q")
    return seconds
