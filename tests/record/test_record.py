"""`jitwick record` as a wrapper around any command."""

import os
import pty
import signal
from pathlib import Path

import pytest
from support import (
    OLD_TRACE,
    ROOT,
    calls,
    jitwick,
    record,
    record_command,
    report,
    run,
    said,
    start,
    wait_until,
)

WORK = "Dies:Work ()"

PROJECT = """<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <Target Name="Build"><Exec Command="mcs -out:app.exe {}" /></Target>
</Project>"""


def commands():
    return [process["command"] for process in report("summary")["processes"]]


def test_streams_and_status_pass_through(system_mono, program):
    script = f'read line; echo "out $line"; echo err >&2; {system_mono} "$0" exit 1 >/dev/null'
    result = record(
        "jit", "sh", "-c", script, program("Dies"), flags=["-q"], input="in\n", status=7
    )
    assert (result.stdout, result.stderr) == ("out in\n", "err\n")
    assert os.listdir() == ["t.jwk"] and report("jit")["complete"]


def test_the_programs_own_arguments_are_untouched():
    result = jitwick("record", "echo", "-e", "--", "-o", "--help")
    assert result.stdout == "-- -o --help\n"


def test_through_mcs(system_mono):
    record("counts", "mcs", "-out:app.exe", ROOT / "tests/programs/Dies.cs")
    assert calls()["Mono.CSharp.Driver:Main (string[])"] == 1


def test_through_xbuild_and_its_children(system_mono):
    Path("app.proj").write_text(PROJECT.format(ROOT / "tests/programs/Dies.cs"))
    record("jit", "xbuild", "app.proj")
    assert any("xbuild.exe" in command for command in commands())
    assert any("mcs.exe" in command for command in commands())
    assert report("jit")["complete"] and Path("app.exe").exists()


def test_a_jvm_that_mono_starts(system_mono, system_java):
    Path("Starts.cs").write_text(
        "class Starts { static void Main(string[] words) {"
        ' System.Diagnostics.Process.Start(words[0], "-version").WaitForExit(); } }'
    )
    run("mcs", "Starts.cs")
    record("gc", system_mono, "Starts.exe", system_java)
    runtimes = [process["runtime"].split()[0] for process in report("summary")["processes"]]
    assert sorted(runtimes) == ["Java", "Mono"]


def test_mono_cannot_be_attached_to(system_mono, program):
    with start(system_mono, program("Dies"), "wait", "1") as process:
        process.stdout.readline()
        assert "is Mono, which cannot be" in jitwick("attach", process.pid, status=1).stderr
        process.communicate("\n")
        assert process.returncode == 3


@pytest.mark.parametrize("events", ["counts", "calls"])
def test_children_add_up(mono, program, events):
    output = record(events, mono, program("Dies"), "children", "1000", status=3).stdout
    assert calls()[WORK] == 2 * (1000 + 1 + 2 + 3) and len(commands()) == 4
    assert calls("--process", output.split()[-1])[WORK] == 6


def test_many_processes_at_once(system_mono, program):
    script = f'for n in 1 2 3 4 5 6 7 8; do {system_mono} "$0" return ${{n}}00000 & done; wait'
    record("calls", "sh", "-c", script, program("Dies"))
    assert calls()[WORK] == 7_200_000 and report("calls")["complete"]


def test_a_program_that_changes_directory_and_an_awkward_path(system_mono, program):
    trace = 'a b,"c\\=%p é.jwk'
    script = f'cd / && {system_mono} "$0" return 5'
    record("counts", "sh", "-c", script, program("Dies"), trace=trace, status=3)
    assert calls(trace=trace)[WORK] == 10


def test_a_child_that_outlives_the_command(system_mono, program):
    os.mkfifo("go")
    script = f'{system_mono} "$0" wait 1000 0<>go >said 2>&1 & until [ -s said ]; do sleep .1; done'
    with start(*record_command("calls", "sh", "-c", script, program("Dies"))) as recorder:
        assert "1 process outlived the command" in recorder.communicate()[1]
        assert said(report("calls"), "is still running") and calls()[WORK] == 2000
        Path("go").write_text("\n")
        wait_until(lambda: report("calls")["complete"])
    assert calls()[WORK] == 3000


