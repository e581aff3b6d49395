"""Black-box tests of the command. Meson passes its path."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--command", required=True)
    parser.addoption("--faulty-command", required=True)
    parser.addoption("--system", default="linux", help="the version of src/platform")


class Command:
    def __init__(self, path):
        self.path = str(path)

    def run(self, *args, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run([self.path, *args], env={**os.environ, **(env or {})}, **options)

    def start(self, *args, env=None, **options):
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([self.path, *args], env={**os.environ, **(env or {})}, **options)

    def __call__(self, *args, **options):
        """The output of a run that must succeed without a word."""
        result = self.run(*args, **options)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def fails(self, status, *args, **options):
        """The message of a run that must fail with no output."""
        result = self.run(*args, **options)
        assert result.returncode == status, result.stderr
        assert not result.stdout
        assert result.stderr.startswith(b"ssjoin-cl: ")
        return result.stderr.decode()


def command_at(config, option):
    return Command(config.invocation_params.dir / config.getoption(option))


@pytest.fixture
def ssjoin(pytestconfig):
    return command_at(pytestconfig, "--command")


@pytest.fixture
def faulty(pytestconfig):
    """The command with the hooks of faults.c."""
    return command_at(pytestconfig, "--faulty-command")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def twins():
    """Makes twins.txt, and gives its answer."""
    Path("twins.txt").write_text("oak tree\nelm\nOak-Tree\n")
    return "1\t3\t1.000000\n"
