"""How .NET gets recorded: beside the user's own tools, in sandboxes, and however it ends."""

import os
import shutil
import signal
import socket
import stat
import struct
from pathlib import Path

import nettrace_support
import pytest
from dotnet_support import NO_DIAGNOSTICS, finish, has_sampled, obeying, version_of
from support import (
    AGENTS,
    JITWICK,
    TIME_LIMIT,
    isolated,
    jitwick,
    paths,
    record,
    record_command,
    report,
    rows,
    run,
    start,
    wait_until,
)


def script(text, *words):
    return ["sh", "-c", text, "sh", *words]


def throws(trace="t.jwk"):
    result = report("exceptions", trace=trace)
    assert result["complete"], result["warnings"]
    return sum(row["count"] for row in result["rows"] if row["method"] == "Known:Fail ()")


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_equal_pids_one_after_another(app):
    sandbox = [*isolated("-pf"), *app]
    result = record("exceptions", *script('"$@" throw=1; "$@" throw=20; "$@" throw=300', *sandbox))
    assert "recorded 3 processes" in result.stderr and throws() == 321
    assert {row["pid"] for row in report("threads")["rows"]} == {1}


def test_equal_pids_at_the_same_time(any_app):
    """Their runtimes choose one name for their diagnostic sockets, so the second has none."""
    both = 'exec 3<&0; "$@" throw=1 obey <&3 & read line <go; "$@" throw=20 collections; wait'
    os.mkfifo("go")
    with start(
        *record_command("exceptions", *script(both, *isolated("-pf"), *any_app))
    ) as recorder:
        assert recorder.stdout.readline() == "1\n"
        Path("go").write_text("\n")
        assert recorder.stdout.readline() == "0 0 0\n"
        assert "recorded 2 processes" in finish(recorder)
    assert throws() == 21


def test_snapshots_by_the_clock_with_no_socket_in_another_namespace(app):
    flags = ["--snapshots", "100ms"]
    command = record_command("heap", *isolated("-pf"), "env", "TMPDIR=/nowhere", *app, flags=flags)
    with obeying(*command) as (recorder, _, do):
        do("leak")
        wait_until(
            lambda: "Shop.Entry"
            in jitwick("report", "t.jwk", "--view", "heap", "-m", "Entry", status=None).stdout
        )
        assert "missing" not in finish(recorder)
    assert report("heap")["complete"]


@pytest.mark.parametrize("prefix, place", [("DOTNET_", "outside"), ("COMPlus_", "in the command")])
def test_the_users_own_trace_is_written_too(dotnet, dotnet_program, prefix, place):
    settings = {"EnableEventPipe": "1", "EventPipeOutputPath": "own", "EventPipeConfig": "Shop:0:5"}
    settings = {prefix + name: value for name, value in settings.items()}
    words = [f"{name}={value}" for name, value in settings.items()]
    command = [dotnet, dotnet_program("Surroundings"), "kettle"]
    if place == "outside":
        record("jit,samples", *command, env=settings)
    else:
        record("jit,samples", "env", *words, *command)
    assert report("jit")["complete"] and "Surroundings:Main (string[])" in rows("jit")
    (own,) = nettrace_support.parse(Path("own").read_bytes())
    sold = [event.payload for event in own.events if (event.provider, event.id) == ("Shop", 1)]
    assert sold == ["kettle\0".encode("utf-16le")]
    assert nettrace_support.RUNTIME not in {event.provider for event in own.events}
    assert "Microsoft-Windows-DotNETRuntimeRundown" in {event.provider for event in own.events}
    assert own.interval_ns == 1_000_000


@pytest.mark.parametrize(
    "flags, setting, interval_ms",
    [
        ([], "", 1),
        (["--rate", "50"], "", 1),
        ([], "COMPlus_EventPipeThreadSamplingRate=14", 20),
    ],
)
def test_a_session_that_a_script_starts_has_the_users_rate(app, flags, setting, interval_ms):
    line = f'{setting} DOTNET_EnableEventPipe=1 DOTNET_EventPipeOutputPath=own "$@"'
    record("samples", *script(line, *app, "collections"), flags=flags)
    (own,) = nettrace_support.parse(Path("own").read_bytes())
    assert own.interval_ns == interval_ms * 1_000_000


@pytest.mark.parametrize("name", ["DOTNET_DiagnosticPorts", "COMPlus_DiagnosticPorts"])
def test_the_users_diagnostic_port_still_suspends_and_resumes(app, socket_folder, name):
    resume = b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20, 4, 1, 0)
    with socket.socket(socket.AF_UNIX) as port:
        port.bind(str(socket_folder / "monitor"))
        port.listen()
        port.settimeout(TIME_LIMIT)
        command = record_command("exceptions", *app, "throw=7")
        with start(*command, env={name: port.getsockname()}) as recorder:
            with port.accept()[0] as runtime:
                assert runtime.recv(34, socket.MSG_WAITALL).startswith(b"ADVR_V1")
                assert not os.listdir("t.jwk.d")
                runtime.sendall(resume)
                finish(recorder)
    assert throws() == 7


