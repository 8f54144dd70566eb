"""Makes the pages of `jitwick view`, and reads the data in them."""

import json
import re
from pathlib import Path

from support import jitwick

HEADLESS = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


def view(*arguments, **options):
    return jitwick("view", *arguments, **{"env": HEADLESS, **options})


def page_of(trace):
    view(trace, "-o", f"{trace}.html")
    return f"{trace}.html"


def content(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(page).read_text(), re.S)[1])


def table_rows(data, part, name, measure=None):
    (table,) = [t for t in data[part] if t["view"] == name and t["measure"] == measure]
    found = [{"parent": parent} for parent in table["parents"] or [-1] * table["length"]]
    for column in table["columns"]:
        cells = column["cells"] * (table["length"] if len(column["cells"]) == 1 else 1)
        for row, cell in zip(found, cells):
            row[column["key"]] = data["texts"][cell] if column["type"] in ("name", "text") else cell
    return found
