"""jitwick view: the command, and the data that it puts in a page."""

import os
from collections import Counter
from pathlib import Path

from support import JITWICK, SAMPLES, report, rows, run, start, wait_until
from view_support import HEADLESS, content, table_rows, view


def test_tables_hold_what_report_gives(traces):
    for name, views in [
        ("allocs", ["calls", "jit", "alloc", "alloc-sites", "exceptions", "threads"]),
        ("leak", ["heap", "live", "freed", "gc"]),
    ]:
        view(traces / name, "--show-arguments", "-o", "p.html")
        data = content("p.html")
        assert data["findings"] == report("summary", trace=traces / name)["findings"]
        for each in views:
            expected = report(each, trace=traces / name)["rows"]
            found = [{key: r[key] for key in expected[0]} for r in table_rows(data, "tables", each)]
            assert sorted(found, key=str) == sorted(expected, key=str)


def test_merged_frames_keep_the_totals_of_the_tree(traces):
    data = content(traces / "compiler.html")
    tree = report("tree", trace=traces / "compiler")["rows"]
    whole = sum(row["total_ns"] for row in tree if row["depth"] == 0)
    for shape in "flame", "flame-by-thread":
        frames = table_rows(data, "figures", shape, "calls")
        assert len(frames) < len(tree) and any(each["merged"] for each in frames)
        outermost = sum(each["total"] for each in frames if each["parent"] < 0)
        assert outermost == whole

    frames, expected, paths = table_rows(data, "figures", "flame", "calls"), {}, [0]
    for row in tree:
        paths[row["depth"] + 1 :] = [hash((paths[row["depth"]], row["method"], row["assembly"]))]
        expected[paths[-1]] = row["calls"], row["total_ns"]
    for each in frames:
        above = frames[each["parent"]]["path"] if each["parent"] >= 0 else 0
        each["path"] = hash((above, each["method"], each["assembly"]))
        assert each["merged"] or (each["calls"], each["total"]) == expected[each["path"]]


def test_every_graph_of_allocations_adds_up_to_the_report(traces):
    data, sites = content(traces / "allocs.html"), Counter()
    for row in report("callers", "--by", "alloc", trace=traces / "allocs")["rows"]:
        sites[row["method"]] += row["self_bytes"] if row["depth"] == 0 else 0
    for shape in "flame", "flame-inverted", "flame-by-thread", "flame-by-thread-inverted":
        outermost = [f for f in table_rows(data, "figures", shape, "alloc") if f["parent"] < 0]
        assert sum(each["total"] for each in outermost) == sum(sites.values()) > 0
        if shape == "flame-inverted":
            assert {each["method"]: each["total"] for each in outermost} == +sites


def test_options_choose_a_part_of_the_run(traces):
    flags = ["--thread", "Main", "--raw-times"]
    Path("p.html").write_text(view(traces / "allocs", *flags, "-o", "-").stdout)
    found = {r["method"]: r["self_ns"] for r in table_rows(content("p.html"), "tables", "calls")}
    listed = rows("calls", *flags, trace=traces / "allocs")
    assert found == {name: row["self_ns"] for name, row in listed.items()}


def test_the_page_is_opened_only_on_a_desktop():
    Path("xdg-open").write_text('#!/bin/sh\necho "$1" >> opened\n')
    Path("xdg-open").chmod(0o755)
    desktop = {**HEADLESS, "DISPLAY": ":99", "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    trace = SAMPLES / "v1-recorded.jwk"
    view(trace, "-o", "a.html", env={**desktop, "DISPLAY": ""})
    view(trace, "-o", "b.html", "--no-open", env=desktop)
    # The opener outlives the command, so their group must not be ended yet.
    with start(JITWICK, "view", trace, "-o", "c.html", env=desktop) as command:
        assert command.wait() == 0
        wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
    assert Path("opened").read_text() == f"{Path.cwd() / 'c.html'}\n"


def test_errors_name_their_cause(traces):
    Path("junk").write_text("no profile")
    run("cp", traces / "leak", "t.jwk")
    for arguments, status, message in [
        ([], 2, "needs a file"),
        (["--diff", "t.jwk"], 2, "needs two files"),
        (["missing"], 1, "missing"),
        (["junk"], 1, "junk"),
        (["t.jwk", "-o", "no/page.html"], 1, "no/page.html"),
        (["t.jwk", "--thread", "nobody"], 1, "nobody"),
        ([SAMPLES / "v1-by-hand-counts.jwk", "--from", "1ms"], 1, "cannot be applied to counts"),
        (["--diff", "t.jwk", SAMPLES / "methods-txt" / "nested.txt"], 1, "no events in common"),
    ]:
        assert message in view(*arguments, status=status).stderr
    assert view("t.jwk", "-o", "t.jwk", status=None).returncode != 0
    assert report("gc")["rows"] and not list(Path().glob("*.html"))
