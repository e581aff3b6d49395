#!/bin/sh
# Runs pytest with these arguments. It is looked for now, since setup.sh installs it after Meson ran.
here=$(dirname "$0")
for pytest in pytest-3 "$here/../../.venv/bin/pytest" pytest; do
    if command -v "$pytest" >/dev/null; then
        exec "$pytest" -q -rs -c "$here/pytest.ini" "$@"
    fi
done
echo 'Skipped: pytest is not installed'
exit 77
