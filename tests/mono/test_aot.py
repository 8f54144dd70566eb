"""The AOT recorder and the tools for its profiles, against the real aprofutil and AOT compiler."""

import json
import os
import re
import shutil
import socket
from pathlib import Path

import pytest
from support import AGENTS, BY_HAND, by_hand, field_folder, jitwick, record, run, start

BEFORE = ["Main", "First", "Deep", "Generic"]
WHOLE = [*BEFORE, "Started", "Later"]


def show(path="p", *flags):
    return json.loads(jitwick("aot", "show", path, "--format", "json", *flags).stdout)


def own_methods(path="p"):
    return [row["name"] for row in show(path, "--filter-module", "^Startup$")["methods"]]


def recorder(mono, options, *arguments, status=4, **more):
    return by_hand(mono, f"jitwick-aot:{options}", *arguments, status=status, **more)


def waiting(mono, options, program):
    return start(mono, f"--profile=jitwick-aot:{options}", program("Startup"), "wait", env=BY_HAND)


def test_the_profile_is_right_and_the_real_tools_take_it(mono, program):
    shutil.copy(program("Startup"), "Startup.exe")
    result = recorder(mono, "output=p", "Startup.exe")
    assert result.stdout == "" and re.search(
        r"cannot hold \d+ more .* [1-9]\d* generic over arrays", result.stderr
    )
    assert own_methods() == WHOLE
    found = {row["name"]: row for row in show("p", "--filter-method", "App")["methods"]}
    assert (found["Deep"]["type"], found["Deep"]["parameters"]) == ("App.Outer/Middle/Inner", 2)
    assert found["Generic"]["generic_arguments"] == ["App.Money"]
    assert found["EnsureCapacity"]["type"] == "System.Collections.Generic.List`1<App.Money>"
    assert run("aprofutil", "-as", "p").stdout == jitwick("aot", "show", "-as", "p").stdout

    run(mono, "--aot=profile=p,profile-only", "Startup.exe")
    record("jit", mono, "Startup.exe", status=4)
    rows = json.loads(jitwick("report", "t.jwk", "--view", "jit", "--format", "json").stdout)[
        "rows"
    ]
    assert [
        row["precompiled_loads"] for row in rows if re.search(":(Deep|Later) ", row["method"])
    ] == [1, 1]


def test_under_the_stock_name(mono, program):
    preload = {"LD_PRELOAD": str(AGENTS / "libmono-profiler-aot.so")}
    run(mono, "--profile=aot", program("Startup"), env=preload, status=4)
    assert own_methods("output.aotprofile") == WHOLE


def test_an_unhandled_exception_still_replaces_the_file(mono, program):
    Path("p").write_text("AOTPROFILE, old")
    with open("p") as old:
        recorder(mono, "output=p", program("Startup"), "throw", status=1)
        assert old.read() == "AOTPROFILE, old"
    assert own_methods() == WHOLE and os.listdir() == ["p"]


@pytest.mark.parametrize("method", ["App.Startup:Started", "App.Startup::Started"])
def test_write_at_method(mono, program, method):
    result = recorder(mono, f"output=p,verbose,write-at-method={method}", program("Startup"))
    assert own_methods() == BEFORE and "App.Startup:First ()" in result.stderr


def test_write_at_a_method_of_a_type_nested_twice(mono, program):
    recorder(mono, "output=p,write-at-method=App.Outer/Middle/Inner:Deep", program("Startup"))
    assert own_methods() == ["Main", "First"]


def test_the_recorder_has_all_that_a_trace_of_its_run_has(mono, program):
    record("jit", mono, "--profile=jitwick-aot:output=p", program("Startup"), status=4)
    assert (
        json.loads(jitwick("aot", "check", "p", "t.jwk", "--format", "json").stdout)["coverage"][
            "missed"
        ]
        == []
    )
    assert "replace an input" in jitwick("aot", "merge", "t.jwk", "-o", "t.jwk", status=2).stderr


def test_a_method_to_write_at_that_never_comes(system_mono, program):
    result = recorder(system_mono, "output=p,write-at-method=Other:Started", program("Startup"))
    assert "was never compiled" in result.stderr and own_methods() == WHOLE


@pytest.mark.parametrize(
    "when, expected", [("", WHOLE), (",write-at-method=App.Startup:Started", BEFORE)]
)
def test_send_to_method(mono, program, when, expected):
    recorder(mono, f"send-to-method=App.Startup:Receive,send-to-arg=sent{when}", program("Startup"))
    assert own_methods("sent") == expected and os.listdir() == ["sent"]


@pytest.mark.parametrize(
    "name, cause", [("Missing", "no loaded"), ("Mistyped", "must be"), ("Throws", "threw")]
)
def test_a_bad_method_to_send_to(mono, program, name, cause):
    result = recorder(mono, f"output=p,send-to-method=App.Startup:{name}", program("Startup"))
    assert cause in result.stderr and own_methods() == WHOLE


@pytest.mark.parametrize(
    "options, path", [("output=p", "p"), ("send-to-method=App.Startup:Receive", "null")]
)
def test_duration(mono, program, options, path):
    with waiting(mono, f"duration=2,{options}", program) as process:
        assert "AOT profile" in process.stderr.readline()
        process.communicate("\n")
    assert process.returncode == 4 and own_methods(path) == [*BEFORE, "Started"]


