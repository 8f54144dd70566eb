"""One program with known answers, on every runtime, for every row of the README's table of what
works where. A cell that says something must be true, and what an empty one stands for is refused.
"""

import re
import signal
from pathlib import Path

import pytest
from runtimes import TESTED, WHAT_WORKS, bare, rows_of, taking_orders
from support import (
    JITWICK,
    MS,
    jitwick,
    record,
    record_command,
    report,
    rows,
    run,
    said,
    start,
    wait_until,
)

CHECKS = {}


def checks(row, *refused):
    """`refused` are the arguments of `record` that must fail where the cell is empty."""

    def register(function):
        CHECKS[row] = function, refused
        return function

    return register


def answers(runtime, events, *orders):
    result = record(events, *runtime.command("Answers"), *orders)
    assert result.stdout == "done\n" * len(orders)
    assert report("summary")["complete"]


def assert_exact_counts():
    counts = {name: row["calls"] for name, row in rows_of("Answers", "calls").items()}
    assert (counts["Call"], counts["Branch"], counts["Leaf"]) == (6, 6000, 60000)


def assert_shares_of_spinning():
    found = rows_of("Answers", "samples")
    most, rest = found["Most"]["total"], found["Rest"]["total"]
    # Four standard deviations of so many draws.
    assert most / (most + rest) == pytest.approx(0.75, abs=4 * (0.75 * 0.25 / (most + rest)) ** 0.5)
    assert most + rest >= 25


@checks("Samples", "-e", "samples")
def samples(runtime, claim):
    assert claim == "yes"
    answers(runtime, "samples", "spin=120")
    assert_shares_of_spinning()
    name = report("summary")["processes"][0]["runtime"]
    assert re.search(rf" (1\.)?{re.escape(runtime.version)}\.", name + ".")


@checks("Call counts", "-e", "counts")
def counts(runtime, claim):
    assert claim == "yes"
    answers(runtime, "counts", "call=3")
    assert_exact_counts()


@checks("Timed calls", "-e", "calls")
def timed_calls(runtime, claim):
    assert claim == "yes"
    answers(runtime, "calls", "call=3", "nap=2")
    assert_exact_counts()
    found = rows_of("Answers", "calls")
    assert 98 * MS < found["Nap"]["total_ns"] <= found["Obey"]["total_ns"]
    assert found["Obey"]["total_ns"] <= report("summary")["duration_ns"]
    assert rows_of("Answers", "calls", "--thread", "other")["Leaf"]["calls"] == 30000
    callers = report("callers", "-m", "Leaf", "--depth", "2")["rows"]
    assert [bare(row["method"]) for row in callers] == ["Leaf", "Branch", "Call"]


@checks("Compiles", "-e", "jit")
def compiles(runtime, claim):
    answers(runtime, "jit", "spin=30")
    found = rows_of("Answers", "jit")
    assert found["Mix"]["compiles"] >= 1 and found["Mix"]["code_bytes"] > 0
    assert "Pack" not in found
    assert claim == ("yes" if found["Mix"]["self_ns"] else "without times")


@checks("Allocations", "-e", "alloc")
def allocations(runtime, claim):
    answers(runtime, "alloc", "pack=8")
    parcels = rows("alloc", key="type")["Parcel"]
    assert claim == ("sampled" if said(report("alloc"), "estimates") else "exact")
    expected = pytest.approx((8e6, 8e6 * 32), rel=0.1 if claim == "sampled" else 0)
    assert (parcels["count"], parcels["bytes"]) == expected


@checks("Collections", "-e", "gc")
def collections(runtime, claim):
    assert claim == "yes"
    answers(runtime, "gc", "collect=5")
    pauses = report("gc")["rows"]
    at_shutdown = runtime.column == "Mono"
    assert len({pause["collection"] for pause in pauses}) == 5 + at_shutdown
    assert all(pause["pause_ns"] > 0 for pause in pauses)


@checks("Exceptions", "-e", "exceptions")
def exceptions(runtime, claim):
    assert claim == "yes"
    answers(runtime, "exceptions", "fail=7")
    [row] = [row for row in report("exceptions")["rows"] if row["type"] == "Planned"]
    assert (bare(row["method"]), row["count"]) == ("Fail", 7)


@checks("Heap and leaks", "-e", "heap")
def leaks(runtime, claim):
    flags = ["--snapshots", "ondemand"]
    with taking_orders(
        *record_command("heap", *runtime.command("Answers"), flags=flags)
    ) as program:
        for _ in range(3):
            program.do("hoard=1000")
            jitwick("ctl", program.pid, "heap")
    [leak] = report("leaks", "-m", "^Kept$")["rows"]
    assert (leak["count"], leak["growth_count"]) == (3000, 2000)
    assert leak["path"][0] == "static Answers.hoard"
    assert claim == "yes" and leak["path"][1] in ("List<Kept>._items", "ArrayList.elementData")


@checks("`attach`")
def attach(runtime, claim):
    with taking_orders(*runtime.command("Answers")) as program:
        with start(JITWICK, "attach", program.pid, "-e", "samples", "-o", "t.jwk") as tool:
            line = tool.stderr.readline()
            if not claim:
                assert "cannot be attached to" in line and tool.wait() == 1
                return
            assert claim == "yes" and "recording process" in line
            program.do("spin=120")
            tool.send_signal(signal.SIGINT)
            assert tool.wait() == 0
        program.do("spin=1")
    assert_shares_of_spinning()


@checks("`--rotate`", "--rotate", "1s")
def rotate(runtime, claim):
    assert claim == "yes"
    flags = ["--rotate", "50ms", "--keep", "all"]
    command = record_command("counts", *runtime.command("Answers"), flags=flags)
    with taking_orders(*command) as program:
        for _ in range(3):
            program.do("call=1")
            due = len(list(Path().glob("t-*.jwk"))) + 1
            wait_until(lambda due=due: len(list(Path().glob("t-*.jwk"))) >= due)
    in_parts = [rows_of("Answers", "calls", trace=part) for part in Path().glob("t-*.jwk")]
    assert sum(part["Leaf"]["calls"] for part in in_parts if "Leaf" in part) == 60000


@checks("A faster start")
def warm(runtime, claim):
    command = runtime.packaged("Answers")
    result = jitwick("warm", "-o", "fast", "--", *command, "call=1", status=None)
    assert (result.returncode == 0) == ("`warm`" in claim), result.stderr
    if result.returncode == 0:
        assert run("fast/run", "call=1", "fail=1").stdout == "done\ndone\n"


@pytest.mark.parametrize("row", [row for row in WHAT_WORKS if row != "Tested on"])
def test_what_works_where(runtime, row):
    check, refused = CHECKS[row]
    if runtime.claim(row) or not refused:
        check(runtime, runtime.claim(row))
        return
    result = jitwick("record", *refused, "--", *runtime.command("Answers"), status=None)
    assert re.search("cannot be recorded|does not work|has no", result.stderr), result.stderr


def test_the_table_lists_the_versions_that_are_tested():
    for column, versions in TESTED.items():
        assert re.findall(r"\d[\d.]*", WHAT_WORKS["Tested on"][column]) == list(versions)
    assert CHECKS.keys() == WHAT_WORKS.keys() - {"Tested on"}
