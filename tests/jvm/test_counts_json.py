"""The agent as Android's simple-profile, its JSON, and baseline profiles."""

import gzip
import json
import os
import signal
from pathlib import Path

import pytest
from java_support import ClassWriter, agent, dumped, server
from support import calls, jitwick, record, record_command, report, rows, run, said, wait_until

ALWAYS = "LServer;always()V"
ENTRY = '{"class_name":"La/B;","method_name":"c","method_descriptor":"([[JLa/B;)V","count":%s}'
NAME = "a.B.c(long[][], a.B)"


def read(text):
    Path("in.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return report("calls", trace="in.json")


@pytest.mark.parametrize(
    "options", ["c.json,dump_on_shutdown", "dump_on_shutdown,c.json", "dump_on_main_stop,c.json"]
)
def test_it_is_a_drop_in(java, classes, options):
    command = ["-cp", classes, "shop.Counts"]
    result = run(java, agent(options), *command)
    assert (result.stdout, result.stderr) == (run(java, *command).stdout, "")
    assert os.listdir() == ["c.json"]
    entries = dumped()
    assert entries["Lshop/Counts;fibonacci(I)I"] == {
        "class_name": "Lshop/Counts;",
        "method_name": "fibonacci",
        "method_descriptor": "(I)I",
        "count": 21891,
    }
    assert entries["Ljava/io/PrintStream;println(Ljava/lang/String;)V"]["count"] == 1
    assert entries["Ljava/lang/System;arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V"][
        "inexact"
    ]
    Path("sorted.json").write_text(run("jq", "sort_by(.count) | reverse", "c.json").stdout)
    assert calls(trace="sorted.json") == calls(trace="c.json")
    assert calls(trace="c.json")["shop.Counts$Box.get()"] == 1000


def test_each_sigquit_replaces_the_file_and_the_end_does_not(java, classes):
    Path("real.json").write_text("[]")
    Path("real.json").chmod(0o600)
    Path("c.json").symlink_to("real.json")
    with server(java, agent("c.json"), "-cp", classes) as process:
        for total in (10, 20, 30):
            process.do("always 10")
            process.send_signal(signal.SIGQUIT)
            wait_until(lambda: dumped().get(ALWAYS, {}).get("count") == total)
        process.do("always 10")
        process.finish()
    assert dumped()[ALWAYS]["count"] == 30
    assert Path("c.json").is_symlink() and Path("real.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "old, is_replaced",
    [
        ("", True),
        (f"[\n  {ENTRY % 1}\n]".replace("{", "{\n    "), True),
        (f"[][{ENTRY % 1}]", True),
        ("PK\3\4", False),
        ('[{"name":"settings"}]', False),
        (f"[main] a log\n[{ENTRY % 1}]", False),
    ],
)
def test_a_dump_replaces_only_a_dump_and_keeps_its_mode(system_java, classes, old, is_replaced):
    path = Path("app.jar")
    path.write_text(old)
    path.chmod(0o640)
    options = agent("app.jar,dump_on_shutdown,include=Server")
    result = run(system_java, options, "-cp", classes, "Server", umask=0o077)
    assert result.stdout == "ready\n" and path.stat().st_mode & 0o777 == 0o640
    assert ("Server;" in path.read_text()) if is_replaced else path.read_text() == old
    assert ("app.jar: it holds something other than counts" in result.stderr) != is_replaced


def test_a_file_that_the_program_puts_there_is_not_replaced(system_java, classes):
    with server(system_java, agent("c.json,dump_on_shutdown"), "-cp", classes) as process:
        Path("c.json").write_text("results")
        assert "something other than counts" in process.finish()
    assert Path("c.json").read_text() == "results"


def test_the_end_of_main_dumps_while_the_vm_lives(system_java):
    Path("Stays.java").write_text(
        "class Stays { public static void main(String[] words) {"
        " new Thread(() -> { while (!new java.io.File(words[0]).exists()); }).start(); } }"
    )
    run(system_java.with_name("javac"), "Stays.java")
    run(system_java, agent("c.json,dump_on_main_stop"), "Stays", "c.json")
    assert dumped()["LStays;main([Ljava/lang/String;)V"]["count"] == 1


def test_a_descriptor_gets_one_document_after_another(java, classes):
    with open("log", "w") as log:
        print("an earlier line", file=log, flush=True)
        options = agent("/proc/self/fd/2,dump_on_shutdown")
        with server(java, options, "-cp", classes, stderr=log) as process:
            process.do("always 1")
            process.send_signal(signal.SIGQUIT)
            wait_until(lambda: Path("log").read_text().endswith("]\n"))
            process.do("always 1")
            process.communicate()
    first, rest = Path("log").read_text().split("\n", 1)
    assert first == "an earlier line" and run("jq", "type", input=rest).stdout == '"array"\n' * 2
    assert calls(trace="log")["Server.always()"] == 2
    assert said(report("calls", trace="log"), "has 2 dumps")


def test_a_pipe_gets_a_document_only_while_it_is_read(system_java, classes):
    os.mkfifo("pipe")
    command = [system_java, agent("pipe,dump_on_shutdown,include=shop"), "-cp", classes]
    assert "nothing is reading it" in run(*command, "shop.Counts").stderr
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        run(*command, "shop.Counts")
        assert len(json.load(pipe)) == 16


def test_only_a_forbidden_draft_has_the_file_written_in_place(system_java, classes):
    def dump(path, *prefix):
        option = agent(f"{path},dump_on_shutdown,include=shop")
        return run(*prefix, system_java, option, "-cp", classes, "shop.Counts")

    # Its draft's name is too long, which stands in for a full disk.
    longest = Path("c" * 255)
    longest.write_text("[]")
    assert "File name too long" in dump(longest).stderr and longest.read_text() == "[]"
    Path("closed").mkdir()
    Path("closed/c.json").write_text("[]")
    Path("closed").chmod(0o555)
    inode = Path("closed/c.json").stat().st_ino
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    dump("closed/c.json", *as_a_user)
    assert Path("closed/c.json").stat().st_ino == inode
    assert len(json.loads(Path("closed/c.json").read_text())) == 16


@pytest.mark.parametrize(
    "options, cause",
    [
        ("missing/c.json,dump_on_shutdown", "cannot write missing/c.json: No such file"),
        ("/,dump_on_shutdown", "Is a directory"),
        ("/proc/self/fd/99", "Bad file descriptor"),
        ("/dev/full,dump_on_shutdown", "No space left"),
        ("dump_on_shutdown", "a dump needs a path"),
        ("gc,sampels,output=t.jwk", "did you mean 'samples'"),
        ("freed,output=t.jwk", "this runtime can give only jit,counts"),
    ],
)
def test_a_bad_option_is_a_message_and_the_vm_lives(system_java, classes, options, cause):
    result = run(system_java, agent(options), "-cp", classes, "shop.Counts", "5", status=5)
    assert cause in result.stderr and result.stdout


def test_it_loads_by_jcmd(modern_java, classes):
    with server(modern_java, "-cp", classes) as process:
        process.do("always 5")
        library, options = agent("c.json,dump_on_shutdown")[len("-agentpath:") :].split("=")
        run(modern_java.with_name("jcmd"), process.pid, "JVMTI.agent_load", library, options)
        process.do("always 7")
        process.finish()
    assert dumped()[ALWAYS]["count"] == 7
    assert dumped()["Ljava/lang/Integer;parseInt(Ljava/lang/String;)I"]["count"] >= 1


def test_any_name_stays_text(system_java):
    names = ['quote"back\\slash', "line\nbreak\ttab", "nul\0", "𝒳é", "half\ud800", "star*"]
    writer = ClassWriter("Odd")
    for name in names:
        writer.add(name)
    writer.add_main(b"".join(writer.call("Odd", name) for name in names))
    writer.write()
    run(system_java, agent("c.json,dump_on_shutdown,include=Odd"), "Odd")
    expected = {name.replace("\ud800", "\ufffd") for name in names} | {"main"}
    assert {entry["method_name"] for entry in dumped().values()} == expected
    assert calls(trace="c.json")['Odd.quote"back\\slash()'] == 1
    result = jitwick("export", "c.json", "--to", "baseline-prof", "-o", "-")
    assert "left out 2 methods" in result.stderr and "SLOdd;->𝒳é()V\n" in result.stdout


def test_any_counts_export_and_read_back(system_java, classes, system_mono, program):
    runs = [
        ("counts", system_java, "-cp", classes, "shop.Counts"),
        ("counts", system_mono, program("Names")),
        ("calls", system_mono, program("Names")),
    ]
    for events, *command in runs:
        record(events, *command)
        jitwick("export", "t.jwk", "--to", "counts-json", "-o", "c.json")
        assert calls(trace="c.json") == calls() != {}
    record("gc", *runs[0][1:])
    refused = jitwick("export", "t.jwk", "--to", "counts-json", "-o", "c.json", status=1)
    assert "it has no counts" in refused.stderr and dumped()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: f"[{ENTRY % 1}]{text}",
        lambda text: f"[main] INFO [x]\n{text}\nmore of the log\n",
        lambda text: text.replace(":7", ":7e0"),
    ],
)
def test_files_as_people_save_them(save):
    result = read(save(f"[{ENTRY % 7},\n{ENTRY % 2}]\n"))
    assert result["complete"] and [(r["method"], r["calls"]) for r in result["rows"]] == [(NAME, 9)]


