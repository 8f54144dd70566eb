"""circles.py BUILD: fails if source files call each other in a circle.

It reads the symbols of the built objects, so it sees calls and not only includes."""

import graphlib
import json
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def objects_by_source(build: Path) -> dict[Path, Path]:
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = entry["command"].split()
        source = Path(entry["file"])
        if source.is_relative_to(SOURCE):
            found[source.relative_to(SOURCE)] = Path(
                entry["directory"], words[words.index("-o") + 1]
            )
    return found


def symbols(path: Path, selection: str) -> list[str]:
    command = ["nm", "--extern-only", "--format=just-symbols", selection, str(path)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def may_link(caller: Path, callee: Path) -> bool:
    """Each agent is a program of its own, and may use a name that another one has."""
    if callee.parts[0] != "agent":
        return callee.parts[0] == "format" or caller.parts[0] != "agent"
    return caller.parts[0] == "agent" and callee.parts[1] in ("core", caller.parts[1])


def main(build: Path) -> None:
    objects = objects_by_source(build)
    definers: dict[str, list[Path]] = {}
    for source, path in objects.items():
        for name in symbols(path, "--defined-only"):
            definers.setdefault(name, []).append(source)
    callees = {
        source: {
            callee
            for name in symbols(path, "--undefined-only")
            for callee in definers.get(name, [])
            if may_link(source, callee)
        }
        for source, path in objects.items()
    }
    try:
        graphlib.TopologicalSorter(callees).prepare()
    except graphlib.CycleError as error:
        circle = " -> ".join(str(source) for source in reversed(error.args[1]))
        raise SystemExit(f"these files call each other in a circle: {circle}") from None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