def test_the_users_profilers_and_startup_hook_still_load(any_app, dotnet_program):
    Path("profiler.c").write_text(
        "#include <unistd.h>\n"
        'int DllGetClassObject(void) { return -write(1, NAME "\\n", sizeof NAME); }\n'
    )
    for name in "main", "notified":
        run("cc", "-shared", "-fPIC", f'-DNAME="{name}"', "-o", f"{name}.so", "profiler.c")
    class_id = "{11111111-2222-3333-4444-555555555555}"
    env = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": class_id,
        "CORECLR_PROFILER_PATH": os.path.abspath("main.so"),
        "CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1",
        "CORECLR_NOTIFICATION_PROFILERS_64": f"{os.path.abspath('notified.so')}={class_id};",
        "DOTNET_STARTUP_HOOKS": str(dotnet_program("Surroundings")),
    }
    result = record("exceptions", *any_app, "throw=7", env=env)
    assert result.stdout.split() == ["main", "notified", "hooked"] and throws() == 7
    env["CORECLR_ENABLE_NOTIFICATION_PROFILERS"] = "0"
    assert record("exceptions", *any_app, env=env).stdout.split() == ["main", "hooked"]


def test_precompiled_code_and_multicore_jit_stay_on(any_app):
    env = {
        "DOTNET_MultiCoreJitProfile": os.path.abspath("early"),
        "DOTNET_MultiCoreJitMinNumCpus": "1",
    }
    record("jit,samples,gc", *any_app, "collections", env=env)
    assert list(Path().glob("early*"))
    compiled = rows("jit")
    assert "Known:Main (string[])" in compiled
    assert not any(name.startswith("System.Console:") for name in compiled)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_names_survive_every_end(any_app, ending):
    waiting = "System.Console:ReadLine ()"
    program = ["env", "--default-signal", *any_app]
    with obeying(*record_command("samples", *program, flags=["--wall-clock"])) as (
        recorder,
        pid,
        _,
    ):
        wait_until(lambda: has_sampled(waiting))
        os.kill(pid, ending)
        exits_by_itself = ending == signal.SIGTERM and version_of(any_app) < 10
        assert recorder.wait() == (128 + ending if exits_by_itself else -ending)
    sampled = rows("samples")
    assert sampled[waiting]["total"] > 0 and sampled["Known:Main (string[])"]["total"] > 0
    assert sampled[waiting]["assembly"] == "System.Console"
    reading = [path for path in paths("--limit", "10000") if "/ReadLine" in path]
    assert "Main/Do/ReadLine" in reading and not any("unresolved" in path for path in reading)


@pytest.mark.parametrize("between", ["rm -rf target; mkdir target", "rm -rf target"])
def test_a_clean_build_keeps_the_processes_before_and_after(app, between):
    os.mkdir("target")
    build = script(f'"$@" throw=1; {between}; "$@" throw=20; mkdir -p target', *app)
    result = record("exceptions", *build, trace="target/b.jwk")
    assert "recorded 2 processes" in result.stderr and throws("target/b.jwk") == 21
    assert os.listdir("target") == ["b.jwk"]


def test_a_clean_under_a_running_program_keeps_its_snapshots(app):
    os.mkdir("target")
    command = record_command("exceptions", *app, trace="target/b.jwk")
    with obeying(*command) as (recorder, pid, do):
        for _ in range(2):
            do("leak")
            do("throw=3")
            assert "a heap snapshot is in" in jitwick("ctl", pid, "heap").stderr
            shutil.rmtree("target")
            os.mkdir("target")
        finish(recorder)
    assert throws("target/b.jwk") == 6
    assert rows("leaks", key="type", trace="target/b.jwk")["Shop.Entry"]["snapshots"] == 2


def test_a_missing_program_does_not_cost_the_last_trace(any_app):
    """Where there is an SDK, it is a .NET program that reports the mistake."""
    record("exceptions", *any_app, "throw=7")
    for command in [any_app[0], "nosuch.dll"], script('"$@"', any_app[0], "bin/nosuch"):
        result = record("exceptions", *command, status=None)
        assert result.returncode != 0 and "t.jwk is the same as before" in result.stderr
        assert throws() == 7 and os.listdir() == ["t.jwk"]


