"""How true the JVM's samples are, beside async-profiler's if ASYNC_PROFILER names its library, and
else beside the Flight Recorder's. And a soak of the stack walker."""

import itertools
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import large_java
from harness import (
    BUILD,
    JITWICK,
    ROOT,
    TIME_LIMIT_SECONDS,
    WORK,
    Command,
    jdks,
    output_of,
    record,
    result,
)

# The samples of each stack: its frames, outermost first, with semicolons between.
Stacks = Counter[str]
# Runs `java` with these arguments, and gives its output and its stacks.
Profiler = Callable[[Path, Command, bool], tuple[str, Stacks]]

RATE = 1000
JARS = Path("/usr/share/java")
TOMCAT = [JARS / f"{name}.jar" for name in ("tomcat10-embed-core", "jakarta-annotation-api", "h2")]
CLOJURE = [JARS / f"{name}.jar" for name in ("clojure", "spec.alpha", "core.specs.alpha")]
JAVAC = "com.sun.tools.javac.Main"
FAILED = re.compile(r"\(stack that could not|\[?(break_|unknown_|not_walkable)\w+\]?(;|$)")
JAVA_FRAME = re.compile(r"(^|;)[\w$./]+\.[\w$<>]+(\(|_\[[ij01]\])")


def read_folded() -> Stacks:
    stacks: Stacks = Counter()
    for line in (WORK / "samples.folded").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def stacks_in_trace() -> Stacks:
    output_of(
        [JITWICK, "export", "samples.jwk", "--to", "folded", "--force", "-o", "samples.folded"]
    )
    return read_folded()


def by_jitwick(tools: Path, arguments: Command, by_wall_clock: bool) -> tuple[str, Stacks]:
    options = ["--rate", str(RATE), *(["--wall-clock"] if by_wall_clock else [])]
    output = output_of(
        record("samples", "samples.jwk", [str(tools / "java"), *arguments], *options)
    )
    return output, stacks_in_trace()


def by_async_profiler(tools: Path, arguments: Command, by_wall_clock: bool) -> tuple[str, Stacks]:
    # By the wall clock it signals only a few threads at each tick, so it needs longer ticks.
    event, weight = ("wall", 20) if by_wall_clock else ("cpu", 1)
    interval = weight * 10**9 // RATE
    options = f"start,event={event},interval={interval},collapsed,ann,quiet,file=samples.folded"
    agent = f"-agentpath:{os.environ['ASYNC_PROFILER']}={options}"
    output = output_of([str(tools / "java"), agent, *arguments])
    return output, Counter({stack: weight * count for stack, count in read_folded().items()})


def by_flight_recorder(tools: Path, arguments: Command, _: bool) -> tuple[str, Stacks]:
    event = "+jdk.ExecutionSample"
    settings = f"settings=none,{event}#enabled=true,{event}#period={1000 // RATE}ms"
    recorder = [
        f"-XX:StartFlightRecording:{settings},filename=samples.jfr",
        "-Xlog:jfr+startup=off",
    ]
    output = output_of([str(tools / "java"), *recorder, *arguments])
    printed = output_of(
        [str(tools / "jfr"), "print", "--json", "--stack-depth", "64", "samples.jfr"]
    )
    stacks: Stacks = Counter()
    for sample in json.loads(printed)["recording"]["events"]:
        methods = [frame["method"] for frame in sample["values"]["stackTrace"]["frames"]]
        stacks[";".join(f"{m['type']['name']}.{m['name']}()" for m in reversed(methods))] += 1
    return output, stacks


def peer() -> tuple[str, Profiler]:
    if "ASYNC_PROFILER" in os.environ:
        return "async-profiler", by_async_profiler
    return "JFR", by_flight_recorder


def total(stacks: Stacks, text: str) -> int:
    return sum(count for stack, count in stacks.items() if text in stack)


