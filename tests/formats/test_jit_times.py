"""jit-times, and methods.txt as an input of jitwick."""

import gzip
import re
from pathlib import Path

import pytest
from support import JIT_TIMES, MS, SAMPLES, jitwick, record, report, rows, run, said

CASES = SAMPLES / "methods-txt"
LINE = re.compile(r" *([\d.]+) \| +([\d.]+) \| (.*)")


def jit_times(*arguments, **options):
    return run(JIT_TIMES, *arguments, **options)


def table(*arguments):
    """Each row as name, total and self time."""
    found = map(LINE.fullmatch, jit_times(*arguments).stdout.splitlines())
    return [(row[3], float(row[1]), float(row[2])) for row in found if row]


def names(*arguments):
    return [row[0] for row in table(*arguments)]


def log(*events):
    """Each event is a word, a name and a time in milliseconds."""
    return "".join(
        f"JIT method {word:>6}: {name} elapsed: {ms // 1000}s:{ms % 1000}::0\n"
        for word, name, ms in events
    )


def compiled(name, start, end, *inside):
    return [("begin", name, start), *inside, ("done", name, end)]


LAUNCH = log(
    *compiled("Shop.Cart:.ctor ()", 10, 30, *compiled("Café.Меню:開く (int)", 12, 27)),
    *compiled("A.List`1<int>:Add (int)", 2000, 2007),
)
LAUNCH_ROWS = [
    ("Café.Меню:開く (int)", 15, 15),
    ("A.List`1<int>:Add (int)", 7, 7),
    ("Shop.Cart:.ctor ()", 20, 5),
]


@pytest.fixture
def launch():
    Path("methods.txt").write_text(LAUNCH, encoding="utf-8")
    return "methods.txt"


@pytest.mark.parametrize("case", sorted(path.stem for path in CASES.glob("*.txt")))
def test_stored_logs_give_their_expected_output(case):
    for flags, kind in ([], "self"), (["-s"], "self"), (["-u"], "tree"):
        expected = (CASES / f"{case}.{kind}.expected").read_text()
        assert jit_times(*flags, CASES / f"{case}.txt").stdout == expected


def test_orders(launch):
    assert table(launch) == LAUNCH_ROWS
    assert table("-t", launch) == sorted(LAUNCH_ROWS, key=lambda row: -row[1])
    assert table("-n", launch) == sorted(LAUNCH_ROWS)
    assert table(launch, "-t", "-s") == LAUNCH_ROWS


@pytest.mark.parametrize(
    "plain, spellings",
    [
        ("-m Cart", ["-method=Cart", "-method Cart", "-m:Cart", "--m=Cart", "/m:Cart", "-smCart"]),
        ("-t", ["/t", "--t", "-sort-total-times", "-t --"]),
        ("-u", ["/u", "--unsorted"]),
        ("-n", ["/sort-methods"]),
        ("-h", ["-help", "/?", "/help"]),
        ("--method=[:]Add", ["-m :Add", "-m::Add", "-sm :Add"]),
        ("--method=nothing", ["-m /t", "-sm -help"]),
    ],
)
def test_the_originals_spellings_of_options(launch, plain, spellings):
    expected = jit_times(*plain.split(), launch).stdout
    assert expected != jit_times(launch).stdout
    for spelling in spellings:
        assert jit_times(*spelling.split(), launch).stdout == expected, spelling


def test_halves_round_up_with_a_point_in_every_locale():
    text = (
        "JIT method begin: A:a () elapsed: 0s:0::0\nJIT method done: A:a () elapsed: 0s:0::125000"
    )
    output = jit_times("-", input=text + "\n", env={"LC_ALL": "de_DE.UTF-8"}).stdout
    assert output.splitlines()[1:] == [
        "      0.13 |       0.13 | A:a ()",
        "Sum of self time (ms): 0.13",
    ]


