"""What is particular to the Windows command. ../under_wine.sh runs these."""

import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from test_terminal import on_terminal

from conftest import ROOT, Command


@pytest.fixture
def linux():
    return Command(ROOT / "build/src/cli/ssjoin-cl")


@pytest.fixture
def people():
    draw = random.Random(1)
    words = ["".join(draw.choices("abdeiklmnorstuüж日", k=draw.randint(3, 8))) for _ in range(90)]
    for name in ["ours.csv", "theirs.csv"]:
        rows = [
            f"{i},{' '.join(draw.sample(words, 2))},{draw.choice(words[:5])}" for i in range(3000)
        ]
        Path(name).write_bytes("\r\n".join(["id,name,city", *rows, ""]).encode())


@pytest.mark.parametrize(
    "line",
    [
        "ours.csv --column name --id id --text -t 0.6 -o out.csv",
        "ours.csv --column name --block city --clusters --sizes -o out.jsonl.gz",
        "ours.csv --column name --dedup -t 0.7 -o out.csv.zst --dropped out.tsv.xz",
        "ours.csv theirs.csv --column name --measure tfidf --top 3 -t 0.3 -o out.tsv",
        "ours.csv --column name --measure levenshtein --require city:jaro-winkler:0.9 -o out.tsv",
        "ours.csv theirs.csv --link --column name --id id -o out.csv",
        "ours.csv --column city --max-memory 1M --max-device-memory 1M -o out.tsv",
    ],
)
def test_outputs_are_those_of_linux(ssjoin, linux, people, line):
    outputs = []
    for command in (ssjoin, linux):
        assert command.run(*shlex.split(line)).returncode == 0
        outputs.append({path.name: path.read_bytes() for path in Path().glob("out*")})
        for name in outputs[-1]:
            os.remove(name)
    assert outputs[0] == outputs[1]
    assert min(map(len, outputs[0].values())) > 100


def test_an_index_moves_between_the_systems(ssjoin, linux, people):
    shutil.copy("ours.csv", "query.csv")
    answers = []
    for first, second in [(ssjoin, linux), (linux, ssjoin)]:
        first("ours.csv", "--column", "name", "--save-index", "seen.ssjoin")
        second("theirs.csv", "--add-to-index", "seen.ssjoin")
        answers.append(first("query.csv", "--index", "seen.ssjoin"))
        os.remove("seen.ssjoin")
    assert answers[0] == answers[1]
    assert answers[0].count("\n") > 3000


def test_writers_of_an_index_take_turns(ssjoin):
    for i in range(5):
        Path(f"{i}.txt").write_text(f"record number {i}\n")
    ssjoin("0.txt", "--save-index", "seen.ssjoin")
    runs = [ssjoin.start(f"{i}.txt", "--add-to-index", "seen.ssjoin") for i in range(1, 5)]
    assert [run.communicate()[1] for run in runs] == [b""] * 4
    assert "records\t5\n" in ssjoin("--index-info", "seen.ssjoin")


def test_paths_and_arguments_are_unicode_and_patterns_are_expanded(ssjoin):
    Path("данные 🎲").mkdir()
    for name in ["名1.csv", "名2.csv"]:
        Path("данные 🎲", name).write_text("Straße,x\noak tree,1\n")
    Path("данные 🎲/other.csv").write_text("Straße,x\noak tree,1\n")
    ssjoin("данные 🎲\\名*.csv", "--column", "Straße", "--dedup", "-o", "έξοδος\\")
    assert {path.name: path.read_text() for path in Path("έξοδος").iterdir()} == {
        "名1.csv": "Straße,x\noak tree,1\n",
        "名2.csv": "Straße,x\n",
    }
    assert "нет.txt" in ssjoin.fails(1, "нет.txt")


def test_a_code_page_is_read(ssjoin):
    Path("in.txt").write_bytes("Ольга\nИрина\nОЛЬГА\n".encode("cp1251"))
    assert ssjoin("in.txt", "--encoding", "windows-1251") == "1\t3\t1.000000\n"


def test_pipes_are_binary(ssjoin):
    kept = b"oak \x1a tree\r\nelm\n"
    assert ssjoin("-", "--dedup", input=kept + b"ELM\r\n").encode() == kept


def test_a_reader_that_leaves_ends_the_run_quietly(ssjoin):
    Path("in").write_text("oak\n" * 2500)
    with ssjoin.start("in", stdout=subprocess.PIPE) as run:
        run.stdout.read(1)
        run.stdout.close()
        assert run.stderr.read() == b""
        assert run.wait() != 0


