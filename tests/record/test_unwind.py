"""The native unwinder, on this processor and on an emulated aarch64."""

import platform
import re

from pathlib import Path
from types import SimpleNamespace

import pytest
from support import BUILD, EMULATOR, run

X86_64 = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15".split()
REGISTERS = {name: number for number, name in enumerate(X86_64)}
REGISTERS |= {f"x{number}": number for number in range(31)} | {"sp": 31}
CFA = 254


@pytest.fixture(params=[platform.machine(), "emulated"])
def machine(request):
    is_emulated = request.param == "emulated"
    build = request.getfixturevalue("arm_build") if is_emulated else BUILD
    command = [*(EMULATOR if is_emulated else []), build / "tests" / "unwind_driver"]
    return SimpleNamespace(
        drive=lambda *arguments, **options: run(*command, *arguments, **options).stdout,
        libraries=Path(f"{EMULATOR[-1]}/lib" if is_emulated else f"/lib/{request.param}-linux-gnu"),
        is_emulated=is_emulated,
    )


def rows_by_readelf(library):
    """The address of each row of the table, and of the byte before the next, with its columns."""
    text = run("readelf", "--debug-dump=frames-interp,no-follow-links", library).stdout
    for entry in text.split("\n\n"):
        head, *lines = entry.strip().splitlines() or [""]
        if " FDE " not in head or not lines:
            continue
        rows = [re.sub(r" \(\w+\)", "", line).split() for line in lines[1:]]
        starts = [int(row[0], 16) for row in rows]
        end_of_code = int(head.split("..")[1], 16)
        for row, start, end in zip(rows, starts, [*starts[1:], end_of_code]):
            for address in {start, end - 1} if start < end <= end_of_code else ():
                yield address, dict(zip(lines[0].split(), row))


def pattern_for(cell):
    """How the driver prints what readelf shows in a cell. It does not show expressions."""
    if cell in ("u", "s"):
        return "unchanged|undefined"
    if cell in ("exp", "vexp"):
        return "is|at"
    if re.fullmatch(r"r\d+", cell):
        return rf"is:{cell[1:]}\+0$"
    base, offset = re.fullmatch(r"(\w+)([-+]\d+)", cell).groups()
    start = {"c": f"at:{CFA}", "v": f"is:{CFA}"}.get(base) or f"is:{REGISTERS[base]}"
    return re.escape(start + offset) + "$"


def assert_rules_are_readelfs(machine, library):
    rows = list(rows_by_readelf(library))
    addresses = "".join(f"{address:x}\n" for address, _ in rows)
    printed = machine.drive("rules", library, input=addresses).splitlines()
    assert len(printed) == len(rows) > 1000
    for (address, row), line in zip(rows, printed):
        kind, *places = line.split()
        cells = [row["CFA"], row.get("ra", "u"), row.get("rbp", row.get("x29", "u"))]
        agrees = all(re.match(pattern_for(cell), place) for cell, place in zip(cells, places))
        assert kind != "0" and agrees, f"{address:x}: {row} against {line}"


@pytest.mark.parametrize("library", ["libc.so.6", "libm.so.6"])
def test_every_rule_of_a_library_is_the_one_that_readelf_shows(machine, library):
    assert_rules_are_readelfs(machine, machine.libraries / library)


@pytest.mark.parametrize("machine", [platform.machine()], indirect=True)
def test_every_rule_of_hotspot_is_the_one_that_readelf_shows(machine, system_java):
    home = system_java.parents[1]
    assert_rules_are_readelfs(machine, next(home.glob("**/server/libjvm.so")))


def test_a_walk_from_any_instruction_reaches_the_start_of_its_thread(machine):
    crypto = [] if machine.is_emulated else ["libcrypto.so.3"]
    # On aarch64, glibc's table for binding a function at its first call is wrong.
    binding = {"LD_BIND_NOW": "1"} if machine.is_emulated or platform.machine() != "x86_64" else {}
    right, wrong, through_handler, last_wrong = machine.drive("walk", *crypto, env=binding).split()
    assert (int(wrong), last_wrong) == (0, "nowhere+0")
    assert int(right) >= 4000 and int(through_handler) > 0


def test_nonsense_on_the_stack_and_unloaded_libraries_cause_no_fault(machine):
    steps, known_after_unloading, readable_in_guard = machine.drive(
        "nonsense", "libresolv.so.2"
    ).split()
    assert int(steps) > 1000 and (known_after_unloading, readable_in_guard) == ("0", "0")
