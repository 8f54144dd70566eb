"""Every event at once, on a program that does everything at once. STRESS_RUNS repeats it."""

import os
import re

import pytest
from runtimes import bare, rows_of
from support import record, report

WORKERS = 4 * 9
# By the README's rows.
EVENTS = {
    "Samples": "samples",
    "Compiles": "jit",
    "Allocations": "alloc,alloc-stacks",
    "Collections": "gc",
    "Exceptions": "exceptions",
    "Heap and leaks": "heap",
}
# Each runtime with a small nursery, and its two most different ways to stop the world.
SETTINGS = {
    "Mono": [
        {"MONO_THREADS_SUSPEND": way, "MONO_GC_PARAMS": "major=marksweep-conc,nursery-size=1m"}
        for way in ("hybrid", "preemptive")
    ],
    "JVM": [{"JAVA_TOOL_OPTIONS": f"-Xmn4m -XX:+Use{name}GC"} for name in ("G1", "Parallel")],
    ".NET": [{"DOTNET_GCgen0size": "100000", "DOTNET_gcServer": server} for server in "01"],
}
# Between them, each pair of a setting, a clock and a way to follow calls.
CASES = [
    (0, [], "calls"),
    (1, ["--wall-clock"], "calls"),
    (0, ["--wall-clock"], "counts"),
    (1, [], "counts"),
]


def total(view, name):
    return sum(row["count"] for row in report(view)["rows"] if bare(row["type"]) == name)


@pytest.mark.parametrize("run_number", range(int(os.environ.get("STRESS_RUNS", 1))))
@pytest.mark.parametrize("setting, flags, calls", CASES, ids=["a", "b", "c", "d"])
def test_everything_at_once(runtime, setting, flags, calls, run_number):
    events = [events for row, events in EVENTS.items() if runtime.claim(row)]
    follows_calls = runtime.claim("Timed calls" if calls == "calls" else "Call counts")
    events += [calls] * bool(follows_calls) + ["freed"] * (runtime.column == "Mono")
    env = SETTINGS[runtime.column][setting]
    if runtime.column == ".NET":
        flags = [*flags, "--snapshots", "20ms"]
    result = record(",".join(events), *runtime.command("Stress"), flags=flags, env=env)
    assert result.stdout == "done\n"
    summary = report("summary")
    assert summary["complete"], summary["warnings"]
    # A run may end before the clock asks for its first snapshot, and .NET lets no profiler count
    # the program's DynamicMethod.
    expected = (
        "has no heap snapshot|: 1 dynamic" if runtime.column == ".NET" else "no heap snapshot"
    )
    assert [text for text in summary["warnings"] if not re.search(expected, text)] == []
    if follows_calls:
        assert rows_of("Stress", "calls")["Make"]["calls"] == 2000 * WORKERS
    if runtime.claim("Allocations") == "exact":
        assert total("alloc", "Node") == 2000 * WORKERS
    if runtime.claim("Exceptions"):
        assert total("exceptions", "Timeout") == 20 * WORKERS
