"""What the samples and compiles of real .NET runtimes are taken for: work, waiting, or tracing."""

import pytest
from support import record, record_command, report, rows, said, start

FAST = ["--rate", "500"]


def totals(*flags):
    return {name: row["total"] for name, row in rows("samples", *flags).items()}


def test_native_work_has_its_share(any_dotnet, dotnet_program):
    printed = record("samples", any_dotnet, dotnet_program("Waits"), "work", flags=FAST).stdout
    truth = {f"Busy:{name} ()": int(ms) for name, ms in map(str.split, printed.splitlines())}
    found, everything = totals(), totals("--waiting")
    for method, ms in truth.items():
        assert found[method] >= 0.9 * everything[method]
        share = found[method] / sum(found[name] for name in truth)
        assert share == pytest.approx(ms / sum(truth.values()), abs=0.1)
    samples = rows("samples")
    assert samples["Busy:Search ()"]["self"] > 0.5 * samples["Busy:Search ()"]["total"]
    headline = report("summary")["findings"][0]
    assert headline.startswith("Busy:Compress () is where most samples fell")


def test_no_way_to_wait_counts_as_running(any_dotnet, dotnet_program):
    command = record_command("samples,gc", any_dotnet, dotnet_program("Waits"), "idle", flags=FAST)
    # Its input stays open until it ends.
    with start(*command) as process:
        ways = process.stdout.read().split()
        assert process.wait() == 0 and len(ways) == 21
    first, last = [row for row in report("gc")["rows"] if row["generation"] == 2][-2:]
    part = "--from", f"{first['start_ns'] / 1e9:.3f}", "--to", f"{last['start_ns'] / 1e9:.3f}"
    running, everything = totals(*part), totals(*part, "--waiting")
    shares = {way: running.get(f"Idle:{way} ()", 0) / everything[f"Idle:{way} ()"] for way in ways}
    assert {way: share for way, share in shares.items() if share > 0.25} == {}
    # With the thread pool, its timers and the sockets' thread, all that is less than one thread.
    ran = sum(row["self"] for row in report("samples", *part)["rows"])
    assert ran < everything["Idle:Sleep ()"]


@pytest.mark.parametrize("events", ["jit", "jit,samples"])
def test_setting_up_tracing_is_not_the_programs_work(any_dotnet, dotnet_program, events):
    record(events, any_dotnet, dotnet_program("Waits"))
    result = report("jit")
    assert said(result, "setting up tracing caused")
    # Without tracing, runtimes compile at most these.
    usual = "CastHelpers:", "SpanHelpers:IndexOf (char&", "Thread:GetThreadStaticsBase"
    compiled = [row["method"] for row in result["rows"]]
    assert [name for name in compiled if not any(part in name for part in usual)] == [
        "Waits:Main (string[])"
    ]
    if "samples" in events:
        assert not any("EventSource:DoCommand" in method for method in totals("--waiting"))