@pytest.fixture
def sdk_settings(socket_folder):
    return {"DOTNET_CLI_HOME": str(socket_folder), "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}


@pytest.mark.parametrize("word", ["nosuch", "App"])
def test_a_word_that_the_sdk_does_not_know(app, sdk_settings, word):
    record("exceptions", *app, "throw=7")
    shutil.copy("/bin/true", "App")
    shutil.copy(app[1], "App.dll")
    result = record("gc", app[0], word, env=sdk_settings, status=1)
    assert "found no program to run" in result.stderr and throws() == 7


def test_a_failing_build_or_tool_is_a_real_run(app, sdk_settings):
    record("exceptions", *app, "throw=7")
    result = record("exceptions", app[0], "build", env=sdk_settings, status=1)
    assert "recorded 1 process" in result.stderr and throws() == 0
    Path("dotnet-mine").write_text(f"#!/bin/sh\n{app[0]} {app[1]} throw=3; exit 1\n")
    Path("dotnet-mine").chmod(0o755)
    env = {**sdk_settings, "PATH": f"{os.environ['PATH']}:{Path.cwd()}"}
    result = record("exceptions", app[0], "mine", env=env, status=1)
    assert "recorded 2 processes" in result.stderr and throws() == 3


def test_spools_are_private(app):
    with obeying(*script('umask 0; exec "$@"', *record_command("jit", *app))) as (recorder, _, _):
        assert [mode_of(spool) for spool in Path("t.jwk.d").iterdir()] == [0o600]
        finish(recorder)


def test_a_file_of_snapshots_is_private_and_spoils_no_other(app):
    with obeying(*app) as (process, pid, _):
        file = Path(f"heap-{pid}.jwk")
        file.write_text("my notes")
        assert "is not a jitwick trace" in jitwick("ctl", pid, "heap", status=1).stderr
        assert file.read_text() == "my notes"
        file.unlink()
        run(*script('umask 0; exec "$@"', JITWICK, "ctl", pid, "heap"))
        assert mode_of(file) == 0o600
        finish(process)


@pytest.mark.parametrize("env", [{}, NO_DIAGNOSTICS], ids=["agent", "no agent"])
def test_no_standard_descriptor_is_ours(dotnet, dotnet_program, env):
    closed = script('exec "$@" <&- >&- 2>&-', dotnet, dotnet_program("Surroundings"))
    run(*closed, "descriptors", "alone", env=env)
    record("jit", *closed, "descriptors", "recorded", env=env)
    assert Path("recorded").read_text() == Path("alone").read_text()
    assert report("jit")["complete"]


def test_a_runtime_with_its_diagnostics_off_is_recorded(any_app):
    result = record("exceptions,samples", *any_app, "throw=7", env=NO_DIAGNOSTICS)
    assert "recorded 1 process" in result.stderr and throws() == 7 and os.listdir() == ["t.jwk"]


def test_with_diagnostics_off_the_users_own_trace_comes_first(app):
    env = {**NO_DIAGNOSTICS, "DOTNET_EnableEventPipe": "1", "DOTNET_EventPipeOutputPath": "own"}
    assert ".NET is not recorded" in record("exceptions", *app, "throw=7", env=env).stderr
    assert throws("own") == 7


def test_diagnostics_that_a_script_turns_off(any_app):
    result = record("jit", "env", "DOTNET_EnableDiagnostics=0", *any_app, "collections")
    assert result.stdout == "0 0 0\n"
    # Before .NET 8, that setting leaves profilers on.
    is_recorded = "dotnet-6" in str(any_app[0])
    assert ("recorded 1 process" if is_recorded else "DOTNET_EnableDiagnostics=0") in result.stderr
    assert os.listdir() == ["t.jwk"] * is_recorded


def test_a_script_that_drops_privileges(app, socket_folder):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    socket_folder.chmod(0o777)
    program = shutil.copytree(app[1].parent, socket_folder / "app")
    program.chmod(0o755)
    tool = socket_folder / "bin" / "jitwick"
    tool.parent.mkdir()
    shutil.copy(JITWICK, tool)
    agents = socket_folder / "lib" / "jitwick"
    agents.mkdir(parents=True)
    shutil.copy(AGENTS / "libjitwick-coreclr.so", agents)
    shutil.copy(AGENTS / "libmono-profiler-jitwick.so", agents)
    as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    if run(*as_nobody, "test", "-x", app[0], status=None).returncode != 0:
        pytest.skip("other users cannot reach the runtime")
    command = [*as_nobody, app[0], program / "Known.dll", "throw=7", "collections"]
    recording = [tool, *record_command("exceptions", *command)[1:]]
    assert run(*recording).stdout == "0 0 0\n" and throws() == 7
    agents.chmod(0o700)
    assert run(*recording).stdout == "0 0 0\n" and throws() == 7


def test_a_full_disk_harms_nothing(app):
    os.mkdir("disk")
    recording = record_command("exceptions", *app, "throw=40000", "collections", trace="disk/t.jwk")
    on_small_disk = 'mount -t tmpfs -o size=128k none disk && "$@" && cp -r disk kept'
    result = run(*isolated("-m"), *script(on_small_disk, *recording))
    assert len(result.stdout.split()) == 3
    assert "No space left on device" in result.stderr
    kept = report("exceptions", trace="kept/t.jwk")
    assert not kept["complete"] and 0 < kept["rows"][0]["count"] < 40000


def test_a_recording_inside_another(app):
    inner = record_command("exceptions", *app, "throw=7", trace="inner.jwk")
    assert "recorded 1 process" in record("exceptions", *inner).stderr
    assert throws("inner.jwk") == 7
