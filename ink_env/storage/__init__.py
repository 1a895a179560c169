"""Reading and writing files: text, JSON Lines, TOML, and the checks on their fields."""
