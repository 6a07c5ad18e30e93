"""Data sets and models. Their arrays are views of Fibra's own memory, and cannot be written to."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fibra import _engine
from fibra.errors import Error, UsageError, warn
from fibra.jobs import watched
from fibra.reports import FilePath, Report, Table, html_table

if TYPE_CHECKING:
    import pandas
    import scipy.sparse
    import sparse
    import xarray

MOST_FILLED_CELLS = 2**31
LABELS_SHOWN = 4


@dataclass(frozen=True)
class Mode:
    """One axis. `kind` is "category", "number", "time", or empty if that is not stated."""

    length: int
    name: str
    labels: list[str] | None
    kind: str = ""
    unit: str = ""

    def to_pandas(self) -> pandas.Index:
        """Numbers and dates get their types. A mode without labels counts from 0."""
        import pandas

        if self.labels is None:
            return pandas.RangeIndex(self.length, name=self.name)
        texts = pandas.Index(self.labels, name=self.name)
        if self.kind == "number" or (self.kind == "time" and texts.str.isdigit().all()):
            typed = pandas.to_numeric(texts, errors="coerce")
        elif self.kind == "time" and texts.str.fullmatch(r"\d{4}-\d\d[-\d :]*").all():
            typed = pandas.to_datetime(texts, format="ISO8601", errors="coerce")
        else:
            return texts
        return texts if typed.hasnans or not typed.is_unique else typed


class Item(Report):
    """A data set or a model. It remembers what it was made from."""

    table: Table | None = None
    """The rows of the command that made it, if that has any, as `bench` has."""

    def __init__(self, node: _engine.Item, facts: dict[str, Any] | None = None) -> None:
        own = json.loads(node.facts()) | {"warnings": node.warnings()}
        super().__init__(own | (facts or {}))
        self._node = node
        self._kept: object = None  # The results beneath it last as long as this does.

    @property
    def name(self) -> str:
        return self._node.name

    @name.setter
    def name(self, name: str) -> None:
        if not name.strip():
            raise UsageError("A name cannot be blank.")
        self._node.name = name

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._node.shape())

    @cached_property
    def modes(self) -> list[Mode]:
        """One that has no name is called as in "mode 1"."""
        return [
            Mode(length, name or f"mode {n}", labels, kind, unit)
            for n, (length, name, labels, kind, unit) in enumerate(self._node.modes(), 1)
        ]

    @property
    def parent(self) -> Item | None:
        """The data set that it lies beneath."""
        return None if self._node.parent is None else item_of(self._node.parent, kept=self)

    def attributes(self, mode: str | int) -> dict[str, list[Any]]:
        """What is known of each label of a mode, which is a name or a number from 1."""
        return self._node.attributes(self._place_of(mode))

    def save(self, path: FilePath) -> None:
        """In the format that the name gives. A project gets it, with all that it was made from."""
        warn(watched(lambda job: _engine.save_item(self._node, path, job)))

    def _place_of(self, mode: str | int) -> int:
        names = [each.name for each in self.modes]
        if isinstance(mode, str) and names.count(mode) == 1:
            return names.index(mode)
        if isinstance(mode, int) and 1 <= mode <= len(names):
            return mode - 1
        raise UsageError(f"{mode!r} is no mode. Give a number from 1, or one of {names}.")

    def _coordinates(self) -> dict[str, Any]:
        coordinates: dict[str, Any] = {}
        for mode in self.modes:
            if mode.name in coordinates:
                raise Error(f"Two modes are named {mode.name!r}. Rename one with prepare.label.")
            units = {"units": mode.unit} if mode.unit else {}
            coordinates[mode.name] = (mode.name, mode.to_pandas(), units)
        for n, mode in enumerate(self.modes):
            for name, values in self._node.attributes(n).items():
                free = f"{mode.name} {name}" if name in coordinates else name
                coordinates[free] = (mode.name, values)
        return coordinates

    def __repr__(self) -> str:
        return f"<fibra.{type(self).__name__} {self.name!r}: {self._node.summary()}>"

    def _repr_html_(self) -> str:
        rows = [
            (mode.name, f"{mode.length:,}", ", ".join((mode.labels or [])[:LABELS_SHOWN]))
            for mode in self.modes
        ]
        title = f"{self.name}: {self._node.summary()}"
        return html_table(title, rows, ("Mode", "Length", "First labels"))


class Data(Item):
    """A tensor. A cell without an entry is zero or unknown, as `absent` says."""

    @property
    def values(self) -> Any:
        """Of the entries, with the last mode varying fastest."""
        return self._node.values()

    @property
    def indices(self) -> tuple[Any, ...]:
        """For each mode, the entries' positions from 0."""
        return tuple(self._node.indices(n) for n in range(len(self.shape)))

    def _fill(self) -> float:
        return math.nan if self._node.absent_unknown() and not self._is_full() else 0.0

    def _is_full(self) -> bool:
        return len(self.values) == math.prod(self.shape)

    def to_numpy(self) -> Any:
        """With NaN in unknown cells. If every cell has an entry, this is no copy."""
        if self._is_full():
            return self.values.reshape(self.shape)
        if math.prod(self.shape) > MOST_FILLED_CELLS:
            raise Error(f"{self.name} has too many cells for an array. Use to_sparse or to_pandas.")
        cells = np.full(self.shape, self._fill())
        cells[self.indices] = self.values
        return cells

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.to_numpy(), dtype=dtype, copy=copy)

    def to_scipy(self) -> scipy.sparse.coo_array:
        import scipy.sparse

        if math.isnan(self._fill()):
            raise Error(f"SciPy would make zeros of {self.name}'s unknown cells. Use to_sparse.")
        array = scipy.sparse.coo_array((self.values, self.indices), shape=self.shape)
        array.has_canonical_format = True
        return array

    def to_sparse(self) -> sparse.COO:
        """For pydata/sparse. Its fill value is NaN if absent cells are unknown."""
        import sparse

        places = np.array(self.indices, dtype=np.intp)
        return sparse.COO(places, self.values, self.shape, False, True, fill_value=self._fill())

    def to_pandas(self) -> pandas.Series:
        """The entries, indexed by their labels. `attrs["absent"]` says what the others are."""
        import pandas

        levels = [mode.to_pandas() for mode in self.modes]
        index = pandas.MultiIndex(levels, self.indices, names=[level.name for level in levels])
        series = pandas.Series(self.values, index, name="value", copy=False)
        series.attrs["absent"] = "unknown" if self._node.absent_unknown() else "zero"
        return series

    def to_xarray(self, dense: bool = True) -> xarray.DataArray:
        """With labels and attributes as coordinates. Unless `dense`, it holds `to_sparse()`."""
        import xarray

        cells = self.to_numpy() if dense else self.to_sparse()
        names = [mode.name for mode in self.modes]
        return xarray.DataArray(cells, self._coordinates(), names, self.name)


