"""What recording calls, counts and compiles costs, and how fast a trace is read."""

import json
import re
import subprocess

import large_source
from harness import (
    JITWICK,
    WORK,
    Command,
    compile_program,
    interleave,
    offline,
    record,
    result,
    run,
    slowdowns,
)

STOCK_CALLS = "--profile=log:nodefaults,calls,output=stock.mlpd"


def compiler(classes: int) -> Command:
    """Arguments for mono."""
    source = f"large{classes}.cs"
    large_source.write(WORK / source, classes)
    return ["/usr/lib/mono/4.5/mcs.exe", source]


def writing(name: str, command: Command) -> Command:
    """Compilers that run at once need an output each."""
    return [*command, f"-out:{name}.exe"]


def call_events(trace: str) -> int:
    command = [JITWICK, "report", trace, "--view", "calls", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=WORK, capture_output=True, check=True).stdout)
    assert report["complete"], report["warnings"]
    return 2 * sum(int(row["calls"]) for row in report["rows"])


def stock_call_events() -> int:
    command = ["mprof-report", "--reports=stats", "stock.mlpd"]
    text = subprocess.run(command, cwd=WORK, capture_output=True, check=True, text=True).stdout
    counts = re.findall(r"TYPE_(?:ENTER|LEAVE|EXC_LEAVE)\s+count\s+(\d+)", text)
    return sum(map(int, counts))


def compare_calls(title: str, program: Command, must: float, aim: float, rounds: int) -> None:
    print(title)
    jit_all = ["mono", "-O=-aot"]
    cost = interleave(
        {
            "alone": jit_all + program,
            "empty callbacks": [*jit_all, "--profile=floor", *program],
            "jitwick": record("calls", "calls.jwk", ["mono", *program]),
            "jitwick --exact-times": record("calls", "x.jwk", ["mono", *program], "--exact-times"),
            "stock": offline([*jit_all, STOCK_CALLS, *program]),
        },
        rounds,
    )
    added = {name: cost[name].cpu - cost["alone"].cpu for name in cost}
    events = call_events("calls.jwk")
    print(f"    {events:,} events; added for each:", end="")
    print(",".join(f" {name} {added[name] * 1e9 / events:.1f} ns" for name in list(added)[1:]))
    less = "calls: times less added CPU than stock"
    result(less, added["stock"] / added["jitwick"], "x", must, aim)
    result(f"{less}, with --exact-times", added["stock"] / added["jitwick --exact-times"])
    result(f"{less}, for empty callbacks", added["stock"] / added["empty callbacks"])
    result("trace bytes per event", (WORK / "calls.jwk").stat().st_size / events, " ", 1, 0.5)

    read = interleave(
        {
            "jitwick report": [JITWICK, "report", "calls.jwk", "--view", "calls"],
            "mprof-report": ["mprof-report", "--reports=call", "stock.mlpd"],
        },
        rounds=5,
    )
    ours = events / read["jitwick report"].cpu
    stock = stock_call_events() / read["mprof-report"].cpu
    print(f"    million events a second: {ours / 1e6:.0f} against {stock / 1e6:.0f}")
    result("report: events a second against mprof-report", ours / stock, "x", 1.5, 4)
    (WORK / "stock.mlpd").unlink()


def calls() -> None:
    recursion = compile_program("Recursion")
    compare_calls("Recursion, one thread", [recursion, "34", "1"], 10, 20, rounds=5)
    compare_calls("Recursion, four threads", [recursion, "31", "4"], 25, 50, rounds=3)


def compiler_calls() -> None:
    compare_calls("The C# compiler, 8,400 lines", compiler(300), 10, 20, rounds=3)


def counts() -> None:
    print("Counts: the C# compiler, 28,000 lines")
    program = compiler(1000)
    others = {
        "empty callback": writing("b", ["mono", "-O=-aot", "--profile=floor:counts", *program]),
        "jitwick": writing("c", record("counts", "counts.jwk", ["mono", *program])),
    }
    ratios = slowdowns(writing("a", ["mono", "-O=-aot", *program]), others, rounds=6)
    result("counts: slowdown", ratios["jitwick"], "x", 1.5, 1.2)
    result("an empty callback's slowdown", ratios["empty callback"])


def jit() -> None:
    print("JIT times, and the default events: the C# compiler, 28,000 lines")
    program = ["mono", *compiler(1000)]
    others = {
        "jit": writing("b", record("jit", "jit.jwk", program)),
        "default events": writing("c", record("jit,samples,gc", "default.jwk", program)),
        "alone again": writing("d", program),
    }
    ratios = slowdowns(writing("a", program), others, rounds=12)
    result("the method's own error: the same command twice", ratios.pop("alone again"))
    for name, ratio in ratios.items():
        result(f"{name}: slowdown", ratio, "x", 1.05, 1.02)
    short = ["mono", compile_program("Recursion"), "1", "1"]
    cost = interleave({"short run": short, "recorded": record("jit", "jit.jwk", short)}, rounds=21)
    added_ms = 1000 * (cost["recorded"].wall - cost["short run"].wall)
    result("wall time added to a short run, start and exit included", added_ms, " ms")


def long_runs() -> None:
    print("Peak memory of a run eleven times as long, against the short one")
    recursion = compile_program("Recursion")
    peaks: dict[str, list[float]] = {"record and its program": [], "by hand": [], "report": []}
    for size in ("33", "38"):
        program = [recursion, size, "1"]
        commands = [
            record("calls", "long.jwk", ["mono", *program]),
            ["mono", "--profile=jitwick:calls,o=by-hand.jwk", *program],
            [JITWICK, "report", "long.jwk", "--view", "calls"],
        ]
        for sizes, command in zip(peaks.values(), commands):
            sizes.append(run(command).peak_mb)
    (WORK / "by-hand.jwk").unlink()
    for name, (short, long) in peaks.items():
        result(f"{name} ({short:.0f} MB, then {long:.0f} MB)", long / short)


BENCHMARKS = [calls, compiler_calls, counts, jit, long_runs]
