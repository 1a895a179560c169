"""What is measured, and the targets that the figures are held to."""

from dataclasses import dataclass, field, replace
from typing import Any

_GRID = "ink_env:InkGrid-v0"


@dataclass(frozen=True)
class Subject:
    """One figure: `function(seconds, **options)` of this package, in a process of its own."""

    label: str
    function: str
    options: dict[str, Any] = field(default_factory=dict)
    unit: str = "steps/s"
    needs: tuple[str, ...] = ()  # modules
    cores: int = 1
    warm_up: dict[str, Any] | None = None  # the options of an earlier process, which fills the kernel cache
    checkout: str | None = None  # another version of ink-env to measure
    rounds: int = 3  # how often it takes turns with that version

    @property
    def is_time(self) -> bool:
        """Whether a lower figure is the better one."""
        return self.unit in ("µs", "ms", "s")


@dataclass(frozen=True)
class Target:
    """A bound on a subject's figure, or on its ratio to another's. Without a bound it is only shown."""

    group: str
    subject: str
    against: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    key: str = "value"
    inverted: bool = False  # for two times, so that the ratio says how many times as fast the subject is


def _pgx(label: str, name: str, *sizes: int) -> Subject:
    return Subject(f"pgx {label}", "peers:pgx_game", {"name": name, "sizes": sizes}, needs=("pgx",))


def _jumanji(name: str, *sizes: int, costly_reset: bool) -> Subject:
    options = {"name": f"{name}-v0", "sizes": sizes, "costly_reset": costly_reset}
    return Subject(f"Jumanji {name}", "peers:jumanji_game", options, needs=("jumanji", "tree"))


def _envpool(label: str, name: str, *sizes: int) -> Subject:
    options = {"name": name, "sizes": sizes}
    return Subject(f"EnvPool {label}, two cores", "peers:envpool_game", options, needs=("envpool",), cores=2)


def _task(name: str, *sizes: int) -> Subject:
    return Subject(f"ink-env {name}", "ours:vector_env", {"env": f"ink_env:{name}", "sizes": sizes})


def _interleaved(label: str, function: str, *sizes: int, **options: Any) -> Subject:
    label = f"ink-env {label}, with work between steps"
    return Subject(label, f"ours:{function}", {"sizes": sizes, **options})


def _pgx_interleaved(label: str, name: str, *sizes: int) -> Subject:
    subject = _pgx(f"{label}, with work between steps", name, *sizes)
    return replace(subject, options=subject.options | {"interleaved": True})


def _value_training(label: str, threads: int) -> Subject:
    options = {"config": "value", "threads": threads}
    return Subject(f"`ink train value`, {label}", "commands:train", options, needs=("torch",), cores=2)


def _threaded(label: str, function: str, threads: int) -> Subject:
    shown = "one thread" if threads == 1 else "two threads"
    return Subject(f"{label}, {shown}", f"ours:{function}_on_threads", {"threads": threads}, cores=2)


def _rollout(games: int) -> Subject:
    label = f"`ink rollout` of {games:,} games"
    return Subject(label, "commands:rollout", {"games": games}, "s", warm_up={"games": 1})


def _door(label: str, function: str, unit: str, needs: tuple[str, ...] = (), **options: Any) -> Subject:
    return Subject(label, f"doors:{function}", options, unit, needs)


def _vec_env(env: str, size: int, masked: bool) -> Subject:
    label = f"a step of {size} `{env}` through `make_vec_env`{', with masks' * masked}, for each env"
    return _door(label, "vec_env_step", "µs", ("sb3_contrib",), env=env, size=size, masked=masked)


def _suite_share(form: str, network: str) -> Subject:
    label = f"the suite in `ink train cnn`, with {form} of 100,000 parameters"
    return Subject(label, "networks:suite_share", {"network": network}, "% of the time", ("sb3_contrib",))


def _cold(label: str, job: str) -> Subject:
    return Subject(f"{label}, empty cache", "commands:with_empty_cache", {"job": job}, "s", cores=2, rounds=1)


