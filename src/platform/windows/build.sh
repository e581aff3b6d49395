#!/bin/sh
# usage: build.sh [MESON OPTIONS]
# Cross-builds the zip and the Python wheel for Windows into dist/, working in build-windows/.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../../.."
folder=$PWD/build-windows
dist=$PWD/dist
export WINEPREFIX="$folder/wine" WINEDEBUG=-all

build_zip() {
    [ ! -f "$folder/build/build.ninja" ] || set -- --reconfigure "$@"
    meson setup --cross-file "$here/cross.ini" --cross-file "$folder/libraries/paths.ini" \
        --prefix / --strip "$@" "$folder/build" >/dev/null
    ninja -C "$folder/build" --quiet
    rm -rf "$folder/stage" "$dist/ssjoin-cl-windows-x86_64.zip"
    meson install -C "$folder/build" --quiet --no-rebuild --destdir "$folder/stage"
    mkdir -p "$folder/stage/ssjoin-cl" "$dist"
    cp -r "$folder"/stage/bin/* "$folder"/stage/include/* "$folder"/stage/lib/*.dll.a \
        "$folder/libraries/licences" LICENSE README.md docs "$folder/stage/ssjoin-cl"
    (cd "$folder/stage" && zip -qr "$dist/ssjoin-cl-windows-x86_64.zip" ssjoin-cl)
}

# Against conda-forge's Windows build of this machine's version of CPython, which names the wheel.
build_wheel() {
    [ -f "$folder/python/python.exe" ] ||
        micromamba create --quiet --yes --prefix "$folder/python" --platform win-64 \
            --override-channels --channel conda-forge \
            "python=$(python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')" >/dev/null
    printf 'Name: python\nDescription: python\nVersion: 3\nLibs: %s\nCflags: -isystem %s\n' \
        "-L$folder/python -l:python3.dll" "$folder/python/include" \
        >"$folder/libraries/lib/pkgconfig/python-windows.pc"
    python3 -m venv "$folder/tools"
    "$folder/tools/bin/pip" install --quiet --no-compile meson-python wheel
    rm -rf "$folder/wheel"
    for option; do
        shift
        set -- "$@" --config-settings=setup-args="$option"
    done
    _PYTHON_HOST_PLATFORM=win-amd64 PATH=$folder/tools/bin:$PATH \
        pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$folder/wheel" \
        --config-settings=build-dir="$folder/build-python" \
        --config-settings=setup-args=--cross-file="$here/cross.ini" \
        --config-settings=setup-args=--cross-file="$folder/libraries/paths.ini" "$@" .
    "$folder/tools/bin/wheel" unpack --dest "$folder/wheel/unpacked" "$folder"/wheel/*.whl >/dev/null
    cp -r "$folder/libraries/licences" "$(echo "$folder"/wheel/unpacked/*/*.dist-info)/licenses"
    "$folder/tools/bin/wheel" pack --dest-dir "$dist" "$folder"/wheel/unpacked/* >/dev/null
}

"$here/libraries.sh" "$folder/libraries"
build_zip "$@"
if command -v micromamba >/dev/null; then
    build_wheel "$@"
else
    echo "No wheel was built: Windows' CPython comes from conda-forge, which needs micromamba"
fi
ls "$dist"/*win*
