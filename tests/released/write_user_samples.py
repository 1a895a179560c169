"""Write the stores, study and search of a release's users, most of which involve their own code.

Run it with that release installed: `python tests/released/write_user_samples.py tests/released/VERSION`.
"""

import json
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium
from stable_baselines3 import PPO

import ink_agents
from ink_agents.cli.main import main
from ink_agents.opponents import AgainstAgents

FILES = {
    "helper.py": "PLACE = 0\n",
    "mine.py": "import helper\n\n\ndef agent(game):\n    return game.legal_moves()[helper.PLACE]\n",
    "pay.py": "def reward(step):\n    return step.placed\n",
    "copycat.py": """import numpy as np

import helper
import ink_agents
from ink_agents.training import Learner


class Copycat(Learner):
    takes_reward = True

    def advance(self, progress, levels):
        self.steps += 100 + helper.PLACE
        return {}

    def weights(self):
        return {"seed": np.array([self.config.seed])}, {}

    @classmethod
    def load_agent(cls, tensors, settings):
        return ink_agents.load("random", int(tensors["seed"][0]))

    def state(self):
        return {}, {}

    def restore(self, state):
        pass
""",
    "own.toml": 'algorithm = "copycat:Copycat"\nreward = "pay:reward"\nsteps = 100\nvalidation.games = 2\n',
    "study.toml": """seeds = 1
levels = ["novel"]
games = 4

[methods.own]
config = "own.toml"

[methods.warm]
config = "ppo"
set = { steps = 1, warm_start = "ppo", validation.games = 2, ppo.envs = 2, ppo.critic_width = 2 }
""",
}
FEW = "--level novel --games 2 --seed 0"
OURS = "random greedy ppo cnn zero@0 zero@1 value-v1 policy.onnx"
COMMANDS = {
    "ours": f"eval {OURS} {FEW} --env InkSolo-v0 --store games.store",
    "draft": f"eval random stock {FEW} --env InkDraft-v0 --store games.store",
    "mine": f"eval mine.py {FEW} --store games.store",
    "partner": f"eval random {FEW} --env InkDraft-v0 --env-option partner=mine.py --store games.store",
    "contest": "contest mine.py greedy --games 2 --move-seconds 60 --store contest.store",
    "study": "study study.toml --out study",
    "search": "tune own.toml --out search --steps 100 --trials 1 --vary seed=0:99",
    "run": "train own.toml --out run",
}


def observing(observations, masks):
    return masks.argmax(axis=1)


def environments():
    models = {"draft": PPO("MlpPolicy", gymnasium.make("InkDraft-v0"), policy_kwargs={"net_arch": []})}
    opponents = {"named": ["mine.py", "policy.onnx", "zero@1"], "others": ["cnn", "stock", "value-v1"]}
    opponents["others"][2] = ink_agents.from_sb3(models["draft"])
    return {name: AgainstAgents(each, seat=3) for name, each in opponents.items()}


def write(folder):
    for name, text in FILES.items():
        Path(name).write_text(text)
    ink_agents.export("cnn", "policy.onnx")
    stock = "--steps 16 --set sb3.n_steps=2 --set sb3.batch_size=16 --set sb3.net_arch=[2]"
    assert not main(f"train sb3 --out stock {stock} --set validation.games=2".split())
    for command in COMMANDS.values():
        assert not main(command.split())
    envs, expected = environments(), {}
    Path("opponents.pickle").write_bytes(pickle.dumps(envs))
    for name, env in envs.items():
        env.reset(seed=0)
        expected[name] = env.game.record()["moves"]
    Path("expected.json").write_text(json.dumps(expected))
    for unneeded in [*Path().rglob("tensorboard"), *Path().rglob("__pycache__")]:
        shutil.rmtree(unneeded)
    for unneeded in [*Path("study").glob("*.pdf"), *Path("study").glob("*.svg"), Path("study/report.html")]:
        unneeded.unlink()
    shutil.make_archive(str(folder / "users"), "xztar")


if __name__ == "__main__":
    target = Path(sys.argv.pop()).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write(target)
