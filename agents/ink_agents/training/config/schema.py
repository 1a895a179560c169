"""What a training config may say. Each algorithm's own table is in its settings module."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, ValidationInfo, create_model, field_validator, model_validator

from ink_agents.adapters.importing import Code, is_reference
from ink_agents.adapters.learners import installed
from ink_agents.adapters.programs.protocol import is_program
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

    levels: Levels = Field([], description="by default those of the run")
    turns: int | None = Field(None, ge=1, le=MAX_SOLO_TURNS, description="in place of levels")
    bottles: int | None = Field(
        None,
        ge=1,
        le=MAX_LIST,
        description="as the environments take them; validation still plays the whole game",
    )
    until: float = Field(gt=0, le=1, description="the share of the budget at which the stage ends")
    win_rate: float | None = Field(None, gt=0, le=1, description="a validation win rate that ends it sooner")

    @property
    def is_smaller(self) -> bool:
        return self.turns is not None or self.bottles is not None


class Validation(Settings):
    games: int = Field(400, ge=1, le=100_000, description="games at each level")
    levels: Levels = Field([], description="by default the easiest and the hardest of the run's levels")
    components: Sets = Field(None, description="by default those of the run. Each set gets all the games")
    every: float = Field(0.05, ge=1e-6, le=1, description="the share of the budget between validations")
    time_share: float = Field(0.04, gt=0, le=1, description="the most it takes of a budget of minutes")


class _CommonConfig(Settings):
    """The keys that every algorithm shares."""

    own_learner: ClassVar[Any] = None  # the class of an algorithm that is not built in
    own_code: ClassVar[Code | None] = None  # and the modules that it came from

    format: Annotated[int, BeforeValidator(version(FORMAT))] = Field(
        FORMAT, description="the version of this format"
    )
    algorithm: Annotated[str, BeforeValidator(algorithm_name)] = Field(
        description=f"{', '.join(ALGORITHMS)}, or your own module:Class. "
        "Its settings go in the table of that name, "
        "or for your own in `[learner]`"
    )
    minutes: float | None = Field(
        None,
        gt=0,
        le=1_000_000,
        description="the budget, unless it is `steps`. Overriding one drops the other",
    )
    steps: int | None = Field(
        None, ge=1, le=MAX_INTEGER, description="the budget in decisions that are learned from"
    )
    seed: int = Field(0, ge=0, le=MAX_INTEGER, description="seeds the network and the training deals")
    threads: int = Field(1, ge=1, le=MAX_THREADS, description="for the engine and for torch")
    device: Annotated[str, BeforeValidator(_device)] = Field(
        "auto",
        description="cpu, cuda, cuda:N or mps; auto is cuda if there is one. Games are played on the CPU",
    )
    checkpoint_seconds: float = Field(
        30.0, ge=0, le=45, description="the time after which the next update is saved, as is each validation"
    )
    keep_every: int | None = Field(
        None, ge=1, le=MAX_INTEGER, description="keeps the weights of every k-th checkpoint"
    )
    keep_every_steps: int | None = Field(
        None,
        ge=1,
        le=MAX_INTEGER,
        description="If it is set, the weights are kept in the run's `checkpoints` folder each time that "
        "so many more steps have been trained. Use them to draw a curve of ratings.",
    )
    warm_start: WeightsName | None = Field(
        None, description="a run, weights file or built-in agent of this algorithm, to begin from"
    )
    teacher: WeightsName | None = Field(
        None, description="for value: a network of any shape, to play the warm-up games for the heuristic"
    )
    players: int = Field(
        1,
        ge=1,
        le=MAX_PLAYERS,
        description="above 1 is self-play, which has no levels. Overriding it drops them",
    )
    components: Sets = Field(
        None, description="a components file, relative to the config, or a list to draw from for each game"
    )
    reward: Annotated[str | None, BeforeValidator(_reward)] = Field(
        None, description="win, bottles, shaped or module:function; by default the algorithm's own"
    )
    levels: Levels = Field(
        [],
        validate_default=True,
        description="all five by default. Each game draws one, so a level named twice comes twice as often",
    )
    curriculum: list[Stage] = Field(
        [], max_length=MAX_LIST, description="stages that come before `levels`, each a `[[curriculum]]` table"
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
        if self.teacher and is_program(self.teacher):
            raise Conflict(
                "record a program's games with ink rollout, and name them in bc.records", "teacher"
            )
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
        """The levels to train on in a stage of the curriculum, or after its last. Empty at a table."""
        return self.stage_at(stage).levels or self.levels

    def stage_at(self, stage: int) -> Stage:
        """After the curriculum's last stage comes one that changes nothing."""
        return (
            self.curriculum[stage] if stage < len(self.curriculum) else Stage.model_validate({"until": 1.0})
        )

    def validation_levels(self) -> list[str]:
        """Those that the config names, or else the easiest and the hardest that it trains on."""
        trained = [level for level in LEVELS if level in self.levels]
        return list(dict.fromkeys(self.validation.levels or trained[:1] + trained[-1:]))

    def with_sets(self, training: list[str], validation: list[str]) -> Self:
        """A copy that names other files for its components, and for those of its validation."""
        own, others = (paths[0] if len(paths) == 1 else paths or None for paths in (training, validation))
        checks = self.validation.model_copy(update={"components": others})
        return self.model_copy(update={"components": own, "validation": checks})

    def to_dict(self) -> dict[str, Any]:
        """The table of a config file, with every default written out."""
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
