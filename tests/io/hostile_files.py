"""Gives Fibra absurd, damaged and foreign files: hostile_files.py FIBRA-CLI."""

import gzip
import io
import json
import struct
import subprocess
import sys
import unittest
import zipfile
import zlib
from typing import Any

from exchange import CLI, Exchange, np, require

require("h5py", "scipy")

import h5py  # noqa: E402
import scipy.io  # noqa: E402
import scipy.sparse as sp  # noqa: E402

# A child inherits its parent's peak, so a small process measures. The limit on its data also
# catches memory that is asked for and never touched.
MEASURE = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss >> 10)
"""
TOO_LARGE = "does not fit in memory|over 500 times the file|cannot lie in a file"


def npy_header(*shape: int, kind: str = "<f8") -> bytes:
    text = io.BytesIO()
    header = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(text, header)
    return text.getvalue()


class Hostile(Exchange):
    def assert_refused(self, fault: str, content: bytes | None = None) -> None:
        """Of the file "a", which is first given `content`."""
        if content is not None:
            (self.folder / "a").write_bytes(content)
        command = [sys.executable, "-S", "-c", MEASURE, str(CLI), "info", "a", "--threads", "1"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        status, mebibytes = map(int, done.stdout.split()[-2:])
        self.assertEqual(status, 1, done.stdout)
        self.assertRegex(done.stderr, fault)
        self.assertLess(mebibytes, 64)

    def zipped(self, members: dict[str, bytes]) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return packed.getvalue()

    def mat(self, array: Any) -> bytes:
        packed = io.BytesIO()
        scipy.io.savemat(packed, {"x": array})
        return packed.getvalue()

    def test_absurd_numpy_headers_are_refused_at_once(self) -> None:
        for length in (10**8, 3 * 10**8, 4 * 10**9):
            self.assert_refused(TOO_LARGE, npy_header(length, 1))
        self.assert_refused(TOO_LARGE, self.zipped({"x.npy": npy_header(10**6, 10**6)}))
        self.assert_refused("at most 4,294,967,295", npy_header(2**40))
        self.assert_refused("17 modes", npy_header(*[1] * 17) + bytes(8))
        # A true bomb: 2 GB of doubles from 250 KB.
        bomb = self.zipped({"x.npy": npy_header(16000, 16000, kind="|u1") + bytes(16000**2)})
        self.assert_refused(TOO_LARGE, bomb)
        small = self.zipped({"x.npy": npy_header(2) + bytes(16)})
        size_field = small.index(b"PK\1\2") + 24
        self.assert_refused(TOO_LARGE, small[:size_field] + b"\xf0" * 4 + small[size_field + 4 :])
        np.savez(
            self.folder / "f.npz", coords=[[0], [0]], data=[1], shape=[10**5] * 2, fill_value=1
        )
        self.assert_refused(TOO_LARGE, (self.folder / "f.npz").read_bytes())

    def test_absurd_mat_headers_are_refused_at_once(self) -> None:
        def patched(content: bytes, offset: int, *numbers: int) -> bytes:
            new = struct.pack(f"<{len(numbers)}I", *numbers)
            return content[:offset] + new + content[offset + len(new) :]

        dense, matrix = self.mat(np.eye(3)), self.mat(sp.eye_array(3, format="csc"))
        length, room, sizes = 132, 148, 160
        self.assert_refused("but has 9 values", patched(dense, sizes, 2**31 - 1, 2**31 - 1))
        self.assert_refused("cut short", patched(dense, length, 2**32 - 8))
        self.assert_refused(TOO_LARGE, patched(matrix, room, 2**31 - 1))
        self.assert_refused("other columns", patched(matrix, sizes, 3, 2**31 - 1))
        packed = zlib.compress(patched(dense, length, 2**32 - 8)[128:])
        self.assert_refused(TOO_LARGE, dense[:128] + struct.pack("<II", 15, len(packed)) + packed)

    def test_absurd_hdf5_sizes_are_refused_at_once(self) -> None:
        for shape, fault in (((10**6, 10**6), TOO_LARGE), ((10**4, 10**4), "never written")):
            with h5py.File(self.folder / "a", "w") as file:
                file.create_dataset("x", shape, "f8", chunks=(100, 100))
            self.assert_refused(fault)
        iso = {"version": "0.1", "data_types": {"values": "iso[int8]"}, "shape": [10**5] * 2}
        for keys, fault in (
            (
                {"format": "COO", "number_of_stored_values": 10**15},
                "declares 1,000,000,000,000,000",
            ),
            ({"format": "DMAT", "number_of_stored_values": 10**10}, TOO_LARGE),
        ):
            with h5py.File(self.folder / "a", "w") as file:
                file.update(values=[1], indices_0=[0], indices_1=[0])
                file.attrs["binsparse"] = json.dumps({"binsparse": iso | keys})
            self.assert_refused(fault)

    def test_damaged_hdf5_strings_are_refused_at_once(self) -> None:
        with h5py.File(self.folder / "a", "w", userblock_size=512) as file:
            file.update(x=np.ones(2), labels_0=["a", "b"])
            length = file["labels_0"].id.get_offset()
        self.assertEqual(self.texts("a"), {"labels_0": ["a", "b"]})
        whole = (self.folder / "a").read_bytes()
        for at, patch in ((length, b"\xf0" * 4), (whole.index(b"GCOL") + 16, bytes(16))):
            self.assert_refused("damaged", whole[:at] + patch + whole[at + len(patch) :])

    def test_a_short_lzf_chunk_is_refused(self) -> None:
        with h5py.File(self.folder / "a", "w") as file:
            dataset = file.create_dataset("x", 99, "f8", compression="lzf")
            dataset.id.write_direct_chunk((0,), b"\7" + bytes(8))
        self.assert_refused("damaged")

    def test_absurd_binary_tensors_are_refused_at_once(self) -> None:
        for count in (10**8, 10**9, 2**63):
            self.assert_refused(TOO_LARGE, struct.pack("<i6Q", 0, 8, 8, 2, 5, 5, count))
            self.assert_refused(
                TOO_LARGE, b"sptn" + struct.pack("<2I5Q", 2, 64, 5, 5, 32, 32, count)
            )
            self.assert_refused(TOO_LARGE, b"dntn" + struct.pack("<2I2Q", 1, 64, 5, count))
        self.assert_refused("4000000000 modes", b"sptn" + struct.pack("<2I", 4 * 10**9, 64))

    def test_a_file_that_is_cut_short_or_has_a_changed_value_says_so(self) -> None:
        values = self.random.normal(size=(40, 30))
        self.save("x.npy", values)
        scipy.io.savemat(self.folder / "z.mat", {"x": values}, do_compression=True)
        for name in ("x.npz", "x.h5", "x.mat", "z.mat", "x.fibra"):
            path = self.convert("x.npy", name) if name != "z.mat" else self.folder / name
            whole = path.read_bytes()
            for length in (20, 130, len(whole) // 2, len(whole) - 9):
                path.write_bytes(whole[:length])
                self.assertRegex(self.error(name), f"{name}.*(damaged|ends before)")
            if name != "x.mat":  # It has no checksum.
                middle = max(whole.find(values[9].tobytes()), 5000)
                path.write_bytes(whole[:middle] + bytes(8) + whole[middle + 8 :])
                self.assertIn("damaged", self.error(name))

    def test_a_ring_in_a_heap_is_damage(self) -> None:
        for user_block in (0, 512):
            with h5py.File(self.folder / "a.h5", "w", userblock_size=user_block) as file:
                file["x"] = np.eye(2)
            self.assert_reads("a.h5", np.eye(2))
            content = bytearray((self.folder / "a.h5").read_bytes())
            _, free, data = struct.unpack_from("<3Q", content, content.find(b"HEAP") + 8)
            struct.pack_into("<Q", content, user_block + data + free, free)
            self.assert_refused("damaged", bytes(content))

    def test_tables_and_archives_are_told_what_to_do(self) -> None:
        for name, (content, advice) in {
            "a.xlsx": (self.zipped({"xl/workbook.xml": b""}), "fibra-cli import"),
            "a.ods": (self.zipped({"mimetype": b"", "content.xml": b""}), "fibra-cli import"),
            "a.xls": (bytes.fromhex("d0cf11e0a1b11ae1"), "fibra-cli import"),
            "a.parquet": (b"PAR1\0\0PAR1", "fibra-cli import"),
            "a.csv": (b"from,to\na,b\n", "fibra-cli import"),
            "a.TSV.gz": (gzip.compress(b"1\t2\n1\tb\n"), "fibra-cli import"),
            "a.zip": (self.zipped({"a.tns": b"1 1"}), "Unpack it"),
            "a.mat.gz": (gzip.compress(self.mat(np.eye(2))), "gunzip"),
        }.items():
            (self.folder / name).write_bytes(content)
            self.assertIn(advice, self.error(name))

    def test_a_trace_never_overwrites_a_project(self) -> None:
        path = self.convert(self.save("x.npy", np.eye(2)), "p.fibra")
        for content in (path.read_bytes(), path.read_bytes()[:500]):
            path.write_bytes(content)
            self.assertEqual(self.fibra("info", "x.npy", "--trace", "p.fibra").returncode, 2)
            self.assertEqual(path.read_bytes(), content)


if __name__ == "__main__":
    unittest.main()
