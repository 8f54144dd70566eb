#!/bin/sh
# sanitize.sh [SECONDS [FORMAT...]]: runs the unit tests under AddressSanitizer and UBSan, and the
# agent core under ThreadSanitizer. Then it fuzzes each format for SECONDS, or just runs its seeds.
set -eu

build() {
    folder="$JITWICK_BUILD/$1"
    cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
        -DJITWICK_WERROR=ON -DCMAKE_C_FLAGS="-O1 -fno-sanitize-recover=all -fsanitize=$2" >/dev/null
    shift 2
    cmake --build "$folder" --parallel "$(nproc)" --target "$@" >/dev/null
}

# GLib's own allocator would hide its blocks from the sanitizer.
export G_SLICE=always-malloc
export LSAN_OPTIONS="suppressions=$PWD/tests/unit/leaks.supp:print_suppressions=0"
build address address,undefined,fuzzer-no-link unit_tests fuzz_parsers
ctest --test-dir "$JITWICK_BUILD/address" --output-on-failure --no-tests=error
build thread thread core_driver
timeout 120 "$JITWICK_BUILD/tests/test_agent_core" "$JITWICK_BUILD/thread/tests/core_driver"
PYTHONPATH=tests/helpers "$PYTHON" -u tests/fuzz/run.py "$@"