# What users call, with how many times as fast as in release 0.3.0 each should be.
DOORS = {
    "legal_moves": (_door("`game.legal_moves()` with a tile in hand", "legal_moves", "µs"), 10),
    "copy": (_door("`game.copy()`", "copy", "µs"), 4),
    "function_game": (_door("a benchmark game of a trivial function", "function_game", "ms"), 6),
    "wrapped_game": (_door("a benchmark game of a trivial policy with a `wrap`", "wrapped_game", "ms"), 1),
    "draft_step": (_door("a step of one `InkDraft-v0`", "single_step", "µs", env="InkDraft-v0"), 3),
    "draft_vec_env": (_vec_env("InkDraft-v0", 8, masked=False), 2),
    "grid_step": (_door("a step of one `InkGrid-v0`", "single_step", "µs", env="InkGrid-v0"), 2),
    "table_step": (_door("a step of the PettingZoo table", "table_step", "µs"), 2),
    "solo_vec_env": (_vec_env("InkSolo-v0", 64, masked=True), 2),
    "frame": (_door("a frame of `rgb_array`", "frame", "ms"), 4),
    "cnn_choose": (_door("`choose` of `cnn`", "choose", "ms", ("torch",), agent="cnn"), 3),
    "dataset": (
        Subject(
            "`ink dataset --env InkGrid-v0 --teacher value`, 200 games",
            "doors:dataset",
            {"games": 200},
            "s",
            cores=2,
            warm_up={"games": 1},
            rounds=1,
        ),
        3,
    ),
    "first_eval": (_cold("first `ink eval value heuristic`", "eval"), 2),
    "first_advice": (_cold("first advice", "advice"), 2),
}

SUBJECTS = {
    **{name: subject for name, (subject, _) in DOORS.items()},
    "vector": Subject("ink-env vector env", "ours:vector_env"),
    "vector_sparse": Subject("ink-env vector env, no dense masks", "ours:vector_env", {"dense_masks": False}),
    "vector_lists": _interleaved("InkSolo-v0 as lists", "listed_vector_env", 1024, 4096, 16384),
    "vector_interleaved": _interleaved("InkSolo-v0, dense", "vector_env", 1024, 4096, interleaved=True),
    "grid_lists": _interleaved(
        "InkGrid-v0 as lists", "listed_vector_env", 1024, 4096, 8192, env=_GRID, dense_planes=False
    ),
    "grid_interleaved": _interleaved(
        "InkGrid-v0, dense", "vector_env", 256, 1024, env=_GRID, interleaved=True
    ),
    "single": Subject("ink-env single env", "ours:single_env"),
    "grid": _task("InkGrid-v0", 64, 128, 256),
    "mini": _task("InkMini-v0", 64, 128, 256),
    "draft": _task("InkDraft-v0", 64, 256, 1024),
    "tables": Subject("ink-env tables against `heuristic`", "ours:tables"),
    "single_table": Subject(
        "ink-env single table against `heuristic`", "ours:single_env", {"at_a_table": True}
    ),
    "rollouts": Subject("ink-env random rollouts", "ours:rollouts"),
    "cartpole_sync": Subject(
        "CartPole in a SyncVectorEnv", "peers:cartpole", {"mode": "sync", "sizes": (16, 64, 256)}
    ),
    "cartpole_numpy": Subject(
        "NumPy CartPole", "peers:cartpole", {"mode": "vector_entry_point", "sizes": (1024, 8192, 65536)}
    ),
    "jumanji_tetris": _jumanji("Tetris", 256, 1024, 4096, costly_reset=False),
    "jumanji_flat_pack": _jumanji("FlatPack", 1, 4, 16, costly_reset=True),
    "pgx_connect_four": _pgx("Connect Four", "connect_four", 1024, 8192, 65536),
    "pgx_go": _pgx("Go 9×9", "go_9x9", 64, 256, 1024),
    "pgx_chess": _pgx("chess", "chess", 16, 64, 256),
    "pgx_othello": _pgx("Othello", "othello", 256, 1024, 8192),
    "pgx_othello_interleaved": _pgx_interleaved("Othello", "othello", 1024, 4096, 8192),
    "pgx_go_interleaved": _pgx_interleaved("Go 9×9", "go_9x9", 64, 256, 1024),
    "envpool_connect_four": _envpool("Connect Four", "ConnectFour-v1", 256, 1024, 4096),
    "envpool_go": _envpool("Go 9×9", "Go9x9-v1", 64, 256, 1024),
    "envpool_chess": _envpool("chess", "Chess-v1", 16, 64, 256),
    "envpool_tetris": _envpool("Tetris", "Tetris-v0", 256, 1024, 4096),
    "envpool_flat_pack": _envpool("FlatPack", "FlatPack-v0", 16, 64, 256),
    "open_spiel": Subject("OpenSpiel Connect Four", "peers:open_spiel_connect_four", needs=("pyspiel",)),
    "pettingzoo": Subject("PettingZoo Connect Four", "peers:pettingzoo_connect_four", needs=("pygame",)),
    "heuristic": Subject("`heuristic`, whole games", "ours:heuristic", unit="placements/s"),
    "plain_heuristic": Subject("its formula in plain Python", "ours:plain_heuristic", unit="placements/s"),
    "rollouts_1": _threaded("rollouts", "rollouts", 1),
    "rollouts_2": _threaded("rollouts", "rollouts", 2),
    "vector_1": _threaded("vector env", "vector_env", 1),
    "vector_2": _threaded("vector env", "vector_env", 2),
    "ppo": Subject(
        "`ink train ppo`", "commands:train", {"config": "ppo", "threads": 2}, needs=("sb3_contrib",), cores=2
    ),
    "stock_ppo": Subject("stock MaskablePPO", "peers:stock_maskable_ppo", needs=("sb3_contrib",), cores=2),
    "matched_ppo": Subject(
        "stock MaskablePPO, our batch and epochs",
        "peers:stock_maskable_ppo",
        {"matched": True},
        needs=("sb3_contrib",),
        cores=2,
    ),
    "draft_share": Subject(
        "InkDraft-v0 in stock PPO",
        "peers:stock_ppo_on_the_draft",
        unit="% of the time",
        needs=("stable_baselines3",),
    ),
    "cnn_share": Subject(
        "InkGrid-v0 in `ink train cnn`",
        "commands:environment_share",
        {"config": "cnn"},
        "% of the time",
        needs=("torch",),
    ),
    "dense_share": _suite_share("a dense network", "Dense"),
    "lists_share": _suite_share("a network of lists", "Listed"),
    "cnn": Subject("`ink train cnn`", "commands:train", {"config": "cnn", "threads": 1}, needs=("torch",)),
    "value_1": _value_training("one thread", 1),
    "value_2": _value_training("two threads", 2),
    "state": Subject("state of a solo game", "ours:state_bytes", unit="bytes"),
    "million": Subject("peak memory with a million games", "commands:million_games", unit="MB"),
    "rollout_small": _rollout(3_000),
    "rollout_large": _rollout(30_000),
    "help": Subject("`ink --help`", "commands:help_text", unit="s"),
    "first_step": Subject("first step, warm cache", "commands:first_step", unit="s"),
    "first_compile": _cold("first step", "step"),
    "compile": _cold("`ink compile`", "compile"),
}

