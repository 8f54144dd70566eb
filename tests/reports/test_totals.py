"""A method has one self amount, and a run one total, in every view, the page and the exports; and
children never add up to more than their parent. All of it holds to the nanosecond."""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, jitwick, record, report
from view_support import content, page_of, table_rows

TOOLS = Path("/usr/lib/mono/4.5")
EVENTS = "jit,calls,samples,alloc-stacks,exceptions"
# For each measure: its view, the keys of self and total in a tree, and that of self in the view.
MEASURES = {
    "calls": ("calls", "self_ns", "total_ns", "self_ns"),
    "samples": ("samples", "self", "total", "self"),
    "alloc": ("alloc-sites", "self_bytes", "total_bytes", "bytes"),
    "exceptions": ("exceptions", "self", "total", "count"),
}


@pytest.fixture(scope="module", params=["mcs", "ikdasm", "threads"])
def trace(request, tmp_path_factory, system_mono, program):
    """Trees are kept small enough to read whole: mcs only parses, and ikdasm's input is short."""
    folder = tmp_path_factory.mktemp("totals")
    command = {
        "mcs": [TOOLS / "mcs.exe", "--parse", ROOT / "tests" / "programs" / "Leak.cs"],
        "ikdasm": [TOOLS / "ikdasm.exe", program("Counts")],
        "threads": [program("Awkward"), "Odd"],
    }[request.param]
    record(EVENTS, system_mono, *command, trace=folder / "t.jwk", cwd=folder)
    page_of(folder / "t.jwk")
    return folder / "t.jwk"


def add_up(pairs):
    sums = Counter()
    for name, amount in pairs:
        assert amount >= 0
        sums[name] += amount
    return +sums


def by_method(found, key):
    return add_up((row["method"], row[key]) for row in found)


def listed_selves(trace, by, *flags):
    view, _, _, key = MEASURES[by]
    return by_method(report(view, *flags, trace=trace)["rows"], key)


def with_parents(found):
    path = [-1]
    for place, row in enumerate(found):
        row["parent"] = path[row["depth"]]
        path[row["depth"] + 1 :] = [place]
    return found


def sums_of_children(found, key):
    return add_up((row["parent"], row[key]) for row in found)


@pytest.mark.parametrize("by", MEASURES)
def test_the_views_agree(trace, by):
    view, self, total, _ = MEASURES[by]
    selves = listed_selves(trace, by)
    tree = with_parents(report("tree", "--by", by, trace=trace)["rows"])
    below = sums_of_children(tree, total)
    assert by_method(tree, self) == selves and below[-1] == selves.total()
    assert all(row[total] == row[self] + below[place] for place, row in enumerate(tree))

    callers = with_parents(report("callers", "--by", by, "--depth", "2", trace=trace)["rows"])
    methods = [row for row in callers if row["depth"] == 0]
    assert by_method(methods, self) == selves
    for key in self, total:
        below = sums_of_children(callers, key)
        assert all(below[place] <= row[key] <= row[total] for place, row in enumerate(callers))
    if by in ("calls", "samples"):
        assert by_method(methods, total) == by_method(report(view, trace=trace)["rows"], total)


def test_the_summary_and_the_threads_agree(trace):
    calls, selves = report("calls", trace=trace)["rows"], listed_selves(trace, "calls")
    top = [row for row in report("summary", trace=trace)["rows"] if row.pop("view") == "calls"]
    assert top == calls[:5]
    threads = report("threads", trace=trace)["rows"]
    assert sum(row["calls"] for row in threads) == sum(row["calls"] for row in calls)
    assert sum(row["samples"] for row in threads) == listed_selves(trace, "samples").total()
    parts = [listed_selves(trace, "calls", "--thread", row["tid"]) for row in threads]
    assert sum(parts, Counter()) == selves
    raw = listed_selves(trace, "calls", "--raw-times")
    assert selves <= raw and 0 < selves.total() < raw.total()


