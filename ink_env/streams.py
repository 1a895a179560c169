"""The counters that split one random key into independent streams, as in `mix(key, stream)`.

Deals, golden playthroughs and agents' moves depend on these numbers, so none can change. A new stream takes a
number that no other stream of the same key has.
"""

# Of a game's seed.
BAG, X_TOKENS, XX_TOKENS, STARTING_TILES, PALETTES, CARDS = range(6)
REDRAW = 6
BATCH_SAMPLER = 1 << 40
LEVEL = 1 << 41
# These two share a number since 0.1.0. It does no harm, as an agent's stream is hashed again with its seed.
AGENT = LEVEL
ENV_SAMPLER = 1 << 42
SEAT = 1 << 43
OPPONENTS = 1 << 44
COMPONENTS = 1 << 45

# Of the key that an agent gets for one decision. The agent itself counts from 0.
AGENT_REDRAW = 1 << 42
AGENT_SAMPLER = (1 << 42) + 1
IMAGINED_CROSSING = (1 << 42) + 2
WHETHER_TO_EXPLORE = 1 << 43
EXPLORING_MOVE = (1 << 43) + 1
