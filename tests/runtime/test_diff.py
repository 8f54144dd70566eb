"""jitwick diff, on runs whose differences are known."""

import csv
import json
import re
from pathlib import Path

import pytest
from support import MS, SAMPLES, jitwick, record, report, said


def diff(view, *flags, files=("old", "new"), **options):
    result = jitwick("diff", *files, "--view", view, "--format", "json", *flags, **options)
    return json.loads(result.stdout)


def changes(*arguments, key="method", **options):
    return {row[key]: (row["old"], row["new"]) for row in diff(*arguments, **options)["rows"]}


def regressions(view, *flags, files=("old", "new")):
    result = jitwick("diff", *files, "--view", view, "--fail-above", 10, *flags, status=3)
    lines = [line for line in result.stderr.splitlines() if "warning" not in line]
    return [line.removeprefix("jitwick: regression: ") for line in lines]


def totals(*arguments, **options):
    """Old and new, of a measure that is no time; None if there are none."""
    (note,) = diff(*arguments, **options)["notes"]
    found = re.search(r"went from ([\d,]+) to ([\d,]+) \(", note)
    assert found or "has no total" in note
    return found and tuple(int(number.replace(",", "")) for number in found.groups())


def write_compiles(**files):
    """Each file is a methods.txt, given as milliseconds by method."""
    for path, times in files.items():
        lines, now = [], 0
        for name, ms in times.items():
            lines.append(f"JIT method begin: {name} elapsed: {now // 1000}s:{now % 1000}::0\n")
            now += ms
            lines.append(f"JIT method done: {name} elapsed: {now // 1000}s:{now % 1000}::0\n")
        Path(path).write_text("".join(lines))


def test_biggest_change_first_absolute_and_in_percent():
    write_compiles(
        old={"A:same ()": 5, "A:up ()": 10, "A:down ()": 40, "A:gone ()": 2},
        new={"A:same ()": 5, "A:up ()": 15, "A:down ()": 10, "A:added ()": 7},
    )
    found = [(r["method"], r["change"] / MS, r["change_percent"]) for r in diff("jit")["rows"]]
    assert found == [
        ("A:down ()", -30, -75),
        ("A:added ()", 7, None),
        ("A:up ()", 5, 50),
        ("A:gone ()", -2, -100),
    ]
    text = jitwick("diff", "old", "new").stdout
    assert "57.0 ms to 37.0 ms (-35.09%)" in text and "+50.00%" in text
    assert list(changes("jit", "--limit", "1")) == ["A:down ()"]
    assert list(changes("jit", "-m", "up")) == ["A:up ()"]
    assert changes("jit", "--measure", "compiles") == {"A:added ()": (0, 1), "A:gone ()": (1, 0)}


def test_fail_above_ignores_small_rows_and_gains():
    write_compiles(
        old={"A:big ()": 900, "A:middle ()": 100, "A:tiny ()": 1},
        new={"A:big ()": 800, "A:middle ()": 130, "A:tiny ()": 4},
    )
    result = jitwick("diff", "old", "new", "--fail-above", "25", status=3)
    assert "A:middle" in result.stderr and "A:tiny" not in result.stderr
    jitwick("diff", "old", "new", "--fail-above", "30%")
    jitwick("diff", "old", "new", "--fail-above", "30", "--ignore-below", "0", status=3)
    jitwick("diff", "old", "old", "--fail-above", "0")


def test_many_small_rows_fail_by_their_total():
    write_compiles(
        old={f"A:m{i} ()": 1 for i in range(300)}, new={f"A:m{i} ()": 2 for i in range(300)}
    )
    assert "all of jit" in jitwick("diff", "old", "new", "--fail-above", "50", status=3).stderr


@pytest.mark.parametrize(
    "spelling",
    [
        "App/<>c:<Main>b__{}_0 (int)",
        "App/<>c__DisplayClass{0}_0:<Run>b__{0} ()",
        "App/<Load>d__{}:MoveNext ()",
        "App:<Run>g__Local|{}_0 ()",
        "App/<Main>c__AnonStorey{0}:<>m__{0} ()",
    ],
)
def test_renumbered_names_are_matched_where_unambiguous(spelling):
    first, second, third = (spelling.format(number) for number in (3, 12, 14))
    write_compiles(old={first: 5}, new={second: 6}, two={second: 6, third: 7})
    (row,) = diff("jit")["rows"]
    assert (row["old_name"], row["method"], row["change"]) == (first, second, MS)
    assert set(changes("jit", files=("old", "two"))) == {first, second, third}


def lambdas(times):
    return {f"L:<Main>m__{number} (int)": ms for number, ms in times.items()}


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ({0: 1, 1: 90}, {1: 1, 2: 90}, {}),
        ({0: 1, 1: 90}, {1: 90, 0: 2}, {0: (1, 2)}),
        ({9: 1, 8: 90}, {10: 2, 9: 90}, {10: (1, 2)}),
        ({"E": 1, "F": 90}, {"F": 1, 10: 91}, {10: (90, 91)}),
        ({0: 1, 1: 5}, {1: 5, 2: 7, 3: 8}, {0: (1, 0), 2: (0, 7), 3: (0, 8)}),
    ],
)
def test_a_family_of_generated_names_pairs_in_numeric_order(old, new, expected):
    write_compiles(old=lambdas(old), new=lambdas(new))
    assert changes("jit") == lambdas({n: (a * MS, b * MS) for n, (a, b) in expected.items()})


