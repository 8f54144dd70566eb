"""What timed calls and throws cost on the JVM, beside JFR's MethodTiming, which gives no stacks."""

import large_java
from harness import ROOT, WORK, Command, interleave, jdks, record, result, run, slowdowns
from java import javac

METHOD_TIMING = "-XX:StartFlightRecording:method-timing=TinyCalls,filename=timing.jfr"


def added_ns(costs: dict[str, float], name: str, calls: int) -> float:
    """For each call, beyond what the program takes alone and what the tool takes to start."""
    return (costs[name] - costs[f"{name}, idle"]) / calls * 1e9 - costs["ns alone"]


def java_calls() -> None:
    installed = jdks()
    if "JDK 25" not in installed:
        return
    tools = installed["JDK 25"]
    run([str(tools / "javac"), "-d", ".", str(ROOT / "bench" / "TinyCalls.java")])
    many, few = 200_000_000, 20_000_000
    for shape in ("loop", "recursion"):
        print(f"Timed calls: a tiny call in a {shape}, JDK 25; the recorder's CPU is included")

        def program(count: int, *options: str) -> Command:
            return [str(tools / "java"), *options, "TinyCalls", shape, str(count), "1", "0"]

        commands = {
            "alone": program(many),
            "alone, idle": program(0),
            "calls": record("calls", "tiny.jwk", program(many)),
            "calls, idle": record("calls", "tiny.jwk", program(0)),
            "exact times": record("calls", "tiny.jwk", program(few), "--exact-times"),
            "JFR": program(few, METHOD_TIMING),
            "JFR, idle": program(0, METHOD_TIMING),
        }
        costs = {name: cost.cpu for name, cost in interleave(commands, rounds=3).items()}
        costs["exact times, idle"] = costs["calls, idle"]
        costs["ns alone"] = (costs["alone"] - costs["alone, idle"]) / many * 1e9
        ours, jfr = added_ns(costs, "calls", many), added_ns(costs, "JFR", few)
        exact = added_ns(costs, "exact times", few)
        result("calls: added CPU for a call", ours, " ns")
        result("calls: less than JFR's MethodTiming adds", jfr / ours, "x", 1, 5)
        result("the same with --exact-times", jfr / exact)


def java_calls_in_javac() -> None:
    large_java.write(WORK / "Large.java", 200)
    for name, tools in jdks().items():
        print(f"Timed calls and throws: javac on 5,000 lines, {name}")
        others = {
            "calls": record("calls", "calls.jwk", javac(tools, "calls")),
            "exceptions": record("exceptions", "throws.jwk", javac(tools, "throws")),
        }
        for events, slowdown in slowdowns(javac(tools, "alone"), others, rounds=3).items():
            result(f"{events}: slowdown", slowdown)


BENCHMARKS = [java_calls, java_calls_in_javac]