def test_the_jit_view_has_the_same_numbers(launch):
    found = rows("jit", trace=launch).items()
    assert [(name, row["total_ns"] / MS, row["self_ns"] / MS) for name, row in found] == LAUNCH_ROWS


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["-m", "Cart"], [2]),
        (["-m=Cart", "--method=^A"], [1, 2]),
        (["-m", r"(?i)^shop\.(?<type>\w+):"], [2]),
        (["-m", r"(?<!Shop\.Cart):\w"], [0, 1]),
        (["-m", r"Caf\u00e9"], [0]),
        (["-m", r"\p{IsCyrillic}{4}"], [0]),
        (["-m", r"^[A-Z-[AC]]"], [2]),
        (["-m", r"^\w+\.\w+:\w+ "], [0]),
        (["-m", r"^[\w-\.]+:\."], [2]),
        (["-m", r"^[\w-.]+`"], [1]),
        (["-m", r"[\p{IsCyrillic}-.]{5}"], [0]),
        (["-m", r"^[\w-[AC]]"], [2]),
        (["-m", r"^[\\R-T]"], [2]),
        (["-m", "nothing"], []),
    ],
)
def test_dotnet_patterns(launch, flags, expected):
    shown = [LAUNCH_ROWS[i] for i in expected]
    assert table(*flags, launch) == shown
    assert jit_times(*flags, launch).stdout.endswith(f": {sum(row[2] for row in shown):.2f}\n")


def test_a_matching_child_is_shown_without_its_parent(launch):
    assert [name.strip() for name in names("-u", "-m", "Café", launch)] == [LAUNCH_ROWS[0][0]]


@pytest.mark.parametrize(
    "pattern, position",
    [
        ("Cart)x", 4),
        (r"\u0041(", 7),
        (r"é[a-z-[aeiou]][\w-.])x", 20),
        (r"\u0041\p{IsBasicLatin}x", 22),
    ],
)
def test_a_bad_pattern_is_explained_with_its_position(launch, pattern, position):
    result = jit_times("-m", pattern, launch, status=2)
    assert f"'{pattern}' at char {position}: " in result.stderr and not result.stdout


def test_a_pattern_must_be_utf8(launch):
    assert "not UTF-8" in jit_times("-m", "\udcff(", launch, status=2).stderr


def test_launches_are_added_up_or_picked():
    second = log(*compiled("Shop.Cart:.ctor ()", 11, 14), *compiled("B:b ()", 20, 21))
    # The first was killed in the middle of a line.
    Path("two.txt").write_text(LAUNCH + "JIT method  begin: Cut:o" + second, encoding="utf-8")
    assert "2 launches" in jit_times("two.txt").stderr
    assert ("Shop.Cart:.ctor ()", 23, 8) in table("two.txt")
    assert table("--launch", "1", "two.txt") == LAUNCH_ROWS
    assert table("--launch=2", "two.txt") == [("Shop.Cart:.ctor ()", 3, 3), ("B:b ()", 1, 1)]
    assert not jit_times("--launch=2", "two.txt").stderr
    assert "only 2 launches" in jit_times("--launch=3", "two.txt", status=1).stderr
    assert set(rows("jit", "--process", "2", trace="two.txt")) == {"Shop.Cart:.ctor ()", "B:b ()"}
    assert said(report("jit", trace="two.txt"), "added up")
    assert not said(report("jit", "--process", "2", trace="two.txt"), "added up")


@pytest.mark.parametrize(
    "ending, in_doubt",
    [("345", True), ("99999", True), ("100000", False), ("0", False), ("345 ", False)],
)
def test_a_last_number_that_may_be_cut_is_read_with_a_warning(ending, in_doubt):
    text = log(*compiled("A:a ()", 1, 2)).removesuffix("0\n") + ending
    Path("open.txt").write_text(text)
    Path("ended.txt").write_text(text + "\n")
    for path, warns in ("open.txt", in_doubt), ("ended.txt", False):
        result = report("jit", trace=path)
        assert result["rows"][0]["total_ns"] == MS + int(ending)
        assert said(result, "may be cut") == ("may be cut" in jit_times(path).stderr) == warns


def test_a_late_stamp_starts_no_launch():
    late = [("begin", "Slow:s ()", 5), *compiled("B:b ()", 3000, 3001), ("done", "Slow:s ()", 3002)]
    Path("late.txt").write_text(LAUNCH + log(*late), encoding="utf-8")
    assert not jit_times("late.txt").stderr


def test_oddities_are_explained_on_request_and_make_a_report_incomplete():
    path = CASES / "never-finished.txt"
    assert not jit_times(path).stderr
    for flag in "-v", "-verbose":
        assert "never ended" in jit_times(flag, path).stderr
    result = report("jit", trace=CASES / "cut-last-line.txt")
    assert not result["complete"] and said(result, "cut short")


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"JITed method: A:a ()\n", "no times"),
        (b"run-as: package not debuggable: com.shop\n", "package not debuggable"),
        (b"JIT method  begin: A:a ()\n", "line 1"),
    ],
)
def test_other_files_get_their_cause(content, cause):
    Path("other.txt").write_bytes(content)
    result = jit_times("other.txt", status=1)
    assert cause in result.stderr and "other.txt" in result.stderr and not result.stdout


