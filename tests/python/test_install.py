"""pip installs the package into clean environments outside the checkout."""

import os
import platform
import shutil
import subprocess
import sys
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


def run(*command, folder, text="", **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command,
        cwd=folder,
        env=inherited | environment,
        input=text,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_and_use(requirement, folder, **environment):
    """Returns the names of the platforms that the installed package sees."""
    run(sys.executable, "-m", "venv", "clean", folder=folder)
    programs = folder / "clean" / "bin"
    run(programs / "pip", "install", "--no-compile", requirement, folder=folder)
    printed = run(programs / "python", "-c", PROGRAM, folder=folder, **environment).splitlines()
    assert printed[0] == "[{'left': 0, 'right': 2, 'similarity': 1.0}]"
    pairs = run(programs / "ssjoin-cl", "-", folder=folder, text="oak\nelm\nOak\n", **environment)
    assert pairs == "1\t3\t1.000000\n"
    assert list(folder.glob("clean/lib/*/site-packages/ssjoin_cl/py.typed"))
    shutil.rmtree(folder / "clean")
    return printed[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, folder=folder)
    (built,) = folder.glob("*.whl")
    return built


def test_a_wheel(wheel, tmp_path):
    assert "-abi3-" in wheel.name
    assert install_and_use(wheel, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the source is not a git checkout")
def test_a_git_url(tmp_path):
    assert install_and_use(f"git+{ROOT.as_uri()}", tmp_path)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Intel's runtime is for x86-64")
def test_the_cpu_extra_needs_no_driver(wheel, tmp_path, no_drivers):
    assert install_and_use(f"{wheel}[cpu]", tmp_path, **no_drivers) == "Intel(R) OpenCL"
