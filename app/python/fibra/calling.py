"""Turns a function's arguments into a call of the engine, and its outcome into a result."""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from fibra import _engine, frames
from fibra.arrays import is_a
from fibra.converting import item_from
from fibra.errors import UsageError, warn
from fibra.items import Item, Model, item_of
from fibra.jobs import watched
from fibra.projects import Project
from fibra.reports import Report, Table
from fibra.signatures import OPERATIONS, Operation, Slot


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray) or is_a(value, "pandas", "Index")


def several(value: Any) -> list[Any]:
    return list(value) if is_list(value) else [value]


class Call:
    def __init__(self, operation: Operation, files: ExitStack) -> None:
        self.operation = operation
        self.files = files
        self.inputs: list[tuple[str, Item, str]] = []
        self.arguments: dict[str, str] = {}
        self.lists: dict[str, list[str]] = {}
        self.text = ""
        self.frame = ""
        self.converted: dict[int, Item] = {}

    def word(self, value: Any) -> str:
        """As it would be typed. A list has commas between its members."""
        if frames.is_frame(value):
            self.frame = frames.A_FRAME
            return self.files.enter_context(frames.as_file(value))
        if is_list(value):
            return _engine.join_list([self.word(member) for member in value])
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        if isinstance(value, Item):
            raise UsageError(f"{value!r} cannot stand for a text.")
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)

    def take_input(self, entry: dict[str, Any], value: Any, name: str = "") -> None:
        # An array that is given twice is one data set, which lets Aᵀ · A use its symmetry.
        if id(value) not in self.converted:
            self.converted[id(value)] = item_from(value, entry["accepts"])
        self.inputs.append((entry["key"], self.converted[id(value)], name))

    def take(self, slot: Slot, value: Any) -> None:
        entry = slot.entry
        if slot.role == "text":
            self.text = os.fspath(value)
        elif entry.get("key") == "processes":
            raise UsageError("Several processes are started by the command line or the window.")
        elif (
            "sweep" in self.operation.entry["key"] and isinstance(value, range) and value.step == 1
        ):
            self.arguments[entry["key"]] = f"{value.start}-{value.stop - 1}"
        elif slot.role == "parameter":
            self.arguments[entry["key"]] = self.word(value)
        elif entry.get("key") == "cell" and isinstance(value, tuple) and not is_list(value[0]):
            self.lists["cell"] = [self.word(value)]
        elif slot.role == "list" and (words := [self.word(each) for each in several(value)]):
            self.lists[entry["key"]] = words
        elif slot.role == "named" or entry.get("named"):
            operands = next(each for each in self.operation.entry["inputs"] if each["named"])
            for name, operand in value.items():
                self.take_input(operands, operand, name)
        elif slot.role == "input":
            is_several = entry["many"] and isinstance(value, list | tuple)
            for each in value if is_several else [value]:
                self.take_input(entry, each)

    def run(self, progress: Any) -> Any:
        inputs = [(role, item._node, name) for role, item, name in self.inputs]
        run = _engine.Run(
            self.operation.entry["key"], inputs, self.arguments, self.lists, self.text
        )
        nodes, beside, rows, keys, lines, warnings = watched(
            lambda job: run.perform(self.frame, job), progress
        )
        warn(warnings)
        facts = json.loads(keys) | {"warnings": warnings}
        table = None if rows is None else Table(rows, facts)
        if self.operation.result == "Project" and nodes:
            project = Project(*map(item_of, nodes))
            project.steps = table
            return project
        if not nodes and self.operation.result == "Item":
            return self.inputs[0][1]
        if not nodes:
            return Report(facts, lines) if table is None else table
        result = item_of(nodes[-1], facts)
        result.table = table
        if isinstance(result, Model):
            result.companions = tuple(map(Model, beside))
        return result


def call(key: str, /, *positional: Any, **keywords: Any) -> Any:
    operation = OPERATIONS[key]
    try:
        given = operation.signature.bind(*positional, **keywords).arguments
    except TypeError as error:
        raise TypeError(f"{operation.entry['name']}(): {error}") from None
    with ExitStack() as files:
        asked = Call(operation, files)
        for name, value in given.items():
            if value is not None:
                asked.take(operation.slots[name], value)
        progress = given.get("progress")
        result = asked.run(True if progress is None else progress)
    if given.get("result_name") and isinstance(result, Item):
        result.name = given["result_name"]
    if given.get("output"):
        result.save(given["output"])
    return result


def functions_of(group: str, module: str) -> dict[str, Callable[..., Any]]:
    def function_for(key: str, operation: Operation) -> Callable[..., Any]:
        def function(*positional: Any, **keywords: Any) -> Any:
            return call(key, *positional, **keywords)

        function.__name__ = function.__qualname__ = operation.entry["name"]
        function.__module__ = module
        function.__doc__ = operation.docstring()
        function.__dict__["__signature__"] = operation.signature
        return function

    return {
        operation.entry["name"]: function_for(key, operation)
        for key, operation in OPERATIONS.items()
        if operation.entry["group"] == group
    }
