"""What a command says: its facts, and perhaps a table."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fibra import _engine
from fibra.jobs import watched

if TYPE_CHECKING:
    import pandas

ROWS_SHOWN = 10

type FilePath = str | os.PathLike[str]


def html_table(title: str, rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        texts = (f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells)
        return f"<tr>{''.join(texts)}</tr>"

    body = line(headings, "th") + "".join(line(row, "td") for row in rows)
    return f'<div class="tex2jax_ignore"><p>{html.escape(title)}</p><table>{body}</table></div>'


class Report:
    """Has each key of the command's JSON as an attribute, and all of them in `facts`."""

    def __init__(self, facts: dict[str, Any], lines: Sequence[tuple[str, str]] = ()) -> None:
        self.facts = facts
        self._lines = lines

    def __getattr__(self, key: str) -> Any:
        if key in self.__dict__.get("facts", ()):
            return self.facts[key]
        raise AttributeError(f"This {type(self).__name__} has no {key!r}.", name=key, obj=self)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self.facts}

    def __repr__(self) -> str:
        lines = [f"{label}: {text}" for label, text in self._lines]
        return "\n".join(lines) or self.facts.get("script") or repr(self.facts)


def column_of(values: Any, kind: str) -> Any:
    """Whole numbers and truths keep their type, unless some row has none."""
    if isinstance(values, list):
        return np.array(values, dtype=int if kind and None not in values else object)
    return values.astype(kind) if kind and not np.isnan(values).any() else values


class Table(Report):
    """Rows in named columns. `table["score"]` is a NumPy array, and each row is a dict."""

    def __init__(self, table: _engine.Table, facts: dict[str, Any]) -> None:
        super().__init__(facts)
        self._table = table
        self.caption = table.caption

    def _first(self, rows: int) -> dict[str, Any]:
        return {key: column_of(values, kind) for key, values, kind in self._table.columns(rows)}

    @cached_property
    def columns(self) -> dict[str, Any]:
        return self._first(len(self))

    @property
    def rows(self) -> list[dict[str, Any]]:
        return list(self)

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self.columns)

    def save(self, path: FilePath) -> None:
        """As .csv, .tsv, .xlsx or .parquet."""
        watched(lambda job: self._table.save(path, job))

    def __len__(self) -> int:
        return self._table.rows

    def __getitem__(self, column: str) -> Any:
        return self.columns[column]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for row in zip(*(values.tolist() for values in self.columns.values()), strict=True):
            yield dict(zip(self.columns, row, strict=True))

    def _shown(self) -> tuple[str, list[str], list[list[str]]]:
        columns = self._first(ROWS_SHOWN)
        rows = [
            [f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in row]
            for row in zip(*columns.values(), strict=True)
        ]
        cut = f" The first {len(rows)} of {len(self):,} rows." if len(rows) < len(self) else ""
        return (self.caption + cut).strip(), list(columns), rows

    def __repr__(self) -> str:
        title, headings, rows = self._shown()
        widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headings, *rows))
        return "\n".join((title, *lines)).strip()

    def _repr_html_(self) -> str:
        title, headings, rows = self._shown()
        return html_table(title, rows, headings)
