#!/bin/sh
# Builds tropism on a machine with a GPU and no network, checks every device, trains, and times
# updates beside PyTorch's.
#
#   bench/gpu.sh pack    on a machine that builds tropism: gathers in build-libraries/ what the
#                        other machine may lack. Copy that folder along with the sources.
#   bench/gpu.sh [ARGS]  on the machine with the GPU; ARGS go to bench/gpu.py
set -eu
cd "$(dirname "$0")/.."
brought=$PWD/build-libraries

# bring LIBRARY PKG_CONFIG_NAME HEADER...
bring() {
    library=$1 package=$2
    shift 2
    cp -L "$(cc -print-file-name="lib$library.so")" "$brought/lib/lib$library.so"
    soname=$(objdump -p "$brought/lib/lib$library.so" | awk '$1 == "SONAME" { print $2 }')
    ln -sf "lib$library.so" "$brought/lib/$soname"
    for header in "$@"; do
        path=$(echo "#include <$header>" | cc -M -x c - | tr ' ' '\n' | grep "/$header\$")
        cp "$path" "$brought/include"
    done
    cat >"$brought/lib/pkgconfig/$package.pc" <<END
Name: $package
Description: brought along
Version: 0
Cflags: -I\${pcfiledir}/../../include
Libs: -L\${pcfiledir}/.. -l$library
END
}

if [ "${1:-}" = pack ]; then
    mkdir -p "$brought/include" "$brought/lib/pkgconfig"
    bring yaml yaml-0.1 yaml.h
    bring jansson jansson jansson.h jansson_config.h
    bring csv csv csv.h
    bring gif gif gif_lib.h
    exit
fi

cmake -G Ninja -B build-gpu --log-level=WARNING -DCMAKE_PREFIX_PATH="$brought"
cmake --build build-gpu --target all cnn_update
build-gpu/tropism list devices --check
"${PYTHON:-python3}" bench/gpu.py build-gpu/tropism "$@"
