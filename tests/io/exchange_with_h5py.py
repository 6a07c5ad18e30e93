"""Passes HDF5 files between Fibra and h5py: exchange_with_h5py.py FIBRA-CLI."""

import json
import unittest
from typing import Any

from exchange import LABELS, Exchange, np, require

require("h5py", "scipy")

import h5py  # noqa: E402
import scipy.sparse as sp  # noqa: E402

PREDEFINED = {
    "DVEC": "d1", "CVEC": "s1", "DMAT": "d2", "DMATR": "d2", "DMATC": "d2", "CSR": "d1 s1",
    "CSC": "d1 s1", "DCSR": "s1 s1", "DCSC": "s1 s1", "COO": "s2", "COOR": "s2", "COOC": "s2",
}  # fmt: skip


def level_arrays(dense: Any, levels: str) -> dict[str, Any]:
    """Binsparse's arrays for levels such as "d1 s2": dense or sparse, and the rank."""
    arrays: dict[str, Any] = {}
    positions: list[tuple[int, ...]] = [()]
    mode = 0
    for level in levels.split():
        rank = int(level[1])
        cells = list(np.ndindex(dense.shape[mode : mode + rank]))
        runs = [[p + c for c in cells if level[0] == "d" or dense[p + c].any()] for p in positions]
        positions = [position for run in runs for position in run]
        if level[0] == "s":
            if mode > 0:
                arrays[f"pointers_to_{mode}"] = np.cumsum([0, *map(len, runs)])
            for n in range(mode, mode + rank):
                arrays[f"indices_{n}"] = np.array([p[n] for p in positions], "u2")
        mode += rank
    return arrays | {"values": np.array([dense[p] for p in positions])}


def put_compressed(group: Any, matrix: Any) -> Any:
    group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
    return group


class WithH5py(Exchange):
    def create(self, **options: Any) -> Any:
        return h5py.File(self.folder / "a.h5", "w", **options)


