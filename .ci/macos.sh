#!/bin/sh
# Compiles and links for macOS on arm64 with Zig's toolchain, which needs no Apple SDK. Debian's headers
# stand in for the libraries, whose symbols stay undefined, so the result cannot be run.
set -eu
folder=$PWD/build-macos
rm -rf "$folder"
mkdir -p "$folder/include" "$folder/pkgconfig"
for name in CL lzma lzma.h zlib.h zconf.h zstd.h zstd_errors.h utf8proc.h cmocka.h; do
    ln -s "/usr/include/$name" "$folder/include"
done
ln -s CL "$folder/include/OpenCL"
for name in OpenCL liblzma zlib libzstd libutf8proc cmocka; do
    printf 'Name: %s\nDescription: headers\nVersion: 99\nCflags: -isystem %s\n' "$name" \
        "$folder/include" >"$folder/pkgconfig/$name.pc"
done
cat >"$folder/cross.ini" <<EOF
[binaries]
c = ['python-zig', 'cc', '-target', 'aarch64-macos', '-fno-sanitize=undefined']
ar = ['python-zig', 'ar']
strip = 'true'
pkg-config = 'pkg-config'

[properties]
pkg_config_libdir = '$folder/pkgconfig'

[built-in options]
c_link_args = ['-Wl,-undefined,dynamic_lookup']

[host_machine]
system = 'darwin'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
EOF
export ZIG_GLOBAL_CACHE_DIR="$folder/cache"
meson setup --cross-file "$folder/cross.ini" -Dbuildtype=plain -Db_lundef=false -Dwerror=true "$@" \
    "$folder/build" >/dev/null
ninja -C "$folder/build" --quiet
