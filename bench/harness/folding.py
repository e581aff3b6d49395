"""The default folding of docs/matching.md, for peers that must see the same text."""

import re
from unicodedata import category, normalize

_SIGNS = "\u2122\u2120\u00ae\u00a9\u02bb\u02bc"
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u0e4d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_TWINS = {"\u0131": "i", "\u06cc": "\u064a", "\u0649": "\u064a", "\u06a9": "\u0643"}
_UNSPACED = {
    2: "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff",
    4: "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff",
}


def _plain(char: str) -> str:
    kind = category(char)
    if kind[0] in "PZ" or kind == "Cc" or char in _SIGNS:
        return " "
    if kind == "Cf" or _OPTIONAL.match(char):
        return ""
    return str(int(char)) if kind == "Nd" else _TWINS.get(char, char)


class _Folds(dict[int, str]):
    """A table for str.translate that fills itself."""

    def __missing__(self, code: int) -> str:
        char = " " if chr(code) in _SIGNS else chr(code)
        decomposed = normalize("NFKD", normalize("NFKD", char).casefold())
        return self.setdefault(code, "".join(map(_plain, decomposed)))


_FOLDS = _Folds()


def padded(line: str) -> str:
    """The text whose q-grams are the line's tokens."""
    words = line.translate(_FOLDS).split()
    return f" {' '.join(words)} " if words else ""


def split_words(line: str) -> list[str]:
    """The line's word tokens."""
    text = padded(line)
    for n, script in () if text.isascii() else _UNSPACED.items():
        pieces = re.split(f"([{script}]+)", text)
        pieces[1::2] = [
            " ".join(run[i : i + n] for i in range(max(1, len(run) - n + 1)))
            for run in pieces[1::2]
        ]
        text = " ".join(pieces)
    return text.split()
