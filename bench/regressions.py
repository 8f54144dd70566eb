"""How often `diff --fail-above 10` fails two runs of the same work, and how often it catches more.

Both depend on what else the machine is doing, so run this beside the load that matters to you."""

import itertools
import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import dotnet
import large_java
import large_source
from harness import JITWICK, ROOT, TIME_LIMIT_SECONDS, WORK, Command, compile_program, run

SAME = "same"
ROUNDS = 12
# A changed program is recorded in one round of so many, and compared with every unchanged run.
ROUNDS_PER_CHANGE = 4
FAILED = 3


@dataclass
class Case:
    name: str
    commands: dict[str, Command]  # SAME, and each planted regression
    options: tuple[str, ...] = ()  # of `record`


def till_cases(runtime: str, till: Command) -> list[Case]:
    changes = {
        SAME: ["100", "0"],
        "a method +20%": ["120", "0"],
        "a method +50%": ["150", "0"],
        "a method +200%": ["300", "0"],
        "a new hot method": ["100", "100"],
    }
    shapes = {"short": ["phases", "100"], "long": ["mixed", "500"]}
    return [
        Case(f"{runtime}, {name} Till", {what: till + shape + how for what, how in changes.items()})
        for name, shape in shapes.items()
    ]


def compiler_case(name: str, compiler: Command, suffix: str, classes: int) -> Case:
    commands = {}
    for what, percent in {SAME: 100, "input +50%": 150, "input +300%": 400}.items():
        source = f"Large{classes * percent // 100}.{suffix}"
        write = large_java.write if suffix == "java" else large_source.write
        write(WORK / source, classes * percent // 100)
        commands[what] = [*compiler, source]
    return Case(name, commands)


def threaded_cases() -> list[Case]:
    """Exact counts, of which the platform's own vary with how the threads race."""
    programs = ROOT / "tests" / "programs"
    run(["mcs", "-optimize", "-out:Racers.exe", str(programs / "Racers.cs")])
    run(["javac", "-d", ".", str(programs / "java" / "Racers.java")])

    def case(name: str, racers: Command, *options: str) -> Case:
        changes = {SAME: "100", "100 calls to 120": "120"}
        return Case(name, {what: [*racers, "20000", n] for what, n in changes.items()}, options)

    exact = "counts,alloc,exceptions"
    on_mono = [
        case(f"Mono, counts, {shape}", ["mono", "Racers.exe", shape], "-e", exact)
        for shape in ("tasks", "await", "queue", "parallel")
    ]
    return on_mono + [
        case(f"JVM, counts, {shape}", ["java", "Racers", shape], "-e", "counts", "--include", "*")
        for shape in ("fixed", "stealing")
    ]


def all_cases() -> list[Case]:
    run(["javac", "-d", ".", str(ROOT / "bench" / "Till.java")])
    cases = [
        *till_cases("Mono", ["mono", compile_program("Till")]),
        compiler_case("Mono, mcs", ["mcs", "-out:large.exe"], "cs", 500),
        *till_cases("JVM", ["java", "Till"]),
        compiler_case("JVM, javac", ["javac", "-d", "classes"], "java", 100),
        *threaded_cases(),
    ]
    if till := dotnet.build("Till"):
        roslyn = [*dotnet.compiler(), "-out:large.dll"]
        cases += [*till_cases(".NET", till), compiler_case(".NET, Roslyn", roslyn, "cs", 100)]
    return cases


def record_rounds(cases: list[Case], folder: Path, rounds: int) -> None:
    """The cases take turns, so that the runs of each are spread over the machine's moods."""
    for number, case in itertools.product(range(rounds), cases):
        for what, command in case.commands.items():
            if what == SAME or number % ROUNDS_PER_CHANGE == 1:
                trace = folder / case.name / what / f"{number}.jwk"
                trace.parent.mkdir(parents=True, exist_ok=True)
                run([JITWICK, "record", "-q", *case.options, "-o", str(trace), "--", *command])


def verdict(pair: tuple[Path, ...]) -> str:
    command = [JITWICK, "diff", *map(str, pair), "--fail-above", "10", "--format", "json"]
    done = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT_SECONDS)
    if done.returncode not in (0, FAILED):
        raise SystemExit(done.stderr.decode())
    return str(json.loads(done.stdout)["verdict"])


def count_verdicts(pairs: Iterable[tuple[Path, ...]]) -> Counter[str]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return Counter(pool.map(verdict, pairs))


def print_verdicts(folder: Path) -> None:
    alarms = pairs = 0
    for case in sorted(folder.iterdir()):
        print(case.name)
        same = sorted((case / SAME).glob("*.jwk"))
        verdicts = count_verdicts(itertools.permutations(same, 2))
        alarms += verdicts["regression"]
        pairs += verdicts.total()
        print(f"    {'false alarms':<24} {verdicts['regression']:4} of {verdicts.total()}")
        for change in sorted(set(case.iterdir()) - {case / SAME}):
            verdicts = count_verdicts(itertools.product(same, change.glob("*.jwk")))
            print(
                f"    {change.name:<24} {verdicts['regression']:4} of {verdicts.total()} caught,"
                f" {verdicts['inconclusive']} inconclusive, {verdicts['pass']} passed"
            )
    met = "met" if 100 * alarms < pairs else "MISSED"
    print(f"  false alarms: {alarms} of {pairs} pairs   must be under 1 in 100: {met}")


def regressions() -> None:
    folder = WORK / "regressions"
    shutil.rmtree(folder, ignore_errors=True)
    record_rounds(all_cases(), folder, int(os.environ.get("BENCH_ROUNDS", ROUNDS)))
    print_verdicts(folder)


BENCHMARKS = [regressions]
