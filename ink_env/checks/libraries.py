"""Libraries that may be missing, or may be of a version whose private parts have changed."""

import contextlib
from collections.abc import Iterator
from importlib.util import find_spec

from ink_env.errors import InkError


def require(extra: str, *modules: str) -> None:
    """Raise an `InkError` that says how to install `extra`, unless all of `modules` can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise InkError(
                f"this needs {module}, which comes with the '{extra}' extra. "
                f'In a checkout of ink-env, run: pip install ".[{extra}]"'
            )


@contextlib.contextmanager
def expecting_internals(library: str) -> Iterator[None]:
    """Raise `unsupported` for the package `library` if the block fails to find a name in it."""
    try:
        yield
    except (ImportError, AttributeError) as error:
        raise unsupported(library, str(error)) from error


def require_attributes(owner: object, *names: str) -> None:
    """Raise `AttributeError` for the first of `names` that `owner` lacks."""
    for name in names:
        getattr(owner, name)


def unsupported(library: str, cause: str) -> InkError:
    """Return an error which says that the installed `library` cannot be used, and gives the `cause`."""
    from importlib.metadata import version

    return InkError(
        f"ink-env relies on private parts of {library}, and cannot work with {library} {version(library)} "
        f"({cause}). Install ink-env again with pip, which picks a version that has been tested"
    )
