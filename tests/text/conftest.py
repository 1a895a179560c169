from tests.evaluation.conftest import in_a_scratch_folder, ink  # noqa: F401
