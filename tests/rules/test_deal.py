import pytest

from ink_env import Game
from ink_env.components import load_components
from ink_env.levels import LEVELS
from tests.helpers import play_randomly

STANDARD = load_components()


def deals(count, **options):
    return [Game(seed=seed, **options).record()["deal"] for seed in range(count)]


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_a_deal_uses_each_piece_once(players):
    for deal in deals(20, players=players):
        assert sorted(deal["bag"]) == sorted(STANDARD.tiles)
        assert sorted(deal["x_tokens"]) == sorted("PBGYR" * 3)
        assert sorted(deal["xx_tokens"]) == sorted("PBGYR" * 2)
        assert len(set(deal["palettes"]) & set(STANDARD.palettes)) == players
        assert len(set(deal["start"]) & set(STANDARD.starting_tiles)) == players


def test_two_blue_and_two_red_cards_lie_in_ascending_order():
    for deal in deals(50, players=2):
        first, second, third, fourth = deal["cards"]
        assert 1 <= first < second <= 6 < third < fourth <= 12


def test_cards_9_and_12_are_dealt_at_a_table_but_never_in_solo():
    def cards(**options):
        return {card for deal in deals(60, **options) for card in deal["cards"]}

    assert cards(players=2) == set(range(1, 13))
    assert cards(level="novel") == set(range(1, 13)) - {9, 12}


def test_one_seed_gives_one_deal_at_every_level():
    first, *others = [Game(seed=7, level=level).record()["deal"] for level in LEVELS]
    assert others == [first] * 4


def test_seeds_give_different_deals():
    assert len({tuple(deal["bag"]) for deal in deals(50)}) == 50


@pytest.mark.parametrize("players", [1, 3])
def test_all_chance_is_in_the_deal(players):
    dealt = Game(seed=3, players=players)
    written = Game.from_record({k: v for k, v in dealt.record().items() if k != "seed"})
    assert play_randomly(dealt).record()["moves"] == play_randomly(written).record()["moves"]
    assert dealt.bottles_left == written.bottles_left
