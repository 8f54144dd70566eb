"""Counts and timed calls on .NET, against the known answers of Probed.cs and Jumps.il."""

import contextlib
import itertools
import os
import re
import signal
from pathlib import Path

import pytest
from dotnet_support import compile_for_dotnet, finish, framework, home
from support import JITWICK, ROOT, calls, jitwick, paths, record, record_command, report, rows
from support import run, said, start

PROGRAMS = ROOT / "tests" / "programs"
MODES = ["shapes", "hot", "throws", "lines", "made", "threads", "jumps", "spin"]
OPTIMISED = {"DOTNET_TieredCompilation": "0"}
PROMOTED_AT_ONCE = {"DOTNET_TC_CallCountingDelayMs": "0", "DOTNET_TC_QuickJitForLoops": "1"}
SUM = "System.Linq.Enumerable:Sum (System.Collections.Generic.IEnumerable`1<int>)"
both_events = pytest.mark.parametrize("event", ["counts", "calls"])

ANSWERS = {
    "shapes": {
        "Shapes:Fibonacci (int)": 21891,
        "Shapes:Cell (int)": 1000,
        "Shapes:MakeWide (int)": 1000,
        "Shapes:Tail (System.Span`1<int>)": 1000,
        "Shapes:Half (single)": 1000,
        "Shapes:Switch (int)": 1000,
        "Shapes/<Three>d__8:MoveNext ()": 4000,
        "Wide:Sum ()": 1000,
        "Box`1<T>:With<U> (U)": 2000,
        "Box`1<T>:set_Value (T)": 1000,
    },
    "hot": {"Hot:Loop (int)": 1, "Hot:get_Size ()": 1000000},
    "throws": {
        "Throws:Throw ()": 150,
        "Throws:Filter (bool)": 100,
        "Throws:InFinally ()": 50,
        "Throws/<Rethrow>d__9:MoveNext ()": 100,
    },
    "made": {
        "Made:Called (int)": 300,
        "Made:InPlugin (int)": 500,
        "BuiltRun:Inner (int)": 100,
        "BuiltRunAndCollect:Inner (int)": 100,
    },
    "threads": {"Probed:Work ()": 500000},
    "jumps": {"Jumps:Even (int)": 1000002, "Jumps:Odd (int)": 1000000, "Jumps:Jump (int)": 1},
}


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probed")
    run("ilasm", "-dll", "-quiet", f"-out:{folder / 'Jumps.dll'}", PROGRAMS / "Jumps.il")
    return compile_for_dotnet(PROGRAMS / "Probed.cs", folder / "Probed.dll", "-debug:portable")


def assert_answers(*modes, trace="t.jwk"):
    expected = {name: count for mode in modes for name, count in ANSWERS[mode].items()}
    found = calls(trace=trace)
    assert {name: found.get(name) for name in expected} == expected


def assert_frames_end_where_they_are_unwound():
    tree = {path.rpartition("Run/")[2]: row["calls"] for path, row in paths().items()}
    for path in "Catch/Middle/InFinally", "Catch/InCatch", "Catch/AfterCatch", "AfterFramework":
        assert tree[path] == 50
    assert tree["CatchesBeforeTail/ThrowsBeforeTail/InFault"] == 1
    assert tree["CatchesBeforeTail/AfterCatch"] == 1
    assert tree["Odd"] == 1000000


@both_events
@pytest.mark.parametrize("settings", [PROMOTED_AT_ONCE, OPTIMISED], ids=["tiered", "optimised"])
def test_hard_cases_are_exact_and_behave_as_alone(any_dotnet, probed, event, settings):
    alone = run(any_dotnet, probed, *MODES, env=settings).stdout
    assert alone.count("Probed.cs:line") == 3
    assert record(event, any_dotnet, probed, *MODES, env=settings).stdout == alone
    assert_answers(*ANSWERS)
    assert said(report("calls"), "The assemblies of the framework were left out")
    assert calls("--thread", "worker 3")["Probed:Work ()"] == 150000
    result = report("calls")
    assert {row["method"]: row["inexact"] for row in result["rows"] if row["inexact"]} == {
        "Shapes:getpid ()": "native",
        "(wrapper dynamic-method) object:Generated (int)": "dynamic",
    }
    assert {row["assembly"] for row in result["rows"] if row["calls"]} == {
        "Probed",
        "Jumps",
        "Built",
    }
    if event == "calls":
        assert_frames_end_where_they_are_unwound()


