"""scripts/rows.py keeps runtimes, event kinds, views, formats and exports inside their rows."""

import shutil
import sys
from pathlib import Path

from support import ROOT, run

OFFENCES = {
    "src/analyze/reporter.c": "int f(void) { return view == &heap_view; }",
    "src/analyze/compare/judge.c": "int f(void) { return topic == EVENT_SAMPLES; }",
    "src/analyze/page/survey.c": "int f(void) { return batch->kind == BATCH_PAUSE; }",
    "src/cli/diff.c": 'int f(void) { return g_str_equal(query->view, "jit"); }',
    "src/cli/export.c": "int f(void) { return format == &pprof_export; }",
    "src/diff/run.c": "int f(void) { return mlpd_recognises(bytes, size); }",
    "src/read/input.c": "int f(void) { return format->read == refuse; }",
    "src/read/trace/stacks.c": 'int f(void) { return g_str_equal(name, "Java"); }',
    "src/read/trace/remarks.c": "int f(void) { return runtime == &mono_in_traces; }",
    "src/analyze/whole_objects.c": 'static const char *const helpers[] = {"System.ThrowHelper:"};',
    "src/agent/core/session.c": 'void f(void) { command_line_drop(&command, "/" JVM_AGENT); }',
    "src/analyze/views/samples.c": "int f(void) { return method->jvm != NULL; }",
    "web/tables_tab.js": 'const addsUp = !["live", "other"].includes(table.view);',
    "web/wording.js": '  samples: "Samples",',
}


def test_each_planted_offence_is_found_and_nothing_else():
    for folder in "src", "web":
        shutil.copytree(ROOT / folder, folder)
    lint = [sys.executable, ROOT / "scripts" / "rows.py", "."]
    run(*lint)
    places = set()
    for path, offence in OFFENCES.items():
        text = Path(path).read_text()
        Path(path).write_text(f"{text}{offence}\n")
        places.add(f"{path}:{len(text.splitlines()) + 1}")
    *lines, _advice = run(*lint, status=1).stderr.splitlines()
    assert {line.split(": ")[0] for line in lines} == places