TARGETS = (
    *(Target("doors", name) for name in DOORS),
    Target("vector", "vector", "cartpole_sync", at_least=4),
    Target("peers", "vector", "jumanji_tetris", at_least=1),
    Target("peers", "vector", "open_spiel", at_least=1),
    Target("peers", "vector", "pgx_go", at_least=10),
    Target("peers", "vector", "pgx_chess", at_least=50),
    Target("peers", "vector", "jumanji_flat_pack", at_least=50),
    Target("peers", "vector", "pgx_connect_four"),
    Target("peers", "vector", "pgx_othello"),
    *(Target("peers", "vector", name) for name in SUBJECTS if name.startswith("envpool")),
    Target("peers", "vector", "cartpole_numpy"),
    Target("vector", "vector_sparse"),
    Target("interleaved", "vector_lists", "pgx_othello_interleaved", at_least=2),
    Target("interleaved", "vector_interleaved", "pgx_othello_interleaved"),
    Target("interleaved", "grid_lists", "pgx_go_interleaved", at_least=10),
    Target("interleaved", "grid_interleaved", "pgx_go_interleaved"),
    Target("tasks", "grid", "cartpole_sync", at_least=1.5),
    Target("tasks", "grid", "pgx_go", at_least=4),
    Target("tasks", "grid", "envpool_go", at_least=4),
    Target("tasks", "mini"),
    Target("tasks", "draft"),
    Target("tables", "tables", "single_table"),
    Target("single", "single", "pettingzoo", at_least=3),
    Target("rollouts", "rollouts", "cartpole_sync", at_least=10),
    Target("heuristic", "heuristic", at_least=5_000_000),
    Target("heuristic", "heuristic", "plain_heuristic"),
    Target("threads", "rollouts_2", "rollouts_1", at_least=1.7),
    Target("threads", "vector_2", "vector_1", at_least=1.7),
    Target("ppo", "ppo", "stock_ppo", at_least=10),
    Target("ppo", "ppo", "matched_ppo"),
    Target("learning", "draft_share", at_most=33),
    Target("cnn", "cnn"),
    Target("learning", "cnn_share", at_most=15),
    Target("networks", "dense_share", at_most=20),
    Target("networks", "lists_share", at_most=20),
    Target("learning", "value_2", "value_1", at_least=1.7),
    Target("memory", "state", at_most=2048),
    Target("memory", "million"),
    Target("scaling", "rollout_large", "rollout_small", at_most=11),
    Target("scaling", "rollout_large", "rollout_small", at_most=1.2, key="megabytes"),
    Target("startup", "help", at_most=0.3),
    Target("startup", "first_step", at_most=2),
    Target("startup", "first_compile", at_most=60),
    Target("compile", "compile"),
)
# What `--against` measures in another checkout too.
COMPARED = (
    *DOORS,
    *(
        "vector",
        "vector_sparse",
        "grid",
        "mini",
        "draft",
        "tables",
        "single",
        "single_table",
        "cnn",
        "compile",
    ),
)
GROUPS = tuple(dict.fromkeys(target.group for target in TARGETS))
