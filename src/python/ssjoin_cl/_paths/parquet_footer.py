"""Puts back the logical types that Arrow reads as plain values, such as INTERVAL and GEOMETRY.

Arrow writes the same values in the same physical types, so only the schema in the file's footer
needs its annotations again. That is in Thrift's compact protocol; see parquet.thrift.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

# A struct: the type and the bytes of each field, by its number.
Struct = dict[int, tuple[int, bytes]]

_TAIL = 8  # the footer's size, and the magic number
_SCHEMA = 2  # in FileMetaData
_TYPE, _LENGTH, _NAME, _CHILDREN, _CONVERTED, _LOGICAL = 1, 2, 4, 5, 6, 10  # in SchemaElement
_CONVERTED_TYPES = {4: "ENUM", 7: "TIME", 8: "TIME", 19: "JSON", 20: "BSON", 21: "INTERVAL"}
_LOGICAL_TYPES = {4: "ENUM", 7: "TIME", 12: "JSON", 13: "BSON", 14: "UUID"}
_LOGICAL_TYPES |= {16: "VARIANT", 17: "GEOMETRY", 18: "GEOGRAPHY"}
_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _STRUCT = 1, 2, 3, 7, 8, 9, 12


class _Thrift:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def varint(self) -> int:
        low = self.byte()
        return low if low < 0x80 else low & 0x7F | self.varint() << 7

    def binary(self) -> bytes:
        size = self.varint()
        self.at += size
        return self.data[self.at - size : self.at]

    def list_header(self) -> tuple[int, int]:
        count, kind = divmod(self.byte(), 16)
        return self.varint() if count == 15 else count, kind

    def fields(self) -> Iterator[tuple[int, int]]:
        """The number and the type of each field, whose value the caller must pass."""
        number = 0
        while header := self.byte():
            step, kind = divmod(header, 16)
            number = number + step if step else self.varint() >> 1
            yield number, kind

    def value(self, kind: int) -> bytes:
        start = self.at
        if kind == _STRUCT:
            self.struct()
        elif kind == _LIST:
            count, element = self.list_header()
            for _ in range(count):
                self.value(max(element, _BYTE))  # in a list, a boolean takes a byte
        elif kind == _BINARY:
            self.binary()
        elif kind in (_BYTE, _DOUBLE):
            self.at += 1 if kind == _BYTE else 8
        elif kind not in (_TRUE, _FALSE):
            self.varint()
        return self.data[start : self.at]

    def struct(self) -> Struct:
        return {number: (kind, self.value(kind)) for number, kind in self.fields()}


def _encode(struct: Struct) -> bytes:
    """With each field's number in full, which here is under 64."""
    fields = (bytes([kind, 2 * number]) + value for number, (kind, value) in sorted(struct.items()))
    return b"".join(fields) + b"\0"


def _number(element: Struct, field: int) -> int | None:
    return _Thrift(element[field][1]).varint() >> 1 if field in element else None


def _schema(footer: bytes) -> tuple[list[Struct], slice]:
    """Its elements, depth first, and their place."""
    thrift = _Thrift(footer)
    for number, kind in thrift.fields():
        if number == _SCHEMA:
            count, _ = thrift.list_header()
            start = thrift.at
            return [thrift.struct() for _ in range(count)], slice(start, thrift.at)
        thrift.value(kind)
    raise ValueError("a Parquet footer has no schema")


def _columns(elements: Sequence[Struct]) -> dict[str, list[Struct]]:
    columns: dict[str, list[Struct]] = {}
    own: list[Struct] = []
    open_children = 0
    for element in elements[1:]:
        if not open_children:
            own = columns[_Thrift(element[_NAME][1]).binary().decode()] = []
            open_children = 1
        own.append(element)
        open_children += (_number(element, _CHILDREN) or 0) - 1
    return columns


def read_columns(file: BinaryIO) -> dict[str, list[Struct]]:
    """The elements of each column of a file that Arrow has opened."""
    file.seek(-_TAIL, os.SEEK_END)
    size = int.from_bytes(file.read(4), "little")
    file.seek(-_TAIL - size, os.SEEK_END)
    return _columns(_schema(file.read(size))[0])


def _lost_type(element: Struct) -> str | None:
    """Its annotation, if that is one that Arrow may not write again."""
    if _LOGICAL in element:
        for number, _ in _Thrift(element[_LOGICAL][1]).fields():
            if number in _LOGICAL_TYPES or number > max(_LOGICAL_TYPES):
                return _LOGICAL_TYPES.get(number, f"number {number}")
            break
    return _CONVERTED_TYPES.get(_number(element, _CONVERTED) or 0)


def _annotation(element: Struct) -> Struct:
    return {field: element[field] for field in (_CONVERTED, _LOGICAL) if field in element}


def _physical(element: Struct) -> tuple[int | None, int]:
    return _number(element, _TYPE), _number(element, _LENGTH) or 0


def _refusal(name: str, kind: str | None, reason: str) -> ValueError:
    return ValueError(f"cannot keep the Parquet type {kind} of the column '{name}': {reason}")


def annotated_columns(files: Sequence[dict[str, list[Struct]]]) -> dict[str, list[Struct]]:
    """The columns that need `restore`, which must be alike in all files that have them."""
    found = {
        name: elements
        for columns in files
        for name, elements in columns.items()
        if any(map(_lost_type, elements))
    }

    def meaning(elements: Sequence[Struct]) -> list[object]:
        return [(_lost_type(each), each.get(_LOGICAL)) for each in elements if _lost_type(each)]

    for name, elements in found.items():
        if any(meaning(each[name]) != meaning(elements) for each in files if name in each):
            kind = next(filter(None, map(_lost_type, elements)))
            raise _refusal(name, kind, "other shards have another; write each with -o FOLDER/")
    return found


def restore(end: bytes, originals: Mapping[str, list[Struct]]) -> bytes:
    """Rewrites the last bytes of a file, which hold all of its footer."""
    start = len(end) - _TAIL - int.from_bytes(end[-_TAIL:-4], "little")
    footer = end[start:-_TAIL]
    elements, place = _schema(footer)
    written = _columns(elements)
    for name, original in originals.items():
        for old, new in _counterparts(original, written[name]):
            if not (kind := _lost_type(old)):
                continue
            if new is None or _physical(old) != _physical(new):
                raise _refusal(name, kind, "Arrow stores it in another way")
            for field in _annotation(new):
                del new[field]
            new |= _annotation(old)
    footer = footer[: place.start] + b"".join(map(_encode, elements)) + footer[place.stop :]
    return end[:start] + footer + len(footer).to_bytes(4, "little") + end[-4:]


def _counterparts(
    old: Sequence[Struct], new: Sequence[Struct]
) -> Iterator[tuple[Struct, Struct | None]]:
    """Arrow gives an old kind of list one more level, and then only the leaves correspond."""
    leaves = iter([each for each in new if _TYPE in each])
    for i, element in enumerate(old):
        yield (
            element,
            new[i] if len(old) == len(new) else next(leaves, None) if _TYPE in element else None,
        )
