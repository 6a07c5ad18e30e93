"""Arrays of NumPy, SciPy, pydata/sparse and xarray, as Fibra's data sets."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from fibra import _engine
from fibra.errors import UsageError
from fibra.items import Mode

LONGEST_MODE = 2**32 - 2
NO_LEVEL = 2**32 - 1


def is_a(value: object, module: str, *types: str) -> bool:
    """Without importing the module, which may not be installed."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, t) for t in types))


def real(values: Any) -> Any:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise UsageError(f"Fibra takes real numbers, not {array.dtype}.")
    return np.require(array, np.float64, "CA")


def can_change(array: Any) -> bool:
    while isinstance(array, np.ndarray) and not array.flags.writeable:
        array = array.base
    return isinstance(array, np.ndarray | bytearray)


def texts_of(index: Any) -> list[str]:
    """Whole numbers have no point, and days no time."""
    if index.dtype.kind == "f":
        return [np.format_float_positional(x, trim="-") for x in np.asarray(index)]
    return [str(text) for text in (index.astype(str) if index.dtype.kind == "M" else index)]


def mode_of(index: Any, name: object, unit: object = "") -> Mode:
    """From a pandas index."""
    if index.dtype == "category":
        index = index.astype(index.categories.dtype)
    title = "" if name is None else str(name)
    if is_a(index, "pandas", "RangeIndex") and (index.start, index.step) == (0, 1):
        return Mode(len(index), title, None)
    labels = texts_of(index)
    if len(set(labels)) < len(labels):
        raise UsageError(f"A label of {title or 'a mode'} comes twice. Make them unique.")
    kind = {"i": "number", "u": "number", "f": "number", "M": "time"}.get(index.dtype.kind)
    return Mode(len(index), title, labels, kind or "category", str(unit))


def parts_of(modes: Sequence[Mode]) -> list[tuple[Any, ...]]:
    if any(not 0 < mode.length <= LONGEST_MODE for mode in modes):
        raise UsageError(f"A mode has 1 to {LONGEST_MODE:,} indices.")
    return [(mode.length, mode.name, mode.labels, mode.kind, mode.unit) for mode in modes]


def from_entries(
    name: str, modes: Sequence[Mode], indices: Any, values: Any, absent: str | None
) -> _engine.Item:
    """An entry that is NaN marks an unknown cell."""
    values = real(values)
    if np.isnan(values.min(initial=0)):
        missing = np.isnan(values)
        if absent is None:
            raise UsageError(
                "Some entries are NaN, so unknown, while a cell without an entry is zero. "
                "Say what both are, with absent='unknown' or absent='zero'."
            )
        indices, values = [column[~missing] for column in indices], values[~missing]
    columns = [
        np.require(each, each.dtype if each.dtype.kind == "i" else int, "CA") for each in indices
    ]
    return _engine.from_entries(name, parts_of(modes), columns, values, absent == "unknown")


def from_array(
    array: Any, name: str, absent: str | None, copy: bool, modes: Sequence[Mode] = ()
) -> _engine.Item:
    if is_a(array, "scipy.sparse", "sparray", "spmatrix"):
        array = array.tocoo()
        indices = getattr(array, "coords", None) or (array.row, array.col)
    elif is_a(array, "sparse", "SparseArray"):
        array = array.asformat("coo")
        if array.fill_value != 0 and not math.isnan(array.fill_value):
            raise UsageError(f"The fill value is {array.fill_value}. Fibra takes 0 or NaN.")
        absent = absent or ("unknown" if array.fill_value != 0 else None)
        indices = array.coords
    else:
        return from_cells(array, name, absent, copy, modes)
    modes = modes or [Mode(length, "", None) for length in array.shape]
    return from_entries(name, modes, indices, array.data, absent)


def from_cells(
    array: Any, name: str, absent: str | None, copy: bool, modes: Sequence[Mode]
) -> _engine.Item:
    cells = real(array)
    if np.ma.is_masked(array):
        cells = np.where(array.mask, np.nan, cells)
    modes = modes or [Mode(length, "", None) for length in cells.shape]
    parts = parts_of(modes)
    if np.isnan(cells.min()):
        known = ~np.isnan(cells)
        return from_entries(name, modes, np.nonzero(known), cells[known], absent or "unknown")
    shared = isinstance(array, np.ndarray) and np.may_share_memory(cells, array)
    is_own = isinstance(array, np.ndarray | list) and not shared
    return _engine.from_cells(name, parts, cells, is_own or not copy or not can_change(cells))


def from_series(series: Any, name: str, absent: str) -> _engine.Item:
    """Its labels are sorted as an import sorts them."""
    index = series.index.remove_unused_levels()
    modes, columns = [], []
    for level, codes in zip(index.levels, index.codes, strict=True):
        mode = mode_of(level, level.name)
        order = _engine.label_order(mode.labels or [])
        is_sorted = order == sorted(order)
        modes.append(mode if is_sorted else mode_of(level[order], level.name))
        columns.append(codes if is_sorted else np.argsort(order)[codes])
    return from_entries(name, modes, columns, series.to_numpy(float, na_value=np.nan), absent)


def from_xarray(array: Any, name: str, absent: str | None, copy: bool) -> _engine.Item:
    modes = [
        mode_of(array.get_index(axis), axis, array[axis].attrs.get("units", ""))
        for axis in array.dims
    ]
    node = from_array(array.data, name, absent, copy, modes)
    for key, coordinate in array.coords.items():
        if coordinate.ndim != 1 or key in array.dims:
            continue
        n = array.dims.index(coordinate.dims[0])
        if coordinate.dtype.kind in "iuf":
            _engine.add_attribute(node, n, str(key), [], [], real(coordinate).tolist())
        else:
            codes, levels = coordinate.to_index().factorize(sort=True)
            places = np.where(codes < 0, NO_LEVEL, codes).tolist()
            _engine.add_attribute(node, n, str(key), texts_of(levels), places, [])
    return node
