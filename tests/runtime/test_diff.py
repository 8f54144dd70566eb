"""jitwick diff, on runs whose differences are known."""

import json
from pathlib import Path

import pytest
from support import MS, SAMPLES, jitwick, record


def diff(view, *flags, files=("old", "new"), **options):
    result = jitwick("diff", *files, "--view", view, "--format", "json", *flags, **options)
    return json.loads(result.stdout)


def changes(*arguments, key="method", **options):
    return {row[key]: (row["old"], row["new"]) for row in diff(*arguments, **options)["rows"]}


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


def test_numbers_that_people_wrote_are_not_matched():
    write_compiles(old={"App:Step1 ()": 5}, new={"App:Step2 ()": 5})
    assert len(changes("jit")) == 2


def test_every_view_of_two_real_runs(system_mono, program):
    events = "jit,calls,samples,alloc,alloc-stacks,exceptions,gc,freed,heap"
    for trace, scale in ("old", 1000), ("new", 1500):
        record(events, system_mono, program("Allocs"), scale, trace=trace)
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
        assert jitwick("diff", "old", "new", "--view", view, "--format", "tsv").stdout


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
