"""Drives headless Chromium. A step fails on a console message, an error, a dialog or a request."""

import contextlib
import json
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from support import ROOT, start, unavailable

SETTLED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    def __init__(self, process):
        self.process = process

    def call(self, *words):
        print(json.dumps(words), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline() or "null")
        assert answer, self.process.stderr.read()
        assert answer["problems"] == []
        return answer["result"]

    def do(self, *words):
        self.call(*words)
        self.evaluate(SETTLED)

    def evaluate(self, expression):
        return self.call("evaluate", expression)

    def load(self, address):
        self.call("goto", "about:blank")
        self.do("goto", address)

    def open(self, path, **settings):
        self.load(f"{Path(path).resolve().as_uri()}#{urlencode(settings)}")

    def settings(self):
        return dict(parse_qsl(self.evaluate("location.hash.slice(1)")))

    def click(self, selector):
        self.do("dispatchEvent", selector, "click")

    def press(self, *keys):
        for key in keys:
            self.do("keyboard.press", key)

    def each(self, selector, expression):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(it => {expression})")

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def cells(self, rows):
        return self.each(rows, "[...it.children].map(cell => cell.textContent)")

    def labels(self):
        """What is written on the canvas, and where on the screen."""
        return {label["text"]: (label["x"], label["y"]) for label in self.evaluate("labels")}

    def click_label(self, text):
        self.do("mouse.click", *self.labels()[text])


@contextlib.contextmanager
def open_browser():
    chromium = shutil.which("chromium")
    if not (chromium and shutil.which("node") and (ROOT / "node_modules").exists()):
        unavailable("the page's tests need Chromium, Node and `npm ci`")
    # Chromium leads a group of its own, but ends when the pipe from its driver closes.
    with start("node", Path(__file__).with_name("browser.js"), chromium) as process:
        yield Browser(process)
        process.communicate()
