"""What a learner sees of a game, and how it names its moves. One file holds each encoding."""
