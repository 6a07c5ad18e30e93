"""Fibra's failures and warnings, with flags spelled as Python's keywords."""

import json
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from fibra import _engine

PARTS = [
    part
    for operation in json.loads(_engine.operations())
    for part in operation["parameters"] + operation["lists"] + operation["inputs"]
]
KEYWORDS = {part["key"]: part["name"] for part in PARTS}
CHOICES = {part["key"]: part["choices"] for part in PARTS if part.get("choices")}


def in_python_words(text: str) -> str:
    """`--bad-rows` becomes `bad_rows`. A whole command stays as it is."""

    def keyword(flag: re.Match[str]) -> str:
        return f"`{KEYWORDS[flag[1]]}`" if flag[1] in KEYWORDS else flag[0]

    words, program, command = text.partition("fibra-cli ")
    return re.sub(r"(?<![\w\"-])--([a-z][a-z-]*)", keyword, words) + program + command


class Error(Exception):
    """The work could not be done. The text names the cause."""

    def __str__(self) -> str:
        return in_python_words(self.args[0])


class UsageError(Error, ValueError):
    """An argument is missing, of the wrong form or out of range."""


class DoesNotFit(Error, MemoryError):
    """The work needs more memory than there is. It was not started."""


class NeedsChoice(Error):
    """The data can be read in more than one way, and the keyword `parameter` says which."""

    def __init__(self, text: str, parameter: str, options: Sequence[str] = ()) -> None:
        super().__init__(text, parameter, options)
        self.parameter = KEYWORDS.get(parameter, parameter)
        self.options = list(options or CHOICES.get(parameter, ()))

    def __str__(self) -> str:
        choices = " or ".join(f"{self.parameter}={option!r}" for option in self.options[:3])
        return f"{super().__str__()} ({choices or self.parameter + '='})"


class FibraWarning(UserWarning):
    """Something was assumed, or a result should not be trusted."""


def warn(texts: Iterable[str]) -> None:
    own_files = (str(Path(__file__).parent / "_")[:-1],)
    for text in texts:
        warnings.warn(in_python_words(text), FibraWarning, skip_file_prefixes=own_files)
