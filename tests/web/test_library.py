"""The games, the tiles and the set-up on disk, without a browser."""

import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ink_agents.cli.main import main
from ink_env import Game, InkError
from ink_env.records import read_records
from tests.helpers import SAMPLES
from tests.web.client import Page, lines_of
from tests.web.player import puzzle

LOSS = ["pass"] * 10
WIN = ["take 1", "place 0,2 0", "complete 0,0 palette"]
FOREIGN = ["P7 P7 Bo R.", "R7 G7 B7 Y7", "Go Go Y5 Y5"]


@pytest.fixture
def page():
    return Page()


@pytest.fixture
def game(page):
    return page.deal({"level": "maestro", "seed": "7"})


def rows(page):
    return [(row["result"], row["variations"]) for row in page.listing()["games"]]


def back(game, cursor=0):
    return game | {"cursor": cursor}


def new_table(page):
    start = "Po Po Bo Bo"
    return page.follow({"draft": page.draft() | {"painting": [["0,0", start, start]]}})


def test_a_game_is_a_file_of_ordinary_records_that_any_server_takes_up(page, game, data_folder):
    page.play(game, "pass", "take 2")
    played = page.play(game, "take 1")
    [path] = data_folder.glob("games/*")
    records = [record for _, record in read_records(path)]
    assert [Game.from_record(record).record()["moves"] for record in records] == [
        ["take 1"],
        ["pass", "take 2"],
    ]
    assert [record["seed"] for record in records] == [7, 7]
    assert main(["replay", str(path), "--brief"]) == 0
    assert Page().take_up()["game"] == played


@pytest.mark.skipif(os.name == "nt", reason="a user's data folder is private there already")
def test_other_users_cannot_look_into_the_folders(game, data_folder):
    assert {stat.S_IMODE(part.stat().st_mode) for part in data_folder.iterdir()} == {0o700}


def test_a_folder_that_cannot_be_made_is_named_with_the_way_out(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InkError, match=r"cannot keep your games in .*INK_DATA_DIR"):
        Page(tmp_path / "file")


def test_two_servers_that_play_one_game_at_once_lose_no_line(page, game):
    servers = (page, Page())
    lines = [[*["pass"] * passes, f"take {quill}"] for passes in range(3) for quill in range(1, 7)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: servers[number % 2].play(game, *lines[number]), range(len(lines))))
    assert sorted(lines_of(page.take_up()["game"])) == sorted(lines)


def test_a_stale_tab_neither_shortens_a_line_nor_brings_back_what_was_deleted(page, game):
    stale = page.play(game, "pass")
    page.play(stale, "pass", "pass")
    assert lines_of(page.play(stale, "pass")) == [["pass"] * 3]
    stale = page.play(game, "take 1")
    page.delete_line({"id": game["id"], "moves": ["take 1"]})
    with pytest.raises(InkError, match="variation has been deleted"):
        page.play(stale, "place 0,2 0")
    assert lines_of(page.keep({"id": game["id"], "moves": ["take 1"], "cursor": 0})) == [["pass"] * 3]
    page.listing({"delete": game["id"]})
    with pytest.raises(InkError, match="game has been deleted"):
        page.play(game, "take 3")
    assert rows(page) == []


def test_a_deleted_variation_and_a_deleted_game_are_put_back_by_a_later_server(page, game):
    page.play(game, "take 1")
    whole = page.play(game, *LOSS)
    page.delete_line({"id": game["id"], "moves": LOSS})
    page.listing({"delete": game["id"]})
    later = Page()
    assert [row["id"] for row in later.listing()["deleted"]] == [game["id"]]
    later.listing({"put_back": game["id"]})
    assert later.put_back_line({"id": game["id"]}) == whole


