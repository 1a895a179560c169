"""`InkText-v0`, its prompts and its rules."""

import re
from statistics import median

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import ink_agents
from ink_env import Game, IllegalMove, InkError, Task, load_components
from ink_env.kernels import EFFECTS
from ink_env.notation.moves import VERBS
from ink_env.pieces import MAX_NUMBER, MIN_NUMBER, QUILLS
from ink_env.render.text import painting_lines
from ink_env.render.view import view_of
from ink_env.text import RULES, TRIES, moves_in, prompt_of
from ink_env.text.prompts import BONUSES

TEXT = "ink_env:InkText-v0"


@pytest.mark.parametrize(
    "options", [{}, {"reward": "shaped", "gamma": 0.9, "bottles": 6}, {"opponents": "greedy"}]
)
def test_it_is_the_same_task_as_the_flat_one(options):
    text, flat = (gymnasium.make(env, **options).unwrapped for env in (TEXT, "InkSolo-v0"))
    agent, lengths = ink_agents.load("heuristic"), []
    for seed in range(3):
        prompt, over = text.reset(seed=seed)[0], False
        flat.reset(seed=seed)
        while not over:
            assert prompt in text.observation_space and prompt == prompt_of(text.game.redrawn(1))
            lengths.append(len(prompt))
            move = agent.choose(flat.game)
            prompt, reward, over, _, info = text.step(f"Hmm.\nmove: {move}")
            assert (reward, over) == flat.step(flat.action_of(move))[1:3] and info["moves"] == [move]
    assert median(lengths) < 2500 and text.task.env == "InkText-v0"


def test_it_passes_gymnasiums_checks_and_makes_a_vector_env():
    check_env(gymnasium.make(TEXT).unwrapped, skip_render_check=True)
    envs = gymnasium.make_vec(TEXT, 2)
    envs.reset(seed=0)
    prompts = envs.step(["take 1", "what?"])[0]
    assert "place the tile" in prompts[0] and "refused" in prompts[1]
    with pytest.raises(InkError, match="arrays"):
        ink_agents.make_vec_env(2, env="InkText-v0")


def test_several_moves_are_one_step():
    env = gymnasium.make(TEXT)
    env.reset(seed=7)
    prompt, _, _, _, info = env.step("move: take 2; place 0,2 0")
    assert info["moves"] == ["take 2", "place 0,2 0"] and "turn 2 of 14" in prompt


@pytest.mark.filterwarnings("error")
def test_a_bad_reply_gets_its_cause_and_the_last_try_loses_as_an_illegal_action_does():
    env = gymnasium.make(TEXT, tries=2, reward="win")
    first, _ = env.reset(seed=7)
    prompt, reward, over, _, info = env.step("take 9 ☃")
    assert prompt.startswith(first) and info["refusal"] in prompt and (reward, over) == (0, False)
    env.step("take 1")
    assert "overlap" in env.step("place 0,0 0")[0]
    _, reward, over, _, info = env.step("no idea")
    assert over and info["illegal"] and not info["is_success"] and "After 2 such" in env.unwrapped.rules
    flat = gymnasium.make("InkSolo-v0", reward="win")
    flat.reset(seed=7)
    with pytest.warns(UserWarning):
        assert reward == flat.step(flat.action_space.n - 1)[1]

    strict = gymnasium.make(TEXT, strict=True)
    strict.reset(seed=7)
    with pytest.raises(IllegalMove, match="from 1 to 6"):
        strict.step("take 9")
    with pytest.raises(InkError, match="a text"):
        strict.unwrapped.step(3)


@pytest.mark.parametrize("seed", range(12))
def test_the_orientations_and_sites_of_a_prompt_are_the_engines(seed):
    game = Game(seed)
    before = prompt_of(game)
    game.play(f"take {1 + seed % 6}")
    lines = prompt_of(game).splitlines()
    [sites] = [line for line in lines if line.startswith("Free sites")]
    assert sites in before and {*sites.split(": ")[1].split()} == {
        move.split()[1] for move in game.legal_moves()
    }
    heading = next(place for place, line in enumerate(lines) if line.startswith("  O = 0"))
    shown = {}
    for match in re.finditer(r"O = (\d)", lines[heading]):
        shown[int(match[1])] = [line[match.start() :][:5] for line in lines[heading + 1 : heading + 3]]
    for orientation in range(8):
        trial = game.copy()
        trial.play(f"place 2,0 {orientation}")
        rows = painting_lines(view_of(trial).seats[0])[-2:]
        laid = [row[7:9] + row[9] + row[11:13] for row in rows]
        assert laid == shown[orientation] if orientation in shown else laid in shown.values()


def test_the_rules_have_the_engines_numbers():
    box, game = load_components(), Game(0)
    game.play("pass")
    converted = view_of(game).seats[0].wild_bottles - box.wild_bottles
    for words in [
        f"{box.bottles} bottles: {box.palette_bottles} palette bottles",
        f"{box.wild_bottles} wild ones",
        f"from {MIN_NUMBER} to {MAX_NUMBER} is an objective",
        f"objective of {MIN_NUMBER + 1} to {MAX_NUMBER} then earns",
        f"quills 1 to {QUILLS}",
        f"up to {converted} palette bottles",
        f"After {TRIES} such",
    ]:
        assert words in RULES
    assert list(BONUSES) == list(EFFECTS)
    assert all(f'"{verb.name}' in RULES + "".join(BONUSES.values()) for verb in VERBS)
    assert all(moves_in(line) for line in RULES.splitlines() if line.startswith("move:"))
    tops, bottoms = (line.split() for line in RULES.partition("7\n     ")[2].splitlines()[:2])
    for orientation in range(8):
        trial = Game.from_position(game.position() | {"phase": "placing", "hand": "P. B. G. Y."})
        trial.play(f"place 2,0 {orientation}")
        cells = trial.position()["seats"][0]["painting"][-1].split()[1:]
        part = slice(2 * orientation, 2 * orientation + 2)
        assert ["abcd"["PBGY".index(cell[0])] for cell in cells] == tops[part] + bottoms[part]


def test_built_in_agents_play_the_same_games_in_it():
    text, flat = (ink_agents.evaluate("heuristic", env=env, level="novel", games=5) for env in (TEXT, None))
    assert text["results"][0]["per_game"] == flat["results"][0]["per_game"]
    assert text["task"] == Task.of("InkText-v0", level="novel").to_dict()
