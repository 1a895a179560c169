"""The same as `ink bench`, as a file to run, debug or profile."""

import sys

from ink_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["bench", *sys.argv[1:]]))
