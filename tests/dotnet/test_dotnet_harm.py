"""What a .NET program does that could make a profiler kill it, or misread it."""

from pathlib import Path

import pytest
from dotnet_support import finish, hiding_the_agent, home, obeying, version_of
from support import JITWICK, jitwick, record, report, rows, said, start


@pytest.fixture
def faults(any_dotnet, dotnet_program):
    return [any_dotnet, dotnet_program("Faults")]


def test_samples_among_null_references(faults):
    record("samples", *faults, "many", flags=["--rate", "4000"])
    sampled = rows("samples")
    assert sampled["Faults:Fault ()"]["total"] > 0 and sampled["Faults:Spin (int)"]["total"] > 0


def test_null_references_under_attach_leave_no_signal_blocked(dotnet, dotnet_program):
    with obeying(dotnet, dotnet_program("Faults")) as (process, pid, do):
        with start(JITWICK, "attach", pid, "-o", "t.jwk", "--rate", "4000") as attach:
            attach.stderr.readline()
            do("many")
            attach.terminate()
            finish(attach)
        do("ten")
        assert "SigBlk:\t0000000000000000" in Path(f"/proc/{pid}/status").read_text()
        finish(process)
    assert "Faults:Spin (int)" in rows("samples")


def test_a_null_reference_is_charged_to_the_method_that_faulted(faults):
    record("exceptions", *faults, "ten")
    found = {method: row["count"] for method, row in rows("exceptions").items()}
    assert sum(found.values()) == 30
    assert found["Faults:Load (Square)"] == found["Faults:Call (IShape)"] == 10
    assert version_of(faults) == 6 or found["Faults:Store (Square)"] == 10


def test_multicore_jit_stays_on_or_the_report_says_why_not(faults):
    env = {"DOTNET_MultiCoreJitMinNumCpus": "1"}
    for events, is_on in ("jit,gc", False), ("samples,gc", True):
        record(events, *faults, "multicore", env=env)
        assert Path("own.profile").exists() == is_on
        is_said = said(report("summary"), "asked for multicore JIT")
        assert version_of(faults) == 6 or is_said != is_on
    record("jit", *faults, env=env)
    assert not said(report("summary"), "multicore")


def test_a_snapshot_after_an_unload(faults):
    with obeying(*faults) as (process, pid, do):
        do("unload")
        jitwick("ctl", pid, "heap")
        finish(process)
    assert report("heap", trace=f"heap-{pid}.jwk")["complete"]


def test_eventpipe_takes_no_snapshot_after_an_unload(dotnet, dotnet_program):
    with obeying(*hiding_the_agent(dotnet, dotnet_program("Faults"))) as (process, pid, do):
        do("unload")
        assert "has collectible assemblies" in jitwick("ctl", pid, "heap", status=1).stderr
        attach = jitwick("attach", pid, "-o", "t.jwk", "-e", "heap", "--duration", "10ms")
        assert "has collectible assemblies" in attach.stderr
        finish(process)
    assert not list(Path().glob("heap-*"))


def test_attaching_while_contexts_come_and_go(socket_folder, dotnet_program):
    with obeying(home(9) / "dotnet", dotnet_program("Faults")) as (process, pid, do):
        do("churn")
        for _ in range(20):
            jitwick("attach", pid, "-o", "t.jwk", "-e", "counts", "--duration", "1ms")
        finish(process)


def test_eventpipe_lists_no_code_while_contexts_come_and_go(faults):
    with obeying(*hiding_the_agent(*faults)) as (process, pid, do):
        attach = ["attach", pid, "-o", "t.jwk", "--duration", "1ms"]
        assert "collectible" not in jitwick(*attach).stderr
        do("churn")
        said_by_all = "".join(jitwick(*attach).stderr for _ in range(8))
        assert "so a list of its methods by EventPipe could crash it" in said_by_all
        finish(process)


def test_eventpipe_lists_no_code_of_a_process_that_could_unload(dotnet, dotnet_program):
    with obeying(*hiding_the_agent(dotnet, dotnet_program("Faults"))) as (process, pid, do):
        do("unload")
        attach = jitwick("attach", pid, "-o", "t.jwk", "--duration", "1ms")
        assert "so a list of its methods by EventPipe could crash it" in attach.stderr
        finish(process)


def test_a_method_that_is_given_probes_on_attach_counts_as_compiled(dotnet, dotnet_program):
    with obeying(dotnet, dotnet_program("Faults")) as (process, pid, do):
        do("ten")
        with start(JITWICK, "attach", pid, "-o", "t.jwk", "-e", "jit,counts") as attach:
            attach.stderr.readline()
            do("ten")
            attach.terminate()
            finish(attach)
        finish(process)
    row = rows("jit")["Faults:Load (Square)"]
    assert row["compiles"] == 1 and row["code_bytes"] > 0
