"""Reading .nettrace files, with no .NET: a stored trace, and forms that are made from it."""

import json
import random
import struct
from pathlib import Path

import pytest
from nettrace_support import (
    RUNTIME,
    SAMPLE,
    made_up,
    method_load,
    parse,
    save,
    stored_sample,
    utf16,
    write,
)
from support import MS, SAMPLES, jitwick, report, rows, said

VIEWS = "jit samples tree alloc alloc-sites exceptions gc heap leaks".split()


@pytest.fixture(scope="module")
def streams():
    return parse(stored_sample())


def test_the_stored_trace_has_the_known_answers():
    summary = report("summary", trace=SAMPLE)
    assert summary["complete"] and summary["warnings"] == []
    jit = rows("jit", trace=SAMPLE)
    assert jit["Shop.Cart:Add (int,string)"]["tiers"] == "tier0"
    assert jit["Shop.Cart:Pair<int, long> (int,long[])"]["assembly"] == "Known"
    assert "Shop.Cart:NeverCalled ()" not in jit
    samples = rows("samples", trace=SAMPLE)
    assert max(samples.values(), key=lambda row: row["self"])["method"] == "Known:Burn (int)"
    assert "(unresolved code)" not in samples
    assert rows("alloc", trace=SAMPLE, key="type")["Shop.Small"]["count"] == pytest.approx(6e6, 0.1)
    (thrown,) = report("exceptions", trace=SAMPLE)["rows"]
    assert thrown == {"type": "Shop.PlannedException", "count": 7, "method": "Known:Fail ()"}
    heap = report("heap", "-m", r"^Shop\.Entry$", trace=SAMPLE)["rows"]
    assert [(row["snapshot"], row["count"]) for row in heap] == [(3, 3000), (2, 2000), (1, 1000)]
    leak = report("leaks", trace=SAMPLE)["rows"][0]
    assert (leak["type"], leak["growth_count"]) == ("Shop.Entry", 2000)
    assert leak["path"] == ["static ?.shelf", "Shelf", "List<Entry>", "Entry"]


def test_waiting_threads_are_left_out_unless_asked_for():
    result = report("samples", trace=SAMPLE)
    assert said(result, "left out; `--waiting` adds them")
    busy = rows("samples", trace=SAMPLE)
    everything = rows("samples", "--waiting", trace=SAMPLE)
    assert busy.get("Known:Idle ()", {"total": 0})["total"] <= 4
    assert everything["Known:Idle ()"]["total"] > 2 * busy["Known:Burn (int)"]["self"]
    other = jitwick("report", SAMPLES / "v1-memory.jwk", "--waiting", status=1)
    assert "--waiting needs samples of waiting threads" in other.stderr
    jitwick("report", SAMPLE, "--view", "jit", "--waiting", status=2)


def test_the_page_diff_and_the_exports_need_nothing_special():
    changes = jitwick(
        "diff", SAMPLE, SAMPLE, "--view", "jit", "--fail-above", "0", "--format", "json"
    )
    assert json.loads(changes.stdout)["complete"]
    jitwick("view", SAMPLE, "-o", "page.html", "--no-open")
    assert Path("page.html").stat().st_size > 10000
    folded = jitwick("export", SAMPLE, "--to", "folded", "--view", "samples", "-o", "-").stdout
    assert "Known:Sixty (int);Known:Burn (int) " in folded and "Known:Idle () " not in folded
    jitwick("export", SAMPLE, "--to", "chrome", "-o", "timeline.json")
    assert "Shop.Cart:Add (int,string)" in Path("timeline.json").read_text()
    log = jitwick("export", SAMPLE, "--to", "methods-txt", "-o", "-").stdout
    assert "done: Shop.Cart:Add (int,string)" in log


@pytest.mark.parametrize("version, compressed", [(4, False), (5, False), (6, False), (6, True)])
def test_every_version_gives_the_same_rows(streams, version, compressed):
    trace = save(b"".join(write(stream, version, compressed) for stream in streams))
    for view in VIEWS:
        assert report(view, trace=trace) == report(view, trace=SAMPLE)
    names = {row["thread"] for row in report("threads", trace=trace)["rows"]}
    assert (f"t{streams[0].pid}" if version == 6 else "Main") in names


@pytest.mark.parametrize("version", [4, 6])
def test_gaps_in_sequences_are_dropped_events(streams, version):
    events, pid = streams[0].events, streams[0].pid
    main = [event for event in events if event.writer == pid]
    gaps = streams[0]._replace(events=[event for event in events if event not in main[20:23]])
    result = report("jit", trace=save(write(gaps, version)))
    assert not result["complete"] and said(result, "the runtime dropped 3 events")
    tail = write(streams[0], version, last_sequences={pid: main[-1].sequence + 5})
    assert said(report("jit", trace=save(tail)), "the runtime dropped 5 events")


def test_a_snapshot_with_a_part_missing_is_left_out(streams):
    events = streams[2].events
    lost = next(event for event in events if (event.provider, event.id) == (RUNTIME, 19))
    holed = streams[2]._replace(events=[event for event in events if event is not lost])
    result = report("heap", trace=save(b"".join(write(s, 4) for s in (*streams[:2], holed))))
    assert not result["complete"] and said(result, "1 heap snapshot with parts missing")
    assert {row["snapshot"] for row in result["rows"]} == {1}


