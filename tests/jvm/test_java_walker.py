"""The stacks of samples on the JVM, in the places where they are hard to get."""

import re
import signal
from collections import Counter
from pathlib import Path

import pytest
from java_support import server
from support import JITWICK, ROOT, jitwick, record, report, rows, run, said, start, wait_until

UNWALKED = "(stack that could not be walked)"
FAST = ["--rate", "1000"]
PARTLY_INTERPRETED = [
    "-XX:-Inline",
    *(f"-XX:CompileCommand=exclude,Ladder::rung{n}" for n in (2, 5, 8)),
]


def stacks(*flags):
    """The samples of each stack, outermost frame first."""
    jitwick("export", "t.jwk", "--to", "folded", "-o", "t.folded", *flags)
    found = Counter()
    for line in Path("t.folded").read_text().splitlines():
        frames, count = line.rsplit(" ", 1)
        found[tuple(frames.split(";"))] += int(count)
    return found


def total(found, name):
    return sum(count for stack, count in found.items() if any(name in frame for frame in stack))


def assert_ladder_is_whole():
    found, broken = stacks(), Counter()
    for stack, count in found.items():
        rungs = [int(number) for number in re.findall(r"\.rung(\d)\(", ";".join(stack))]
        is_whole = rungs == list(range(1, len(rungs) + 1)) and stack[0].startswith("Ladder.main")
        if UNWALKED in stack or (rungs and not is_whole):
            broken[stack] = count
    assert total(found, ".rung9(") > 0
    assert sum(broken.values()) <= 1 + 0.01 * total(found, "Ladder.main"), broken
    assert not said(report("samples"), "AsyncGetCallTrace")


def climb(java, classes, *options):
    command = [java, "-XX:CompileCommand=quiet", *options, "-cp", classes, "Ladder", "600"]
    assert record("samples", *command, flags=FAST).stdout == "climbed\n"
    assert_ladder_is_whole()


def spoiling(field):
    source = ROOT / "tests" / "programs" / "spoil_vm_tables.c"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "spoil.so", source)
    return f"-agentpath:{Path('spoil.so').resolve()}={field}"


def test_each_kind_of_code_gets_its_share(java, classes):
    output = record("samples", java, "-cp", classes, "Uneven", "400", flags=FAST).stdout
    truth = {name: int(ms) for name, ms in map(str.split, output.splitlines())}
    found = stacks()
    seen = {name: total(found, f"Uneven.{name}(") for name in truth}
    for name in truth:
        share = 100 * seen[name] / total(found, "Uneven.main")
        assert share == pytest.approx(100 * truth[name] / sum(truth.values()), abs=7), seen
    # Each of these is a prolog, one instruction and an epilog.
    assert total(found, ".apply(int)") > 0.1 * seen["dispatch"]


@pytest.mark.parametrize("options", [[], PARTLY_INTERPRETED], ids=["inlined", "mixed"])
def test_no_frame_is_lost_or_made_up(java, classes, options):
    climb(java, classes, *options)


def test_a_method_on_its_way_to_the_interpreter_is_not_doubled(system_java, classes):
    command = [system_java, *PARTLY_INTERPRETED, "-cp", classes, "Ladder", "1500"]
    record("samples", *command, flags=["--rate", "4000"])
    # About twenty samples fall there.
    found = stacks()
    doubled = [s for s in found if len(s) > 1 and s[-1] == s[-2] and ".rung" in s[-1]]
    assert total(found, ".rung1(") > 0 and sum(map(found.get, doubled)) <= 2


@pytest.mark.parametrize(
    "option",
    ["-Xint", "-XX:TieredStopAtLevel=1", "-XX:+UseZGC", "-XX:+UseShenandoahGC", "-Xcheck:jni"],
)
def test_every_kind_of_frame_and_barrier(system_java, classes, option):
    climb(system_java, classes, "-Xmx32m", option)


@pytest.mark.parametrize("beside", ["nothing", "-Xcheck:jni", "libjsig.so"])
def test_a_bad_read_loses_a_sample_and_not_the_vm(system_java, classes, beside):
    options = [beside] if beside.startswith("-") else []
    library = system_java.parents[1] / "lib" / beside
    env = {"LD_PRELOAD": str(library)} if library.exists() else {}
    command = [system_java, spoiling("+_scopes_pcs_offset"), *options, "-cp", classes]
    assert record("samples", *command, "Ladder", "600", flags=FAST, env=env).stdout == "climbed\n"
    found = stacks()
    assert total(found, UNWALKED) > 0 and total(found, "Ladder.main") > 0
    assert said(report("samples"), "could not be walked for")


def test_waits_for_a_monitor_count_by_the_wall_clock(java, classes):
    # C2 does not note which inlined method a slow unlock belongs to.
    options = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Contended::locked"]
    command = [java, *options, "-cp", classes, "Contended", "700"]
    true_ms = int(record("samples", *command, flags=["--wall-clock", *FAST]).stdout)
    found = stacks()
    locked = total(found, "Contended.locked")
    # A busy machine delays a thread's last samples past its end; the benchmark has the precision.
    assert locked == pytest.approx(true_ms, rel=0.5) and locked > 2 * total(found, "Contended.spin")
    assert total(found, UNWALKED) <= 0.01 * locked


