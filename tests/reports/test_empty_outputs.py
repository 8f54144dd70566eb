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


@pytest.fixture
def plain_log(system_mono):
    """The stock profiler's defaults, on a program that throws once."""
    source = "class A { static void Main() { try { int.Parse(null); } catch {} } }"
    Path("a.cs").write_text(source)
    run("mcs", "a.cs")
    run(*offline(system_mono, "--profile=log:output=output.mlpd", "a.exe"))
    return "output.mlpd"


def test_a_failure_warns_only_of_what_may_explain_it(plain_log):
    assert "type of an exception" in jitwick("report", plain_log).stderr
    Path("cut.mlpd").write_bytes(Path(plain_log).read_bytes()[:-10])
    for command, *flags in (
        ["report", "--view", "heap"],
        ["report", "--thread", "nobody"],
        ["view", "--thread", "nobody", "-o", "out"],
        ["export", "--view", "samples", "--to", "folded", "-o", "out"],
    ):
        assert "warning" not in jitwick(command, plain_log, *flags, status=1).stderr
        assert "warning: cut.mlpd" in jitwick(command, "cut.mlpd", *flags, status=1).stderr


def test_a_few_exceptions_are_the_default_only_if_there_is_nothing_else(
    plain_log, system_mono, program
):
    def default_view(trace):
        return jitwick("export", trace, "--to", "pprof", "-o", "out").stderr.split("wrote the ")[1]

    assert 0 < sum(row["count"] for row in report("exceptions", trace=plain_log)["rows"]) < 10
    assert default_view(plain_log).startswith("jit view")
    record("exceptions", system_mono, "a.exe")
    assert default_view("t.jwk").startswith("exceptions view")
    record("exceptions,jit", system_mono, program("Allocs"), "20")
    assert default_view("t.jwk").startswith("exceptions view")
