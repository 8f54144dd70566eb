"""Counts on the JVM are exact, and the program behaves as it does alone."""

import random
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from java_support import UNLOCK, ClassWriter, agent, dumped, is_java_8, server
from support import (
    BUILD,
    calls,
    jitwick,
    record,
    record_command,
    report,
    rows,
    run,
    said,
    wait_until,
)

KNOWN = {
    "shop.Counts.<clinit>()": 1,
    "shop.Counts.seed()": 1,
    "shop.Counts.main(java.lang.String[])": 1,
    "shop.Counts.größe𝒳()": 1,
    "shop.Counts.catches(java.lang.Object)": 2,
    "shop.Counts.fibonacci(int)": 21891,
    "shop.Counts.empty()": 3_000_000,
    "shop.Counts.add(int, java.lang.String[])": 3_000_000,
    "shop.Counts.switches(int)": 3_000_000,
    "shop.Counts.lambda$main$0(int)": 3_000_000,
    "shop.Counts.loopsToItsStart(int)": 1000,
    "shop.Counts.branchesInsideNew(int)": 1000,
    "shop.Counts$Box.<init>(int)": 1000,
    "shop.Counts$Box.get()": 1000,
    "shop.Counts$Box.get() returning java.lang.Object": 1000,
}
NATIVE = {"shop.Counts.neverBound()": None}


@pytest.mark.parametrize("option", ["-Xmixed", "-XX:TieredStopAtLevel=1", None])
def test_counts_are_exact_and_the_program_is_the_same(java, classes, option):
    concurrent = "-XX:+UseConcMarkSweepGC" if is_java_8(java) else "-XX:+UseZGC"
    command = [java, UNLOCK, option or concurrent, "-cp", classes, "shop.Counts", "7"]
    alone = run(*command, status=7)
    recorded = record("counts", *command, flags=["-q"], status=7)
    assert (recorded.stdout, recorded.stderr) == (alone.stdout, "")
    assert calls() == KNOWN | NATIVE
    result = report("summary")
    assert result["complete"] and said(result, "classes of the JDK were left out")
    assert result["processes"][0]["command"] == " ".join(map(str, command))


def test_method_entry_gives_the_same_counts(oldest_or_newest_java, classes):
    run(
        oldest_or_newest_java,
        agent("counts,method-entry,output=t.jwk"),
        "-cp",
        classes,
        "shop.Counts",
    )
    assert {name: count for name, count in calls().items() if "$$Lambda" not in name} == KNOWN
    assert said(report("calls"), "MethodEntry")


@pytest.mark.parametrize("kind", ["plain", "colliding", "churn", "straddling"])
def test_threads_lose_no_call(java, classes, kind):
    record("counts", java, "-cp", classes, "Threads", kind)
    assert calls()["Threads.work(int)"] == 20_000_000


def test_the_agents_own_threads_are_not_counted(java, classes):
    def calls_of_threads(events):
        record(events, java, "-cp", classes, "Threads", "plain", flags=["--include", "java.lang.*"])
        return {name: n for name, n in calls().items() if ".ThreadGroup." in name}

    # The agent joins the VM to name sampled methods.
    assert calls_of_threads("counts,samples") == calls_of_threads("counts") != {}


def test_method_entry_loses_no_call_on_threads(system_java, classes):
    options = agent("counts,method-entry,output=t.jwk")
    run(system_java, options, "-cp", classes, "Threads", "churn")
    assert calls()["Threads.work(int)"] == 20_000_000


@pytest.mark.parametrize("flags", [[], ["--include", "*"]])
@pytest.mark.parametrize("jdk", ["java_21", "java_25"])
def test_virtual_threads_lose_no_call(request, jdk, classes, flags):
    java = request.getfixturevalue(jdk)
    carriers = "-Djdk.virtualThreadScheduler.parallelism=8"
    record("counts", java, carriers, "-cp", classes, "Threads", "virtual", flags=flags)
    assert calls()["Threads.work(int)"] == 20_000_000


@pytest.mark.parametrize("how", ["", ",method-entry"])
def test_loaders_add_up_and_are_unloaded(java, classes, how):
    assert run(java, agent(f"counts,output=t.jwk{how}"), "-cp", classes, "Loaders").stdout == "50\n"
    assert calls()["Loaders$Plugin.step()"] == 5000


def test_counts_stay_exact_past_65536_methods(oldest_or_newest_java):
    main, expected = ClassWriter("Many"), {}
    for part in range(14):
        writer = ClassWriter(f"Part{part}")
        for number in range(5000):
            writer.add(f"m{number}")
            expected[f"Part{part}.m{number}()"] = (part + number) % 3 + 1
        times = ((n, (part + n) % 3 + 1) for n in range(5000))
        writer.add("all", b"".join(writer.call(writer.name, f"m{n}") * t for n, t in times))
        writer.write()
    main.add_main(b"".join(main.call(f"Part{part}", "all") for part in range(14)))
    main.write()
    record("counts", oldest_or_newest_java, "Many")
    assert {name: count for name, count in calls().items() if re.search(r"\.m\d", name)} == expected


