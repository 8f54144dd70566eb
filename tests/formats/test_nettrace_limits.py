"""Made-up .nettrace files, at and just past the limits that docs/limits.md states."""

import struct

import pytest
from nettrace_support import made_up, method_load, parse, save, stored_sample, utf16, write
from support import jitwick, report, rows, said

GC_START, GC_END, SUSPENDING, METHOD_DETAILS, THROW, LOAD, COMPILE = 1, 2, 9, 72, 80, 143, 145
UNKNOWN = 9999


@pytest.fixture(scope="module")
def streams():
    return parse(stored_sample())


def spelled(streams, *name, before=()):
    trace = made_up(streams, [*before, (LOAD, 7, 2, method_load(1, 1000, *name))])
    (only,) = rows("jit", trace=trace)
    return only


@pytest.mark.parametrize("length, shown", [(4083, "(int,int,int)"), (4084, "(int,int,)")])
def test_a_name(streams, length, shown):
    name = "m" * length
    assert spelled(streams, "A", name, "void  (int32,int32,int32)") == f"A:{name} {shown}"


@pytest.mark.parametrize("count, shown", [(64, ", ".join("?" * 64)), (65, "?")], ids=["64", "65"])
def test_generic_arguments(streams, count, shown):
    details = METHOD_DETAILS, 7, 1, struct.pack("<Q12xI8x", 1, count) + bytes(8 * count)
    assert spelled(streams, "A", "M", "generic void  ()", before=[details]) == f"A:M<{shown}> ()"


@pytest.mark.parametrize("depth", [64, 65])
def test_nested_generic_arguments(streams, depth):
    name = spelled(streams, "L[" * depth + "Innermost" + "]" * depth, "M")
    assert name.count("<") == 64 and ("Innermost" in name) == (depth == 64)


@pytest.mark.parametrize("depth", [99, 100])
def test_a_stack(streams, depth):
    load = LOAD, 7, 1, method_load(1, 1000, "A", "M")
    trace = made_up(streams, [load, (THROW, 7, 2, utf16("E"), struct.pack("<Q", 1050) * depth)])
    flags = "--to", "folded", "--view", "exceptions", "-o", "-"
    stack = jitwick("export", trace, *flags).stdout
    assert stack.count("A:M") == depth and ("outer frames cut off" in stack) == (depth == 100)


@pytest.mark.parametrize("depth, timed", [(256, 256), (257, 1)])
def test_open_compiles(streams, depth, timed):
    handles = range(1, depth + 1)
    starts = [(COMPILE, 7, n, struct.pack("<Q", n)) for n in handles]
    ends = [(LOAD, 7, 999 - n, method_load(n, 1000 * n, "A", f"M{n}")) for n in reversed(handles)]
    result = report("jit", trace=made_up(streams, starts + ends))
    assert len(result["rows"]) == depth
    assert sum(bool(row["total_ns"]) for row in result["rows"]) == timed
    assert said(result, "256 compiles had no end") == (timed < depth)


def test_events_out_of_order(streams):
    started = GC_START, 7, 12, struct.pack("<4I", 5, 1, 0, 0)
    late = SUSPENDING, 7, 10, struct.pack("<2I", 1, 4)
    events = [started, *[(GC_END, 7, 17, struct.pack("<I", 5))] * (1 << 18), late]
    result = report("gc", trace=made_up(streams, events, version=6))
    assert not result["complete"] and said(result, "too far out of order")


@pytest.mark.parametrize("excess", [0, 4])
def test_a_block(streams, excess):
    def size_with(padding):
        load = LOAD, 7, 1, method_load(1, 1000, "A", "M")
        with open(made_up(streams, [load, (UNKNOWN, 7, 2, bytes(padding))]), "rb") as file:
            return struct.unpack_from("<I", file.read(4096).split(b"EventBlock\6")[1])[0]

    assert size_with((16 << 20) + excess - size_with(0)) == (16 << 20) + excess
    result = report("summary", trace="t.nettrace")
    assert said(result, "damaged") == bool(excess)


@pytest.mark.parametrize("excess", [0, 1])
def test_the_header(streams, excess):
    data = write(streams[0]._replace(events=streams[0].events[:500]), 6)
    end = 24 + int.from_bytes(data[20:23], "little")
    size = (64 << 10) + excess
    header = data[:20] + (size - 24).to_bytes(3, "little") + data[23:end]
    done = jitwick("report", save(header.ljust(size, b"\0") + data[end:]), status=excess)
    assert ("header of the .nettrace is damaged" in done.stderr) == bool(excess)
