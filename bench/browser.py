"""What recording in the browser costs: the start of an app, with the recorder and without."""

import json
import os
import re
import shutil
import subprocess
import sys

from harness import BUILD, JITWICK, ROOT, WORK, result, run

PROGRAMS = ROOT / "tests" / "programs" / "browser"
TIME_LIMIT_SECONDS = 180


def launch(command: list[str]) -> "subprocess.Popen[str]":
    limited = ["timeout", "-s", "KILL", str(TIME_LIMIT_SECONDS), *command]
    pipe = subprocess.PIPE
    return subprocess.Popen(limited, cwd=WORK, text=True, stdin=pipe, stdout=pipe, stderr=pipe)


def time_start(chromium: str, page: str, is_recorded: bool) -> float:
    """Seconds from asking for the page until the write-at method has returned, by when the profile
    is written. The plain start uses the same server, with the recorder's script blocked."""
    flags = ["--page", page, "--port", "0", "--write-at", "Kiosk.App::StopProfile"]
    with launch([JITWICK, "browser", "kiosk", *flags]) as tool:
        assert tool.stderr
        address = re.findall(r"http://\S+", tool.stderr.readline())
        mode = [] if is_recorded else ["--plain"]
        with launch(["node", str(PROGRAMS / "visit.js"), chromium, *address, *mode]) as visitor:
            assert visitor.stdout
            events = map(json.loads, visitor.stdout)
            end = next((event for event in events if event.get("console") == "later"), None)
            complaint = visitor.communicate()[1]
        if not (is_recorded and end):
            tool.terminate()
    if not end or (is_recorded and tool.returncode != 0):
        raise SystemExit(f"{page} did not start, or gave no profile:\n{complaint}")
    return float(end["ms"]) / 1000


def browser() -> None:
    print("A .NET WebAssembly app's start in Chromium, with an AOT profile recorded and without")
    dotnet = BUILD / "runtimes" / "dotnet-10" / "lib" / "dotnet"
    chromium = shutil.which("chromium")
    if not chromium or not (dotnet / "sdk").exists():
        print("Skipped: it needs Chromium, and the .NET 10 SDK, which needs micromamba")
        return
    shutil.rmtree(WORK / "kiosk", ignore_errors=True)
    sources = [str(path) for path in (dotnet, PROGRAMS / "Kiosk.cs", PROGRAMS / "pages")]
    run([sys.executable, str(PROGRAMS / "make_site.py"), *sources, "kiosk"])
    for loader, page in ("dotnet.js", "index.html"), ("Blazor", "blazor.html"):
        rounds = [
            (time_start(chromium, page, False), time_start(chromium, page, True))
            for _ in range(int(os.environ.get("BENCH_ROUNDS", 5)))
        ]
        plain, recorded = (min(times) for times in zip(*rounds))
        print(f"    {loader:<24} {plain:7.3f} s plain, {recorded:.3f} s recorded")
        result(f"{loader}: the recorded start over the plain one", recorded / plain, must=4, aim=4)


BENCHMARKS = [browser]
