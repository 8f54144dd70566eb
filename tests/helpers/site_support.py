"""What the tests of `jitwick browser` share."""

import contextlib
import json
import re

from support import JITWICK, jitwick, start


@contextlib.contextmanager
def serving(site, *flags):
    """The running tool, and the address that it says to open."""
    with start(JITWICK, "browser", site, *flags) as tool:
        line = tool.stderr.readline()
        address = re.search(r"http://\S+", line)
        assert address, line
        yield tool, address[0]


def methods(path="data.aotprofile"):
    return json.loads(jitwick("aot", "show", path, "-m", "--format", "json").stdout)["methods"]
