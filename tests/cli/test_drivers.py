"""Where a driver lists no device, the message names a cure, and following it works."""

import re
import subprocess
from pathlib import Path

import pytest

UNWRITABLE = "/proc/nowhere"  # even for root


@pytest.fixture
def pocl():
    found = subprocess.check_output(["cc", "-print-file-name=libpocl.so.2"], text=True).strip()
    if not Path(found).is_absolute():
        pytest.skip("needs PoCL")
    return Path(found).resolve()


@pytest.fixture
def vendors(tmp_path, monkeypatch):
    """The loader's only folder of ICD files, still empty."""
    folder = tmp_path / "vendors"
    folder.mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder))
    for name in ("OCL_ICD_FILENAMES", "POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


def test_no_driver_names_only_a_package_that_every_debian_has(ssjoin, twins, vendors):
    (vendors / "leftover.icd").write_text("libgone.so\n")
    said = ssjoin.fails(1, "twins.txt")
    assert re.findall(r"\w+-opencl-icd", said) == ["pocl-opencl-icd"]
    assert "OCL_ICD_VENDORS is set" in said


@pytest.mark.parametrize("cause", ["HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR"])
def test_pocl_without_a_cache(ssjoin, pocl, vendors, tmp_path, cause):
    (vendors / "pocl.icd").write_text(f"{pocl}\n")
    said = ssjoin.fails(1, "--list-devices", env={cause: UNWRITABLE})
    assert "install PoCL" not in said
    [variable] = re.findall(r"set (\w+) to a folder", said)
    cured = ssjoin.run("--list-devices", env={cause: UNWRITABLE, variable: str(tmp_path)})
    assert b"Portable Computing Language" in cured.stdout


def test_pocl_with_a_read_only_cache(ssjoin, twins, pocl, vendors):
    (vendors / "pocl.icd").write_text(f"{pocl}\n")
    said = ssjoin.fails(1, "twins.txt", env={"POCL_CACHE_DIR": "/proc"})
    assert "set POCL_CACHE_DIR to a folder" in said


def test_nvidias_driver_without_its_icd_entry(ssjoin, pocl, vendors, tmp_path, monkeypatch):
    # PoCL plays the part, under NVIDIA's name.
    link = ["cc", "-shared", "-Wl,--no-as-needed", pocl, "-o", "libnvidia-opencl.so.1"]
    subprocess.run(link, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    said = ssjoin.fails(1, "--list-devices")

    variables = dict(re.findall(r"(\w+)=(\S+)", said))
    assert b"[default]" in ssjoin.run("--list-devices", env=variables).stdout

    line, name = re.search(r"write '(.+)' to /etc/OpenCL/vendors/(\S+),", said).groups()
    (vendors / name).write_text(f"{line}\n")
    assert b"[default]" in ssjoin.run("--list-devices").stdout
