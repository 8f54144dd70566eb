"""Runs commands in interleaved rounds, and prints ratios beside their targets."""

import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("JITWICK_BUILD", ROOT / "build")).resolve()
WORK = BUILD / "bench" / "work"
JITWICK = str(BUILD / "bin" / "jitwick")
TIME_LIMIT_SECONDS = 600

Command = list[str]


@dataclass
class Cost:
    cpu: float
    wall: float
    peak_mb: float


def run(command: Command) -> Cost:
    """The cost of the command and of every process that it waited for."""
    libraries = f"{BUILD / 'bench'}:{BUILD / 'lib' / 'jitwick'}"
    peak = WORK / f"peak-{threading.current_thread().name}"
    # A child of this process would start with this process's peak memory, so GNU time measures it.
    limited = ["timeout", "-s", "KILL", str(TIME_LIMIT_SECONDS), "time", "-f%M", f"-o{peak}"]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.monotonic()
        child = subprocess.Popen(
            limited + command,
            cwd=WORK,
            env={**os.environ, "LD_LIBRARY_PATH": libraries},
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
        if child.returncode != 0:
            log.seek(0)
            raise SystemExit(f"{shlex.join(command)} failed:\n{log.read()}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read_text()) / 1000)


def output_of(command: Command, seconds: float = TIME_LIMIT_SECONDS) -> str:
    done = subprocess.run(command, cwd=WORK, capture_output=True, text=True, timeout=seconds)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def interleave(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """The least cost of each command, since a busy machine only ever adds to it. Every round runs
    them all, so that they share the quiet spells."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for number in range(int(os.environ.get("BENCH_ROUNDS", rounds))):
        for name in list(commands)[:: -1 if number % 2 else 1]:
            costs[name].append(run(commands[name]))
    least = {}
    for name, runs in costs.items():
        cpu = [cost.cpu for cost in runs]
        least[name] = Cost(min(cpu), min(cost.wall for cost in runs), runs[0].peak_mb)
        print(
            f"    {name:<24} {min(cpu):7.3f} s CPU (median {statistics.median(cpu):.3f}),"
            f" {least[name].wall:.3f} s wall, {least[name].peak_mb:.0f} MB"
        )
    return least


def slowdowns(alone: Command, others: dict[str, Command], rounds: int) -> dict[str, float]:
    """Median ratios of CPU time, for differences that noise would drown. A round's commands run
    at once on one processor, and so meet the same noise."""
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    commands = {"alone": alone, **others}
    ratios: dict[str, list[float]] = {name: [] for name in others}
    with ThreadPoolExecutor(len(commands)) as pool:
        for number in range(int(os.environ.get("BENCH_ROUNDS", rounds))):
            # Whichever starts first comes out a little cheaper, so they take turns.
            names = [list(commands)[(number + i) % len(commands)] for i in range(len(commands))]
            costs = dict(zip(names, pool.map(run, (pinned + commands[name] for name in names))))
            for name in others:
                ratios[name].append(costs[name].cpu / costs["alone"].cpu)
    for name, values in ratios.items():
        print(f"    {name:<24} {min(values):.3f}x to {max(values):.3f}x")
    return {name: statistics.median(values) for name, values in ratios.items()}


def offline(command: Command) -> Command:
    """Mono's stock profiler listens on every interface, so it gets a network of its own."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", "-n", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]


def record(events: str, trace: str, command: Command, *options: str) -> Command:
    return [JITWICK, "record", "-q", "-e", events, "-o", trace, *options, "--", *command]


def result(what: str, value: float, unit: str = "x", must: float = 0, aim: float = 0) -> None:
    """`must` and `aim` tell between them whether more is better."""
    line = f"  {what:<64} {value:7.{1 if value >= 10 else 2}f}{unit}"
    if must:
        sign = 1 if aim > must else -1
        met = sum(sign * value >= sign * target for target in (must, aim))
        line += f"   must {must}, aim {aim}: {('MISSED', 'must met', 'aim met')[met]}"
    print(line)


def compile_program(name: str, *options: str) -> str:
    run(["mcs", "-optimize", *options, f"-out:{name}.exe", str(ROOT / "bench" / f"{name}.cs")])
    return f"{name}.exe"


def jdks() -> dict[str, Path]:
    """The folder of tools of each JDK that is installed."""
    javac = shutil.which("javac")
    found = {"the system's JDK": Path(javac).resolve().parent} if javac else {}
    newest = BUILD / "runtimes" / "jdk-25" / "lib" / "jvm" / "bin"
    if newest.exists():
        found["JDK 25"] = newest
    else:
        print("Skipped: JDK 25, which needs micromamba")
    return found
