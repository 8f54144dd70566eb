"""Each export is opened by the program that it is for, which must find the report's numbers."""

import csv
import io
import json
import os
import re
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from support import JITWICK, ROOT, SAMPLES, jitwick, record, report, run, unavailable

NAME = ' =</script><img src=x onerror="1">\ttab;semi\nline\u2028\'é 12'
EVENTS = "calls,samples,alloc-stacks,exceptions,jit,gc"

# For each view: the key of the innermost frame's name, and pprof's sample types with their keys.
# The first is the weight in formats that have only one.
VIEWS = {
    "calls": ("method", {"wall": "self_ns", "calls": "calls"}),
    "samples": ("method", {"samples": "self"}),
    "alloc-sites": ("type", {"alloc_space": "bytes", "alloc_objects": "count"}),
    "alloc": ("type", {"alloc_space": "bytes", "alloc_objects": "count"}),
    "exceptions": ("type", {"exceptions": "count"}),
    "jit": ("method", {"compile_time": "self_ns", "compiles": "compiles"}),
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory, system_mono, program):
    path = tmp_path_factory.mktemp("export") / "t.jwk"
    record(EVENTS, system_mono, program("Awkward"), NAME, trace=path)
    return path


def export(trace, format, *flags, output="out"):
    jitwick("export", trace, "--to", format, "-o", output, "--force", "--show-arguments", *flags)
    return output


def reported(trace, view, key=None, *flags):
    name, types = VIEWS[view]
    sums = Counter()
    for row in report(view, *flags, trace=trace)["rows"]:
        sums[row[name]] += row[key or next(iter(types.values()))] or 0
    assert +sums
    return +sums


def pprof(*arguments):
    go = shutil.which("go") or unavailable("Go is not installed")
    result = run(go, "tool", "pprof", *arguments)
    assert not result.stderr.replace("Main binary filename not available.\n", "")
    return result.stdout


def pprof_flat(path, sample_type=None, *flags):
    choice = [f"-sample_index={sample_type}"] if sample_type else []
    text = pprof("-top", "-nodefraction=0", "-unit=ns", *choice, *flags, path)
    line = r"^ *(\d+)(?:ns|B)? +\S+% +\S+% +\S+ +\S+%  "
    _, *fields = re.split(line, text, flags=re.MULTILINE)
    sums = Counter()
    for amount, name in zip(fields[::2], fields[1::2]):
        sums[name.removesuffix("\n")] += int(amount)
    return +sums


def node(script, *arguments):
    if not shutil.which("node") or not (ROOT / "node_modules" / "speedscope").exists():
        unavailable("the packages from npm are not installed")
    return json.loads(run("node", ROOT / "tests" / "consumers" / script, *arguments).stdout)


def speedscope(*paths):
    browser = shutil.which("chromium") or unavailable("Chromium is not installed")
    return node("speedscope.js", browser, *paths)


def folded_name(name):
    escapes = {"\t": r"\t", "\n": r"\n", ";": r"\x3b", "\u2028": r"\u2028"}
    return name.translate(str.maketrans(escapes))


def folded(trace, *flags):
    text = jitwick("export", trace, "--to", "folded", "-o", "-", "--show-arguments", *flags).stdout
    lines = [line.rsplit(" ", 1) for line in text.splitlines()]
    return [(stack.split(";"), int(weight)) for stack, weight in lines]


def folded_flat(trace, *flags):
    sums = Counter()
    for frames, weight in folded(trace, *flags):
        sums[frames[-1]] += weight
    return sums


def escaped(sums):
    return {folded_name(name): amount for name, amount in sums.items()}


@pytest.mark.parametrize("view", VIEWS)
def test_pprof_finds_every_row_of_the_report(trace, view):
    export(trace, "pprof", "--view", view)
    assert pprof_flat("out") == reported(trace, view)
    for sample_type, key in VIEWS[view][1].items():
        assert pprof_flat("out", sample_type) == reported(trace, view, key)
    assert NAME in pprof("-raw", "out")


