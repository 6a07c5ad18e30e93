"""Installs the wheel of a folder beside PyPI's h5py and pyarrow, and uses it with Fibra hidden.

The arguments are that folder, the conda manager, and the folders to hide.
"""

import sys
import tempfile
from pathlib import Path

from contents import output_of

TESTS = Path(__file__).resolve().parents[1] / "python"
HIDE = 'until [ "$1" = -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@"'
OTHERS = """
import h5py, pyarrow, pyarrow.parquet
pyarrow.parquet.write_table(pyarrow.table({"a": ["x", "y"], "b": ["u", "v"]}), "t.parquet")
h5py.File("t.h5", "w").create_dataset("x", data=[[1.0, 2.0], [2.0, 4.0]]).file.close()
"""
FIBRA = """
import fibra, pandas
rows = pandas.DataFrame({"who": [*"aabb"] * 3, "place": [*"xy"] * 6, "day": sorted("pqr" * 4)})
model = fibra.cp(rows, rank=1)
assert model.fit > 0.9999, model.fit
model.save("p.fibra")
"""
TOGETHER = """
assert fibra.import_("t.parquet", mode=["a", "b"]).sum == 2 and fibra.read("t.h5").sum == 9
assert "manifest" in h5py.File("p.fibra")
fibra.entries(model.parent).save("e.parquet")
assert pyarrow.parquet.read_table("e.parquet").num_rows == 12
"""


def main(packages: str, manager: str, *hidden: str) -> None:
    (wheel,) = Path(packages).glob("*.whl")
    with tempfile.TemporaryDirectory() as name:
        base, python = Path(name, "base"), Path(name, "venv/bin/python")
        output_of(
            manager, "create", "--yes", "--prefix", base, "--channel", "conda-forge", "python=3.13"
        )
        output_of(base / "bin/python", "-m", "venv", Path(name, "venv"))
        output_of(
            python,
            "-m",
            "pip",
            "install",
            wheel,
            "h5py",
            "pyarrow",
            "pandas",
            "scipy",
            "sparse",
            "xarray",
        )
        enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh", *hidden, "--"]
        for code in (OTHERS + FIBRA, FIBRA + OTHERS):
            folder = tempfile.mkdtemp(dir=name)
            output_of(*enter, "env", "--chdir", folder, python, "-c", code + TOGETHER)
        for test in sorted(TESTS.glob("python_*.py")):
            output_of(*enter, python, "-B", test)
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.0f} MB. It works in a new environment.")


if __name__ == "__main__":
    main(*sys.argv[1:])
