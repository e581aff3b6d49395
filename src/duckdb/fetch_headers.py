"""Usage: fetch_headers.py FOLDER. Takes DuckDB's two C headers from its source package on PyPI."""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

# The first release with a stable API for extensions, which every later one loads.
VERSION = "1.2.0"
SHA256 = "a5ce81828e6d1c3f06836d3bda38eef8355765f08ad5ce239abd6f56934dd1f8"
HEADERS = ("duckdb.h", "duckdb_extension.h")


def fetch(folder: Path, scratch: Path) -> None:
    wanted = scratch / "requirements.txt"
    wanted.write_text(f"duckdb=={VERSION} --hash=sha256:{SHA256}\n")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary=duckdb"]
    if subprocess.run([*pip, f"--requirement={wanted}", f"--dest={scratch}"]).returncode:
        sys.exit("pip could not download DuckDB's source package")
    with tarfile.open(scratch / f"duckdb-{VERSION}.tar.gz") as package:
        for name in HEADERS:
            header = package.extractfile(f"duckdb-{VERSION}/duckdb_build/src/include/{name}")
            assert header
            (folder / name).write_bytes(header.read())


if __name__ == "__main__":
    target = Path(sys.argv[1])
    if not all((target / name).exists() for name in HEADERS):
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as temporary:
            fetch(target, Path(temporary))
