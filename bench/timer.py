"""How true the samples' timers are, on work in short bursts, and how many samples they lose."""

import json
import re
from typing import Any

import large_java
from harness import (
    JITWICK,
    ROOT,
    WORK,
    Command,
    jdks,
    compile_program,
    output_of,
    record,
    result,
    run,
    slowdowns,
)

PROGRAMS = ROOT / "tests" / "programs"
TIMERS: dict[str, list[str]] = {"perf events": [], "the tick": ["--tick-timer"]}
SECONDS = "8"


def read_samples() -> Any:
    view = ["--view", "samples", "--limit", "100000", "--format", "json"]
    return json.loads(output_of([JITWICK, "report", "timer.jwk", *view]))


def show_loss(timer: str, report: Any) -> None:
    notes = " ".join(report["notes"]).replace(",", "")
    found = re.search(r"(\d+) samples by CPU time.*?; (\d+) lost", notes)
    assert found, notes
    taken, lost = map(int, found.groups())
    if not TIMERS[timer] and "Perf events timed" not in notes:
        print("    Perf events are forbidden here, so this is by the tick too")
    must = 0 if TIMERS[timer] else 1
    result(f"{timer}: samples due and lost", 100 * lost / (taken + lost), "%", must, 0)


def show_bias(timer: str, report: Any, printed: str) -> None:
    truth = {name: int(ns) for name, ns in map(str.split, printed.splitlines())}
    sampled = {
        name: sum(
            row["total"] for row in report["rows"] if re.match(rf"Bursts.{name}\b", row["method"])
        )
        for name in truth
    }
    errors = [
        100 * abs(sampled[name] / sum(sampled.values()) - truth[name] / sum(truth.values()))
        for name in truth
    ]
    must = 0 if TIMERS[timer] else 3
    result(f"{timer}: the worst phase, off its true share", max(errors), " points", must, 1)


def compare_timers(title: str, command: Command, has_truth: bool) -> None:
    print(title)
    for timer, options in TIMERS.items():
        printed = output_of(record("samples", "timer.jwk", command, *options))
        report = read_samples()
        show_loss(timer, report)
        if has_truth:
            show_bias(timer, report, printed)


def timer() -> None:
    run(["mcs", "-optimize", "-unsafe", "-out:Bursts.exe", str(PROGRAMS / "Bursts.cs")])
    compare_timers("Bursts between sleeps of 1 ms, Mono", ["mono", "Bursts.exe", SECONDS], True)
    large_java.write(WORK / "Large.java", 200)
    for name, tools in list(jdks().items())[:1]:
        run([str(tools / "javac"), "-d", ".", str(PROGRAMS / "java" / "Bursts.java")])
        compare_timers(f"The same, {name}", [str(tools / "java"), "Bursts", SECONDS], True)
        javac = [str(tools / "javac"), "-d", "classes-timer", "Large.java"]
        compare_timers(f"javac on 5,000 lines, {name}", javac, False)


def timer_cost() -> None:
    for habit, title in ("start", "starting empty threads"), ("switch", "waking each other"):
        print(f"The timers' worst cases: a Mono program that is only {title}")
        command = ["mono", compile_program("Handoffs"), habit]
        others = {
            timer: record("samples", f"cost-{len(options)}.jwk", command, *options)
            for timer, options in TIMERS.items()
        }
        for timer, ratio in slowdowns(command, others, rounds=5).items():
            result(f"{timer}: slowdown", ratio)


BENCHMARKS = [timer, timer_cost]
