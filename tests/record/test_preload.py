"""The library that `record` preloads for the sake of JVMs harms no other program."""

import os
import platform
import shutil
import sys
from pathlib import Path

import pytest
from support import record, run, unavailable

HELLO = '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }'
# With no C library, since few machines have the 32-bit headers.
BARE_32_BIT = 'void _start(void) { __asm__("int $0x80" : : "a"(1), "b"(0)); }'
SPAWNS = "import os, sys; os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ); os.wait()"
WRAPS_PUTS = """
#define _GNU_SOURCE
#include <dlfcn.h>
int puts(const char *text) {
    int (*next)(const char *) = dlsym(RTLD_NEXT, "puts");
    return next(WORD), next(text);
}"""


def build(source, output, *flags, compiler="cc"):
    if not shutil.which(compiler):
        unavailable(f"{compiler} is not installed")
    run(compiler, "-x", "c", "-", "-o", output, *flags, input=source)


def assert_same_as_alone(*command, **options):
    alone = run(*command, **options)
    recorded = record("gc", *command, **options)
    *own, closing = recorded.stderr.splitlines(True)
    assert (recorded.stdout, "".join(own)) == (alone.stdout, alone.stderr)
    assert closing.startswith("jitwick: nothing was recorded")
    return recorded


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("cc", "-static"),
        ("cc", "-fsanitize=address"),
        ("cc", "-fsanitize=address -static-libasan"),
        ("musl-gcc", ""),
    ],
)
def test_programs_built_in_other_ways(compiler, flags):
    build(HELLO, "hello", *flags.split(), compiler=compiler)
    # The leak check needs ptrace, which containers forbid.
    assert_same_as_alone("sh", "-c", "./hello; ./hello", env={"ASAN_OPTIONS": "detect_leaks=0"})


@pytest.mark.parametrize(
    "starter",
    [
        [],
        ["env"],
        ["sh", "-c"],
        [sys.executable, "-c", SPAWNS],
    ],
)
def test_a_32_bit_program_gets_no_complaint_from_its_loader(starter):
    if platform.machine() != "x86_64" or not Path("/lib/ld-linux.so.2").exists():
        unavailable("there is no 32-bit C library")
    build(BARE_32_BIT, "narrow", "-m32", "-nostdlib", "-pie", "-fPIE")
    path = {"PATH": f"{os.environ['PATH']}:{Path.cwd()}"}
    result = assert_same_as_alone(*starter, "narrow", env=path)
    assert "into narrow or what it started: it is for another" in result.stderr


def test_the_users_own_libraries_still_find_each_other():
    """dlsym tells "next" by its caller, so ours must not seem to be that."""
    build(HELLO, "hello")
    for word in ("first", "second"):
        build(WRAPS_PUTS, f"{word}.so", "-shared", "-fPIC", f'-DWORD="{word}"')
    line = 'LD_PRELOAD="./first.so $LD_PRELOAD ./second.so" ./hello'
    assert assert_same_as_alone("sh", "-c", line).stdout == "second\nfirst\nsecond\nhello\n"
    assert_same_as_alone("./hello", env={"LD_PRELOAD": str(Path("first.so").resolve())})


def test_a_program_does_not_seem_to_have_a_jvm():
    probe = "import ctypes; print(hasattr(ctypes.CDLL(None), 'JNI_CreateJavaVM'))"
    assert assert_same_as_alone(sys.executable, "-c", probe).stdout == "False\n"


def test_closed_descriptors_and_a_cleared_environment_stay_so():
    line = "sh -c 'exec 3>&1 <&- >&- 2>&-; exec sh -c \"ls /proc/\\$\\$/fd >&3\"'; env -i env"
    assert_same_as_alone("sh", "-c", line)
