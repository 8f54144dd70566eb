#!/bin/sh
# Runs every linter and type checker. The C must have been built.
set -eu

files() {
    find src tests bench scripts share -name "$1" -not -path '*/node_modules/*' -print0
}

# may_include FOLDER OTHERS fails on an include of any folder but its own and OTHERS, as in a|b.
may_include() {
    if grep -rnE '^#include "[^"]*/' "src/$1" | grep -vE "#include \"($1|$2)/" >&2; then
        echo "src/$1 may include only $2; see docs/architecture.md" >&2
        exit 1
    fi
}

may_include format format
may_include agent/core format
may_include agent/mono 'agent/core|format'
may_include agent/jvmti 'agent/core|format'
may_include agent/preload format
may_include agent/coreclr 'agent/core|format'
may_include model format
for folder in read analyze write; do
    may_include "$folder" 'model|format'
done
may_include launch 'write|model|format'
may_include warm 'launch|read|analyze|write|model|format'
may_include browser 'launch|read|write|model|format'
may_include cli 'browser|warm|launch|read|analyze|write|model|format'

files '*.[ch]' | xargs -0 clang-format --dry-run --Werror
files '*.c' | xargs -0 -n 1 -P "$(nproc)" \
    clang-tidy --quiet --extra-arg=-fno-caret-diagnostics -p "$JITWICK_BUILD"
files '*.sh' | xargs -0 shellcheck .ci/run
shellcheck --shell=bash share/jitwick.bash
"$PYTHON" -m black --quiet --check --diff tests bench
"$PYTHON" -m flake8 tests bench
"$PYTHON" -m mypy --strict --cache-dir "$JITWICK_BUILD/mypy" bench
node_modules/.bin/tsc --project web
node_modules/.bin/eslint --max-warnings 0 web bench tests samples
node_modules/.bin/prettier --log-level warn --check 'web/**/*.{js,css,json}' \
    '{bench,tests,samples}/**/*.js' ./*.js
