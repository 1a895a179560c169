"""The user's code that a config names, as far as it can be known without guessing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ink_agents.adapters.importing import files_of, import_reward, is_reference
from ink_agents.adapters.learners import files_of_learner, import_network
from ink_agents.loading import files_named_by
from ink_agents.training.config.own import code_named_in
from ink_agents.training.config.schema import Config


class OwnCode(NamedTuple):
    """A user's learner, reward function, network or teacher.

    Its other modules and its data are the user's to vouch for.
    """

    name: str
    files: Mapping[str, str | None]  # the one that its name mentions, with its digest
    fingerprint: str | None  # its attribute of that name, if it has one

    @property
    def digests(self) -> list[str | None]:
        return [*self.files.values()]


def own_code_of(config: Config) -> dict[str, OwnCode]:
    """By the config's dotted key, such as `reward`. It is empty if only our own code runs."""
    found = {}
    if config.own_learner:
        found["algorithm"] = _own(config.algorithm, files_of_learner(config.algorithm), config.own_learner)
    if config.reward and is_reference(config.reward):
        function = import_reward(config.reward, config.own_code).function
        found["reward"] = _own(config.reward, files_of(config.reward), function)
    if network := config.own_network:
        maker = import_network(network)
        found[f"{config.settings_key}.network"] = _own(network, maker.named_files, maker.function)
    if teacher := code_named_in(config).get("teacher"):
        found["teacher"] = OwnCode(teacher, files_named_by(teacher), None)
    return found


def _own(name: str, files: Mapping[str, str | None], thing: Any) -> OwnCode:
    declared = getattr(thing, "fingerprint", None)
    return OwnCode(name, files, None if declared is None else str(declared))
