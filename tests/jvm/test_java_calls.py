"""Timed calls on the JVM have exact counts and stacks, and the program behaves as it does alone."""

import re
import signal
import struct
from collections import Counter
from pathlib import Path

import pytest
from java_support import ClassWriter, agent, attached, server
from support import MS, calls, jitwick, record, record_command, report, rows, run, said


def stacks(*flags, under="", trace="t.jwk"):
    """The calls of each path that starts with `under`, as in main/run/Base.<init>."""
    found, path = {}, []
    for row in report("tree", *flags, trace=trace)["rows"]:
        path[row["depth"] :] = [re.sub(r"^Timed[.$]|\(.*|\$\d+(?=\()", "", row["method"])]
        found["/".join(path)] = row["calls"]
    return {path[len(under) :]: count for path, count in found.items() if path.startswith(under)}


def times(counts, factor):
    return {path: count * factor for path, count in counts.items()}


def calls_of_fibonacci(n):
    low, high = 1, 1
    for _ in range(n):
        low, high = high, low + high + 1
    return low


THROUGH_EXCEPTIONS = {
    "withFinally": 1,
    "withFinally/passes": 1,
    "withFinally/passes/fail": 1,
    "withFinally/cleanup": 1,
    "synchronizedMethod": 1,
    "synchronizedMethod/fail": 1,
    "synchronizedBlock": 1,
    "synchronizedBlock/leaf": 1,
    "synchronizedBlock/fail": 1,
    "caught": 3,
}
THROUGH_CONSTRUCTORS = {
    "Derived.<init>": 4,
    "Derived.<init>/fail": 2,
    "Derived.<init>/Base.<init>": 3,
    "Derived.<init>/Middle.<init>": 3,
    "Derived.<init>/Middle.<init>/Base.<init>": 3,
    "Derived.<init>/Middle.<init>/Base.<init>/fail": 1,
    "Sized.<init>": 2,
    "Deep.<init>": 1,
    "Deep.<init>/Derived.<init>": 1,
    "Deep.<init>/Derived.<init>/Base.<init>": 1,
    "Deep.<init>/Derived.<init>/Middle.<init>": 1,
    "Deep.<init>/Derived.<init>/Middle.<init>/Base.<init>": 1,
    "Deep.<init>/Derived.<init>/Middle.<init>/Base.<init>/fail": 1,
    "Copy.<init>": 1,
    "Copy.<init>/Item.hashCode": 1,
    "caught": 4,
    "cleanup": 1,
    "after": 1,
}
ON_A_VIRTUAL_THREAD = {
    "": 1,
    "/outer": 1,
    "/outer/inner": 1,
    "/outer/inner/leaf": 2,
    "/outer/inner/fail": 1,
    "/outer/inner/cleanup": 1,
    "/outer/caught": 1,
}


def test_counts_are_those_of_counts_and_the_program_is_the_same(java, classes):
    command = [java, "-Xverify:all", "-cp", classes, "shop.Counts", "7"]
    alone = run(*command, status=7)
    recorded = record("calls", *command, flags=["-q"], status=7)
    assert (recorded.stdout, recorded.stderr) == (alone.stdout, "")
    record("counts", *command, trace="c.jwk", status=7)
    assert calls() == calls(trace="c.jwk") and calls()["shop.Counts.empty()"] == 3_000_000
    assert report("summary")["complete"]


def test_stacks_hold_through_exceptions_and_constructors(java, classes):
    rounds = 6000  # enough to be compiled
    script = f"exceptions {rounds}\nconstructors {rounds}\n"
    record("calls", java, "-Xverify:all", "-cp", classes, "Timed", input=script)
    assert stacks(under="main/run/exceptions/") == times(THROUGH_EXCEPTIONS, rounds)
    expected = times(THROUGH_CONSTRUCTORS, rounds) | {"Item.<init>": 1}
    assert stacks(under="main/run/constructors/") == expected


