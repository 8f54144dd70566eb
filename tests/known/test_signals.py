"""A program that resets or takes the sampling signal lives, and is sampled if that can be."""

import pytest
from support import BUILD, record, report, said

RESET_ALL, IGNORE_ALL, TAKE_ONE, TAKE_BOTH = range(4)
CLOCKS = {"cpu": [], "tick": ["--tick-timer"], "wall": ["--wall-clock"]}


def play(runtime, trick, clock="cpu"):
    env = {"LD_LIBRARY_PATH": str(BUILD / "tests")}
    record("samples", *runtime.command("Signals"), trick, flags=CLOCKS[clock], env=env)
    return report("samples")


def sampled_afterwards(result):
    return any(row["method"].startswith("work_afterwards") for row in result["rows"])


@pytest.mark.parametrize(
    "trick, clock",
    [(RESET_ALL, "cpu"), (RESET_ALL, "wall"), (IGNORE_ALL, "tick"), (TAKE_ONE, "cpu")],
    ids=["reset", "reset-wall", "ignored-tick", "taken"],
)
def test_sampling_goes_on(runtime, trick, clock):
    result = play(runtime, trick, clock)
    assert sampled_afterwards(result) and said(result, "reset or took the sampling signal")
    assert not said(result, "was not sampled")


def test_a_program_that_takes_both_signals_has_them_to_itself(runtime):
    result = play(runtime, TAKE_BOTH)
    assert not sampled_afterwards(result) and not result["complete"]
    assert said(result, "was not sampled while it had its own handlers")
