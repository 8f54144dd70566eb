"""Times of calls and compiles. Sleeps give lower bounds, and the upper bounds are relations that
hold however slow the machine is."""

import os
import struct
from collections import defaultdict
from pathlib import Path

import pytest
from support import MS, calls, chunks, jitwick, paths, record, report, rows, said


@pytest.mark.parametrize("flags", [[], ["--exact-times"]])
def test_call_times(mono, program, flags):
    recursion_ns = int(record("calls", mono, program("Phases"), flags=flags).stdout)
    total = {name.split()[0]: row["total_ns"] for name, row in rows("calls").items()}
    sleeps = {"Early": 200, "Middle": 400, "Late": 100, "Recurse": 100, "AfterBurst": 80}
    for name, ms in sleeps.items():
        assert total[f"Phases:{name}"] > (ms - 2) * MS
    assert total["Phases:Recurse"] <= recursion_ns * 1.001
    assert (
        sum(total[f"Phases:{name}"] for name in sleeps)
        <= total["Phases:Main"] - total["Phases:Burst"]
    )
    assert total["Phases:Main"] <= report("summary")["duration_ns"]
    assert rows("calls")["Phases:Early ()"]["self_ns"] < total["Phases:Early"] / 2
    assert calls()["Phases:Tiny ()"] == 3_000_000
    assert not (flags and said(report("calls"), "were sampled"))


@pytest.mark.parametrize("calls_a_frame, frames", [(8000, 600), (40000, 400), (1500000, 30)])
def test_work_is_not_confused_with_the_waits_between(system_mono, program, calls_a_frame, frames):
    worked_ns = int(record("calls", system_mono, program("Frames"), calls_a_frame, frames).stdout)
    found = rows("calls", "--raw-times")
    assert found["Frames:Work (int)"]["total_ns"] == pytest.approx(worked_ns, rel=0.1)


def test_a_preempted_thread_is_not_taken_for_a_slow_one(system_mono, program):
    one_processor = ["taskset", "-c", min(os.sched_getaffinity(0))]
    record("calls", *one_processor, system_mono, program("Crowd"))
    data, by_thread = Path("t.jwk").read_bytes(), defaultdict(list)
    for chunk in chunks():
        if chunk.kind == 3:
            sequence, time_unit = struct.unpack_from("<44xI8xI", data, chunk.offset)
            by_thread[chunk.thread].append((sequence, time_unit == 0))
    busy = [[is_ticked for _, is_ticked in sorted(c)] for c in by_thread.values() if len(c) > 20]
    assert len(busy) == 8
    assert sum(map(sum, busy)) > 0.5 * sum(map(len, busy))
    assert not any(are_ticked[-1] for are_ticked in busy)


def test_the_profilers_cost_is_taken_out(system_mono, program):
    record("calls", system_mono, program("Phases"), flags=["--exact-times"])
    own = rows("calls")["Phases:Burst ()"]["total_ns"]
    raw = rows("calls", "--raw-times")["Phases:Burst ()"]["total_ns"]
    assert own < raw - 6_000_000
    assert said(report("calls"), "leave out the profiler's own cost")
    assert said(report("calls", "--raw-times"), "include the profiler's own cost")


def test_time_ranges_partition_a_run(system_mono, program):
    record("jit,calls", system_mono, program("Phases"))
    cut = report("summary")["duration_ns"] // 2
    before, after, whole = calls("--to", f"{cut}ns"), calls("--from", f"{cut}ns"), calls()
    assert {name: before.get(name, 0) + after.get(name, 0) for name in whole} == whole
    assert before["Phases:Early ()"] == 1 and "Phases:Early ()" not in after
    assert after["Phases:Main ()"] == 0 and after["Phases:AfterBurst ()"] == 1
    assert "Phases:AfterBurst ()" not in rows("jit", "--to", f"{cut}ns")
    assert "Phases:AfterBurst ()" in rows("jit", "--from", f"{cut}ns")


def test_callers(system_mono, program):
    record("calls", system_mono, program("Phases"))
    chains = paths("-m", "Phases:Nap", view="callers")
    assert chains["Nap"]["calls"] == 14
    assert chains["Nap/Recurse"]["calls"] == 10
    assert chains["Nap/Middle/Main"]["total_ns"] > 398 * MS
    assert max(row["depth"] for row in report("callers")["rows"]) == 1


def test_counts_have_no_time_range(system_mono, program):
    record("counts", system_mono, program("Compiles"))
    refusal = jitwick("report", "t.jwk", "--view", "calls", "--from", "1ms", status=1)
    assert "counts, which have no times" in refusal.stderr


def test_nested_compiles(mono, program):
    record("jit", mono, program("Compiles"))
    jit = rows("jit")
    outer, inner = jit["Compiles:Outer ()"], jit["Table:Inner ()"]
    assert outer["compiles"] == inner["compiles"] == 1 and outer["code_bytes"] > 0
    assert outer["total_ns"] - outer["self_ns"] >= inner["total_ns"] > 0
    assert "Compiles:NeverCalled ()" not in jit
    assert rows("jit", "--thread", "other", "-m", "^Compiles").keys() == {"Compiles:Elsewhere ()"}
    assert "Compiles:Elsewhere ()" not in rows("jit", "--thread", "Main")


def test_precompiled_methods_are_told_apart(system_mono, program):
    record("jit", system_mono, program("Compiles"))
    loaded = rows("jit")["System.Threading.Thread:Sleep (int)"]
    assert (loaded["compiles"], loaded["precompiled_loads"], loaded["total_ns"]) == (0, 1, 0)
    record("jit", system_mono, "-O=-aot", program("Compiles"))
    assert sum(row["precompiled_loads"] for row in report("jit")["rows"]) == 0


def test_compiles_agree_with_monos_own_count(mono, program):
    stats = record("jit", mono, "--stats", "-O=-aot", program("Tails")).stdout
    line = next(line for line in stats.splitlines() if line.startswith("Compiled methods"))
    assert sum(row["compiles"] for row in report("jit")["rows"]) == int(line.split(":")[1])


def test_a_failed_compile(mono, program):
    record("jit", mono, program("Tails"))
    failed = [row["method"] for row in report("jit")["rows"] if row["failures"]]
    assert failed == ["Tails:Invalid ()"]
    assert any("Tails:Invalid" in finding for finding in report("summary")["findings"])