def test_a_download_opens_as_the_same_game_here_and_elsewhere(page, game, tmp_path):
    page.play(game, "take 1")
    page.play(game, *LOSS)
    whole = page.play(game, "take 2")
    text = page.download({"id": game["id"], "moves": ["take 2"]})["text"]
    assert json.loads(text.splitlines()[0])["moves"] == ["take 2"]
    elsewhere = Page(tmp_path / "elsewhere")
    for server in (page, elsewhere, elsewhere):
        assert len(server.games(text)["games"]) == 1
        assert server.open(text.replace("\n", "\r\n").encode("utf-8-sig")) == whole
        assert rows(server) == [("Lost by 24 bottles", 2)]
    newer = page.play(whole, "place 0,2 0")
    assert page.open(text) == newer


def test_a_download_of_an_earlier_release_is_one_game_and_two_agents_on_one_deal_are_two(page):
    lines = [puzzle(moves=moves) for moves in (["pass"], ["take 1"])]
    for _ in range(2):
        assert lines_of(page.open("\n".join(map(json.dumps, lines)))) == [["pass"], ["take 1"]]
    assert len(rows(page)) == 1
    named = "\n".join(json.dumps(line | {"agents": [name]}) for line, name in zip(lines, "ab", strict=True))
    assert len(page.games(named)["games"]) == 2


def test_an_id_from_a_file_or_a_request_never_leads_out_of_the_folder(page, game, tmp_path):
    text = page.download({"id": game["id"]})["text"]
    Page(tmp_path / "other").open(text.replace(game["id"], "../../escaped"))
    assert [path.parent.name for path in tmp_path.rglob("*.jsonl")] == ["games", "games"]
    with pytest.raises(InkError, match="has been deleted"):
        page.download({"id": f"../games/{game['id']}"})


def test_a_finished_game_stays_finished_in_the_list_whatever_is_tried_in_it(page, game):
    midway = page.play(game, "pass", "pass")
    page.review(midway)
    assert page.play(back(midway, 1), "take 1")["main"] == ["pass", "pass"]
    page.play(midway, *LOSS[2:])
    page.play(game, "take 3")
    assert rows(page) == [("Lost by 24 bottles", 2)]


def test_wins_are_counted_by_level_and_any_help_before_the_end_makes_one_aided():
    box = Game.from_record(puzzle(palette_bottles=1, wild_bottles=0)).components.to_dict()
    page = Page(
        components=Game.from_record(
            puzzle() | {"components": box | {"palettes": ["PB"], "starting_tiles": ["P4 Po P. P."]}}
        ).components
    )

    def win(game):
        replay = Game.from_record(game["record"] | {"moves": []})
        while not replay.over:
            replay.play(next((move for move in replay.legal_moves() if move != "done"), "done"))
        assert replay.winners
        return page.play(back(game), *replay.record()["moves"])

    def tally():
        [row] = (row for row in page.listing()["tally"] if row["level"] == "maestro")
        return row["played"], row["won"], row["unaided"]

    first, hinted, undone, lost = (page.deal({"level": "maestro", "seed": str(seed)}) for seed in range(4))
    page.review(win(first))
    assert tally() == (1, 1, 1)
    page.hint(hinted)
    page.play(undone, "pass")
    page.play(lost, *LOSS)
    for game in (hinted, undone, lost, page.deal_again(first), page.deal({"level": "maestro", "seed": "0"})):
        win(game)
    page.open(puzzle(level="maestro", moves=LOSS))
    assert tally() == (6, 5, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:200],
        lambda text: text.replace('play": {"format": 1', 'play": {"format": 9'),
        lambda text: "",
    ],
)
def test_a_file_that_cannot_be_read_is_listed_and_is_never_written_over(page, game, data_folder, damage):
    [path] = data_folder.glob("games/*")
    path.write_text(text := damage(path.read_text()))
    assert page.listing()["games"][0]["cause"]
    assert page.take_up() == {"game": None}
    with pytest.raises(InkError):
        page.play(game, "pass")
    assert page.download({"id": game["id"]})["text"] == path.read_text() == text


