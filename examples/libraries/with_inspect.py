"""INK as a task of Inspect AI: `inspect eval examples/libraries/with_inspect.py --model PROVIDER/MODEL`."""

import gymnasium
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import Score, mean, scorer, stderr
from inspect_ai.solver import solver

from ink_env.seeds import TEST_START


@solver
def play(level: str):
    async def solve(state, generate):
        env = gymnasium.make("ink_env:InkText-v0", level=level)
        prompt, info = env.reset(seed=state.metadata["seed"])
        over = False
        while not over:
            # A prompt stands alone, so the conversation starts afresh for each decision.
            messages = [ChatMessageSystem(content=env.unwrapped.rules), ChatMessageUser(content=prompt)]
            output = await get_model().generate(messages)
            reply = "" if output.stop_reason == "max_tokens" else output.completion
            prompt, _, over, _, info = env.step(reply)
        state.metadata |= {"won": int(info["is_success"]), "bottles_left": int(info["bottles_left"])}
        return state

    return solve


@scorer(metrics={"won": [mean(), stderr()], "bottles_left": [mean(), stderr()]})
def result():
    async def score(state, target):
        return Score(value={key: state.metadata[key] for key in ("won", "bottles_left")})

    return score


@task
def ink(level: str = "principiante", games: int = 20) -> Task:
    """The first test deals, which are those that `ink eval` plays."""
    deals = [
        Sample(input=f"Deal {number}", metadata={"seed": TEST_START + number}) for number in range(games)
    ]
    return Task(dataset=deals, solver=play(level), scorer=result())
