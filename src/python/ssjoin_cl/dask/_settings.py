"""What every task of one call is told, and how it calls the library on its worker's device."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import dask
import pyarrow as pa
from distributed import get_worker

from .._engine import Run
from .._library import devices
from .._options import WORDS, Answer, Flag, Options, Threshold, make_options
from .._records import has_token_sets


def worker_device() -> Any:
    """The device in this worker's configuration; else numbered workers take turns at the GPUs."""
    configured = dask.config.get("ssjoin_cl.device", None)
    number = re.fullmatch(r"(?:.*-)?(\d+)", str(get_worker().name))
    if configured is not None or not number:
        return configured
    found = devices()
    best = next(device for device in found if device.is_default)
    alike = [
        each.index for each in found if (each.platform, each.type) == (best.platform, best.type)
    ]
    return alike[int(number[1]) % len(alike)]


@dataclass(frozen=True)
class Settings:
    threshold: Threshold | None
    keywords: dict[str, Any]
    flags: Flag = Flag.NONE
    frequencies: bytes = field(default=b"", repr=False)

    @property
    def answer(self) -> Answer:
        """For a join or a link."""
        if self.keywords.get("one_to_one"):
            return Answer.ONE_TO_ONE
        return Answer.PAIRS if self.keywords.get("top") is None else Answer.TOP

    @property
    def is_weighted(self) -> bool:
        return self.keywords.get("measure") == "tfidf"

    def without_join(self) -> "Settings":
        """For sizes and frequencies, which refuse a threshold of 0 and every flag."""
        return replace(self, threshold=1, flags=Flag.NONE)

    def options(self, answer: Answer, schemas: Sequence[pa.Schema]) -> Options:
        keywords = self.keywords if answer == Answer.TOP else self.keywords | {"top": None}
        return make_options(self.threshold, answer, keywords, has_token_sets(schemas), self.flags)

    def prepare(
        self,
        answer: Answer,
        *inputs: pa.Table,
        warned: list[str] | None = None,
        step: Callable[..., Any] | None = None,
    ) -> Run:
        """Warnings are dropped without `warned`: those about two parts say nothing of the whole.

        `step` stands in for the library's join.
        """
        schemas = [table.schema for table in inputs]
        options = replace(self.options(answer, schemas), frequencies=self.frequencies)
        if (self.is_weighted or step) and has_token_sets(schemas):
            # Frequencies and fingerprints go by a token's spelling: its id differs by task.
            options = replace(options, tokens=WORDS)
        device = self.keywords.get("device")
        keywords = self.keywords | {"device": worker_device() if device is None else device}
        sides = dict(zip(("left", "right"), inputs, strict=False))
        return Run(sides, options, keywords, [] if warned is None else warned, call=step)

    def run(self, answer: Answer, *inputs: pa.Table, warned: list[str] | None = None) -> pa.Table:
        return self.prepare(answer, *inputs, warned=warned).table()
