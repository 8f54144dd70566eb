"""`jitwick aot check`: staleness against assemblies, and coverage of a run."""

import json
import shutil
from pathlib import Path

import pytest
from support import build_shop, by_hand, jitwick, record, rows


@pytest.fixture
def shop(mono):
    program = build_shop("app")
    by_hand(mono, "jitwick-aot:output=p", program)
    return program


def check(*flags, status=0):
    return json.loads(
        jitwick("aot", "check", "p", "--format", "json", *flags, status=status).stdout
    )


def states(result):
    return {row["name"]: row["state"] for row in result["assemblies"]}


def test_a_fresh_profile(mono, shop):
    result = check("--against", "app")
    assert states(result) == {
        "mscorlib": "unchecked",
        "System.Core": "unchecked",
        "Shop": "current",
        "Stock": "current",
    }
    framework = Path(mono).resolve().parents[1] / "lib" / "mono" / "4.5"
    result = check("--against", ".", "--against", framework)
    assert set(states(result).values()) == {"current"}
    assert result["methods"] > 100 and result["gone"] == [] and result["stale"] is False
    assert "is up to date" in jitwick("aot", "check", "p", "--against", "app").stdout


def test_rebuilt_and_changed_assemblies(shop):
    build_shop("app", "-optimize")
    assert states(check("--against", "app", status=3))["Shop"] == "rebuilt"
    assert check("--against", "app", "--ignore-rebuilds")["gone"] == []
    build_shop("app", "-d:CHANGED")
    gone = check("--against", "app", "--ignore-rebuilds", status=3)["gone"]
    assert [row["method"] for row in gone] == ["Stock:Edition ()"]
    assert (
        "Stock:Edition (): no method"
        in jitwick("aot", "check", "p", "--against", "app", status=3).stdout
    )


def test_a_missing_or_damaged_assembly(shop):
    Path("app/Stock.dll").write_bytes(Path("app/Stock.dll").read_bytes()[:700])
    assert (
        "Stock.dll: the assembly is cut"
        in jitwick("aot", "check", "p", "--against", "app", status=1).stderr
    )
    Path("app/Stock.dll").unlink()
    result = check("--against", "app", status=3)
    assert states(result)["Stock"] == "missing"
    assert {row["cause"] for row in result["gone"]} == {"no assembly Stock"}
    assert "No such file" in jitwick("aot", "check", "p", "--against", "typo", status=1).stderr
    jitwick("aot", "check", "p", status=2)


def test_an_assembly_is_found_by_its_own_name(shop):
    shutil.move("app/Stock.dll", "app/renamed.dll")
    assert states(check("--against", "app"))["Stock"] == "current"


def test_of_several_builds_the_least_deep_count(shop):
    shutil.move("app", "Release")
    build_shop("Debug", "-d:CHANGED")
    assert states(check("--against", "."))["Stock"] == "current"
    shutil.copy("Debug/Stock.dll", ".")
    assert states(check("--against", ".", status=3))["Stock"] == "rebuilt"


def test_coverage_of_a_run(mono, shop):
    record("jit", mono, shop)
    same = check("t.jwk")["coverage"]
    # Threads race, so a run may take a slow path of corlib that another did not.
    assert not [row for row in same["missed"] if "Shop" in row["method"]]
    assert same["covered"]["methods"] > 100 and same["beyond_format"]["methods"] > 10

    record("jit", mono, shop, "rare")
    coverage = check("--against", "app", "--trace", "t.jwk")["coverage"]
    missed = {row["method"]: row["jit_ns"] for row in coverage["missed"]}
    times = {name: row["self_ns"] for name, row in rows("jit").items()}
    for name in "Shop:Rare ()", "Stock:Same<single> (single)":
        assert missed[name] == times[name] > 0
    assert list(missed.values()) == sorted(missed.values(), reverse=True)
    assert coverage["uncovered"] == {"methods": len(missed), "jit_ns": sum(missed.values())}
    assert "Missed, costliest first" in jitwick("aot", "check", "p", "t.jwk").stdout
