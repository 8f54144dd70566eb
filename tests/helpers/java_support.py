"""Java programs to obey commands, and class files that javac would not write."""

import contextlib
import json
import signal
import struct
from pathlib import Path

from support import AGENTS, JITWICK, isolated, start

AGENT = AGENTS / "libjitwick-jvmti.so"
# Java 11 needs it for ZGC.
UNLOCK = "-XX:+UnlockExperimentalVMOptions"


def agent(options):
    return f"-agentpath:{AGENT}={options}"


def is_java_8(java):
    return any(Path(java).resolve().parents[1].glob("jre/lib/rt.jar"))


def events_of(java, events):
    """Java 8 does not sample allocations."""
    return events.replace(",alloc-stacks", "") if is_java_8(java) else events


def hiding(folder):
    """A prefix that runs a command in a sandbox where the folder is empty."""
    return [*isolated("-m"), "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]


def dumped(path="c.json"):
    """The entries of a dump, by Lshop/Cart;add(I)V."""
    return {
        entry["class_name"] + entry["method_name"] + entry["method_descriptor"]: entry
        for entry in json.loads(Path(path).read_text())
    }


@contextlib.contextmanager
def server(*command, program="Server", **options):
    """Runs Server.java, or the like. The process gains `do`, which waits for its commands."""
    with start(*command, program, **options) as process:
        assert process.stdout.readline() == "ready\n"

        def do(*lines):
            for line in lines:
                print(line, file=process.stdin, flush=True)
                # SIGQUIT has the JVM print its threads in between.
                while (answer := process.stdout.readline()) != "done\n":
                    assert answer

        def finish():
            output, errors = process.communicate()
            assert process.returncode == 0, errors
            return output + errors

        process.do, process.finish = do, finish
        yield process


@contextlib.contextmanager
def attached(process, events, *flags):
    with start(JITWICK, "attach", process.pid, "-e", events, "-o", "t.jwk", *flags) as tool:
        assert "recording process" in (line := tool.stderr.readline()), line
        yield tool
        tool.send_signal(signal.SIGINT)
        tool.wait()


def modified_utf8(text):
    units = struct.iter_unpack(">H", text.encode("utf-16-be", "surrogatepass"))
    return b"".join(chr(u).encode("utf-8", "surrogatepass") if u else b"\xc0\x80" for (u,) in units)


class ClassWriter:
    """A class of static methods that take nothing and return nothing."""

    RETURN = b"\xb1"

    def __init__(self, name, version=52):
        self.name, self.version, self.constants, self.methods = name, version, {}, []

    def constant(self, data):
        return self.constants.setdefault(data, len(self.constants) + 1)

    def text(self, text):
        data = modified_utf8(text)
        return self.constant(struct.pack(">BH", 1, len(data)) + data)

    def type(self, name):
        return self.constant(struct.pack(">BH", 7, self.text(name)))

    def call(self, owner, method):
        signature = self.constant(struct.pack(">BHH", 12, self.text(method), self.text("()V")))
        callee = self.constant(struct.pack(">BHH", 10, self.type(owner), signature))
        return struct.pack(">BH", 0xB8, callee)

    def add(self, name, code=b"", descriptor="()V", stack=0, slots=1, handlers=()):
        """Each handler is its start, end, target and type."""
        table = struct.pack(f">{4 * len(handlers) + 1}H", len(handlers), *sum(handlers, ()))
        body = struct.pack(">HHI", stack, slots, len(code) + 1) + code + self.RETURN
        body += table + bytes(2)
        names = self.text(name), self.text(descriptor), 1, self.text("Code")
        self.methods.append(struct.pack(">HHHHHI", 9, *names, len(body)) + body)

    def add_main(self, code):
        self.add("main", code, "([Ljava/lang/String;)V")

    def write(self):
        types = struct.pack(">HHH", 1, self.type(self.name), self.type("java/lang/Object"))
        head = struct.pack(">IIH", 0xCAFEBABE, self.version, len(self.constants) + 1)
        members = struct.pack(">HHH", 0, 0, len(self.methods)) + b"".join(self.methods)
        data = head + b"".join(self.constants) + types + members + bytes(2)
        Path(f"{self.name}.class").write_bytes(data)