@both_events
def test_calls_are_exact_after_a_kill(dotnet, probed, event):
    record(event, dotnet, probed, "shapes", "hot", "kill", status=128 + signal.SIGKILL)
    assert_answers("shapes", "hot")


@both_events
def test_precompiled_code_of_the_framework_can_be_included(any_dotnet, probed, event):
    flags = [
        "--include",
        "System.Linq.Enumerable:Sum",
        "--include",
        "Shapes",
        "--exclude",
        "*:Half",
    ]
    record(f"jit,{event}", any_dotnet, probed, "shapes", "hot", flags=flags)
    assert not any(name.startswith("System.Console:") for name in rows("jit"))
    found = calls()
    assert found[SUM] == 1000
    assert found["Shapes:Cell (int)"] == 1000
    assert not {"Shapes:Half (single)", "Hot:Loop (int)"} & set(found)


@both_events
def test_the_core_library_is_counted_where_other_images_inlined_it(any_dotnet, probed, event):
    modes = ["shapes", "throws", "lines", "jumps"]
    alone = run(any_dotnet, probed, *modes).stdout
    assert record(event, any_dotnet, probed, *modes, flags=["--include", "*"]).stdout == alone
    assert_answers("shapes", "throws", "jumps")
    found = rows("calls")
    assert found["System.InvalidOperationException:.ctor ()"]["calls"] == 150
    assert found["string:get_Length ()"]["inexact"] in ("intrinsic", "native")
    if event == "calls":
        assert_frames_end_where_they_are_unwound()


@contextlib.contextmanager
def serving(*command, **options):
    """Gives the id of Probed, and a function that has it do something and returns its output."""
    with start(*command, "obey", **options) as process:

        def do(*modes):
            lines = []
            for mode in modes:
                print(mode, file=process.stdin, flush=True)
                lines += itertools.takewhile(lambda line: line != "done\n", process.stdout)
            return lines

        yield int(process.stdout.readline()), do
        finish(process)


@both_events
def test_only_calls_between_start_and_stop_count(dotnet, probed, event):
    with serving(*record_command(event, dotnet, probed, flags=["--paused"])) as (pid, do):
        do("hot", "shapes")
        jitwick("ctl", pid, "start")
        do("hot")
        jitwick("ctl", pid, "stop")
        do("hot", "shapes")
    assert_answers("hot")
    assert "Shapes:Cell (int)" not in calls()


@contextlib.contextmanager
def attached(pid, event, *flags):
    with start(JITWICK, "attach", pid, "-e", event, "-o", "t.jwk", *flags) as attach:
        assert "recording" in attach.stderr.readline()
        yield
        attach.send_signal(signal.SIGINT)
        finish(attach)


@pytest.mark.parametrize("version", [8, 9, 10])
def test_attach_is_exact_and_gives_the_old_code_back(version, socket_folder, probed):
    modes = ["shapes", "hot", "throws", "jumps", "lines"]
    with serving(home(version) / "dotnet", probed, env=OPTIMISED) as (pid, do):
        # Jumps.dll is loaded while attached.
        lines, depth = do("lines"), do("depth")
        do("shapes", "hot", "throws")
        for event in "counts", "calls":
            with attached(pid, event):
                assert do(*modes)[-len(lines) :] == lines
                assert do("depth") != depth
                do("made")
            assert_answers("shapes", "hot", "throws", "jumps")
            found = rows("calls")
            assert found["Made:Called (int)"]["calls"] == 300
            for name in "Made:InPlugin (int)", "BuiltRun:Inner (int)":
                assert found[name]["inexact"] == "not rewritable"
            assert do("depth") == depth
        assert_frames_end_where_they_are_unwound()


@pytest.mark.parametrize("version", [8, 10])
def test_attach_reaches_precompiled_code_but_not_the_core_library(version, socket_folder, probed):
    with serving(home(version) / "dotnet", probed) as (pid, do):
        do("shapes")
        with attached(pid, "counts", "--include", "*"):
            do("shapes", "throws")
    assert_answers("shapes", "throws")
    found = rows("calls")
    assert found[SUM]["calls"] == 1000
    assert found["System.InvalidOperationException:.ctor ()"]["inexact"] == "not rewritable"


