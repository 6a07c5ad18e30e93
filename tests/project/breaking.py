"""Kills saves, and opens projects that point at other files: breaking.py FIBRA-CLI."""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np

CLI = sys.argv.pop(1)
KILLS = 200


class Breaking(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.folder / "a.fibra"
        subprocess.run(
            [CLI, "convert", "random:40x5", self.project], check=True, capture_output=True
        )
        self.good = self.project.read_bytes()

    def info(self) -> subprocess.CompletedProcess[str]:
        return subprocess.run([CLI, "info", self.project, "--json"], capture_output=True, text=True)

    def start_save(self, before: Callable[[], None] | None = None) -> subprocess.Popen[bytes]:
        self.project.write_bytes(self.good)
        command = [CLI, "convert", "random:40000x10", str(self.project)]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=before)

    def siblings(self) -> list[Path]:
        return list(self.folder.glob(".fibra-*.partial"))

    def wait_for_writing(self, save: subprocess.Popen[bytes]) -> None:
        while save.poll() is None and not self.siblings():
            time.sleep(0.0002)

    def test_a_killed_save_leaves_the_old_project_or_the_whole_new_one(self) -> None:
        with self.start_save() as save:
            self.wait_for_writing(save)
            started = time.monotonic()
        seconds = time.monotonic() - started
        size = self.project.stat().st_size
        with h5py.File(self.project) as file:
            values = file["items/2/values"][:]

        draw = random.Random(1)
        torn = 0
        for kill in range(KILLS):
            # Half die at a random byte, by a limit on the file's size, and half at a random time.
            most = (draw.randrange(size),) * 2
            limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, most)
            with self.start_save(limit if kill % 2 else None) as save:
                if kill % 2 == 0:
                    self.wait_for_writing(save)
                    time.sleep(draw.uniform(0, seconds))
                    save.kill()
            if self.project.read_bytes() != self.good:
                with h5py.File(self.project) as file:
                    np.testing.assert_array_equal(file["items/2/values"][:], values)
                    self.assertEqual(len(json.loads(file["manifest"][0])["items"]), 2)
            for sibling in self.siblings():
                torn += 1
                sibling.unlink()
        self.assertGreaterEqual(torn, KILLS // 2)

    def test_a_project_cannot_name_other_files(self) -> None:
        other, raw = self.folder / "other.h5", self.folder / "raw"
        shutil.copy(self.project, other)
        np.ones(200).tofile(raw)
        name = "items/1/values"
        layout = h5py.VirtualLayout((200,), "f8")
        layout[:] = h5py.VirtualSource(other, name, (200,))

        def link(file: h5py.File, place: str) -> None:
            file[place] = h5py.ExternalLink(other, place)

        def through_a_soft_link(file: h5py.File, place: str) -> None:
            file["outside"] = h5py.ExternalLink(other, "/")
            file[place] = h5py.SoftLink(f"/outside/{place}")

        edits: list[tuple[str, Callable[[h5py.File, str], object]]] = [
            *((place, link) for place in (name, "items/1", "items", "manifest")),
            (name, through_a_soft_link),
            (name, lambda file, at: file.create_virtual_dataset(at, layout)),
            (name, lambda file, at: file.create_dataset(at, (200,), "f8", external=raw)),
        ]
        self.assertEqual(self.info().returncode, 0)
        for number, (place, edit) in enumerate(edits):
            with self.subTest(number):
                self.project.write_bytes(self.good)
                with h5py.File(self.project, "r+") as file:
                    del file[place]
                    edit(file, place)
                with h5py.File(self.project) as file:
                    self.assertGreater(len(file[place]), 0, "h5py follows it")
                outcome = self.info()
                self.assertEqual(outcome.returncode, 1, outcome.stdout)
                self.assertIn("a.fibra is damaged", outcome.stderr)


if __name__ == "__main__":
    unittest.main()
