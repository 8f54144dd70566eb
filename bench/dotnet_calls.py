"""What counts and timed calls cost on .NET."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import large_source
from dotnet import build, compiler
from harness import JITWICK, WORK, Command, interleave, record, result, slowdowns


def total_calls(trace: str) -> int:
    command = [JITWICK, "report", trace, "--view", "calls", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=WORK, capture_output=True, check=True).stdout)
    assert report["complete"], report["warnings"]
    return sum(row["calls"] or 0 for row in report["rows"])


def added_ns(event: str, program: Command, *options: str) -> float:
    """For each call, in the program and in `record` together."""
    commands = {"alone": program, "recorded": record(event, "tiny.jwk", program, *options)}
    alone, recorded = interleave(commands, rounds=3).values()
    return (recorded.cpu - alone.cpu) * 1e9 / total_calls("tiny.jwk")


def dotnet_tiny_calls() -> None:
    program = build("TinyCalls")
    if not program:
        return
    for mode, title in ("getter", "a getter in a loop"), ("recursion", "recursion"):
        print(f".NET 10, {title}")
        counted = added_ns("counts", [*program, mode, "1000"])
        result("counts: added for each call", counted, " ns", 2, 0.5)
        timed = added_ns("calls", [*program, mode, "200"]) / 2
        result("calls: added for each event", timed, " ns", 13, 5)
        exact = added_ns("calls", [*program, mode, "50"], "--exact-times") / 2
        result("calls with --exact-times: added for each event", exact, " ns")


def without_precompiled_code(program: Path) -> Path:
    """A copy whose images claim a version of ReadyToRun that the runtime passes over."""
    copy = WORK / "jitted"
    shutil.copytree(program.parent, copy, dirs_exist_ok=True)
    for image in copy.glob("*.dll"):
        data = image.read_bytes()
        image.write_bytes(re.sub(rb"RTR\0[\x04-\x3f]\0(?=.\0)", b"RTR\0\1\0", data))
    return copy / program.name


def dotnet_counts() -> None:
    if not build("TinyCalls"):
        return
    print(".NET 10, counts: Roslyn on 8,400 lines")
    large_source.write(WORK / "large300.cs", 300)
    host, program, *options = [*compiler(), "large300.cs"]
    jitted = [host, str(without_precompiled_code(Path(program))), *options, "-out:a.exe"]
    others = {
        "counts": record("counts", "counts.jwk", [host, program, *options, "-out:b.exe"]),
        "usual": [host, program, *options, "-out:c.exe"],
    }
    ratios = slowdowns(jitted, others, rounds=3)
    result("against Roslyn with its own precompiled code off", ratios["counts"], "x", 1.25, 1.1)
    result("against Roslyn as it usually runs", ratios["counts"] / ratios["usual"])


BENCHMARKS = [dotnet_tiny_calls, dotnet_counts]