class Binsparse(WithH5py):
    def write(
        self, arrays: Any, shape: Any, group: str = "/", kind: str = "float64", **keys: Any
    ) -> str:
        descriptor = {"version": "0.1", "shape": shape, "data_types": {"values": kind}} | keys
        with self.create() as file:
            file.require_group(group).update(arrays)
            file[group].attrs["binsparse"] = json.dumps({"binsparse": descriptor, "author": "x"})
        return "a.h5"

    def test_every_predefined_format_reads(self) -> None:
        for name, levels in PREDEFINED.items():
            dense = self.sparse(9) if "VEC" in name else self.sparse(6, 5) * [1, 1, 0, 1, 1]
            arrays = level_arrays(dense.T if name[-1] == "C" else dense, levels)
            keys: Any = {"format": name, "number_of_stored_values": len(arrays["values"])}
            self.assert_reads(self.write(arrays, dense.shape, **keys), dense)
            self.assertEqual(self.warnings, "")
            self.assert_reads(
                self.write(arrays, dense.shape, "/a/b", version="0.1.0", **keys), dense
            )

    def test_custom_levels_read_without_a_format(self) -> None:
        dense = self.sparse(3, 4, 5)
        for levels in ("s3", "s1 s1 s1", "d1 s2", "d2 s1", "s1 d1 s1", "s2 d1", "d3"):
            for order in ([0, 1, 2], [1, 2, 0], [2, 1, 0]):
                level: dict[str, Any] = {"level_desc": "element"}
                for kind, rank in map(tuple, reversed(levels.split())):
                    described = "dense" if kind == "d" else "sparse"
                    level = {"level_desc": described, "rank": int(rank), "level": level}
                arrays = level_arrays(dense.transpose(order), levels)
                self.write(arrays, dense.shape, custom={"level": level, "transpose": order})
                self.assert_reads("a.h5", dense)

    def test_types_structures_fill_and_base_are_honoured(self) -> None:
        def check(values: Any, expected: Any, *flags: str, extra: Any = None, **keys: Any) -> None:
            arrays = {"indices_0": [1, 1], "indices_1": [0, 1], "values": values} | (extra or {})
            self.assert_reads(self.write(arrays, [2, 2], format="COO", **keys), expected, *flags)

        check(np.array([7], "i1"), [[0, 0], [7, 7]], kind="iso[int8]")
        check(np.array([1, 0], "u1"), [[0, 0], [1, 0]], kind="bint8")
        check([2, 3], [[0, 2], [2, 3]], structure="symmetric_lower")
        check([2, 0], [[0, -2], [2, 0]], structure="skew_symmetric_lower")
        upper = {"indices_0": [0, 1], "indices_1": [1, 1]}
        check([2, 3], [[0, 2], [2, 3]], extra=upper, structure="symmetric_upper")
        for part, expected in {"real": [[0, 3], [3, 1]], "magnitude": [[0, 5], [5, 1]]}.items():
            check(
                [3, 4, 1, 0],
                expected,
                "--complex",
                part,
                kind="complex[float32]",
                structure="hermitian_lower",
            )
        self.assertIn("--complex", self.error("a.h5"))
        for fill in (0, 9, np.nan):
            check([2, 3], [[fill, fill], [2, 3]], extra={"fill_value": [fill]}, fill=True)
        unsorted = {"indices_0": [2, 1], "indices_1": [1, 2]}
        check([2, 3], [[0, 3], [2, 0]], extra=unsorted, index_base=1, sorted=False)

    def test_bad_descriptors_name_their_fault(self) -> None:
        arrays = level_arrays(np.eye(2), "d1 s1")
        for keys, fault in (
            ({"version": "2.0"}, "version"), ({"format": "ELL"}, "unknown format"),
            ({"format": "DCSR"}, "no array indices_0"), ({"format": "CVEC"}, "shape of 2"),
            ({"number_of_stored_values": 3}, "declares 3"), ({"data_types": 1}, "incomplete"),
        ):  # fmt: skip
            self.assertIn(fault, self.error(self.write(arrays, [2, 2], **{"format": "CSR"} | keys)))

    def test_h5py_reads_what_fibra_writes(self) -> None:
        for dense, name in ((self.sparse(5, 4), "COOR"), (self.sparse(5, 4, 3), "custom")):
            with h5py.File(self.convert(self.save_labelled(dense), "b.bsp")) as file:
                descriptor = json.loads(file.attrs["binsparse"])["binsparse"]
                self.assertEqual(
                    (descriptor["format"], descriptor["shape"]), (name, [*dense.shape])
                )
                self.assertEqual(descriptor["number_of_stored_values"], np.count_nonzero(dense))
                for key, array in level_arrays(dense, f"s{dense.ndim}").items():
                    np.testing.assert_array_equal(file[key], array)
                    self.assertEqual(descriptor["data_types"][key], file[key].dtype.name)
                self.assertEqual(file["labels_0"].asstr()[:].tolist(), LABELS)
        with h5py.File(self.convert(self.save("a.npy", [[1, np.nan]]), "b.hdf5")) as file:
            self.assertTrue(json.loads(file.attrs["binsparse"])["binsparse"]["fill"])
            self.assertTrue(np.isnan(file["fill_value"][0]))


