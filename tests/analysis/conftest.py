from tests.evaluation.conftest import in_a_scratch_folder, ink, mine, small_box

__all__ = ["in_a_scratch_folder", "ink", "mine", "small_box"]
