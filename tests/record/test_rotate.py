"""`--rotate` writes parts that each open alone, and that add up to the whole run."""

import contextlib
import json
import os
import re
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from java_support import server
from support import (
    JITWICK,
    calls,
    isolated,
    jitwick,
    record,
    record_command,
    report,
    rows,
    run,
    start,
    wait_until,
)

OFTEN = ["--rotate", "20ms", "--keep", "all"]
NAMELESS = re.compile(r"unnamed|unknown type|lost data")


def parts():
    return sorted(Path().glob("t-*.jwk"))


def number(part):
    return int(part.stem.rsplit("-", 1)[1])


def wait_for_cuts(count):
    due = max(map(number, parts()), default=0) + count
    wait_until(lambda: max(map(number, parts()), default=0) >= due)


def add_up(view, amount, key="method"):
    """Reads each part alone."""
    sums = Counter()
    for part in parts():
        result = report(view, trace=part)
        assert result["complete"], (part, result["warnings"])
        for row in result["rows"]:
            assert not NAMELESS.search(row[key]), (part, row)
            sums[row[key]] += row[amount] or 0
    return sums


def together(view, *traces):
    return json.loads(jitwick("report", *traces, "--view", view, "--format", "json").stdout)


@contextlib.contextmanager
def obeying(mono, program, events, *flags):
    with start(*record_command(events, mono, program("Obeys"), flags=flags)) as process:
        process.program_id = int(process.stdout.readline())

        def do(*lines):
            for line in lines:
                print(line, file=process.stdin, flush=True)
                assert process.stdout.readline()

        process.do = do
        yield process


@pytest.mark.parametrize("events", ["counts", "calls"])
def test_the_parts_have_each_call_once(system_mono, program, events):
    def own(counts):
        return {name: n for name, n in counts.items() if re.match(r"Counts:|Shop\.|.*Dyn", name)}

    record(events, system_mono, program("Counts"), trace="whole.jwk")
    done = record(events, system_mono, program("Counts"), flags=OFTEN)
    assert len(parts()) > 2 and f"in {len(parts())} parts" in done.stderr
    assert sorted(os.listdir()) == [*map(str, parts()), "whole.jwk"]
    sums = add_up("calls", "calls")
    assert own(sums) == own(calls(trace="whole.jwk")) and sums["Counts:OnThread ()"] == 360_000
    joined = together("calls", *parts())
    assert joined["complete"] and sums == {row["method"]: row["calls"] for row in joined["rows"]}


def test_every_kind_of_event_is_in_one_part(mono, program):
    events = "calls,samples,alloc-stacks,exceptions,gc,jit,heap"
    flags = ["--rotate", "150ms", "--exact-stacks", "--snapshots", "ondemand", "--include", "Obeys"]
    with obeying(mono, program, events, *flags) as process:
        for _ in range(3):
            process.do("work 1000", "throw 10", "spin 60", "minor 2")
            jitwick("ctl", process.program_id, "heap")
            wait_for_cuts(1)
        process.communicate()
    assert add_up("calls", "calls")["Obeys:Work ()"] == 3000
    assert add_up("alloc", "count", "type")["Kept"] == 3000
    assert add_up("alloc-sites", "count", "type")["Kept"] == 3000
    assert add_up("exceptions", "count", "type")["System.FormatException"] == 30
    assert add_up("jit", "compiles")["Obeys:Obey (string[])"] == 1
    assert add_up("samples", "total")["Obeys:Obey (string[])"] > 0
    assert add_up("heap", "count", "type")["Kept"] == 1000 + 2000 + 3000
    [leak] = [row for row in together("leaks", *parts())["rows"] if row["type"] == "Kept"]
    assert leak["growth_count"] == 2000
    assert len(together("summary", *parts())["processes"]) == 1
    assert len([row for row in together("threads", *parts())["rows"] if row["calls"]]) == 1
    collections = sorted(row["collection"] for row in together("gc", *parts())["rows"])
    assert len(collections) >= 9
    assert collections == list(range(collections[0], collections[0] + len(collections)))

    # Main is open all through the parts in the middle, and is no call there.
    for part in parts()[-3:-1]:
        main = rows("calls", "--raw-times", trace=part)["Obeys:Main ()"]
        assert (main["calls"], main["total_ns"]) == (
            0,
            report("summary", trace=part)["duration_ns"],
        )