def test_the_page_agrees(trace):
    data = content(f"{trace}.html")
    measures = [table["measure"] for table in data["figures"] if table["view"] == "flame"]
    assert {"calls", "samples", "alloc"} <= set(measures)
    for by in measures:
        view, _, _, key = MEASURES[by]
        selves = listed_selves(trace, by)
        assert by_method(table_rows(data, "tables", view), key) == selves
        for shape in "flame", "flame-inverted", "flame-by-thread", "flame-by-thread-inverted":
            frames = table_rows(data, "figures", shape, by)
            below = sums_of_children(frames, "total")
            assert below[-1] == selves.total()
            for place, frame in enumerate(frames):
                rest = frame["total"] - below[place]
                assert rest >= 0 and frame["self"] in (None, rest)
        listed = table_rows(data, "figures", "callers", by)
        methods = [row for row in listed if row["parent"] < 0 and row["thread"] is None]
        assert by_method(methods, "self") == selves
        inverted = table_rows(data, "figures", "flame-inverted", by)
        drawn = {
            (frame["method"], frame["assembly"], frame["total"])
            for frame in inverted
            if frame["parent"] < 0 and not frame["merged"]
        }
        assert drawn and drawn <= {(row["method"], row["assembly"], row["self"]) for row in methods}


def test_a_methods_callees_and_its_self_make_up_its_total_even_in_recursion(trace):
    found = table_rows(content(f"{trace}.html"), "figures", "callers", "calls")
    methods = [row for row in found if row["parent"] < 0]
    callees = add_up(
        ((row["thread"], row["method"], row["assembly"]), row["callee_total"]) for row in found
    )
    for row in methods:
        assert row["self"] + callees[row["thread"], row["method"], row["assembly"]] == row["total"]
    of_all = [row for row in methods if row["thread"] is None]
    assert by_method(of_all, "total") == by_method(report("calls", trace=trace)["rows"], "total_ns")


def protobuf_fields(data):
    """Of the two wire types that pprof has: numbers, and bytes with a length."""
    numbers = Numbers(data)
    for tag in numbers:
        value = next(numbers)
        yield tag >> 3, numbers.take(value) if tag & 7 else value


class Numbers:
    def __init__(self, data):
        self.data, self.place = data, 0

    def __iter__(self):
        return self

    def __next__(self):
        if self.place == len(self.data):
            raise StopIteration
        number = shift = 0
        while (byte := self.data[self.place]) & 0x80:
            number, shift, self.place = number | (byte & 0x7F) << shift, shift + 7, self.place + 1
        self.place += 1
        return number | byte << shift

    def take(self, length):
        self.place += length
        return self.data[self.place - length : self.place]


def pprof_stacks(path):
    """jitwick gives a location the number of its function."""
    fields = list(protobuf_fields(gzip.decompress(Path(path).read_bytes())))
    texts = [value.decode() for field, value in fields if field == 6]
    functions = [dict(protobuf_fields(value)) for field, value in fields if field == 5]
    names = {function[1]: texts[function[2]] for function in functions}
    for sample in (dict(protobuf_fields(value)) for field, value in fields if field == 2):
        yield tuple(names[id] for id in Numbers(sample[1]))[::-1], list(Numbers(sample[2]))[-1]


def speedscope_stacks(path):
    file = json.loads(Path(path).read_text())
    names = [frame["name"] for frame in file["shared"]["frames"]]
    for profile in file["profiles"]:
        assert profile["endValue"] == sum(profile["weights"])
        for stack, weight in zip(profile["samples"], profile["weights"]):
            yield tuple(names[frame] for frame in stack), weight


def folded_stacks(path):
    for line in Path(path).read_text().splitlines():
        stack, weight = line.rsplit(" ", 1)
        yield tuple(stack.split(";")), int(weight)


def tree_stacks(trace, by):
    path = []
    for row in report("tree", "--by", by, trace=trace)["rows"]:
        path[row["depth"] :] = [row["method"]]
        yield tuple(path), row[MEASURES[by][1]]


def test_every_path_of_an_export_is_that_of_the_tree(trace):
    expected = add_up(tree_stacks(trace, "calls"))
    for format, read, flags in [
        ("pprof", pprof_stacks, []),
        ("speedscope", speedscope_stacks, ["--by-thread"]),
        ("folded", folded_stacks, []),
    ]:
        jitwick("export", trace, "--to", format, "-o", format, *flags)
        assert add_up(read(format)) == expected
    jitwick("export", trace, "--to", "folded", "--view", "alloc-sites", "-o", "folded")
    without_types = add_up((stack[:-1], weight) for stack, weight in folded_stacks("folded"))
    assert without_types == add_up(tree_stacks(trace, "alloc"))