def test_pprof_has_labels_threads_and_times(trace):
    labels = ["--label", "service=shop", "--label", "zone=a=b c"]
    export(trace, "pprof", "--view", "samples", "--by-thread", *labels)
    everything = reported(trace, "samples")
    assert pprof_flat("out", None, "-tagfocus=service=shop") == everything
    assert pprof_flat("out", None, "-tagfocus=thread=script") == reported(
        trace, "samples", "self", "--thread", NAME
    )
    raw = pprof("-raw", "out")
    assert "zone:[a=b c]" in raw and "PeriodType: cpu nanoseconds\nPeriod: 4000000\nTime: 2" in raw
    assert sum(pprof_flat("out", "cpu").values()) >= 4_000_000 * sum(everything.values())


def test_speedscope_finds_every_row_of_the_report(trace):
    views = ["calls", "samples", "alloc-sites"]
    own = [export(trace, "speedscope", "--view", v, output=f"{v}.json") for v in views]
    lines = export(trace, "folded", output="calls.folded")
    apart = export(trace, "speedscope", "--by-thread", output="threads.json")
    *files, [from_lines], threads = speedscope(*own, lines, apart)
    for view, unit, [profile] in zip(views, ["nanoseconds", "none", "bytes"], files):
        assert (profile["unit"], profile["self"]) == (unit, reported(trace, view))
    assert from_lines["self"] == escaped(reported(trace, "calls"))
    assert sum((Counter(t["self"]) for t in threads), Counter()) == reported(trace, "calls")
    [odd] = [thread for thread in threads if thread["name"].startswith(NAME)]
    assert "Awkward:Spin ()" in odd["self"] and "Awkward:Main (string[])" not in odd["self"]


def test_folded_stacks_run_from_the_outermost_frame(trace):
    odd = folded_name(NAME)
    stacks = folded(trace, "--view", "exceptions", "--by-thread")
    [(frames, count)] = [stack for stack in stacks if stack[0][-1].endswith(odd)]
    assert count == 7 and frames[0].startswith(f"{odd} (")
    assert frames[-3].endswith(f":{odd} ()") and frames[-2] == "Awkward:Work ()"
    for view in VIEWS:
        assert folded_flat(trace, "--view", view) == escaped(reported(trace, view))


def test_a_part_of_the_run_is_chosen_as_in_a_report(trace):
    flags = ["--thread", NAME, "--from", "1ms", "--raw-times"]
    end = f"{report('summary', trace=trace)['duration_ns'] - 100_000_000}ns"
    expected = reported(trace, "calls", "self_ns", *flags, "--to", end)
    assert folded_flat(trace, *flags, "--until", end) == escaped(expected)


@pytest.mark.parametrize(
    "sample, view, key",
    [
        ("v1-by-hand-counts.jwk", "calls", "calls"),
        ("v1-killed.jwk", "calls", "self_ns"),
        ("v1-java.jwk", "samples", "self"),
        ("v1-java.jwk", "alloc-sites", "bytes"),
        ("v16-calls.mlpd.gz", "calls", "self_ns"),
        ("v13-alloc.mlpd.gz", "alloc", "bytes"),
    ],
)
def test_every_input_is_exported(sample, view, key):
    export(SAMPLES / sample, "pprof", "--view", view)
    assert pprof_flat("out") == reported(SAMPLES / sample, view, key)


def test_a_loss_is_said_and_goes_with_the_file():
    killed = SAMPLES / "v1-killed.jwk"
    [warning] = report("calls", trace=killed)["warnings"]
    assert warning in jitwick("export", killed, "--to", "pprof", "-o", "out").stderr
    assert warning in pprof("-comments", "out")
    assert (
        warning in json.loads(Path(export(killed, "chrome")).read_text())["otherData"]["warnings"]
    )
    for trace, is_cut in (killed, True), (SAMPLES / "v1-java.jwk", False):
        title = json.loads(Path(export(trace, "speedscope")).read_text())["name"]
        assert title.startswith("(incomplete) ") == is_cut


