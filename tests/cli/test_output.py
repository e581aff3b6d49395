import gzip
import lzma
import os
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

MANY = b"oak\n" * 1000  # half a million pairs


@pytest.fixture(params=["unnamed file", "hidden draft"])
def system(request):
    """The environment for `faulty` on each kind of file system."""
    return {"NO_TMPFILE": "1"} if request.param == "hidden draft" else {}


def test_an_older_file_is_replaced_through_its_link_and_keeps_its_mode(faulty, twins, system):
    Path("real").mkdir()
    Path("real/old").write_text("old")
    Path("real/old").chmod(0o640)
    Path("real/link").symlink_to("old")
    assert faulty("twins.txt", "-o", "real/link", env=system) == ""
    assert Path("real/link").is_symlink()
    assert Path("real/old").read_text() == twins
    assert Path("real/old").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir("real")) == ["link", "old"]


def test_a_new_file_obeys_the_umask(faulty, twins, system):
    faulty("twins.txt", "-o", "out", env=system, umask=0o027)
    assert Path("out").stat().st_mode & 0o777 == 0o640


def test_an_older_file_survives_a_failed_write(faulty, twins, system):
    faulty("twins.txt", "-o", "out")  # also fills the kernel cache, which the limit would hinder

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, 1 << 22))

    said = faulty.fails(1, "-", "-o", "out", input=MANY, env=system, preexec_fn=limit_file_size)
    assert "cannot write out: File too large" in said
    assert Path("out").read_text() == twins
    assert sorted(os.listdir()) == ["out", "twins.txt"]


def test_a_file_is_on_the_disk_before_it_gets_its_name(faulty, twins, system):
    Path("out").write_text("old")
    for name in ("out", "new"):
        said = faulty.fails(1, "twins.txt", "-o", name, env={"FAIL_SYNC": "1", **system})
        assert f"cannot write {name}: Input/output error" in said
    assert Path("out").read_text() == "old"
    assert sorted(os.listdir()) == ["out", "twins.txt"]
    assert faulty("twins.txt", "-o", "/dev/stdout", env={"FAIL_SYNC": "1"}) == twins


@pytest.mark.parametrize("name", ["x.parquet", "x.XLSX", "x.feather", "x.parquet.gz", "x.csv.bz2"])
@pytest.mark.parametrize("options", ["-o", "--dedup -o", "--output-format csv -o", "--export-sets"])
def test_a_format_that_is_not_written_is_refused(ssjoin, twins, name, options):
    assert f"cannot write {name}: " in ssjoin.fails(2, "twins.txt", *options.split(), name)
    assert os.listdir() == ["twins.txt"]


