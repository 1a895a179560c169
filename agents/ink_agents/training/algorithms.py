"""The built-in algorithms. To add one, write its learner and its settings, and give it a line here."""

from typing import NamedTuple


class Algorithm(NamedTuple):
    """Its two classes, as `module:Class`. The learner is imported only when it is to train."""

    learner: str
    settings: str  # for the table of a config that has the algorithm's name


ALGORITHMS = {
    "cnn": Algorithm(f"{__package__}.cnn.learner:CnnLearner", f"{__package__}.cnn.settings:CnnSettings"),
    "ppo": Algorithm(f"{__package__}.ppo.learner:PpoLearner", f"{__package__}.ppo.settings:PpoSettings"),
    "sb3": Algorithm(f"{__package__}.sb3.learner:Sb3Learner", f"{__package__}.sb3.settings:Sb3Settings"),
    "value": Algorithm(
        f"{__package__}.value.learner:ValueLearner", f"{__package__}.value.settings:ValueSettings"
    ),
    "zero": Algorithm(f"{__package__}.zero.learner:ZeroLearner", f"{__package__}.zero.settings:ZeroSettings"),
}