def test_a_failed_constructor_ends_when_no_timed_method_catches(system_java, classes):
    only = ["--include", "Timed$Sized,Timed$Deep,Timed$Base,Timed.after"]
    record("calls", system_java, "-cp", classes, "Timed", "constructors", "5", flags=only)
    assert stacks() == {
        "Sized.<init>": 10,
        "Deep.<init>": 5,
        "Deep.<init>/Base.<init>": 10,
        "Base.<init>": 30,
        "after": 5,
    }


def test_every_finally_runs_through_stack_overflows(java, classes):
    result = record("calls", java, "-cp", classes, "Timed", "overflow", "60")
    entered, finished = map(int, result.stdout.split())
    assert entered == finished == calls()["Timed.descend()"] > 60_000
    found = stacks("--thread", "diver", "--depth", "2")
    assert found["lambda$overflow/descend"] == found["lambda$overflow/caught"] == 60


@pytest.mark.parametrize("store", ["_putByte", "_putLong", "_putLongRelease,_putLongVolatile"])
def test_an_overflow_in_the_middle_of_a_probe(java_25, classes, store):
    """Each store is a call that can overflow, as it is while a probe is interpreted."""
    options = ["-XX:+UnlockDiagnosticVMOptions", f"-XX:DisableIntrinsic={store}"]
    result = record("calls", java_25, *options, "-cp", classes, "Timed", "busy-overflow", "10")
    assert calls()["Timed.descend()"] == int(result.stdout.split()[0])
    found = stacks("--thread", "diver", "--depth", "2")
    assert found["lambda$overflow/descend"] == found["lambda$overflow/caught"] == 10


def test_methods_with_monitors_are_still_compiled(oldest_or_newest_java, classes):
    options = ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Timed*::*"]
    for tiers in ["-XX:-TieredCompilation", "-XX:TieredStopAtLevel=1"]:
        command = [oldest_or_newest_java, *options, tiers, "-XX:+PrintCompilation", "-cp", classes]
        log = record("calls,exceptions", *command, "Timed", input="exceptions 2 constructors 2")
        assert "Timed::synchronizedBlock" in log.stdout and "Timed::withFinally" in log.stdout
        assert "SKIPPED" not in log.stdout and "not compilable" not in log.stdout
        assert stacks(under="main/run/exceptions/") == times(THROUGH_EXCEPTIONS, 2)


@pytest.mark.parametrize("flags", [[], ["--exact-times"]])
def test_each_thread_has_its_own_calls(oldest_or_newest_java, classes, flags):
    record("calls", oldest_or_newest_java, "-cp", classes, "Timed", "threads", "27", flags=flags)
    for worker in range(3):
        found = calls("--thread", f"worker {worker}")
        assert found["Timed.fibonacci(int)"] == calls_of_fibonacci(27 + worker)
    assert not (flags and said(report("calls"), "times were sampled"))


def test_a_wait_is_the_time_of_the_method_that_waits(system_java, classes):
    record("calls", system_java, "-cp", classes, "Timed", "naps", "200")
    found = rows("calls")
    assert found["Timed.naps(int)"]["total_ns"] >= found["Timed.nap(long)"]["self_ns"] >= 199 * MS


@pytest.mark.parametrize("jdk", ["java_21", "java_25"])
def test_virtual_threads_keep_their_stacks(request, jdk, classes):
    carriers = "-Djdk.virtualThreadScheduler.parallelism=8"
    command = [request.getfixturevalue(jdk), carriers, "-cp", classes, "Timed", "virtual"]
    record("calls", *command, "20000")
    assert stacks(under="lambda$virtual") == times(ON_A_VIRTUAL_THREAD, 20_000)

    record("calls", *command, "300", flags=["--include", "*"])
    ours = Counter()
    for path, count in stacks().items():
        if match := re.fullmatch(r"(.*)/lambda\$virtual([^.]*)", path):
            assert "ForkJoin" not in match[1]
            ours[match[2]] += count
    assert ours == times(ON_A_VIRTUAL_THREAD, 300)


