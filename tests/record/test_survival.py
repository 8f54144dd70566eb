"""The data survives the program, the recorder and the disk, and the program survives the agent."""

import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest
from support import (
    OLD_TRACE,
    BY_HAND,
    JITWICK,
    calls,
    isolated,
    record_command,
    report,
    run,
    said,
    start,
    wait_until,
)

WORK = "Dies:Work ()"
both_events = pytest.mark.parametrize("events", ["counts", "calls"])
both_ways = pytest.mark.parametrize("way", ["record", "by hand"])


def profiled(way, events, mono, *arguments, trace="t.jwk"):
    if way == "record":
        return record_command(events, mono, *arguments, trace=trace)
    variable = "LD_LIBRARY_PATH=" + BY_HAND["LD_LIBRARY_PATH"]
    return ["env", variable, mono, f"--profile=jitwick:{events},o={trace}", *arguments]


@both_events
@both_ways
@pytest.mark.parametrize("death", ["throw", "term", "failfast", "kill"])
def test_a_dying_program_loses_nothing(mono, program, events, way, death):
    alone = run(mono, program("Dies"), death, "1", status=None)
    run(*profiled(way, events, mono, program("Dies"), death, "654321"), status=alone.returncode)
    result = report("calls")
    assert calls()[WORK] == 2 * 654321
    assert not result["complete"] and said(result, "everything up to then is recorded")


@both_events
@both_ways
@pytest.mark.parametrize("ending, status", [("exit", 7), ("fork", 3)])
def test_an_orderly_end_is_complete(mono, program, events, way, ending, status):
    run(*profiled(way, events, mono, program("Dies"), ending, "300000"), status=status)
    assert calls()[WORK] == 600000 and report("calls")["complete"]


@both_events
@both_ways
def test_a_thread_that_is_busy_at_exit_damages_nothing(mono, program, events, way):
    run(*profiled(way, events, mono, program("Dies"), "busy", "10"), status=3)
    assert report("calls")["warnings"] == []


@both_events
@pytest.mark.parametrize("program_lives", [False, True])
def test_a_killed_recorder_loses_nothing(mono, program, events, program_lives):
    with start(*record_command(events, mono, program("Dies"), "wait", "9000000")) as recorder:
        pid = int(recorder.stdout.readline().split()[1])
        recorder.kill()
        recorder.wait()
        if program_lives:
            print(file=recorder.stdin, flush=True)
        else:
            os.kill(pid, signal.SIGKILL)
        recorder.stdout.read()
    assert calls()[WORK] == (27 if program_lives else 18) * 1_000_000
    assert report("calls")["complete"] == program_lives

    shutil.copy("t.jwk", "alone.jwk")
    assert said(report("summary", trace="alone.jwk"), "its recorder did not finish")


def test_a_stopped_recorder_does_not_hold_the_program_up(system_mono, program):
    command = record_command("calls", system_mono, program("Dies"), "wait", "15000000")
    with start(*command) as recorder:
        pid = int(recorder.stdout.readline().split()[1])
        recorder.send_signal(signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        wait_until(lambda: Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z")
        recorder.send_signal(signal.SIGCONT)
        assert recorder.wait() == 3
    assert calls()[WORK] == 45_000_000 and report("calls")["complete"]


def test_chunks_in_both_the_trace_and_a_spool_count_once(system_mono, program):
    with start(
        *record_command("calls", system_mono, program("Dies"), "wait", "500000")
    ) as recorder:
        pid = int(recorder.stdout.readline().split()[1])
        shutil.copytree("t.jwk.d", "kept")
        os.kill(pid, signal.SIGKILL)
        recorder.wait()
    os.rename("kept", "t.jwk.d")
    assert calls()[WORK] == 1_000_000


@both_events
@both_ways
def test_a_trace_can_be_read_while_it_is_written(system_mono, program, events, way):
    with start(*profiled(way, events, system_mono, program("Dies"), "wait", "700000")) as process:
        process.stdout.readline()
        assert calls()[WORK] == 1_400_000
        assert [w.split(" ", 2)[2][:16] for w in report("calls")["warnings"]] == [
            "is still running"
        ]


@both_ways
@pytest.mark.parametrize("size", ["16k", "400k", "2m"])
def test_a_full_disk(mono, program, way, size):
    os.mkdir("disk")
    script = f'mount -t tmpfs -o size={size} none disk && "$@"; s=$?; cp -r disk/. .; exit $s'
    command = profiled(way, "calls", mono, program("Dies"), "return", "9000000", trace="disk/t.jwk")
    result = run(*isolated("-m"), "sh", "-c", script, "sh", *command, status=3)
    assert result.stdout.startswith("ready") and "No space left on device" in result.stderr
    summary = report("summary")
    assert not summary["complete"] and said(summary, "No space left on device")
    assert size != "2m" or 0 < calls()[WORK] < 18_000_000


@pytest.mark.parametrize("size", ["16k", "400k"])
def test_a_full_disk_does_not_cost_the_old_trace(system_mono, program, size):
    os.mkdir("disk")
    Path("old").write_bytes(OLD_TRACE[:1000])
    script = f"""mount -t tmpfs -o size={size} none disk && cp old disk/t.jwk && "$@"
        cmp old disk/t.jwk.d/replaced"""
    dies = [system_mono, program("Dies"), "return", "9000000"]
    command = profiled("record", "calls", *dies, trace="disk/t.jwk")
    result = run(*isolated("-m"), "sh", "-c", script, "sh", *command)
    assert re.search(r"is kept as \S*/disk/t.jwk.d/replaced\n", result.stderr)


@both_ways
def test_a_limit_on_file_size(system_mono, program, way):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    command = profiled(way, "calls", system_mono, program("Dies"), "return", "9000000")
    assert "File too large" in run(*command, preexec_fn=limit, status=3).stderr
    assert said(report("calls"), "File too large") and calls()[WORK] > 0


@both_ways
@pytest.mark.parametrize(
    "trace, cause",
    [("/dev/null/t.jwk", "Not a directory"), (".", "Is a directory"), ("/dev/full", "regular")],
)
def test_an_unwritable_path(system_mono, program, way, trace, cause):
    command = profiled(way, "calls", system_mono, program("Dies"), "return", "1", trace=trace)
    result = run(*command, status=3)
    assert result.stdout.startswith("ready")
    assert cause in result.stderr and "runs without being recorded" in result.stderr


def test_a_program_that_closes_our_descriptor_keeps_its_own_files(system_mono, program):
    run(*profiled("by hand", "calls", system_mono, program("Dies"), "close", "900000"), status=3)
    assert Path("own.txt").read_text() == "the program's own"
    assert said(report("calls"), "closed the trace's file descriptor")


def test_a_closed_stdout_does_not_send_output_into_the_trace(system_mono, program):
    command = profiled("by hand", "calls", system_mono, program("Dies"), "return", "10")
    run("sh", "-c", '"$@" >&-', "sh", *command, status=None)
    assert b"ready " not in Path("t.jwk").read_bytes() and calls()[WORK] == 20


def test_a_report_into_a_closed_pipe_ends_quietly(system_mono, program):
    run(*profiled("record", "calls", system_mono, program("Counts")))
    script = '"$0" report t.jwk --view tree --format tsv | head -n 1'
    assert run("sh", "-c", script, JITWICK).stderr == ""
