#!/bin/sh
# Profiles a real program, Mono's C# compiler, and prints the report.
set -eu

source=$(pwd)/tests/programs/Counts.cs
PATH="$JITWICK_BUILD/bin:$PATH"
mkdir -p "$JITWICK_BUILD/demo"
cd "$JITWICK_BUILD/demo"
cp "$source" app.cs

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show jitwick record -e jit,calls -o app.jwk -- mcs app.cs
show jitwick report app.jwk
printf '\nTry next: %s report %s --view callers -m Tokenizer:xtoken\n' \
    "$JITWICK_BUILD/bin/jitwick" "$(pwd)/app.jwk"
