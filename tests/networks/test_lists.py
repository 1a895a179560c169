"""The padded lists, against what the engine does when each action is played."""

import numpy as np
import pytest
import torch

from ink_agents.adapters.networks.own import as_grid_module
from ink_env.encodings import GridEncoding
from tests.networks.nets import Listed
from tests.ppo.positions import positions

GRID = GridEncoding()
PLANE = GRID.PLANES.index
SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))


@pytest.fixture(scope="module")
def shown():
    batch = positions(2, every=3)
    legal = GRID.legal_actions(batch)
    return batch, legal, as_grid_module(Listed()).prepare(GRID.observe_sparse(batch), legal)


def test_the_cells_are_those_of_the_planes(shown):
    batch, _, lists = shown
    planes = torch.zeros(len(batch), 16, 16, len(GRID.PLANES))
    games, cells = lists.cell_mask.nonzero(as_tuple=True)
    planes[games, *lists.positions[games, cells].T] = lists.cells[games, cells]
    wanted = GRID.observe(batch)["planes"].transpose(0, 2, 3, 1)
    assert np.array_equal(planes.numpy(), wanted * wanted[..., :1])
    assert not lists.cells[~lists.cell_mask].any()


def test_each_action_gets_its_own_tile_and_cells(shown):
    batch, legal, lists = shown
    tiles = lists.tile_of(torch.arange(1, 11).expand(len(batch), 10)).tolist()
    marks = torch.nn.functional.one_hot(lists.positions[..., 0] * 16 + lists.positions[..., 1], 256)
    under, beside = (each(marks).view(-1, 16, 16).numpy() for each in (lists.cells_under, lists.cells_beside))
    painted, verbs = GRID.observe(batch)["planes"][:, PLANE("tile")], set()
    for index, (game, action) in enumerate(zip(legal.games, legal.actions, strict=True)):
        kind = lists.KINDS[lists.kinds[index]]
        verb, _, rest = kind.partition(" ")
        verbs.add(verb)
        wanted = {
            "take": rest,
            "reserve": rest,
            "play": rest and rest.isdigit() and 6 + int(rest),
            "place": 10,
        }
        assert tiles[index] == int(wanted.get(verb, 0))
        covered = np.zeros((16, 16), int)
        if action < 29 * 256:
            height, width = {"cover right": (1, 2), "cover down": (2, 1)}.get(kind, (1, 1))
            height, width = (2, 2) if verb in ("place", "pick") else (height, width)
            row, column = divmod(action % 256, 16)
            covered[row : row + height, column : column + width] = 1
        around = sum(np.roll(np.pad(covered, 1), side, (0, 1)) for side in SIDES)[1:-1, 1:-1]
        assert np.array_equal(under[index], covered * painted[game])
        assert np.array_equal(beside[index], around * (1 - covered) * painted[game])
    assert {"take", "place", "cover", "complete"} <= verbs


def test_a_placement_has_the_contacts_that_the_placed_tile_really_makes(shown):
    batch, legal, lists = shown
    colours = slice(PLANE("colour.P"), PLANE("colour.R") + 1)
    pairs = lists.cells[:, :, None, colours, None] * lists.tile_cells[:, None, -1, :, None, :5]
    contacts = lists.contacts(pairs).numpy()  # by the painting's colour and the tile's

    def touching(games):
        """How often each two colours lie side by side."""
        planes = GridEncoding(32).observe(games)["planes"][:, colours]
        return sum(np.einsum("nayx,nbyx->nab", planes, np.roll(planes, side, (2, 3))) for side in SIDES)

    is_placement = np.array([lists.KINDS[kind].startswith("place") for kind in lists.kinds])
    chosen = np.flatnonzero(is_placement)[::13]
    before = batch.copy(legal.games[chosen])
    gained = touching(before.afterstates(GRID.to_moves(before, legal.actions[chosen]))) - touching(before)
    hand = lists.tile_cells[legal.games[chosen], -1, :, :5].numpy()
    within = np.einsum("nka,nkb->nab", hand[:, [0, 0, 1, 2]], hand[:, [1, 2, 3, 3]]) + contacts[chosen]
    assert np.array_equal(gained, within + within.transpose(0, 2, 1))
    assert contacts[chosen].any() and not contacts[~is_placement].any()


def test_a_tensor_of_another_shape_is_refused(shown):
    with pytest.raises(ValueError, match=r"Lists.contacts takes a tensor of shape \(N, C, 4, ...\)"):
        shown[2].contacts(shown[2].cells)
