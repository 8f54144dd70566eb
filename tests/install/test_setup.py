"""scripts/setup.sh on a system that has no apt."""

import shutil
from pathlib import Path

from support import ROOT, run


def test_without_apt_the_missing_packages_are_listed():
    for tool in "cat", "sh":
        Path(tool).symlink_to(shutil.which(tool))
    result = run(ROOT / "scripts" / "setup.sh", "build", env={"PATH": str(Path.cwd())}, status=1)
    assert "These are missing" in result.stderr and " cmake " in result.stderr
    assert "mono-devel" not in result.stderr and not result.stdout
