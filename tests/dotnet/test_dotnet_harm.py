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


ON_ONE_PROCESSOR_TOO = {"DOTNET_MultiCoreJitMinNumCpus": "1"}


@pytest.mark.parametrize("setting", ["TieredCompilation=1", "TieredCompilation=0", "ReadyToRun=0"])
def test_multicore_jit_stays_on_while_compiles_are_recorded(faults, setting):
    env = {**ON_ONE_PROCESSOR_TOO, **dict([f"DOTNET_{setting}".split("=")])}
    record("jit", *faults, "multicore", "ten", env=env)
    found = rows("jit")
    assert Path("own.profile").exists() and not said(report("summary"), "multicore")
    for method in "Faults:Do (string)", "Faults:Ahead ()", "Faults:Load (Square)":
        assert found[method]["compiles"] == 1 and found[method]["code_bytes"] > 0
    assert found["Faults:Load (Square)"]["tiers"] == "full"
    assert not any("ManifestBuilder" in method for method in found)


def test_code_that_multicore_jit_compiles_ahead_is_used(faults):
    for mode in "multicore", "multicore-again":
        record("jit", *faults, mode, env={**ON_ONE_PROCESSOR_TOO, "DOTNET_TieredCompilation": "0"})
    assert rows("jit")["Faults:Ahead ()"]["compiles"] == 1
    assert "Faults:Ahead ()" not in rows("jit", "--thread", "Main")


def test_asking_for_multicore_jit_cannot_deadlock(dotnet, dotnet_program):
    assert record("jit", dotnet, dotnet_program("Listens")).stdout == "1\n"
    assert said(report("summary"), "asked for multicore JIT")
    assert rows("jit")["Listens:Last ()"]["compiles"] == 1


def test_the_report_says_that_probes_keep_multicore_jit_off(faults):
    record("counts", *faults, "multicore", env=ON_ONE_PROCESSOR_TOO)
    assert not Path("own.profile").exists() and said(report("summary"), "asked for multicore JIT")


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


def test_allocations_have_names_while_contexts_come_and_go(faults):
    with obeying(*faults) as (process, pid, do):
        do("churn")
        for _ in range(15):
            jitwick("attach", pid, "-o", "t.jwk", "-e", "alloc", "--duration", "1ms")
        with start(JITWICK, "attach", pid, "-o", "t.jwk", "-e", "alloc-stacks") as attach:
            assert "recording process" in attach.stderr.readline()
            do("allocate")
            attach.terminate()
            finish(attach)
        finish(process)
    assert "Faults:Allocate ()" in rows("alloc-sites")


def test_eventpipe_lists_no_code_while_contexts_come_and_go(dotnet, dotnet_program):
    with obeying(*hiding_the_agent(dotnet, dotnet_program("Faults"))) as (process, pid, do):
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