def test_methods_of_unloaded_classes_keep_their_own_names(java, classes):
    command = [java, "-Xmx32m", "-cp", classes, "Fleeting", "12"]
    assert int(record("samples", *command, flags=FAST).stdout) >= 10
    found = rows("samples")
    assert not any("unloaded method" in name or "unnamed method" in name for name in found)
    jobs = [name for name in found if re.fullmatch(r"Fleeting\$Job\d+\.run\(\)", name)]
    assert len(jobs) == 12


@pytest.mark.parametrize(
    "jdk, options",
    [
        ("java_21", ["-XX:+UseG1GC"]),
        ("java_21", ["-XX:+UseZGC"]),
        ("java_25", ["-XX:+UseZGC"]),
        ("java_25", ["-XX:+UseSerialGC", "-XX:+UseCompactObjectHeaders", "-Xint"]),
    ],
)
def test_a_virtual_thread_has_its_frozen_frames(request, classes, jdk, options):
    times = "8" if "-Xint" in options else "100"
    command = [request.getfixturevalue(jdk), *options, "-Xmx256m", "-cp", classes]
    record("samples", *command, "Virtual", "yield", times, flags=FAST)
    found = stacks()
    burning = [stack for stack in found if "Virtual.burn()" in stack]
    whole = [s for s in burning if s.count("Virtual.descend(int)") == 60]
    assert burning and all("Virtual.request(int)" in stack for stack in whole)
    lost = total(found, UNWALKED) + sum(found[s] for s in burning if s not in whole)
    assert lost <= 1 + 0.05 * total(found, "Virtual.burn()")


@pytest.mark.parametrize("jdk", ["java_21", "java_25"])
def test_parked_virtual_threads_count_by_the_wall_clock(request, classes, jdk):
    command = [request.getfixturevalue(jdk), "-cp", classes, "Virtual", "park", "2000"]
    true_ms = int(record("samples", *command, flags=["--wall-clock", *FAST]).stdout)
    assert total(stacks(), "Virtual.query()") == pytest.approx(true_ms, rel=0.5)


def attach_until(process, condition, *flags):
    with start(JITWICK, "attach", process.pid, "-e", "samples", "-o", "t.jwk", *flags) as tool:
        assert "recording process" in (line := tool.stderr.readline()), line
        wait_until(condition)
        tool.send_signal(signal.SIGINT)
        assert tool.wait() == 0


def has_sampled(process, text):
    jitwick("ctl", process.pid, "dump")
    return (
        text in jitwick("report", "t.jwk", "--view", "samples", "--limit=all", status=None).stdout
    )


def test_an_attach_finds_virtual_threads_that_were_parked_before(java_25, classes):
    with start(java_25, "-cp", classes, "Virtual", "wait", "50") as process:
        assert process.stdout.readline() == "ready\n"
        for _ in range(2):
            attach_until(process, lambda: has_sampled(process, "Virtual.await"), "--wall-clock")
            assert "(parked virtual threads)" in rows("threads", key="thread")
        assert process.communicate("\n")[0] == "0\n" and process.returncode == 0


def test_an_attach_has_whole_thread_names_and_tells_of_older_code(java, classes):
    with server(java, "-cp", classes) as process:
        attach_until(process, lambda: has_sampled(process, "Server.main"), "--wall-clock")
        assert "Reference Handler" in rows("threads", key="thread")
        assert said(report("samples"), "compiled before the attach")
        process.finish()


@pytest.mark.parametrize("events", ["samples", "calls"])
def test_a_thread_has_its_last_name(java, classes, events):
    record(events, java, "-cp", classes, "Renamed", flags=FAST if events == "samples" else [])
    names = set(rows("threads", key="thread"))
    assert {"the first thread", "a worker that ends"} <= names
    assert events == "calls" or "a worker that stays" in names


def test_parallel_collectors_threads_are_known_on_java_8(java_8, classes):
    options = ["-XX:+UseParallelGC", "-XX:ParallelGCThreads=2", "-cp", classes]
    record("samples", java_8, *options, "Fleeting", "30", flags=FAST)
    workers = [stack for stack in stacks("--by-thread") if "GC " in stack[0]]
    assert workers and all(stack[1:] == ("(garbage collector)",) for stack in workers)


@pytest.mark.parametrize(
    "field, reason", [("_scopes_pcs_offset", "lack _scopes_pcs_offset"), ("_pool_holder", "names")]
)
def test_an_unknown_vm_falls_back_and_says_so(oldest_or_newest_java, classes, field, reason):
    record(
        "samples",
        oldest_or_newest_java,
        spoiling(field),
        "-cp",
        classes,
        "Uneven",
        "200",
        flags=FAST,
    )
    result, found = report("samples"), stacks()
    assert said(result, "from AsyncGetCallTrace") and said(result, reason)
    assert total(found, "Uneven.arithmetic") > 0 and total(found, UNWALKED) > 0
    # The compilers' threads are left out of the share.
    own = sum(n for stack, n in found.items() if re.match(r"\(stack that|[\w$]+\.\w", stack[0]))
    told = float(re.search(r"walked for ([\d.]+)%", " ".join(result["notes"]))[1])
    assert told == pytest.approx(100 * total(found, UNWALKED) / own, abs=1)