def test_methods_that_cannot_grow_are_listed_and_not_low(java):
    sizes = {"fits": 7994, "uncompiled": 7995, "huge": 8001, "largest": 65529, "overflows": 65530}
    writer = ClassWriter("Large")
    for name, size in sizes.items():
        writer.add(name, bytes(size - 1))
    crowded = ClassWriter("Crowded")
    crowded.add("run")
    for number in range(65530 - len(crowded.constants) - 4):
        crowded.text(str(number))
    crowded.write()
    writer.add_main(
        b"".join(writer.call("Large", n) for n in sizes) + writer.call("Crowded", "run")
    )
    writer.write()
    record("counts", java, "Large")
    assert {name: (row["calls"], row["inexact"]) for name, row in rows("calls").items()} == {
        "Large.main(java.lang.String[])": (1, ""),
        "Large.fits()": (1, ""),
        "Large.uncompiled()": (None, "too large"),
        "Large.huge()": (1, ""),
        "Large.largest()": (1, ""),
        "Large.overflows()": (None, "too large"),
        "Crowded.run()": (None, "too large"),
    }
    assert said(report("calls"), "3 too large")
    assert "not exact: too large" in jitwick("report", "t.jwk", "--view", "calls").stdout


def test_patterns_choose_what_is_counted(java, classes):
    command = [java, "-cp", classes, "shop.Counts"]
    record("counts", *command, flags=["--exclude", "Counts$Box,Counts.empty,Typo"])
    assert calls().keys() == {n for n in KNOWN | NATIVE if "Box" not in n and "empty" not in n}
    assert said(report("calls"), "'Typo' matched no method")

    record("counts", *command, flags=["--include", "java.lang.Integer,shop.Counts.fibonacci"])
    found = rows("calls")
    assert found.pop("shop.Counts.fibonacci(int)")["calls"] == 21891
    assert all(name.startswith("java.lang.Integer") for name in found)
    assert found["java.lang.Integer.bitCount(int)"]["inexact"] == "intrinsic"
    assert not said(report("calls"), "classes of the JDK were left out")


def test_every_class_of_the_jdk_verifies_once_rewritten(oldest_or_newest_java, classes):
    modules = [] if is_java_8(oldest_or_newest_java) else ["--add-modules", "ALL-SYSTEM"]
    options = ["-Xverify:all", "-Xshare:off", *modules, "-cp", classes]
    result = run(oldest_or_newest_java, agent("c.json,dump_on_shutdown"), *options, "LinkAll")
    assert int(result.stdout) > 19_000 and "jitwick" not in result.stderr
    entries = dumped()
    refused = {
        entry["class_name"]
        for entry in entries.values()
        if entry.get("inexact") == "not rewritable" and entry["method_name"] != "finalize"
    }
    assert refused <= {"Ljdk/internal/vm/Continuation;"}
    # A class that the loop only linked was rewritten, as a later call shows.
    assert entries["Ljava/awt/Point;translate(II)V"]["count"] == 1
    assert entries["Ljava/lang/Class;getDeclaredConstructors()[Ljava/lang/reflect/Constructor;"][
        "count"
    ] >= int(result.stdout)


def rewrite(data, first_counter=0, probes=1):
    """`probes` are the bits of Probes: 1 counts, 2 times and 4 records throws."""
    command = [BUILD / "tests" / "rewrite_class", str(first_counter), str(probes)]
    return subprocess.run(command, input=data, capture_output=True, timeout=60)


@pytest.mark.parametrize("first_counter", [0, 40_000])
def test_every_table_moves_with_the_code(system_java, classes, first_counter):
    def tables(data, method):
        Path("C.class").write_bytes(data)
        text = run(system_java.with_name("javap"), "-v", "-p", "C.class").stdout
        return re.search(rf"^  static \S+ {method}\(.*?\n\n", text, re.M | re.S)[0]

    def offsets(text):
        patterns = [
            r"^ +(\d+) +(\d+) +(\d+) +Class",
            r"line \d+: ([1-9]\d*)",
            r"^ +([1-9]\d*) +\d+ +\d+ +\w+ +L",
            r"^ +0 +(\d+) +\d+ +\w+ +[LI]",
            r"(?:offset|start_pc)=(\d+)",
            r"uninitialized (\d+)",
        ]
        found = (match for p in patterns for match in re.finditer(p, text, re.M))
        return [int(number) for match in found for number in match.groups()]

    original = (classes / "shop" / "Counts.class").read_bytes()
    rewritten = rewrite(original, first_counter).stdout
    for method, least in [("catches", 10), ("branchesInsideNew", 5)]:
        before = offsets(tables(original, method))
        assert len(before) >= least
        assert offsets(tables(rewritten, method)) == [offset + 6 for offset in before]
    assert tables(rewrite(rewritten).stdout, "catches").count("JitwickCounter.hit") == 1


