"""Projects, as the window and the command line open them."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping

from fibra import _engine
from fibra.errors import Error, UsageError, warn
from fibra.items import Item, item_of
from fibra.jobs import watched
from fibra.reports import FilePath, Table, html_table


class Project(Mapping[str, Item]):
    """Items by their names, each with all that it was made from."""

    steps: Table | None = None
    """Of a replay: whether each step was done, and else why not."""

    def __init__(self, *items: Item) -> None:
        self._file = _engine.ProjectFile()
        self._path: FilePath | None = None
        self._nodes: list[_engine.Item] = []
        self.add(*items)

    def add(self, *items: Item) -> None:
        """An item whose name is taken gets a number after it."""
        self._nodes = _engine.with_origins(self._nodes + [item._node for item in items])

    def save(self, path: FilePath | None = None, *, overwrite: bool = False) -> None:
        """Without `overwrite`, it spares any other file, and its own if that has been changed."""
        target = path or self._path
        if target is None:
            raise UsageError("This project has no file yet. Name one.")
        warn(watched(lambda job: self._file.save(self._nodes, target, overwrite, job)))
        self._path = os.path.abspath(target)

    def __getitem__(self, name: str) -> Item:
        for node in self._nodes:
            if node.name == name:
                return item_of(node, kept=self)
        raise KeyError(f"There is no item {name!r}, but {list(self)}.")

    def __iter__(self) -> Iterator[str]:
        return (node.name for node in self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return f"<fibra.Project {list(self)}>"

    def _repr_html_(self) -> str:
        rows = [(node.name, node.summary()) for node in self._nodes]
        return html_table("Fibra project", rows)


def open(path: FilePath) -> Project:
    """Reads a project's list of items. Their data follows when it is first asked for."""
    project = Project()
    project._nodes = project._file.open(path)
    project._path = os.path.abspath(path)
    return project


def show(path: FilePath) -> subprocess.Popen[bytes]:
    """Opens a saved project, or any file, in Fibra's window, which outlives this program."""
    program = shutil.which("fibra")
    if program is None:
        raise Error("The window is not installed: there is no `fibra` on the PATH.")
    if not os.path.exists(path):
        raise Error(f"{os.fspath(path)} does not exist. Save the project first.")
    command = [program, os.path.abspath(path)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
