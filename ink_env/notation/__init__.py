"""The game as text: tiles, moves, and why a move is refused."""
