"""What recording costs .NET, and how fast its traces are read."""

import json
import os

from harness import BUILD, JITWICK, ROOT, WORK, Command, interleave, record, result, run

HOME = BUILD / "runtimes" / "dotnet-10" / "lib" / "dotnet"
PROVIDERS = (
    "Microsoft-Windows-DotNETRuntime:0x80000008019:5,Microsoft-DotNETCore-SampleProfiler:0:4"
)


def compiler() -> Command:
    """Roslyn, with the class library."""
    program = next(HOME.glob("sdk/*/Roslyn/bincore/csc.dll"))
    references = HOME.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
    return [str(HOME / "dotnet"), str(program), "-optimize", *(f"-r:{path}" for path in references)]


def build(name: str) -> Command | None:
    if not HOME.exists():
        print("Skipped: .NET 10, which needs micromamba")
        return None
    run([*compiler(), f"-out:{name}.dll", str(ROOT / "bench" / f"{name}.cs")])
    options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }
    (WORK / f"{name}.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    return [str(HOME / "dotnet"), f"{name}.dll"]


def dotnet_record() -> None:
    program = build("Busy")
    if not program:
        return
    print(".NET 10, a program that ends at once")
    brief = [*program, "work", "1", "0"]
    commands = {"alone": brief, "default events": record("jit,samples,gc", "dotnet.jwk", brief)}
    alone, recorded = interleave(commands, rounds=5).values()
    result("record: the wall time that it adds", 1000 * (recorded.wall - alone.wall), " ms")
    print(".NET 10, Roslyn on a small file, which is mostly start-up")
    compiling = [*compiler(), "-out:Scratch.dll", str(ROOT / "bench" / "Busy.cs")]
    commands = {
        "alone": compiling,
        "default events": record("jit,samples,gc", "dotnet.jwk", compiling),
    }
    alone, recorded = interleave(commands, rounds=5).values()
    result("record: its wall time against none", recorded.wall / alone.wall)
    result("record: its CPU time against none", recorded.cpu / alone.cpu)
    for threads in sorted({1, min(len(os.sched_getaffinity(0)), 4)}):
        print(f".NET 10, CPU-bound, threads: {threads}")
        work = [*program, "work", str(threads), "1200"]
        commands = {"alone": work, "default events": record("jit,samples,gc", "dotnet.jwk", work)}
        alone, recorded = interleave(commands, rounds=3).values()
        result("record: its wall time against none", recorded.wall / alone.wall, "x", 1.15, 1.05)
        result("record: its CPU time against none", recorded.cpu / alone.cpu)


def write_nettrace(program: Command, name: str, rounds: int) -> float:
    """Returns its size in MB."""
    variables = {
        "EnableEventPipe": "1",
        "EventPipeOutputStreaming": "1",
        "EventPipeOutputPath": name,
        "EventPipeConfig": PROVIDERS,
    }
    settings = [f"DOTNET_{key}={value}" for key, value in variables.items()]
    run(["env", *settings, *program, "events", str(rounds)])
    return (WORK / name).stat().st_size / 1e6


def nettrace() -> None:
    program = build("Busy")
    if not program:
        return
    small_mb = write_nettrace(program, "small.nettrace", 40_000)
    large_mb = write_nettrace(program, "large.nettrace", 250_000)
    print(f"A .nettrace of {large_mb:.0f} MB: samples, allocations, exceptions and collections")
    commands = {
        "jitwick report": [JITWICK, "report", "large.nettrace"],
        "gzip -1": ["gzip", "-1", "-c", "large.nettrace"],
    }
    ours, theirs = interleave(commands, rounds=5).values()
    result("report: its time against gzip -1's", ours.cpu / theirs.cpu, "x", 2, 1)
    small = run([JITWICK, "report", "small.nettrace"]).peak_mb
    what = f"peak memory against that for {small_mb:.0f} MB of it ({small:.0f} MB)"
    result(what, ours.peak_mb / small, "x", 1.5, 1.1)
    for name in "small.nettrace", "large.nettrace":
        (WORK / name).unlink()


BENCHMARKS = [dotnet_record, nettrace]
