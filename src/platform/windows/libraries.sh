#!/bin/sh
# usage: libraries.sh FOLDER
# Cross-builds the libraries that Debian has no MinGW package of, from its source packages, and leaves
# their headers, archives, pkg-config files and licences in FOLDER.
set -eu
mkdir -p "$1"
cd "$1"
prefix=$PWD
target=x86_64-w64-mingw32
[ ! -f complete ] || exit 0
rm -rf sources
mkdir -p sources/lists/partial include lib/pkgconfig licences

# apt keeps these lists apart from the system's, and so needs no root.
apt_source() {
    apt-get -qq -o Dir::Etc::SourceList="$prefix/sources/list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$prefix/sources/lists" -o Dir::Cache="$prefix/sources" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# describe NAME VERSION LINK-FLAGS COMPILE-FLAGS
describe() {
    printf 'Name: %s\nDescription: %s\nVersion: %s\nLibs: %s\nCflags: %s\n' "$1" "$1" "$2" \
        "-L$prefix/lib $3" "-isystem $prefix/include $4" >"lib/pkgconfig/$1.pc"
}

# build SOURCE-PACKAGE CMAKE-FOLDER CMAKE-TARGET ARCHIVE HEADER-FOLDER CMAKE-OPTION...
build() {
    (cd sources && apt_source source "$1" >/dev/null)
    source=$(echo sources/"$1"-*/)
    folder=$source$2 cmake_target=$3 archive=$4 headers=$source$5
    cp "$source/debian/copyright" "licences/$1.txt"
    shift 5
    cmake -S "$folder" -B "$source/made" -G Ninja -Wno-dev -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER=$target-gcc -DCMAKE_RC_COMPILER=$target-windres \
        -DCMAKE_C_FLAGS='-O2 -DNDEBUG' -DBUILD_SHARED_LIBS=OFF "$@" >/dev/null
    ninja -C "$source/made" --quiet "$cmake_target" >/dev/null
    find "$source/made" -regex '.*\.\(a\|lib\)' -exec cp {} "lib/lib$archive.a" ';'
    cp "$headers"/*.h include
    version=$(basename "$source" | sed 's/.*-//; s/+.*//')
}

# shellcheck disable=SC1091,SC2016 # the system's file; apt expands the format
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
    "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" | sort -u >sources/list
apt_source update

build libzstd build/cmake libzstd_static zstd lib -DCMAKE_CXX_COMPILER=$target-gcc \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER_WORKS=ON -DZSTD_LEGACY_SUPPORT=OFF -DZSTD_BUILD_PROGRAMS=OFF \
    -DZSTD_BUILD_SHARED=OFF
describe libzstd "$version" -lzstd ''
build xz-utils . liblzma lzma src/liblzma/api
cp -r "$headers/lzma" include
describe liblzma "$version" -llzma -DLZMA_API_STATIC
build utf8proc . utf8proc utf8proc .
describe libutf8proc "$version" -lutf8proc -DUTF8PROC_STATIC
build cmocka . cmocka-static cmocka include -DWITH_STATIC_LIB=ON -DWITH_EXAMPLES=OFF
describe cmocka "$version" -lcmocka ''
rm licences/cmocka.txt
describe zlib 1 -l:libz.a ''
cp /usr/share/doc/libz-mingw-w64-dev/copyright licences/zlib.txt

# OpenCL.dll is loaded at the first call, so that a machine without it gets advice.
cp -r /usr/include/CL include
{
    echo 'LIBRARY OpenCL.dll'
    echo EXPORTS
    sed -n 's/^\(cl[A-Z][A-Za-z0-9]*\)(.*/\1/p' include/CL/cl.h | sort -u
} >sources/OpenCL.def
$target-dlltool --input-def sources/OpenCL.def --output-delaylib lib/libOpenCL.a
describe OpenCL 1.2 -lOpenCL ''

printf "[properties]\npkg_config_libdir = '%s'\n" "$prefix/lib/pkgconfig" >paths.ini
rm -r sources
touch complete
