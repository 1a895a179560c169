"""Clone a teacher into the grid network, from the teacher's scores for the legal moves of recorded games.

    ink rollout value --games 2000 --seed 20000 --out games.jsonl
    python examples/imitate.py games.jsonl --out clone.safetensors
    ink eval clone.safetensors --level principiante

Needs the `train` extra, and a gigabyte of memory for every 2,000 games.
"""

import argparse

import numpy as np
import torch

from ink_agents import GridNetwork
from ink_agents.offline import read_episodes
from ink_agents.weights import save_weights
from ink_env.encodings import GridEncoding

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("records")
parser.add_argument("--out", required=True)
parser.add_argument("--teacher", default="value")
parser.add_argument("--temperature", type=float, default=0.1, help="in the units of the teacher's scores")
parser.add_argument("--steps", type=int, default=400_000, help="positions to learn from, with repeats")
args = parser.parse_args()

BATCH, BEST = 128, 16
torch.manual_seed(0)
torch.set_num_threads(1)
rng = np.random.default_rng(0)

# For each position: its observation, its legal actions, and the teacher's best few with their chances.
positions = []
for episode in read_episodes(args.records, env="InkGrid-v0", teacher=args.teacher):
    seen = {name: (255 * array).round().astype(np.uint8) for name, array in episode.observations.items()}
    masks = episode.masks[:-1]
    for step, scores in enumerate(np.split(episode.teacher_values, masks.sum(axis=1).cumsum()[:-1])):
        legal, best = np.flatnonzero(masks[step]), np.argsort(-scores)[:BEST]
        chances = torch.softmax(torch.from_numpy(scores[best]) / args.temperature, dim=0).numpy()
        positions.append(({name: array[step] for name, array in seen.items()}, legal, best, chances))
print(f"{len(positions):,} positions")

network, updates = GridNetwork(), max(1, args.steps // BATCH)
optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), fused=True)
symmetries = [GridEncoding().symmetry(orientation, shift) for orientation in range(8) for shift in range(5)]
for update in range(updates):
    symmetry = symmetries[update % len(symmetries)]
    drawn = [positions[index] for index in rng.integers(len(positions), size=BATCH)]
    seen = symmetry.observation({name: np.stack([each[0][name] for each in drawn]) for name in drawn[0][0]})
    most = max(len(legal) for _, legal, _, _ in drawn)
    actions, targets = np.full((BATCH, most), -1), np.zeros((BATCH, most), np.float32)
    for row, (_, legal, best, chances) in enumerate(drawn):
        actions[row, : len(legal)], targets[row, best] = symmetry.action(legal), chances

    logits, _ = network({name: torch.from_numpy(array).contiguous() / 255 for name, array in seen.items()})
    actions = torch.from_numpy(actions)
    logits = logits.gather(1, actions.clamp(min=0)).masked_fill(actions < 0, -1e9)
    loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(targets))
    optimiser.param_groups[0]["lr"] = 0.005 * (1 - update / updates)
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
    if update % 200 == 0:
        print(f"{update * BATCH:9,} steps: loss {loss.item():.3f}", flush=True)

# These are weights of `cnn`, so `ink eval` plays them, and `ink train cnn` can start from them.
tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
save_weights(args.out, tensors, "cnn", settings={"design": 1})
