"""Runs the command as pip installs it."""

import subprocess
import sys


def run_command(words, **options):
    program = "import sys; del sys.path[0]; from _ssjoin_cl_launcher import main; main()"
    command = [sys.executable, "-c", program, *words]
    return subprocess.run(command, capture_output=True, timeout=240, **options)


def ssjoin(line, status=0, **options):
    """Standard output, or of a failure its message."""
    done = run_command(line.split(), **options)
    assert done.returncode == status, done.stderr
    assert b"Traceback" not in done.stderr
    return (done.stderr if status else done.stdout).decode()
