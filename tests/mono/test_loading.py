"""Loading the agent by hand and from an embedder, and its options."""

import re
import shutil
from pathlib import Path

import pytest
from support import (
    AGENTS,
    BUILD,
    BY_HAND,
    CALLS_CHUNK,
    by_hand,
    calls,
    chunks,
    jitwick,
    record,
    report,
    rows,
    run,
    said,
    start,
)

HOST = BUILD / "tests" / "host"
WORK = "Dies:Work ()"


@pytest.fixture
def short(program):
    """Makes 200 calls of Work, and exits with 3."""
    return [program("Dies"), "in-turn", "100"]


def recorded_views(trace):
    return {row["view"] for row in report("summary", trace=trace)["rows"]}


@pytest.mark.parametrize(
    "profile, trace, views",
    [
        ("logging:c,j,o=mydata.mprof", "mydata.mprof", {"calls", "jit"}),
        ("logging:enter-leave,out=a", "a", {"calls"}),
        ("logging:jit,output=a", "a", {"jit"}),
        ("logging:calls", "profiler-log.prof", {"calls"}),
        ("jitwick:counts", "jitwick.jwk", {"calls"}),
        ("jitwick:nodefaults,calls,output=-a", "a", {"calls"}),
        ("jitwick:jit,calls,nocalls", "jitwick.jwk", {"jit"}),
        ("jitwick:nodefaults", "jitwick.jwk", set()),
        ('jitwick:j,o="a,b c"', "a,b c", {"jit"}),
    ],
)
def test_options_choose_events_and_file(mono, short, profile, trace, views):
    assert by_hand(mono, profile, *short, status=3).stderr == ""
    assert recorded_views(trace) == views


def test_no_options_mean_the_default_events(system_mono, short):
    by_hand(system_mono, "logging", *short, status=3)
    assert "recorded: jit,samples,gc\n" in jitwick("report", "profiler-log.prof").stdout
    by_hand(system_mono, "logging:nojit", *short, status=3)
    assert "recorded: samples,gc\n" in jitwick("report", "profiler-log.prof").stdout


@pytest.mark.parametrize("name, expected", [("t-%p-%t", r"t-{}-20\d{{12}}"), ("+t", r"t\.{}")])
def test_output_patterns(system_mono, short, name, expected):
    pid = by_hand(system_mono, f"jitwick:o={name}", *short, status=3).stdout.split()[1]
    (trace,) = Path().iterdir()
    assert re.fullmatch(expected.format(pid), trace.name)


@pytest.mark.parametrize("name", ["tbs", "per-thread-buffer-size"])
@pytest.mark.parametrize("size", [1, 100])
def test_tbs_is_the_events_in_a_chunk(system_mono, short, name, size):
    by_hand(system_mono, f"logging:c,o=t.jwk,{name}={size}", *short, status=3)
    # Two more steps mark the changes of chunk.
    assert size <= max(c.first_length for c in chunks() if c.kind == CALLS_CHUNK) <= size + 2
    assert calls()[WORK] == 200


@pytest.mark.parametrize("name", ["wbs", "write-buffer-size"])
def test_wbs_is_the_step_by_which_the_file_grows(system_mono, short, name):
    by_hand(system_mono, f"logging:c,o=t.jwk,{name}=3000000", *short, status=3)
    assert 3_000_000 <= Path("t.jwk").stat().st_size < 3_100_000
    assert calls()[WORK] == 200 and report("calls")["complete"]


def test_callspec(system_mono, short):
    by_hand(system_mono, 'logging:o=t.jwk,callspec="T:Dies,-M:Dies:Loop"', *short, status=3)
    assert calls()[WORK] == 200 and "Dies:Loop (int)" not in calls()
    assert not calls("-m", "^System")


def test_calldepth(system_mono, short):
    by_hand(system_mono, "logging:c,o=t.jwk,calldepth=2", *short, status=3)
    tree = report("tree")
    assert max(row["depth"] for row in tree["rows"]) == 1 and said(tree, "deeper than 2 frames")
    assert calls()["Dies:Loop (int)"] == 1 and WORK not in calls()


@pytest.mark.parametrize(
    "option, message",
    [
        ("cals", "unknown option 'cals' is left out; did you mean 'calls'?"),
        ("ouptut=x", "did you mean 'output'?"),
        ("tbs=lots", "option 'tbs' takes a number from 1 to"),
        ("wbs=-1", "option 'wbs' takes a number from 1 to"),
        ("include", "it needs a value"),
        ("jit=1", "it takes no value"),
        ("output=|gzip", "cannot go to '|gzip'"),
        ("help", "per-thread-buffer-size|tbs=N"),
    ],
)
def test_a_wrong_option_is_named_and_the_rest_work(system_mono, short, option, message):
    result = by_hand(system_mono, f"jitwick:counts,o=t.jwk,{option}", *short, status=3)
    assert message in result.stderr and result.stdout.startswith("ready")
    assert calls()[WORK] == 200


