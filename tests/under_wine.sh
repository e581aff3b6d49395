#!/bin/sh
# usage: under_wine.sh [PYTEST OPTIONS]
# Tests what `./setup.sh windows -Dtests=enabled` built, under Wine and against the Linux command in
# build/. With options, only the command and the wheel are tested.
set -eu
cd "$(dirname "$0")/.."
folder=$PWD/build-windows
export WINEPREFIX="$folder/wine" WINEDEBUG=-all LC_ALL=C.UTF-8 SSJOIN_CL_CACHE="$PWD/build/kernel-cache"

rm -rf "$folder/unpacked"
unzip -q dist/ssjoin-cl-windows-x86_64.zip -d "$folder/unpacked"
cat >"$folder/unpacked/ssjoin-cl/ssjoin-cl" <<'EOF'
#!/bin/sh
exec wine "$0.exe" "$@"
EOF
chmod +x "$folder/unpacked/ssjoin-cl/ssjoin-cl"

# Started by a test, Wine's services would hold that test's pipes open.
mkdir -p "$WINEPREFIX"
wineserver --persistent=600 || true
trap 'wineserver --kill' EXIT
wineboot --init </dev/null >/dev/null 2>&1

if [ $# -eq 0 ]; then
    ln -sfn "$SSJOIN_CL_CACHE" "$folder/build/kernel-cache"
    meson test -C "$folder/build" --no-rebuild --print-errorlogs --suite unit --suite io
    # The kernels are those of Linux, so only the joins that use threads, files and memory run again.
    meson test -C "$folder/build" --no-rebuild --print-errorlogs --logbase joins api index-changes
fi
tests/cli/run.sh tests/cli/on_windows.py tests/cli/test_docs.py::test_a_how_to_prints_what_it_shows \
    --command="$folder/unpacked/ssjoin-cl/ssjoin-cl" --faulty-command=none --system=windows "$@"
