# Builds, tests and makes wheels for Linux, macOS and Windows. The runners have no GPU, so the tests
# run on a CPU runtime.
name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ./setup.sh test
      - run: ./setup.sh wheel
      - uses: actions/upload-artifact@v4
        with: { name: linux, path: dist }

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - run: brew install meson ninja pkgconf utf8proc zstd xz cmocka pocl opencl-icd-loader
      - name: Test on PoCL, since Apple's framework has no device in a virtual machine
        run: |
          PKG_CONFIG_PATH="$(brew --prefix opencl-icd-loader)/lib/pkgconfig" \
            meson setup -Dtests=enabled build
          export OCL_ICD_VENDORS="${HOMEBREW_PREFIX:-/opt/homebrew}/etc/OpenCL/vendors"
          meson test -C build --print-errorlogs --no-suite tiny
          build/src/cli/ssjoin-cl --benchmark
      - name: Make a wheel for Apple's framework
        run: |
          pip install delocate
          # delocate rewrites each library, and DuckDB needs its footer at the extension's end.
          pip wheel --no-deps --wheel-dir build-wheel -Csetup-args=-Dduckdb=disabled .
          delocate-wheel --wheel-dir dist build-wheel/*.whl
          pip install dist/*.whl
          ssjoin-cl --version
      - uses: actions/upload-artifact@v4
        with: { name: macos, path: dist }

  windows-build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: ./setup.sh windows -Dtests=enabled
      - uses: actions/upload-artifact@v4
        with: { name: windows, path: dist }
      - uses: actions/upload-artifact@v4
        with: { name: windows-tests, path: build-windows/build/tests/join_*.exe }

  windows:
    needs: windows-build
    runs-on: windows-2025
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/download-artifact@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: opencl
          create-args: --channel conda-forge python=3.12 pip intel-opencl-rt
      - run: |
          unzip -q windows/*.zip
          ssjoin-cl/ssjoin-cl.exe --benchmark
          for test in windows-tests/*.exe; do "$test"; done
          pip install windows/*.whl
          ssjoin-cl ssjoin-cl/docs/sample.txt --threshold 0.7 --text
