"""Keywords as the strings that the library takes. It alone judges them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ._keywords import OPTIONS
from ._values import Option


class Argument(NamedTuple):
    name: str
    value: bytes | None = None  # for a flag


def encode(text: object) -> bytes:
    return str(text).encode(errors="surrogateescape")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _items(option: Option, value: Any) -> list[Any]:
    if not (option.is_list and _is_several(value)):
        return [value]
    if option.type == "Rule" and isinstance(value, tuple) and not any(map(_is_several, value)):
        return [value]
    # An empty list of texts replaces the default ones.
    return list(value) or [""] * (option.type == "Text")


def _spell(option: Option, value: Any) -> bytes:
    if option.type == "Path":
        return os.fsencode(value)
    separator = {"Rule": b":", "Devices": b","}.get(option.type)
    # A float prints as its shortest decimal form, which the library reads exactly.
    return separator.join(map(encode, value)) if separator and _is_several(value) else encode(value)


def to_arguments(function: str, keywords: Mapping[str, Any]) -> tuple[Argument, ...]:
    arguments = []
    for name, value in keywords.items():
        option = OPTIONS.get(name)
        if option is None:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        if name == "stats":
            if not isinstance(value, dict | None):
                raise TypeError("stats takes a dict, which the call fills in")
            value = value is not None
        if option.type == "Flag":
            if isinstance(value, str | bytes | os.PathLike):  # as the command's dropped takes
                raise ValueError(f"{name} takes True or False, not {value!r}")
            arguments += [Argument(name)] * bool(value)
        elif value is not None:
            arguments += [Argument(name, _spell(option, each)) for each in _items(option, value)]
    return tuple(arguments)
