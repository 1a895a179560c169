from tests.training.conftest import toy  # noqa: F401
