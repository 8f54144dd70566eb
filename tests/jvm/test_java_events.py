"""Samples, allocations, collections, heaps and compiles on the JVM."""

import os
import re
from pathlib import Path

import pytest
from java_support import UNLOCK, events_of, is_java_8, server
from support import SAMPLES, calls, jitwick, record, record_command, report, rows, run, said

ALL = "jit,counts,samples,alloc-stacks,gc,heap"


def test_samples_find_the_split_and_no_idle_thread(java, classes):
    record("samples", java, "-cp", classes, "Split", "4000", flags=["--rate", "1000"])
    found = rows("samples")
    shares = [found[f"Split.{name}()"]["total"] for name in ("sixty", "thirty", "ten")]
    assert [100 * share / sum(shares) for share in shares] == pytest.approx([60, 30, 10], abs=5)
    assert found.get("Split.idle()", {"total": 0})["total"] < 40
    assert rows("threads", key="thread")["main"]["samples"] >= sum(shares)


def test_the_wall_clock_shows_waiting(java, classes):
    record("samples", java, "-cp", classes, "Split", "500", flags=["--wall-clock"])
    found = rows("samples")
    assert found["Split.idle()"]["total"] > 5 * found["Split.spin(int)"]["total"] > 0


def test_the_default_events_on_a_real_program(java):
    source = Path(__file__).parents[1] / "programs" / "java"
    compiler = [java.with_name("javac"), "-encoding", "UTF-8", "-d", "."]
    programs = [source / f"{name}.java" for name in ("Counts", "Hazards", "Server", "Threads")]
    jitwick("record", "-o", "t.jwk", "--", *compiler, *programs)
    samples = report("samples")
    found = {row["method"]: row for row in samples["rows"]}
    assert samples["complete"] and found["(JIT compiler)"]["total"] > 0
    assert found["com.sun.tools.javac.Main.main(java.lang.String[])"]["total"] > 0
    assert not any(name.startswith("_Z") for name in found)
    failed = found.get("(stack that could not be walked)", {"total": 0})["total"]
    assert failed <= 1 + 0.02 * found["com.sun.tools.javac.Main.main(java.lang.String[])"]["total"]
    compiled = rows("jit")["com.sun.tools.javac.util.List.nonEmpty()"]
    assert compiled["compiles"] >= 1 and compiled["code_bytes"] > 0
    assert compiled["self_ns"] is None and compiled["total_ns"] is None


def test_allocations_are_scaled_and_marked(modern_java, classes):
    record("alloc-stacks", modern_java, "-cp", classes, "Allocs", "4000000")
    types = rows("alloc", key="type")
    assert types["Allocs$Order"]["count"] == pytest.approx(32e6, rel=0.1)
    assert types["Allocs$Order"]["bytes"] == pytest.approx(32 * 32e6, rel=0.1)
    assert types["short[]"]["bytes"] == pytest.approx(1040e6, rel=0.1)
    sites = {(r["type"], r["method"]): r["count"] for r in report("alloc-sites")["rows"]}
    assert sites["Allocs$Order", "Allocs.often()"] == pytest.approx(24e6, rel=0.1)
    assert sites["Allocs$Order", "Allocs.seldom()"] == pytest.approx(8e6, rel=0.1)
    assert said(report("alloc"), "estimates") and said(report("alloc-sites"), "estimates")


def test_exact_stacks_take_every_allocation(modern_java, classes):
    record("alloc-stacks", modern_java, "-cp", classes, "Allocs", "4000", flags=["--exact-stacks"])
    assert rows("alloc", key="type")["Allocs$Order"]["count"] == 32000
    assert not said(report("alloc"), "estimates")
    record("alloc", modern_java, "-cp", classes, "Allocs", "40000")
    assert "Allocs$Order" in rows("alloc", key="type")
    jitwick("report", "t.jwk", "--view", "alloc-sites", status=1)


@pytest.mark.parametrize("collector", ["G1", "Serial", "Parallel"])
def test_pauses_are_those_of_the_vms_own_log(java, classes, collector):
    log = "-Xloggc:gc.log" if is_java_8(java) else "-Xlog:gc:file=gc.log"
    options = [f"-XX:+Use{collector}GC", "-Xmx64m", log]
    record("gc", java, *options, "-cp", classes, "Allocs", "1000000")
    # The pause for System.gc() can hold a minor collection and then the major one.
    logged = re.findall(
        r"(?:Pause |: \[)(Full|(?:Young|GC)(?! \(System))", Path("gc.log").read_text()
    )
    expected = [int(kind == "Full") for kind in logged]
    pauses = report("gc")["rows"]
    assert [pause["generation"] for pause in pauses] == expected and len(expected) > 3
    assert all(0 < pause["heap_bytes"] < 65 << 20 and pause["pause_ns"] > 0 for pause in pauses)


