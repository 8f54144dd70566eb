"""What the agent costs on the JVM, beside MethodEntry and the JDK's Flight Recorder."""

import os
from pathlib import Path

import large_java
from harness import BUILD, ROOT, WORK, Command, interleave, jdks, record, result, run, slowdowns

AGENT = BUILD / "lib" / "jitwick" / "libjitwick-jvmti.so"
BY_METHOD_ENTRY = f"-agentpath:{AGENT}=entries.json,method-entry,dump_on_shutdown"


def compare_tiny_calls(tools: Path, shape: str, threads: int, earlier: int = 0) -> None:
    calls, few = 1_000_000_000, 5_000_000

    def program(count: int, *options: str) -> Command:
        numbers = map(str, (count, threads, earlier))
        return [str(tools / "java"), *options, "TinyCalls", shape, *numbers]

    counted = record("counts", "tiny.jwk", program(calls))
    # Two threads must run side by side, or they could not get in each other's way.
    if threads == 1:
        slowdown = slowdowns(program(calls), {"jitwick counts": counted}, rounds=5)[
            "jitwick counts"
        ]
    else:
        alone, ours = interleave({"alone": program(calls), "jitwick counts": counted}, 7).values()
        slowdown = ours.cpu / alone.cpu
    who = f"{threads} thread(s)" + (f" after {earlier}" if earlier else "")
    result(f"counts: slowdown of a {shape}, {who}", slowdown, "x", 1.4, 1.1)
    by_events = run(program(few, BY_METHOD_ENTRY)).cpu * calls / few
    result("the same for MethodEntry", by_events / run(program(calls)).cpu)


def java_counts() -> None:
    for name, tools in jdks().items():
        print(f"Tiny calls, {name}")
        run([str(tools / "javac"), "-d", ".", str(ROOT / "bench" / "TinyCalls.java")])
        for shape in ("loop", "recursion"):
            for threads in (1, 2):
                compare_tiny_calls(tools, shape, threads)
            compare_tiny_calls(tools, shape, 1, earlier=500)


def javac(tools: Path, output: str, *vm_options: str) -> Command:
    """Each has an output of its own, since they run at once."""
    options = [f"-J{option}" for option in vm_options]
    return [str(tools / "javac"), *options, "-d", f"classes-{output}", "Large.java"]


def java_compiler() -> None:
    large_java.write(WORK / "Large.java", 200)
    for name, tools in jdks().items():
        print(f"javac on 5,000 lines, {name}")
        others = {
            "counts": record("counts", "app.jwk", javac(tools, "app")),
            "with the JDK": record("counts", "all.jwk", javac(tools, "all"), "--include", "*"),
        }
        counts, with_jdk = slowdowns(javac(tools, "alone"), others, rounds=5).values()
        result("counts: slowdown, application classes", counts, "x", 1.25, 1.05)
        result("the same with the JDK's classes", with_jdk, "x", 1.6, 1.2)
        alone = run(javac(tools, "alone")).cpu
        result("MethodEntry", run(javac(tools, "entry", BY_METHOD_ENTRY)).cpu / alone)


def java_default_events() -> None:
    large_java.write(WORK / "Large.java", 200)
    events = "jit,samples,gc"
    peer, option = "JFR", "-XX:StartFlightRecording:settings=profile,filename=javac.jfr"
    if library := os.environ.get("ASYNC_PROFILER"):
        peer = "async-profiler"
        option = f"-agentpath:{library}=start,event=cpu,interval=4ms,quiet,file=theirs.jfr"
    for name, tools in jdks().items():
        print(f"The default events: javac on 5,000 lines, {name}")
        others = {
            "default events": record(events, "usual.jwk", javac(tools, "usual")),
            "with --tick-timer": record(events, "tick.jwk", javac(tools, "tick"), "--tick-timer"),
            peer: javac(tools, "peer", option),
        }
        usual, by_tick, theirs = slowdowns(javac(tools, "alone"), others, rounds=3).values()
        result("slowdown", usual, "x", 1.05, 1.02)
        result("the same with --tick-timer", by_tick)
        result(f"the same for {peer}", theirs)


BENCHMARKS = [java_counts, java_compiler, java_default_events]
