"""What `-o` may replace, and who may read what it writes."""

import gzip
import os
import stat
from pathlib import Path

import pytest
from java_support import agent
from support import SAMPLES, by_hand, calls, jitwick, record, report, run

TRACE = SAMPLES / "v1-recorded.jwk"
JAVA_TRACE = SAMPLES / "v1-java.jwk"
WORK = "Dies:Work ()"

WRITERS = {
    "page": ["view", TRACE, "--no-open"],
    "pprof": ["export", TRACE, "--to", "pprof"],
    "speedscope": ["export", TRACE, "--to", "speedscope"],
    "folded": ["export", TRACE, "--to", "folded"],
    "chrome": ["export", TRACE, "--to", "chrome"],
    "counts-json": ["export", JAVA_TRACE, "--to", "counts-json"],
    "baseline-prof": ["export", JAVA_TRACE, "--to", "baseline-prof"],
    "methods-txt": ["export", TRACE, "--to", "methods-txt"],
    "aotprofile": ["export", TRACE, "--to", "aotprofile"],
    "jwk": ["export", TRACE, "--to", "jwk"],
}

PRECIOUS = {
    "main.cs": b"class Program { static void Main() { } }\n",
    "lib.jar": b"PK\x03\x04" + bytes(100),
    "index.html": b"<!doctype html>\n<title>Shop</title>\n",
    "package.json": b'{"name": "shop"}\n',
    "prices.json": b'[{"price": 3}]\n',
    "sshd_config": b"Port 22\nMaxAuthTries 3\n",
    "notes.txt": b"version 3\nremember the milk\n",
    "logcat.txt": b"start\nJIT method  begin: A:b () elapsed: 0s:1::0\n",
    "old.nettrace": gzip.decompress((SAMPLES / "v4-dotnet-10.nettrace.gz").read_bytes()),
    "old.mlpd.gz": (SAMPLES / "v16-calls.mlpd.gz").read_bytes(),
}


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The bytes of one output of each kind."""
    folder = tmp_path_factory.mktemp("outputs")
    for kind, command in WRITERS.items():
        jitwick(*command, "-o", folder / kind)
    return {kind: (folder / kind).read_bytes() for kind in WRITERS}


@pytest.mark.parametrize("kind", WRITERS)
def test_an_output_replaces_only_its_own_kind(kind, written):
    for name, content in {**PRECIOUS, **written, "empty": b""}.items():
        Path(name).write_bytes(content)
        if name in (kind, "empty"):
            os.utime(name, (0, 0))
            jitwick(*WRITERS[kind], "-o", name)
            assert os.stat(name).st_mtime > 0 and os.stat(name).st_size > 0
        else:
            message = jitwick(*WRITERS[kind], "-o", name, status=2).stderr
            assert f"{name} exists and is not" in message and "--force" in message
            assert Path(name).read_bytes() == content
    jitwick(*WRITERS[kind], "-o", "main.cs", "--force")
    assert Path("main.cs").read_bytes()[:8] == written[kind][:8]


def test_a_long_export_is_known_by_its_start():
    Path("long").write_text("Main;Work (int,string) 12\n" * 100_000)
    jitwick(*WRITERS["folded"], "-o", "long")
    assert os.stat("long").st_size < 1_000_000


@pytest.mark.parametrize(
    "command",
    [
        ["record", "-o", "lib.jar", "--", "touch", "ran"],
        ["attach", os.getpid(), "-o", "lib.jar"],
        ["aot", "merge", TRACE, "-o", "lib.jar"],
        ["aot", "show", TRACE, "-o", "lib.jar"],
        ["aot", "fetch", "1", "-o", "lib.jar"],
        ["browser", ".", "-o", "lib.jar"],
    ],
    ids=lambda command: " ".join(map(str, command[:2])).rstrip(" 0123456789"),
)
def test_every_command_refuses_before_it_does_anything(command):
    Path("lib.jar").write_bytes(PRECIOUS["lib.jar"])
    assert "lib.jar exists and is not" in jitwick(*command, status=2).stderr
    assert os.listdir() == ["lib.jar"] and Path("lib.jar").read_bytes() == PRECIOUS["lib.jar"]


def test_force_lets_a_recording_replace_a_file_but_never_an_input(system_mono, program):
    Path("t.jwk").write_text("notes")
    record("counts", system_mono, program("Dies"), "return", "5", flags=["--force"], status=3)
    assert calls()[WORK] == 10
    result = jitwick("export", "t.jwk", "--to", "folded", "-o", "t.jwk", "--force", status=2)
    assert "would replace an input" in result.stderr and calls()[WORK] == 10


def test_an_agent_loaded_by_hand_spares_other_files(system_mono, program):
    Path("lib.jar").write_bytes(PRECIOUS["lib.jar"])
    dies = program("Dies"), "return", "5"
    result = by_hand(system_mono, "jitwick:counts,o=lib.jar", *dies, status=3)
    other = f"lib.jar.{result.stdout.split()[1]}"
    assert "lib.jar is not a trace" in result.stderr and calls(trace=other)[WORK] == 10
    result = by_hand(system_mono, "jitwick-aot:output=lib.jar", *dies, status=3)
    assert "lib.jar" in result.stderr and Path("lib.jar").read_bytes() == PRECIOUS["lib.jar"]
    assert "Dies:Main" in jitwick("aot", "show", f"lib.jar.{result.stdout.split()[1]}").stdout
    by_hand(system_mono, "jitwick:counts,o=-lib.jar", *dies, status=3)
    assert calls(trace="lib.jar")[WORK] == 10


def keep_a_good_trace():
    Path("t.jwk").write_bytes(TRACE.read_bytes())


def assert_the_good_trace_is_there(result):
    assert "t.jwk is the same as before" in result.stderr
    assert Path("t.jwk").read_bytes() == TRACE.read_bytes() and not Path("t.jwk.d").exists()


@pytest.mark.parametrize("flags", [[], ["--rotate", "1h"]], ids=["one", "series"])
def test_mono_without_a_program_keeps_the_last_trace(mono, flags):
    keep_a_good_trace()
    Path("text.exe").write_text("no assembly")
    for command in [[mono, "nosuch.exe"], ["sh", "-c", f"{mono} text.exe | cat"]]:
        assert_the_good_trace_is_there(record("jit", *command, flags=flags, status=None))
    assert_the_good_trace_is_there(by_hand(mono, "jitwick:o=t.jwk", "nosuch.exe", status=2))
    assert sorted(os.listdir()) == ["t.jwk", "text.exe"]


def test_java_without_a_program_keeps_the_last_trace(java):
    keep_a_good_trace()
    Path("NoMain.java").write_text("class NoMain { }")
    Path("Broken.java").write_text("class Broken {")
    run(java.with_name("javac"), "NoMain.java")
    for command in [
        [java, "NoSuch"],
        [java, "NoMain"],
        [java, "Broken.java"],
        [java, "-jar", "nosuch.jar"],
        ["sh", "-c", f"{java} -version && {java} NoSuch"],
    ]:
        assert_the_good_trace_is_there(record("gc", *command, status=1))
    assert_the_good_trace_is_there(run(java, agent("gc,output=t.jwk"), "NoSuch", status=1))


def test_a_program_that_ran_and_failed_replaces_the_last_trace(system_mono, program, java):
    Path("Fails.java").write_text(
        "class Fails { public static void main(String[] words) { System.exit(1); } }"
    )
    run(java.with_name("javac"), "Fails.java")
    for command, name in [
        ([system_mono, program("Dies"), "throw", "1"], "Dies"),
        ([java, "Fails"], "Fails"),
        ([java.with_name("javac"), "Absent.java"], "javac"),
    ]:
        keep_a_good_trace()
        assert record("gc", *command, status=None).returncode != 0
        assert name in report("summary")["processes"][0]["command"]


@pytest.mark.parametrize("old_mode", [None, 0o666, 0o640, 0o600])
def test_a_trace_is_private(system_mono, program, old_mode):
    dies = [program("Dies"), "return", "1"]
    for write in [
        lambda: record("jit", system_mono, *dies, status=3, umask=0),
        lambda: by_hand(system_mono, "jitwick:o=t.jwk", *dies, status=3, umask=0),
        lambda: by_hand(system_mono, "jitwick:zip,o=t.jwk", *dies, status=3, umask=0),
        lambda: jitwick("export", TRACE, "--to", "jwk", "-o", "t.jwk", umask=0),
    ]:
        Path("t.jwk").unlink(missing_ok=True)
        if old_mode:
            keep_a_good_trace()
            os.chmod("t.jwk", old_mode)
        write()
        assert mode("t.jwk") == 0o600


def test_spools_and_parts_are_private(system_mono, program):
    script = f'{system_mono} "$0" return 1; kill -9 $PPID; {system_mono} "$0" return 1'
    flags = ["--rotate", "10ms"]
    record("jit", "sh", "-c", script, program("Dies"), flags=flags, status=137, umask=0)
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert any(path.suffix == ".spool" for path in files)
    assert {mode(path) for path in files} == {0o600}
