"""jitwick diff on exact counts: threads that race, rows that are new, and rows that are renamed."""

import itertools
import json
from pathlib import Path

import pytest
from support import JITWICK, record, run

FAILED = 3


def write_counts(**files):
    """Each file is a JVM's counts in JSON, given as calls by "package/Class.method"."""
    for path, counts in files.items():
        rows = [
            {
                "class_name": f"L{name.split('.')[0]};",
                "method_name": name.split(".")[1],
                "method_descriptor": "()V",
                "count": count,
            }
            for name, count in counts.items()
        ]
        Path(path).write_text(json.dumps(rows))


def judge(old="old", new="new", *flags, status=0):
    command = JITWICK, "diff", old, new, "--fail-above", 10, "--format", "json", *flags
    return json.loads(run(*command, status=status).stdout)


def failing(old="old", new="new", *flags):
    rows = judge(old, new, "--view", "calls", *flags, status=FAILED)["rows"]
    return {row["method"]: (row["old"], row["new"]) for row in rows if row["regression"]}


BIG = {"A.big": 3_000_000}
SCAN = "java/util/concurrent/ForkJoinPool.scan"
CAST = "java/lang/Class.cast"


@pytest.mark.parametrize("before", [0, 1])
@pytest.mark.parametrize("after", [11, 20_000])
def test_growth_from_zero_fails_as_growth_from_one_does(before, after):
    write_counts(old=BIG | ({"A.g": before} if before else {}), new=BIG | {"A.g": after})
    assert failing() == {"A.g()": (before, after)}


def test_a_new_method_with_a_few_calls_passes():
    write_counts(old=BIG, new=BIG | {"A.g": 9})
    assert judge()["verdict"] == "pass"


@pytest.mark.parametrize("before, after", [(500, 500), (500, 540), (500, 50), (10**6, 10**6)])
def test_a_renamed_method_is_no_regression(before, after):
    write_counts(old=BIG | {"A.was": before}, new=BIG | {"A.is": after})
    result = judge("old", "new", "--view", "calls")
    assert result["verdict"] == "pass"
    assert {r["method"]: r["renamed_from"] for r in result["rows"]} == {
        "A.was()": "",
        "A.is()": "A.was()",
    }


def test_a_vanished_row_accounts_for_one_new_row_and_no_more_calls():
    write_counts(
        old=BIG | {"A.was": 500},
        grown=BIG | {"A.is": 600},
        two=BIG | {"A.is": 500, "A.added": 520},
    )
    assert failing("old", "grown") == {"A.is()": (0, 600)}
    assert failing("old", "two") == {"A.added()": (0, 520)}


def test_a_row_of_the_platform_does_not_account_for_one_of_the_program():
    write_counts(old=BIG | {SCAN: 500}, new=BIG | {"A.added": 500})
    assert failing() == {"A.added()": (0, 500)}


def test_a_lambda_that_is_put_first_does_not_make_the_others_grow():
    def lambdas(*counts):
        return BIG | {f"A.lambda$main${number}": count for number, count in enumerate(counts)}

    write_counts(old=lambdas(5000, 100), new=lambdas(3, 5000, 100), more=lambdas(3, 5000, 120))
    assert judge()["verdict"] == "pass"
    assert failing("old", "more") == {"A.lambda$main$2()": (0, 120)}


def test_races_of_the_platform_fail_nothing_and_hide_nothing_of_the_program():
    calm = BIG | {SCAN: 20, CAST: 5600, "A.rare": 100}
    write_counts(
        old=calm,
        few=calm | {SCAN: 41, CAST: 7000},
        many=calm | {SCAN: 200_000, CAST: 305_000, "A.rare": 101},
        worse=calm | {SCAN: 200_000, CAST: 305_000, "A.rare": 120},
    )
    assert judge("old", "few")["verdict"] == "pass"
    result = judge("old", "many")
    assert result["verdict"] == "inconclusive"
    assert "from 5,600 to 305,000, which races between threads" in result["checks"][0]["reason"]
    assert failing("old", "worse") == {"A.rare()": (100, 120)}


def test_the_platform_fails_by_more_than_its_scheduler_explains():
    write_counts(old=BIG | {SCAN: 20, CAST: 5600}, new=BIG | {SCAN: 2000, CAST: 100_000})
    assert failing() == {"java.lang.Class.cast()": (5600, 100_000)}


def test_without_threads_a_small_count_of_the_platform_is_exact(system_mono, program):
    for trace, rare in ("old", "0"), ("new", "0" + 30 * " "):
        record("counts", system_mono, program("Racers"), "alone", 20_000, rare, trace=trace)
    assert "System.Number:IsWhite (int)" in failing()


def assert_no_pair_fails(events, *command, flags=()):
    traces = [f"{number}.jwk" for number in range(4)]
    for trace in traces:
        record(events, *command, flags=flags, trace=trace)
    for pair in itertools.permutations(traces, 2):
        assert judge(*pair)["verdict"] != "regression"


@pytest.mark.parametrize("shape", ["tasks", "await", "queue", "parallel"])
def test_threads_on_mono(system_mono, program, shape):
    command = system_mono, program("Racers"), shape, 20_000
    assert_no_pair_fails("counts,alloc,exceptions", *command, 100)
    record("counts", *command, 120, trace="more")
    assert failing("0.jwk", "more") == {"Racers:Rare (int)": (100, 120)}


@pytest.mark.parametrize("shape", ["fixed", "stealing"])
def test_threads_on_the_jvm(system_java, classes, shape):
    command = system_java, "-cp", classes, "Racers", shape, 20_000
    everything = "--include", "*"
    assert_no_pair_fails("counts", *command, 100, flags=everything)
    record("counts", *command, 120, flags=everything, trace="more")
    assert failing("0.jwk", "more") == {"Racers.rare(int)": (100, 120)}