def test_a_cut_file_gives_its_start():
    data = stored_sample()
    main = data[: data.index(b"Nettrace", 1)]
    result = report("samples", trace=save(main[: main.index(utf16(RUNTIME + "Rundown"))]))
    assert not result["complete"] and said(result, "the trace has no end")
    assert said(result, "frames with no name")
    assert {"Known:Burn (int)", "(unresolved code)"} <= {row["method"] for row in result["rows"]}
    for size in [102, 103, 140, len(main) // 3, len(main) - 1]:
        assert not report("summary", trace=save(main[:size]))["complete"]
    assert "inside its header" in jitwick("report", save(main[:60]), status=1).stderr


def test_reading_goes_on_after_damage():
    data = bytearray(stored_sample())
    at = data.index(b"EventBlock", data.index(b"EventBlock") + 1) - 15
    data[at : at + 200] = bytes(200)
    result = report("exceptions", trace=save(data))
    assert not result["complete"] and said(result, f"byte {at}: damaged")
    assert result["rows"] == report("exceptions", trace=SAMPLE)["rows"]


def test_a_bad_header_is_an_error(streams):
    newer = b"Nettrace" + struct.pack("<3I", 0, 7, 0) + bytes(100)
    assert "has version 7" in jitwick("report", save(newer), status=1).stderr
    stopped = write(streams[1]._replace(clock=bytes(36)), 4)
    assert "header of the .nettrace is damaged" in jitwick("report", save(stopped), status=1).stderr


def test_random_damage_never_crashes(streams):
    chance = random.Random(9)
    for whole in [stored_sample(), write(streams[0], 6, True) + write(streams[1], 6)]:
        for _ in range(15):
            data = bytearray(whole)
            for _ in range(chance.choice([3, 300])):
                data[chance.randrange(200, len(data))] = chance.choice([0, 0x7F, 0xFF])
            assert report("summary", trace=save(data))["view"] == "summary"


def test_nested_compiles_have_self_and_total_times_by_thread(streams):
    start = {handle: struct.pack("<Q", handle) for handle in (1, 2, 3, 4)}
    trace = made_up(
        streams,
        [
            (145, 7, 10, start[1]),
            (145, 7, 12, start[2]),
            (143, 7, 15, method_load(2, 2000, "A", "Inner")),
            (145, 7, 16, start[4]),
            (143, 7, 20, method_load(1, 1000, "A", "Outer")),
            (145, 8, 11, start[3]),
            (143, 8, 19, method_load(3, 3000, "A", "Elsewhere")),
        ],
    )
    times = {
        name: (row["self_ns"], row["total_ns"]) for name, row in rows("jit", trace=trace).items()
    }
    assert times == {
        "A:Outer ()": (7 * MS, 10 * MS),
        "A:Inner ()": (3 * MS, 3 * MS),
        "A:Elsewhere ()": (8 * MS, 8 * MS),
    }
    assert list(rows("jit", "--thread", "8", trace=trace)) == ["A:Elsewhere ()"]
    assert said(report("jit", trace=trace), "1 compile had no end")


def test_a_pause_is_pieced_together_from_several_threads(streams):
    trace = made_up(
        streams,
        [
            (1, 8, 12, struct.pack("<4I", 5, 1, 0, 0)),
            (9, 9, 9, struct.pack("<2I", 0, 0)),
            (3, 9, 11, b""),
            (9, 7, 10, struct.pack("<2I", 1, 4)),
            (3, 7, 17, b""),
        ],
    )
    (row,) = report("gc", trace=trace)["rows"]
    assert (row["collection"], row["generation"], row["pause_ns"]) == (5, 1, 7 * MS)


def test_an_address_that_is_used_again_on_32_bits(streams):
    thrown, stack = utf16("E"), struct.pack("<I", 1050)
    trace = made_up(
        streams,
        [
            (143, 7, 1, method_load(1, 1000, "A", "First")),
            (80, 7, 2, thrown, stack),
            (144, 7, 3, method_load(1, 1000, "A", "First")),
            (143, 7, 4, method_load(1, 1010, "A", "Second")),
            (80, 7, 5, thrown, stack),
            (80, 7, 6, thrown, stack),
        ],
        clock=streams[0].clock[:32] + struct.pack("<I", 4),
    )
    counts = {name: row["count"] for name, row in rows("exceptions", trace=trace).items()}
    assert counts == {"A:First ()": 1, "A:Second ()": 2}


def test_awkward_signatures(streams):
    cases = {
        ("A+<>c", "M", "void  (value class <>c__DisplayClass0_0&)"): (
            "A/<>c:M (<>c__DisplayClass0_0&)"
        ),
        ("L`1[System.__Canon]", "M", "instance !0  (!0[],!3)"): "L`1<T_REF>:M (T_REF[],?)",
        ("A", "M", "generic void  (!!0)"): "A:M<?> (?)",
        ("A", "M", "int  (fnptr void(int32,bool),required_modifier B.In int32&)"): "A:M (*(),int&)",
        ("A", "half\ud800", ""): "A:half\ufffd ()",
    }
    loads = [(143, 7, n, method_load(n, 1000 * n, *case)) for n, case in enumerate(cases, 1)]
    assert set(rows("jit", trace=made_up(streams, loads))) == set(cases.values())
    huge = method_load(1, 1, "L[" * 9000, "M", "void  (" + "!0," * 9000 + "class L<" * 1000)
    (name,) = rows("jit", trace=made_up(streams, [(143, 7, 1, huge)]))
    assert len(name) < 10000
