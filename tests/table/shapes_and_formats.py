"""Imports wide tables, folders and logs: … FIBRA-CLI."""

import gzip
import json
import unittest

import numpy as np
import scipy.io
from commands import CommandCase


class Cases(CommandCase):
    def test_wide_tables_are_proposed_so(self) -> None:
        self.assertEqual(self.facts(self.proposal("cases/wide.csv")), ([2, 3], 6, 21))
        self.assertEqual(self.cells(self.proposal("cases/wide.csv"))["Peru|2020"], 5)
        light = self.fibra(self.proposal("cases/eem.csv"))
        self.assertEqual((light["shape"], light["sum"]), ([2, 2], 12))
        self.assertEqual([mode["name"] for mode in light["modes"]], ["emission", "excitation"])
        self.assertEqual(self.cells("import cases/eem.csv --columns-as ex")["294|230"], 3.5)

    def test_logs_have_named_columns(self) -> None:
        zeek = self.fibra("import cases/conn.log --mode id.orig_h --mode ts:minute")
        self.assertEqual((zeek["rows"], zeek["shape"]), (6, [6, 2]))
        self.assertEqual(self.fibra("import cases/events.jsonl --mode user")["rows"], 8)
        self.assertEqual(
            self.cells("import cases/events.jsonl --mode ref --value n"), {"(blank)": 32, "x": 4}
        )
        self.assertEqual(
            self.cells("import cases/access.log --mode time:day --mode path --value bytes"),
            {"2015-05-17|/p0": 30, "2015-05-17|/p1": 30},
        )

    def test_folders(self) -> None:
        self.assertEqual(self.cells("import cases/hive --mode year"), {"2023": 2, "2024": 2})
        for command in ("convert cases/tenx", "import cases/tenx -o"):
            self.fibra(f"{command} tenx.csv")
            self.assertIn('"C","AA-1",3', (self.folder / "tenx.csv").read_text())

    def test_other_partings(self) -> None:
        for line, total in {
            "rnames.tsv --mode site --value n": 6,
            "rspace.txt --mode kind --value n": 3,
            "al2.txt --mode 1 --mode 2 --value 3 --absent zero": 8,
            "ratings.dat --mode 1 --mode 2 --value 3": 9,
        }.items():
            self.assertEqual(self.fibra(f"import cases/{line}")["sum"], total)

    def test_arrays(self) -> None:
        for name, total in {"classic.nc": 10, "v4.mat": 7, "float.mtx": 2}.items():
            self.assertEqual(self.fibra(f"info cases/{name}")["sum"], total)
        modes = self.fibra("convert cases/xr.nc xr.csv")["modes"]
        self.assertEqual([mode["name"] for mode in modes], ["site", "ex", "em"])
        self.assertIn('"b","255","300",6', (self.folder / "xr.csv").read_text())


class Wide(CommandCase):
    def test_gaps_totals_and_text_columns(self) -> None:
        self.write(
            "a.csv",
            "Sales\n\nshop,note,Jan,Feb,Mar,Total\nb,x,1,,2,3\na,y,4,5,NA,9\nc,z,,,,\n"
            "Total,,5,5,2,12\n",
        )
        cells = self.cells("import a.csv --mode shop --columns-as month")
        self.assertEqual(list(cells.items())[:2], [("a|Jan", 4), ("a|Feb", 5)])
        self.assertEqual(sum(filter(None, cells.values())), 12)
        self.assertEqual([cells[key] for key in ("b|Feb", "a|Mar", "c|Jan")], [None] * 3)

    def test_a_cell_that_is_no_number_is_placed(self) -> None:
        self.write("a.csv", "id,x,y\na,1,2\nb,3,<LOD\n")
        self.assertIn("line 3, under y", self.refusal("import a.csv --columns-as v"))

    def test_files_are_joined_by_label(self) -> None:
        self.write("m/s1.csv", ",230,235\n290,1,2\n294,3,4\n")
        self.write("m/s2.csv", ";235,0;240,0\r\n294,0;5,5;6\r\n298,5;7;8\r\n")
        self.write("m/README.txt", "Two samples.\n")
        cells = self.cells("import m --files-as sample --columns-as ex")
        self.assertEqual(len(cells), 18)
        self.assertEqual(
            [cells[key] for key in ("s1|294|235", "s2|294|235", "s2|298.5|240", "s2|290|230")],
            [4, 5.5, 8, None],
        )

    def test_bare_matrices_have_numbered_rows(self) -> None:
        self.write("a.txt", "1.5  2   7\n4    0.5 3\n")
        cells = self.cells("import a.txt --header no --mode row --columns-as c")
        self.assertEqual((cells["1|3"], cells["2|1"], len(cells)), (7, 4, 6))

    def test_headings_split_in_two(self) -> None:
        self.write("a.csv", "id,age,a_x,a_b_x,a_y\n1,30,1,2,3\n")
        self.write("first.csv", "label\na\na_b\n")
        line = "import a.csv --mode id --columns-as p,q --split _"
        self.assertIn('"age" has no "_"', self.refusal(line))
        self.assertEqual(self.cells(f"{line} --except age")["1|a|b_x"], 2)
        self.assertEqual(
            self.cells(f"{line} --except age --split-labels first.csv"),
            {"1|a|x": 1, "1|a|y": 3, "1|a_b|x": 2, "1|a_b|y": None},
        )

    def test_many_batches(self) -> None:
        values = np.random.default_rng(1).integers(0, 99, (3000, 300))
        lines = [",".join(map(str, [k, *row])) for k, row in enumerate(values)]
        self.write("a.csv", "\n".join(["id" + "".join(f",v{k}" for k in range(300)), *lines]))
        self.fibra("import a.csv --columns-as v -o a.npy")
        np.testing.assert_array_equal(np.load(self.folder / "a.npy"), values)


