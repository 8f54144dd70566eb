"""Twenty minutes of recording with rotation, on a busy server. SOAK_SECONDS changes the time."""

import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from harness import JITWICK, ROOT, WORK, Command, compile_program, record, result, run

SECONDS = int(os.environ.get("SOAK_SECONDS", 1200))
KEPT_PARTS = 5


@dataclass
class Soaked:
    """The lists have an entry for each second."""

    served: int = 0
    counted: int = 0
    parts: dict[Path, bool] = field(default_factory=dict)  # whether each is complete
    recorder_mb: list[float] = field(default_factory=list)
    program_mb: list[float] = field(default_factory=list)
    disk_mb: list[float] = field(default_factory=list)


def child_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])


def resident_mb(pid: int) -> float:
    """Without mapped files: the spool is one, and counts as disk."""
    return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]) / 1000


def read_new_parts(folder: Path, soaked: Soaked) -> None:
    for part in sorted(set(folder.glob("soak-*.jwk")) - soaked.parts.keys()):
        command = [JITWICK, "report", str(part), "--view", "calls", "--format", "json"]
        report = json.loads(subprocess.check_output(command, timeout=60))
        soaked.parts[part] = report["complete"]
        for row in report["rows"]:
            soaked.counted += row["calls"] if re.match("Soak.[Hh]andle", row["method"]) else 0


def watch(name: str, events: str, program: Command) -> Soaked:
    folder, soaked = WORK / f"soak-{name}", Soaked()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    series = ["--rotate", "10s", "--keep", str(KEPT_PARTS)]
    command = record(events, f"{folder}/soak.jwk", [*program, str(SECONDS)], *series)
    limited = ["timeout", "-s", "KILL", str(SECONDS + 120), *command]
    with subprocess.Popen(limited, cwd=WORK, stdout=subprocess.PIPE) as process:
        end = time.monotonic() + SECONDS
        while time.monotonic() + 2 < end:
            time.sleep(1)
            recorder = child_of(process.pid)
            soaked.recorder_mb.append(resident_mb(recorder))
            soaked.program_mb.append(resident_mb(child_of(recorder)))
            # A part may go while du looks, which it takes for a failure.
            usage = subprocess.run(["du", "-sB1", folder], capture_output=True, timeout=60).stdout
            soaked.disk_mb.append(int(usage.split()[0]) / 1e6)
            read_new_parts(folder, soaked)
        soaked.served = int(process.communicate()[0])
    read_new_parts(folder, soaked)
    return soaked


def show_growth(what: str, sizes: list[float]) -> None:
    """The first quarter is left for warming up."""
    quarter = len(sizes) // 4
    early, late = max(sizes[quarter : 2 * quarter]), max(sizes[-quarter:])
    result(f"{what}: last quarter ({late:.1f} MB) against the second", late / early)


def soak() -> None:
    run(["javac", "-d", ".", str(ROOT / "bench" / "Soak.java")])
    servers = {
        "Mono": ("jit,calls,samples,alloc,gc,exceptions", ["mono", compile_program("Soak")]),
        "JVM": ("jit,counts,samples,alloc-stacks,gc", ["java", "-Xms64m", "-Xmx64m", "Soak"]),
    }
    with ThreadPoolExecutor() as pool:
        runs = {name: pool.submit(watch, name, *server) for name, server in servers.items()}
    for name, finished in runs.items():
        soaked = finished.result()
        print(f"{SECONDS} s on {name}: {soaked.served:,} requests, {len(soaked.parts)} parts")
        show_growth("memory of the program", soaked.program_mb)
        show_growth("memory of record", soaked.recorder_mb)
        show_growth("disk", soaked.disk_mb)
        result("requests that no part counts", soaked.served - soaked.counted, " ")
        result("parts that are not complete", list(soaked.parts.values()).count(False), " ")


BENCHMARKS = [soak]
