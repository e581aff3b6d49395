from collections.abc import Callable
from typing import TypeAlias

from ._options import Options
from ._stored import Layout

# The bytes of each column that an ssjoin_batch has, in their order.
_Batch: TypeAlias = tuple[bytes, ...]
# What __arrow_c_array__ returns for the text, each block key and each required column.
_Input: TypeAlias = tuple[tuple[object, object], ...]
# Hears whether a message is a warning, and its text.
_Listener: TypeAlias = Callable[[tuple[bool, str]], object]
# Low, high, pairs and examples.
_Band: TypeAlias = tuple[float, float, int, _Batch]
# JSON, rows, empty keys, clusters, the largest cluster, bands, the cut and frequencies.
_Summary: TypeAlias = tuple[str, int, int, int, int, list[_Band], float, bytes]

def list_devices(
    on_device: Callable[[tuple[int, str, str, str, str, str, int, int, bool]], object],
    on_message: _Listener,
    /,
) -> None: ...
def open_context(
    uint32_indexes: bytes, all_devices: bool, portable: bool, on_message: _Listener, /
) -> object: ...
def check_options(options: Options, inputs: int, /) -> None: ...
def size_bounds(options: Options, size: int, /) -> tuple[int, int]: ...

# An exception in a callback ends the run and is raised from it. A bad record raises
# ValueError(message, input, record).
def run(
    right: _Input | None,
    context: object,
    left: _Input,
    options: Options,
    on_batch: Callable[[_Batch], object] | None,
    on_progress: Callable[[tuple[str, float]], object],
    /,
) -> _Summary: ...

# The step is its kind, number, count and bytes; see ssjoin_steps.h.
def run_step(
    step: tuple[int, int, int, bytes],
    context: object,
    records: _Input,
    options: Options,
    on_bytes: Callable[[bytes], object],
    on_progress: Callable[[tuple[str, float]], object],
    /,
) -> _Summary: ...

# These two take an index in the place of `right`. What is added ends with the index's values.
index_search = index_add = run

def index_new(layout: Layout, options: Options, /) -> object: ...
def index_load(path: bytes, options: Options, /) -> object: ...
def index_save(index: object, path: bytes, force: bool, denied: int, /) -> None: ...

# The number of records, and the members of its layout.
def index_describe(index: object, /) -> tuple[int, tuple[object, ...]]: ...

# The offsets and bytes of these rows of the text (0) or of a value (from 1). A row that it does not
# have is empty.
def index_take(index: object, column: int, uint64_rows: bytes, /) -> tuple[bytes, bytes]: ...
