"""Runs the benchmarks named as arguments, or all. BENCH_ROUNDS overrides the number of rounds."""

import sys

import calls
import dotnet
import java
import memory
import startup
import stock_files
from harness import WORK

BENCHMARKS = {
    function.__name__: function
    for module in (calls, memory, startup, stock_files, java, dotnet)
    for function in module.BENCHMARKS
}


def main(names: list[str]) -> None:
    for name in names:
        if name not in BENCHMARKS:
            raise SystemExit(f"no benchmark '{name}'; there are: {', '.join(BENCHMARKS)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in names or BENCHMARKS:
        BENCHMARKS[name]()
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
