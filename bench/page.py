"""How long the page of a large trace takes to write and to use, and how large it is."""

import json
import random
import re
import shutil
import subprocess

import large_source
from harness import JITWICK, ROOT, TIME_LIMIT_SECONDS, WORK, interleave, record, result, run

LEAST_CALLS = 20_000_000
LEAST_STACKS = 1_000_000
EXPRESSIONS = [
    "({} + {})",
    "({} > 1 ? {} : 2)",
    "Math.Max({}, {})",
    "new[] {{ {}, {} }}.Length",
    "(int)({} * 1.5 - {})",
    "new List<int> {{ {} }}[{}]",
    "({}).ToString().IndexOf('1', {})",
]
STATEMENTS = [
    "if ({} > 0) {{ {} }}",
    "while ({} > x) {{ {} }}",
    "try {{ x = {}; }} finally {{ {} }}",
    "switch ({}) {{ case 1: {} break; }}",
    "lock (typeof(int)) {{ x += {}; {} }}",
]


def expression(chance: random.Random, depth: int) -> str:
    if depth == 0:
        return "x"
    parts = [expression(chance, depth - 1), expression(chance, chance.randrange(depth))]
    return chance.choice(EXPRESSIONS).format(*parts)


def statement(chance: random.Random, depth: int) -> str:
    inner = statement(chance, depth - 1) if depth else "x++;"
    return chance.choice(STATEMENTS).format(expression(chance, 3), inner)


def varied_source(methods: int) -> str:
    """The compiler's stacks follow the nesting of its input, so no two methods are alike."""
    chance = random.Random(1)
    bodies = (f"static void M{n}(int x) {{ {statement(chance, 3)} }}" for n in range(methods))
    head = "using System; using System.Collections.Generic; class Varied {"
    return "\n".join([head, *bodies, "}"])


def output_of(*command: str) -> str:
    return subprocess.run(
        command, cwd=WORK, stdout=subprocess.PIPE, check=True, text=True, timeout=TIME_LIMIT_SECONDS
    ).stdout


def count_in(pattern: str, *flags: str) -> int:
    found = re.search(pattern, output_of(JITWICK, "report", "page.jwk", *flags))
    assert found, pattern
    return int(found[1].replace(",", ""))


def page() -> None:
    (WORK / "varied.cs").write_text(varied_source(130))
    large_source.write(WORK / "plain.cs", 150)
    run(record("calls", "page.jwk", ["mono", "/usr/lib/mono/4.5/mcs.exe", "varied.cs", "plain.cs"]))
    calls = count_in(r"called most: \S+ of (\S+) calls")
    stacks = count_in(r"Call tree: 1 of (\S+)", "--view", "tree", "--limit", "1")
    print(f"The page of the C# compiler's trace: {calls:,} calls, {stacks:,} distinct stacks")
    assert calls >= LEAST_CALLS and stacks >= LEAST_STACKS
    cost = interleave(
        {
            "report": [JITWICK, "report", "page.jwk", "--view", "calls"],
            "view": [JITWICK, "view", "page.jwk", "--no-open", "-o", "page.html"],
        },
        rounds=5,
    )
    result(
        "view: time against report --view calls", cost["view"].cpu / cost["report"].cpu, "x", 3, 2
    )
    result("size of the page", (WORK / "page.html").stat().st_size / 1e6, " MB", 5, 4)
    chromium = shutil.which("chromium")
    if not chromium or not shutil.which("node"):
        print("Skipped: the page in a browser, which needs Chromium and Node")
        return
    times = json.loads(output_of("node", str(ROOT / "bench" / "page.js"), chromium, "page.html"))
    result("from opening it to a painted flame graph", times["open_ms"] / 1000, " s", 2, 1)
    result("from a click to the painted zoom, the slowest of 20", times["zoom_ms"], " ms", 100, 50)


BENCHMARKS = [page]