class SingleCell(WithH5py):
    def test_anndata_of_every_age_reads_with_labels(self) -> None:
        dense, genes = self.sparse(5, 3), ["a", "b", "é"]
        texts = {"mode_names": ["obs", "var"], "labels_0": LABELS, "labels_1": genes}
        for x in (sp.csr_array(dense), sp.csc_array(dense), dense):
            with self.create() as file:
                file["layers/twice"] = 2 * dense
                if x is dense:
                    file["X"] = dense
                else:
                    group = put_compressed(file.create_group("X"), x)
                    group.attrs.update({"encoding-type": x.format + "_matrix", "shape": x.shape})
                file.update({"obs/cell/values": LABELS, "obs/cell/mask": np.zeros(5, bool)})
                if x is dense:
                    file.update({"var/gene/categories": genes[::-1], "var/gene/codes": [2, 1, 0]})
                else:
                    file.create_dataset("var/gene", data=genes, compression="lzf")
                file["obs"].attrs["_index"], file["var"].attrs["_index"] = "cell", "gene"
            self.assert_reads("a.h5", dense)
            self.assert_reads("a.h5", 2 * dense, "--array", "layers/twice")
            self.assertEqual(self.texts("a.h5"), texts)
            self.assertEqual(self.texts("a.h5", "--array", "layers/twice"), texts)
        with self.create() as file:
            group = put_compressed(file.create_group("X"), sp.csr_array(dense))
            group.attrs.update(h5sparse_format="csr", h5sparse_shape=dense.shape)
            for frame, labels in {"obs": LABELS, "var": genes}.items():
                file[frame] = np.array(
                    [(1, x.encode()) for x in labels], [("n", "i4"), ("index", "S40")]
                )
        self.assert_reads("a.h5", dense)
        self.assertEqual(self.texts("a.h5"), texts)

    def test_10x_has_features_as_rows(self) -> None:
        dense = self.sparse(3, 3)
        for name, ids, names in (
            ("matrix", "features/id", "features/name"),
            ("hg19", "genes", "gene_names"),
        ):
            with self.create() as file:
                group = put_compressed(file.create_group(name), sp.csc_array(dense))
                group.update(shape=dense.shape, barcodes=np.array(["AA", "AC", "AG"], "S"))
                group.update(
                    {ids: np.array(["1", "2", "3"], "S"), names: np.array(["x", "y", "x"], "S")}
                )
            self.assert_reads("a.h5", dense)
            self.assertEqual(self.texts("a.h5")["labels_0"], ["x (1)", "y", "x (3)"])
            self.assertEqual(self.texts("a.h5")["labels_1"], ["AA", "AC", "AG"])


class AnyDataset(WithH5py):
    def test_types_and_chunks_read(self) -> None:
        base = abs(self.random.normal(size=(3, 4, 5)) * 20)
        for kind in ("f8", ">f4", "f2", "i1", ">u2", "i8", "?"):
            with self.create(userblock_size=512) as file:
                file.create_dataset("a/b", data=base.astype(kind), compression="gzip")
                file["a/ring"], file["alias"] = file["/"], h5py.SoftLink("/a/b")
            self.assert_reads("a.h5", base.astype(kind))
        large = self.random.integers(99, size=(3, 700, 1100)).astype("f4")
        large[1, 2, 3] = np.nan
        for chunks in (None, (3, 700, 7), (2, 600, 1000), (1, 9, 1100)):
            with self.create() as file:
                file.create_dataset("x", data=large, chunks=chunks)
            self.assert_reads("a.h5", large)
        with self.create() as file:
            file.update(z=np.full((2, 2), 3 + 4j), words=["a"])
            file.create_dataset("lzf", data=large[0, :99], compression="lzf", shuffle=True)
            packed = file.create_dataset(
                "packed", 9, "f8", compression=400, allow_unknown_filter=True
            )
            packed.id.write_direct_chunk((0,), b"x")
        self.assert_reads("a.h5", large[0, :99], "--array", "lzf")
        self.assert_reads("a.h5", np.full((2, 2), 5), "--array", "/z", "--complex", "magnitude")
        self.assertIn("filter 400", self.error("a.h5", "--array", "packed"))

    def test_netcdf_attributes_mark_gaps_and_scale(self) -> None:
        with self.create() as file:
            packed = file.create_dataset("x", data=np.array([[4, -9999], [0, 2]], "i2"))
            packed.attrs.update(_FillValue=np.int16(-9999), scale_factor=0.5, add_offset=10.0)
        self.assert_reads("a.h5", [[12, np.nan], [10, 11]])
        self.assertIn("scale_factor = 0.5 was applied", self.warnings)

    def test_real_limits_of_packed_integers_are_on_the_scaled_values(self) -> None:
        with self.create() as file:
            packed = file.create_dataset("x", data=np.array([-32767, 4, 400, 900], "i2"))
            packed.attrs.update(scale_factor=0.5, valid_max=300.0, missing_value="4")
        self.assert_reads("a.h5", [-16383.5, np.nan, 200, np.nan])

    def test_other_files_are_never_read(self) -> None:
        other, raw = str(self.folder / "other.h5"), str(self.folder / "raw")
        with h5py.File(other, "w") as file:
            file["x"] = np.ones(4)
        np.ones(4).tofile(raw)
        layout = h5py.VirtualLayout(4, "f8")
        layout[:] = h5py.VirtualSource(other, "x", 4)
        makers: Any = (
            lambda group: group.update(values=h5py.ExternalLink(other, "x")),
            lambda group: group.create_dataset("values", 4, "f8", external=[(raw, 0, 32)]),
            lambda group: group.create_virtual_dataset("values", layout),
        )
        for make in makers:
            with self.create() as file:
                make(file)
            self.assertIn("values lies in another file", self.error("a.h5"))
            (self.folder / "p.fibra").unlink(missing_ok=True)
            with h5py.File(self.convert(self.save("a.npy", np.zeros(4)), "p.fibra"), "a") as file:
                del file["items/1/values"]
                make(file["items/1"])
            self.assertIn("is damaged", self.error("p.fibra"))