def test_each_attach_has_the_callers_that_were_already_running(java, classes):
    with server(java, "-cp", classes, program="Timed") as process:
        for rounds, flags in [(3000, []), (7, ["--exclude", "Timed.run"])]:
            process.do("exceptions 100")
            with attached(process, "calls", *flags):
                process.do(f"exceptions {rounds}", "fibonacci 26")
            assert report("calls")["complete"] and said(report("calls"), "under way at the attach")
            under = "main/" if flags else "main/run/"
            assert stacks(under=f"{under}exceptions/") == times(THROUGH_EXCEPTIONS, rounds)
            assert stacks()["main"] == 0 and stacks()[f"{under}fibonacci"] == 1
            assert calls()["Timed.fibonacci(int)"] == calls_of_fibonacci(26)
        assert "jitwick:" not in process.finish()


def test_frames_of_an_earlier_recording_close_nothing(oldest_or_newest_java, classes):
    started = agent("calls,output=first.jwk")
    with server(oldest_or_newest_java, started, "-cp", classes, program="Timed") as process:
        process.do("exceptions 2")
        jitwick("ctl", process.pid, "detach")
        # `main` still has the probes of the first recording when it returns.
        with attached(process, "calls"):
            process.do("exceptions 5")
            process.finish()
    for trace, rounds in [("first.jwk", 2), ("t.jwk", 5)]:
        assert stacks(under="main/run/exceptions/", trace=trace) == times(
            THROUGH_EXCEPTIONS, rounds
        )
        assert report("calls", trace=trace)["complete"]


@pytest.mark.parametrize("jdk", ["java_21", "java_25"])
def test_virtual_threads_are_followed_after_an_attach(request, jdk, classes):
    with server(request.getfixturevalue(jdk), "-cp", classes, program="Timed") as process:
        process.do("virtual 100")
        for _ in range(2):
            with attached(process, "calls"):
                process.do("virtual 1000")
            assert stacks(under="lambda$virtual") == times(ON_A_VIRTUAL_THREAD, 1000)
        process.finish()


def test_a_killed_vm_keeps_every_call(oldest_or_newest_java, classes):
    options = agent("calls,output=t.jwk")
    with server(oldest_or_newest_java, options, "-cp", classes, program="Timed") as process:
        process.do("fibonacci 30", "exceptions 1")
        process.send_signal(signal.SIGKILL)
        process.wait()
    assert calls()["Timed.fibonacci(int)"] == calls_of_fibonacci(30)
    assert stacks(under="main/run/exceptions/") == THROUGH_EXCEPTIONS


def test_a_pause_leaves_calls_out_and_keeps_their_callers(system_java, classes):
    command = record_command("calls", system_java, "-cp", classes, flags=["--paused"])
    with server(*command, program="Timed") as process:
        for request, size in [("start", 5), ("stop", 28), ("start", 27), ("stop", 3)]:
            process.do(f"fibonacci {size}")
            jitwick("ctl", process.pid, request)
        process.finish()
    assert calls()["Timed.fibonacci(int)"] == calls_of_fibonacci(28) + calls_of_fibonacci(3)
    assert (stacks()["main"], stacks()["main/run"]) == (0, 2)


def test_parts_add_up(system_java, classes):
    command = [system_java, "-cp", classes, "Timed"]
    script = "fibonacci 28 naps 700 " * 3
    record("calls", *command, flags=["--rotate", "1s"], input=script)
    parts = [calls(trace=part) for part in sorted(Path().glob("t*.jwk"))]
    assert len(parts) > 1
    assert sum(part.get("Timed.fibonacci(int)", 0) for part in parts) == 3 * calls_of_fibonacci(28)


