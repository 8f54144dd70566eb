"""Flight recordings that a JVM does not write on demand, with known answers."""

import gzip
import json
import struct
from pathlib import Path

import pytest
from jfr_support import ASYNC_TYPES, TYPES, Chunk, framed, number, stack, thread
from support import MS, jitwick, report, rows, said

MAIN = thread("main")
SECOND = 1000 * MS


def save(*parts):
    Path("t.jwk").write_bytes(b"".join(map(bytes, parts)))


def sampled(*frames, count=1, chunk=None, at=0, by=MAIN, **fields):
    chunk = chunk or Chunk()
    for _ in range(count):
        chunk.add(
            "ExecutionSample", startTime=at, stackTrace=stack(*frames), sampledThread=by, **fields
        )
    return chunk


def selves(*flags):
    return {name: row["self"] for name, row in rows("samples", *flags).items() if row["self"]}


def drawn_ms(*flags):
    """The time that the samples stand for, by their method."""
    events = json.loads(jitwick("export", "t.jwk", "--to", "chrome", "-o", "-", *flags).stdout)
    sums = {}
    for event in events["traceEvents"]:
        if event["ph"] == "X":
            sums[event["name"]] = sums.get(event["name"], 0) + event["dur"] / 1000
    return sums


def test_keys_and_types_are_each_chunks_own():
    later = Chunk(dict(reversed(TYPES.items())), start_ns=10**18 + SECOND)
    save(sampled("first", count=3), sampled("second", count=2, chunk=later))
    assert selves() == {"Shop.first()": 3, "Shop.second()": 2}
    assert selves("--from", "1s") == {"Shop.second()": 2}
    assert "2.00 s on Java; 1 process, 1 thread" in jitwick("report", "t.jwk").stdout
    assert said(report("samples"), "no period in time")


def test_a_method_is_known_again_by_its_names_and_not_by_its_key():
    orders = [("first", "second"), ("second", "first"), ("third", "first")]
    save(
        *(
            sampled(*frames, count=10**i, chunk=Chunk(start_ns=10**18 + i * SECOND))
            for i, frames in enumerate(orders)
        )
    )
    assert selves() == {"Shop.first()": 1, "Shop.second()": 10, "Shop.third()": 100}
    assert rows("samples")["Shop.first()"]["total"] == 111


def test_gzip_and_pipes():
    Path("t.jwk").write_bytes(gzip.compress(bytes(sampled("work"))))
    assert selves() == {"Shop.work()": 1}
    with open("t.jwk") as file:
        assert "Shop.work()" in jitwick("report", "-", stdin=file).stdout


def test_every_form_of_string():
    units = "ω𝒳".encode("utf-16-be")
    chunk = Chunk()
    names = [
        b"\4\3" + b"".join(number(unit) for (unit,) in struct.iter_unpack(">H", units)),
        b"\5\2" + "né".encode("latin-1"),
        b"\2" + chunk.encode("*String", "pooled"),
    ]
    for id, name in enumerate(names, 1):
        sampled("work", chunk=chunk, by=thread(name, id))
    for id in range(10, 20):
        sampled("work", chunk=chunk, by=thread(b"\1", id, virtual=True))
    save(chunk)
    found = {name: row["samples"] for name, row in rows("threads", key="thread").items()}
    assert found == {"ω𝒳": 1, "né": 1, "pooled": 1, "(virtual threads)": 10}


@pytest.mark.parametrize(
    "name",
    ["+0x00007f0a8000/360062456", "/0x00007f0a8000", ".0x00007f0a8000", "/299644693"],
)
def test_a_hidden_class_loses_its_address(name):
    save(sampled((f"a/v2/Shop$$Lambda$8{name}", "run", "([I)V")))
    assert rows("samples")["a.v2.Shop$$Lambda$8.run(int[])"]["assembly"] == "a.v2"


def test_a_change_of_period():
    chunk = Chunk().set("ExecutionSample", period="10 ms")
    chunk.set("ExecutionSample", at=500 * MS, period="20 ms")
    sampled("early", count=10, chunk=chunk, at=400 * MS)
    save(sampled("late", count=10, chunk=chunk, at=600 * MS))
    assert selves() == {"Shop.early()": 10, "Shop.late()": 20}


@pytest.mark.parametrize("period_ms", [7, 300, 3000])
def test_a_period_that_is_no_whole_rate_keeps_its_time(period_ms):
    chunk = Chunk(duration_ns=1000 * period_ms * MS).set(
        "ExecutionSample", period=f"{period_ms} ms"
    )
    for index in range(1000):
        sampled("work", chunk=chunk, at=(index + 1) * period_ms * MS)
    save(chunk)
    assert selves() == {"Shop.work()": 1000}
    assert drawn_ms()["Shop.work()"] == pytest.approx(1000 * period_ms, rel=0.001)


def test_samples_by_cpu_time_keep_their_own_periods():
    chunk = sampled("other").set("CPUTimeSample", throttle="500/s")
    for at, period, name in [(4, 4, "a"), (16, 12, "b"), (20, 4, "c")]:
        fields = {"stackTrace": stack(name), "eventThread": MAIN, "failed": name == "c"}
        chunk.add("CPUTimeSample", startTime=at * MS, samplingPeriod=period * MS, **fields)
    save(chunk)
    assert drawn_ms() == {"Shop.a()": 4, "Shop.b()": 12, "(stack that could not be walked)": 4}
    assert said(report("samples"), "Left out: 1 sample of threads that ran Java code")


