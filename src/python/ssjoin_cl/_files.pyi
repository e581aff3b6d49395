from typing import TypeAlias

from ._options import FileSpec

# The offsets and the bytes of an Arrow array of large strings. None if the file lacks the column.
_Column: TypeAlias = tuple[bytes, bytes] | None

# Returns the format; the joined `columns`, each of `blocks` and each of `shows`; and the table's
# width and cells, `lacks` and `column_list`, as struct input has them. Warnings are added to the
# list, before an error too.
def read(
    spec: FileSpec, temp_dir: bytes | None, warnings: list[str], /
) -> tuple[int, list[_Column], int, _Column, list[str], str]: ...

# The files of a folder or a pattern; the bytes of each path that come before its name; what
# speaks against reading them all by their extensions, or ""; a warning of files that were left out,
# or ""; and the permissions that a copy must lack.
def shards(path: bytes, /) -> tuple[list[bytes], int, str, str, int]: ...

# The words that stand for a missing value, and the most bytes of a value that is looked up.
def markers() -> tuple[list[str], int]: ...
