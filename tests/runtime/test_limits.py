"""A small file that asks for much gets a quick answer, under a cap on memory and time."""

import gzip
import struct
from pathlib import Path

import pytest
from nettrace_support import stored_sample
from support import JITWICK, SAMPLES, run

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
    assert "nest deeper than 64" in capped(aot_profile(65, 1), "aot", "show", status=1).stderr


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
