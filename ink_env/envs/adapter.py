"""What every library's view of `Episodes` shares: the task's options as attributes, and pickling."""

from collections.abc import Sequence
from typing import Any

from ink_env.envs.episodes import Episodes
from ink_env.envs.options import LevelChoice
from ink_env.envs.task import OPTIONS, Bottles, Task

Rows = Sequence[int] | None
# Those that belong to the engine, and not to its task.
_BATCH_OPTIONS = ("autoreset_mode", "dense_masks", "dense_planes", "threads")
ALL_OPTIONS = (*OPTIONS, *_BATCH_OPTIONS, "component_sets", "task")


class _Option:
    """Setting one changes the task, or raises. So none can be set and have no effect."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, env: "Adapter | None", _: type) -> Any:
        return self if env is None else env._option(self._name)

    def __set__(self, env: "Adapter", value: Any) -> None:
        if self._name not in ("render_mode", "strict") or value is not env._option(self._name):
            env.change_task(**{self._name: value})


class Adapter:
    """A subclass gives `episodes`, and stands for its `_rows`, or else for all of them."""

    episodes: Episodes  # The `Episodes` that the environment is built on.
    _rows: Rows = None

    level, turns, bottles, components, component_sets = (_Option() for _ in range(5))
    encoding, window, partner, players, opponents, seat = (_Option() for _ in range(6))
    reward, gamma, max_episode_steps, strict = (_Option() for _ in range(4))
    autoreset_mode, dense_masks, dense_planes, threads, task = (_Option() for _ in range(5))
    render_mode: Any = _Option()  # What `render` gives, as the option of `Task` says.

    def change_task(self, *, rows: Rows = None, **options: Any) -> None:
        """Change some `options` of the task, given by name as `Task` takes them.

        Options of the deal, such as `level`, apply to the episodes that begin from now on. In a vector
        environment, `rows` lists the envs that change, and by default all do. Raises `InkError` for an option
        that cannot change, such as `window`.
        """
        self.episodes.change(options, self._rows if rows is None else rows)

    def set_level(self, level: LevelChoice, *, rows: Rows = None) -> None:
        """Give later episodes this `level`, or a list to draw from. `rows` is as in `change_task`."""
        self.change_task(level=level, rows=rows)

    def set_turns(self, turns: int, *, rows: Rows = None) -> None:
        """Give later episodes from 1 to 14 `turns`, in place of a level. `rows` is as in `change_task`."""
        self.change_task(turns=turns, rows=rows)

    def set_bottles(self, bottles: Bottles, *, rows: Rows = None) -> None:
        """Give later episodes these `bottles`, as `Task` takes them. `rows` is as in `change_task`."""
        self.change_task(bottles=bottles, rows=rows)

    def set_opponents(self, opponents: Any, *, rows: Rows = None) -> None:
        """Seat as many other `opponents`, from their next decision on. `rows` is as in `change_task`."""
        self.change_task(opponents=opponents, rows=rows)

    def _option(self, name: str) -> Any:
        """The value that the first of its rows has."""
        episodes, row = self.episodes, self._rows[0] if self._rows else 0
        task: Task = episodes.task_of(row)
        match name:
            case "task":
                return task
            case "components":
                return task.sets[0]
            case "component_sets":
                return list(task.sets)
            case "opponents":
                return task.opponents and list(task.opponents)
            case "level" if task.level and len(task.level) == 1:
                return task.level[0]
            case "seat" if self._rows and task.opponents:
                return int(episodes.state["seat"][row]) if episodes.started else task.seat or 0
            case "threads":
                return episodes._batch.threads
        return getattr(episodes if name in _BATCH_OPTIONS else task, name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ink_env.migrations.environments import upgrade

        vars(self).update(state)
        upgrade(self)


def info_of(mask: Any, illegal: Any, won: Any, bottles: Any) -> dict[str, Any]:
    """The info of one env, or of many."""
    info = {"illegal": illegal, "is_success": won, "bottles_left": bottles}
    if mask is not None:
        info["action_mask"] = mask
    return info
