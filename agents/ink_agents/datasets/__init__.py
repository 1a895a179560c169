"""Writing games to files of records, and reading them back as episodes."""
