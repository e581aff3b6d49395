"""The Python types of options' values. _keywords.py, made from the option table, uses them."""

import os
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypedDict

Flag = bool
Integer = int
Number = float | str | Fraction | Decimal
Size = int | str
Choice = str
Text = str
Column = str | int
# "born:edits:1", or ("born", "edits", 1).
Rule = str | tuple[Any, ...]
Devices = int | Sequence[int] | Literal["all"]
Path = str | os.PathLike[str]


class Option(NamedTuple):
    """Of an ssjoin_option."""

    type: str  # one of the names above
    is_list: bool
    is_for_files: bool
    asks: int
    needs: int


class Reporting(TypedDict, total=False):
    progress: bool
    stats: dict[str, Any] | None