def test_a_failed_run_leaves_the_old_output(ssjoin):
    Path("in.txt").write_bytes(b"oak\n\xff\n")
    Path("out.txt").write_text("old")
    ssjoin.fails(1, "in.txt", "--dedup", "-o", "out.txt")
    assert sorted(os.listdir()) == ["in.txt", "out.txt"]
    assert Path("out.txt").read_text() == "old"


def test_ctrl_c_leaves_the_old_output_and_no_draft(ssjoin):
    Path("in").write_text("oak\n" * 30000)
    Path("out").write_text("old")
    with ssjoin.start("in", "-o", "out") as run:
        while len(os.listdir()) == 2 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait() != 0
    assert sorted(os.listdir()) == ["in", "out"]
    assert Path("out").read_text() == "old"


def test_a_console_gets_the_summary(ssjoin, twins):
    shown = on_terminal(
        ssjoin, "twins.txt", "--dedup", "-o", "out", streams=["stdin", "stdout", "stderr"]
    )
    assert re.search(r"duplicate.+removed", shown)


def test_kernels_are_kept_in_the_local_application_data(ssjoin, twins, monkeypatch):
    monkeypatch.delenv("SSJOIN_CL_CACHE")
    assert ssjoin("twins.txt") == twins
    assert list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/ssjoin-cl/*"))


def test_a_missing_loader_gets_the_cure(ssjoin, twins):
    without = {"WINEDLLOVERRIDES": "opencl="}
    assert re.search(r"OpenCL\.dll.*\n?.*driver", ssjoin.fails(1, "twins.txt", env=without))
    assert ssjoin("--version", env=without).startswith("ssjoin-cl ")


def test_the_zip_needs_only_windows_and_its_library_serves_a_program(ssjoin):
    folder = Path(ssjoin.path).parent
    for binary in ["ssjoin-cl.exe", "libssjoin-1.dll"]:
        headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", folder / binary])
        needed = set(re.findall(rb"DLL Name: (\w+)", headers.upper().replace(b"NAME", b"Name")))
        assert needed <= {b"KERNEL32", b"MSVCRT", b"SHELL32", b"SHLWAPI"}
    exported = re.findall(rb"(?m)^\t\[ *\d+\] (\w+)$", headers)
    assert b"ssjoin_run" in exported and all(name.startswith(b"ssjoin_") for name in exported)
    Path("main.c").write_text(
        "#include <ssjoin.h>\n"
        "int main(void) { ssjoin_context *context; return ssjoin_open(0, &context, 0); }\n"
    )
    compiler = ["x86_64-w64-mingw32-gcc", "main.c", "-I", folder, "-L", folder, "-lssjoin"]
    subprocess.run([*compiler, "-o", "main.exe"], check=True)
    subprocess.run(["wine", "main.exe"], env={**os.environ, "WINEPATH": str(folder)}, check=True)


MAIN_JOBS = """
import sys
import pyarrow as pa, pyarrow.parquet as pq, ssjoin_cl
table = pa.table({"id": [7, 8, 9], "name": ["Oak Tree", "elm", "oak-tree"]})
pq.write_table(table, "名.parquet")
print(sys.platform, ssjoin_cl.dedup(table, column="name")["id"].to_pylist())
"""


def test_the_wheel_serves_windows_python_and_its_command(tmp_path):
    python = ROOT / "build-windows/python/python.exe"
    if not python.exists():
        pytest.skip("no wheel was built")
    (wheel,) = ROOT.glob("dist/*win_amd64.whl")
    pip = [ROOT / "build-windows/tools/bin/pip", "install", "--quiet", "--no-compile"]
    foreign = ["--platform=win_amd64", "--only-binary=:all:", "--target=site"]
    subprocess.run([*pip, *foreign, wheel], check=True)

    def run(program, *args):
        env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        command = ["wine", python, "-c", program, *args]
        return subprocess.check_output(
            command, env=env, stdin=subprocess.PIPE, stderr=subprocess.STDOUT
        )

    assert run(MAIN_JOBS).split() == [b"win32", b"[7,", b"8]"]
    launch = "import _ssjoin_cl_launcher as launcher; launcher.main()"
    assert run(launch, "名.parquet", "--column", "name", "--id", "id") == b"7\t9\t1.000000\n"