def test_a_damaged_class_is_refused_or_rewritten_and_never_a_crash(classes):
    original = (classes / "shop" / "Counts.class").read_bytes()
    chance, outcomes = random.Random(1), set()
    for _ in range(400):
        data = bytearray(original[: chance.choice([None, None, chance.randrange(len(original))])])
        for _ in range(3 if data else 0):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0xFF, chance.randrange(256)])
        outcomes.add(rewrite(data, probes=chance.choice([1, 6])).returncode)
    assert outcomes == {0, 1}


def test_a_killed_vm_keeps_all_but_its_last_second(java, classes):
    with server(java, agent("counts,output=t.jwk"), "-cp", classes) as process:
        process.do("always 1234")
        wait_until(lambda: calls().get("Server.always()") == 1234)
        process.send_signal(signal.SIGKILL)
        process.wait()
    result = report("calls")
    assert not result["complete"] and said(result, "last second of counts")
    assert calls()["Server.always()"] == 1234


def test_a_halt_loses_nothing(java, classes):
    record("counts", java, "-cp", classes, "Server", input="always 5\nhalt 3\n", status=3)
    assert calls()["Server.always()"] == 5 and report("calls")["complete"]


def test_a_pause_leaves_calls_out(java, classes):
    with server(*record_command("counts", java, "-cp", classes, flags=["--paused"])) as process:
        for request, count in [("start", 100), ("stop", 20), ("start", 3), ("dump", 4)]:
            process.do(f"always {count}")
            jitwick("ctl", process.pid, request)
        assert calls() == {"Server.always()": 24}
        process.finish()


def test_scripts_tools_and_children_are_recorded(oldest_or_newest_java, classes):
    line = shlex.join(map(str, [oldest_or_newest_java, "-cp", classes, "shop.Counts"]))
    record("counts", "sh", "-c", f"{line}; {line}", env={"JAVA_TOOL_OPTIONS": "-Xmx64m"})
    assert calls()["shop.Counts.fibonacci(int)"] == 2 * 21891

    Path("Parent.java").write_text(
        "class Parent { public static void main(String[] words) throws Exception {"
        " new ProcessBuilder(words).inheritIO().start().waitFor(); } }"
    )
    record("counts", oldest_or_newest_java.with_name("javac"), "Parent.java")
    assert calls()["com.sun.tools.javac.Main.main(java.lang.String[])"] == 1
    record("counts", oldest_or_newest_java, "Parent", *shlex.split(line))
    assert calls() == KNOWN | NATIVE | {"Parent.main(java.lang.String[])": 1}


def test_what_the_jvm_cannot_give_is_an_error(system_java, classes):
    command = [system_java, "-cp", classes, "shop.Counts"]
    refused = record("freed", *command, status=2)
    assert "freed cannot be recorded on the JVM; these can: jit,counts" in refused.stderr
    assert (
        "is for Mono" in record("counts", *command, flags=["--keep-precompiled"], status=2).stderr
    )
    assert refused.stdout == "" and not Path("t.jwk").exists()
    record("counts,samples", *command)
    choice = ["report", "t.jwk", "--view", "calls", "--thread", "main"]
    assert "added up over all threads" in jitwick(*choice, status=1).stderr


def hazard(java, classes, name, *options):
    result = record("counts", java, *options, "-cp", classes, "Hazards", name)
    assert result.stdout == "ok\n"
    return rows("calls")


def test_an_empty_finalizer_stays_empty(java, classes):
    row = hazard(java, classes, "finalizer")["Hazards$Plain.finalize()"]
    assert (row["calls"], row["inexact"]) == (None, "not rewritable")


def test_a_loader_that_refuses_the_counter_keeps_its_classes(java, classes):
    found = hazard(java, classes, "sandbox")
    assert found["Hazards$Guest.run()"]["inexact"] == "not rewritable"
    assert found["Hazards.sandbox()"]["calls"] == 1


def test_a_security_manager_is_not_asked_about_itself(system_java, classes):
    found = hazard(system_java, classes, "overflow", "-Djava.security.manager=Hazards$Manager")
    assert found["Hazards$Manager.checkPackageAccess(java.lang.String)"]["calls"] > 0


def test_counts_hold_through_stack_overflows(java, classes):
    assert hazard(java, classes, "overflow")["Hazards.recover()"]["calls"] == 20


def test_what_an_intrinsic_hides_is_said(system_java, classes):
    record("counts", system_java, "-cp", classes, "Server", flags=["--include", "*"])
    assert said(report("calls"), "lower bounds")