def test_an_assumed_rename_is_shown_and_does_not_depend_on_a_pattern():
    write_compiles(old=lambdas({0: 1, 1: 90}), new=lambdas({1: 1, 2: 120}))
    result = jitwick("diff", "old", "new", "--fail-above", "10", status=3)
    assert "m__2 (int)\n      taken to be the old L:<Main>m__1 (int)\n" in result.stdout
    assert "2 generated names taken as renumbered" in result.stdout
    assert "m__2 (int), taken to be the old L:<Main>m__1 (int): " in result.stderr
    (row,) = diff("jit", "-m", "m__2")["rows"]
    assert (row["renamed_from"], row["old"]) == ("L:<Main>m__1 (int)", 90 * MS)


def test_the_ten_biggest_regressions_are_named():
    write_compiles(
        old={f"A:m{i} ()": 10 for i in range(12)}, new={f"A:m{i} ()": 20 + i for i in range(12)}
    )
    total, *named, rest = regressions("jit", "--measure", "self")
    assert total.startswith("In all of jit: self_ns") and rest == "jitwick: and 3 more"
    assert [line.split()[2] for line in named] == [f"A:m{i}" for i in range(11, 2, -1)]


def test_numbers_that_people_wrote_are_not_matched():
    write_compiles(old={"App:Step1 ()": 5}, new={"App:Step2 ()": 5})
    assert len(changes("jit")) == 2


@pytest.fixture(scope="module")
def recorded_runs(tmp_path_factory, system_mono, program):
    folder = tmp_path_factory.mktemp("runs")
    events = "jit,calls,samples,alloc,alloc-stacks,exceptions,gc,freed,heap"
    for trace, scale in ("old", 1000), ("new", 1500):
        command = system_mono, program("Allocs"), scale
        record(events, *command, trace=folder / trace, flags=["--exact-stacks"])
    return folder


@pytest.fixture
def real_runs(recorded_runs):
    for name in "old", "new":
        Path(name).symlink_to(recorded_runs / name)


def test_every_view_of_two_real_runs(real_runs):
    assert changes("alloc", "-m", "^(Small|Wide|Point)$", key="type") == {
        "Small": (96_000, 144_000),
        "Wide": (64_000, 96_000),
    }
    assert changes("calls", "--measure", "calls", "-m", "^Small") == {
        "Small:.ctor ()": (4000, 6000)
    }
    tree = diff("tree", "--measure", "calls", "--thread", "other")["rows"]
    path = [row["method"] for row in tree]
    assert path.index("Allocs:MakeSmall (int)") + 1 == path.index("Small:.ctor ()")
    listed = jitwick("diff", "--help").stdout.split("Views:\n")[1].splitlines()
    for view in (line.split()[0] for line in listed[1:]):
        assert diff(view, files=("new", "new"))["rows"] == []
        text = jitwick("diff", "old", "new", "--view", view, "--format", "tsv").stdout
        found = csv.DictReader(text.splitlines(), delimiter="\t")
        amounts = [(int(row["old"]), int(row["new"])) for row in found]
        assert amounts == [(row["old"], row["new"]) for row in diff(view)["rows"]]
        assert amounts or view in ("samples", "exceptions", "live", "heap", "leaks"), view


def test_totals_count_everything_once(real_runs):
    def of_runs(add, view, key):
        return tuple(add(r[key] for r in report(view, trace=t)["rows"]) for t in ("old", "new"))

    for view in "calls", "tree", "callers", "threads":
        assert totals(view, "--measure", "calls") == of_runs(sum, "calls", "calls"), view
    for view in "alloc", "alloc-sites", "freed":
        assert totals(view) == of_runs(sum, view, "bytes"), view
    for view, key in ("tree", "self"), ("tree", "total"), ("callers", "self"):
        assert totals(view, "--by", "alloc", "--measure", key) == totals("alloc-sites")
    assert totals("gc", "--measure", "heap_bytes") == of_runs(max, "gc", "heap_bytes")
    for view, key in [
        ("calls", "total_ns"),
        ("callers", "total_ns"),
        ("jit", "total_ns"),
        ("samples", "total"),
        ("heap", "retained_bytes"),
        ("leaks", "held_growth_bytes"),
    ]:
        assert said(diff(view, "--measure", key), "has no total"), view
    assert totals("calls", "--measure", "calls", "-m", "^Small") == (4000, 6000)
    assert said(diff("tree", "--depth", "1"), "In the chosen rows of tree")


def test_amounts_that_overlap_fail_by_no_total():
    write_compiles(old={"A:a ()": 9}, new={"A:a ()": 20})
    assert [line.split(":")[0] for line in regressions("jit", "--measure", "total")] == [
        "In jit, A"
    ]


