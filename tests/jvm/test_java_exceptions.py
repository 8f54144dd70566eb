"""Every throw on the JVM is recorded once, with its type and its stack."""

import re
from pathlib import Path

from java_support import ClassWriter, attached, server
from support import jitwick, record, record_command, report, run, said

IN_EACH_ROUND = {
    ("Throws$Planted", "Throws.plain"): 3,
    ("Throws$Planted", "Throws.rethrows"): 1,
    ("Throws$Quiet", "Throws.readyMade"): 1,
    ("NullPointerException", "Throws.byHand"): 1,
    ("NullPointerException", "Throws.nullReceiver"): 1,
    ("NullPointerException", "Throws.nullPrivate"): 1,
    ("NullPointerException", "Throws.throwsNull"): 1,
    ("NullPointerException", "Throws$Clumsy.<init>"): 1,
    ("ArrayIndexOutOfBoundsException", "Throws.outOfBounds"): 1,
    ("ArithmeticException", "Throws.divides"): 1,
    ("ClassCastException", "Throws.casts"): 1,
    ("ArrayStoreException", "Throws.stores"): 1,
    ("IllegalMonitorStateException", "Object.wait"): 1,
    ("IllegalArgumentException", "java.util.ArrayList.<init>"): 1,
}
AT_THE_END = {
    ("UnknownError", "Throws.cleansUp"): 1,
    ("Throws$Quiet", "Throws.cleansUp"): 1,
    ("InternalError", "Throws.failsInside"): 1,
    ("StackOverflowError", "Throws.overflows"): 1,
    ("OutOfMemoryError", "Throws.exhausts"): 1,
    ("OutOfMemoryError", "Throws.pretends"): 1,
    ("StackOverflowError", "Thread.dispatchUncaughtException"): 1,
}


def thrown():
    """By type and method, without what the JDK throws as it loads and links."""

    def short(name):
        return re.sub(r"^java\.lang\.|0?\(.*", "", name)

    return {
        (short(row["type"]), short(row["method"])): row["count"]
        for row in report("exceptions")["rows"]
        if not re.search("NotFound|NoSuch|PrivilegedAction|IncompatibleClass", row["type"])
    }


def folded():
    jitwick("export", "t.jwk", "--to", "folded", "-o", "t.folded")
    return Path("t.folded").read_text()


def expected(rounds):
    return {site: count * rounds for site, count in IN_EACH_ROUND.items()} | AT_THE_END


def throws(java, classes):
    """Compiling in the foreground makes sure that the rounds reach the optimising compiler."""
    return [
        java,
        "-Xmx64m",
        "-Xbatch",
        "-XX:CompileThreshold=500",
        "-XX:-TieredCompilation",
        "-cp",
        classes,
    ]


def test_every_kind_of_throw_is_recorded_in_hot_code_too(java, classes):
    command = [*throws(java, classes), "Throws", "1500"]
    assert record("exceptions", *command).stdout == run(*command).stdout
    assert thrown() == expected(1500)
    stacks = folded()
    assert re.search(
        r"main\(.*;Throws.rounds\(int\);Throws.one\(int\);Throws.divides.* 1500$", stacks, re.M
    )
    assert "Jitwick" not in stacks and "jitwick" not in stacks


def test_a_lambda_has_the_same_name_in_every_run(java):
    Path("Empty.java").write_text(
        """class Empty { public static void main(String[] arguments) {
            java.util.stream.Stream.of((String) null).forEach(String::length);
        } }"""
    )
    run(java.with_name("javac"), "Empty.java")
    record("exceptions", java, "Empty", status=1)
    methods = [row["method"] for row in report("exceptions")["rows"] if "Null" in row["type"]]
    assert len(methods) == 1 and re.match(r"Empty\$\$Lambda(\$\d+)?\.accept\(", methods[0])


def test_an_attach_sees_what_was_compiled_to_throw_fast(java, classes):
    with server(*throws(java, classes), program="Throws") as process:
        for events in ["exceptions", "exceptions,calls"]:
            process.do("rounds 1500")
            with attached(process, events):
                process.do("rounds 300")
            assert thrown() == expected(300)
        assert said(report("exceptions"), "under way at the attach")
        flags = run(java.with_name("jcmd"), process.pid, "VM.flags", "-all").stdout
        assert re.search(r"OmitStackTraceInFastThrow +:?= true", flags)
        assert "jitwick:" not in process.finish()


def test_a_constructor_or_super_method_that_cannot_be_linked(java):
    Path("Client.java").write_text(
        """public class Client extends Library {
            Client() {}
            Client(int unused) { super(1); }
            static void missing() { new Library(1); }
            static void hidden() { new Library(""); }
            void inherited() { super.gone(); }
            static void byHand() { throw new NoSuchMethodError(); }
            static void onlyMade() { new NoSuchMethodError("unused"); }
            public static void main(String[] arguments) {
                Runnable[] jobs = {() -> missing(), () -> hidden(), () -> new Client(1),
                    () -> new Client().inherited(), () -> byHand(), () -> onlyMade()};
                for (int i = 0; i < 3 * jobs.length; i++)
                    try { jobs[i % jobs.length].run(); } catch (LinkageError e) {}
            }
        }"""
    )
    versions = {
        "Client.java": "Library(int n) {} Library(String s) {} void gone() {}",
        "Library.java": "private Library(String s) {}",
    }
    for source, members in versions.items():
        Path("Library.java").write_text("class Library { Library() {} " + members + " }")
        run(java.with_name("javac"), source)
    record("exceptions", java, "Client")
    found = {(row["type"], row["method"]): row["count"] for row in report("exceptions")["rows"]}
    assert {site: count for site, count in found.items() if site[1].startswith("Client")} == {
        ("java.lang.NoSuchMethodError", "Client.missing()"): 3,
        ("java.lang.IllegalAccessError", "Client.hidden()"): 3,
        ("java.lang.NoSuchMethodError", "Client.<init>(int)"): 3,
        ("java.lang.NoSuchMethodError", "Client.inherited()"): 3,
        ("java.lang.NoSuchMethodError", "Client.byHand()"): 3,
    }


def test_a_pause_leaves_throws_out(system_java, classes):
    command = record_command("exceptions", *throws(system_java, classes), flags=["--paused"])
    with server(*command, program="Throws") as process:
        process.do("rounds 5")
        jitwick("ctl", process.pid, "start")
        process.do("rounds 2")
        process.finish()
    assert thrown() == expected(2)


def test_a_virtual_thread_throws_with_its_own_stack(java_25, classes):
    record("exceptions", java_25, "-cp", classes, "Timed", "virtual", "500")
    assert thrown()["IllegalStateException", "Timed.fail"] == 500
    stacks = folded()
    assert re.search(r"VirtualThread.run\(.*;Timed.outer\(.*;Timed.fail.* 500$", stacks, re.M)


def test_a_method_that_has_no_room_for_a_probe_is_named(system_java):
    writer = ClassWriter("Large", version=49)
    writer.add("full", writer.RETURN + bytes(7996) + b"\x01\xbf", stack=1)
    writer.add_main(writer.call("Large", "full"))
    writer.write()
    record("exceptions", system_java, "Large")
    assert said(report("exceptions"), "could not be rewritten, such as Large.full()")