def test_bad_json_names_its_cause():
    result = read(f"[{ENTRY % 1}]\n[{ENTRY % 2},\n")
    assert not result["complete"] and said(result, "line 3: the JSON is cut short")
    assert result["rows"][0]["calls"] == 1
    assert read(" [ ]\n")["rows"] == []
    for text, cause in [
        (f"[{ENTRY % 1},\n{ENTRY % 'x'}]", "line 2: invalid token"),
        (f"[{ENTRY % 1},{ENTRY % -1}]", "entry 2 needs"),
        ('[{"count":1}]', "entry 1 needs"),
    ]:
        Path("in.json").write_text(text)
        assert cause in jitwick("report", "in.json", status=1).stderr


def baseline(*flags, trace="t.jwk"):
    result = jitwick("export", trace, "--to", "baseline-prof", "-o", "baseline-prof.txt", *flags)
    lines = Path("baseline-prof.txt").read_text().splitlines()
    return [
        line for line in lines if line.endswith(("y()V", "s()V", "late()V", ";"))
    ], result.stderr


def test_a_baseline_profile_by_a_mark_and_by_time(system_java, classes):
    with server(*record_command("counts", system_java, "-cp", classes)) as process:
        process.do("early 99", "always 50")
        jitwick("ctl", process.pid, "mark")
        startup_ns = report("summary")["duration_ns"]
        startup = f"{startup_ns}ns"
        # Counts have their times in whole milliseconds.
        wait_until(lambda: report("summary")["duration_ns"] > startup_ns + 2_000_000)
        process.do("always 50", "late 1")
        process.finish()
    expected = ["LServer;", "HSPLServer;->always()V", "HSLServer;->early()V", "PLServer;->late()V"]
    assert baseline()[0] == baseline("--startup", startup)[0] == expected
    assert "HSLServer;->late()V" in baseline("--startup", "1h")[0]
    assert "HPLServer;->late()V" in baseline("--hot", "1")[0]

    jitwick("export", "t.jwk", "--to", "counts-json", "-o", "c.json")
    lines, warning = baseline(trace="c.json")
    assert "HSLServer;->late()V" in lines and "end of start-up is not known" in warning
    timed = ["export", "c.json", "--to", "baseline-prof", "-o", "b", "--startup", "1"]
    assert "counts in JSON have none" in jitwick(*timed, status=1).stderr


def test_a_baseline_profile_needs_java(system_mono, program):
    record("counts", system_mono, program("Names"))
    export = ["export", "t.jwk", "-o", "b", "--to"]
    assert "no calls of Java methods" in jitwick(*export, "baseline-prof", status=1).stderr
    assert "no use for --startup" in jitwick(*export, "counts-json", "--hot=1", status=2).stderr
    assert rows("calls") and not Path("b").exists()
