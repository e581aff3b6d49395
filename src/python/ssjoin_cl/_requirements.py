"""The `require` keyword: what a pair must reach on other columns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# "born:edits:1", or ("born", "edits", 1).
Rule = str | tuple[Any, str, Any]
Rules = Rule | list[str] | list[tuple[Any, str, Any]] | list[Rule]


class Requirement(NamedTuple):
    column: Any
    measure: str
    threshold: str


def _read(rule: object) -> Requirement:
    parts = rule.rsplit(":", 2) if isinstance(rule, str) else rule
    if not isinstance(parts, list | tuple) or len(parts) != len(Requirement._fields):
        raise ValueError(
            f"require takes a list of (column, measure, threshold), such as ('born', 'edits', 1), "
            f"or of strings such as 'born:edits:1', not {rule!r}"
        )
    return Requirement(parts[0], parts[1], str(parts[2]))


def requirements(keywords: Mapping[str, Any]) -> list[Requirement]:
    given = keywords.get("require") or []
    return [_read(rule) for rule in (given if isinstance(given, list) else [given])]


def score_names(rules: Sequence[Requirement]) -> list[str]:
    """As the command names their columns."""
    found: list[str] = []
    for rule in rules:
        name = first = f"{rule.column}_{rule.measure.replace('-', '_')}"
        for copy in range(2, len(found) + 2):
            name = f"{first}_{copy}" if name in found else name
        found.append(name)
    return found
