"""Runs the benchmarks named as arguments, or all but the soaks. BENCH_ROUNDS sets the rounds."""

import sys

import browser
import calls
import dotnet
import dotnet_calls
import java
import java_calls
import jfr
import java_samples
import memory
import page
import regressions
import soak
import startup
import stock_files
import timer
from harness import WORK

BENCHMARKS = {
    function.__name__: function
    for module in (
        calls,
        memory,
        startup,
        stock_files,
        java,
        java_calls,
        jfr,
        timer,
        java_samples,
        dotnet,
        dotnet_calls,
        page,
        browser,
        regressions,
        soak,
    )
    for function in module.BENCHMARKS
}


def main(names: list[str]) -> None:
    for name in names:
        if name not in BENCHMARKS:
            raise SystemExit(f"no benchmark '{name}'; there are: {', '.join(BENCHMARKS)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in names or [name for name in BENCHMARKS if not name.endswith("soak")]:
        BENCHMARKS[name]()
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
