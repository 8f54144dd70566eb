#!/bin/sh
# Runs every linter and type checker. The C must have been built.
set -eu

files() {
    find src tests bench scripts share -name "$1" -not -path '*/node_modules/*' -print0
}

files '*.[ch]' | xargs -0 clang-format --dry-run --Werror
files '*.c' | xargs -0 -n 1 -P "$(nproc)" \
    clang-tidy --quiet --extra-arg=-fno-caret-diagnostics -p "$JITWICK_BUILD"
files '*.sh' | xargs -0 shellcheck .ci/run
shellcheck --shell=bash share/jitwick.bash
"$PYTHON" -m black --quiet --check --diff tests bench
"$PYTHON" -m flake8 tests bench
"$PYTHON" -m mypy --strict --cache-dir "$JITWICK_BUILD/mypy" bench
node_modules/.bin/tsc --project web
node_modules/.bin/eslint --max-warnings 0 web bench tests
node_modules/.bin/prettier --log-level warn --check 'web/*.{js,css,json}' '{bench,tests}/**/*.js' ./*.js