class Long(CommandCase):
    def test_undirected_pairs_keep_their_rows(self) -> None:
        self.write("a.csv", "p,q\n1,2\n2,1\n1,3\n3,3\n")
        line = "import a.csv --mode p --mode q --undirected p,q"
        self.assertEqual(self.cells(line), {"1|2": 2, "2|1": 2, "1|3": 1, "3|1": 1, "3|3": 1})
        self.assertEqual(self.fibra(f"{line} -o a.fibra")["modes"][1]["kind"], "category")
        self.assertEqual(self.fibra("source-rows a.fibra --in p=3 --in q=1")["found"], 1)
        self.assertEqual(self.facts("import --recipe a.fibra"), ([3, 3], 5, 7))

    def test_fine_bins(self) -> None:
        self.write("a.csv", "t\n2024-01-01 23:59:58\n2024-01-02 00:00:01\n")
        self.assertEqual(self.fibra("import a.csv --mode t:second")["shape"], [4])
        self.assertEqual(
            self.cells("import a.csv --mode t:width=15min"),
            {"2024-01-01 23:45": 1, "2024-01-02 00:00": 1},
        )
        self.assertIn("whole seconds", self.refusal("import a.csv --mode t:width=0.5s"))

    def test_kinds_and_units_are_kept(self) -> None:
        self.write("a.csv", "user_id,depth,dose,x\n,[m],,mg/L\n7,10,1,2\n9,20,2,3\n")
        line = "import a.csv --mode user_id --mode depth --mode dose:category --value x"
        self.fibra(f"{line} -o a.fibra")
        kinds = [(mode["kind"], mode.get("unit")) for mode in self.fibra("info a.fibra")["modes"]]
        self.assertEqual(kinds, [("category", None), ("number", "m"), ("category", None)])
        changed = self.fibra("prepare kind a.fibra --mode dose --as number --unit mg")["modes"][2]
        self.assertEqual((changed["kind"], changed["unit"]), ("number", "mg"))

    def test_own_tables_come_back_as_they_went(self) -> None:
        self.write("a.csv", "t,who\n2024-01-01 05:00,al\n2024-01-04 07:00,=bo\n")
        modes = "--mode t:day --mode t:hour-of-day --mode t:weekday --mode who"
        for name in ("b.csv", "b.xlsx", "b.parquet"):
            made = self.fibra(f"import a.csv {modes} -o {name}")
            self.assertEqual(self.fibra(self.proposal(name))["modes"], made["modes"], name)
            self.assertEqual(self.cells(self.proposal(name)), self.cells(f"import a.csv {modes}"))

    def test_any_delimiter(self) -> None:
        for sign in ("~", "<>", " | "):
            self.write("a.txt", f'a{sign}n\n"x{sign}y"{sign}2\nz{sign}3\n')
            self.assertEqual(
                self.cells(f"import a.txt --mode a --value n --delimiter '{sign}'"),
                {f"x{sign}y": 2, "z": 3},
            )

    def test_json_lines(self) -> None:
        rows = [{"id": k % 3, "at": {"city": "Oslo"}, "tags": [{"id": 9}]} for k in range(30_000)]
        rows += [{"id": "x", "late": 2.5}, {"id": "y", "late": float("nan")}]
        text = "".join(json.dumps(row) + "\r\n" for row in rows)
        (self.folder / "a.json.gz").write_bytes(gzip.compress(text.encode()))
        self.assertEqual(self.cells("import a.json.gz --mode at.city")["Oslo"], 30_000)
        self.assertEqual(self.cells("import a.json.gz --mode id --value late"), {"x": 2.5})
        self.write("b.jsonl", '{"a":1}\n\n{"a":\n')
        self.assertIn("line 3", self.refusal("import b.jsonl --mode a"))

    def test_logs_with_odd_lines(self) -> None:
        start = "h - - [17/May/2015:10:05:01 +0000]"
        self.write(
            "a.log", f'{start} "GET /a?q=1 HTTP/1.1" 200 - "-" "x \\"y\\""\n{start} "-" 408 0\n'
        )
        self.assertEqual(
            self.cells("import a.log --mode path --mode agent"),
            {'/a|x "y"': 1, "(blank)|(blank)": 1},
        )
        self.write("b.log", f'{start} "GET / HTTP/1.1" 200 1\nrestarted\n')
        self.assertIn("line 2", self.refusal("import b.log --mode host"))
        self.write("c.log", "#Version: 1.0\n#Fields: date time c-ip\n2024-01-02 03:04:05 a\n")
        self.assertEqual(self.cells("import c.log --mode time:hour"), {"2024-01-02 03:00": 1})
        self.write("d.log", "#fields\ta\tb\n1\t2\n#fields\tb\ta\n3\t4\n")
        self.assertIn("line 3: the log's fields change", self.refusal("import d.log --mode a"))

    def test_netcdf_3_with_records(self) -> None:
        for version in (1, 2):
            with scipy.io.netcdf_file(self.folder / "a.nc", "w", version=version) as file:
                file.createDimension("time", None)
                file.createDimension("em", 3)
                time = file.createVariable("time", "i", ("time",))
                time.units = "days since 2020-02-28"
                time[:] = [0, 2]
                file.createVariable("em", "f", ("em",))[:] = [300.1, 302, 304]
                values = file.createVariable("x", "h", ("time", "em"))
                values.scale_factor = 0.5
                values[:] = [[2, 4, 6], [8, 10, 12]]
            self.assertEqual(self.fibra("convert a.nc a.csv")["sum"], 21)
            self.assertIn('"2020-03-01","300.1",4', (self.folder / "a.csv").read_text())


if __name__ == "__main__":
    unittest.main()
