"""A small file that asks for much gets a quick answer, under a cap on memory and time."""

import contextlib
import gzip
import json
import os
import socket
import struct
import threading
from pathlib import Path

import pytest
from nettrace_support import stored_sample
from support import JIT_TIMES, JITWICK, SAMPLES, isolated, jitwick, report, run, said

HUGE = struct.pack("<i", 2**31 - 1)


def capped(data, *command, status):
    Path("file").write_bytes(data)
    return run("prlimit", f"--as={200 << 20}", "--cpu=5", JITWICK, *command, "file", status=status)


def numbers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def text(value):
    return numbers(len(value)) + value


def aot_profile(levels, width, signature=b"void()"):
    """One method of a type whose `width` arguments are each the type of the level below."""
    data = b"AOTPROFILE" + numbers(0x10000) + b"\1" + numbers(0) + text(b"A") + text(b"mvid")
    instance = -1
    for type_id in range(1, 2 * levels + 2, 2):
        data += b"\2" + numbers(type_id) + b"\x12" + numbers(0, instance) + text(b"N.T")
        instance = type_id + 1
        if type_id <= 2 * levels:
            data += b"\3" + numbers(instance, width, *[type_id] * width)
    method = b"\4" + numbers(instance, type_id, -1, 0) + text(b"M") + text(signature)
    return data + method + b"\0" + numbers(0)


@pytest.mark.parametrize("signature", [b"void()", b"(" * 30_000], ids=["plain", "parentheses"])
def test_a_name_that_doubles_at_every_level(signature):
    shown = capped(aot_profile(60, 2, signature), "aot", "show", "-m", status=0).stdout
    assert "N.T<N.T<" in shown and len(shown) < 300_000


def test_generic_arguments_that_nest_too_deep():
    assert "N.T<" * 64 in capped(aot_profile(64, 1), "aot", "show", "-m", status=0).stdout
    errors = capped(aot_profile(65, 1), "aot", "show", status=1).stderr
    assert "nest deeper than 64" in errors and "file: byte " in errors


@pytest.mark.parametrize("kind", [b"\1", b"\3"], ids=["text", "arguments"])
def test_a_length_in_an_aot_profile(kind):
    data = b"AOTPROFILE" + numbers(0x10000) + kind + numbers(0) + HUGE
    assert "runs past the end" in capped(data, "aot", "show", status=1).stderr


@pytest.mark.parametrize(
    "sample, before_length",
    [
        (lambda: gzip.decompress((SAMPLES / "v16-alloc.mlpd.gz").read_bytes()), b"\x01LPM"),
        (stored_sample, b"EventBlock\x06"),
    ],
    ids=["mlpd", "nettrace"],
)
def test_the_length_of_a_block(sample, before_length):
    data = sample()
    place = data.index(before_length) + len(before_length)
    result = capped(data[:place] + HUGE + data[place + 4 :], "report", status=0)
    assert "damaged" in result.stdout + result.stderr


def test_gzip_that_unpacks_to_gigabytes():
    megabyte = gzip.compress(bytes(1 << 20))
    assert "over 200 times its size" in capped(megabyte * 10_000, "report", status=1).stderr


def counts_dump(count=1):
    names = {"class_name": "LA;", "method_name": "m", "method_descriptor": "()V"}
    return json.dumps([{**names, "count": count}]).encode()


def test_gzip_inside_gzip():
    once = gzip.compress(counts_dump())
    assert "A.m()" in capped(once, "report", status=0).stdout
    assert "not a kind of file" in capped(gzip.compress(once), "report", status=1).stderr


@pytest.mark.parametrize("source", ["file", "-"])
def test_no_room_to_unpack(source):
    text = counts_dump().ljust(1 << 20)
    Path("file").write_bytes(gzip.compress(text))
    os.mkdir("small")
    script = 'mount -t tmpfs -o size=64k none small && TMPDIR=small exec "$@"'
    command = *isolated("-m"), "sh", "-c", script, "sh", JITWICK, "report", source
    assert "small: No space left" in run(*command, input=text.decode(), status=1).stderr