class Model(Item):
    """A CP, Tucker or PARAFAC2 model, as `kind` says."""

    companions: tuple[Model, ...] = ()
    """Of a coupled fit: a model of each further data set."""

    @property
    def factors(self) -> list[Any]:
        """For each mode, its loadings: a row for each label and a column for each component."""
        return self._node.factors()

    @property
    def parts(self) -> dict[str, Any]:
        """Its other arrays, by the names that its files have."""
        return self._node.parts()

    def __getattr__(self, key: str) -> Any:
        if key in ("weights", "core") and key in self.parts:
            return self.parts[key]
        return super().__getattr__(key)

    @property
    def components(self) -> list[str]:
        """Their names. A Tucker model has none."""
        return self._node.components()

    @components.setter
    def components(self, names: list[str]) -> None:
        if len(names) != len(self.components):
            raise UsageError(f"{self.name} has {len(self.components)} components to name.")
        for component, name in enumerate(names):
            self._node.name_component(component, name)

    def loadings(self, mode: str | int) -> pandas.DataFrame:
        """The factor of a mode, which is a name or a number from 1, with its labels."""
        import pandas

        n = self._place_of(mode)
        index = self.modes[n].to_pandas()
        return pandas.DataFrame(self.factors[n], index, self.components or None, copy=False)

    def to_xarray(self) -> xarray.Dataset:
        """`MODE loadings` for each mode, and the weights or the core."""
        import xarray

        axes = ["component" if self.components else f"{mode.name} component" for mode in self.modes]
        arrays: dict[str, Any] = {
            f"{mode.name} loadings": ((mode.name, axis), factor)
            for mode, axis, factor in zip(self.modes, axes, self.factors, strict=True)
        }
        if not self.components:
            return xarray.Dataset(arrays | {"core": (axes, self.core)}, self._coordinates())
        arrays["weights"] = ("component", self.weights)
        return xarray.Dataset(arrays, self._coordinates() | {"component": self.components})


def item_of(node: _engine.Item, facts: dict[str, Any] | None = None, kept: object = None) -> Item:
    item = (Data if node.kind() == "tensor" else Model)(node, facts)
    item._kept = kept
    return item
