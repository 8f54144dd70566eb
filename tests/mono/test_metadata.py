"""Tokens and names in assemblies, against the runtimes' own answers; and token files as input."""

import json
import random
import re
import shutil
import signal
from pathlib import Path

import pytest
from support import BUILD, JITWICK, jitwick, run, unavailable

FRAMEWORK = Path("/usr/lib/mono/4.5")


def mvid_of(path):
    return re.search(r"\{(.{36})\}", run("monodis", "--module", path).stdout)[1]


def write_tokens(name, mvid, tokens):
    path = Path(f"{name}-{mvid}-0")
    path.write_text("#VER:1\n" + "".join(f"{token}\n" for token in tokens))
    return path


def unique(items):
    return list(dict.fromkeys(items))


def both_ways(path, name, mvid, answers):
    """What jitwick makes of all the tokens; and the answers for the tokens made of that."""
    tokens = write_tokens(name, mvid, answers)
    jitwick("aot", "merge", tokens, "--assemblies", path, "-o", "p")
    found = json.loads(jitwick("aot", "show", "p", "-m", "--format", "json").stdout)["methods"]
    jitwick("export", "p", "--to", "aot-tokens", "--assemblies", path, "-o", "back")
    (back,) = Path("back").iterdir()
    return (
        [(row["type"], row["name"], row["signature"]) for row in found],
        [answers[int(token)] for token in back.read_text().split()[1:]],
    )


def parse_answers(lines, name):
    # Like aprofutil, jitwick shows the assembly's name where a type has no namespace.
    rows = (line.split("\t") for line in lines)
    return {int(token): (name * (type[0] == ".") + type, *rest) for token, type, *rest in rows}


@pytest.mark.parametrize("name", ["mscorlib", "System", "System.Core"])
def test_every_method_is_as_mono_has_it(system_mono, name):
    path = FRAMEWORK / f"{name}.dll"
    answers = parse_answers(run(BUILD / "tests" / "list_methods", path).stdout.splitlines(), name)
    assert len(answers) > 5000
    by_token, by_name = both_ways(path, name, mvid_of(path), answers)
    # Overloads that differ only in their number of type parameters are one to a profile.
    assert by_token == by_name == unique(answers.values())


@pytest.mark.parametrize("name", ["System.Private.CoreLib", "System.Linq"])
@pytest.mark.parametrize("version", [6, 10])
def test_every_method_is_as_dotnet_has_it(program, version, name):
    dotnet = BUILD / "runtimes" / f"dotnet-{version}" / "lib" / "dotnet" / "dotnet"
    if not dotnet.exists():
        unavailable(f".NET {version} needs micromamba")
    shutil.copy(program("Reflect"), "Reflect.exe")
    framework = {"name": "Microsoft.NETCore.App", "version": f"{version}.0.0"}
    options = {"framework": framework, "configProperties": {"System.Globalization.Invariant": True}}
    Path("Reflect.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    head, *lines = run(dotnet, "Reflect.exe", name).stdout.splitlines()
    path, mvid = head.split("\t")
    answers = parse_answers(lines, name)
    assert len(answers) > 500
    by_token, by_name = both_ways(path, name, mvid, answers)
    modifier, function = r" mod(req|opt)\([^)]*\)", r"(^|(?<=[(,]))\*\(\)"
    plain = [
        (*row[:2], re.sub(function, "intptr", re.sub(modifier, "", row[2]))) for row in by_token
    ]
    assert plain == by_name and unique(plain) == unique(answers.values())


@pytest.fixture
def tokens(program):
    shutil.copy(program("Startup"), "Startup.exe")
    return write_tokens("Startup", mvid_of("Startup.exe"), [0x06000006, 0x06000004])


def names_in(source, *flags, **options):
    shown = jitwick(
        "aot", "show", source, "--assemblies", ".", "--format", "json", *flags, **options
    )
    return [row["name"] for row in json.loads(shown.stdout)["methods"]]


@pytest.mark.parametrize(
    "encoding, ending",
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("ascii", " \t\n\n"), ("ascii", "\r")],
)
def test_a_token_file_as_editors_save_it(tokens, encoding, ending):
    assert names_in(tokens) == ["First", "Deep"]
    tokens.write_bytes(tokens.read_text().strip().replace("\n", ending).encode(encoding))
    assert names_in(tokens.rename(f"{tokens}.txt")) == ["First", "Deep"]


def test_token_files_that_cannot_be_read(tokens, program):
    def failure(path, *flags):
        return jitwick("aot", "show", path, *flags, status=1).stderr

    assert "needs the assembly Startup; give its folder with --assemblies" in failure(tokens)
    assert "must keep its name" in failure(shutil.copy(tokens, "other"), "--assemblies", ".")
    old = write_tokens("Startup", "0" * 8 + "-0000" * 3 + "-" + "0" * 12, [0x06000001])
    assert "has been rebuilt since" in failure(old, "--assemblies", ".")
    assert "aot show" in jitwick("report", tokens, status=1).stderr
    for bad in ["100663999", "33554434", "12x", "-1"]:
        write_tokens("Startup", mvid_of("Startup.exe"), [0x06000006, bad, 0x06000004])
        assert f"byte 17, line 3: '{bad}'" in failure(tokens, "--assemblies", ".")
    jitwick("aot", "merge", "--salvage", tokens, "--assemblies", ".", "-o", "p")
    assert names_in("p") == ["First"]
    tokens.write_text("#VER:2\n")
    assert "only #VER:1 is known" in failure(tokens, "--assemblies", ".")


