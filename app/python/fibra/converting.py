"""Whatever a user has, as a data set or a model."""

import os
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from fibra import _engine, arrays, frames
from fibra.errors import UsageError, warn
from fibra.items import Data, Item, Mode, Model, item_of
from fibra.jobs import watched


def tensor(
    data: Any,
    *,
    name: str | None = None,
    absent: str | None = None,
    copy: bool = True,
    **importing: Any,
) -> Data:
    """Makes a data set of an array, a table or a file. Every function does so for its inputs.

    Parameters
    ----------
    data
        An array of NumPy, SciPy, pydata/sparse or xarray; a DataFrame or a Series; or a path.
        NaN and masked cells are unknown.
    name
        Its name in a project.
    absent
        What a cell without an entry stands for: "zero" or "unknown".
    copy
        False shares the memory of a dense float64 array in C order, which must then not change.
        One that cannot be written to is shared in any case.
    **importing
        For a table, the keywords of `import_`: mode=["day", "time:hour"], value="amount".
    """
    from fibra.calling import call

    if absent not in (None, "zero", "unknown"):
        raise UsageError(f"`absent` is 'zero' or 'unknown', not {absent!r}.")
    is_frame = frames.is_frame(data)
    is_matrix = is_frame and frames.is_wide(data) and data.index.nlevels * data.columns.nlevels == 1
    is_file = isinstance(data, str | os.PathLike)
    absent = absent or (data.attrs.get("absent") if is_frame else None)
    if absent and is_frame and not importing and frames.is_indexed_series(data):
        return Data(arrays.from_series(data, name or "table", absent))
    if (importing and (is_frame or is_file)) or (is_frame and not is_matrix):
        if is_frame and not importing.keys() & {"mode", "columns_as", "recipe"}:
            data, importing = with_modes(data, importing)
        settings = importing | {"absent": absent, "result_name": name}
        return cast(Data, call("import", data, **settings))
    if importing:
        raise UsageError(f"{', '.join(importing)} is for a table, and this is none.")
    if is_file or isinstance(data, Item):
        loaded = data if isinstance(data, Item) else item_from(data, "data")
        if absent:
            loaded = item_of(call("convert", loaded, None, absent=absent)._node)
        loaded.name = name or loaded.name
        if not isinstance(loaded, Data):
            raise UsageError(f"{loaded.name} is a model, and a data set is needed.")
        return loaded
    if is_matrix:
        modes = [arrays.mode_of(index, index.name) for index in data.axes]
        cells = data.to_numpy(float, na_value=np.nan)
        return Data(arrays.from_array(cells, name or "table", absent, copy, modes))
    if arrays.is_a(data, "xarray", "DataArray"):
        return Data(arrays.from_xarray(data, name or str(data.name or "array"), absent, copy))
    return Data(arrays.from_array(data, name or "array", absent, copy))


def with_modes(frame: Any, importing: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if "value" in importing and frame.ndim == 2:
        table = frames.flat(frame)
        modes = [str(name) for name in table.columns if name != importing["value"]]
        return table, {"mode": modes} | importing
    table, found = frames.long_form(frame)
    return table, found | importing


def cp_model(weights: Any, factors: Sequence[Any], *, name: str = "model") -> Model:
    """Makes a CP model of its arrays. A factor that is a DataFrame gives its mode its labels."""
    modes = [
        arrays.mode_of(factor.index, factor.index.name)
        if frames.is_frame(factor)
        else Mode(len(factor), "", None)
        for factor in factors
    ]
    matrices = [arrays.real(factor) for factor in factors]
    parts = arrays.parts_of(modes)
    return Model(_engine.from_factors(name, parts, arrays.real(weights).tolist(), matrices))


def item_from(value: Any, accepts: str) -> Item:
    """An input of an operation, which `accepts` data, a model, any item, or a recipe."""
    if isinstance(value, Item):
        return value
    if not isinstance(value, str | os.PathLike):
        return tensor(value)
    node, project = watched(lambda job: _engine.load(os.fspath(value), accepts, job))
    if accepts != "recipe" and not project:
        warn(node.warnings())
    return item_of(node, kept=project)