def test_devtools_draws_every_event(trace):
    tracks = node("devtools.js", export(trace, "chrome"))
    assert any(track["name"].startswith(NAME) for track in tracks)

    def add_up(category, amount):
        sums = Counter()
        for slice in (s for track in tracks for s in track["slices"] if s["cat"] == category):
            sums[slice["name"]] += amount(slice)
        return +Counter({name: round(total) for name, total in sums.items()})

    calls = add_up("calls", lambda _: 1)
    assert calls.pop("(JIT compiler)") and calls.pop("(profiler)", True)
    assert calls == reported(trace, "calls", "calls")
    totals = reported(trace, "calls", "total_ns", "--raw-times")
    lengths = add_up("calls", lambda slice: slice["dur"] * 1000)
    for name in ["Awkward:Main (string[])", "Awkward:Work ()", "Awkward:Spin ()"]:
        assert lengths[name] == totals[name]
    assert add_up("calls", lambda slice: slice["parent"] == "Awkward:Main (string[])")

    assert add_up("jit", lambda _: 1) == reported(trace, "jit", "compiles")
    assert add_up("jit", lambda slice: slice["self"] * 1000) == reported(trace, "jit")
    assert add_up("samples", lambda slice: slice["args"]["samples"])["Awkward:Work ()"] == (
        reported(trace, "samples", "total")["Awkward:Work ()"]
    )
    innermost = add_up("samples", lambda slice: slice["self"] > 0.01)
    assert innermost.keys() == reported(trace, "samples").keys()
    throws = {f"throw {name}": count for name, count in reported(trace, "exceptions").items()}
    assert add_up("exceptions", lambda _: 1) == throws
    pauses = [row["pause_ns"] for row in report("gc", trace=trace)["rows"]]
    assert sum(add_up("gc", lambda slice: slice["dur"] * 1000).values()) == sum(pauses) > 0


def test_devtools_keeps_slices_that_meet_whatever_the_rounding():
    edges = [0, 1000, 36_376_857, 188_376_857, 192_376_857, 731_000_001, 5_731_000_003]
    lines = [
        f"JIT method {mark}: A:M{i} () elapsed: {ns // 10**9}s:{ns // 10**6 % 1000}::{ns % 10**6}\n"
        for i, pair in enumerate(zip(edges, edges[1:]))
        for mark, ns in zip([" begin", "  done"], pair)
    ]
    Path("methods.txt").write_text("".join(lines))
    tracks = node("devtools.js", export("methods.txt", "chrome"))
    drawn = {s["name"]: round(s["dur"] * 1000) for track in tracks for s in track["slices"]}
    assert drawn == {f"A:M{i} ()": b - a for i, (a, b) in enumerate(zip(edges, edges[1:]))}


def test_a_timeline_lays_its_inputs_end_to_end(trace):
    jitwick("export", trace, trace, "--to", "chrome", "--view", "jit", "-o", "out")
    slices = [slice for track in node("devtools.js", "out") for slice in track["slices"]]
    assert Counter(s["name"] for s in slices) == Counter(
        {name: 2 * count for name, count in reported(trace, "jit", "compiles").items()}
    )
    first, second = sorted(s["ts"] for s in slices if s["name"] == "Awkward:Spin ()")
    assert round((second - first) * 1000) == report("summary", trace=trace)["duration_ns"]


def test_compiles_that_cross_are_all_drawn():
    log = SAMPLES / "methods-txt" / "two-threads.txt"
    tracks = node("devtools.js", export(log, "chrome"))
    drawn = {s["name"]: round(s["dur"] * 1000) for track in tracks for s in track["slices"]}
    assert len(tracks) == 2 and drawn == reported(log, "jit", "total_ns")


