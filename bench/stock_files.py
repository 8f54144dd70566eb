"""How fast the files of the stock tools are read."""

import random

from calls import compiler
from harness import BUILD, JITWICK, WORK, compile_program, interleave, offline, result, run

LINES = 200_000
WORDS = "Android App Async Binding Cache Element Handler Layout Page Reader Shell Task View".split()


def method_name(number: int, chance: random.Random) -> str:
    space, owner, method = ("".join(chance.sample(WORDS, 2)) for _ in range(3))
    parameters = ",".join(chance.sample(["int", "string", "System.Type", "object[]", "bool"], 2))
    return f"Shop.{space}.{owner}:{method}{number} ({parameters})"


def write_methods_txt() -> None:
    """Every name differs, as in a real log, and a fifth of the compiles are nested."""
    chance, now = random.Random(1), 0
    lines: list[str] = []
    begun: list[str] = []
    while len(lines) < LINES or begun:
        now += chance.randrange(1000, 200_000)
        if len(lines) < LINES and (not begun or chance.random() < 0.2):
            begun.append(method_name(len(lines), chance))
            event = f" begin: {begun[-1]}"
        else:
            event = f"  done: {begun.pop()}"
        lines.append(
            f"JIT method {event} elapsed: {now // 10**9}s:{now // 10**6 % 1000}::{now % 10**6}\n"
        )
    (WORK / "methods.txt").write_text("".join(lines))


def jit_times() -> None:
    print(f"A methods.txt of {LINES:,} lines")
    write_methods_txt()
    commands = {
        "jit-times": ["env", "LC_ALL=C", str(BUILD / "bin" / "jit-times"), "methods.txt"],
        "sort": ["env", "LC_ALL=C", "sort", "--parallel=1", "methods.txt"],
    }
    ours, theirs = interleave(commands, rounds=15).values()
    result("jit-times: its time against sort's", ours.cpu / theirs.cpu, "x", 1.5, 0.7)


def record_stock(options: str, *program: str) -> None:
    (WORK / "stock.mlpd").unlink(missing_ok=True)
    run(offline(["mono", "-O=-aot", f"--profile=log:{options},output=stock.mlpd", *program]))


def mlpd() -> None:
    report = [JITWICK, "report", "stock.mlpd"]
    recursion = compile_program("Recursion")
    for options, program in [
        ("alloc", [compile_program("Allocate"), "12000000"]),
        ("alloc", compiler(1000)),
        ("calls", compiler(200)),
        ("calls", [recursion, "35", "1"]),
    ]:
        record_stock(options, *program)
        size = (WORK / "stock.mlpd").stat().st_size
        print(f"A .mlpd of {size / 1e6:.0f} MB: {options} of {program[0]}")
        commands = {"jitwick report": report, "mprof-report": ["mprof-report", "stock.mlpd"]}
        ours, theirs = interleave(commands, rounds=5).values()
        result("report: times faster than mprof-report", theirs.cpu / ours.cpu, "x", 1, 2)
    record_stock("calls", recursion, "30", "1")
    small = run(report).peak_mb
    result(f"peak memory against that for an eleventh of it ({small:.0f} MB)", ours.peak_mb / small)
    (WORK / "stock.mlpd").unlink()


BENCHMARKS = [jit_times, mlpd]
