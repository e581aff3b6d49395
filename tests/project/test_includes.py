#!/usr/bin/env python3
"""Dependencies in src point one way, between folders and files, and no struct's name recurs."""

import re
import unittest
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "src"

# Each of these may include those after it.
LIBRARY = [
    "query",
    "api",
    "index",
    "report",
    "link",
    "exec",
    "partition",
    "answer",
    "search",
    "corpus",
    "measure",
    "device",
    "arrow",
    "base",
    "platform",
]
MAY_INCLUDE = {folder: LIBRARY[i + 1 :] for i, folder in enumerate(LIBRARY)} | {
    # These four reach the library through ssjoin.h alone.
    "cli": ["io", "arrow", "base", "platform"],
    "python": ["cli", "io", "arrow", "base", "platform"],
    "duckdb": ["arrow", "base", "platform"],
    "io": ["arrow", "base", "platform"],
    "tools": LIBRARY,
}

# Outside src/platform there is only standard C, and libraries that every system can have.
SYSTEM_HEADER = re.compile(
    r"#\s*include <(sys/|(unistd|fcntl|pthread|sched|signal|dirent|dlfcn|glob|poll|spawn|strings|"
    r"iconv|termios|windows|io|process)\.h)"
)
# What POSIX adds to the standard headers, and the names by which systems are told apart.
SYSTEM_NAME = re.compile(
    r"\b(stpn?cpy|strn?dup|strnlen|strn?casecmp|strtok_r|strerror_r|realpath|mk[sd]temp|getline|"
    r"fileno|fdopen|popen|setenv|clock_gettime|nanosleep|(gm|local)time_r|posix_\w+|pthread_\w+)\(|"
    r"\b(PATH_MAX|ssize_t|off_t|_WIN32|__APPLE__|__linux__)\b"
)


def includes() -> Iterator[tuple[Path, Path]]:
    """Each C file of src, with each header of src or of kernels that it includes."""
    for file in sorted(SOURCES.rglob("*.[ch]")):
        for name in re.findall(r'(?m)^\s*#\s*include "(.+?)"', file.read_text("utf-8")):
            places = (start / name for start in (file.parent, SOURCES, ROOT / "kernels"))
            if header := next(filter(Path.exists, places), None):
                yield file, header.resolve()


def folder(file: Path) -> str:
    """A folder of kernels counts as the folder of src that has its name."""
    return file.relative_to(ROOT).parts[1]


def module(file: Path) -> str:
    """A header and its C file are one."""
    return str(file.relative_to(ROOT).with_suffix(""))


def reachable(start: str, needs: Mapping[str, set[str]]) -> set[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = needs[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def describe(file: Path, header: Path) -> str:
    return f"{file.relative_to(ROOT)} includes {header.relative_to(ROOT)}"


class Includes(unittest.TestCase):
    maxDiff = None

    def test_every_folder_has_its_place(self) -> None:
        self.assertEqual({folder(file) for file, _ in includes()}, set(MAY_INCLUDE))

    def test_folders_include_only_those_below_them(self) -> None:
        upward = [
            describe(file, header)
            for file, header in includes()
            if folder(header) in MAY_INCLUDE
            and folder(header) not in [folder(file), *MAY_INCLUDE[folder(file)]]
        ]
        self.assertEqual(upward, [])

    def test_only_the_platform_calls_the_system(self) -> None:
        found = [
            f"{file.relative_to(ROOT)}: {match[0]}"
            for file in sorted(SOURCES.rglob("*.[ch]"))
            if folder(file) not in ("platform", "tools")
            for pattern in (SYSTEM_HEADER, SYSTEM_NAME)
            for match in pattern.finditer(file.read_text("utf-8"))
        ]
        self.assertEqual(found, [])

    def test_no_modules_include_each_other(self) -> None:
        needs = defaultdict(set)
        for file, header in includes():
            needs[module(file)].add(module(header))
        in_cycles = [
            describe(file, header)
            for file, header in includes()
            if module(file) != module(header) and module(file) in reachable(module(header), needs)
        ]
        self.assertEqual(in_cycles, [])

    def test_a_struct_has_a_name_of_its_own(self) -> None:
        files = defaultdict(set)
        for file in [*SOURCES.rglob("*.[ch]"), *(ROOT / "kernels").rglob("*.*")]:
            for name in re.findall(r"\bstruct (\w+) \{", file.read_text("utf-8")):
                # Each system has its own version of the platform's structs.
                files[name].add(module(file).replace("windows", "posix"))
        self.assertEqual({name: each for name, each in files.items() if len(each) > 1}, {})


if __name__ == "__main__":
    unittest.main(verbosity=2)