class Matlab73(WithH5py):
    def put(self, group: Any, name: str, value: Any) -> Any:
        """As MATLAB stores a struct, a cell, a text or an array."""
        if isinstance(value, dict):
            stored, kind = group.create_group(name), "struct"
            for field, member in value.items():
                self.put(stored, field, member)
        elif isinstance(value, list):
            held = group.file.require_group("#refs#")
            elements = [self.put(held, f"{name}.{k}", x).ref for k, x in enumerate(value)]
            stored, kind = group.create_dataset(name, data=[elements], dtype=h5py.ref_dtype), "cell"
        else:
            kind = "char" if isinstance(value, str) else "double"
            array = np.atleast_2d(
                np.frombuffer(value.encode("utf-16-le"), "u2") if kind == "char" else value
            )
            stored = group.create_dataset(
                name, data=array.T if array.size else np.array(array.shape, "u8")
            )
            if array.size == 0:
                stored.attrs["MATLAB_empty"] = np.uint8(1)
        stored.attrs["MATLAB_class"] = np.bytes_(kind)
        return stored

    def test_variables_of_every_kind_read(self) -> None:
        dense, matrix, factor = (
            self.sparse(5, 3, 4),
            sp.csc_array(self.sparse(4, 6)),
            self.sparse(5, 2),
        )
        with self.create(userblock_size=512) as file:
            self.put(file, "s", {"dense": dense, "c": ["x", factor]})
            listed = {
                "subs": np.argwhere(dense) + 1.0,
                "vals": dense[dense != 0],
                "size": dense.shape,
            }
            toolbox = self.put(file, "t", listed | {"labels": [LABELS]})
            toolbox.attrs.update(MATLAB_class=np.bytes_("sptensor"), MATLAB_object_decode=2)
            self.put(file, "m", {"lambda": (2.0, 1.0), "u": [factor, factor[:2]]})
            self.put(file, "table", np.ones(6, "u4")).attrs["MATLAB_object_decode"] = 3
            self.put(file, "z", np.array([[(3, 4)]], [("real", "f8"), ("imag", "f8")]))
            file.update({"A/data": matrix.data, "A/ir": matrix.indices, "A/jc": matrix.indptr})
            file["empty/jc"] = [0, 0, 0]
            file["A"].attrs["MATLAB_sparse"] = file["empty"].attrs["MATLAB_sparse"] = np.uint64(4)
        with (self.folder / "a.h5").open("r+b") as header:
            header.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
        arrays = {"s/dense": dense, "s/c/2": factor, "t": dense, "A": matrix.toarray()}
        for key, array in (arrays | {"empty": np.zeros((4, 2))}).items():
            self.assert_reads("a.h5", array, "--array", key)
        self.assert_reads("a.h5", [[5]], "--array", "z", "--complex", "magnitude")
        self.assertEqual(self.texts("a.h5", "--array", "t"), {"labels_0": LABELS})
        self.assertIn("only MATLAB reads", self.error("a.h5", "--array", "table"))
        with np.load(self.convert("a.h5", "--array", "m", "m.npz")) as model:
            np.testing.assert_array_equal(model["factor_1"], factor[:2])


if __name__ == "__main__":
    unittest.main()
