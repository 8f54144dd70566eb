"""How fast flight recordings are read, beside the JDK's own tool."""

from pathlib import Path

import large_java
from harness import JITWICK, WORK, interleave, jdks, result, run

SIZE = 100_000_000
SAMPLES = "jdk.ExecutionSample#period=1ms"
TLABS = "jdk.ObjectAllocationInNewTLAB#enabled=true,jdk.ObjectAllocationOutsideTLAB#enabled=true"


def record_javac(tools: Path, settings: str, *vm_options: str) -> None:
    recorder = f"-XX:StartFlightRecording:settings=profile,{settings},filename=one.jfr"
    options = [f"-J{option}" for option in (recorder, *vm_options)]
    run([str(tools / "javac"), *options, "-d", "classes-jfr", "Large.java"])


def compare(tools: Path) -> None:
    """A file may hold recordings one after another, so a real one is repeated to fill it."""
    one = (WORK / "one.jfr").read_bytes()
    copies = -(-SIZE // len(one))
    (WORK / "large.jfr").write_bytes(one * copies)
    print(f"    {copies} times {len(one) / 1e6:.1f} MB")
    commands = {
        "jfr view hot-methods": [str(tools / "jfr"), "view", "hot-methods", "large.jfr"],
        "report": [JITWICK, "report", "large.jfr"],
        "report --view samples": [JITWICK, "report", "large.jfr", "--view", "samples"],
        "report of one copy": [JITWICK, "report", "one.jfr"],
    }
    theirs, summary, samples, small = interleave(commands, rounds=3).values()
    for what, ours in ("report", summary), ("report --view samples", samples):
        result(
            f"{what}: speed against jfr's, by the wall clock", theirs.wall / ours.wall, "x", 3, 10
        )
        result("the same in CPU time", theirs.cpu / ours.cpu, "x", 3, 10)
    result(
        "report: its memory against that for one copy",
        summary.peak_mb / small.peak_mb,
        "x",
        1.5,
        1.1,
    )
    (WORK / "large.jfr").unlink()


def flight_recordings() -> None:
    tools = jdks().get("JDK 25")
    if not tools:
        return
    large_java.write(WORK / "Large.java", 200)
    print("A .jfr of 100 MB: javac, sampled every millisecond, which is mostly stacks")
    record_javac(tools, SAMPLES)
    compare(tools)
    print("The same with an event for every 2 KB allocated, which jfr passes over")
    record_javac(tools, f"{SAMPLES},{TLABS}", "-XX:TLABSize=2k", "-XX:-ResizeTLAB")
    compare(tools)


BENCHMARKS = [flight_recordings]
