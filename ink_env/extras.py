"""Optional dependencies."""

from importlib.util import find_spec

from ink_env.errors import InkError


def require(extra: str, *modules: str) -> None:
    """Raise an error that says how to install `extra`, unless all of `modules` can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise InkError(
                f"this needs {module}, which comes with the '{extra}' extra. "
                f'In a checkout of ink-env, run: pip install ".[{extra}]"'
            )
