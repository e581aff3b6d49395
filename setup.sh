#!/bin/sh
# Sets up a Debian or Ubuntu machine. It installs system packages, as root or through sudo;
# everything else stays in this folder.
set -eu
cd "$(dirname "$0")"

usage='usage: ./setup.sh demo [MESON OPTIONS]      install what is needed, build, and join a sample
       ./setup.sh test [MESON OPTIONS]      the same with the test tools, then run the tests
       ./setup.sh wheel [FOLDER]            build a manylinux wheel of the Python package, in dist/
       ./setup.sh windows [MESON OPTIONS]   cross-build a zip and a wheel for Windows, in dist/'

build_packages='gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd
    libutf8proc-dev zlib1g-dev libzstd-dev liblzma-dev'
python_packages='ca-certificates python3-dev python3-venv'
test_packages="$python_packages libcmocka-dev g++ git python3-pytest"
# Not every release or processor has these. The tests that need one are skipped without it.
optional_packages='oclgrind clang-15 rocm-device-libs intel-opencl-icd chromium'
windows_packages='cmake dpkg-dev gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev xz-utils zip'
intel_runtime=$PWD/build-intel

say() {
    printf '\n== %s\n' "$*"
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o Dpkg::Use-Pty=0 "$@"
    [ "$(id -u)" -eq 0 ] || set -- sudo "$@"
    "$@" >/dev/null
}

missing() {
    for package in $1; do
        # shellcheck disable=SC2016 # dpkg-query expands it
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            printf '%s ' "$package"
    done
}

# install_packages NEEDED OPTIONAL
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say 'This is not Debian or Ubuntu, so nothing is installed; README.md lists what is needed'
        return
    fi
    needed=$(missing "$1")
    optional=$(missing "$2")
    [ -n "$needed$optional" ] || return 0
    say "Installing $needed$optional"
    apt_get update || echo 'apt-get update failed; going on with the package lists at hand'
    # shellcheck disable=SC2086 # a list of names
    [ -z "$needed" ] || apt_get install --no-install-recommends $needed
    for package in $optional; do
        apt_get install --no-install-recommends "$package" ||
            echo "$package is not to be had here, so the tests that need it will be skipped"
    done
}

install_python_tools() {
    cmp -s pyproject.toml .venv/installed.toml && return
    say 'Installing the Python test tools into .venv'
    if python3 -m venv .venv && .venv/bin/pip install --quiet --no-compile '.[test,dev]'; then
        cp pyproject.toml .venv/installed.toml
    else
        echo 'That failed, so the Python tests will be skipped'
    fi
}

build() {
    say 'Building'
    [ ! -f build/build.ninja ] || set -- --reconfigure "$@"
    meson setup "$@" build
    meson compile -C build
}

# add_licences FOLDER: gives an unpacked wheel the licence of each library that was copied into it.
add_licences() {
    for library in "$1"/*.libs/*; do
        # auditwheel has put a hash into the name.
        name=$(basename "$library" | sed 's/-[0-9a-f]*\.so/.so/')
        package=$(dpkg-query --search "*/$name" 2>/dev/null | sed 's/:.*//; q')
        if [ -f "/usr/share/doc/$package/copyright" ]; then
            install -D -m 644 "/usr/share/doc/$package/copyright" \
                "$(echo "$1"/*.dist-info)/licenses/${name%%.*}/copyright"
        else
            echo "The licence of $name was not found; add it before you pass the wheel on" >&2
        fi
    done
}

# The ICD loader stays out of the wheel: the cpu extra must be able to put its own in its place.
build_wheel() {
    say 'Building the wheel'
    tools=$PWD/build-wheel
    python3 -m venv --clear "$tools"
    "$tools/bin/pip" install --quiet --no-compile auditwheel patchelf wheel
    "$tools/bin/pip" wheel --no-deps --wheel-dir "$tools" .
    PATH=$tools/bin:$PATH auditwheel repair --exclude libOpenCL.so.1 \
        --wheel-dir "$tools/repaired" "$tools"/*.whl
    "$tools/bin/wheel" unpack --dest "$tools/unpacked" "$tools"/repaired/*.whl
    # auditwheel has added to the extension's end, where DuckDB looks for its description.
    "$tools/bin/wheel" unpack --dest "$tools/original" "$tools"/*.whl
    extension=ssjoin_cl/ssjoin.duckdb_extension
    tail -c 512 "$tools"/original/*/$extension >>"$(echo "$tools"/unpacked/*)/$extension"
    add_licences "$tools"/unpacked/*
    mkdir -p "$1"
    "$tools/bin/wheel" pack --dest-dir "$1" "$tools"/unpacked/*
}

install_intel_runtime() {
    [ -d "$intel_runtime/etc/OpenCL/vendors" ] && return
    command -v micromamba >/dev/null &&
        micromamba create --quiet --yes --prefix "$intel_runtime" \
            --override-channels --channel conda-forge intel-opencl-rt
}

run_tests() {
    failed=0
    say 'Testing'
    meson test -C build --print-errorlogs || failed=1
    say "Testing the joins on Intel's CPU runtime"
    if install_intel_runtime; then
        OCL_ICD_VENDORS=$intel_runtime/etc/OpenCL/vendors \
            meson test -C build --print-errorlogs --suite join --no-suite tiny --logbase intel ||
            failed=1
    else
        echo 'Skipped: it comes from conda-forge, which needs micromamba on the PATH'
    fi
    if [ "$failed" -eq 0 ]; then say 'No test failed'; else say 'Some tests FAILED'; fi
    return "$failed"
}

case ${1:-} in
demo)
    shift
    install_packages "$build_packages" ''
    build "$@"
    say 'build/src/cli/ssjoin-cl --threshold 0.7 --text docs/sample.txt'
    build/src/cli/ssjoin-cl --threshold 0.7 --text docs/sample.txt
    ;;
test)
    shift
    install_packages "$build_packages $test_packages" "$optional_packages"
    build -Dtests=enabled "$@"
    install_python_tools
    run_tests
    ;;
wheel)
    install_packages "$build_packages $python_packages" ''
    build_wheel "${2:-dist}"
    ;;
windows)
    shift
    install_packages "$build_packages $python_packages $windows_packages" ''
    src/platform/windows/build.sh "$@"
    ;;
-h | --help)
    echo "$usage"
    ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