def test_attach_is_refused_where_the_runtime_would_crash(socket_folder, probed):
    with serving(home(6) / "dotnet", probed) as (pid, do):
        jitwick("attach", pid, "-e", "counts", "--duration", "1s", status=1)
        assert do("jumps") == ["2\n"]


def test_methods_are_spelled_as_from_eventpipe(any_dotnet, probed):
    providers = "Microsoft-Windows-DotNETRuntime:0x84001080018:5"
    # With no second tier, nothing is inlined, and no compile is under way at the exit.
    settings = {
        "EnableEventPipe": "1",
        "EventPipeOutputPath": "own.nettrace",
        "TC_CallCounting": "0",
        "TC_QuickJitForLoops": "1",
        "ReadyToRun": "0",
    }
    env = {
        f"DOTNET_{key}": text for key, text in {**settings, "EventPipeConfig": providers}.items()
    }
    record("jit", any_dotnet, probed, "shapes", "throws", "lines", "made", env=env)
    ours, theirs = rows("jit"), rows("jit", trace="own.nettrace")
    assert "Box`1<T_REF>:get_Value ()" in theirs
    assert {"Box`1<int>:With<T_REF> (T_REF)", "Box`1<T_REF>:With<int> (int)"} <= set(ours)
    assert "(wrapper dynamic-method) object:Generated (int)" in theirs
    assert "dynamicClass:IL_STUB_PInvoke ()" in set(theirs) & set(ours)
    # EventPipe can lack a method's generic arguments, and the outer types in a stub's parameters.
    assert [
        name for name in set(theirs) - set(ours) if not re.search(r"\?> \(|IL_STUB", name)
    ] == []


# One object is both the factory and a profiler that knows only ICorProfilerCallback2.
OTHER_PROFILER = r"""
#include <unistd.h>
static void *table[80], *object = table;
static int succeed(void) { return 0; }
static int query(void *self, unsigned *id, void **found) {
    int is_known = *id <= 1 || *id == 0x8A8CC829;
    *found = is_known ? self : 0;
    return is_known ? 0 : 0x80004002;
}
static int create_or_initialize(void *self, void *runtime, unsigned *id, void **found) {
    return runtime ? write(1, "other\n", 6) < 0 : query(self, id, found);
}
int DllGetClassObject(void *class, unsigned *id, void **found) {
    for (int i = 0; i < 80; i++)
        table[i] = i == 0 ? (void *)query : i == 3 ? (void *)create_or_initialize : succeed;
    return query(&object, id, found);
}
"""


def test_beside_another_profiler_there_are_no_counts_and_that_is_said(any_dotnet, probed):
    run("cc", "-shared", "-fPIC", "-xc", "-o", "other.so", "-", input=OTHER_PROFILER)
    env = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}",
        "CORECLR_PROFILER_PATH": os.path.abspath("other.so"),
    }
    result = record("counts,jit", any_dotnet, probed, "hot", env=env)
    assert result.stdout.split() == ["other", "1000000"]
    assert "gives no counts: it already has a profiler" in result.stderr
    assert "Hot:Loop (int)" in rows("jit")
    assert "Hot:" not in jitwick("report", "t.jwk", "--view", "calls", status=None).stdout


def test_roslyn_compiles_the_same_and_both_events_agree(dotnet):
    csc = next(home(10).glob("sdk/*/Roslyn/bincore/csc.dll"))
    libraries = [f"-r:{framework(10)}/System.{name}.dll" for name in ("Private.CoreLib", "Runtime")]
    Path("A.cs").write_text("class A { static int Main(string[] a) => a.Length > 1 ? 2 : 0; }")
    command = [dotnet, csc, "-noconfig", "-deterministic", "-parallel-", *libraries, "A.cs"]
    run(*command)
    alone = Path("A.exe").read_bytes()
    found = []
    for event in "counts", "calls":
        Path("A.exe").unlink()
        record(event, *command)
        assert Path("A.exe").read_bytes() == alone
        # The rest of Roslyn has caches, whose hits depend on hashes that differ in each run.
        found.append(calls("-m", r"\.(Lexer|LanguageParser|ILBuilder|MetadataWriter):"))
    assert found[0] == found[1] and len(found[0]) > 200
