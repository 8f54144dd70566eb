"""A damaged trace gives the rest and says where; never a crash, or wrong numbers in silence."""

import random
import re
import shutil
from pathlib import Path

import pytest
from support import (
    CALLS_CHUNK,
    HEAP_CHUNK,
    SAMPLES,
    by_hand,
    calls,
    chunks,
    jitwick,
    record,
    report,
    said,
)

WORK = "Dies:Work ()"
EXPORT = ["export", "t.jwk", "--to", "jwk", "-o", "t.jwk"]


@pytest.fixture(scope="module", params=["record", "by hand"])
def intact(request, system_mono, program, tmp_path_factory):
    trace = tmp_path_factory.mktemp("intact") / "t.jwk"
    arguments = [program("Dies"), "return", "400000"]
    if request.param == "record":
        record("jit,calls", system_mono, *arguments, trace=trace, status=3)
    else:
        by_hand(system_mono, f"jitwick:jit,calls,o={trace}", *arguments, status=3)
    return trace


def check_damaged(data, place, true_counts):
    Path("t.jwk").write_bytes(data)
    result = report("calls")
    assert not result["complete"]
    offsets = [int(n) for n in re.findall(r"t\.jwk: byte (\d+)", " ".join(result["warnings"]))]
    assert any(place - 500_000 < offset <= place for offset in offsets), result["warnings"]
    for row in result["rows"]:
        assert row["method"].startswith(("(unnamed", "(frame")) or (
            row["calls"] <= true_counts[row["method"]]
        )
    return result


def test_flipped_bits(intact):
    data, true_counts = intact.read_bytes(), calls(trace=intact)
    chance = random.Random(1)
    headers = [chunk.offset + chance.randrange(80) for chunk in chunks(intact)]
    anywhere = [chance.randrange(64, len(data)) for _ in range(40)]
    for place in [0, 7, 12, 24, 63, len(data) - 1, *headers, *anywhere]:
        damaged = bytearray(data)
        damaged[place] ^= 1 << chance.randrange(8)
        result = check_damaged(damaged, place, true_counts)
        # One chunk at most is lost.
        assert sum(row["calls"] for row in result["rows"]) > sum(true_counts.values()) - 70_000


def test_truncation(intact):
    data, true_counts = intact.read_bytes(), calls(trace=intact)
    is_recorded = data[12] == 2
    boundaries = [chunk.offset for chunk in chunks(intact)]
    for size in [*boundaries, *range(100, len(data), len(data) // 20), len(data) - 1]:
        result = check_damaged(data[:size], size, true_counts)
        if size > 0.9 * len(data):
            assert sum(row["calls"] for row in result["rows"]) > 0.5 * sum(true_counts.values())
        # By hand, late events may lie in a slot near the start, ahead of their names.
        assert not (is_recorded and said(result, "names are missing"))


def test_only_the_damaged_chunk_is_lost(intact):
    chunk = max((c for c in chunks(intact) if c.kind == CALLS_CHUNK), key=lambda c: c.first_length)
    data = bytearray(intact.read_bytes())
    data[chunk.offset + 200] ^= 4
    result = check_damaged(data, chunk.offset, calls(trace=intact))
    assert len(result["warnings"]) == 1 and f"byte {chunk.offset}:" in result["warnings"][0]
    assert 800_000 - 70_000 < calls()[WORK] < 800_000


def test_bytes_put_in_or_taken_out(intact):
    data, true_counts = intact.read_bytes(), calls(trace=intact)
    middle = len(data) // 2
    for damaged in data[:middle] + b"abc" + data[middle:], data[:middle] + data[middle + 5 :]:
        check_damaged(damaged, middle, true_counts)
        assert calls()[WORK] > 600_000


def test_a_newer_version(intact):
    data = bytearray(intact.read_bytes())
    data[8] = 2
    Path("t.jwk").write_bytes(data)
    assert "format version 2, newer than" in jitwick("report", "t.jwk", status=1).stderr


@pytest.mark.parametrize(
    "content, message",
    [(b"", "the file is empty"), (b"hello\n", "not a kind of file"), (b"\x89JWK\r", "cut short")],
)
def test_files_that_are_no_trace(content, message):
    Path("t.jwk").write_bytes(content)
    assert re.search(f"t.jwk: .*{message}", jitwick("report", "t.jwk", status=1).stderr)


def test_a_damaged_snapshot_is_left_out_whole():
    sample = SAMPLES / "v1-memory.jwk"
    data = bytearray(sample.read_bytes())
    data[
        max((c for c in chunks(sample) if c.kind == HEAP_CHUNK), key=lambda c: c.size).offset + 99
    ] ^= 1
    Path("t.jwk").write_bytes(data)
    result, whole = report("heap"), report("heap", trace=sample)
    assert not result["complete"] and said(result, "checksum is wrong")
    kept = {(row["pid"], row["collection"]) for row in result["rows"]}
    assert len(kept) == 5

    def sizes(found):
        return {(r["pid"], r["collection"], r["type"], r["retained_bytes"]) for r in found["rows"]}

    assert sizes(result) == {size for size in sizes(whole) if size[:2] in kept}
    assert "a damaged trace is not copied" in jitwick(*EXPORT, status=1).stderr
    assert Path("t.jwk").read_bytes() == data and len(list(Path().iterdir())) == 1


def test_an_exported_trace_reads_the_same(intact):
    shutil.copy(intact, "t.jwk")
    jitwick(*EXPORT)
    assert report("tree") == report("tree", trace=intact)
