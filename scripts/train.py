"""The same as `ink train`, as a file to run, debug or profile."""

import sys

from ink_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
