"""Limits on input, each well above real use. The game's own limits are in `pieces`."""

MAX_FILE_BYTES = 1 << 18  # a components or config file; the standard components take 3 kB
MAX_RECORD_CHARACTERS = 4 << 20  # one record; a file of records is streamed and has no limit
MAX_NESTING = 32  # brackets in JSON and TOML, and the parts of a dotted TOML key
MAX_MOVES = 10_000  # in one record
MAX_TEXT = 200  # characters in a move, a tile or a name
MAX_CARD_NUMBER = 999
MAX_CARDS_OF_A_COLOUR = 250
MAX_STARTING_TILES = 250
MAX_BATCH = 1 << 22  # games in one batch
MAX_THREADS = 256
MAX_COMPONENT_SETS = 1000
