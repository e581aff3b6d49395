"""Threads, signals, forks, exit and missing drivers."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import _ssjoin_cl_launcher
import reference
import ssjoin_cl
from ssjoin_cl import _native

TEXTS = reference.names(150)

# Every pair of these matches, so the join would run for minutes if nothing stopped it.
ENDLESS = """
    import os, signal, threading, time
    import pyarrow as pa
    import ssjoin_cl

    ssjoin_cl.join(["warm", "up"])
    texts = pa.array([f"{i} a b c d e f g h i j" for i in range(1_000_000)])

    def wait_for_join_to_stop():
        for thread in threading.enumerate():
            if thread.name == "ssjoin_cl":
                thread.join(30)
                assert not thread.is_alive()
"""


def test_ctrl_c_stops_a_join_that_leaves_the_gil_free(run_python):
    program = """
    def interrupt():
        # This thread gets here, and goes on, only while the join does not hold the GIL.
        while not any(thread.name == "ssjoin_cl" for thread in threading.enumerate()):
            time.sleep(0.01)
        for _ in range(100):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    wait_for_join_to_stop()
    threading.Thread(target=interrupt).start()
    try:
        ssjoin_cl.join(texts, tokens="words", count=True)
    except KeyboardInterrupt:
        print("interrupted")
    wait_for_join_to_stop()
    print(ssjoin_cl.join(["oak", "oak"]).num_rows)
    """
    assert run_python(ENDLESS + program) == ["interrupted", "1"]


def test_streams_end_when_dropped_or_at_exit_and_block_no_other_join(run_python):
    program = """
    def start():
        reader = ssjoin_cl.join(texts, tokens="words", batches=True, unsorted=True)
        print(reader.read_next_batch().num_rows > 0)
        return reader

    start()
    wait_for_join_to_stop()
    half_read = start()
    print(ssjoin_cl.join(["oak", "oak"]).num_rows)
    """
    assert run_python(ENDLESS + program) == ["True", "True", "1"]


def test_the_device_is_opened_once_for_all_threads(monkeypatch):
    ssjoin_cl.join(TEXTS)
    monkeypatch.delattr(_native, "open_context")
    thresholds = ["0.4", "0.5", "0.6", "0.7"]
    together = threading.Barrier(len(thresholds))

    def join(threshold):
        together.wait()
        return reference.rows(ssjoin_cl.join(TEXTS, threshold=threshold))

    with ThreadPoolExecutor(len(thresholds)) as pool:
        found = list(pool.map(join, thresholds))
    assert found == [reference.text_pairs(TEXTS, threshold=each) for each in thresholds]


def test_progress(capfd):
    ssjoin_cl.join(TEXTS)
    assert capfd.readouterr() == ("", "")
    ssjoin_cl.join(TEXTS, progress=True)
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "100%" in printed.err


def test_forks(run_python):
    program = """
    import os
    import ssjoin_cl

    def in_child(call):
        if pid := os.fork():
            assert os.waitpid(pid, 0)[1] == 0
            return
        try:
            print(len(call()), flush=True)
        except RuntimeError as error:
            print("refused" if "spawn" in str(error) else error, flush=True)
        os._exit(0)

    def join(**keywords):
        return ssjoin_cl.join(["oak", "oak"], **keywords)

    in_child(join)
    ssjoin_cl.devices()
    in_child(join)
    stream = ssjoin_cl.join(["oak"] * 4_000, batches=True)
    stream.read_next_batch()
    for call in (join, lambda: join(portable=True), ssjoin_cl.devices, stream.read_all):
        in_child(call)
    print(len(join()))
    """
    assert run_python(program) == ["1", *["refused"] * 5, "1"]


FIRST_USE = """
    import ssjoin_cl

    for call in (lambda: ssjoin_cl.join(["oak"]), ssjoin_cl.devices):
        try:
            call()
        except RuntimeError as error:
            print(repr(error))
"""


def test_without_a_driver(run_python, no_drivers):
    errors = run_python(FIRST_USE, **no_drivers)
    assert len(errors) == 2
    assert all("pocl-opencl-icd" in error and "ssjoin-cl[cpu]" in error for error in errors)


def test_without_an_icd_loader(run_python, tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()  # found first, and cannot be loaded
    errors = run_python(FIRST_USE, LD_LIBRARY_PATH=str(tmp_path))
    assert len(errors) == 2
    assert all("ocl-icd-libopencl1" in error for error in errors)


@pytest.fixture
def cpu_extra(tmp_path, monkeypatch):
    """The path of the extra's driver, in a prefix that has its files but nothing in them."""
    (tmp_path / "lib").mkdir()
    for name in ("libOpenCL.so.1", "libintelocl.so"):
        (tmp_path / "lib" / name).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("OCL_ICD_FILENAMES", os.environ.get("OCL_ICD_FILENAMES", ""))
    return tmp_path / "lib/libintelocl.so"


def test_the_cpu_extra_yields_to_a_device_of_the_system(cpu_extra):
    assert _ssjoin_cl_launcher._register_cpu_extra() is None
    assert str(cpu_extra) not in os.environ["OCL_ICD_FILENAMES"]


@pytest.mark.parametrize("driver", ["libgone.so", "libpocl.so.2"])
@pytest.mark.parametrize("named", [[], ["libgone.so"]])
def test_the_cpu_extra_steps_in_for_drivers_with_no_device(
    cpu_extra, tmp_path, monkeypatch, driver, named
):
    (tmp_path / "leftover.icd").write_text(f"{driver}\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.setenv("OCL_ICD_FILENAMES", ":".join(named))
    monkeypatch.setenv("POCL_CACHE_DIR", "/proc/nowhere")
    for _ in ("parent", "child"):
        assert _ssjoin_cl_launcher._register_cpu_extra() == str(cpu_extra.parent)
        assert os.environ["OCL_ICD_FILENAMES"].split(":") == [*named, str(cpu_extra)]
