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


class SetRate(Rate):
    """The games that were dealt from one of several sets of components."""

    name: str = Field(description="The set's name, followed by its place in the list if others share it.")
    fingerprint: str = Field(description="A digest of the set's contents.")
    mean_bottles_left: float = Field(description="The mean number of bottles left at the end of its games.")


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


class Replies(Part):
    """What an agent of prompts said in its finished games."""

    calls: int = Field(description="The number of replies that it gave.")
    unreadable: int = Field(description="The number of replies that named no move, or left a doubt.")
    illegal: int = Field(description="The number of replies that named an illegal move.")
    cut_off: int = Field(description="The number of replies that stopped at the limit on tokens.")
    refused_share: float = Field(description="The share of replies of those three kinds, from 0 to 1.")
    forfeits: int = Field(description="The number of games that it lost by using up its tries.")
    prompt_tokens: int = Field(description="The tokens of all prompts, as its server counted them, or 0.")
    reply_tokens: int = Field(description="The tokens of all replies, as its server counted them, or 0.")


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
    by_set: list[SetRate] = Field(
        default_factory=list,
        description="With several sets of components, the figures of each set that a game was dealt from.",
    )
    worst_losses: list[Loss]
    per_game: PerGame | None = Field(default=None, description="`ink eval --json` leaves it out.")
    mistakes: dict[str, Any] | None = Field(
        default=None, description="With `--mistakes`: the agent's totals in an analysis."
    )
    adjusted: AdjustedRate | None = None
    replies: Replies | None = Field(default=None, description="Only an agent of prompts has these counts.")
    blunders: list[dict[str, Any]] | None = Field(
        default=None,
        description="For an agent of prompts whose mistakes were sought, these are its worst moves as an "
        "analysis gives them, each with the `reply` that played it and any `reasoning`.",
    )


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

    first: str = Field(description="The name of the method from whose figures the other's are taken.")
    second: str = Field(description="The name of the method whose figures are taken from the first's.")
    level: str = Field(description="The level at which both methods played.")
    runs: list[int] = Field(
        description="The number of runs of the first method and of the second. A fixed agent counts as one."
    )
    games: int = Field(description="The number of deals, each of which every run played.")
    bottles_difference: float = Field(
        description="The first method's mean bottles left, less the second's. Below zero favours the first."
    )
    bottles_interval: Interval
    probability_of_improvement: float | None = Field(
        description="The chance that a run of the first method wins more games than a run of the second. "
        "It is null if both are fixed agents, or if `covers_seeds` is false."
    )
    improvement_interval: Interval | None = Field(
        description="The 95% interval of `probability_of_improvement`, or null where that is null."
    )
    covers_seeds: bool = Field(
        description="It is false if a trained method has only one run. The intervals then leave out how "
        "much that method varies from seed to seed."
    )
    within_noise: bool = Field(description="It is true if `interval` contains zero.")
    seeds_needed: int | None = Field(
        description="For a difference within the noise, the runs of each method that would show it four "
        "times in five on these deals, if the difference and the spread between runs stayed as measured. "
        "It is null if 1,000 runs would not, and wherever there is nothing to estimate."
    )


class InterquartileMean(Part):
    """The mean of the middle half of a method's win rates, over all its runs and levels."""

    group: str = Field(description="The name of the method.")
    runs: int = Field(description="The number of its runs. A fixed agent counts as one.")
    games: int = Field(description="The number of deals that each run played at each level.")
    win_rate: float = Field(description="The interquartile mean, as a fraction from 0 to 1.")
    interval: Interval


class StudyRun(Part):
    """One method, trained with one seed."""

    seed: int = Field(description="The seed that the run was trained with.")
    agent: str = Field(description="The run's name in `agents`, `results` and `failures`.")
    directory: str = Field(description="The run directory, as seen from where the study was started.")
    failed: bool = Field(
        description="It is true if the run could not be trained or played. It is then in no figure, and "
        "`failures` has the cause."
    )
    diverged: bool = Field(
        default=False,
        description="It is true if training ended early because the network turned to NaN or infinity. "
        "Such a run counts in every figure, with a checkpoint from before that.",
    )
    steps: int | None = Field(
        default=None, description="The steps trained up to the last checkpoint, or null if training failed."
    )
    seconds: float | None = Field(
        default=None, description="The seconds trained up to the last checkpoint, or null if training failed."
    )
    segments: int | None = Field(
        default=None, description="How often training was started. It is above 1 if the run was resumed."
    )
    device: Any = Field(default=None, description="The device of its last start, such as `cpu`.")
    versions: Any = Field(default=None, description="The version of each library at its last start.")


class StudyMethod(Part):
    """One row of a study's results, which is a config that was trained or a fixed agent."""

    name: str = Field(description="Its name in the study file, followed by the values that were swept.")
    envs: list[str] = Field(description="The ids of the environments in which it was benchmarked.")
    agent: str | None = Field(description="The name that loads a fixed agent, or null for a trained method.")
    config: str | None = Field(description="The config that was trained, or null if the method names none.")
    set: dict[str, Any] = Field(description="The overrides of that config, by dotted key.")
    effort: int | None = Field(
        description="The effort of the search that played its runs, or null if they played as trained."
    )
    digest: str | None = Field(
        description="A digest of all that decides its training. Methods with equal digests share their "
        "runs. It is null for a fixed agent."
    )
    runs: list[StudyRun] = Field(description="Its run for each seed. A fixed agent has none.")


class Study(Part):
    """What `ink study` trained."""

    file: str = Field(description="The path of the study file.")
    text: str = Field(description="The whole text of that file when the study ran.")
    command: str = Field(description="The command that runs the study again.")
    seeds: list[int] = Field(description="The seeds that every method was trained with.")
    methods: list[StudyMethod] = Field(description="The methods, in the order of the file.")


class Agent(Part):
    name: str
    version: str | None = Field(
        default=None,
        description="For a built-in agent that improves between releases, the frozen name that will always "
        "play as it did here, such as `value-v3`.",
    )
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
