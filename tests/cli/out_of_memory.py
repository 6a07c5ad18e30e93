"""Runs each kind of work under ever larger limits on memory: out_of_memory.py FIBRA-CLI."""

import gzip
import resource
import subprocess
import sys
import tempfile
import unittest
from functools import partial
from pathlib import Path

CLI = str(Path(sys.argv.pop(1)).resolve())
SAMPLE = Path(__file__).resolve().parents[2] / "resources/sample/nycflights13.tns.gz"
COMMANDS = [
    ["cp", "flights.fibra", "--rank", "8", "--iters", "2", "--device", "cpu"],
    ["tucker", str(SAMPLE), "--ranks", "3,3,3,3,3", "--iters", "1", "--device", "cpu"],
    ["multiply", "random:200000x8", "random:8x8", "--device", "cpu"],
    ["eval", "s[i] = log1p(X[i,j,k,l,m])", "X=flights.fibra", "--device", "cpu"],
    ["import", "table.csv", "--mode", "1", "--mode", "4"],
]


class OutOfMemory(unittest.TestCase):
    def test_the_error_names_the_cause_and_the_project_stays(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        run = partial(subprocess.run, cwd=folder, capture_output=True, text=True, timeout=120)
        run([CLI, "convert", str(SAMPLE), "flights.fibra"], check=True)
        run([CLI, "convert", "random:2x2", "out.fibra"], check=True)
        rows = gzip.decompress(SAMPLE.read_bytes()).replace(b" ", b",")
        (folder / "table.csv").write_bytes(b"a,b,c,d,e,f\n" + rows)
        before = (folder / "out.fibra").read_bytes()

        for command in COMMANDS:
            with self.subTest(command[0]):
                (folder / "out.fibra").write_bytes(before)
                for failures, mebibytes in enumerate(range(12, 1000, 6)):
                    limit = partial(
                        resource.setrlimit, resource.RLIMIT_DATA, (mebibytes << 20,) * 2
                    )
                    outcome = run(
                        [CLI, *command, "--threads", "2", "-o", "out.fibra"], preexec_fn=limit
                    )
                    if outcome.returncode == 0:
                        self.assertGreater(failures, 2)
                        break
                    self.assertEqual(outcome.returncode, 1, (mebibytes, outcome.stderr))
                    self.assertRegex(outcome.stderr, "not enough memory|pthread_create has failed")
                    self.assertEqual((folder / "out.fibra").read_bytes(), before)
                    if "The result is in out-rescued.fibra" in outcome.stderr:
                        (folder / "out-rescued.fibra").unlink()
                    self.assertEqual(len(list(folder.iterdir())), 3)
                else:
                    self.fail("It never had enough memory.")


if __name__ == "__main__":
    unittest.main()
