#!/bin/sh
# Usage: run.sh FOLDER [PYTEST ARGUMENTS]
# Builds the Python package from this checkout into FOLDER, and runs pytest on that build. The
# interpreter is $SSJOIN_CL_PYTHON, else .venv's, else python3; it needs the `test` extra's packages.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift

python=${SSJOIN_CL_PYTHON:-$root/.venv/bin/python}
if [ -z "${SSJOIN_CL_PYTHON:-}" ]; then
    [ -x "$python" ] || python=python3
    if ! "$python" -c 'import distributed, mesonpy, pandas, polars, pyarrow, pytest' 2>/dev/null; then
        echo "skipped: run python3 -m venv .venv && .venv/bin/pip install '.[test]'" >&2
        exit 77
    fi
fi

# meson-python needs the Meson that is installed beside it, which is newer than the system's.
PATH=$("$python" -c 'import sysconfig; print(sysconfig.get_path("scripts"))'):$PATH \
    "$python" -m pip install --quiet --no-build-isolation --no-deps --upgrade \
    --config-settings=build-dir="$folder/build" --target "$folder/site" "$root"

cd "$root"
PYTHONPATH=$folder/site exec "$python" -m pytest -p no:cacheprovider "$@"
