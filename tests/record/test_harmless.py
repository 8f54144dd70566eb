"""A recorded program meets the same descriptors and signals as it would alone."""

import contextlib
import fcntl
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from java_support import agent, server
from support import (
    BUILD,
    BY_HAND,
    JITWICK,
    isolated,
    record,
    record_command,
    report,
    rows,
    run,
    said,
    start,
    wait_until,
)

# A real-time signal is queued each time, so its count is exact. The counter ends at SIGRTMAX.
COUNTER = """
import os, signal, sys
wanted = {int(sys.argv[1]), signal.SIGRTMAX}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
if sys.argv[2:]:
    os.setpgid(0, 0)
print("ready", flush=True)
while signal.sigwait(wanted) != signal.SIGRTMAX:
    print("got", flush=True)
"""


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize("flags", [[], ["--wall-clock"]], ids=["cpu", "wall"])
def test_closed_standard_streams_stay_the_programs(mono, program, closed, flags):
    shell = ["sh", "-c", f'exec "$@" {closed}', "sh"]
    run(*shell, mono, program("Closed"), "alone")
    run(*shell, *record_command("samples,jit", mono, program("Closed"), "recorded", flags=flags))
    assert Path("recorded").read_text() == Path("alone").read_text()
    assert report("samples")["complete"] and rows("samples")


def test_the_aot_recorders_port_leaves_them_alone_too(system_mono, program):
    shell = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", system_mono]
    run(*shell, program("Closed"), "alone")
    run(*shell, "--profile=jitwick-aot:port=0", program("Closed"), "recorded", env=BY_HAND)
    assert Path("recorded").read_text() == Path("alone").read_text()


@contextlib.contextmanager
def counting(number, *arguments):
    """Gives the recorder, and a function that counts the signals that came since the last `got`."""
    command = record_command("jit", sys.executable, "-c", COUNTER, int(number), *arguments)
    with start(*command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        wait_until(lambda: "signal-witness" in run("ps", "-o", "args=", "-s", recorder.pid).stdout)

        def count_the_rest():
            # The lower number is taken first, so whatever is passed on comes before this.
            recorder.send_signal(signal.SIGRTMAX)
            return recorder.stdout.read().count("got")

        yield recorder, count_the_rest


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGRTMIN]
)
@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["to the group", "to record"])
def test_a_signal_arrives_once(number, send):
    with counting(number) as (recorder, count_the_rest):
        send(recorder.pid, number)
        assert count_the_rest() == 1


def test_signals_of_both_kinds_in_turn():
    with counting(signal.SIGRTMIN) as (recorder, count_the_rest):
        for send in [os.killpg, os.kill, os.kill, os.killpg, os.killpg, os.kill]:
            send(recorder.pid, signal.SIGRTMIN)
        assert count_the_rest() == 6


def test_a_program_that_left_the_group_still_gets_its_signal():
    with counting(signal.SIGTERM, "leave") as (recorder, count_the_rest):
        os.killpg(recorder.pid, signal.SIGTERM)
        assert count_the_rest() == 1


def test_a_signal_to_the_recorders_children_does_not_hide_the_next():
    with counting(signal.SIGRTMIN) as (recorder, count_the_rest):
        children = run("ps", "-o", "pid=", "--ppid", recorder.pid).stdout.split()
        for child in children:
            os.kill(int(child), signal.SIGRTMIN)
        states = [Path(f"/proc/{child}/status") for child in children]
        wait_until(lambda: all(f"ShdPnd:\t{0:016}" in state.read_text() for state in states))
        recorder.send_signal(signal.SIGRTMIN)
        assert count_the_rest() == 2


def test_only_the_recorder_goes_by_its_name():
    with counting(signal.SIGTERM) as (recorder, _):
        listed = run("ps", "-o", "comm=,args=", "-s", recorder.pid).stdout
        assert len([line for line in listed.splitlines() if JITWICK.name in line]) == 1


@pytest.mark.parametrize("name", ["TERM", "INT", "KILL", "SEGV", "PIPE"])
def test_record_dies_as_the_program_did(name):
    number = getattr(signal, f"SIG{name}")
    command = record_command("jit", "env", "--default-signal", "sh", "-c", f"kill -{name} $$")
    with start(*command) as recorder:
        recorder.communicate()
        assert recorder.returncode == -number
        assert run("ps", "-o", "pid=", "-s", recorder.pid, status=1).stdout == ""


def test_an_exit_status_above_128_is_no_signal():
    with start(*record_command("jit", "sh", "-c", "exit 143")) as recorder:
        assert recorder.wait() == 143


def test_the_flight_recorder_takes_its_samples_beside_ours(java_25, classes):
    flight = "-XX:StartFlightRecording=jdk.CPUTimeSample#enabled=true,filename=f.jfr"
    record("samples", java_25, flight, "-cp", classes, "Split", "500")
    summary = run(java_25.with_name("jfr"), "summary", "f.jfr").stdout
    assert int(re.search(r"jdk\.CPUTimeSample +(\d+)", summary)[1]) > 0
    assert any(name.startswith("Split.") for name in rows("samples"))


def test_a_full_disk_and_a_full_stderr_do_not_stop_the_program(system_mono, program):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    os.mkdir("disk")
    script = 'mount -t tmpfs -o size=300k none disk && "$@"; cp disk/t.jwk .'
    command = [system_mono, "--profile=jitwick:calls,samples,o=disk/t.jwk", program("Dies")]
    command = [*isolated("-m"), "sh", "-c", script, "sh", *command, "return", "5000000"]
    with start(*command, env=BY_HAND, stderr=writer, stdin=subprocess.DEVNULL) as process:
        assert process.stdout.read().startswith("ready") and process.wait() == 0
    os.close(reader)
    os.close(writer)
    assert said(report("calls"), "No space left on device")


@pytest.mark.parametrize("events", ["calls", "counts", "samples,jit,alloc-stacks"])
def test_truncating_the_trace_does_not_kill_mono(mono, program, events):
    command = [mono, f"--profile=jitwick:{events},o=t.jwk", program("Dies"), "wait", "3000000"]
    with start(*command, env=BY_HAND) as process:
        process.stdout.readline()
        os.truncate("t.jwk", 0)
        errors = process.communicate("\n")[1]
        assert process.returncode == 3 and errors.count("something truncated the trace") == 1
    assert os.stat("t.jwk").st_size == 0


def test_truncating_the_trace_does_not_kill_a_jvm(java, classes):
    with server(java, agent("counts,samples,gc,output=t.jwk"), "-cp", classes) as process:
        os.truncate("t.jwk", 0)
        process.do("always 1000")
        assert process.finish().count("something truncated the trace") == 1


def test_a_bus_error_of_the_programs_own_ends_it_as_it_would_alone(system_mono, program):
    endings = []
    for options in [], ["--profile=jitwick:o=t.jwk"]:
        with start(system_mono, *options, program("Dies"), "wait", "1", env=BY_HAND) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGBUS)
            endings.append(process.wait())
    assert endings[0] == endings[1] != 3


def test_a_short_program_ends_though_monos_sampling_thread_starts_late(mono):
    Path("Empty.cs").write_text("class Empty { static void Main() { } }")
    run("mcs", "Empty.cs")
    command = [mono, "--profile=late_threads", "Empty.exe"]
    record("samples", *command, env={"LD_LIBRARY_PATH": str(BUILD / "tests")})
    assert report("summary")["complete"]