def test_the_steps_of_a_concurrent_collector_are_not_called_collections(modern_java, classes):
    record("gc", modern_java, "-XX:+UseZGC", "-Xmx64m", "-cp", classes, "Allocs", "1000000")
    pauses = report("gc")["rows"]
    assert {(row["kind"], row["generation"]) for row in pauses} == {
        ("in a concurrent collection", None)
    }
    assert f"{len(pauses)} steps of the collector paused" in jitwick("report", "t.jwk").stdout


def test_without_the_vms_counters_a_pause_has_no_generation(system_java, classes):
    record("gc", system_java, "-XX:-UsePerfData", "-cp", classes, "Allocs", "1")
    (pause,) = report("gc")["rows"]
    assert (pause["generation"], pause["heap_bytes"]) == (None, None) and pause["pause_ns"] > 0


@pytest.mark.parametrize("collector", ["G1", "Z"])
def test_a_leak_is_found_with_its_path(java, classes, collector):
    collector = "ConcMarkSweep" if collector == "Z" and is_java_8(java) else collector
    command = [java, UNLOCK, f"-XX:+Use{collector}GC", "-cp", classes]
    with server(*record_command("heap", *command, flags=["--snapshots", "ondemand"])) as process:
        for _ in range(4):
            process.do("leak 5")
            jitwick("ctl", process.pid, "heap")
        process.finish()
    leak = rows("leaks", key="type")["Server$Session"]
    assert leak["growth_count"] == 15000 and report("leaks")["complete"]
    assert leak["path"] == [
        "static Server$Cache.shared",
        "Server$Cache.sessions",
        "ArrayList.elementData",
        "Server$Session",
    ]
    sessions = rows("heap", "--snapshot", "4", key="type")["Server$Session"]
    # Java 11's ZGC has no compressed class pointers, so an array's header is larger.
    array_size = 136 if collector == "Z" and "jdk-11" in str(java) else 128
    assert sessions["count"] == 20000
    assert sessions["retained_bytes"] - sessions["bytes"] == 20000 * array_size


@pytest.mark.parametrize("when, counts", [("major", [1000]), ("exit", [1000]), ("ondemand", [])])
def test_snapshots_are_taken_when_asked_for(system_java, classes, when, counts):
    command = [system_java, "-cp", classes, "Server"]
    record("heap", *command, flags=["--snapshots", when], input="leak 1\ncollect 1\n")
    assert [r["count"] for r in report("heap")["rows"] if r["type"] == "Server$Session"] == counts


@pytest.mark.parametrize("kind", ["churn", "colliding"])
def test_every_event_at_once(java, classes, kind):
    for _ in range(int(os.environ.get("STRESS_RUNS", 1))):
        command = [java, "-Xmn2m", "-cp", classes, "Threads", kind]
        result = record(events_of(java, ALL), *command, flags=["-q", "--include", "*"])
        assert result.stdout + result.stderr == ""
        assert calls()["Threads.work(int)"] == 20_000_000 and report("summary")["complete"]


def test_a_stored_trace_of_java_keeps_its_start_up_mark():
    trace = SAMPLES / "v1-java.jwk"
    rules = jitwick("export", trace, "--to", "baseline-prof", "-o", "-").stdout
    assert "\nHSLServer;->early()V\n" in rules and "\nHPLServer;->spin(J)V\n" in rules


def test_the_version_is_the_one_that_java_gives(java, classes):
    (version,) = re.findall(r'version "([\d._]+)', run(java, "-version").stderr)
    record("gc", java, "-cp", classes, "Server")
    assert report("summary")["processes"][0]["runtime"] == f"Java {version}"


def test_java_8_says_that_it_gives_no_allocations(java_8, classes):
    result = record("alloc,gc", java_8, "-cp", classes, "Allocs", "1")
    assert "alloc cannot be recorded: that needs Java 11" in result.stderr and report("gc")["rows"]
    with server(java_8, "-cp", classes) as process:
        refused = jitwick("attach", process.pid, "-e", "alloc-stacks", status=1)
    assert "cannot give these events" in refused.stderr


def test_a_deep_allocation_has_all_its_frames(system_java, classes):
    command = [system_java, "-cp", classes, "Descent", "600"]
    record("alloc-stacks", *command, flags=["--exact-stacks"])
    folded = jitwick("export", "t.jwk", "--to", "folded", "-o", "-").stdout
    assert max(line.count("Descent.descend") for line in folded.splitlines()) == 601


def test_doctor_tries_java(system_java):
    assert re.search(r"Java \d+.* \(loads the agent\)", jitwick("doctor").stdout)
    assert os.listdir() == []