def test_a_folder_has_the_token_files_of_other_programs_too(tokens):
    Path("data").mkdir()
    shutil.copy(tokens, f"data/Other{tokens}")
    shutil.copy(tokens, "data")
    assert names_in("data") == ["First", "Deep"]
    assert "left out 1 file of 2" in jitwick("aot", "show", "data", "--assemblies", ".").stderr


def test_a_kill_leaves_no_short_token_file(tokens):
    export = [JITWICK, "export", tokens, "--to", "aot-tokens", "--assemblies", ".", "-o", "data"]
    run("prlimit", "--core=0", "--fsize=17", *export, status=128 + signal.SIGXFSZ)
    assert not list(Path("data").glob("Startup*"))
    run(*export)
    run(*export)
    written = sorted(Path("data").glob("Startup*"))
    assert [path.name[-2:] for path in written] == ["-0", "-1"]
    assert all(path.read_text() == tokens.read_text() for path in written)
    assert names_in("data") == ["First", "Deep"]


def test_a_damaged_assembly_is_never_a_crash(tokens):
    whole = Path("Startup.exe").read_bytes()
    write_tokens("Startup", mvid_of("Startup.exe"), range(0x06000001, 0x0600000D))
    metadata = whole.index(b"BSJB")
    chance = random.Random(1)
    statuses = set()
    for number in range(300):
        data = bytearray(whole[: None if number % 10 else chance.randrange(len(whole))])
        for _ in range(4 * (len(data) == len(whole))):
            data[
                chance.choice([chance.randrange(600), metadata + chance.randrange(1800)])
            ] = chance.randrange(256)
        Path("Startup.exe").write_bytes(data)
        statuses.add(jitwick("aot", "show", tokens, "--assemblies", ".", status=None).returncode)
    assert statuses == {0, 1}
    Path("Startup.exe").write_bytes(whole[: metadata + 50])
    assert (
        "Startup.exe: the assembly is cut short"
        in jitwick("aot", "show", tokens, "--assemblies", ".", status=1).stderr
    )


def test_the_number_of_a_generic_parameter_costs_no_memory(system_mono):
    count = 20000
    Path("Many.cs").write_text("".join(f"class C{i}<T> {{}}\n" for i in range(count)))
    run("mcs", "-target:library", "Many.cs")
    tokens = write_tokens("Many", mvid_of("Many.dll"), [0x06000001])
    data = bytearray(Path("Many.dll").read_bytes())
    # A GenericParam row has a number, flags, an owner and a name.
    table = re.search(rb"\0{4}\x04\0(.{4})\0{4}\x06\0\1", data, re.DOTALL).start()
    data[table + 1 : table + 10 * count : 10] = [1024 >> 8] * count
    Path("Many.dll").write_bytes(data)
    run("prlimit", f"--data={100 << 20}", JITWICK, "aot", "show", tokens, "--assemblies", ".")


def test_the_limits_of_names_and_signatures(system_mono):
    def generic(count):
        return f"<{','.join(f'T{number}' for number in range(count))}>(!!{count - 1})"

    def pointers(types):
        """Mono spells each as *(), so the text stays short. The method's own void counts too."""
        sizes = [4094] * 15 + [types - 1 - 15 * 4096 - 2]
        return f"({','.join('method void *(' + ','.join(['bool'] * n) + ')' for n in sizes)})"

    within = {
        "Deep": f"(int32{'[]' * 127})",
        "Many": pointers(65536),
        "Long": f"({','.join(['int32'] * 16383)})",
        "Generic": generic(1025),
    }
    past = {
        "Deeper": f"(int32{'[]' * 128})",
        "More": pointers(65537),
        "Longer": f"({','.join(['int32'] * 16384)})",
        "MoreGeneric": generic(1026),
    }
    methods = "".join(
        f".method static void {name}{rest} {{ ret }}\n" for name, rest in {**within, **past}.items()
    )
    Path("L.il").write_text(f".assembly L {{}} .class N.{'a' * 4097} {{ {methods} }}")
    run("ilasm", "-dll", "L.il")
    mvid, first = mvid_of("L.dll"), 0x06000001
    tokens = write_tokens("L", mvid, range(first, first + len(within)))
    shown = jitwick("aot", "show", tokens, "--assemblies", ".", "--format", "json").stdout
    assert [(row["type"], row["name"]) for row in json.loads(shown)["methods"]] == [
        ("N." + "a" * 4096, name) for name in within
    ]
    for token, name in enumerate(past, first + len(within)):
        refused = jitwick(
            "aot", "show", write_tokens("L", mvid, [token]), "--assemblies", ".", status=1
        )
        assert f"the signature of {name} in" in refused.stderr
