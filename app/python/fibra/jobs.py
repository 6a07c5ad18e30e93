"""Runs the engine on another thread, so that Ctrl+C is heard and progress can be shown."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

from fibra import _engine

QUIET_SECONDS = 1.0
STEP_SECONDS = 0.1


class Progress(NamedTuple):
    """What a job is doing. The numbers are None where they are not known."""

    activity: str
    fraction: float | None
    seconds_left: float | None

    def __str__(self) -> str:
        share = "" if self.fraction is None else f"{self.fraction:4.0%} "
        left = "" if self.seconds_left is None else f", about {self.seconds_left:.0f} s left"
        return share + self.activity + left


type Watcher = Callable[[Progress], object] | bool


class ProgressLine:
    """One line on a terminal or in a notebook, once a job has taken a while."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.width = 0

    def __call__(self, progress: Progress) -> None:
        self.seconds += STEP_SECONDS
        if self.seconds > QUIET_SECONDS and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            self.write(str(progress)[:79])

    def write(self, text: str) -> None:
        if text or self.width:
            print(text.ljust(self.width), end="\r", file=sys.stderr, flush=True)
        self.width = len(text)


def watched[T](work: Callable[[_engine.Job], T], progress: Watcher = True) -> T:
    job = _engine.Job()
    line = ProgressLine()
    watcher = line if progress is True else progress
    with ThreadPoolExecutor(1) as thread:
        try:
            result = thread.submit(work, job)
            while not wait([result], STEP_SECONDS).done:
                if watcher:
                    watcher(Progress(*job.progress()))
        finally:
            job.stop()
            line.write("")
    return result.result()
