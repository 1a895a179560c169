"""A position: all that the players can see of a game, in a form that a person can read and type.

`writing` makes one of a state. `schema` checks each field of one, `checks` whether they fit together, and
`reading` makes a state of it. Only `writing` is quick to import.
"""

FORMAT = 1
# By their codes.
PHASES = ("getting", "crossed", "covering", "placing", "completing", "filling", "bonus", "dropping", "over")
RESERVES = ("palette", "wild")
