"""Under `record`, every JVM runs as it does alone: it is recorded, or the cause is told."""

import os
import shlex
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import pytest
from java_support import hiding, is_java_8, server
from support import AGENTS, JITWICK, ROOT, calls, jitwick, record, report, run, unavailable

WORK = {"input": "always 3\n"}
ANSWER = "ready\ndone\n"
AT_EXIT = "-XX:ArchiveClassesAtExit=a.jsa"
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


@pytest.fixture(scope="module")
def jar(system_java, classes):
    """Only classes from a jar are archived. It is where any user can read it."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        names = [path.name for path in classes.glob("Server*.class")]
        run(system_java.with_name("jar"), "cf", f"{folder}/server.jar", *names, cwd=classes)
        yield f"{folder}/server.jar"


def script(*command):
    return ["sh", "-c", shlex.join(map(str, command)) + "; exit $?"]


def served_calls():
    return calls()["Server.always()"]


def assert_archive_serves(java, jar, *options):
    log = "-Xlog:class+load:file=loaded"
    assert run(java, *options, log, "-cp", jar, "Server", **WORK).stdout == ANSWER
    assert "Server source: shared objects file" in Path("loaded").read_text()


def test_a_jvm_behind_a_script_is_recorded_and_says_nothing(java, jar):
    result = record("counts", *script(java, "-cp", jar, "Server"), flags=["-q"], **WORK)
    assert (result.stdout, result.stderr, served_calls()) == (ANSWER, "", 3)


def test_a_jvm_that_writes_an_archive_is_recorded(modern_java, jar):
    result = record("gc", modern_java, AT_EXIT, "-cp", jar, "Server", input="collect 1\n")
    assert result.stdout == ANSWER and report("gc")["complete"] and report("gc")["rows"]
    assert_archive_serves(modern_java, jar, "-Xshare:on", "-XX:SharedArchiveFile=a.jsa")


@pytest.mark.parametrize(
    "options, environment",
    [
        (["@arguments"], {}),
        (["-XX:VMOptionsFile=arguments"], {}),
        (["-XX:Flags=flags"], {}),
        ([], {"JAVA_TOOL_OPTIONS": f"-Da='b c' \"{AT_EXIT}\""}),
        ([], {"JDK_JAVA_OPTIONS": "@arguments"}),
        ([], {"_JAVA_OPTIONS": AT_EXIT}),
    ],
)
def test_the_option_is_found_wherever_it_is(system_java, jar, options, environment):
    Path("arguments").write_text(f"-Xss1m\n'{AT_EXIT}'\n")
    Path("flags").write_text("# it's a comment\nArchiveClassesAtExit=a.jsa\n")
    command = script(system_java, *options, "-cp", jar, "Server")
    assert record("samples", *command, env=environment, **WORK).stdout == ANSWER
    assert report("summary")["complete"]
    assert_archive_serves(system_java, jar, "-Xshare:on", "-XX:SharedArchiveFile=a.jsa")


def test_an_option_that_is_built_into_an_image(system_java):
    dump = "--add-options=-Xshare:dump -XX:SharedArchiveFile=a.jsa"
    run(system_java.with_name("jlink"), "--add-modules=java.base", dump, "--output=image")
    assert "only wrote a class archive" in record("gc", "image/bin/java", "Absent").stderr
    assert Path("a.jsa").exists()


def test_the_programs_own_arguments_are_not_options(system_java, jar):
    record("counts", system_java, "-cp", jar, "Server", AT_EXIT, **WORK)
    assert served_calls() == 3


def test_a_child_that_inherits_the_options_writes_its_archive(system_java, jar):
    Path("Parent.java").write_text(
        "import java.util.*; class Parent { public static void main(String[] a) throws Exception {"
        " List<String> words = new ArrayList<>(List.of(a)); words.addAll(1,"
        " java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());"
        " System.exit(new ProcessBuilder(words).inheritIO().start().waitFor()); } }"
    )
    run(system_java.with_name("javac"), "Parent.java")
    child = [system_java, AT_EXIT, "-cp", jar, "Server"]
    assert record("gc", system_java, "Parent", *child, **WORK).stdout == ANSWER
    assert len(report("summary")["processes"]) == 2
    assert_archive_serves(system_java, jar, "-Xshare:on", "-XX:SharedArchiveFile=a.jsa")


@pytest.mark.parametrize("jdk", ["java_21", "java_25"])
def test_counting_never_gets_into_an_archive(request, jdk, jar):
    java = request.getfixturevalue(jdk)
    options = ["-XX:+AutoCreateSharedArchive", "-XX:SharedArchiveFile=a.jsa"]
    own = shutil.copy(jar, ".")

    def is_counted():
        result = record("counts", java, *options, "-Xlog:disable", "-cp", own, "Server", **WORK)
        assert result.stdout == ANSWER
        return "java was not recorded: it writes a class archive" not in result.stderr

    assert not is_counted()
    assert is_counted() and served_calls() == 3
    assert_archive_serves(java, own, *options)
    # A stale archive may be written again.
    os.utime(own, (0, 0))
    is_counted()
    assert run(java, *options, "-Xlog:disable", "-cp", own, "Server", **WORK).stdout == ANSWER


def test_an_attach_does_not_count_into_an_archive(modern_java, jar):
    with server(modern_java, AT_EXIT, "-cp", jar) as process:
        jitwick("attach", process.pid, "-e", "counts", status=1)
        assert "may write a class archive" in process.finish()


def test_a_jvm_that_only_dumps(java, jar):
    unlock = ["-XX:+UnlockDiagnosticVMOptions"] if is_java_8(java) else []
    archive = [*unlock, "-XX:SharedArchiveFile=a.jsa"]
    result = record("samples", *script(java, "-Xshare:dump", *archive))
    assert "the JVM only wrote a class archive" in result.stderr
    command = [java, "-Xshare:on", *archive, "-cp", jar, "Server"]
    record("counts", *command, flags=["--include", "java.io.BufferedReader"], **WORK)
    assert calls()["java.io.BufferedReader.readLine()"] == 2


def test_an_aot_cache_is_made_and_then_used(java_25, jar):
    program = ["-cp", jar, "Server"]
    record("samples", *script(java_25, "-XX:AOTCacheOutput=a.aot", *program), **WORK)
    assert len(report("summary")["processes"]) == 1
    use = ["-XX:AOTMode=on", "-XX:AOTCache=a.aot"]
    assert_archive_serves(java_25, jar, *use)
    record("counts", java_25, *use, *program, **WORK)
    assert served_calls() == 3
    record("gc", java_25, "-XX:AOTMode=record", "-XX:AOTConfiguration=a.conf", *program, **WORK)
    assert report("summary")["complete"] and Path("a.conf").exists()


def build_embedder(java, how, output):
    home = Path(java).resolve().parents[1]
    library = next(home.glob("**/server/libjvm.so"))
    linking = [library, f"-Wl,-rpath,{library.parent}"]
    source = ROOT / "tests" / "programs" / "embeds_jvm.c"
    includes = [f"-I{home}/include", f"-I{home}/include/linux"]
    flags = linking if how == "linked" else [f'-DLIBRARY="{library}"', "-ldl"]
    run("cc", *includes, source, *flags, "-o", output)


@pytest.mark.parametrize("how", ["linked", "loaded"])
def test_an_embedded_jvm_is_recorded(system_java, jar, how):
    build_embedder(system_java, how, "host")
    path = f"-Djava.class.path={jar}"
    result = record("counts", "./host", path, flags=["-q"], **WORK)
    assert (result.stdout, result.stderr, served_calls()) == (ANSWER, "", 3)
    assert record("gc", "./host", path, AT_EXIT, **WORK).stdout == ANSWER
    assert_archive_serves(system_java, jar, "-Xshare:on", "-XX:SharedArchiveFile=a.jsa")


def copy_of_jitwick(prefix):
    shutil.copytree(AGENTS, Path(prefix, "lib", "jitwick"), symlinks=True)
    Path(prefix, "bin").mkdir()
    return Path(shutil.copy(JITWICK, Path(prefix, "bin"))).resolve()


def needs_root():
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")


@pytest.mark.parametrize("tool", [AS_NOBODY, ["/usr/sbin/runuser", "-u", "nobody", "--"]])
@pytest.mark.parametrize("runtime", ["java", "mono"])
def test_a_user_who_cannot_read_the_agent(request, jar, tool, runtime):
    needs_root()
    if runtime == "java":
        command = [request.getfixturevalue("system_java"), "-cp", jar, "Server"]
    else:
        exe = shutil.copy(request.getfixturevalue("program")("Names"), Path(jar).parent)
        command = [request.getfixturevalue("system_mono"), exe]
    Path("private").mkdir(0o700)
    private, line = copy_of_jitwick("private"), script(*tool, *command)
    alone = run(*line, cwd="/", **WORK)
    result = run(private, "record", "-o", Path("t.jwk").resolve(), "--", *line, cwd="/", **WORK)
    (message,) = result.stderr.splitlines()
    assert result.stdout == alone.stdout and f"loaded into {runtime} or what it" in message
    assert f"a user who may not read {private.parents[1]}/lib/jitwick;" in message


@pytest.mark.parametrize(
    "call",
    [
        "system(line)",
        'pclose(popen(line, "w"))',
        'execl("/bin/sh", "sh", "-c", line, NULL)',
        'execlp("sh", "sh", "-c", line, NULL)',
        'execle("/bin/sh", "sh", "-c", line, NULL, environ)',
        'fexecve(open("/bin/sh", O_RDONLY), (char *[]){"sh", "-c", line, NULL}, environ)',
    ],
)
def test_every_way_to_start_a_program(system_java, jar, call):
    needs_root()
    Path("starter.c").write_text(
        "#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "extern char **environ;\n"
        "int main(int count, char **words) { char *line = words[1];"
        f" if (count > 2 && setuid({NOBODY})) return 9; return {call}; }}"
    )
    run("cc", "starter.c", "-o", "starter")
    Path("private").mkdir(0o700)
    tool = copy_of_jitwick("private")
    line = f"echo always 3 | {system_java} -cp {jar} Server"
    trace, starter = Path("t.jwk").resolve(), Path("starter").resolve()
    command = [tool, "record", "-q", "-e", "counts", "-o", trace, "--", starter, line]
    result = run(*command, cwd="/")
    assert (result.stdout, result.stderr, served_calls()) == (ANSWER, "", 3)
    result = run(*command, "as nobody", cwd="/")
    message, _ = result.stderr.splitlines()
    assert result.stdout == ANSWER and "into sh or what it started: it ran as a user" in message


def test_system_after_the_program_has_replaced_its_preloads(system_java, jar):
    code = "import os, sys; os.environ['LD_PRELOAD'] = 'libm.so.6'; os.system(sys.argv[1])"
    line = f"echo $LD_PRELOAD; {system_java} -cp {jar} Server"
    result = record("counts", sys.executable, "-c", code, line, **WORK)
    assert result.stdout == "libm.so.6\n" + ANSWER
    assert "called system or popen without jitwick's library" in result.stderr


def set_id_env(mode, owner=NOBODY):
    needs_root()
    os.chown(shutil.copy(shutil.which("env"), "special"), owner, owner)
    os.chmod("special", mode)
    ids = run("./special", "id").stdout
    if owner != 0 and "euid" not in ids and "egid" not in ids:
        unavailable("set-id bits have no effect here")
    return "./special"


@pytest.mark.parametrize("folder", ["plain", "with space"])
@pytest.mark.parametrize("mode, cause", [(0o2755, "set-group-ID"), (0o4755, "set-user-ID")])
def test_a_set_id_program_is_named(system_java, jar, mode, cause, folder):
    java = f"echo always 3 | {system_java} -cp {jar} Server"
    line = f"{java}; {set_id_env(mode)} sh -c '{java}'"
    tool = copy_of_jitwick(folder)
    result = run(tool, "record", "-q", "-e", "counts", "-o", "t.jwk", "--", "sh", "-c", line)
    (message,) = result.stderr.splitlines()
    assert result.stdout == ANSWER * 2 and served_calls() == 3
    assert message.startswith(f"jitwick: special is {cause}, so the system's loader dropped")


def test_mono_behind_a_set_id_program(system_mono, program):
    command = [set_id_env(0o2755), system_mono, program("Names")]
    result = record("counts", *command)
    (message,) = result.stderr.splitlines()
    assert result.stdout == run(*command).stdout and "special is set-group-ID" in message


@pytest.mark.parametrize("owner, before", [(0, []), (NOBODY, ["setpriv", "--no-new-privs"])])
def test_set_id_bits_that_change_nothing(system_java, jar, owner, before):
    command = [*before, set_id_env(0o6755, owner), system_java, "-cp", jar, "Server"]
    result = record("counts", *command, flags=["-q"], **WORK)
    assert (result.stdout, result.stderr, served_calls()) == (ANSWER, "", 3)


def test_an_effective_id_that_is_not_the_real_one(system_java, jar):
    needs_root()
    command = ["setpriv", f"--egid={NOBODY}", "--keep-groups", *script(system_java, "-version")]
    assert "sh ran with effective ids that were not its real" in record("gc", *command).stderr


def test_a_sandbox_that_hides_the_agent(system_java, jar):
    command = [system_java, "-cp", jar, "Server"]
    both = shlex.join(map(str, command))
    both += " && " + shlex.join(map(str, [*hiding(AGENTS), *command]))
    result = record("counts", "sh", "-c", both, flags=["-q"], **WORK)
    (message,) = result.stderr.splitlines()
    assert result.stdout == ANSWER + "ready\n" and served_calls() == 3
    assert f"it ran in a sandbox that hides {AGENTS};" in message


def test_an_agent_that_cannot_be_loaded(system_java, jar):
    tool = copy_of_jitwick("copy")
    Path("copy/lib/jitwick/libjitwick-jvmti.so").write_text("damaged")
    result = run(tool, "record", "--", system_java, "-cp", jar, "Server", **WORK)
    assert result.stdout == ANSWER and "cannot load the agent: " in result.stderr
    assert "too short" in result.stderr


def test_a_java_with_capabilities_is_recorded(system_java, jar):
    """Its loader drops LD_PRELOAD."""
    needs_root()
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        tool, java = copy_of_jitwick(home), f"{home}/java"
        build_embedder(system_java, "linked", java)
        may_bind_low_ports = struct.pack("<5I", 0x02000001, 1 << 10, 0, 0, 0)
        os.setxattr(java, "security.capability", may_bind_low_ports)
        if run(*AS_NOBODY, java, "-Xlog:help", status=None).returncode == 126:
            unavailable("programs may not gain capabilities here")
        line = script(java, f"-Djava.class.path={jar}")
        result = run(*AS_NOBODY, tool, "record", "-e", "counts", "--", *line, cwd=home, **WORK)
        assert result.stdout == ANSWER
        assert calls(trace=f"{home}/jitwick.jwk")["Server.always()"] == 3
        assert "java has file capabilities" in result.stderr and "that it started" in result.stderr
        host = [shutil.move(java, f"{home}/host"), f"-Djava.class.path={jar}"]
        result = run(*AS_NOBODY, tool, "record", "--", *host, cwd=home, **WORK)
        assert result.stdout == ANSWER and "host has file capabilities" in result.stderr


@pytest.mark.parametrize("folder", ["plain", "with space"])
def test_a_script_with_library_settings_of_its_own(system_java, jar, folder):
    own = ["env", "LD_PRELOAD=libm.so.6", "LD_LIBRARY_PATH=/none"]
    line = script(*own, system_java, "-cp", jar, "Server")
    tool = copy_of_jitwick(folder)
    result = run(tool, "record", "-q", "-e", "counts", "-o", "t.jwk", "--", *line, **WORK)
    assert (result.stdout, result.stderr, served_calls()) == (ANSWER, "", 3)