def test_a_child_that_starts_after_the_command_has_ended(system_mono, program):
    os.mkfifo("go")
    work = f'{system_mono} "$0" return 10 >/dev/null'
    script = f"{work}; (read line <go; {work}; touch done) >/dev/null 2>&1 &"
    with start(*record_command("counts", "sh", "-c", script, program("Dies"))) as recorder:
        recorder.communicate()
        Path("go").write_text("\n")
        wait_until(Path("done").exists)
    assert calls()[WORK] == 40 and report("calls")["complete"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signals_are_passed_on(system_mono, program, number):
    command = record_command("calls", system_mono, program("Dies"), "wait", "1000")
    with start(*command) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
        assert recorder.wait() == -number
    assert calls()[WORK] == 2000 and said(report("calls"), f"ended by signal {int(number)}")


def test_ctrl_c_reaches_the_program_once():
    master, slave = pty.openpty()

    def take_terminal():
        os.close(os.open(os.ttyname(slave), os.O_RDWR))

    script = "trap 'echo interrupted' INT; echo ready; sleep 60; sleep 1; exit 5"
    with start(*record_command("jit", "sh", "-c", script), preexec_fn=take_terminal) as recorder:
        recorder.stdout.readline()
        wait_until(lambda: "sleep" in run("ps", "-o", "comm=", "-s", recorder.pid).stdout)
        os.write(master, b"\x03")
        assert recorder.communicate()[0] == "interrupted\n" and recorder.returncode == 5


@pytest.mark.parametrize(
    "command, reason",
    [
        (["true"], "true started no Mono"),
        (["env", "-i", "mono", "--version"], "env -i"),
        (["mono", "--version"], "Mono ended before it ran a program"),
    ],
)
def test_it_says_why_no_agent_loaded(system_mono, command, reason):
    message = record("jit", *command).stderr
    assert "no agent loaded" in message and reason in message and os.listdir() == []


def test_a_mistyped_command_keeps_the_old_trace(program):
    Path("t.jwk").write_bytes(OLD_TRACE)
    assert "command not found" in record("jit", "no-such-program", status=127).stderr
    Path("app.exe").write_text("")
    assert "such as `mono` or `dotnet`" in record("jit", "./app.exe", status=126).stderr
    assert "t.jwk is the same as before" in record("jit", "true").stderr
    assert Path("t.jwk").read_bytes() == OLD_TRACE and sorted(os.listdir()) == ["app.exe", "t.jwk"]


def test_the_old_trace_behind_a_link_waits_for_an_agent_too(system_mono, program):
    Path("real").write_bytes(OLD_TRACE)
    Path("t.jwk").symlink_to("real")
    record("jit", "true")
    assert Path("t.jwk").read_bytes() == OLD_TRACE
    record("jit", system_mono, program("Counts"))
    assert report("jit", trace="real")["rows"] and sorted(os.listdir()) == ["real", "t.jwk"]


def test_the_old_trace_outlasts_a_recorder_that_cannot_start_or_is_killed():
    Path("t.jwk").write_bytes(OLD_TRACE)
    Path("t.jwk.d").touch()
    assert "t.jwk.d" in record("jit", "true").stderr
    assert Path("t.jwk").read_bytes() == OLD_TRACE
    Path("t.jwk.d").unlink()
    record("jit", "sh", "-c", "kill -9 $PPID", status=137)
    assert "t.jwk is the same as before" in record("jit", "true").stderr
    assert Path("t.jwk").read_bytes() == OLD_TRACE and os.listdir() == ["t.jwk"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["-e", "cals", "true"], "did you mean 'calls'?"),
        (["-e", "", "true"], "-e needs an event"),
        (["--inclde", "x", "true"], "did you mean --include?"),
        (["--include", "Shop", "true"], "it is for counts,calls"),
        (["-e", "counts", "--exact-times", "true"], "it is for calls"),
        (["--rate", "0", "true"], "--rate takes a whole number"),
        (["-e", "heap", "--snapshots", "often", "true"], "--snapshots takes"),
        (["-o", "app.exe", "mono", "app.exe"], "would replace the program"),
        ([], "record needs a command"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in jitwick("record", *arguments, status=2).stderr
