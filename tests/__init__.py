"""A package, so that an installed one named `tests` cannot shadow the shared helpers."""
