"""Finds OpenCL for the package and for its command.

This lies outside the package so that the command starts without importing PyArrow.
"""

import os
import signal
import site
import sys

_LOADER = "libOpenCL.so.1"
_CPU_RUNTIME = "libintelocl.so"
_COMMAND = os.path.join(os.path.dirname(__file__), "ssjoin_cl", "ssjoin-cl")


def _system_has_a_device() -> bool:
    """Asks another process, since a loader reads its list of drivers only once.

    An ICD file proves nothing: its driver may be gone, or lack its hardware.
    """
    import subprocess

    return subprocess.run([_COMMAND, "--list-devices"], capture_output=True).returncode == 0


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


def main() -> None:
    """Replaces this process with the ssjoin-cl command."""
    if folder := _register_cpu_extra():
        paths = (folder, os.environ.get("LD_LIBRARY_PATH"))
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    else:
        try:
            load_opencl()
        except RuntimeError as error:
            sys.exit(f"ssjoin-cl: {error}")
    os.environ["_SSJOIN_CL_PYTHON"] = sys.executable  # for Parquet; see src/io/helper.c
    # Python ignores these two, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(_COMMAND, ["ssjoin-cl", *sys.argv[1:]])
