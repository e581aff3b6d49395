"""Finds OpenCL for the package and for its command.

This lies outside the package so that the command starts without importing PyArrow.
"""

import os
import signal
import site
import sys
import warnings

_LOADER = "libOpenCL.so.1"
_CPU_RUNTIME = "libintelocl.so"


def _system_has_a_device() -> bool:
    """Asks another process, since a loader reads its list of drivers only once.

    An ICD file proves nothing: its driver may be gone, or lack its hardware.
    """
    import subprocess

    return subprocess.run([sys.executable, __file__], capture_output=True).returncode == 0


def _register_cpu_extra() -> str | None:
    """Where the system has no device, registers the `cpu` extra's driver and returns its folder.

    pip cannot do that itself: the extra's own ICD file holds a placeholder for the path.
    """
    named = os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep)
    for prefix in (sys.prefix, site.getuserbase()):
        runtime, loader = (os.path.join(prefix, "lib", name) for name in (_CPU_RUNTIME, _LOADER))
        if not (os.path.exists(runtime) and os.path.exists(loader)):
            continue
        if runtime not in named:  # a child process inherits its parent's choice
            if _system_has_a_device():
                return None
            os.environ["OCL_ICD_FILENAMES"] = os.pathsep.join(filter(None, [*named, runtime]))
        return os.path.dirname(runtime)
    return None


def load_opencl() -> None:
    """Loads the ICD loader into this process, or raises an error that says what to install."""
    if sys.platform != "linux":
        return  # macOS has a loader, and on Windows the library looks for one
    import ctypes

    folder = _register_cpu_extra()
    try:
        if folder:
            # The extra's loader finds the libraries beside it only once the runtime has them open.
            ctypes.CDLL(os.path.join(folder, _CPU_RUNTIME))
        ctypes.CDLL(os.path.join(folder or "", _LOADER))
    except OSError as error:
        raise RuntimeError(
            f"OpenCL is not installed ({error}). Install your GPU's OpenCL driver and an ICD "
            "loader (Debian, Ubuntu: apt install ocl-icd-libopencl1). To run on the CPU: "
            "apt install pocl-opencl-icd, or pip install 'ssjoin-cl[cpu]'"
        ) from None


def _run_command(arguments: list[str]) -> None:
    import _ssjoin_cl_command

    sys.exit(_ssjoin_cl_command.run(tuple(map(os.fsencode, ["ssjoin-cl", *arguments]))))


def main() -> None:
    """Runs the ssjoin-cl command."""
    try:
        load_opencl()
    except RuntimeError as error:
        sys.exit(f"ssjoin-cl: {error}")
    # The command handles these itself, as far as whoever started it has not ignored them.
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    warnings.simplefilter("ignore")  # those of libraries are for programmers
    _run_command(sys.argv[1:])


if __name__ == "__main__":
    _run_command(["--list-devices"])
