"""pandas' tables. A long one is imported from a Parquet file, which is removed at once."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fibra import _engine
from fibra.arrays import is_a, real, texts_of
from fibra.errors import Error, UsageError
from fibra.jobs import watched

A_FRAME = "a DataFrame"
COUNT_HEADINGS = {"count", "counts", "n", "value", "values", "weight"}


def is_frame(value: object) -> bool:
    return is_a(value, "pandas", "DataFrame", "Series")


def is_labelled(index: Any) -> bool:
    """Bare whole numbers only count the rows."""
    return index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu"


def is_wide(frame: Any) -> bool:
    """Whether it is a matrix of numbers with labels on its rows."""
    if frame.ndim == 1 or any(dtype.kind not in "biuf" for dtype in frame.dtypes):
        return False
    has_axis = frame.columns.names != [None] or frame.columns.dtype.kind in "iufM"
    return bool(has_axis or (is_labelled(frame.index) and frame.shape[1] > 1))


def is_indexed_series(frame: Any) -> bool:
    """Whether its index already holds each entry's positions."""
    if frame.ndim > 1 or frame.index.nlevels == 1 or frame.dtype.kind not in "biuf":
        return False
    return all(codes.min(initial=0) >= 0 for codes in frame.index.codes)


def flat(frame: Any) -> Any:
    """With its labelled index among its columns."""
    if frame.ndim == 1:
        frame = frame.to_frame(frame.name if frame.name is not None else "value")
    repeated = all(name in frame.columns for name in frame.index.names)
    return frame.reset_index(drop=repeated or not is_labelled(frame.index))


def long_form(frame: Any) -> tuple[Any, dict[str, Any]]:
    """A row for each entry, and the import's `mode` and `value` where there is no doubt."""
    if frame.ndim == 2 and is_wide(frame):
        frame = frame.stack(list(range(frame.columns.nlevels)), future_stack=True)
    if frame.ndim == 1:
        table = frame.rename("value").reset_index()
        *modes, value = map(str, table.columns)
        return table, {"mode": modes, "value": value}
    table = flat(frame)
    kinds = {str(name): dtype.kind for name, dtype in table.dtypes.items()}
    numbers = [name for name, kind in kinds.items() if kind in "iuf"]
    values = [name for name in numbers if name.lower() in COUNT_HEADINGS]
    values = values or [name for name in numbers if kinds[name] == "f"]
    if len(values) > 1 or (numbers and values != [*kinds][-1:]):
        raise UsageError(
            f"Which of the columns {list(kinds)} are modes, and which has the values? Say so with "
            "fibra.tensor(frame, mode=[...], value=...). Without a value, the rows are counted."
        )
    modes = [name for name in kinds if name not in values]
    return table, {"mode": modes} | ({"value": values[0]} if values else {})


def column_parts(name: object, column: Any) -> tuple[str, Any, Any, list[str]]:
    if column.dtype.kind == "f" and len(column):
        return str(name), real(column.to_numpy(float, na_value=np.nan)), np.empty(0, np.int64), []
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    codes, levels = column.factorize()
    if levels.dtype == "category":
        levels = levels.astype(levels.categories.dtype)
    return str(name), np.empty(0), codes.astype(np.int64), texts_of(levels)


@contextmanager
def as_file(frame: Any) -> Iterator[str]:
    columns = [column_parts(name, column) for name, column in flat(frame).items()]
    with tempfile.TemporaryDirectory(prefix="fibra-") as folder:
        path = os.path.join(folder, "table.parquet")
        watched(lambda job: _engine.write_frame(columns, path, job))
        try:
            yield path
        except Error as error:
            error.args = (error.args[0].replace(path, "the DataFrame"), *error.args[1:])
            raise
