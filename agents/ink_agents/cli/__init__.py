"""The `ink` command: one module for each subcommand."""