@pytest.mark.parametrize(
    ("number", "env"),
    [(signal.SIGKILL, {}), (signal.SIGINT, {}), (signal.SIGTERM, {"NO_TMPFILE": "1"})],
)
def test_a_signal_leaves_nothing_but_the_older_file(faulty, number, env, pytestconfig):
    Path("out").write_text("old")
    os.mkfifo("in")
    process = faulty.start(
        "in", "-o", "out", env=env, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with open("in", "w"):  # opens only when the output has been opened
        process.send_signal(number)
        _, said = process.communicate(timeout=60)
    assert (process.returncode, said) == (-number, b"")
    assert Path("out").read_text() == "old"
    # Without unnamed files, only a signal that can be caught lets the draft be removed.
    stays = number == signal.SIGKILL and pytestconfig.getoption("--system") == "posix"
    drafts = [f".ssjoin-cl-{process.pid}-0"] if stays else []
    assert sorted(os.listdir()) == [*drafts, "in", "out"]


def test_a_full_disk_is_an_error(ssjoin, twins):
    assert "No space left" in ssjoin.fails(1, "twins.txt", "-o", "/dev/full")
    with open("/dev/full", "w") as full:
        assert "No space left" in ssjoin.fails(1, "--help", stdout=full)


def test_an_output_that_cannot_be_made_fails_before_the_input_is_read(ssjoin):
    assert "cannot write no/out: No such file" in ssjoin.fails(1, "gone", "-o", "no/out")
    assert "cannot write .: Is a directory" in ssjoin.fails(1, "gone", "-o", ".")


def test_an_output_that_is_an_input_is_refused(ssjoin, twins):
    before = Path("twins.txt").read_text()
    os.link("twins.txt", "hard")
    os.symlink("twins.txt", "soft")
    for name in ("./twins.txt", "hard", "soft"):
        assert "is also an input" in ssjoin.fails(2, "/dev/null", "twins.txt", "-o", name)
    with open("twins.txt", "a+") as file:
        assert "is also an input" in ssjoin.fails(2, "twins.txt", stdout=file)
        assert "is also an input" in ssjoin.fails(2, "-", "--export-sets", "hard", stdin=file)
    assert Path("twins.txt").read_text() == before


def test_descriptors_and_pipes_are_written_in_place(ssjoin, twins):
    with open("log", "w") as log:
        print("before", file=log, flush=True)
        assert ssjoin.run("twins.txt", "-o", "/dev/stdout", stdout=log).returncode == 0
        print("after", file=log)
    assert Path("log").read_text() == f"before\n{twins}after\n"
    os.mkfifo("fifo")
    with ssjoin.start("twins.txt", "-o", "fifo") as process:
        assert Path("fifo").read_text() == twins
    assert process.returncode == 0


@pytest.mark.parametrize("inherits_ignored_sigpipe", [False, True])
def test_a_closed_pipe_ends_the_run_quietly(ssjoin, inherits_ignored_sigpipe):
    Path("in").write_bytes(MANY)
    options = {"stdout": subprocess.PIPE, "restore_signals": not inherits_ignored_sigpipe}
    with ssjoin.start("in", **options) as process:
        assert process.stdout.readline() == b"1\t2\t1.000000\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_the_extension_compresses(ssjoin):
    lines = "".join(f"{n * 7919**3}\n" for n in range(30000))
    Path("in").write_text(lines)
    copy = ("--tokens", "words", "--dedup")
    for name in ("out.gz", "out.xz", "out.zst"):
        ssjoin("in", *copy, "-o", name)
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == lines
    assert lzma.decompress(Path("out.xz").read_bytes()).decode() == lines
    assert Path("out.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    assert ssjoin("out.zst", *copy) == lines


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644, 0o400])
def test_a_new_file_is_no_more_readable_than_its_inputs(faulty, twins, system, mode):
    Path("open.txt").write_text("elm\n")
    Path("twins.txt").chmod(mode)
    how = {"env": system, "umask": 0o022}
    faulty("open.txt", "twins.txt", "-o", "pairs", **how)
    faulty("twins.txt", "--dedup", "-o", "clean", "--save-index", "index", **how)
    faulty("open.txt", "--index", "index", "-o", "found", **how)
    with open("twins.txt") as redirected:
        faulty("-", "--export-sets", "sets", stdin=redirected, **how)
    for name in ("pairs", "clean", "index", "found", "sets"):
        assert Path(name).stat().st_mode & 0o777 == mode | 0o200


@pytest.mark.parametrize("mode, left", [(0o600, 0o600), (0o640, 0o660), (0o644, 0o664)])
def test_a_file_that_is_replaced_or_added_to_keeps_the_input_private(ssjoin, twins, mode, left):
    Path("open.txt").write_text("elm\n")
    ssjoin("open.txt", "--dedup", "-o", "clean", "--save-index", "index")
    for name in ("clean", "index"):
        Path(name).chmod(0o664)
    Path("twins.txt").chmod(mode)
    ssjoin("twins.txt", "--dedup", "-o", "clean")
    added = ssjoin.run("twins.txt", "--add-to-index", "index")
    assert (added.returncode, b"as private as the input" in added.stderr) == (0, mode != 0o644)
    assert [Path(name).stat().st_mode & 0o777 for name in ("clean", "index")] == [left] * 2


