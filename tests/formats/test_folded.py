"""Folded stacks: our own, async-profiler's and perf's, and files that only look like them."""

import gzip
import json
from pathlib import Path

import pytest
from support import SAMPLES, jitwick, report, rows, said

CLEAN = "main;größe;add 5\nmain;größe 2\nmain;a b (int, int) 1\n"


def folded(path, *flags):
    return sorted(jitwick("export", path, "--to", "folded", "-o", "-", *flags).stdout.splitlines())


def save(text):
    Path("t.jwk").write_bytes(text if isinstance(text, bytes) else text.encode())


def selves(*flags):
    return {name: row["self"] for name, row in rows("samples", *flags).items() if row["self"]}


@pytest.mark.parametrize("flags", [[], ["--by-thread"]])
@pytest.mark.parametrize(
    "sample, view",
    [
        ("v1-recorded.jwk", "calls"),
        ("v1-recorded.jwk", "jit"),
        ("v1-memory.jwk", "alloc"),
        ("v1-memory.jwk", "alloc-sites"),
        ("v1-java.jwk", "calls"),
        ("v4-dotnet-10.nettrace.gz", "samples"),
    ],
)
def test_our_export_comes_back_as_it_was(sample, view, flags):
    lines = folded(SAMPLES / sample, "--view", view, *flags)
    save("\n".join(lines) + "\n")
    # Threads with no id come back as frames.
    by_thread = flags if "(all threads)" not in rows("threads", key="thread") else []
    assert lines and folded("t.jwk", *by_thread) == lines


def test_the_views_of_an_export_are_those_of_its_source():
    source = SAMPLES / "v4-dotnet-10.nettrace.gz"
    jitwick("export", source, "--to", "folded", "--by-thread", "-o", "t.jwk")
    for view, key, columns in [
        ("samples", "method", ["self", "total"]),
        ("threads", "tid", ["samples"]),
    ]:
        tables = [rows(view, trace=trace, key=key) for trace in (source, "t.jwk")]
        ours, back = (
            {n: [r[c] for c in columns] for n, r in t.items() if r[columns[-1]]} for t in tables
        )
        assert ours == back != {}


def test_names_that_need_escapes():
    save("a\\x3bb;(JIT compiler);memcpy [libc.so.6] 3\n")
    assert rows("samples")["memcpy [libc.so.6]"]["assembly"] == "libc.so.6"
    assert "a;b" in rows("samples") and folded("t.jwk") == [
        "a\\x3bb;(JIT compiler);memcpy [libc.so.6] 3"
    ]


def test_the_marks_and_threads_of_async_profiler():
    save(
        "[pool 1 tid=12];java/lang/Thread.run_[0];"
        "a/Shop$$Lambda$8.0x00007f0a80.run_[j];Shop.add_[i] 4\n"
        "[tid=13];java/lang/Thread.run_[1];"
        "a/Shop$$Lambda$8/0x00007f0b90.run_[j];read;do_read_[k] 3\n"
        "[tid=13];a/Shop.put(Ljava/lang/String|[I)V;byte[]_[k] 2\n"
    )
    assert selves() == {"Shop.add": 4, "do_read [kernel]": 3, "byte[]": 2}
    found = rows("samples")
    assert found["a.Shop$$Lambda$8.run"]["total"] == 7
    assert found["java.lang.Thread.run"]["assembly"] == "java.lang"
    assert "a.Shop.put(java.lang.String, int[])" in found
    assert selves("--thread", "pool 1") == {"Shop.add": 4}
    assert sum(selves("--thread", "13").values()) == 5


def test_names_from_perf_and_other_languages_stay():
    names = [
        "net/http.(*Server).Serve",
        "a/b.c",
        "f (a/b.py:12)",
        "[unknown]",
        "std::vector<int>::at",
        "[libc.so.6]",
    ]
    save(";".join(["java-12/13", *names]) + " 250000\n")
    assert set(rows("samples")) == {"java-12/13", *names}


