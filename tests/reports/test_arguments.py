"""What is made to be passed on names the runtime and the program, and has no argument in it."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from dotnet_support import home
from support import SAMPLES, jitwick, offline, record, run
from view_support import content, view

SECRET = "hunter2xyzzy"
FORMATS = {
    "pprof": ["--by-thread"],
    "speedscope": ["--by-thread"],
    "folded": ["--by-thread"],
    "chrome": [],
}


def outputs(trace, *flags):
    """Each of them decoded, by its name."""
    view(trace, "-o", "page", *flags)
    view("--diff", trace, trace, "-o", "diff", *flags)
    for name, more in FORMATS.items():
        jitwick("export", trace, "--to", name, "-o", name, *more, *flags)
    found = {name: Path(name).read_bytes() for name in ["page", "diff", *FORMATS]}
    found["pprof"] = gzip.decompress(found["pprof"])
    for name in "speedscope", "chrome":
        found[name] = repr(json.loads(found[name])).encode()
    for name in "page", "diff":
        found[name] += repr(content(name)).encode()
    return found


def check_hidden(title, trace="t.jwk"):
    assert [name for name, data in outputs(trace).items() if SECRET.encode() in data] == []
    assert [process["command"] for process in content("page")["processes"]] == [title]
    assert json.loads(Path("speedscope").read_text())["name"] == title
    events = json.loads(Path("chrome").read_text())["traceEvents"]
    assert [e["args"]["name"] for e in events if e["name"] == "process_name"] == [title]
    shown = outputs(trace, "--show-arguments")
    assert all(SECRET.encode() in shown[name] for name in ["page", "diff", "speedscope", "chrome"])
    return shown


def test_mono(mono, program):
    options = ["--debug", f"--gc-params=nursery-size=4m,{SECRET} {SECRET}.exe"]
    record("jit,calls,gc", mono, *options, program("Errand"), f"--token={SECRET}", SECRET)
    shown = check_hidden("mono Errand.exe")
    assert f"for {SECRET} (".encode() in shown["folded"] and SECRET.encode() in shown["pprof"]
    view("t.jwk", "--thread", f"for {SECRET}", "-o", "page")
    assert content("page")["choice"] == "thread for ***" and SECRET not in Path("page").read_text()
    for name in "counts-json", "methods-txt", "aotprofile":
        jitwick("export", "t.jwk", "--to", name, "-o", name)
        assert SECRET.encode() not in Path(name).read_bytes()
    assert SECRET in jitwick("report", "t.jwk").stdout


@pytest.mark.parametrize(
    "words, title",
    [
        ("-cp app.jar --add-opens java.base/java.lang=ALL-UNNAMED Errand", "java Errand"),
        ("-jar app.jar", "java app.jar"),
        ("-p app.jar -m app/shop.Errand", "java shop.Errand"),
        ("@words", "java"),
    ],
)
def test_java(system_java, words, title):
    source = (Path(__file__).parents[1] / "programs" / "java" / "Errand.java").read_text()
    main = "shop.Errand" if "-m" in words.split() else "Errand"
    Path("Errand.java").write_text(("package shop;" if "." in main else "") + source)
    run(system_java.with_name("javac"), "-d", "classes", "Errand.java")
    run(system_java.with_name("jar"), "cfe", "app.jar", main, "-C", "classes", ".")
    Path("words").write_text("-cp app.jar Errand")
    properties = [f"-Ddb.password={SECRET}", f"-Dphrase=open {SECRET}"]
    record("jit,alloc-stacks,gc", system_java, "-Xmn8m", *properties, *words.split(), SECRET)
    assert f"for {SECRET} (".encode() in check_hidden(title)["folded"]


def test_dotnet_exec(any_dotnet, dotnet_program):
    app = dotnet_program("Errand")
    settings = shutil.copy(app.with_suffix(".runtimeconfig.json"), f"{SECRET}.json")
    command = [any_dotnet, "exec", "--runtimeconfig", settings, app, f"{SECRET}.dll", SECRET]
    record("jit,exceptions", *command)
    check_hidden("dotnet Errand.dll")


def test_an_apphost(dotnet, dotnet_program):
    """The SDK makes one by writing the program's name over a mark in this template."""
    shutil.copytree(dotnet_program("Errand").parent, "app")
    template = next(home(10).glob("sdk/*/AppHostTemplate/apphost")).read_bytes()
    mark = b"c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2"
    host = Path("app/Errand").resolve()
    host.write_bytes(template.replace(mark, b"Errand.dll".ljust(len(mark), b"\0")))
    host.chmod(0o755)
    environment = {"DOTNET_ROOT": str(dotnet.parent)}
    record("jit,exceptions", host, f"{SECRET}.dll", SECRET, env=environment)
    check_hidden("Errand")


def test_the_header_of_a_mlpd(system_mono, program):
    run(*offline(system_mono, f"--profile=log:gc,output={SECRET}", program("Errand"), "errands"))
    check_hidden("mono", Path(SECRET).rename("t.mlpd"))


def test_an_older_trace_does_not_say_where_its_arguments_end():
    view(SAMPLES / "v1-java.jwk", "-o", "page")
    assert [process["command"] for process in content("page")["processes"]] == ["java"]


def test_the_option_is_refused_where_it_would_do_nothing():
    command = ["export", SAMPLES / "v1-java.jwk", "--to", "jwk", "-o", "out", "--show-arguments"]
    assert "no use for --show-arguments" in jitwick(*command, status=2).stderr