@pytest.mark.skipif(os.getuid() != 0, reason="needs a second group")
@pytest.mark.parametrize("mode", [0o600, 0o660])
def test_a_group_keeps_its_index_unless_the_input_is_closed_to_it(ssjoin, twins, mode):
    ssjoin("-", "--save-index", "index", input=b"elm\n")
    for name, own in (("index", 0o660), ("twins.txt", mode)):
        os.chown(name, -1, 12345)
        Path(name).chmod(own)
    assert ssjoin.run("twins.txt", "--add-to-index", "index").returncode == 0
    ssjoin("--compact-index", "index")
    assert Path("index").stat().st_mode & 0o777 == mode


def test_what_a_rerun_cannot_make_again_is_replaced_only_by_force(ssjoin, twins):
    Path("table.csv").write_text("name\noak\n")
    for name in ("fresh", "grown", "fresh"):
        ssjoin("twins.txt", "--save-index", name)
    ssjoin("table.csv", "--add-to-index", "grown")
    for option, name, reason in (
        ("-o", "fresh", "is an index"),
        ("--export-sets", "grown", "is an index"),
        ("--save-index", "table.csv", "is not an index"),
        ("--save-index", "grown", "has changed since"),
    ):
        before = Path(name).read_bytes()
        said = ssjoin.fails(2, "twins.txt", option, name)
        assert reason in said and "--force" in said
        assert Path(name).read_bytes() == before
        ssjoin("twins.txt", option, name, "--force")
        assert Path(name).read_bytes() != before
        Path(name).write_bytes(before)


@pytest.mark.parametrize(
    ("output", "index"), [("./x", "x"), ("link", "x"), ("out/", "out/twins.txt"), ("out/", "out")]
)
def test_the_output_and_the_index_cannot_be_one_file(ssjoin, twins, output, index):
    os.symlink("x", "link")
    said = ssjoin.fails(2, "twins.txt", "--dedup", "--force", "-o", output, "--save-index", index)
    assert "is also the index" in said
    assert sorted(os.listdir()) == ["link", "twins.txt"]


def test_ids_in_csv_stay_as_given_unless_a_spreadsheet_would_run_them(ssjoin):
    kept = ["-aBc12", "@joe", "+1 (555) 0100", "-2+3", "@a|b"]
    guarded = ["=1", " =A1", "@SUM(1)", "-2+cmd|x!y", "+1+ABS (2)"]
    Path("in.tsv").write_text("id\tname\n" + "".join(f"{id}\t\n" for id in kept + guarded))
    report = ("--clusters", "--id", "id", "--show", "id", "--output-format", "csv")
    result = ssjoin.run("in.tsv", "--column", "name", *report)
    rows = [f"{id},{id},'{id}" for id in kept] + [f"'{id},'{id},'{id}" for id in guarded]
    assert result.stdout.decode().splitlines()[1:] == rows
    assert b"10 ids got a ' in front" in result.stderr


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs a file system in memory")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("distinct", [0, 1, 700, 1000])
def test_a_large_copy_into_memory_has_just_its_rows(ssjoin, encoding, distinct):
    """Its pages are made for the whole input, before the rows are known."""
    rows = [f"w{i % (distinct or 1)},{'.' * (9000 + i)}\r\n" for i in range(1000)]
    Path("in.csv").write_bytes("".join(["key,more\r\n", *rows]).encode(encoding))
    answer = ["--dedup"] if distinct else ["--unmatched"]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        ssjoin("in.csv", "--column", "key", "--tokens", "words", *answer, "-o", f"{folder}/out")
        written = Path(folder, "out").read_bytes()
    assert written == "".join(["key,more\r\n", *rows[:distinct]]).encode(encoding)
