"""A parser that never drops what the user typed."""

import argparse
from typing import Any


class Parser(argparse.ArgumentParser):
    """An option that takes several values collects them all. Any other may be given only one value."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _Keep)


class _Keep(argparse.Action):
    _given_in: argparse.Namespace | None = None

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if self._given_in is namespace and option_string:
            earlier = getattr(namespace, self.dest)
            if self.nargs in ("+", "*"):
                values = earlier + values
            elif earlier != values:
                raise argparse.ArgumentError(self, f"takes one value, and was given {earlier} and {values}")
        self._given_in = namespace
        setattr(namespace, self.dest, values)
