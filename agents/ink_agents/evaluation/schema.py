"""The fields of a results document. `ResultsDocument.model_json_schema()` is its JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]
FORMAT: Literal[1] = 1


class Part(BaseModel, extra="allow"):
    """Keys may be added within a format, so those that are not known are kept."""


class Rate(Part):
    """The wins among some games."""

    games: int = Field(description="The number of games that were played.")
    wins: int = Field(description="The number of those games that were won.")
    interval: Interval = Field(description="The low and the high end of the 95% interval of `win_rate`.")
    win_rate: float = Field(description="The share of those games that were won, from 0 to 1.")


class CardRate(Rate):
    """The games in which one bonus card was among the four that were dealt."""

    card: int = Field(description="The number that is printed on the card.")
    effect: str = Field(description="The name of the card's effect, such as `move_tile`.")


class PaletteRate(Rate):
    """The games in which the agent had one palette card."""

    palette: str = Field(description="The letters of the card's two colours, such as `PB`.")


class SetRate(Rate):
    """The games that were dealt from one of several sets of components."""

    name: str = Field(description="The set's name, followed by its place in the list if others share it.")
    fingerprint: str = Field(description="A digest of the set's contents.")
    mean_bottles_left: float = Field(description="The mean number of bottles left at the end of its games.")


class AdjustedRate(Part):
    """A win rate with the luck of the draw taken out, which estimates the same rate with less noise."""

    win_rate: float = Field(description="The adjusted win rate, from 0 to 1.")
    interval: Interval = Field(
        description="The low and the high end of the 95% interval of the adjusted `win_rate`."
    )
    variance_ratio: float = Field(
        description="The variance of the plain rate, divided by that of this one. At 4, the plain rate "
        "would need four times the games to be as precise."
    )


class Loss(Part):
    """A lost game, with a command that shows it."""

    seed: int = Field(description="The seed from which the game was dealt.")
    bottles_left: int = Field(description="The number of bottles that the agent had left at the end.")
    command: str | None = Field(
        description="The shell commands that record the game and then show it. It is null for a language "
        "model, and if an agent or an option was given as an object."
    )
    moves: list[str] | None = Field(
        default=None,
        description="The text of each move of the game. It is null if a store of an earlier release did not "
        "keep them.",
    )


class PerGame(Part):
    """The result of every game. Each list has an item for each game, in the order of the seeds."""

    seed: list[int] = Field(description="The seed from which each game was dealt.")
    won: list[bool] = Field(description="Each item is true if that game was won.")
    bottles_left: list[int] = Field(description="The number of bottles that were left when each game ended.")
    turns: list[int] = Field(description="The turn in which each game ended, counted from 1.")
    steps: list[int] = Field(description="The number of moves in each game, with those of a partner.")


class Replies(Part):
    """What a language model, or another agent that answers prompts, said in its finished games."""

    calls: int = Field(description="The number of replies that it gave.")
    unreadable: int = Field(description="The number of replies that named no move, or left a doubt.")
    illegal: int = Field(description="The number of replies that named an illegal move.")
    cut_off: int = Field(description="The number of replies that stopped at the limit on tokens.")
    refused_share: float = Field(description="The share of replies of those three kinds, from 0 to 1.")
    forfeits: int = Field(description="The number of games that it lost by using up its tries.")
    prompt_tokens: int = Field(description="The tokens of all prompts, as its server counted them, or 0.")
    reply_tokens: int = Field(description="The tokens of all replies, as its server counted them, or 0.")


class Result(Rate):
    """The figures of one agent at one level."""

    agent: str = Field(description="The agent's `name` in the document's `agents`.")
    env: str = Field(description="The id of the environment in which the games were played.")
    task: str | None = Field(
        default=None,
        description="The fingerprint of the task as this agent saw it, with its own window. It is null if "
        "the task has code of your own that has no fingerprint.",
    )
    level: str = Field(
        description="The Spanish name of the level, or a text such as `6 turns` for a game that has no level."
    )
    complete: bool = Field(
        description="It is true if the agent finished all the deals. Otherwise the figures cover those that "
        "it finished."
    )
    mean_bottles_left: float = Field(
        description="The mean number of bottles left at the end of a game. A win leaves none, so lower is "
        "better."
    )
    bottles_left: list[int] = Field(
        description="A histogram, in which item `i` is the number of games that ended with `i` bottles left."
    )
    mean_turns: float = Field(description="The mean number of turns that a game lasted.")
    seconds_per_game: float = Field(
        description="The mean time that one worker took for a game, with the engine's share and without "
        "compiling."
    )
    by_card: list[CardRate] = Field(
        description="The figures for each bonus card that was dealt. A game counts under each of its four "
        "cards."
    )
    by_palette: list[PaletteRate] = Field(description="The figures for each palette card that was dealt.")
    by_set: list[SetRate] = Field(
        default_factory=list,
        description="With several sets of components, the figures of each set that a game was dealt from.",
    )
    worst_losses: list[Loss] = Field(
        description="Up to five lost games, beginning with the one that left the most bottles."
    )
    per_game: PerGame | None = Field(
        default=None,
        description="The result of each game. `evaluate` and `--export` give it, and `--json` leaves it out.",
    )
    mistakes: dict[str, Any] | None = Field(
        default=None,
        description="With `--mistakes`, the agent's totals over the games that were analysed. It has the "
        "keys of an entry of `agents` in [an analysis](../analysis.md#the-document).",
    )
    adjusted: AdjustedRate | None = Field(
        default=None, description="With `--luck-adjusted`, the win rate with the luck of the draw taken out."
    )
    replies: Replies | None = Field(
        default=None, description="The counts of a language model's replies. Other agents have none."
    )
    blunders: list[dict[str, Any]] | None = Field(
        default=None,
        description="With `--mistakes`, a language model's worst moves as an analysis gives them, each with "
        "the `reply` that played it and any `reasoning`.",
    )


class Difference(Part):
    """The first side's win rate less the second's."""

    difference: float = Field(
        description="The win rate of `first` minus that of `second`, from −1 to 1. Above zero favours the "
        "first."
    )
    interval: Interval = Field(description="The low and the high end of the 95% interval of `difference`.")


class Pair(Difference):
    """The first agent's figures less the second's, on the same deals."""

    first: str = Field(description="The name of the agent that comes earlier in the document's `agents`.")
    second: str = Field(description="The name of the later agent, whose figures are taken from the first's.")
    level: str = Field(description="The level at which both agents played.")
    games: int = Field(description="The number of deals, each of which both agents played.")
    only_first: int = Field(description="The number of deals that the first agent won and the second lost.")
    only_second: int = Field(description="The number of deals that the second agent won and the first lost.")
    bottles_difference: float | None = Field(
        default=None,
        description="The first agent's mean bottles left, less the second's. Below zero favours the first.",
    )
    bottles_interval: Interval | None = Field(
        default=None, description="The low and the high end of the 95% interval of `bottles_difference`."
    )
    adjusted: Difference | None = Field(
        default=None,
        description="With `--luck-adjusted`, the difference with the luck of the draw taken out.",
    )


class Group(Part):
    """The figures at one level of a method, which is a group of runs that differ only in their seed."""

    group: str = Field(description="The name of the group, or of the method in a study.")
    agents: list[str] = Field(description="The name of each of its runs in the document's `agents`.")
    level: str = Field(description="The level at which the runs played.")
    runs: int = Field(description="The number of runs in the group.")
    games: int = Field(description="The number of deals, each of which every run played.")
    win_rate: float = Field(description="The mean of the runs' win rates, from 0 to 1.")
    interval: Interval = Field(
        description="The low and the high end of the 95% interval of `win_rate`. It covers both the luck of "
        "the deals and the spread between runs."
    )
    deviation: float = Field(description="The sample standard deviation of the runs' win rates.")
    win_rates: list[float] = Field(description="The win rate of each run, in the order of `agents`.")
    mean_bottles_left: float = Field(
        description="The mean number of bottles left, over all the games of all the runs."
    )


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
    bottles_interval: Interval = Field(
        description="The low and the high end of the 95% interval of `bottles_difference`."
    )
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
    interval: Interval = Field(description="The low and the high end of the 95% interval of `win_rate`.")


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
    """One agent that took part."""

    name: str = Field(
        description="The agent's name or label as it was given. A second agent of the same name gets ` #2` "
        "after it."
    )
    version: str | None = Field(
        default=None,
        description="For a built-in agent that improves between releases, the frozen name that will always "
        "play as it did here, such as `value-v3`.",
    )
    track: str = Field(
        description="What the agent may use, which is [the track](../evaluation.md#tracks) `observation`, "
        "`features` or `search`."
    )
    fingerprint: str | None = Field(
        description="A digest that is the same whenever the agent plays the same. It is null where that "
        "cannot be known, as for your own code without a `fingerprint`."
    )
    effort: Any = Field(
        default=None,
        description="How much the agent searches for a decision, as in `champion@EFFORT`. It is null for an "
        "agent that has no such setting.",
    )
    encoding: str | None = Field(
        default=None,
        description="For an agent that learned from one encoding, that encoding with its window or partner. "
        "It is null for the others.",
    )
    trained_on: str | None = Field(
        description="The fingerprints of the sets of components that it was trained on, with spaces between "
        "them. It is null if it was not trained, or does not say."
    )
    learning_curve: list[dict[str, Any]] | None = Field(
        description="For a run directory, the rows of its log as `read_metrics` gives them. It is null for "
        "other agents."
    )


class Deals(Part):
    """The deals that every agent played at every level."""

    name: str | None = Field(
        description="The name of the set of deals, such as `test-v2`. It is null if the seeds are not "
        "exactly those of a named set, or the components are not the standard ones."
    )
    first_seed: int = Field(description="The seed of the first deal. Each later deal has the next seed.")
    games: int = Field(description="The number of deals that each agent was given at each level.")
    held_out: bool | None = Field(
        default=None,
        description="It is true if all the seeds are among those of `large-v2`, which neither training nor "
        "a small seed reaches.",
    )


class ComponentSet(Part):
    """The tiles, cards and tokens that the games were dealt from."""

    name: str = Field(description="The name of the set, or one name for all the sets if there are several.")
    fingerprint: str = Field(
        description="A digest of the set's contents. Those of several sets have spaces between them."
    )
    standard: bool = Field(
        description="It is true if every game was dealt from the standard set, with all its bottles."
    )


class Failure(Part):
    """An agent that could not finish its games."""

    agent: str = Field(description="The name of the agent that failed.")
    message: str = Field(description="The cause of the failure, in words.")


class ResultsDocument(Part):
    """The whole document, with all the figures of a benchmark or a study."""

    format: Literal[1] = Field(description="The version of the document's format, which is 1.")
    complete: bool = Field(description="It is true if every agent finished every game.")
    command: str | None = Field(
        description="The command that gives these figures again. It is null if an agent or an option was "
        "given as an object."
    )
    versions: dict[str, str] = Field(
        description="The versions of ink-env, Python and the main libraries, with the `environment` and the "
        "`platform`."
    )
    components: ComponentSet = Field(
        description="The set of tiles, cards and tokens that the games were dealt from."
    )
    task: dict[str, Any] = Field(description="The task that was played, as `Task.to_dict` gives it.")
    deals: Deals = Field(description="The seeds from which the games were dealt.")
    levels: list[str] = Field(description="The levels that were played, from the easiest to the hardest.")
    agents: list[Agent] = Field(
        description="The agents that took part, in the order in which they were given."
    )
    results: list[Result] = Field(
        description="The figures of each agent at each level. All those of the first agent come first."
    )
    paired: list[Pair] = Field(
        description="A comparison of each agent with each later one, at each level that both finished. It "
        "is empty in a study, which compares methods instead."
    )
    groups: list[Group] = Field(
        description="The figures of each group of runs at each level. It is empty without `--group` or a "
        "study."
    )
    paired_groups: list[GroupPair] = Field(
        default_factory=list,
        description="A comparison of each method with each later one, at each level. A method is a group of "
        "runs, or an agent that is in no group.",
    )
    interquartile_means: list[InterquartileMean] = Field(
        default_factory=list, description="One figure for each method, over all its runs and levels."
    )
    failures: list[Failure] = Field(
        description="The agents that raised an error or played an illegal move, each with the cause."
    )
    judge: dict[str, Any] | None = Field(
        default=None,
        description="With `--mistakes` or `--luck-adjusted`, the agent that judged the games, with the keys "
        "of `judge` in [an analysis](../analysis.md#the-document).",
    )
    study: Study | None = Field(
        default=None, description="The methods and the runs of a study. Other documents do not have it."
    )
    other_tasks: list["ResultsDocument"] = Field(
        default_factory=list,
        description="If a study's methods play different tasks, this document has the first task, and this "
        "list has a document for each of the others.",
    )
