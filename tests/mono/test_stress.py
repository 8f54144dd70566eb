"""Every event at once, on a program that does everything at once. STRESS_RUNS repeats it."""

import os

import pytest
from support import calls, record, report, rows

EVERYTHING = "jit,calls,samples,alloc,alloc-stacks,gc,freed,heap,exceptions"
WORKERS = 4 * 9


@pytest.mark.parametrize("run_number", range(int(os.environ.get("STRESS_RUNS", 1))))
@pytest.mark.parametrize("suspend", ["hybrid", "preemptive"])
@pytest.mark.parametrize("flags", [[], ["--wall-clock"]])
def test_everything_at_once(mono, program, suspend, flags, run_number):
    env = {
        "MONO_THREADS_SUSPEND": suspend,
        "MONO_GC_PARAMS": "major=marksweep-conc,nursery-size=1m",
    }
    assert record(EVERYTHING, mono, program("Stress"), flags=flags, env=env).stdout == "done\n"
    summary = report("summary")
    assert summary["complete"] and summary["warnings"] == []
    assert calls()["Stress:Make (Node,int)"] == 2000 * WORKERS
    assert rows("alloc", key="type")["Node"]["count"] == 2000 * WORKERS
    assert rows("exceptions", key="type")["System.TimeoutException"]["count"] == 20 * WORKERS