def test_no_tsv_cell_is_a_formula(trace):
    for view in ["summary", "calls", "exceptions", "threads"]:
        text = jitwick("report", trace, "--view", view, "--format", "tsv").stdout
        table = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
        cells = [cell for row in table for cell in row]
        assert len({len(row) for row in table}) == 1 and any("</script>" in c for c in cells)
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize(
    "flags, status, message",
    [
        ("pprof --view heap", 2, "calls, samples, alloc-sites"),
        ("pprof --view samples", 1, "were not recorded (samples)"),
        ("chrome --view calls", 1, "were not recorded (calls)"),
        ("chrome --view gc --thread 1", 1, "of whole processes"),
        ("pprof --label service", 2, "KEY=VALUE"),
        ("pprof --label a-b=c", 2, "KEY=VALUE"),
        ("pprof --label a=", 2, "KEY=VALUE"),
        ("pprof --label a=1 --label a=2", 2, "'a' twice"),
        ("pprof --label thread=1 --by-thread", 2, "sets the label"),
        ("folded --label a=1", 2, "no use for --label"),
        ("chrome --by-thread", 2, "no use for --by-thread"),
        ("jwk --view calls", 2, "no use for --view"),
        ("folded --from 1ms", 1, "cannot be applied to counts"),
        ("folded --from 2 --until 1", 2, "--until must be after"),
        ("speedscope --thread nobody", 1, "no thread 'nobody'"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_old_file(flags, status, message):
    Path("out").write_text("old")
    command = ["export", SAMPLES / "v1-by-hand-counts.jwk", "-o", "out", "--force"]
    command += ["--to", *flags.split()]
    assert message in jitwick(*command, status=status).stderr
    assert os.listdir() == ["out"] and Path("out").read_text() == "old"


@pytest.mark.parametrize("format", ["pprof", "speedscope", "folded", "chrome", "jwk"])
def test_a_failed_write_leaves_the_old_file(trace, format):
    Path("out").write_text("old")
    command = [JITWICK, "export", trace, "--to", format, "-o", "out", "--force"]
    result = run("sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh", *command, status=1)
    assert "out: File too large" in result.stderr
    assert os.listdir() == ["out"] and Path("out").read_text() == "old"


def test_a_killed_export_leaves_nothing_behind(trace):
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("this file system has no nameless files")
    Path("out").write_text("old")
    command = [JITWICK, "export", trace, "--to", "chrome", "-o", "out", "--force"]
    run("prlimit", "--fsize=100", "--core=0", *command, status=128 + signal.SIGXFSZ)
    assert os.listdir() == ["out"] and Path("out").read_text() == "old"


@pytest.mark.parametrize("command", [["view"], ["export", "--to", "jwk"]])
def test_a_replaced_file_keeps_its_mode_and_its_link(trace, command):
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    jitwick(*command, trace, "-o", "link")
    assert Path("link").is_symlink() and sorted(os.listdir()) == ["link", "private"]
    assert os.stat("private").st_mode & 0o777 == 0o600 and os.stat("private").st_size > 1000


@pytest.mark.parametrize("format", ["pprof", "speedscope", "folded", "chrome"])
def test_a_closed_pipe_is_no_error_where_its_signal_is_ignored(trace, format):
    reader, writer = os.pipe()
    os.close(reader)
    command = [JITWICK, "export", trace, "--to", format, "-o", "-"]
    result = run(*command, stdout=writer, restore_signals=False)
    os.close(writer)
    assert "pipe" not in result.stderr


@pytest.mark.parametrize("command", [["view"], ["export", "--to", "folded"]])
def test_neither_an_input_nor_another_recording_is_replaced(command):
    log = SAMPLES / "methods-txt" / "nested.txt"
    shutil.copy(log, "out")
    with open("out") as file:
        refusal = jitwick(*command, "-", "-o", "out", stdin=file, status=2).stderr
    assert "replace an input" in refusal and Path("out").read_bytes() == log.read_bytes()
    for recording in SAMPLES / "v1-java.jwk", SAMPLES / "v16-calls.mlpd.gz":
        shutil.copy(recording, "out")
        assert "out exists and is not" in jitwick(*command, "-o", "out", log, status=2).stderr
        assert Path("out").read_bytes() == recording.read_bytes()


@pytest.mark.parametrize("format", ["jwk", "aot-tokens"])
def test_what_is_no_stream_is_not_written_to_standard_output(trace, format):
    refusal = jitwick("export", trace, "--to", format, "-o", "-", status=2)
    assert "cannot be written to standard output" in refusal.stderr and not Path("-").exists()


def test_the_copy_of_a_trace_says_what_was_written():
    result = jitwick("export", SAMPLES / "v1-part.jwk", "--to", "jwk", "-o", "copy")
    words = r"jitwick: wrote one compressed trace, ([\d.]+) kB, to copy\n"
    size = float(re.fullmatch(words, result.stderr)[1]) * 1000
    assert size == pytest.approx(Path("copy").stat().st_size, abs=50)
