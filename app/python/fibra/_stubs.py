"""Writes the type stubs of the operations beside this file. The build runs it."""

import textwrap
from inspect import Signature
from pathlib import Path

from fibra.signatures import OPERATIONS, Operation

IMPORTS = """\
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from fibra.items import Data, Item, Model
from fibra.jobs import Watcher
from fibra.projects import Project
from fibra.reports import FilePath, Report, Table
"""


class Bare(str):
    """An annotation that a signature prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def stub_of(operation: Operation) -> str:
    parameters = [
        each.replace(annotation=Bare(each.annotation))
        for each in operation.signature.parameters.values()
    ]
    signature = Signature(parameters, return_annotation=Bare(operation.result))
    docstring = textwrap.indent(f'r"""{operation.docstring()}\n"""', "    ")
    return f"\ndef {operation.entry['name']}{signature}:\n{docstring}\n"


if __name__ == "__main__":
    for group, module in (("", "operations"), ("prepare", "prepare")):
        stubs = (stub_of(each) for each in OPERATIONS.values() if each.entry["group"] == group)
        Path(__file__).with_name(f"{module}.pyi").write_text(IMPORTS + "".join(stubs), "utf-8")
