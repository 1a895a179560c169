"""The fixed numbers of the game, and how a cell fits in a byte.

A cell's code is `colour | COVERED | mark << MARK_SHIFT | BRIDGED`, and 0 means no cell.
A tile's face is four such codes in reading order.
"""

COLOURS = "PBGYR"  # a colour's code is its place here, from 1
COLOUR_COUNT = len(COLOURS)

COLOUR_BITS = 0b111
COVERED = 0b1000  # a bottle or a token lies on the cell
MARK_SHIFT = 4
MARK_BITS = 0b111 << MARK_SHIFT
BRIDGED = 0b1000_0000  # a bridge leads to the opposite corner

# Marks. An objective's mark is its number.
PLAIN = 0
SPOT = 1
TOKEN = 2
MIN_NUMBER = 3
MAX_NUMBER = 7
NUMBER_COUNT = MAX_NUMBER - MIN_NUMBER + 1

QUILLS = 6
CARDS = 4
X_TOKENS = 15
XX_TOKENS = 10

MAX_PLAYERS = 4
MAX_TILES = 32
MAX_CELLS = 4 * MAX_TILES
MAX_RESERVED = 24
MAX_BAG = 250
MAX_ROUNDS = 40
MAX_SOLO_TURNS = X_TOKENS - 1  # the tokens of Sumi's deck
MAX_RESERVE_BOTTLES = 60
MAX_SUPPLY = 99
