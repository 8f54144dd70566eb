"""What `jitwick warm` gains, against the program as installed and against the stock loop."""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import large_source
from harness import (
    JITWICK,
    ROOT,
    TIME_LIMIT_SECONDS,
    WORK,
    Command,
    compile_program,
    jdks,
    offline,
    record,
    result,
    run,
    slowdowns,
)


def output_of(command: Command) -> Any:
    done = subprocess.run(
        command, cwd=WORK, capture_output=True, check=True, timeout=TIME_LIMIT_SECONDS
    )
    return json.loads(done.stdout)


def warm(folder: str, command: Command, *options: str) -> Any:
    flags = ["--no-measure", "--format", "json", *options]
    made = output_of([JITWICK, "warm", "-o", folder, *flags, "--", *command])
    assert not made["warnings"], made["warnings"]
    return made


def stock_loop(program: Command, assemblies: list[str]) -> Command:
    """Corlib keeps its installed image, which --aot-path cannot replace."""
    shutil.rmtree(WORK / "stock", ignore_errors=True)
    (WORK / "stock").mkdir()
    # The stock recorder crashes once it has written its file, and the crash can hang.
    recorder = ["timeout", "-s", "KILL", "10", "mono", "--profile=aot:output=stock/p", *program]
    quiet = {**os.environ, "MONO_DEBUG": "no-gdb-backtrace", "MONO_CRASH_NOFILE": "1"}
    subprocess.run(offline(recorder), cwd=WORK, env=quiet, capture_output=True, check=False)
    for path in assemblies:
        image = f"stock/{Path(path).name}.so"
        if Path(path).stem != "mscorlib":
            run(["mono", f"--aot=profile=stock/p,profile-only,outfile={image}", path])
    return ["mono", f"--aot-path={WORK / 'stock'}", *program]


def methods_jitted(command: Command) -> int:
    run(record("jit", "start.jwk", command))
    rows = output_of([JITWICK, "report", "start.jwk", "--view", "jit", "--format", "json"])["rows"]
    return sum(int(row["compiles"]) for row in rows)


def evict(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def wall_times(commands: dict[str, Command], rounds: int, cold: list[Path]) -> dict[str, float]:
    """Medians over interleaved rounds, with no wrapper around the command to add to them."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for number in range(int(os.environ.get("BENCH_ROUNDS", rounds))):
        for name in list(commands)[:: -1 if number % 2 else 1]:
            evict(cold)
            start = time.monotonic()
            # With a pipe to watch, the time limit needs no polling.
            subprocess.run(
                commands[name],
                cwd=WORK,
                capture_output=True,
                check=True,
                timeout=TIME_LIMIT_SECONDS,
            )
            times[name].append(1000 * (time.monotonic() - start))
    for name, values in times.items():
        spread = f"{min(values):.0f} to {max(values):.0f}"
        print(f"    {name:<24} {statistics.median(values):7.1f} ms ({spread})")
    return {name: statistics.median(values) for name, values in times.items()}


def fewer(ours: float, theirs: float) -> float:
    return 100 * (1 - ours / theirs)


def compare(title: str, program: Command, less_than_stock: tuple[float, float]) -> None:
    print(title)
    made = warm("fast", ["mono", *program])
    warm("unordered", ["mono", *program], "--no-order")
    commands = {
        "as installed": ["mono", *program],
        "stock loop": stock_loop(program, [image["path"] for image in made["images"]]),
        "jitwick warm": ["fast/run", *program[1:]],
        "jitwick warm --no-order": ["unordered/run", *program[1:]],
    }
    installed, stock, ours, _ = wall_times(commands, 41, cold=[]).values()
    result("start-up: times faster than as installed", installed / ours, "x", 1.9, 3)
    result("start-up: less than the stock loop", fewer(ours, stock), "%", *less_than_stock)
    jitted = [methods_jitted(command) for command in list(commands.values())[:3]]
    print(f"    methods JITted: {jitted[0]} as installed, {jitted[1]} stock, {jitted[2]} ours")
    result("methods JITted: fewer than the stock loop", fewer(jitted[2], jitted[1]), "%", 40, 90)
    pages = made["after"]["pages"], made["before"]["pages"]
    print(f"    code pages: {pages[0]} ordered, {pages[1]} not")
    result("code pages touched: fewer when ordered", fewer(*pages), "%", 35, 50)

    print("  With every image evicted from the page cache")
    folders = [WORK / "fast", WORK / "unordered", WORK / "stock", Path("/usr/lib/mono/aot-cache")]
    images = [path for folder in folders for path in folder.rglob("*.so")]
    installed, _, ours, unordered = wall_times(commands, 21, cold=images).values()
    result("cold start: times faster than as installed", installed / ours)
    result("cold start: less when ordered", fewer(ours, unordered), "%")


def startup() -> None:
    orders = compile_program("Orders", "-r:System.Xml.Linq")
    compare("Generics, LINQ, XML and a regex", [orders], (15, 40))
    # Under its own name, the compiler is installed precompiled.
    shutil.copy("/usr/lib/mono/4.5/mcs.exe", WORK / "compiler.exe")
    large_source.write(WORK / "small.cs", 10)
    compare("The C# compiler, 280 lines", ["compiler.exe", "small.cs"], (0, 0))


def aot_recorder() -> None:
    print("The AOT recorder")
    shutil.copy("/usr/lib/mono/4.5/mcs.exe", WORK / "compiler.exe")
    large_source.write(WORK / "small.cs", 10)
    orders = compile_program("Orders", "-r:System.Xml.Linq")
    for title, program in ("generics", [orders]), ("the compiler", ["compiler.exe", "small.cs"]):
        recorded = ["mono", "--profile=jitwick-aot:output=recorded", *program, "-out:b.exe"]
        others = {
            "jitwick": recorded,
            "empty callback": ["mono", "--profile=floor:jit", *program, "-out:c.exe"],
        }
        ratios = slowdowns(["mono", *program, "-out:a.exe"], others, rounds=21)
        result(f"recorder: slowdown on {title}", ratios["jitwick"], "x", 1.05, 1.02)
        result("an empty callback's slowdown", ratios["empty callback"])


def java_warm() -> None:
    shutil.copy(ROOT / "bench" / "Small.java", WORK)
    for name, tools in jdks().items():
        print(f"javac on a small file, {name}")
        javac = [str(tools / "javac"), "Small.java"]
        made = warm("fast-javac", javac)
        commands = {"as installed": javac, "jitwick warm": ["fast-javac/run", *javac[1:]]}
        installed, ours = wall_times(commands, 21, cold=[]).values()
        result(f"start-up: times faster, with {made['archive']}", installed / ours, "x", 1.4, 2)


BENCHMARKS = [startup, aot_recorder, java_warm]
