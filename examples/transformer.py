"""A transformer over the cells of the painting and the tiles on offer, as a network of your own.

`ink study networks` compares it with our two networks. To train it alone:

ink train bc --out runs/mine --set bc.network=examples/transformer.py:Transformer
ink eval runs/mine@examples/transformer.py:Transformer --level principiante
"""

import torch
from torch import nn

from ink_agents import Lists
from ink_env.encodings import GridEncoding

HAND = slice(GridEncoding.PLANES.index("hand.0"), GridEncoding.PLANES.index("hand.3") + 1)


def mlp(inputs, hidden, outputs):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Transformer(nn.Module):
    takes_lists = True  # so it is given a `Lists`, and scores only the legal actions

    def __init__(self, width=32, layers=1, heads=2):
        super().__init__()
        self.game = nn.Linear(Lists.VECTOR_FEATURES, width)
        self.cell = nn.Linear(Lists.CELL_FEATURES, width)
        self.tile_cell = mlp(Lists.TILE_CELL_FEATURES, width, width)
        self.tile = nn.Linear(Lists.TILE_FEATURES, width)
        layer = nn.TransformerEncoderLayer(width, heads, 2 * width, 0.0, batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)

        self.kind = nn.Embedding(len(Lists.KINDS), width)
        self.under, self.beside = nn.Linear(width, width), nn.Linear(width, width)
        self.joins = nn.Linear(width, width)
        self.policy = nn.Sequential(nn.ReLU(), mlp(width, width, 1))
        self.value = mlp(width, 2 * width, 1)
        nn.init.normal_(self.kind.weight, std=0.1)

    def forward(self, lists):
        # There is one token for the game, one for each tile on offer and one for each cell of the painting.
        tile_cells = self.tile_cell(lists.tile_cells)
        tiles = self.tile(lists.tiles) + tile_cells.sum(dim=2)
        tokens = torch.cat([self.game(lists.vector)[:, None], tiles, self.cell(lists.cells)], dim=1)
        always = torch.ones_like(lists.tile_mask[:, :1])
        present = torch.cat([always, lists.tile_mask, lists.cell_mask], dim=1)
        tokens = self.encoder(tokens, src_key_padding_mask=~present)
        game, tiles, cells = tokens[:, 0], tokens[:, 1:11], tokens[:, 11:]

        # A cell of the tile in hand joins a cell of the painting if the two have the same colour.
        same_colour = lists.cells[:, :, HAND, None]
        joined = same_colour * (self.joins(cells)[:, :, None] + tile_cells[:, None, -1])

        # Each legal action adds up the tokens that it concerns.
        actions = (
            self.kind(lists.kinds)
            + lists.game_of(game)
            + lists.tile_of(tiles)
            + lists.cells_under(self.under(cells))
            + lists.cells_beside(self.beside(cells))
            + lists.contacts(joined)
        )
        return self.policy(actions)[:, 0], self.value(game)[:, 0]
