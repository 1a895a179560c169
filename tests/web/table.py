"""Someone who has a game on a real table, and tells the page what happens there."""

import json
import random

from ink_agents.web.real_table.tiles import ways_of
from ink_env import Game
from tests.web.player import key


def reveals(game, move):
    """Plays `move`, and gives what a person at the table sees turned up, read off the deal."""
    before = game.position()
    game.play(move)
    return [] if game.over else _since(game, before)


def opening(game):
    return _since(game, {"turn": 0, "tokens_drawn": 0, "bag": game.record()["deal"]["bag"]})


def _since(game, before):
    deal, after = game.record()["deal"], game.position()
    count = len(deal["bag"])
    tiles = [f"tile {tile}" for tile in deal["bag"][count - len(before["bag"]) : count - len(after["bag"])]]
    if after["turn"] > before["turn"]:
        sumi = after["sumi"]
        refills = len(tiles) - (sumi["marked"] is None and bool(after["wheel"][sumi["inkwell"] - 1]))
        return [*tiles[:refills], f"sumi {after['sumi']['colour']}", *tiles[refills:]]
    queue = deal["x_tokens"][0] + deal["xx_tokens"]
    return tiles + [f"token {colour}" for colour in queue[before["tokens_drawn"] : after["tokens_drawn"]]]


def followed(game):
    """The record of `game` with entries in place of moves, and with a hidden order that tells nothing."""
    record = game.record()
    replay = Game.from_record(record | {"moves": []})
    entries = opening(replay)
    for move in record["moves"]:
        entries += [move, *reveals(replay, move)]
    blind = {field: "".join(sorted(record["deal"][field])) for field in ("x_tokens", "xx_tokens")}
    return record | {"deal": record["deal"] | blind | {"bag": list(game.components.tiles)}, "moves": entries}


class Teller:
    def __init__(self, player, seed=0):
        self.player, self._chance = player, random.Random(seed)

    def take_up(self, record):
        game = {"format": 2, "record": record, "cursor": len(record["moves"]), "table": True}
        self.player.store(json.dumps(game), "localStorage", "ink-game:table")

    def begin_setup(self):
        self.player.click("New game")
        self.player.click("Follow a real table")

    def choose(self, **fields):
        for name, value in fields.items():
            self.player.enter(key(name), value)

    def set_cards(self, position):
        cards = {f"card {slot}": card.split()[1] for slot, card in enumerate(position["cards"])}
        self.choose(level=position["level"], palette=position["seats"][0]["palette"], **cards)

    def tile(self, text, within="#actions", turned=True):
        """Taps cells until the tile is offered, and then taps that. Returns the number of taps."""
        way = self._chance.choice(ways_of(text)) if turned else text
        wanted = [f"offer {each}" for each in (ways_of(text) if turned else [text])]
        for taps, cell in enumerate(way.split()[:4], 2):
            self.player.click_on(f"{within} {key(f'key {cell}')}", pause=taps == 5)
            if taps == 5 and not self.player.count(f"{within} .offers button"):
                return 4  # the fourth cell has ended it
            if offered := [each for each in self.player.keys(f"{within} .offers button") if each in wanted]:
                self.player.click_on(f"{within} {key(offered[0])}")
                return taps
        raise AssertionError(f"{way} was not offered")

    def tell(self, entries, turned=True):
        """Returns the number of taps."""
        taps = 0
        for entry in entries:
            kind, _, what = entry.partition(" ")
            taps += self.tile(what, turned=turned) if kind == "tile" else self.player.choose(entry) or 1
        return taps

    def open_log(self):
        if self.player.touch:
            self.player.click("Log")

    def position(self):
        """As the page saves it."""
        self.open_log()
        path = self.player.tab.download(lambda: self.player.click("Save position"))
        self.open_log()
        return json.loads(path.read_text())