def test_no_time_is_stated():
    save(CLEAN)
    summary = report("summary")
    assert summary["complete"] and not summary.get("duration_ns")
    assert said(summary, "do not say what their numbers count")
    speedscope = json.loads(jitwick("export", "t.jwk", "--to", "speedscope", "-o", "-").stdout)
    assert speedscope["profiles"][0]["unit"] == "none"
    pprof = jitwick("export", "t.jwk", "--to", "pprof", "-o", "p.pb.gz")
    assert b"nanoseconds" not in gzip.decompress(Path("p.pb.gz").read_bytes()), pprof
    for command in [["report", "--to", "1s"], ["export", "--to", "chrome", "-o", "c.json"]]:
        assert "have no times" in jitwick(*command, "t.jwk", status=1).stderr
    assert not Path("c.json").exists()


def test_view_and_diff():
    save(CLEAN)
    Path("new").write_text(CLEAN.replace("5", "5000"))
    jitwick("view", "t.jwk", "-o", "page.html")
    assert "5,000" in jitwick("diff", "t.jwk", "new").stdout


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "  \t\n\n").encode(),
        CLEAN.replace(" 5", "\t5").rstrip().encode(),
        gzip.compress(CLEAN.encode()),
        b"".join(line.encode("utf-8-sig") for line in CLEAN.splitlines(True)),
        f"# from perf\n{CLEAN}main;unused 0\n\x1a".encode(),
    ],
    ids=range(7),
)
def test_files_as_people_save_them(data):
    save(data)
    assert selves() == {"add": 5, "größe": 2, "a b (int, int)": 1} and report("samples")["complete"]


@pytest.mark.parametrize(
    "line", ["main;cut off", "main;add -3", "main;add 1,000", ";; 5", f"main;add {2**53}"]
)
def test_a_line_that_is_left_out_is_named(line):
    save(CLEAN + CLEAN + line + "\n")
    found = report("samples")
    assert selves()["add"] == 10 and not found["complete"] and said(found, "line 7 is not a stack")


def test_a_thread_with_no_name_can_be_chosen():
    save("[tid=5];main;add 2\n[worker tid=6];main;add 3\n")
    assert rows("samples", "--thread", "(unnamed)")["add"]["self"] == 2


def test_utf_16():
    save(CLEAN)
    clean = selves()
    save(CLEAN.encode("utf-16"))
    assert selves() == clean
    save("a;b 1\n".encode("utf-16") + b"\x00\xdc\x0a\x00")
    assert "not valid UTF-16" in jitwick("report", "t.jwk", status=1).stderr


def test_fractions_and_differences():
    save("a;b 2.6\n")
    assert selves() == {"b": 3} and said(report("samples"), "line 1 has a fraction")
    save("a;b 2 3\na;c 4 0\n")
    assert "as difffolded.pl writes" in jitwick("report", "t.jwk", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "port 80\ntimeout 30\n",
        "vm.swappiness 60\nnet.core.somaxconn 4096\n",
        '10.0.0.1 - - [10/Oct/2025:13:55:36 +0000] "GET /a;b HTTP/1.1" 200 2326\n' * 2,
        'requests{code="200"} 12\nrequests{code="500"} 1\n',
        "name;count\nshop;12\n",
        "int a = f(); // 1\n\nint main() {\n  for (;;) a += 2\n}\n",
        "1 2 3\n4 5 6\n",
    ],
)
def test_other_files_are_not_claimed(text):
    save(text)
    assert "not a kind of file" in jitwick("report", "t.jwk", status=1).stderr


def test_neither_kind_is_replaced_by_mistake():
    save(CLEAN)
    Path("a.jfr").write_bytes(b"FLR\0\0\2\0\1;a 1\n")
    Path("access.log").write_text('10.0.0.1 - - [10/Oct/2025] "GET / HTTP/1.1" 200 2326\n')
    for kind, output, cause in [
        ("folded", "t.jwk", "would replace an input"),
        ("folded", "a.jfr", "exists and is not"),
        ("folded", "access.log", "exists and is not"),
    ]:
        assert cause in jitwick("export", "t.jwk", "--to", kind, "-o", output, status=2).stderr
    jitwick("export", SAMPLES / "v1-java.jwk", "--to", "speedscope", "-o", "t.jwk", status=2)
    assert Path("t.jwk").read_text() == CLEAN
