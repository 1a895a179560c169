"""Someone at the page, who sees it and acts on it only through the pointer and the keys."""

import json
import math
import time
from pathlib import Path

import pytest

from ink_agents.web.library.shelf import Shelf
from tests.helpers import prepared_record

CASES = Path(__file__).with_name("cases")
PAUSE = 0.52  # seconds that make a second click, or a second Enter, a deliberate one
everywhere = pytest.mark.parametrize("browser", ["chromium", "firefox"])

_BUTTONS = {
    "cross": "Cross to START",
    "pass": "Pass",
    "done": "End the turn",
    "skip": "Skip the bonus",
    "convert": "Make a palette bottle wild",
    "draw": "Draw a tile",
    "smudge": "Smudge",
}

# The box of the first element that is drawn, matches `selector` and has `name` in its label or text.
_BOX = """(selector, name, scroll) => {
  const named = (each) => (each.getAttribute("aria-label") ?? each.textContent).includes(name);
  const drawn = [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const element = drawn.find(named);
  if (!element) return null;
  if (scroll) element.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const exposed = element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  return { x, y, width, height, exposed };
}"""
_UNTIL = """async () => {
  for (const start = Date.now(); !(%s); await new Promise((resolve) => setTimeout(resolve, 15))) {
    if (Date.now() - start > 280000) throw new Error("the wait timed out"); // kernels may have to compile
  }
}"""


def puzzle(**options):
    """The purple 4 is ready to complete, and Sumi never finds her colour."""
    return prepared_record(["B5 Bo G. Y."] * 30, **{"start": "P4 Po P. P.", "x_tokens": "R" * 15} | options)


def thrown_away():
    """On the last turn, the tile at quill 1 would have won. The player passed."""
    deal = {"start": "P4 Po P. G.", "x_tokens": "B" * 15, "palette_bottles": 0, "wild_bottles": 2}
    bag = ["G. G. G. G."] * 9 + ["P. P. P. P."] * 20
    return prepared_record(bag, level="maestro", moves=["pass"] * 10, **deal)


def records_in(path):
    records = map(json.loads, path.read_text().splitlines())
    return [{name: value for name, value in record.items() if name != "ink_play"} for record in records]


