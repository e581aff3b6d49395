import os
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a process of its own. A hang or a crash fails the test."""

    def run(program, **environment):
        script = tmp_path / "program.py"
        script.write_text(textwrap.dedent(program))
        done = subprocess.run(
            [sys.executable, script],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=240,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


@pytest.fixture
def no_drivers(tmp_path):
    """An environment in which the ICD loader finds no driver."""
    folder = tmp_path / "vendors"
    folder.mkdir()
    return {"OCL_ICD_VENDORS": str(folder), "OCL_ICD_FILENAMES": ""}
