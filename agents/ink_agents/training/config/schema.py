"""What a training config may say. Each algorithm's own table is in its settings module."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, ValidationInfo, create_model, field_validator, model_validator

from ink_agents.adapters.importing import Code, is_reference
from ink_agents.adapters.learners import installed
from ink_agents.adapters.programs.protocol import is_program
from ink_agents.adapters.text.models import is_model
from ink_agents.registry import ALGORITHMS, resolved
from ink_agents.training.settings import MAX_PATH, Settings
from ink_agents.training.settings import as_path as as_path
from ink_env.checks.messages import show
from ink_env.checks.numbers import version
from ink_env.envs.rewards import REWARDS
from ink_env.errors import InkError
from ink_env.levels import LEVELS, level_name
from ink_env.limits import MAX_COMPONENT_SETS, MAX_THREADS
from ink_env.pieces import MAX_PLAYERS, MAX_SOLO_TURNS

FORMAT = 1
OWN_TABLE = "learner"  # the settings of an algorithm that is not built in
STARTS = ("teacher", "warm_start")  # the keys that name weights
OTHER_BUDGET = {"minutes": "steps", "steps": "minutes"}
MAX_LIST = 100
MAX_INTEGER = (1 << 63) - 1  # TOML's own limit


class Conflict(InkError):
    """A value that is sound by itself, but not beside the others."""

    def __init__(self, cause: str, *place: str | int) -> None:
        super().__init__(cause)
        self.place = place


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def algorithm_name(value: object) -> str:
    """A built-in or installed algorithm in any letter case, or a `module:Class`. Imports nothing."""
    name = value.strip() if isinstance(value, str) else ""
    if is_reference(name):
        return name
    if name.lower() not in ALGORITHMS and name.lower() not in installed():
        known = ", ".join(map(repr, ALGORITHMS | installed()))
        raise InkError(f"must be {known} or your own module:Class, not {show(value)}")
    return name.lower()


def _device(value: object) -> object:
    name = _folded(value)
    if not isinstance(name, str) or not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise InkError(f"must be auto, cpu, cuda, cuda:N or mps, not {show(value)}")
    return name


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _sets(value: object) -> object:
    paths = value if isinstance(value, list | tuple) else [value]
    paths = [as_path(path) for path in paths]
    is_sound = 1 <= len(paths) <= MAX_COMPONENT_SETS and all(
        isinstance(path, str) and 1 <= len(path) <= MAX_PATH for path in paths
    )
    if value is not None and not is_sound:
        raise InkError(
            f"must be a file's name, or a list of 1 to {MAX_COMPONENT_SETS:,} of them, not {show(value)}"
        )
    return paths if isinstance(value, list | tuple) else paths[0]


def _reward(value: object) -> object:
    name = value.strip() if isinstance(value, str) else ""
    if value is not None and not is_reference(name) and name.lower() not in REWARDS:
        raise InkError(
            f"must be {', '.join(map(repr, REWARDS))} or your own module:function, not {show(value)}"
        )
    return (name if is_reference(name) else name.lower()) or None


Levels = Annotated[
    list[Annotated[str, BeforeValidator(level_name)]], Field(max_length=MAX_LIST), BeforeValidator(_listed)
]

Sets = Annotated[str | list[str] | None, BeforeValidator(_sets)]
WeightsName = Annotated[str, Field(min_length=1, max_length=MAX_PATH), BeforeValidator(as_path)]


def paths_of(sets: str | list[str] | None) -> list[str]:
    return [sets] if isinstance(sets, str) else sets or []


class Stage(Settings):
    """One step of a curriculum."""

    levels: Levels = Field(
        [],
        description="The levels that the stage's games are drawn from. If it is empty, they are the run's "
        "own `levels`.",
    )
    turns: int | None = Field(
        None,
        ge=1,
        le=MAX_SOLO_TURNS,
        description="If it is set, the stage's games have this many turns, in place of a level. More turns "
        "make a game easier.",
    )
    bottles: int | None = Field(
        None,
        ge=1,
        le=MAX_LIST,
        description="If it is set, the stage's games have this many bottles to place. Fewer make a game "
        "easier and shorter. Validation still plays the whole game.",
    )
    until: float = Field(
        gt=0,
        le=1,
        description="The share of the budget at which the stage ends. It must be later than that of the "
        "stage before.",
    )
    win_rate: float | None = Field(
        None,
        gt=0,
        le=1,
        description="If it is set, the stage ends sooner, once a validation has won this share of its games.",
    )

    @property
    def is_smaller(self) -> bool:
        return self.turns is not None or self.bottles is not None


class Validation(Settings):
    games: int = Field(
        400,
        ge=1,
        le=100_000,
        description="The number of games that a validation plays at each level. More choose the best "
        "checkpoint more surely, and take longer.",
    )
    levels: Levels = Field(
        [],
        description="The levels that validation plays. If it is empty, they are the easiest and the hardest "
        "of the run's levels.",
    )
    components: Sets = Field(
        None,
        description="A components file, or a list of them, to validate on. Each set plays all the games. If "
        "it is unset, they are the sets that the run trains on.",
    )
    every: float = Field(
        0.05,
        ge=1e-6,
        le=1,
        description="The share of the budget between two validations. At 1, the only validation is at the "
        "end.",
    )
    time_share: float = Field(
        0.04,
        gt=0,
        le=1,
        description="The largest share of a budget in minutes that validation may take. A validation is put "
        "off while it has had more. A budget in steps ignores this.",
    )


class _CommonConfig(Settings):
    """The keys that every algorithm shares."""

    own_learner: ClassVar[Any] = None  # the class of an algorithm that is not built in
    own_code: ClassVar[Code | None] = None  # and the modules that it came from

    format: Annotated[int, BeforeValidator(version(FORMAT))] = Field(
        FORMAT, description="The version of the config's format, which is 1."
    )
    algorithm: Annotated[str, BeforeValidator(algorithm_name)] = Field(
        description=f"The algorithm: {', '.join(ALGORITHMS)}, or your own as `module:Class`. "
        "Its settings go in the table of that name, or for your own in `[learner]`."
    )
    minutes: float | None = Field(
        None,
        gt=0,
        le=1_000_000,
        description="The budget of the whole run in minutes, without start-up and compiling. A run has "
        "either this or `steps`, and overriding one drops the other.",
    )
    steps: int | None = Field(
        None,
        ge=1,
        le=MAX_INTEGER,
        description="The budget of the whole run in steps, which are the decisions that it learns from. "
        "With this budget, a run on the CPU repeats exactly.",
    )
    seed: int = Field(
        0,
        ge=0,
        le=MAX_INTEGER,
        description="The seed of the network's first weights and of the training deals. Change it for "
        "another, independent run.",
    )
    threads: int = Field(
        1,
        ge=1,
        le=MAX_THREADS,
        description="The number of threads that the engine and torch may use. Raise it to use more cores.",
    )
    device: Annotated[str, BeforeValidator(_device)] = Field(
        "auto",
        description="Where the network learns: `cpu`, `cuda`, `cuda:N`, or `mps` for Apple's GPU. `auto` is "
        "`cuda` if there is such a GPU, and otherwise `cpu`. Games are always played on the "
        "CPU.",
    )
    checkpoint_seconds: float = Field(
        30.0,
        ge=0,
        le=45,
        description="The run is saved after the first update that ends this many seconds after the last "
        "save, and after each validation. Lower it to lose less in a crash.",
    )
    keep_every: int | None = Field(
        None,
        ge=1,
        le=MAX_INTEGER,
        description="If it is set to k, the weights of every k-th save are kept in the run's `checkpoints` "
        "folder. `keep_every_steps` spaces them more evenly.",
    )
    keep_every_steps: int | None = Field(
        None,
        ge=1,
        le=MAX_INTEGER,
        description="If it is set, the weights are kept in the run's `checkpoints` folder each time that "
        "so many more steps have been trained. Use them to draw a curve of ratings.",
    )
    warm_start: WeightsName | None = Field(
        None,
        description="A run, a weights file or a built-in agent whose weights the run begins with. They must "
        "be of the same algorithm, except that `cnn`, `zero`, `bc` and `sb3` with `GridPolicy` "
        "all take those of `cnn`, `zero` and `bc`.",
    )
    teacher: WeightsName | None = Field(
        None,
        description="For `bc`, the agent that is cloned, by any name that `ink eval` takes except `exec:` "
        "and `llm:`. For `value`, a value network of any shape that plays the warm-up games in "
        "place of `heuristic`.",
    )
    players: int = Field(
        1,
        ge=1,
        le=MAX_PLAYERS,
        description="The number of players. Above 1, `cnn` and `ppo` play against their earlier "
        "checkpoints, and the teacher of `bc` plays every seat. A table has no levels, so "
        "overriding this drops them.",
    )
    components: Sets = Field(
        None,
        description="A components file to train on, or a list of them from which each game draws one. Paths "
        "are relative to the config. If it is unset, the set is the standard one.",
    )
    reward: Annotated[str | None, BeforeValidator(_reward)] = Field(
        None,
        description="The reward to learn from: `win`, `bottles`, `shaped`, or your own function as "
        "`module:function`. If it is unset, the algorithm uses its own.",
    )
    levels: Levels = Field(
        [],
        validate_default=True,
        description="The levels to train on, which are all five by default. Each game draws one from the "
        "list, so a level that is named twice comes twice as often.",
    )
    curriculum: list[Stage] = Field(
        [],
        max_length=MAX_LIST,
        description="Easier stages that come before the run's own `levels`. Each is a `[[curriculum]]` "
        "table, and by default there are none.",
    )
    validation: Validation = Validation.model_validate({})

    @field_validator("levels")
    @classmethod
    def _all_by_default(cls, levels: list[str], info: ValidationInfo) -> list[str]:
        return levels or (list(LEVELS) if info.data.get("players") == 1 else [])

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.minutes is not None and self.steps is not None:
            raise Conflict("the budget is either minutes or steps, not both", "steps")
        for other in self.model_fields_set & set(ALGORITHMS) - {self.algorithm}:
            raise Conflict(f"this table has no use when the algorithm is {self.algorithm!r}", other)
        if self.algorithm == "bc":
            self._check_lessons()
        elif self.teacher and not (self.algorithm == "value" and self.settings.warm_up_games):
            raise Conflict(
                "a teacher is cloned by bc, or plays the warm-up games of value, and this run does neither",
                "teacher",
            )
        if self.players > 1:
            solo_only = {
                ("levels",): self.levels,
                ("curriculum",): self.curriculum,
                ("validation", "levels"): self.validation.levels,
            }
            for place in filter(solo_only.get, solo_only):
                raise Conflict(f"only the solo game has levels, and players is {self.players}", *place)
        for index, stage in enumerate(self.curriculum):
            if not stage.levels and not stage.is_smaller:
                cause = "a stage needs at least one level, or else turns or bottles"
                raise Conflict(cause, "curriculum", index, "levels")
            if stage.levels and stage.turns is not None:
                raise Conflict("a stage has levels or turns, not both", "curriculum", index, "turns")
            if index and stage.until <= self.curriculum[index - 1].until:
                raise Conflict("must be later than that of the stage before", "curriculum", index, "until")
        return self

    def _check_lessons(self) -> None:
        if bool(self.teacher) == bool(self.settings.records):
            raise Conflict("bc needs either a teacher or a file in bc.records, and not both", "teacher")
        if self.teacher and (is_program(self.teacher) or is_model(self.teacher)):
            cause = "a program or a language model teaches through bc.records; record its games first"
            raise Conflict(cause, "teacher")
        if self.settings.records and self.curriculum:
            raise Conflict(
                "records are learned as they were played, so they take no curriculum", "curriculum"
            )

    @property
    def records(self) -> str | None:
        """The file of records that `bc` learns from, if it has one."""
        return self.settings.records if self.algorithm == "bc" else None

    @property
    def own_network(self) -> str | None:
        """The `module:Class` of the user's network, if one of our algorithms trains one."""
        network = None if self.own_learner else getattr(self.settings, "network", None)
        return network if network and is_reference(network) else None

    @property
    def settings(self) -> Any:
        """The table of the chosen algorithm."""
        return getattr(self, self.settings_key)

    @property
    def settings_key(self) -> str:
        """The name of that table."""
        return OWN_TABLE if self.own_learner else self.algorithm

    def levels_at(self, stage: int) -> list[str]:
        """Return the levels to train on in the curriculum's `stage`, counted from 0. A table has none."""
        return self.stage_at(stage).levels or self.levels

    def stage_at(self, stage: int) -> Stage:
        """Return the curriculum's `stage`, counted from 0. After the last comes one that changes nothing."""
        return (
            self.curriculum[stage] if stage < len(self.curriculum) else Stage.model_validate({"until": 1.0})
        )

    def validation_levels(self) -> list[str]:
        """Return the levels that validation plays: those named, or the run's easiest and hardest."""
        trained = [level for level in LEVELS if level in self.levels]
        return list(dict.fromkeys(self.validation.levels or trained[:1] + trained[-1:]))

    def with_sets(self, training: list[str], validation: list[str]) -> Self:
        """Return a copy that names other components files for `training` and for `validation`."""
        own, others = (paths[0] if len(paths) == 1 else paths or None for paths in (training, validation))
        checks = self.validation.model_copy(update={"components": others})
        return self.model_copy(update={"components": own, "validation": checks})

    def to_dict(self) -> dict[str, Any]:
        """Return the table of a config file, with every default written out."""
        return self.model_dump(exclude=set(ALGORITHMS) - {self.algorithm}, exclude_none=True)


def _tables_of_algorithms() -> dict[str, Any]:
    classes = {name: resolved(algorithm.settings) for name, algorithm in ALGORITHMS.items()}
    return {name: (settings, settings()) for name, settings in classes.items()}


if TYPE_CHECKING:
    _WithTables = _CommonConfig
else:
    _WithTables = create_model("_WithTables", __base__=_CommonConfig, **_tables_of_algorithms())


class Config(_WithTables):
    """A checked config. Get one from `load_config`. Each algorithm's table is the attribute of its name."""


def config_class(learner: Any, code: Code) -> type[Config]:
    """The config of a user's algorithm, with that algorithm's table."""
    table: dict[str, Any] = {OWN_TABLE: (learner.Settings, Field({}, validate_default=True))}
    model = create_model("Config", __base__=Config, **table)
    model.own_learner, model.own_code = learner, code
    return model