def failed_percent(stacks: Stacks) -> float:
    """Of the program's own samples."""
    failed = sum(count for stack, count in stacks.items() if FAILED.match(stack))
    walked = sum(n for s, n in stacks.items() if not FAILED.match(s) and JAVA_FRAME.search(s))
    return 100 * failed / (failed + walked)


def worst_phase(output: str, stacks: Stacks) -> float:
    truth = {name: int(ms) for name, ms in map(str.split, output.splitlines())}
    # A failed stack is a sample that the phase lacks.
    whole = total(stacks, "Uneven.main") + sum(n for s, n in stacks.items() if FAILED.match(s))
    return max(
        100 * abs(total(stacks, f"Uneven.{name}") / whole - ms / sum(truth.values()))
        for name, ms in truth.items()
    )


def error_in_locked(output: str, stacks: Stacks) -> float:
    return 100 * abs(total(stacks, "Contended.locked") * 1000 / RATE / int(output) - 1)


def compile_java(folder: str, *arguments: str | Path) -> None:
    javac = next(iter(jdks().values())) / "javac"
    output_of([str(javac), "-nowarn", "-d", folder, *map(str, arguments)])


def java_sample_truth() -> None:
    programs = ROOT / "tests" / "programs" / "java"
    compile_java("sampled", programs / "Uneven.java", programs / "Contended.java")
    uneven, contended = ["-cp", "sampled", "Uneven", "3000"], [
        "-cp",
        "sampled",
        "Contended",
        "2000",
    ]
    other, by_other = peer()
    for name, tools in jdks().items():
        print(f"Programs whose times are known, {name}")
        points = worst_phase(*by_jitwick(tools, uneven, False))
        result("the worst of four phases, off its true share", points, " points", 3, 1)
        result(f"the same for {other}", worst_phase(*by_other(tools, uneven, False)), " points")
        error = error_in_locked(*by_jitwick(tools, contended, True))
        result("waiting for a monitor by the wall clock, off its true time", error, "%", 5, 2)
        if by_other is by_async_profiler:
            result(f"the same for {other}", error_in_locked(*by_other(tools, contended, True)), "%")


def real_programs(seconds: int) -> dict[str, tuple[str, Command]]:
    """The class path and the command of each that is installed."""
    large_java.write(WORK / "Large.java", 200)
    programs = {"javac": (".", [JAVAC, "-d", "classes-sampled", "Large.java"])}
    (WORK / "classes-sampled").mkdir(exist_ok=True)
    if all(jar.exists() for jar in TOMCAT + CLOJURE):
        tomcat, clojure = (":".join(map(str, jars)) for jars in (TOMCAT, CLOJURE))
        compile_java("sampled", "--release", "11", "-cp", tomcat, ROOT / "bench" / "WebShop.java")
        programs["Tomcat with H2"] = f"{tomcat}:sampled", ["WebShop", str(seconds)]
        script = str(ROOT / "bench" / "words.clj")
        programs["Clojure"] = clojure, ["clojure.main", script, str(seconds)]
    else:
        print("Skipped: Tomcat and Clojure, which `scripts/setup.sh bench` installs")
    return programs


def java_failed_stacks() -> None:
    other, by_other = peer()
    programs = real_programs(seconds=5)
    for name, tools in jdks().items():
        print(f"Stacks that could not be walked, of the program's own samples, {name}")
        for program, (path, command) in programs.items():
            arguments = ["-cp", path, *command]
            result(program, failed_percent(by_jitwick(tools, arguments, False)[1]), "%", 2, 0.3)
            # The Flight Recorder drops such samples without a trace.
            if by_other is by_async_profiler:
                theirs = failed_percent(by_other(tools, arguments, False)[1])
                result(f"the same for {other}", theirs, "%")


