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

# The default events need a run of some length to have something to say.
awk 'BEGIN { for (n = 0; n < 6000; n++)
    printf "class C%d { public int F(int[] a) => System.Linq.Enumerable.Sum(a, x => x + %d); }\n", n, n
}' >large.cs
show jitwick record -o large.jwk -- mcs app.cs large.cs
show jitwick report large.jwk
show jitwick record -e jit,calls -o app.jwk -- mcs app.cs
show jitwick report app.jwk
printf '\nTry next: %s report %s --view callers -m Tokenizer:xtoken\n' \
    "$JITWICK_BUILD/bin/jitwick" "$(pwd)/app.jwk"
