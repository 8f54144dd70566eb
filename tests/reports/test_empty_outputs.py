"""An export or a page has something in it, or is an error that leaves no file."""

import os
from pathlib import Path

import pytest
from support import SAMPLES, jitwick, offline, record, report, run
from view_support import HEADLESS


def refusal(*arguments):
    before = os.listdir()
    stderr = jitwick(*arguments, "-o", "out", status=1, env=HEADLESS).stderr
    assert os.listdir() == before
    return stderr


def test_the_default_view_is_the_first_with_data(system_mono, program):
    run(*offline(system_mono, "--profile=log", program("Compiles")))
    assert report("exceptions", trace="output.mlpd")["rows"] == []
    result = jitwick("export", "output.mlpd", "--to", "folded", "-o", "stacks")
    assert "wrote the jit view" in result.stderr
    weights = [int(line.rsplit(" ", 1)[1]) for line in Path("stacks").read_text().splitlines()]
    assert sum(weights) == sum(r["compiles"] for r in report("jit", trace="output.mlpd")["rows"])
    command = ["export", "output.mlpd", "--to"]
    assert "leave --view out" in refusal(*command, "pprof", "--view", "exceptions")
    assert "timeline has no events" in refusal(*command, "chrome")


@pytest.mark.parametrize("format", ["pprof", "speedscope", "folded", "chrome", None])
def test_a_part_of_the_run_with_nothing_in_it(format):
    command = ["export", "--to", format] if format else ["view"]
    log = SAMPLES / "methods-txt" / "nested.txt"
    assert "the part of the run that was chosen" in refusal(*command, log, "--from", "60s")


def test_a_run_in_which_nothing_was_recorded(system_mono, program):
    record("counts", system_mono, program("Compiles"), flags=["--include", "NoSuch"])
    for format in "pprof speedscope folded counts-json baseline-prof aotprofile".split():
        assert "t.jwk: " in refusal("export", "t.jwk", "--to", format)
    assert "no view has data" in refusal("view", "t.jwk")
    assert "no view has data" in refusal("view", "--diff", "t.jwk", "t.jwk")
