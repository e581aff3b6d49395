from typing import TypeAlias

# A path, and the arguments of input_spec_init in src/io/spec.h: the options, the side and the asks.
# A failure of src/io is a RuntimeError with the message and the ssjoin_status.
_Spec: TypeAlias = tuple[bytes, dict[str, str], int, int]

# Its name; its own one, if that is a number; whether the file has it; and the address and size of
# each buffer of its large strings.
_Column: TypeAlias = tuple[str, str, bool, tuple[tuple[int, int], ...]]

# Its path, the end of that which names it among shards, its format, and its size.
_File: TypeAlias = tuple[bytes, bytes, str | None, int]

# Reads a text file, or `content` in its place. Returns what owns the buffers, and then the format,
# whether it has neither rows nor a header, its rows, the columns, and all that it has for messages.
# Warnings are added to the list, before an error too.
def read(
    spec: _Spec,
    content: bytes | None,
    shard_name: bytes | None,
    wanted: tuple[tuple[bytes, ...], int, bool, bool, bool],
    whole_objects: bool,
    temp_dir: bytes | None,
    warnings: list[str],
    /,
) -> tuple[object, tuple[str, bool, int, list[_Column], str]]: ...

# The shards; the files that were left out, and a sentence on those; whether the path is one file;
# and the permissions that a copy must lack.
def shards(spec: _Spec, /) -> tuple[list[_File], list[_File], str, bool, int]: ...

# Whether every shard must have the needed columns, and the sheet.
def options(spec: _Spec, /) -> tuple[bool, str | None]: ...
def folder_keys(shard_name: bytes, /) -> list[tuple[str, str | None]]: ...

# How closely two columns' names agree, from 0 for not at all.
def match_names(a: str, b: str, /) -> int: ...

# As strcmp, but in natural order.
def order_paths(a: str, b: str, /) -> int: ...

# Whether a file or a folder of this name is taken for no data.
def leaves_out(name: str, /) -> bool: ...