def test_a_depth_limit_leaves_deeper_calls_out(system_java, classes):
    run(
        system_java,
        agent("calls,calldepth=4,output=t.jwk"),
        "-cp",
        classes,
        "Timed",
        "exceptions",
        "9",
    )
    shallow = {path: count for path, count in THROUGH_EXCEPTIONS.items() if "/" not in path}
    assert stacks(under="main/run/exceptions/") == times(shallow, 9)
    assert said(report("calls"), "deeper than 4 frames")


@pytest.mark.parametrize("version", [46, 50])
def test_old_classes_with_subroutines(oldest_or_newest_java, version):
    writer = ClassWriter("Old", version)
    for name in ["cleanup", "caught"]:
        writer.add(name)
    writer.add("fail", b"\x01\xbf", stack=1)  # throws null
    # try { fail(); } finally { cleanup(); }, with the finally as a subroutine, and a wide local.
    body = writer.call("Old", "fail") + b"\xa8\x00\x10\xb1"
    handler = b"\xc4\x3a\x01\x2c" + b"\xa8\x00\x08" + b"\xc4\x19\x01\x2c\xbf"
    subroutine = b"\x4b" + writer.call("Old", "cleanup") + b"\xa9\x00"
    writer.add("guarded", body + handler + subroutine, stack=1, slots=301, handlers=[(0, 3, 7, 0)])
    main = writer.call("Old", "guarded") + b"\xb1\x57" + writer.call("Old", "caught")
    writer.add("main", main, "([Ljava/lang/String;)V", stack=1, handlers=[(0, 3, 4, 0)])
    writer.write()
    record("calls,exceptions", oldest_or_newest_java, "Old")
    assert stacks(under="Old.main/") == {
        "Old.guarded": 1,
        "Old.guarded/Old.fail": 1,
        "Old.guarded/Old.cleanup": 1,
        "Old.caught": 1,
    }
    thrown = {r["method"]: r["count"] for r in report("exceptions")["rows"] if "Old" in r["method"]}
    assert thrown == {"Old.fail()": 1}


def test_methods_that_cannot_grow_are_listed(oldest_or_newest_java):
    growth = 17  # enter takes 8 bytes, leave 4 and the catch 5
    sizes = {"fits": 8000 - growth, "uncompiled": 8001 - growth, "huge": 8001}
    sizes |= {"largest": 65535 - growth, "overflows": 65536 - growth}
    writer = ClassWriter("Large", version=49)
    for name, size in sizes.items():
        writer.add(name, bytes(size - 1))
    # A jump as far as one can reach, over a return that gets a probe.
    writer.add("leaps", struct.pack(">Bh", 0xA7, 32767) + bytes(32763) + writer.RETURN)
    writer.add_main(b"".join(writer.call("Large", name) for name in [*sizes, "leaps"]))
    writer.write()
    record("calls", oldest_or_newest_java, "Large")
    assert {name: (row["calls"], row["inexact"]) for name, row in rows("calls").items()} == {
        "Large.main(java.lang.String[])": (1, ""),
        "Large.fits()": (1, ""),
        "Large.uncompiled()": (None, "too large"),
        "Large.huge()": (1, ""),
        "Large.largest()": (1, ""),
        "Large.overflows()": (None, "too large"),
        "Large.leaps()": (None, "too large"),
    }


def test_the_jdks_own_classes_verify_with_all_probes(oldest_or_newest_java, classes):
    command = [oldest_or_newest_java, "-Xverify:all", "-Xshare:off", "-cp", classes, "LinkAll"]
    only = ["-q", "--include", "java.util.*,java.awt.Point"]
    result = record("calls,exceptions", *command, "java/util/", flags=only)
    assert int(result.stdout) > 1000 and result.stderr == ""
    found = rows("calls")
    refused = [name for name, row in found.items() if row["inexact"] == "not rewritable"]
    assert all(name.endswith(".finalize()") for name in refused)
    assert found["java.awt.Point.translate(int, int)"]["calls"] == 1
