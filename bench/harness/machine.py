"""The programs of a build, and the machine and devices that they run on."""

import os
import platform
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .process import BenchError, run


@dataclass(frozen=True)
class Programs:
    command: Path
    generate: Path
    check: Path
    open_device: Path


def find_programs(folder: Path) -> Programs:
    """`folder` is a Meson build directory, or holds copies of the four programs."""

    def find(subfolder: str, name: str) -> Path:
        for path in (folder / subfolder / name, folder / name):
            if path.is_file():
                return path.resolve()
        raise BenchError(f"{folder} has no {name}: build the project, or give --build")

    return Programs(
        command=find("src/cli", "ssjoin-cl"),
        generate=find("bench", "ssjoin-generate"),
        check=find("bench", "ssjoin-check"),
        open_device=find("bench", "ssjoin-open-device"),
    )


@dataclass(frozen=True)
class Device:
    number: str  # as --device takes it
    kind: str  # "cpu" or "gpu"
    name: str
    driver: str


def find_devices(programs: Programs) -> list[Device]:
    devices = []
    seen: Counter[tuple[str, str]] = Counter()
    for number, line in enumerate(run([programs.open_device, "--list"]).stdout.splitlines()):
        kind, platform_name, name, driver = (" ".join(field.split()) for field in line.split("\t"))
        seen[platform_name, name] += 1
        if seen[platform_name, name] > 1:  # results are kept by name, so twins need their own
            name += f" #{seen[platform_name, name]}"
        devices.append(Device(str(number), kind, name, f"{platform_name} {driver}"))
    return devices


def pick_devices(devices: list[Device], wanted: list[str]) -> list[Device]:
    """Each of `wanted` is a number, "gpu" or "cpu". None at all picks every device."""
    for word in wanted:
        if not any(word in (device.number, device.kind) for device in devices):
            known = "".join(f"\n  {d.number}  {d.kind}  {d.name}" for d in devices)
            raise BenchError(f"there is no device '{word}'. These were found:{known}")
    return [d for d in devices if not wanted or d.number in wanted or d.kind in wanted]


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def describe_machine(devices: list[Device]) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = " ".join(model[1].split()) if model else platform.machine()
    cards = [device.name for device in devices if device.kind == "gpu"]
    return ", ".join([processor, f"{core_count()} cores", *cards])