def attach_again_and_again(command: Command, seconds: int) -> tuple[str, int, Stacks]:
    """What the program says of unloading, the number of attaches, and all their stacks."""
    stacks: Stacks = Counter()
    attaches = 0
    limited = ["timeout", "-s", "KILL", str(seconds + TIME_LIMIT_SECONDS), *command]
    with open(WORK / "soak.log", "w+") as log, subprocess.Popen(
        limited, cwd=WORK, stdout=log, stderr=log
    ) as limit:
        while limit.poll() is None and "ready" not in (WORK / "soak.log").read_text():
            time.sleep(0.1)
        children = Path(f"/proc/{limit.pid}/task/{limit.pid}/children")
        java = children.read_text().strip() if limit.poll() is None else ""
        attach = [JITWICK, "attach", java, "-e", "samples,jit,gc", "-o", "samples.jwk"]
        while limit.poll() is None:
            clock = ["--wall-clock"] if attaches % 4 == 3 else []
            done = subprocess.run(
                [*attach, "--rate", str(RATE), "--duration", "3", *clock],
                cwd=WORK,
                capture_output=True,
                timeout=TIME_LIMIT_SECONDS,
            )
            # An attach fails by rights once the program has printed its last line.
            if done.returncode != 0 and "classes unloaded" in (WORK / "soak.log").read_text():
                break
            if done.returncode != 0 and limit.poll() is None:
                raise SystemExit(f"an attach to {' '.join(command)} failed:\n{done.stderr!r}")
            if done.returncode == 0 and not clock:
                stacks += stacks_in_trace()
            attaches += 1
    output = (WORK / "soak.log").read_text()
    if limit.returncode != 0:
        raise SystemExit(f"{' '.join(command)} gave {limit.returncode}:\n{output[-4000:]}")
    unloaded = re.search(r"\d+ classes unloaded", output)
    return unloaded[0] if unloaded else "", attaches, stacks


def java_walker_soak() -> None:
    """For SOAK_SECONDS in all, in turns of half a minute: each with another program, JDK and
    collector. It fails if a JVM does not end well."""
    turn_seconds = 30
    programs = real_programs(seconds=3)
    compile_java("turmoil", "--release", "8", ROOT / "bench" / "Turmoil.java")
    homes = [*BUILD.glob("runtimes/jdk-*/lib/jvm"), *BUILD.glob("runtimes/jdk-8")]
    javas = sorted(str(home / "bin" / "java") for home in homes) + [shutil.which("java") or "java"]
    collectors = ["G1", "Parallel", "Z", "Serial", "Shenandoah"]
    turns = [
        (javas[(c + p + j) % len(javas)], collector, program)
        for j in range(len(javas))
        for c, collector in enumerate(collectors)
        for p, program in enumerate(programs)
    ]
    print("A soak of the JVM's stack walker")
    end = time.monotonic() + int(os.environ.get("SOAK_SECONDS", 3600))
    for java, collector, program in itertools.cycle(turns):
        if time.monotonic() > end:
            break
        options = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", "-Xmx512m"]
        is_8 = "jdk-8" in java
        tried = subprocess.run([java, *options, "-version"], capture_output=True, text=True)
        if tried.returncode != 0 or (is_8 and program.startswith("Tomcat")):
            continue
        path, (main, *arguments) = programs[program]
        tools_jar = f":{Path(java).parents[1]}/lib/tools.jar" if is_8 else ""
        turmoil = [f"-Dprogram={path}{tools_jar}", "-cp", "turmoil", "Turmoil", str(turn_seconds)]
        method = "compile" if main == JAVAC else "main"
        command = [java, *options, *turmoil, main, method, *arguments]
        unloaded, attaches, stacks = attach_again_and_again(command, turn_seconds)
        print(
            f"  {tried.stderr.split()[2]:<12} {collector:<10} {program:<14} {attaches} attaches,"
            f" {sum(stacks.values())} samples, {failed_percent(stacks):.2f}% failed, {unloaded}",
            flush=True,
        )


BENCHMARKS = [java_sample_truth, java_failed_stacks, java_walker_soak]
