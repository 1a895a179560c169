"""A whole game as one generator, which yields at each decision and is sent the move."""

from collections import Counter

from tests.model import bonuses
from tests.model.bonuses import at
from tests.model.painting import Painting, make_tile

TURNS = {"principiante": 14, "novel": 13, "experimentado": 12, "experto": 11, "maestro": 10}
START = 0


class Player:
    def __init__(self, seat, deal, box):
        self.seat = seat
        self.painting = Painting(make_tile(deal["start"][seat]))
        self.palette = deal["palettes"][seat]
        self.reserves = {"palette": box["palette_bottles"], "wild": box["wild_bottles"]}
        self.inkwell = START
        self.reserved = []
        self.black = 0

    @property
    def bottles(self):
        return sum(self.reserves.values())

    @property
    def full(self):
        return len(self.painting.corners) == 32

    def reserves_for(self, colour):
        allowed = ["palette", "wild"] if colour in self.palette else ["wild"]
        return [reserve for reserve in allowed if self.reserves[reserve]]

    def convert(self, bottles):
        bottles = min(bottles, self.reserves["palette"])
        self.reserves["palette"] -= bottles
        self.reserves["wild"] += bottles


class Table:
    """The game of a record's deal. `box` is the table of a components file, with counts by kind."""

    def __init__(self, record, box):
        deal, seats = record["deal"], record["players"]
        self.players = [Player(seat, deal, box) for seat in range(seats)]
        self.solo = seats == 1
        self.bag = list(deal["bag"])
        self.wheel = {}
        effects = box["blue_cards"] | box["red_cards"]
        self.cards = {n: effects[str(card)] for n, card in zip("4567", deal["cards"], strict=True)}
        self.supply = box["squares_per_colour"] | box["number_tokens"] | {"o": box["spot_tokens"]}
        x_tokens = deal["x_tokens"][: 1 if self.solo else 3 * seats]
        self.queue = [("X", c) for c in x_tokens] + [("XX", c) for c in deal["xx_tokens"]]
        self.sumi_deck = list(deal["x_tokens"][1:])
        self.sumi_inkwell = START
        self.seen = Counter()  # the corners of the rules that this game has reached
        self.turn = 1
        self.player = 0
        self.winners = []
        self.over = False

        self.refill()
        self.script = self.against_sumi(TURNS[record["level"]]) if self.solo else self.rounds()
        self.legal_moves = next(self.script)

    def play(self, move):
        self.seen[move.split()[0]] += 1
        try:
            self.legal_moves = self.script.send(move)
        except StopIteration:
            self.legal_moves, self.over = [], True

    def note(self, event, happened=True):
        if happened:
            self.seen[event] += 1

    def ask(self, player, moves):
        """Ask for one of `moves`, and return the value that it maps to."""
        self.player = player.seat
        return moves[(yield sorted(moves))]

    def offer(self, player, moves, refusal="skip"):
        """Like `ask`, but None if the player declines or has nothing to choose."""
        return (yield from self.ask(player, moves | {refusal: None})) if moves else None

    def in_supply(self, kind):
        self.note("supply used up", not self.supply[kind])
        return self.supply[kind] > 0

    def against_sumi(self, turns):
        [player] = self.players
        for turn in range(1, turns + 1):
            self.turn = turn
            self.sumi_moves()
            yield from self.take_turn(player)
            if not player.bottles:
                self.winners = [0]
                break
        self.note("solo win" if self.winners else "solo loss")

    def sumi_moves(self):
        colour = self.sumi_deck.pop(0)
        clockwise = [(self.sumi_inkwell + step) % 6 + 1 for step in range(6)]
        matches = [
            (quill, cell)
            for quill in clockwise
            for cell in self.wheel.get(quill, [])
            if cell.colour == colour and (cell.free_spot if self.turn % 2 else cell.free_objective)
        ]
        if matches:
            self.note("Sumi stays", matches[0][0] == self.sumi_inkwell)
            self.sumi_inkwell, cell = matches[0]
            cell.put_bottle()
        else:
            self.sumi_inkwell = clockwise[0]
            self.note("Sumi discards", self.wheel.pop(self.sumi_inkwell, None))
        self.refill()

    def rounds(self):
        while True:
            for player in self.players:
                yield from self.take_turn(player)
            endings = {
                "end by bottles": any(not player.bottles for player in self.players),
                "end by 32 tiles": any(player.full for player in self.players),
                "end by no tiles": not (self.wheel or any(p.reserved for p in self.players)),
                "end by round 40": self.turn == 40,
            }
            if any(endings.values()):
                break
            self.turn += 1
        self.seen.update(ending for ending, reached in endings.items() if reached)
        scores = [(player.bottles, -player.black) for player in self.players]
        self.winners = [seat for seat, score in enumerate(scores) if score == min(scores)]
        self.note("shared win", len(self.winners) > 1)
        self.note("won on black", sum(not left for left, _ in scores) > len(self.winners))

    def take_turn(self, player):
        if tile := (yield from self.get_tile(player)):
            yield from self.place(player, tile)
            yield from self.complete_objectives(player)
        self.refill()

    def get_tile(self, player, crossed=False):
        moves = ["pass"]
        self.note("32 tiles", player.full)
        if not player.full:
            moves += [f"take {quill}" for quill in self.wheel if quill > player.inkwell]
            moves += ["cross"] if player.inkwell != START else []
            moves += [f"play {k + 1}" for k in range(len(player.reserved)) if not crossed]
        match (yield from self.ask(player, {move: move.split() for move in moves})):
            case ["take", quill]:
                player.inkwell = int(quill)
                return self.wheel.pop(int(quill))
            case ["play", k]:
                return player.reserved.pop(int(k) - 1)
            case ["cross"]:
                player.inkwell = START
                yield from self.draw_token(player)
                return (yield from self.get_tile(player, crossed=True))
        player.convert(2)
        return None

    def draw_token(self, player):
        if not self.queue:
            self.note("empty queue")
            return
        kind, colour = self.queue.pop(0)
        pairs = player.painting.pairs(colour, matching=1)
        if kind == "XX" and pairs:
            whole = player.painting.pairs(colour, matching=2)
            self.note("XX on its colour" if whole else "XX fallback")
            pairs = whole or pairs
        if not pairs:
            self.note("token discarded")
            return
        pair = yield from self.ask(player, {f"cover {at(a)} {at(b)}": (a, b) for a, b in pairs})
        one, other = (player.painting.cells[place] for place in pair)
        one.cover = other.cover = "token"
        one.twin, other.twin = other, one

    def place(self, player, tile):
        self.note("bottle arrives on a tile", any(not cell.available for cell in tile))
        sites = player.painting.sites()
        moves = {f"place {at(site)} {o}": (site, o) for site in sites for o in range(8)}
        player.painting.place(tile, *(yield from self.ask(player, moves)))

    def complete_objectives(self, player):
        cells = player.painting.cells
        while True:
            moves = {
                f"complete {at(place)} {reserve}": (place, reserve)
                for place in player.painting.completable()
                for reserve in (player.reserves_for(cells[place].colour) if player.bottles else ["black"])
            }
            choice = yield from self.offer(player, moves, refusal="done")
            if choice is None:
                return
            place, reserve = choice
            yield from self.complete(player, place, reserve)
            if self.solo and not player.bottles:
                return
            if effect := self.cards.get(cells[place].mark):
                self.note(effect)
                yield from getattr(bonuses, effect)(self, player)

    def complete(self, player, objective, reserve):
        cells = player.painting.cells
        spots = [place for place in player.painting.area(objective) if cells[place].free_spot]
        self.note(reserve)

        def pay(place):
            cells[place].put_bottle()
            if reserve == "black":
                player.black += 1
            else:
                player.reserves[reserve] -= 1

        pay(objective)
        if reserve == "black" or player.reserves[reserve] >= len(spots):
            for spot in spots:
                pay(spot)
            return
        while player.reserves[reserve]:
            moves = {f"fill {at(spot)}": spot for spot in spots if cells[spot].available}
            pay((yield from self.ask(player, moves)))

    def refill(self):
        for quill in range(1, 7):
            if quill not in self.wheel and self.bag:
                self.wheel[quill] = make_tile(self.bag.pop(0))
        self.note("empty bag", not self.bag)
