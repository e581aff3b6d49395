"""The default folding of docs/matching.md, for peers that must see the same text."""

from unicodedata import category, normalize


class _Folds(dict[int, str]):
    """A table for str.translate that fills itself."""

    def __missing__(self, code: int) -> str:
        folded = "".join(
            " " if category(char)[0] in "PZ" or category(char) == "Cc" else char
            for char in normalize("NFKD", normalize("NFKD", chr(code)).casefold())
            if category(char) != "Cf" and not "\u0300" <= char <= "\u036f"
        )
        return self.setdefault(code, folded.replace("\u0131", "i"))


_FOLDS = _Folds()


def padded(line: str) -> str:
    """The text whose q-grams are the line's tokens."""
    words = line.translate(_FOLDS).split()
    return f" {' '.join(words)} " if words else ""
