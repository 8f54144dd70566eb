#!/bin/sh
# Installs the runtimes that Debian lacks from conda-forge, into the build folder. Without
# micromamba their tests are reported as skipped, or fail if JITWICK_REQUIRE_ALL is set.
set -eu

install() {
    prefix="$JITWICK_BUILD/runtimes/$1"
    [ ! -e "$prefix/.installed" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is missing, so $2 is not installed."
        return 0
    fi
    echo "Installing with micromamba, in $prefix: $2"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$2"
    touch "$prefix/.installed"
}

install mono-6.12 'mono=6.12'
install jdk-8 'openjdk=8'
install jdk-11 'openjdk=11'
install jdk-21 'openjdk=21'
install jdk-25 'openjdk=25'
install dotnet-6 'dotnet-runtime=6'
install dotnet-8 'dotnet-runtime=8'
install dotnet-9 'dotnet-runtime=9'
install dotnet-10 'dotnet-sdk=10'

# The makers' own recorder and reader of .nettrace files come from NuGet, by that SDK.
sdk="$JITWICK_BUILD/runtimes/dotnet-10/lib/dotnet/dotnet"
tool="$JITWICK_BUILD/runtimes/dotnet-trace"
if [ -x "$sdk" ] && [ ! -e "$tool/dotnet-trace" ]; then
    echo "Installing with NuGet, in $tool: dotnet-trace"
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 \
        "$sdk" tool install dotnet-trace --version 10.0.750501 --tool-path "$tool" >/dev/null ||
        echo "dotnet-trace could not be installed."
fi