def test_call_counts_of_2_gib():
    Path("file").write_bytes(counts_dump())
    os.truncate("file", 2 << 30)
    caps = f"--data={200 << 20}", "--cpu=5"  # it is mapped, so its addresses cannot be capped
    refused = run("prlimit", *caps, JITWICK, "report", "file", status=1)
    assert "must be under 2 GiB" in refused.stderr


def test_a_count_in_json():
    assert f"{2**56:,}" in capped(counts_dump(2**56), "report", status=0).stdout
    assert "entry 1 needs" in capped(counts_dump(2**56 + 16), "report", status=1).stderr


@pytest.mark.parametrize("kind, cut", [("notes", None), ("warnings", -9)])
def test_many_remarks(kind, cut):
    def remarks(count):
        files = [Path(f"{number}.json") for number in range(count)]
        for file in files:
            file.write_bytes(counts_dump() + counts_dump()[:cut])
        return report("calls", *files[1:], trace=files[0])[kind]

    forty = remarks(40)
    assert len(forty) == 40 and all(".json" in text for text in forty)
    for count in 41, 50:
        *first, last = remarks(count)
        assert first == forty and "here are more" in last


def mlpd_header(options=b""):
    head = struct.pack("<I4B24xIH", 0x4D505A01, 3, 0, 16, 8, 1, 0)
    return head + text(options) + text(b"") + text(b"")


def mlpd_buffer(size):
    """Its one event names a thread."""
    event = b"\2\0\5\1".ljust(size - 1, b"a") + b"\0"
    return struct.pack("<2I5Q", 0x4D504C01, size, 0, 0, 0, 1, 0) + event


def test_the_header_of_a_mlpd():
    room = (64 << 10) - len(mlpd_header())
    capped(mlpd_header(b"a" * room) + mlpd_buffer(9), "report", status=0)
    refused = capped(mlpd_header(b"a" * (room + 1)) + mlpd_buffer(9), "report", status=1)
    assert "header is cut short or damaged" in refused.stderr


@pytest.mark.parametrize("excess", [0, 1])
def test_a_buffer_of_a_mlpd(excess):
    Path("file").write_bytes(mlpd_header() + mlpd_buffer((16 << 20) + excess) + mlpd_buffer(9))
    assert said(report("summary", trace="file"), "damaged") == bool(excess)


def log_compiles(beginnings, ends):
    steps = [("begin", number) for number in beginnings] + [("done", number) for number in ends]
    Path("methods.txt").write_text(
        "".join(
            f"JIT method {word:>6}: A:m{number} () elapsed: {second}s:0::0\n"
            for second, (word, number) in enumerate(steps)
        )
    )


def test_tracks_of_compiles_that_cross():
    log_compiles(range(257), range(257))
    jitwick("export", "methods.txt", "--to", "chrome", "-o", "out")
    events = json.loads(Path("out").read_text())["traceEvents"]
    tracks = [event["tid"] for event in events if event["name"].startswith("A:m")]
    assert (len(tracks), len(set(tracks))) == (257, 256)


def test_the_indentation_of_jit_times():
    log_compiles(range(502), reversed(range(502)))
    lines = run(JIT_TIMES, "-u", "methods.txt").stdout.splitlines()
    columns = [line.index("A:m") for line in lines if "A:m" in line]
    assert [(column - columns[0]) // 2 for column in columns] == [*range(501), 500]


@pytest.mark.parametrize("excess, cause", [(0, "not an AOT profile"), (1, "over 256 MiB")])
def test_the_size_of_a_fetched_profile(excess, cause):
    def answer():
        with contextlib.suppress(OSError), listener.accept()[0] as link:
            link.recv(16)
            for size in *[1 << 20] * 256, excess:
                link.sendall(bytes(size))

    Path("p").write_text("old")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        port = listener.getsockname()[1]
        refused = jitwick("aot", "fetch", port, "-o", "p", "--force", status=1)
    assert cause in refused.stderr and Path("p").read_text() == "old"
