"""What allocations and heap snapshots cost."""

from harness import (
    JITWICK,
    WORK,
    Command,
    compile_program,
    interleave,
    offline,
    record,
    result,
    run,
)

# With a nursery that holds everything, the program's own collections are the only large ones.
ONE_COLLECTION = "--gc-params=nursery-size={}m,major=marksweep"


def stock(options: str, *program: str) -> Command:
    return offline(["mono", f"--profile=log:nodefaults,{options},output=stock.mlpd", *program])


def compare_allocations(events: str, stock_options: str, count: int, must: int, aim: int) -> None:
    print(f"{count:,} allocations")
    program = [compile_program("Allocate"), str(count)]
    commands = {
        "alone": ["mono", *program],
        f"jitwick {events}": record(events, "alloc.jwk", ["mono", *program]),
        f"stock {stock_options}": stock(stock_options, *program),
    }
    alone, ours, theirs = (cost.cpu for cost in interleave(commands, rounds=3).values())
    each = [f"{(cpu - alone) * 1e9 / count:.1f} ns" for cpu in (ours, theirs)]
    print(f"    added for each: {each[0]} against {each[1]}")
    less = (theirs - alone) / (ours - alone)
    result(f"{events}: times less added CPU than stock", less, "x", must, aim)
    (WORK / "stock.mlpd").unlink()


def allocations() -> None:
    compare_allocations("alloc", "alloc,maxframes=0", 30_000_000, 8, 25)
    compare_allocations("alloc-stacks", "alloc", 3_000_000, 50, 150)


def least_pauses(commands: list[Command], rounds: int) -> list[float]:
    """In seconds, over interleaved rounds."""
    pauses: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, times in zip(commands, pauses):
            run(command)
            times.append(int((WORK / "pause").read_text()) / 1e7)
    return [min(times) for times in pauses]


def snapshots(*program: str) -> Command:
    return record("heap", "heap.jwk", ["mono", *program], "--snapshots", "major")


def big_heap(objects: int, nursery_mb: int) -> list[str]:
    return [ONE_COLLECTION.format(nursery_mb), compile_program("BigHeap"), str(objects)]


def heap() -> None:
    objects = 5_000_000
    print(f"One snapshot of {objects:,} objects")
    program = big_heap(objects, 256)
    old = [*program, "old"]
    commands = [
        ["mono", *old],
        ["mono", "--profile=floor:heap", *old],
        snapshots(*old),
        stock("heapshot", *old),
    ]
    alone, floor, ours, theirs = least_pauses(commands, rounds=8)
    print(f"    pause: {alone:.3f} s alone, {floor:.3f} s with an empty callback,", end=" ")
    print(f"{ours:.3f} s with jitwick, {theirs:.3f} s with stock")
    result("heap: times less pause than stock", theirs / ours, "x", 3, 6)
    result("the same for an empty callback", theirs / floor)
    result("the same without the collection itself", (theirs - alone) / (ours - alone))

    run(snapshots(*program))
    run(stock("heapshot", *program))
    report = [JITWICK, "report", "heap.jwk", "--view", "heap"]
    stock_report = ["mprof-report", "--traces", "--reports=heapshot", "stock.mlpd"]
    small = interleave({"jitwick report": report}, rounds=3)["jitwick report"]
    faster = run(stock_report).cpu / small.cpu
    result("retained sizes: times faster than mprof-report", faster, "x", 1, 3)
    result("retained sizes: bytes an object (at most 100)", small.peak_mb * 1e6 / objects, " ")
    (WORK / "stock.mlpd").unlink()

    print("Ten times as many, with a list of 25 million")
    program = big_heap(10 * objects, 2048)
    old = [*program, "old"]
    longer_alone, longer = least_pauses([["mono", *old], snapshots(*old)], rounds=2)
    run(snapshots(*program))
    large = interleave({"jitwick report": report}, rounds=3)["jitwick report"]
    result("pause, against the smaller", longer / ours)
    result("the same for the collection alone", longer_alone / alone)
    result("time for retained sizes", large.cpu / small.cpu)
    result("memory for retained sizes", large.peak_mb / small.peak_mb)
    (WORK / "heap.jwk").unlink()


BENCHMARKS = [allocations, heap]