def test_usage(launch):
    for flags in [], ["-h"], ["--help"], ["-?"]:
        assert jit_times(*flags).stdout.startswith("Usage: jit-times")
    for flags in ["-t"], [launch, launch], ["-x", launch], [launch, "-m"]:
        assert "--help" in jit_times(*flags, status=2).stderr
    assert "No such file" in jit_times("missing.txt", status=1).stderr


WINDOWS = LAUNCH.replace("\n", "\r\n")
SAVED = {
    "crlf": WINDOWS.encode(),
    "adb shell": LAUNCH.replace("\n", "\r\r\n").encode(),
    "bom": WINDOWS.encode("utf-8-sig"),
    "utf-16": WINDOWS.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + LAUNCH).encode("utf-16-be"),
    "gzipped utf-16": gzip.compress(WINDOWS.encode("utf-16")),
    "spaces and blank lines": LAUNCH.replace("\n", " \t\n\n").encode(),
    "no last line end": LAUNCH.rstrip().encode(),
    "other lines": ("$ adb shell\n" * 2000 + LAUNCH.replace("\n", "\nloaded Shop.dll\n")).encode(),
    "logcat": LAUNCH.replace("JIT", "01-02 03:04:05.678 I monodroid-timing: JIT").encode(),
    "gzip": gzip.compress(LAUNCH.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(launch, form):
    Path("saved").write_bytes(SAVED[form])
    clean = jit_times(launch).stdout
    assert jit_times("saved").stdout == clean
    assert run("sh", "-c", 'cat saved | "$0" -', JIT_TIMES).stdout == clean
    assert report("jit", trace="saved") == report("jit", trace=launch)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_an_encoding_with_no_mark_is_refused_and_not_guessed(encoding):
    Path("saved").write_bytes(WINDOWS.encode(encoding))
    assert "UTF-8" in run(JIT_TIMES, "saved", status=1).stderr
    assert "text must be in UTF-8" in jitwick("report", "saved", status=1).stderr


def test_a_real_run_on_many_threads_comes_back_from_an_export(mono, program):
    record("jit", mono, "-O=-aot", program("Counts"))
    jitwick("export", "t.jwk", "--to", "methods-txt", "-o", "methods.txt")
    recorded, read = rows("jit"), rows("jit", trace="methods.txt")
    assert len(recorded) > 500 and report("jit", trace="methods.txt")["complete"]
    for key in "compiles", "total_ns":
        assert {name: row[key] for name, row in read.items()} == {
            name: row[key] for name, row in recorded.items()
        }
    assert all(read[name]["self_ns"] <= row["self_ns"] for name, row in recorded.items())
    # A compile loses self time only to those of other threads that lie within it.
    same = sum(read[name]["self_ns"] == row["self_ns"] > 0 for name, row in recorded.items())
    assert same > 0.9 * len(recorded)


def test_threads_that_overlap_are_nested_for_lack_of_ids(mono, program):
    record("jit", mono, program("Compiles"))
    text = jitwick("export", "t.jwk", "--to", "methods-txt", "-o", "-").stdout
    Path("methods.txt").write_text(text)
    assert names("-u", "-m", "Outer|Elsewhere", "methods.txt")[0] == "Compiles:Outer ()"
    assert names("-u", "-m", "Elsewhere", "methods.txt") == ["  Compiles:Elsewhere ()"]
    assert said(report("jit", trace="methods.txt"), "no thread ids")


def test_files_of_several_formats_are_added_up(system_mono, program):
    record("jit", system_mono, program("Compiles"))
    jitwick("export", "t.jwk", "--to", "methods-txt", "-o", "methods.txt")
    one = rows("jit")["Compiles:Outer ()"]
    for first, second in ("t.jwk", "methods.txt"), ("methods.txt", "t.jwk"):
        (both,) = report("jit", second, "-m", "Compiles:Outer", trace=first)["rows"]
        assert (both["compiles"], both["total_ns"]) == (2, 2 * one["total_ns"])