def test_port(mono, program):
    with waiting(mono, "output=p,port=0", program) as process:
        port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
        process.stdout.readline()
        assert f" 0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
        assert "App.Startup:Started ()" in run("aprofutil", "-m", "-p", port).stdout
        jitwick("aot", "fetch", port, "-o", "fetched")
        with socket.create_connection(("127.0.0.1", port), timeout=60) as client:
            client.sendall(b"quit\n")
        while "written" not in (line := process.stderr.readline()):
            assert line
        assert "Connection refused" in jitwick("aot", "fetch", port, status=1).stderr
        process.communicate("\n")
    assert own_methods("fetched") == own_methods() == [*BEFORE, "Started"]


def test_other_outputs(system_mono, program):
    recorder(system_mono, "output=|cat >piped", program("Startup"))
    with open("described", "wb") as file:
        recorder(
            system_mono, f"output=#{file.fileno()}", program("Startup"), pass_fds=[file.fileno()]
        )
    recorder(system_mono, "output=+p", program("Startup"))
    assert [own_methods(path) for path in os.listdir()] == [WHOLE] * 3
    for options, message in [
        ("output=no/p", "No such file"),
        ("output=|false", "cannot write"),
        ("durtion=1", "did you mean 'duration'"),
        ("port=http", "takes a number"),
    ]:
        assert message in recorder(system_mono, options, program("Startup")).stderr


def test_a_pipe_that_nobody_reads_does_not_hold_the_program_up(system_mono, program):
    os.mkfifo("pipe")
    result = recorder(system_mono, "output=pipe", program("Startup"))
    assert "nothing is reading it" in result.stderr


def test_a_killed_runs_trace_gives_the_same_profile(mono, program):
    with start(
        mono,
        "--profile=jitwick:jit,o=t.jwk",
        "--profile=jitwick-aot:output=p,port=0",
        program("Startup"),
        "wait",
        env=BY_HAND,
    ) as process:
        port = re.search(r":(\d+)$", process.stderr.readline())[1]
        process.stdout.readline()
        jitwick("aot", "fetch", port, "-o", "p")
    assert "was killed" in jitwick("export", "t.jwk", "--to", "aotprofile", "-o", "e").stderr
    assert (
        show("e", "--filter-method", "App")["methods"]
        == show("p", "--filter-method", "App")["methods"]
    )


def test_token_files(mono, program):
    for _ in range(2):
        result = recorder(mono, "tokens", program("Startup"), env={"HOME": str(Path.cwd())})
    mvid = show("output.aotprofile", "--filter-module", "^Startup$")["modules"][0]["mvid"]
    path = Path.cwd() / f".mono/aot-profile-data/Startup-{mvid}-1"
    assert f"Creating output file: {path}\n" in result.stderr
    table = run("monodis", "--method", program("Startup")).stdout
    names = {
        0x06000000 + int(row): name
        for row, name in re.findall(r"^(\d+): .*? (\w+)(?:<T>)? \(", table, re.M)
    }
    version, *tokens = path.read_text().splitlines()
    assert version == "#VER:1" and [names[int(token)] for token in tokens] == WHOLE

    record("jit", mono, program("Startup"), status=4)
    jitwick("export", "t.jwk", "--to", "aot-tokens", "-o", "exported")
    assert Path(f"exported/Startup-{mvid}-0").read_text() == path.read_text()


def test_merge(system_mono, program):
    recorder(system_mono, "output=short,write-at-method=App.Startup:Started", program("Startup"))
    recorder(system_mono, "output=long", program("Startup"))
    jitwick("aot", "merge", "-o", "p", "short", "long", "short")
    assert show()["methods"] == show("long")["methods"]
    jitwick(
        "aot",
        "merge",
        "-o",
        "p",
        "long",
        "--skip-module",
        "mscorlib",
        "--skip-count",
        1,
        "--take-count",
        2,
    )
    assert [row["name"] for row in show()["methods"]] == ["First", "Deep"]
    assert "Inner:Deep" in run("aprofutil", "p").stdout


def test_damage(system_mono, program):
    recorder(system_mono, "output=whole", program("Startup"))
    data = Path("whole").read_bytes()
    Path("p").write_bytes(data[: data.index(b"Started")])
    assert re.search(r"p: byte \d+: .*--salvage", jitwick("aot", "show", "p", status=1).stderr)
    jitwick("aot", "merge", "-o", "out", "p", status=1)
    assert not Path("out").exists()
    jitwick("aot", "merge", "--salvage", "-o", "out", "p")
    assert own_methods("out") == BEFORE
    for place in range(0, 400, 3):
        Path("p").write_bytes(data[:place] + b"\xfe" + data[place + 1 :])
        assert jitwick("aot", "show", "p", status=None).returncode in (0, 1)


def test_real_profiles_read_as_aprofutil_reads_them():
    folder = field_folder("aotprofile")
    paths = [path for path in folder.iterdir() if path.suffix in (".aotprofile", ".aprof")]
    assert paths
    for path in paths:
        for flags in (
            ["-as"],
            ["-as", "--filter-type=Set", "--filter-type=.", "--skip-type=List"],
            ["-as", "--filter-type=List", "--skip-method=Add", "--take-count=9"],
        ):
            ours = jitwick("aot", "show", *flags, path).stdout
            assert ours == run("aprofutil", *flags, path, env={"LANG": "C.UTF-8"}).stdout, path
        listing = Path(f"{path}.txt")
        if listing.exists():
            listed = jitwick("aot", "show", "-m", path).stdout.splitlines()
            assert sorted(listed) == sorted(listing.read_text(encoding="utf-8-sig").splitlines())
