"""The ways in which the benchmark runs ssjoin-cl."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Mode:
    name: str
    flags: tuple[str, ...] = ()
    source: Literal["text", "sets", "table"] = "text"
    result: Literal["count", "file", "shards"] = "count"
    once: bool = False  # its time matters too little, or is too long, to repeat it


SHARD_COUNT = 7

COUNT = Mode("count")
ANSWER = Mode("answer", once=True)
PORTABLE = Mode("portable", ("--portable",))
FROM_SETS = Mode("from sets", source="sets")
WRITE = Mode("write", result="file")
FROM_CSV = Mode("from CSV", ("--column", "text"), source="table", result="file")
DEVICE_32M = Mode("device 32M", ("--max-device-memory", "32M"), result="file", once=True)
DEVICE_128M = Mode("device 128M", ("--max-device-memory", "128M"), result="file")
DEVICE_8G = Mode("device 8G", ("--max-device-memory", "8G"), result="file", once=True)
HOST_64M = Mode("host 64M", ("--max-memory", "64M"), result="file", once=True)
TWO_DEVICES = Mode("two devices", result="file", once=True)
SHARDS = Mode(f"{SHARD_COUNT} shards", result="shards")
