"""The fields of a results document. `ResultsDocument.model_json_schema()` is its JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Interval = Annotated[
    list[float], Field(min_length=2, max_length=2, description="The two ends of a 95% interval.")
]
FORMAT: Literal[1] = 1


class Part(BaseModel, extra="allow"):
    """Keys may be added within a format, so those that are not known are kept."""


class Rate(Part):
    games: int
    wins: int
    interval: Interval
    win_rate: float


class CardRate(Rate):
    card: int
    effect: str


class PaletteRate(Rate):
    palette: str


class AdjustedRate(Part):
    """With the luck of the draw taken out."""

    win_rate: float
    interval: Interval
    variance_ratio: float = Field(description="The variance of the plain rate over that of this one.")


class Loss(Part):
    """One of the worst, with a command that shows it."""

    seed: int
    bottles_left: int
    command: str | None
    moves: list[str] | None = None


class PerGame(Part):
    seed: list[int]
    won: list[bool]
    bottles_left: list[int]
    turns: list[int]
    steps: list[int]


class Result(Rate):
    """One agent at one level."""

    agent: str
    env: str
    task: str | None = Field(default=None, description="The fingerprint of the task as this agent saw it.")
    level: str
    complete: bool
    mean_bottles_left: float
    bottles_left: list[int] = Field(description="The number of games that ended with 0, 1, ... bottles.")
    mean_turns: float
    seconds_per_game: float = Field(
        description="Wall time in one worker, with the engine and without compiling."
    )
    by_card: list[CardRate]
    by_palette: list[PaletteRate]
    worst_losses: list[Loss]
    per_game: PerGame | None = Field(default=None, description="`ink eval --json` leaves it out.")
    mistakes: dict[str, Any] | None = Field(
        default=None, description="With `--mistakes`: the agent's totals in an analysis."
    )
    adjusted: AdjustedRate | None = None


class Difference(Part):
    difference: float
    interval: Interval


class Pair(Difference):
    """The first agent's figures less the second's, on the same deals."""

    first: str
    second: str
    level: str
    games: int
    only_first: int = Field(description="The deals that only the first agent won.")
    only_second: int
    bottles_difference: float | None = None
    bottles_interval: Interval | None = None
    adjusted: Difference | None = None


class Group(Part):
    """Runs that differ only in their training seed."""

    group: str
    agents: list[str]
    level: str
    runs: int
    games: int
    win_rate: float
    interval: Interval
    deviation: float
    win_rates: list[float]
    mean_bottles_left: float


class GroupPair(Difference):
    """The first method's figures less the second's, on the same deals and over their training seeds."""

    first: str
    second: str
    level: str
    runs: list[int]
    games: int
    bottles_difference: float
    bottles_interval: Interval
    probability_of_improvement: float | None = Field(description="That a run of the first wins more.")
    improvement_interval: Interval | None
    covers_seeds: bool = Field(description="False if a trained method has a single run.")
    within_noise: bool
    seeds_needed: int | None = Field(description="To show such a difference four times in five.")


class InterquartileMean(Part):
    """Of a method's win rates over all its runs and levels."""

    group: str
    runs: int
    games: int
    win_rate: float
    interval: Interval


class StudyRun(Part):
    seed: int
    agent: str
    directory: str
    failed: bool
    steps: int | None = None
    seconds: float | None = None
    segments: int | None = Field(default=None, description="More than 1 if the run was resumed.")
    device: Any = None
    versions: Any = None


class StudyMethod(Part):
    name: str
    envs: list[str]
    agent: str | None
    config: str | None
    set: dict[str, Any]
    effort: int | None
    digest: str | None
    runs: list[StudyRun]


class Study(Part):
    file: str
    text: str
    command: str
    seeds: list[int]
    methods: list[StudyMethod]


class Agent(Part):
    name: str
    track: str
    fingerprint: str | None
    effort: Any = None
    encoding: str | None = None
    trained_on: str | None
    learning_curve: list[dict[str, Any]] | None


class Deals(Part):
    name: str | None
    first_seed: int
    games: int
    held_out: bool | None = Field(default=None, description="Whether no small seed reaches these deals.")


class ComponentSet(Part):
    name: str
    fingerprint: str
    standard: bool


class Failure(Part):
    agent: str
    message: str


class ResultsDocument(Part):
    """The figures of a benchmark."""

    format: Literal[1]
    complete: bool = Field(description="Whether every game was played.")
    command: str | None = Field(description="It gives these figures again. None if an agent was an object.")
    versions: dict[str, str]
    components: ComponentSet
    task: dict[str, Any]
    deals: Deals
    levels: list[str]
    agents: list[Agent]
    results: list[Result]
    paired: list[Pair]
    groups: list[Group]
    paired_groups: list[GroupPair] = Field(default_factory=list)
    interquartile_means: list[InterquartileMean] = Field(default_factory=list)
    failures: list[Failure]
    judge: dict[str, Any] | None = None
    study: Study | None = None
    other_tasks: list["ResultsDocument"] = Field(
        default_factory=list, description="Of a study with several tasks."
    )