def test_a_regression_names_its_whole_row(real_runs):
    def names(*arguments):
        found = [line.rsplit(": ", 1)[0] for line in regressions(*arguments)]
        assert len(set(found)) == len(found)
        return "\n".join(found) + "\n"

    assert "In alloc-sites, Small in Allocs:MakeBoth (int)\n" in names(
        "alloc-sites", "-m", "^Small$"
    )
    callers = names("callers", "--measure", "calls")
    assert "In callers, Small:.ctor (), called by Allocs:MakeSmall (int)\n" in callers
    tree = names("tree", "--measure", "calls")
    assert "Allocs:Main (string[]) -> Allocs:MakeBoth (int) -> Small:.ctor ()\n" in tree


def test_samples_fail_only_beyond_chance(system_mono, program):
    for trace, seconds in ("old", "1"), ("same", "1"), ("new", "2"):
        record("samples", system_mono, program("Split"), "managed", seconds, trace=trace)
    burn = ["-m", "Sixty|Thirty|Ten", "--measure", "total"]
    assert all(row["by_chance"] for row in diff("samples", *burn, files=("old", "same"))["rows"])
    diff("samples", *burn, "--fail-above", "0", files=("old", "same"))
    assert diff("samples", *burn, "--fail-above", "10", status=3)["rows"][0]["regression"]


def test_aot_profiles_give_the_methods_added_and_removed(system_mono, program):
    for trace, command in ("old", ["Compiles"]), ("new", ["Allocs", "1"]):
        record("jit", system_mono, program(command[0]), *command[1:], trace=f"{trace}.jwk")
        jitwick("export", f"{trace}.jwk", "--to", "aotprofile", "-o", trace)
    found = changes("methods")
    assert found["Compiles:Outer ()"] == (1, 0) and found["Allocs:Fail ()"] == (0, 1)
    assert changes("methods", files=("old", "new.jwk"))["Allocs:Fail ()"] == (0, 1)
    assert changes("methods", files=("old", "old")) == {}
    jitwick("diff", "old", "new", "--fail-above", "10", status=3)
    assert "only methods" in jitwick("diff", "old", "new", "--view", "gc", status=1).stderr
    write_compiles(log={"A:a ()": 1})
    for other in "log", SAMPLES / "v16-calls.mlpd.gz":
        assert str(other) in jitwick("diff", "old", other, status=1).stderr


def test_token_files_give_the_methods_added_and_removed(system_mono, program):
    record("jit", system_mono, program("Startup"), status=4)
    for name in "old", "new":
        jitwick("export", "t.jwk", "--to", "aot-tokens", "-o", name)
    files = [next(Path(name).glob("Startup-*")) for name in ("old", "new")]
    # Startup:First, and Startup:Mistyped, which never runs.
    files[1].write_text(files[1].read_text().replace(str(0x06000006), str(0x06000009)))
    assemblies = "--assemblies", program("Startup").parent
    expected = {"App.Startup:First ()": (1, 0), "App.Startup:Mistyped (string)": (0, 1)}
    assert changes("methods", *assemblies, files=files) == expected
    assert "--assemblies" in jitwick("diff", *files, status=1).stderr


def test_views_that_only_one_run_has_are_said_not_to_be_compared():
    write_compiles(log={"A:a ()": 1})
    more = SAMPLES / "v16-calls.mlpd.gz"
    for files, which in ((more, "log"), "old"), (("log", more), "new"):
        assert diff("summary", files=files)["warnings"][-1] == (
            f"not compared, since only the {which} run has them: "
            "calls, alloc, alloc-sites, exceptions, gc"
        )
    assert not diff("summary", files=("log", "log"))["warnings"]


def test_a_pattern_that_matches_nothing_gets_a_warning():
    write_compiles(old={"A:gone ()": 1}, new={"A:added ()": 1})
    result = diff("jit", "-m", "gone", "-m", "Typo", "-m", "added")
    assert result["warnings"] == ["-m 'Typo' matches nothing in either run"]
    assert "Typo" in jitwick("diff", "old", "new", "--fail-above", "10", "-m", "Typo").stderr


def test_formats_can_differ_and_losses_are_said():
    files = SAMPLES / "v1-killed.jwk", SAMPLES / "v16-calls.mlpd.gz"
    result = diff("calls", "--measure", "calls", files=files)
    assert not result["complete"] and result["warnings"][0].startswith("old: ")
    assert {row["method"]: row["new"] for row in result["rows"]}["Allocs:Fail ()"] == 7


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["old"], 2, "two files"),
        (["old", "new", "--fail-above", "much"], 2, "percentage"),
        (["old", "new", "--ignore-below", "1"], 2, "--fail-above"),
        (["old", "new", "--view", "jit", "--measure", "weight"], 2, "self_ns"),
        (["old", "missing"], 1, "missing"),
        (["old", "new", "--view", "alloc"], 1, "old: "),
        (["old", SAMPLES / "v1-by-hand-counts.jwk"], 1, "no events in common"),
    ],
)
def test_errors_name_their_cause(arguments, status, cause):
    write_compiles(old={"A:a ()": 1}, new={"A:a ()": 2})
    assert cause in jitwick("diff", *arguments, status=status).stderr
