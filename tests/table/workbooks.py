"""Exchanges workbooks with openpyxl, and Parquet files with pandas: … FIBRA-CLI."""

import datetime
import sys
import unittest
import zipfile
from typing import Any

from commands import CommandCase

try:
    import openpyxl
    import pandas as pd
except ImportError:
    print("openpyxl or pandas is not installed")
    sys.exit(77)


class Workbooks(CommandCase):
    def save(self, sheets: dict[str, list[list[Any]]], **settings: Any) -> Any:
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, value in settings.items():
            setattr(book, name, value)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(self.folder / "a.xlsx")
        return book

    def test_dates_are_dates(self) -> None:
        moment = datetime.datetime.fromisoformat("2020-03-04T05:06:07")
        rows: list[list[Any]] = [
            ["day", "at", "clock", "span"],
            [moment.date(), moment, moment.time()],
        ]
        rows[1].append(datetime.timedelta(hours=25))
        for epoch in (openpyxl.utils.datetime.WINDOWS_EPOCH, openpyxl.utils.datetime.MAC_EPOCH):
            self.save({"s": rows}, epoch=epoch)
            self.assertEqual(
                self.cells("import a.xlsx --mode day --mode at --mode clock --value span"),
                {"2020-03-04|2020-03-04 05:06:07|05:06:07": 90_000},
            )

    def test_a_table_as_people_lay_it_out(self) -> None:
        rows: list[list[Any]] = [[], [None, "Results"], [], [None, "site", "kind", "x"]]
        rows += [[None, 'a, "b"\nc', "007", 1.234], [None, None, "é", 950], [None, "d", "é", 2]]
        book = self.save({"s": [*rows, [None, "Total", None, 953.234]], "empty": []})
        book["s"].merge_cells("B5:B6")
        book.save(self.folder / "a.xlsx")
        self.assertEqual(
            self.cells("import a.xlsx --mode site --mode kind --value x --absent zero"),
            {'a, "b"\nc|007': 1.234, 'a, "b"\nc|é': 950, "d|é": 2},
        )

    def test_a_formula_without_a_result_stops_the_import(self) -> None:
        self.save({"s": [["a", "x"], ["p\nq", 1], ["r", 2], ["s", 3], ["t", "=B2*2"]]})
        message = self.refusal("import a.xlsx --mode a --value x")
        self.assertIn("sheet s, row 5", message)
        self.assertIn("formula", message)

    def test_sheets_as_a_mode(self) -> None:
        self.save({name: [[None, 230, 235], [290, k, 2]] for k, name in enumerate(["p", "q"])})
        self.assertIn("--sheet", self.refusal("import a.xlsx --columns-as ex"))
        self.assertEqual(self.facts("import a.xlsx --columns-as ex --sheet Q"), ([1, 2], 2, 3))
        self.assertEqual(self.cells("import a.xlsx --columns-as ex --files-as s")["q|290|230"], 1)

    def test_openpyxl_and_pandas_read_what_fibra_writes(self) -> None:
        self.write("a.csv", "t,who,x\n2020-03-04,=1+1,0.1\n2020-03-05,<a&\x01_x0041_>,2\n")
        line = "import a.csv --mode t:day --mode who --value x --absent unknown"
        self.fibra(f"{line} -o b.xlsx")
        rows = list(openpyxl.load_workbook(self.folder / "b.xlsx").active.iter_rows())
        self.assertEqual(len(rows), 5)
        day, who, value = rows[1]
        self.assertEqual(day.value.isoformat(), "2020-03-04T00:00:00")
        self.assertEqual((who.value, who.data_type, value.value), ("=1+1", "s", 0.1))
        self.assertEqual(self.cells(self.proposal("b.xlsx")), self.cells(line))

        self.fibra(f"{line} -o b.parquet")
        frame = pd.read_parquet(self.folder / "b.parquet")
        self.assertEqual(frame.iloc[0].tolist(), ["2020-03-04", "=1+1", 0.1])
        self.assertEqual(frame["value"].isna().sum(), 2)

    def test_models_and_tables(self) -> None:
        self.fibra("import cases/wide.csv --columns-as a/b -o a.fibra")
        weights = self.fibra("cp a.fibra --rank 2 -o m.xlsx")["weights"]
        sheets = pd.read_excel(self.folder / "m.xlsx", sheet_name=None)
        self.assertEqual(list(sheets), ["Name", "a b", "weights"])
        self.assertEqual(sheets["weights"]["value"].tolist(), weights)
        self.fibra("entries a.fibra -o e.xlsx")
        self.assertEqual(pd.read_excel(self.folder / "e.xlsx")["value"].sum(), 21)

    def test_damage_and_bombs_are_refused(self) -> None:
        self.save({"s": [["a"], ["b"]]})
        with zipfile.ZipFile(self.folder / "a.xlsx") as whole:
            members = {name: whole.read(name) for name in whole.namelist()}
        for sheet, cause in {
            b"<worksheet>" + b" " * (40 << 20): "The limit is",
            b'<!DOCTYPE a [<!ENTITY b "c">]><a/>': "DOCTYPE",
            b'<a><row><c t="s"><v>9</v></c></row></a>': "names a text that it lacks",
            b'<a><row r="9999999"><c><v>1</v></c></row></a>': "beyond the last",
            b"<a><row><c><v>1": "is not XML",
        }.items():
            with zipfile.ZipFile(self.folder / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as bad:
                for name, content in (members | {"xl/worksheets/sheet1.xml": sheet}).items():
                    bad.writestr(name, content)
            self.assertIn(cause, self.refusal("import b.xlsx --mode 1"))


if __name__ == "__main__":
    unittest.main()