def test_a_pause_across_a_cut_is_drawn_to_where_it_ended(system_mono, program):
    """Back-to-back collections, so that some begin in one part and end in the next."""
    with obeying(system_mono, program, "gc", *OFTEN) as process:
        process.do("work 300000", "major 100")
        process.communicate()
    clipped = 0
    for part in parts():
        status = 0 if report("gc", trace=part)["rows"] else 1
        text = jitwick("export", part, "--to", "chrome", "-o", "-", status=status).stdout
        drawn = [event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"]
        for earlier, later in zip(drawn, drawn[1:]):
            assert earlier["ts"] + earlier["dur"] <= later["ts"]
        whole_ns = sum(row["pause_ns"] for row in report("gc", trace=part)["rows"])
        clipped += sum(round(event["dur"] * 1000) for event in drawn) < whole_ns
    assert clipped


def test_threads_and_processes_come_and_go(system_mono, program):
    script = '"$0" "$1" 200 & "$0" "$1" 200; wait; "$0" "$1" 200'
    command = ["sh", "-c", script, system_mono, program("Churn")]
    record("calls", *command, flags=[*OFTEN, "--include", "Churn"])
    assert len(parts()) > 2 and add_up("calls", "calls")["Churn:Work ()"] == 1800


def test_the_parts_of_a_jvm_add_up(modern_java, classes):
    events = "counts,samples,alloc-stacks,gc"
    command = record_command(events, modern_java, "-cp", classes, flags=["--rotate", "200ms"])
    with server(*command) as process:
        for _ in range(3):
            process.do("always 100000", "spin 100", "leak 5", "collect 1")
            wait_for_cuts(1)
        process.finish()
    sums = add_up("calls", "calls")
    assert (sums["Server.always()"], sums["Server.spin(long)"]) == (300_000, 300)
    assert add_up("samples", "total")["Server.spin(long)"] > 0
    assert add_up("alloc-sites", "bytes")["Server.leak()"] > 0
    assert len({row["collection"] for row in together("gc", *parts())["rows"]}) >= 3


def test_attach_rotates_and_leaves_the_jvm_running(system_java, classes):
    with server(system_java, "-cp", classes) as process:
        flags = ["-e", "counts,samples", "-o", "t.jwk", "--rotate", "100ms"]
        with start(JITWICK, "attach", process.pid, *flags) as tool:
            assert "recording process" in tool.stderr.readline()
            # Longer than the agent takes to detach from a recorder that it thinks is gone.
            for _ in range(4):
                process.do("always 1234", "spin 30")
                wait_for_cuts(4)
            tool.send_signal(signal.SIGINT)
            assert tool.wait() == 0
        assert "jitwick:" not in process.finish()
    assert add_up("calls", "calls")["Server.always()"] == 4 * 1234
    assert sorted(os.listdir()) == [*map(str, parts())]


def test_only_the_newest_are_kept_and_a_new_run_numbers_on(system_mono, program):
    strangers = [Path("t-notes.jwk.txt"), Path("other-20200101T000000Z-000001.jwk")]
    for stranger in strangers:
        stranger.write_text("mine")
    newest = 0
    for _ in range(2):
        with obeying(system_mono, program, "jit", "--rotate", "20ms", "--keep", "3") as process:
            wait_for_cuts(6)
            process.communicate()
        numbers = [number(part) for part in parts()]
        assert numbers[0] > newest and numbers == list(range(numbers[0], numbers[0] + 3))
        newest = numbers[-1]
    assert all(stranger.exists() for stranger in strangers)


def test_memory_and_disk_stay_bounded(system_mono, program):
    def usage():
        status = Path(f"/proc/{process.pid}/status").read_text()
        spools = sum(spool.stat().st_blocks * 512 for spool in Path("t.jwk.d").glob("*.spool"))
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) * 1024, spools

    flags = ["--rotate", "20ms", "--keep", "2"]
    with obeying(system_mono, program, "calls,exceptions", *flags) as process:
        marks = []
        for _ in range(40):
            process.do("spin 20", "throw 200")
            wait_for_cuts(1)
            marks.append(usage())
            assert len(parts()) <= 3
        for early, late in zip(marks[9], marks[-1]):
            assert late < early + 4_000_000

        # What piles up while the recorder stands still is given back.
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: process.do("spin 200") or usage()[1] > 40_000_000)
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: usage()[1] < 25_000_000)


def test_a_killed_recorder_loses_nothing(system_mono, program):
    with obeying(system_mono, program, "counts", "--rotate", "50ms") as process:
        process.do("work 500")
        wait_for_cuts(2)
        process.do("work 70")
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    whole = {row["method"]: row for row in together("calls", *parts(), "t.jwk")["rows"]}
    assert whole["Obeys:Work ()"]["calls"] == 570

    with obeying(system_mono, program, "counts", "--rotate", "1h") as process:
        process.do("work 3")
        assert "unfinished" in process.communicate()[1]
    [unfinished] = Path().glob("t-*.unfinished")
    whole = {row["method"]: row for row in together("calls", *parts(), unfinished)["rows"]}
    assert whole["Obeys:Work ()"]["calls"] == 573


def test_a_series_goes_on_after_a_full_disk(system_mono, program):
    script = """mount -t tmpfs -o size=8m none small; cd small
        (echo work 5; until [ "$(wc -l <../answers)" = 2 ]; do sleep 0.02; done
         cat /dev/zero >filler 2>/dev/null; until grep -q "No space" ../errors; do sleep 0.02; done
         rm filler; echo work 6) | "$@" >>../answers 2>>../errors
        cp t-*.jwk .."""
    Path("small").mkdir()
    Path("answers").touch()
    command = record_command("counts", system_mono, program("Obeys"), flags=OFTEN)
    Path("errors").touch()
    run(*isolated("-m"), "sh", "-c", script, "sh", *command)
    assert Path("errors").read_text().count("No space left") == 1
    assert add_up("calls", "calls")["Obeys:Work ()"] == 11


def test_each_part_exports_and_is_named_by_its_time(system_mono, program):
    with obeying(system_mono, program, "samples", "--rotate", "100ms") as process:
        wait_for_cuts(1)
        began = time.time()
        process.do("spin 400")
        process.communicate()
    total = 0
    for part in parts():
        status = 0 if report("samples", trace=part)["rows"] else 1
        text = jitwick("export", part, "--to", "folded", "-o", "-", status=status).stdout
        total += sum(int(line.rsplit(" ", 1)[1]) for line in text.splitlines())
    assert total == sum(add_up("samples", "self").values()) > 0
    stamp = time.strftime("t-%Y%m%dT%H%M%SZ", time.gmtime(began))
    assert parts()[0].name[: len(stamp)] <= stamp <= parts()[-1].name


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--keep 3", "needs --rotate"),
        ("--rotate 1ms", "10ms or more"),
        ("--rotate soon", "--rotate"),
        ("--rotate 1s --keep 0", "--keep"),
    ],
)
def test_wrong_usage(flags, message):
    assert message in record("jit", "true", flags=flags.split(), status=2).stderr
    assert not os.listdir()