def key(name):
    return f'[data-key="{name}"]'


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Player:
    def __init__(self, tab, server, folder, touch=False):
        self.tab, self.server, self.folder, self.touch = tab, server, folder, touch
        self.address = server.address
        self._last_point, self._has_moved, self._idle_since = None, False, 0

    def forget(self):
        self.tab.evaluate("() => [localStorage, sessionStorage].map((store) => store.clear())")
        self.server.forget()

    def leave(self):
        self.forget()
        problems = self.tab.take_problems()
        assert not problems, problems

    def arrive(self):
        """A first visit, which begins with the rules."""
        self.reload()
        self.click("Play", within="#rules-dialog")

    def reload(self):
        self.tab.go_to(self.address)
        self._last_point = None
        self.wait()

    def until(self, condition):
        self.tab.evaluate(_UNTIL % condition)

    def wait(self):
        self.until("document.querySelector('main[aria-busy=false]')")
        self._idle_since = time.monotonic()

    def read(self, selector, field):
        """A property of each element that matches."""
        script = "(selector, field) => [...document.querySelectorAll(selector)].map((each) => each[field])"
        return self.tab.evaluate(script, selector, field)

    def text(self, selector):
        return " ".join(self.read(selector, "innerText")).strip()

    def count(self, selector):
        return len(self.read(selector, "tagName"))

    def keys(self, selector):
        script = "(selector) => [...document.querySelectorAll(selector)].map((each) => each.dataset.key)"
        return self.tab.evaluate(script, selector)

    def box(self, selector, name="", scroll=False):
        """`exposed` tells whether its centre is on the screen, with nothing over it."""
        box = self.tab.evaluate(_BOX, selector, name, scroll)
        assert box, f"nothing is drawn for {selector} {name}"
        return box

    def saved(self):
        """This tab's game as it is on disk, with the tab's own line and cursor."""
        tab = self.tab.evaluate("() => JSON.parse(sessionStorage.getItem('ink-tab'))")
        game = Shelf(self.server.folder).get(tab["id"])
        lines = [line.moves for line in game.lines]
        assert tab["moves"] in [line[: len(tab["moves"])] for line in lines]
        return {"record": game.start | {"moves": tab["moves"]}, "cursor": tab["cursor"], "lines": lines}

    def moves(self):
        """The moves that have been made."""
        game = self.saved()
        return game["record"]["moves"][: game["cursor"]]

    def _pause_if(self, repeated):
        if repeated:
            time.sleep(max(0, self._idle_since + PAUSE - time.monotonic()))

    def click_at(self, x, y, wait=True, pause=True):
        """Without `pause`, the click does nothing that a double click could do by accident."""
        is_near = self._last_point not in (None, "Enter") and math.dist(self._last_point, (x, y)) < 30
        self._pause_if(is_near and (pause or self._has_moved))
        self._last_point, self._has_moved = (x, y), pause
        self.tab.click(x, y)
        if wait:
            self.wait()

    def click_on(self, selector, name="", wait=True, pause=True):
        box = self.box(selector, name, scroll=True)
        assert box["exposed"], f"{selector} {name} is covered"
        self.click_at(*centre(box), wait, pause)

    def click(self, name, within="body", wait=True):
        self.click_on(f"{within} button", name, wait)

    def choose(self, *names):
        for name in names:
            self.click_on(key(name))

    def hover(self, name):
        self.tab.hover(*centre(self.box(key(name))))

    def press(self, *keys):
        for name in keys:
            self._pause_if(name == self._last_point == "Enter")
            self._last_point = "Enter" if name == "Enter" else None
            self.tab.key_down(name)
            self.tab.key_up(name)
            self.wait()

    def focus(self, selector):
        """As if Tab had been pressed often enough."""
        self.press("Tab")
        self.tab.evaluate("(selector) => document.querySelector(selector).focus()", selector)

    def enter(self, selector, value):
        script = """(selector, value) => {
          const field = Object.assign(document.querySelector(selector), { value });
          for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
        }"""
        self.tab.evaluate(script, selector, str(value))
        self.wait()

    def deal(self, level, seed):
        self.click("New game")
        self.enter("[name=level]", level)
        self.enter("[name=seed]", seed)
        self.click("Deal")

    def take_up(self, record, cursor=None):
        """Come back to a saved game, by default at its end. It moves in from the browser."""
        cursor = len(record["moves"]) if cursor is None else cursor
        self.store(json.dumps({"format": 1, "record": record, "cursor": cursor, "seed": None}))

    def store(self, text, store="sessionStorage", name="ink-game"):
        """Come back to a browser that holds nothing else."""
        if not self.tab.evaluate("(address) => location.href === address", self.address):
            self.reload()
        self.forget()
        self.tab.evaluate("(store, name, text) => window[store].setItem(name, text)", store, name, text)
        self.reload()

    def write(self, *records):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    def open(self, *records):
        self.open_file(self.write(*records))

    def open_file(self, path):
        """A file of one game opens, and one of several is listed."""
        if not self.count("#open-dialog[open]"):
            self.click("Open", within="nav")
        self.tab.choose_file("#file", path)
        listed = f"/^{path.name}: .*games?$/.test(document.querySelector('#count').textContent)"
        self.until(f"{listed} || document.querySelector('#open-form .problem').textContent")
        self.wait()

    def go_to(self, cursor):
        self.enter("#timeline", cursor)

    def download(self):
        return self.tab.download(lambda: self.click("Download"))

    def record(self):
        """The line that is shown, as it is downloaded, without the page's own note."""
        return records_in(self.download())[0]

    def play(self, *moves):
        for move in moves:
            self._play(*move.split())

    def _play(self, verb, first="", last=""):
        if verb in _BUTTONS:
            self.click(_BUTTONS[verb], within="#actions")
        elif verb == "place" and self.touch:
            for name in ["flip"] * (int(last) // 4) + ["turn"] * (int(last) % 4):
                self.click_on(key(name), pause=False)
            self.click_on(key(f"site {first}"))
            if self.count(key("place")):  # unless the tile was shown there already
                self.choose("place")
        elif verb == "place":
            self.press(*"f" * (int(last) // 4), *"r" * (int(last) % 4))  # 4 to 7 are the mirror image, turned
            self.choose(f"site {first}")
        elif verb == "cover":
            self.choose(f"cell {last}", f"cell {first}")
        elif verb == "complete":
            self.choose(f"{verb} {first} {last}")
        else:
            kind = {"take": "quill", "reserve": "quill", "play": "reserved", "pick": "tile"}.get(verb, "cell")
            self.choose(f"{kind} {first}")
            if last:
                self.choose(f"{verb} {first} {last}")
            elif self.touch and verb not in ("take", "play"):
                self.click("Confirm")
