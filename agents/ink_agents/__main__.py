"""`python -m ink_agents` is the `ink` command."""

import sys

from ink_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