def test_batches_of_wall_clock_samples_are_spread_over_their_time():
    chunk = Chunk(ASYNC_TYPES).set("ActiveRecording", event="wall")
    chunk.set("ExecutionSample", interval=str(10 * MS))
    frames = [("libc.so.6", "read", "()L;"), ("", "do_read", "(Lk;)L;"), ("", "truncated", "()L;")]
    fields = {"sampledThread": MAIN, "stackTrace": stack(*frames), "state": "STATE_SLEEPING"}
    save(chunk.add("WallClockSample", startTime=0, samples=100, timeSpan=990 * MS, **fields))
    assert set(rows("samples")) == {
        "read [libc.so.6]",
        "do_read [kernel]",
        "(outer frames cut off)",
    }
    assert selves() == {"read [libc.so.6]": 100}
    assert selves("--from", "750ms") == {"read [libc.so.6]": 25}


def test_an_event_other_than_time_has_no_period():
    chunk = Chunk(ASYNC_TYPES).set("ActiveRecording", event="cache-misses")
    save(sampled("work", chunk=chunk.set("ExecutionSample", interval="1000")))
    assert said(report("samples"), "1 sample of the event cache-misses, with no period in time")
    assert (
        b"nanoseconds"
        not in jitwick("export", "t.jwk", "--to", "speedscope", "-o", "-").stdout.encode()
    )


@pytest.mark.parametrize(
    "first_weight, at_end, expected", [(905, 920, 10), (305, 920, 10), (905, None, 5), (5, 920, 5)]
)
def test_bytes_from_before_the_recording_are_left_out(first_weight, at_end, expected):
    chunk = Chunk().add("ThreadAllocationStatistics", allocated=900 << 20, thread=MAIN)
    for at, name, weight in [(1, "First", first_weight), (2, "Later", 10)]:
        fields = {"eventThread": MAIN, "objectClass": name, "stackTrace": stack("work")}
        chunk.add("ObjectAllocationSample", startTime=at * MS, weight=weight << 20, **fields)
    if at_end:
        fields = {"allocated": at_end << 20, "thread": MAIN}
        chunk.add("ThreadAllocationStatistics", startTime=SECOND, **fields)
    save(chunk)
    found = {name: row["bytes"] >> 20 for name, row in rows("alloc", key="type").items()}
    assert found == {"First": expected, "Later": 10}
    assert said(report("alloc"), "before the recording") == (first_weight != expected)


def test_data_loss_makes_the_report_incomplete():
    save(sampled("work").add("DataLoss", amount=2_000_000).add("DataLoss", amount=3_000_000))
    found = report("samples")
    assert not found["complete"] and said(found, "JFR dropped 5.00 MB of events")


def test_a_damaged_event_loses_only_itself():
    chunk = sampled("work")
    chunk.events += [framed(chunk.ids["ExecutionSample"], b"\1"), framed(9999, b"\1")]
    save(sampled("work", chunk=chunk), b"rubbish")
    found = report("samples")
    assert selves() == {"Shop.work()": 2}
    assert not found["complete"] and said(found, "damaged; 20 bytes in all are left out")


def test_events_keep_their_counts_without_their_constants():
    data = bytes(sampled("work", count=5))
    save(data[: struct.unpack_from(">Q", data, 16)[0]])
    assert selves() == {"(unresolved code)": 5}
    assert said(report("samples"), "is cut short") and said(report("samples"), "lacks the stacks")


def test_a_gap_in_one_jvms_recording_is_no_part_of_the_run():
    chunks = [sampled("work", chunk=Chunk(start_ns=10**18 + at * SECOND)) for at in (0, 60)]
    save(*(chunk.add("JVMInformation", pid=7, jvmStartTime=5) for chunk in chunks))
    assert "1 process" in jitwick("report", "t.jwk").stdout
    assert said(report("samples"), "nothing for 59.0 s")


@pytest.mark.parametrize(
    "options, program, shown",
    [
        ("-Dkey=two secret words -Xmx1g", "shop.Main secret", "java shop.Main"),
        ("", "/srv/shop.jar --key=secret", "java shop.jar"),
        ("-Dkey=secret", "", "java"),
    ],
)
def test_only_the_program_is_passed_on(options, program, shown):
    save(sampled("work").add("JVMInformation", jvmArguments=options, javaArguments=program))
    output = jitwick("export", "t.jwk", "--to", "speedscope", "-o", "-").stdout
    assert "secret" not in output and f'"{shown}"' in output


def test_types_that_hold_themselves_or_nothing_are_damage():
    types = {**TYPES, "jdk.Loop": "next:Loop", "jdk.Void": "", "jdk.Compilation": "a:[]Void b:Loop"}
    chunk = sampled("work", chunk=Chunk(types))
    for count in (0, 2**60):
        chunk.events.append(framed(chunk.ids["Compilation"], number(count) + bytes(9)))
    save(chunk)
    assert selves() == {"Shop.work()": 1} and not report("samples")["complete"]


def test_older_formats_are_named():
    save(b"FLR\0\0\0\0\x09" + bytes(100))
    assert "version 0.9, as from Oracle's Java 7" in jitwick("report", "t.jwk", status=1).stderr
