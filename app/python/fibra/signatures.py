"""Each operation's signature and docstring, from the engine's table."""

import json
import textwrap
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

from fibra import _engine
from fibra.errors import in_python_words

TYPES = {
    "flag": "bool",
    "integer": "int",
    "real": "float",
    "size": "int | str",
    "model": "Model | FilePath",
    "text": "str | int | Sequence[str | int | float]",
    "file": "FilePath | Any",
    "mode": "str | int",
}
INPUTS = {
    "data": "A data set, a path, or anything that `tensor` takes.",
    "model": "A model, or a path.",
    "any": "An item, a path, or anything that `tensor` takes.",
}
RESULTS = {"data": "Data", "model": "Model", "table": "Table", "tree": "Project", "item": "Item"}


@dataclass(frozen=True)
class Slot:
    """One parameter of a function. `role` is text, input, list, parameter, or one's own name."""

    role: str
    entry: dict[str, Any]
    parameter: Parameter


def slot(role: str, entry: dict[str, Any], kind: Any, annotation: str, required: bool) -> Slot:
    has_default = not required and kind is not Parameter.VAR_POSITIONAL
    annotation += " | None" if has_default else ""
    default = None if has_default else Parameter.empty
    return Slot(role, entry, Parameter(entry["name"], kind, default=default, annotation=annotation))


def input_slot(entry: dict[str, Any]) -> Slot:
    annotation = "Model | FilePath" if entry["accepts"] == "model" else "Item | FilePath | Any"
    if entry["named"]:
        return slot("input", entry, Parameter.POSITIONAL_ONLY, "Mapping[str, Any]", False)
    if entry["optional"]:
        return slot("input", entry, Parameter.KEYWORD_ONLY, annotation, False)
    kind = Parameter.VAR_POSITIONAL if entry["many"] else Parameter.POSITIONAL_ONLY
    return slot("input", entry, kind, annotation, True)


def parameter_slot(entry: dict[str, Any]) -> Slot:
    annotation = TYPES.get(entry["type"]) or f"Literal{entry['choices']}"
    return slot("parameter", entry, Parameter.KEYWORD_ONLY, annotation, entry["required"])


def own_slot(name: str, kind: Any, annotation: str, words: str, required: bool = False) -> Slot:
    return slot(name, {"name": name, "help": words}, kind, annotation, required)


class Operation:
    def __init__(self, entry: dict[str, Any]) -> None:
        self.entry = entry
        self.result = RESULTS.get(entry["yields"], "Report")
        if self.result == "Table" and entry["makes"]:
            self.result = "Data"
        self.slots = {each.parameter.name: each for each in self.all_slots()}
        parameters = sorted((each.parameter for each in self.slots.values()), key=lambda p: p.kind)
        self.signature = Signature(parameters, return_annotation=self.result)

    def all_slots(self) -> list[Slot]:
        """An input takes the place of a parameter with its name."""
        entry, keyword = self.entry, Parameter.KEYWORD_ONLY
        slots = []
        if "text" in entry:
            slots.append(slot("text", entry["text"], Parameter.POSITIONAL_ONLY, "FilePath", True))
        slots += map(parameter_slot, entry["parameters"])
        slots += map(input_slot, entry["inputs"])
        for words in entry["lists"]:
            kind = Parameter.VAR_POSITIONAL if words["files"] else keyword
            slots.append(slot("list", words, kind, "FilePath | Sequence[Any] | Any", False))
        if entry["needs_output"]:
            words = "The file to write, or None for only the result."
            slots.append(
                own_slot("output", Parameter.POSITIONAL_ONLY, "FilePath | None", words, True)
            )
        if entry["makes"] or self.result == "Model":
            slots.append(own_slot("result_name", keyword, "str", "The result's name in a project."))
        words = "A function that is given each Progress, or False for silence."
        slots.append(own_slot("progress", keyword, "Watcher", words))
        if any(each["named"] for each in entry["inputs"]):
            named = Parameter("named", Parameter.VAR_KEYWORD, annotation="Any")
            slots.append(Slot("named", {"help": "Further operands, by their names."}, named))
        return slots

    def docstring(self) -> str:
        def paragraph(text: str, indent: str = "") -> str:
            return textwrap.fill(
                in_python_words(text), 96, initial_indent=indent, subsequent_indent=indent
            )

        lines = [
            paragraph(f"{self.entry['help']} {self.entry['advice']}"),
            "",
            "Parameters",
            "-" * 10,
        ]
        for name, parameter in self.signature.parameters.items():
            entry = self.slots[name].entry
            words = entry["help"] or INPUTS.get(entry.get("accepts", ""), "A path.")
            if entry.get("default", "") not in ("", "False"):
                words += f" The default is {entry['default']}."
            lines += [f"{name} : {parameter.annotation}", paragraph(words, "    ")]
        lines += ["", "Returns", "-" * 7, self.result]
        lines += [paragraph(f"{key}: {meaning}.", "    ") for key, meaning in self.entry["keys"]]
        return "\n".join(lines)


OPERATIONS = {entry["key"]: Operation(entry) for entry in json.loads(_engine.operations())}
