"""Runs `ink play` and Chromium, and plays moves on the page as a person would."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import processes

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_BUTTONS = {
    "cross": "Cross to START",
    "pass": "Pass",
    "done": "End the turn",
    "skip": "Skip the bonus",
    "convert": "Make a palette bottle wild",
    "draw": "Draw a tile",
    "smudge": "Smudge",
}
_COLOURS = {"P": "Purple", "B": "Blue", "G": "Green", "Y": "Yellow", "R": "Red"}


def unavailable(reason):
    """A missing browser must not let CI pass without these tests."""
    (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(reason)


def launch(playwright):
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    candidates = [os.environ.get("INK_CHROMIUM"), *on_path, playwright.chromium.executable_path]
    path = next(filter(None, candidates))
    if not Path(path).exists():
        unavailable(f"no Chromium at {path}: set INK_CHROMIUM, or run `playwright install chromium`")
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextlib.contextmanager
def ink_play(*arguments):
    """The address of a running `ink play`."""
    command = [sys.executable, "-m", "ink_agents", "play", "--port", "0", *arguments]
    with processes.started(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]


class Player:
    """Someone at the page. `problems` gathers console errors and requests to other sites."""

    def __init__(self, context, address, folder):
        self.page, self.folder, self.problems = context.new_page(), folder, []
        self.page.set_default_timeout(180_000)  # a first hint may have to compile the search
        self.page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        own = (address, f"blob:{address}")
        self.page.on("request", lambda sent: sent.url.startswith(own) or self.problems.append(sent.url))
        self.page.goto(address)
        self.wait()
        self.click("Play", within="#rules-dialog")

    def wait(self):
        self.page.wait_for_selector('main[aria-busy="false"]', state="attached")

    def text(self, selector):
        return self.page.inner_text(selector)

    def click(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name).click()
        self.wait()

    def target(self, key):
        return self.page.locator(f'svg [data-key="{key}"]')

    def choose(self, *keys):
        for key in keys:
            self.target(key).click()
            self.wait()

    def deal(self, level, seed):
        self.click("New game")
        self.page.select_option("[name=level]", level)
        self.page.fill("[name=seed]", str(seed))
        self.click("Deal")

    def open(self, record):
        path = self.folder / "opened.jsonl"
        path.write_text(json.dumps(record))
        self.open_file(path)

    def open_file(self, path):
        self.click("Open", within="nav")
        self.page.set_input_files("[name=file]", path)
        self.click("Open record")

    def go_to_end(self):
        self.page.press("#timeline", "End")
        self.wait()

    def download(self):
        with self.page.expect_download() as download:
            self.click("Download")
        path = self.folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def record(self):
        return json.loads(self.download().read_text())

    def play(self, *moves):
        for move in moves:
            self._play(*move.split())

    def _play(self, verb, first="", last=""):
        if verb in _BUTTONS:
            self.click(_BUTTONS[verb], within="#actions")
        elif verb == "place":
            # Orientations 4 to 7 are the mirror image, turned.
            for name in ["Flip"] * (int(last) // 4) + ["Turn"] * (int(last) % 4):
                self.click(name, within="#actions")
            self.choose(f"site {first}")
        elif verb == "cover":
            self.choose(f"cell {last}", f"cell {first}")
        elif verb == "complete":
            self.page.click(f'#actions [data-key="{verb} {first} {last}"]')
            self.wait()
        else:
            kind = {"take": "quill", "reserve": "quill", "play": "reserved", "pick": "tile"}.get(verb, "cell")
            self.choose(f"{kind} {first}")
            if last:
                self.click(_COLOURS.get(last, last), within="#actions")
