from typing import TypeAlias

from ._options import FileSpec

# The offsets and the bytes of an Arrow array of large strings. None if the file lacks the column.
_Column: TypeAlias = tuple[bytes, bytes] | None

# Returns the format; the joined `columns`, each of `blocks` and each of `shows`; and the table's
# width and cells, as struct input has them. Warnings are added to the list, before an error too.
def read(
    spec: FileSpec, temp_dir: bytes | None, warnings: list[str], /
) -> tuple[int, list[_Column], int, _Column]: ...

# The words that stand for a missing value, and the most bytes of a value that is looked up.
def markers() -> tuple[list[str], int]: ...
