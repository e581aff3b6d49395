"""pip installs the package into clean environments outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = """
import sys, ssjoin_cl
assert ssjoin_cl.__file__.startswith(sys.prefix)
stats = {}
print(ssjoin_cl.join(["oak", "elm", "Oak"], stats=stats).to_pylist())
assert ssjoin_cl.dedup(["oak", "elm", "Oak"]) == ["oak", "elm"]
print(*(device.platform for device in ssjoin_cl.devices()))
"""
SQL = """
import duckdb, ssjoin_cl.duckdb
connection = duckdb.connect(config={"allow_unsigned_extensions": True})
ssjoin_cl.duckdb.load(connection)
print(connection.sql("WITH t AS (VALUES ('oak'), ('Oak')) FROM ssjoin.pairs('t')").fetchall())
"""


def run(*command, folder, text=""):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command,
        cwd=folder,
        env=inherited,
        input=text,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def use(programs, folder, enter=()):
    """Returns the names of the platforms that the installed package sees."""
    printed = run(*enter, programs / "python", "-c", PROGRAM, folder=folder).splitlines()
    assert printed[0] == "[{'left': 0, 'right': 2, 'similarity': 1.0}]"
    pairs = run(*enter, programs / "ssjoin-cl", "-", folder=folder, text="oak\nelm\nOak\n")
    assert pairs == "1\t3\t1.000000\n"
    return printed[1]


def install_and_use(requirement, folder):
    run(sys.executable, "-m", "venv", "clean", folder=folder)
    programs = folder / "clean" / "bin"
    run(programs / "pip", "install", "--no-compile", requirement, "duckdb", folder=folder)
    platforms = use(programs, folder)
    assert run(programs / "python", "-c", SQL, folder=folder) == "[(0, 1, 1.0)]\n"
    assert list(folder.glob("clean/lib/*/site-packages/ssjoin_cl/py.typed"))
    shutil.rmtree(folder / "clean")
    return platforms


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(ROOT / "setup.sh", "wheel", folder, folder=folder)
    (built,) = folder.glob("*.whl")
    return built


def test_a_wheel(wheel, tmp_path):
    assert "-abi3-manylinux" in wheel.name
    assert install_and_use(wheel, tmp_path)


def test_the_lowest_stated_versions(wheel, tmp_path):
    """This is also the second version of DuckDB that its tests run on."""
    stated = re.findall(r'"([^"]+)>=([.\d]+)"', (ROOT / "pyproject.toml").read_text("utf-8"))
    names = ("pyarrow", "tqdm", "openpyxl", "dask", "duckdb")
    lowest = {f"{name}=={version}" for name, version in stated if name.startswith(names)}
    assert len(lowest) == len(names)
    run(sys.executable, "-m", "venv", "lowest", folder=tmp_path)
    python = tmp_path / "lowest/bin/python"
    packages = [wheel, *lowest, "pytest"]
    run(python, "-m", "pip", "install", "--no-compile", *packages, folder=tmp_path)
    chosen = ["test_duckdb.py", "test_join.py", "test_files.py", "test_xlsx.py"]
    of_dask = ("clusters_and_dedup", "a_text_file", "a_large_parquet_file_is_several_partitions")
    chosen += [f"test_dask.py::test_{name}" for name in of_dask]
    run(python, "-m", "pytest", "-pno:cacheprovider", *chosen, folder=ROOT / "tests/python")
    shutil.rmtree(tmp_path / "lowest")


@pytest.mark.skipif(not shutil.which("dpkg"), reason="the licences come from Debian's packages")
def test_the_wheel_has_the_licence_of_each_library_in_it(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = "\n".join(archive.namelist())
        licences = {
            found[1]: archive.read(found[0])
            for found in re.finditer(r".*\.dist-info/licenses/(\w+)/copyright", names)
        }
    bundled = set(re.findall(r"\.libs/(\w+)-", names))
    assert set(licences) == bundled >= {"liblzma", "libutf8proc", "libzstd"}
    assert b"Permission is hereby granted" in licences["libutf8proc"]
    assert b"Redistributions in binary form" in licences["libzstd"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the source is not a git checkout")
def test_a_git_url(tmp_path):
    assert install_and_use(f"git+{ROOT.as_uri()}", tmp_path)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Intel's runtime is for x86-64")
@pytest.mark.skipif(os.getuid() or not shutil.which("mmdebstrap"), reason="needs root, mmdebstrap")
def test_the_wheel_and_its_cpu_extra_on_a_bare_debian(wheel, tmp_path):
    """It has Python, but no compiler, no -dev package, no ICD loader and no driver."""
    root = tmp_path / "debian"
    packages = "--include=python3-venv,libstdc++6"
    run("mmdebstrap", "--variant=essential", packages, "bookworm", root, folder=tmp_path)
    assert not [*root.glob("usr/bin/*cc"), *root.glob("usr/bin/ld"), *root.glob("usr/include/*.h")]
    (root / "etc/OpenCL/vendors").mkdir(parents=True)
    (root / "etc/OpenCL/vendors/leftover.icd").write_text("libgone.so\n")
    for_its_python = ["--python-version=3.11", "--only-binary=:all:", "--dest=wheels"]
    run(sys.executable, "-m", "pip", "download", *for_its_python, f"{wheel}[cpu]", folder=root)

    enter = ["unshare", "--mount-proc", "--root", root, "env", "-i", "PATH=/usr/bin", "HOME=/root"]
    run(*enter, "python3", "-m", "venv", "/clean", folder=root)
    offline = ["--no-compile", "--no-index", "--find-links=/wheels"]
    run(*enter, "/clean/bin/pip", "install", *offline, "ssjoin-cl[cpu]", folder=root)
    assert use(Path("/clean/bin"), root, enter) == "Intel(R) OpenCL"
    shutil.rmtree(root)


@pytest.mark.skipif(not shutil.which("dpkg"), reason="the packages that it names are Debian's")
@pytest.mark.parametrize("library", ["OpenCL", "libutf8proc", "libzstd", "liblzma"])
def test_a_missing_library_is_named_by_its_package(library, tmp_path):
    hidden = run("pkg-config", "--path", library, folder=tmp_path).strip()
    for file in Path(hidden).parent.glob("*.pc"):
        if file.stem != library:
            (tmp_path / file.name).symlink_to(file)
    environment = os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "CMAKE": "false"}
    done = subprocess.run(
        ["meson", "setup", tmp_path / "build", ROOT],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    owner = run("dpkg", "--search", hidden, folder=tmp_path).split(":")[0]
    assert owner in re.search(r"apt install (.+)", done.stdout)[1].split()