def test_tiles_that_come_at_a_table_join_the_set_and_a_corrected_one_leaves_it(page):
    game = page.play(new_table(page), *(f"tile {tile}" for tile in FOREIGN[:2]))
    assert page.tiles()["set"]["tiles"] == FOREIGN[:2]
    page.play(back(game, 1), f"tile {FOREIGN[2]}")
    own = page.tiles()["set"]
    assert (own["tiles"], own["starting_tiles"]) == (FOREIGN[::2], ["Po Po Bo Bo"])

    second = new_table(page)
    offered = [ways[0] for ways in page.position(second)["question"]["tiles"]]
    assert (len(offered), set(FOREIGN[::2]) < set(offered)) == (95, True)
    page.play(second, f"tile {FOREIGN[0]}")
    assert page.tiles()["set"] == own


def test_each_change_of_the_set_is_undone_even_by_a_later_server(page):
    page.play(new_table(page), f"tile {FOREIGN[0]}")
    changes = [{"add": FOREIGN[1]}, {"remove": FOREIGN[0]}, {"clear": True}, {"add": FOREIGN[2]}]
    sets = [page.tiles()["set"], *(page.tiles(change | {"pile": "tiles"})["set"] for change in changes)]
    assert [len(each["tiles"]) for each in sets] == [1, 2, 1, 0, 1]
    later = Page()
    assert [later.tiles({"undo": True})["set"] for _ in changes] == sets[-2::-1]


def test_a_half_entered_set_up_waits_on_disk_until_its_game_begins(page):
    draft = page.draft() | {"level": "experto", "painting": [["0,0", FOREIGN[0], FOREIGN[0]]]}
    page.sketch({"draft": draft, "keep": True})
    assert Page().draft() == draft
    page.follow({"draft": draft})
    assert page.draft()["painting"] == []


def test_what_a_browser_held_moves_in_whole_and_only_once(page):
    keys = {
        "game-1": "ink-game",
        "game-1-notes": "ink-game",
        "game-2": "ink-game:17d41ad2-b082",
        "tiles-1": "ink-tiles",
    }
    texts = {name: (SAMPLES / f"browser-{name}.json").read_text() for name in keys}
    for _ in range(2):
        moved = {name: page.move_in(texts[name], key=key) for name, key in keys.items()}
    assert len(rows(page)) == 3
    for name in list(keys)[:3]:
        old, game = json.loads(texts[name]), page.take_up({"id": moved[name]["id"]})["game"]
        assert (game["record"], game["cursor"], game["seed"]) == (old["record"], old["cursor"], old["seed"])
        assert all(line in lines_of(game) for line in [*old.get("lines", []), old.get("original")] if line)
    tiles = json.loads(texts["tiles-1"])
    assert page.tiles()["set"] == tiles["set"]
    assert page.tiles({"undo": True})["set"] == tiles["previous"]


def test_the_tiles_of_a_table_that_moves_in_join_the_set(page):
    record = Game(1).record() | {"moves": [f"tile {tile}" for tile in FOREIGN]}
    page.move_in({"format": 2, "record": record, "table": True}, key="ink-game:17d41ad2-b082")
    assert page.tiles()["set"]["tiles"] == FOREIGN


def test_a_data_folder_of_format_1_opens(tmp_path):
    page = Page(shutil.copytree(SAMPLES / "play-folder-1", tmp_path / "copy"))
    listing = page.listing()
    assert (rows(page), len(listing["deleted"])) == ([("In progress", 1), ("Lost by 24 bottles", 1)], 1)
    table, dealt = (page.take_up({"id": row["id"]})["game"] for row in listing["games"])
    assert page.position(table)["view"]["wheel"][1]["cells"][0]["bottle"]
    assert lines_of(page.put_back_line(dealt)) == [LOSS, ["take 1"], ["take 2"]]
    assert page.tiles()["set"]["tiles"][:2] == ["Go Go Y5 B.", "R7 R7 R7 Po"]
    assert page.draft()["level"] == "experto"
