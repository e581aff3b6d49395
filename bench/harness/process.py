"""Runs a program, and measures its wall time and peak memory."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

Command = Sequence[str | Path]


class BenchError(Exception):
    """A failure whose message is enough for the user."""


class TimeLimitError(BenchError):
    pass


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    wall_ms: float
    peak_bytes: int


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def _wait(child: "subprocess.Popen[bytes]", limit: float | None) -> int:
    """Returns the child's peak memory. Popen.wait would lose that, and polls under a limit."""
    timer = threading.Timer(limit or threading.TIMEOUT_MAX, os.kill, (child.pid, signal.SIGKILL))
    timer.start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    except KeyboardInterrupt:
        child.kill()
        raise
    finally:
        timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * 1024


def run(
    command: Command,
    limit: float | None = None,
    stdout: IO[bytes] | None = None,
    variables: dict[str, str] | None = None,
) -> Finished:
    """Raises BenchError unless the program succeeds within `limit` seconds.

    Linux counts this process's own peak into the child's, so the harness never holds a data set.
    """
    name = Path(command[0]).name
    environment = os.environ | (variables or {})
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout or out, stderr=err, env=environment
            )
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from None
        peak_bytes = _wait(child, limit)
        seconds = time.perf_counter() - start
        done = Finished(_text(out), _text(err), 1000 * seconds, peak_bytes)
    if child.returncode == 0:
        return done
    if limit and seconds >= limit:
        raise TimeLimitError(f"{name} was stopped after {limit:g} s")
    said = " ".join((done.stderr or done.stdout).split())[-500:]
    raise BenchError(f"{name} failed with status {child.returncode}: {said}")


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a script's `main`, with one line in place of a traceback for what users can cause."""
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
