"""Counts are exact, whether calls are timed or only counted."""

import os
import re

import pytest
from support import by_hand, calls, offline, paths, record, report, run, said

both_ways = pytest.mark.parametrize("events", ["counts", "calls"])

KNOWN = {
    "Counts:Main ()": 1,
    "Shop.Cart:Add (int,string)": 1000,
    "Shop.Cart:get_Total ()": 1000,
    "Shop.Cart/Line:Touch ()": 30,
    "Shop.Box`1<int>:Pass (int)": 10,
    "Shop.Box`1<T_REF>:Pass (T_REF)": 20,
    "Counts:Fib (int)": 21891,
    "Counts:Descend (int)": 20000,
    "Counts:Throw (int)": 250,
    "Counts:InFinally ()": 200,
    "Counts:AfterCatch ()": 50,
    "Counts:OnThread ()": 360000,
    "System.Version:Clone ()": 77,
    "(wrapper managed-to-native) Counts:close (int)": 9,
    **{f"(wrapper dynamic-method) object:Dynamic{n} ()": n for n in range(1, 21)},
}


def known_part(counts):
    return {name: counts.get(name) for name in KNOWN}


@both_ways
def test_known_counts(mono, program, events):
    assert record(events, mono, program("Counts")).stdout == "errno 9\n"
    assert known_part(calls()) == KNOWN
    result = report("calls")
    assert result["complete"] and result["warnings"] == []
    assert said(result, "intrinsics") and said(result, "T_REF")
    assert all((row["self_ns"] is None) == (events == "counts") for row in result["rows"])


@both_ways
def test_known_counts_by_hand(mono, program, events):
    by_hand(mono, f"jitwick:{events},o=t.jwk", program("Counts"))
    assert known_part(calls()) == KNOWN


@pytest.mark.parametrize("suspend", ["preemptive", "hybrid", "coop"])
def test_every_kind_of_suspension(mono, program, suspend):
    record("jit,calls", mono, program("Counts"), env={"MONO_THREADS_SUSPEND": suspend})
    assert known_part(calls()) == KNOWN


def test_exceptions_unwind_the_right_frames(mono, program):
    record("calls", mono, program("Counts"))
    tree = paths("--thread", "Main", "--depth", "8")
    assert tree["Main/Catch/AfterCatch"]["calls"] == 50
    assert tree["Main/Catch/Throw/Throw/InFinally"]["calls"] == 50
    assert tree["Main/Threads"]["calls"] == 1


def test_depth_has_no_limit(mono, program):
    record("calls", mono, program("Counts"))
    descents = [row for row in report("tree")["rows"] if "Descend" in row["method"]]
    assert [row["depth"] for row in descents] == list(range(1, 20001))


@both_ways
@pytest.mark.parametrize("optimise", [[], ["-O=all"]])
def test_tail_calls(mono, program, events, optimise):
    record(events, mono, *optimise, program("Tails"))
    counts = calls("-m", "^Tails:(P|A|J|L)")
    assert counts == {
        "Tails:Ping (int)": 100001,
        "Tails:Pong (int)": 100000,
        "Tails:Again (int)": 5001,
        "Tails:Jump ()": 1,
        "Tails:Landing ()": 1,
        "Tails:Last ()": 1,
    }
    if events == "calls":
        tree = paths()
        assert tree["Main/Ping"]["calls"] == 100001
        assert {"Main/Landing", "Main/Last"} <= tree.keys()


@both_ways
def test_domain_unloads(mono, program, events):
    record(events, mono, program("Domains"))
    expected = {f"Plugin{n}:Work ()": 100 * n for n in range(1, 13)}
    assert calls("-m", r"^Plugin\d|Visitor:Shared") == {**expected, "Visitor:Shared ()": 7800}


@both_ways
def test_dead_threads_give_their_space_back(mono, program, events):
    by_hand(mono, f"jitwick:{events},o=t.jwk", program("Churn"), "2000")
    assert calls()["Churn:Work ()"] == 6000
    assert os.path.getsize("t.jwk") < 2000 * 3000


def test_counts_agree_with_the_stock_profiler(mono, program):
    """On what the stock profiler gets right: shallow calls, with everything compiled."""
    stock = "--profile=log:nodefaults,calls,output=stock.mlpd"
    run(*offline(mono, "-O=-aot", stock, program("Dies"), "return", "1234"), status=3)
    summary = run("mprof-report", "--reports=call", "--verbose", "stock.mlpd").stdout
    theirs = {
        name: int(count)
        for count, name in re.findall(r"^ +\d+ +\d+ +(\d+) (\S.*)$", summary, re.MULTILINE)
        if re.match(r"Dies|System\.(Number|Text\.)", name)
    }
    record("counts", mono, program("Dies"), "return", "1234", status=3)
    ours = calls()
    assert len(theirs) > 20
    assert {name: ours.get(name) for name in theirs} == theirs


@both_ways
def test_include_and_exclude(mono, program, events):
    flags = ["--include", "Shop", "--exclude", "Shop.Billing", "--exclude", "Cart:get_Total"]
    record(events, mono, program("Counts"), flags=[*flags, "--include", "Counts:Fib"])
    expected = {name: count for name, count in KNOWN.items() if re.match("Shop|Counts:Fib", name)}
    del expected["Shop.Cart:get_Total ()"]
    assert calls() == {**expected, "Shop.Cart:.ctor ()": 1}
    result = report("calls")
    assert result["warnings"] == [] and said(result, "exclude Shop.Billing")


def test_excluded_methods_are_inlined_as_usual(mono, program):
    getter = "Shop.Cart:get_Total ()"
    for flags, is_compiled in [[], True], [["--exclude", "A:Counts"], False]:
        record("jit,counts", mono, program("Counts"), flags=flags)
        assert any(row["method"] == getter for row in report("jit")["rows"]) == is_compiled


def test_a_pattern_that_matches_nothing_is_reported(system_mono, program):
    record("counts", system_mono, program("Counts"), flags=["--include", "Shopp"])
    assert report("calls")["warnings"] == ["the pattern 'Shopp' matched no method that ran"]


def test_precompiled_code_is_said_to_be_uncounted(system_mono, program):
    record("counts", system_mono, program("Counts"), flags=["--keep-precompiled"])
    assert "System.Version:Clone ()" not in calls()
    assert re.search(r"ran [\d,]+ methods from precompiled", report("calls")["warnings"][0])
