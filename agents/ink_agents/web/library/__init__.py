"""What belongs to the player and is kept on disk: their games, their tiles and a half-entered set-up."""