@pytest.mark.parametrize("flag", ["--interpreter", "--interp", "--hybrid-aot", "--debug"])
@pytest.mark.parametrize("way", ["record", "by hand", "environment", "response file"])
def test_no_way_of_starting_mono_aborts_or_leaves_the_interpreter(mono, short, flag, way):
    profile = "jitwick:jit,calls,o=t.jwk"
    if way == "record":
        record("jit,calls", mono, flag, *short, status=3)
    elif way == "by hand":
        by_hand(mono, profile, flag, *short, status=3)
    elif way == "environment":
        by_hand(mono, profile, *short, status=3, env={"MONO_ENV_OPTIONS": flag})
    else:
        Path("flags").write_text(" ".join(map(str, [flag, *short])))
        by_hand(mono, profile, "--response=flags", status=3)
    # Only the interpreter needs these stubs.
    assert bool(rows("jit", "-m", "interp_")) == said(report("calls"), "interpreter")
    assert said(report("calls"), "interpreter") == ("interp" in flag)
    assert calls()["Dies:Loop (int)"] == 2


def test_the_interpreter_counts_exactly_without_inlining(mono, program):
    record("calls", mono, "--interp=-inline", program("Dies"), "in-turn", "100", status=3)
    assert calls()[WORK] == 200


def test_the_agent_named_twice(mono, short):
    """Even as two separate files, as when one is copied beside a game."""
    shutil.copy(AGENTS / "libmono-profiler-jitwick.so", "libmono-profiler-logging.so")
    others = ["--profile=jitwick:c,o=second", "--profile=logging:c,o=third"]
    libraries = {"LD_LIBRARY_PATH": f"{Path.cwd()}:{AGENTS}"}
    result = by_hand(mono, "jitwick:c,o=t.jwk", *others, *short, status=3, env=libraries)
    assert result.stderr.count("already being recorded") == 2
    assert calls()[WORK] == 200


def test_the_agent_named_by_hand_under_record(system_mono, short):
    result = record("counts", system_mono, "--profile=logging:c,o=x", *short, status=3)
    assert "already being recorded by `jitwick record`" in result.stderr
    assert calls()[WORK] == 200


def test_two_runs_with_one_output_file(mono, program, short):
    first = [mono, "--profile=jitwick:c,o=t.jwk", program("Dies"), "wait", "5"]
    with start(*first, env=BY_HAND) as waiting:
        waiting.stdout.readline()
        second = by_hand(mono, "jitwick:c,o=t.jwk", *short, status=3)
        third = record("calls", mono, *short, status=3)
        waiting.communicate("\n")
    assert waiting.returncode == 3 and calls()[WORK] == 15
    for result in second, third:
        assert calls(trace=re.search(r"recording to (t\.jwk\.\d+)", result.stderr)[1])[WORK] == 200


def test_the_aot_compiler_is_left_alone(system_mono, program):
    shutil.copy(program("Dies"), "Dies.exe")
    assert "AOT compiler" in record("calls", system_mono, "--aot", "Dies.exe").stderr
    assert b"mono_profiler_raise_method_enter" not in Path("Dies.exe.so").read_bytes()


@pytest.mark.parametrize("how", ["", "cleanup", "set-mode cleanup", "no-aot"])
def test_an_embedding_program(short, how):
    run(HOST, "jitwick:jit,calls,o=t.jwk", how, *short, env=BY_HAND, status=3)
    result = report("calls")
    assert result["complete"] and calls()[WORK] == 200
    assert said(result, "from precompiled images") == (how != "no-aot")


def test_an_embedding_program_under_record(short):
    record("counts", HOST, "jitwick", "", *short, status=3)
    assert calls()[WORK] == 200
    assert "mono_profiler_load" in record("counts", HOST, "", "", *short, status=3).stderr


@pytest.mark.parametrize(
    "names", [("jitwick", "logging"), ("aot", "jitwick-aot"), ("jitwick_warm",)]
)
def test_an_agent_needs_only_libc_and_exports_only_entry_points(names):
    agent = AGENTS / f"libmono-profiler-{names[0]}.so"
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", agent).stdout)
    assert set(needed) <= {"libc.so.6", "libpthread.so.0"} | {n for n in needed if "ld-linux" in n}
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", agent).stdout.split()
    assert exported == [f"mono_profiler_init_{name}" for name in names]


def test_doctor(mono):
    text = jitwick("doctor", env={"PATH": str(Path(mono).parent)}).stdout
    assert re.search(rf"Mono 6\.[\d.]+ +{mono} \(loads the agent\)", text)
    assert f"{AGENTS}/libmono-profiler-logging.so\n" in text
    assert "--profile=aot loads the stock recorder" in text
    assert "no mono on the PATH" in jitwick("doctor", env={"PATH": "/nowhere"}).stdout
