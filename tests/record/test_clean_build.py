"""Commands that remove the trace's folder while they are being recorded."""

import os
from pathlib import Path

import pytest
from support import calls, isolated, record, record_command, report, said, start, wait_until

WORK = "Dies:Work ()"
TRACE = "target/b.jwk"


@pytest.fixture(autouse=True)
def target(in_scratch_folder):
    os.mkdir("target")


@pytest.fixture
def work(system_mono, program):
    """A command that calls WORK twice so often, and succeeds."""
    return lambda count: f'{{ {system_mono} {program("Dies")} return {count} || true; }}'


def record_script(script, trace=TRACE, **options):
    return record("counts", "sh", "-ec", script, trace=trace, **options)


@pytest.mark.parametrize(
    "clean",
    [
        "rm -rf target; mkdir target",
        "rm -rf target",
        "rm -rf target/*",
        "mv target old; mkdir target",
        "rm target/b.jwk",
    ],
)
def test_processes_before_and_after_a_clean(work, clean):
    result = record_script(f"{work(1)}; {clean}; {work(10)}")
    assert "recorded 2 processes" in result.stderr and os.listdir("target") == ["b.jwk"]
    assert calls(trace=TRACE)[WORK] == 22 and report("calls", trace=TRACE)["complete"]
    assert os.stat(TRACE).st_mode & 0o777 == 0o600


@pytest.mark.parametrize("namespace", [None, "-n"])
def test_a_recorder_that_was_not_looking_loses_nothing(work, namespace):
    inner = f"{work(1)}; rm -rf target; {work(10)}; mkdir target; {work(100)}; rm -rf target"
    Path("build.sh").write_text(inner)
    prefix = " ".join(isolated(namespace)) if namespace else ""
    record_script(f"kill -STOP $PPID; {prefix} sh -e build.sh; kill -CONT $PPID")
    assert calls(trace=TRACE)[WORK] == 222 and report("calls", trace=TRACE)["complete"]


def test_a_jvm_across_a_clean(java):
    script = f"{java} -version; rm -rf target; {java} -version"
    assert "recorded 2 processes" in record("gc", "sh", "-ec", script, trace=TRACE).stderr
    assert len(report("summary", trace=TRACE)["processes"]) == 2


def test_the_recorders_own_folder_is_removed(work):
    record_script(f"cd ..; {work(1)}; rm -rf target; {work(10)}", trace="b.jwk", cwd="target")
    assert calls(trace=TRACE)[WORK] == 22


@pytest.mark.parametrize("first", ["mkdir target", "true"])
def test_a_folder_that_is_not_there_yet(work, first):
    os.rmdir("target")
    record_script(f"{work(1)}; {first}; {work(10)}")
    assert calls(trace=TRACE)[WORK] == 22 and os.listdir("target") == ["b.jwk"]


@pytest.mark.parametrize("link, to, trace", [("l.jwk", TRACE, "l.jwk"), ("l", "target", "l/b.jwk")])
def test_a_link_into_the_folder(work, link, to, trace):
    os.symlink(to, link)
    record_script(f"{work(1)}; rm -rf target; {work(10)}", trace=trace)
    assert calls(trace=trace)[WORK] == calls(trace=TRACE)[WORK] == 22


def test_a_trace_that_cannot_be_put_back_is_saved_elsewhere(work, tmp_path):
    result = record_script(f"{work(1)}; rm -rf target; touch target", env={"TMPDIR": str(tmp_path)})
    (saved,) = tmp_path.glob("jitwick-*.jwk")
    assert "cannot write" in result.stderr and str(saved) in result.stderr
    assert calls(trace=saved)[WORK] == 2


def test_a_series_says_that_parts_went_with_the_folder(work):
    script = f"{work(1)}; until ls target/b-*.jwk; do sleep .05; done; mv target old; {work(10)}"
    assert "finished part" in record_script(script, flags=["--rotate", "500ms"]).stderr


def test_a_file_that_the_program_put_there_is_spared(work):
    result = record_script(f"{work(1)}; rm -rf target; mkdir target; echo mine >{TRACE}")
    (moved,) = Path("target").glob("b.jwk.[0-9]*")
    assert Path(TRACE).read_text() == "mine\n" and str(moved) in result.stderr
    assert calls(trace=moved)[WORK] == 2


def test_the_trace_comes_back_in_time_to_survive_the_recorder(work):
    script = f"{work(1)}; rm -rf target; mkdir target; echo cleaned >&2; read line"
    with start(*record_command("counts", "sh", "-c", script, trace=TRACE)) as recorder:
        assert recorder.stderr.readline() == "cleaned\n"
        wait_until(lambda: Path(TRACE).exists() and os.stat(TRACE).st_size > 64)
        recorder.kill()
    assert calls(trace=TRACE)[WORK] == 2


def test_a_series_goes_on(work):
    wait_for_part = "until ls target/b-*.jwk >/dev/null 2>&1; do sleep .05; done"
    live = work(100).replace("return", "wait")
    script = f"rm -rf target; mkdir target; {work(1)}; {{ {wait_for_part}; echo; }} | {live}"
    record_script(script, flags=["--rotate", "200ms"])
    first, *others = sorted(Path("target").glob("b-*.jwk"))
    assert calls(*others, trace=first)[WORK] == 302


def test_a_child_that_outlives_the_command_is_recorded_up_to_its_end(system_mono, program):
    os.mkfifo("go")
    child = f'{system_mono} {program("Dies")} wait 1000 0<>go >said 2>&1'
    script = f"{child} & until [ -s said ]; do sleep .05; done; rm -rf target"
    with start(*record_command("calls", "sh", "-c", script, trace=TRACE)) as recorder:
        assert "recorded only up to now" in recorder.communicate()[1]
    result = report("calls", trace=TRACE)
    assert (
        calls(trace=TRACE)[WORK] == 2000
        and not result["complete"]
        and said(result, "outlived the command")
    )
