"""The server, without a browser."""

import json
import random
import re
import socket
import subprocess
import sys
import types

import httpx
import pytest
from starlette.testclient import TestClient

from ink_agents.cli.main import main
from ink_agents.web.app import MAX_REQUEST_BYTES, create_app
from ink_agents.web.library.uploads import list_games
from ink_agents.web.lines import Line, describe_lines
from ink_agents.web.position import describe_position
from ink_agents.web.server import listen
from ink_env import Game, load_components
from ink_env.core.bonuses import EFFECTS
from tests import processes
from tests.helpers import SAMPLES, play, play_randomly, prepared_game
from tests.web.client import HOME, client_of


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return client_of(create_app(folder=tmp_path_factory.mktemp("data")))


def client_with(monkeypatch, choose):
    """A server that was given the agent `mine:agent`."""
    agent = types.SimpleNamespace(choose=choose)
    monkeypatch.setitem(sys.modules, "mine", types.ModuleType("mine"))
    sys.modules["mine"].agent = agent
    return client_of(create_app(agents=["mine:agent"]))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test:8642"},
        {"Host": "localhost@example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/setup", json={}, headers=headers).status_code == 403


def test_the_page_may_be_reached_through_a_forwarded_port_and_may_load_only_its_own_files(client):
    response = client.get("/", headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})
    assert response.status_code == 200
    assert response.headers["Content-Security-Policy"].startswith("default-src 'self'")


def test_without_the_secret_every_route_is_refused_and_nothing_is_written(data_folder):
    app, other = create_app(), create_app()
    routes = [route.path for route in app.routes if route.path.startswith("/api/")]
    assert {"/api/hint", "/api/listing", "/api/keep"} < set(routes)
    secret, stranger = app.state.access.secret, TestClient(app, base_url=HOME)
    for given in ("", "Bearer ", f"Bearer {secret[:-1]}", f"Bearer {other.state.access.secret}", b"\xff"):
        for route in routes:
            assert (
                stranger.post(route, json={"level": "novel"}, headers={"Authorization": given}).status_code
                == 403
            )
    assert {stranger.get(route).status_code for route in routes} <= {404, 405}
    assert secret not in stranger.get("/").text
    assert not list(data_folder.glob("*/*.json*"))


def test_the_address_that_is_given_to_the_browser_leads_to_the_link_once():
    app = create_app()
    stranger, ticket = TestClient(app, base_url=HOME, follow_redirects=False), app.state.access.ticket
    assert stranger.get(f"/{ticket}").headers["location"] == app.state.access.link
    assert stranger.get(f"/{ticket}").status_code == 404


def test_the_server_listens_on_loopback_alone_and_moves_on_from_a_busy_port():
    with listen([0]) as first, listen([first.getsockname()[1], 0]) as second:
        assert first.getsockname()[0] == second.getsockname()[0] == "127.0.0.1"


def test_a_busy_or_impossible_port_and_an_unknown_agent_are_bad_input(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["play", "--port", str(busy.getsockname()[1])]) == 2
    assert "cannot listen on port" in capsys.readouterr().err
    assert main(["play", "--port", "70000"]) == 2
    assert main(["play", "--port", "0", "--agent", "nobody"]) == 2
    assert "unknown agent 'nobody'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "path", ["deal", "position", "hint", "agent", "open", "review", "follow", "mend", "keep"]
)
@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{}", b"\xff\xfe{", b"[" * 100_000, b'{"record": {"format": "\\ud800"}, "agent": []}'],
    ids=range(6),
)
def test_a_malformed_request_is_refused_with_a_reason(client, path, body):
    response = client.post(f"/api/{path}", content=body)
    assert response.status_code in (400, 409)
    assert response.json()["error"]


def test_a_large_request_is_refused_even_if_it_does_not_state_its_size(client):
    assert client.post("/api/position", content=iter([b" " * MAX_REQUEST_BYTES, b"{}"])).status_code == 413


@pytest.mark.parametrize("seed", ["-1", "1.5", "٣", str(2**63), "9" * 5000, 7, None], ids=range(7))
def test_a_seed_is_a_whole_number_in_range_written_as_text(client, seed):
    response = client.post("/api/deal", json={"level": "novel", "seed": seed})
    assert (response.status_code, "seed" in response.json()["error"]) == (400, True)


def test_games_are_dealt_from_the_components_given():
    components = load_components().to_dict() | {"tiles": ["B5 Bo G. Y."] * 9}
    box = Game.from_record(Game(0).record() | {"components": components}).components
    answer = client_of(create_app(box)).post("/api/deal", json={"level": "master"}).json()
    assert answer["record"] == Game(int(answer["seed"]), "maestro", components=box).record()


def test_a_file_is_opened_at_any_game_and_keeps_only_a_true_seed(client):
    records = [Game(5).record() | {"seed": 5}, Game(6).record() | {"seed": 5}]
    contents = "\r\n\r\n".join(map(json.dumps, records)).encode("utf-16")
    first, second, third = (
        client.post(f"/api/open?game={game}", content=contents).json() for game in range(3)
    )
    assert (first["record"], first["seed"]) == (Game(5).record(), "5")
    assert (second["record"], second["seed"]) == (Game(6).record(), None)
    assert third == {"error": "the file has no game 2; its games are numbered 0 to 1"}


def test_a_list_of_games_gives_true_results_and_goes_as_far_as_the_file_is_whole(client):
    lost = play(Game(1, "maestro"), *["pass"] * 10).record() | {"seed": 2**63 - 1, "winners": [0]}
    records = [lost | {"agents": ["ppo"]}, Game(2).record() | {"agents": 7}, lost | {"moves": ["done"]}]
    contents = "".join(json.dumps(record) + "\n" for record in records) + '{"format": 1, "pl'
    answer = client.post("/api/games", content=contents).json()
    assert [list(row.values()) for row in answer["games"]] == [
        [0, str(2**63 - 1), ["ppo"], "Lost by 24 bottles", True],
        [1, None, [], "Unfinished, turn 1", False],
        [2, str(2**63 - 1), [], "Cannot be replayed", False],
    ]
    assert answer["problem"].startswith("the file, line 4: the record is cut off")


def test_a_long_file_is_listed_in_parts():
    contents = "".join(json.dumps(Game(seed).record()) + "\n" for seed in range(4)).encode()
    parts = [list_games(contents, start, 2) for start in (0, 2)]
    assert [[row["number"] for row in part["games"]] for part in parts] == [[0, 1], [2, 3]]
    assert [part["more"] for part in parts] == [True, False]


@pytest.mark.parametrize("name", ["mine:agent", ".", "champion@999999999", None])
def test_a_request_cannot_name_an_agent_that_was_not_offered(client, monkeypatch, name):
    client_with(monkeypatch, lambda game: "pass")
    response = client.post("/api/agent", json={"agent": name, "record": Game(1).record()})
    assert response.json()["error"].startswith("unknown agent")


def test_an_agent_from_the_command_line_plays_without_seeing_the_hidden_order(monkeypatch):
    bags, record = [], Game(1).record()
    client = client_with(monkeypatch, lambda game: bags.append(game.record()["deal"]["bag"]) or "take 2")
    assert client.post("/api/agent", json={"agent": "mine:agent", "record": record}).json() == {
        "move": "take 2"
    }
    assert bags[0] != record["deal"]["bag"]


@pytest.mark.parametrize("choose", [lambda game: "done", lambda game: 1 / 0])
def test_an_agent_that_fails_is_named(monkeypatch, choose):
    question = {"agent": "mine:agent", "record": Game(1).record()}
    response = client_with(monkeypatch, choose).post("/api/agent", json=question)
    assert (response.status_code, "mine:agent" in response.json()["error"]) == (400, True)


def test_hints_and_positions_do_not_depend_on_the_hidden_order():
    game = play_randomly(Game(3), moves=6)
    answers = []
    for variant in (game, game.redrawn(1)):
        client = client_of(create_app())
        question = {"record": variant.record()}
        answers.append([client.post(f"/api/{path}", json=question).json() for path in ("hint", "position")])
    assert answers[0][0]["lines"]
    assert answers[0] == answers[1]


@pytest.mark.parametrize("effect", EFFECTS)
@pytest.mark.slow
def test_every_legal_move_has_its_own_clicks(effect):
    bag = ["P4 Po P. Po", "B4 Bo Go B."] * 20
    game = prepared_game(bag, players=2, start="P4 Po Po P.", bonus=effect)
    for move in ("take 2", "place 0,2 0", "complete 0,0 wild"):
        game.play(move)
    chance = random.Random(effect)
    for _ in range(12):
        position = describe_position(game)
        choices, sites = position["choices"], (position["placing"] or {"sites": {}})["sites"]
        placements = [placement for site in sites.values() for placement in site.values()]
        assert [choice["move"] for choice in choices + placements] == game.legal_moves()
        clicks = {(frozenset(choice["targets"]), choice["button"], choice["bottles"]) for choice in choices}
        buttons = [(each["tag"], each["button"], each["bottles"]) for each in choices if each["shortcut"]]
        assert (len(clicks), len(set(buttons))) == (len(choices), len(buttons))
        game.play(chance.choice(game.legal_moves()))


@pytest.mark.parametrize("players", [1, 3])
@pytest.mark.slow
def test_a_line_shows_nothing_of_what_its_last_move_reveals(players):
    moves = play_randomly(Game(4, players=players), moves=50).record()["moves"]
    game = Game(4, players=players)
    for index, move in enumerate(moves):
        line = [Line(moves[index:], 0.5)]
        assert describe_lines(game, line) == describe_lines(game.redrawn(index), line)
        game.play(move)


def test_lines_that_begin_alike_are_told_apart_in_words_that_can_be_followed_by_hand():
    game = play(prepared_game(["B5 Bo G. Y."] * 9, start="P4 Po R. Yo", x_tokens="R" * 15), "take 1")
    lines = describe_lines(game, [Line(["place 1,2 0"], 1.0, 2.5), Line(["place 1,2 1"], 1.0, 1.75)])
    assert [line["title"] for line in lines] == [
        f"Hold the tile with {way}. Its top left cell goes right of the yellow spot in row 2, column 2"
        for way in (
            "blue 5 and blue spot above green cell and yellow cell",
            "green cell and blue 5 above yellow cell and blue spot",
        )
    ]
    assert [line["later"] for line in lines] == [0, 0.8]


@pytest.mark.slow
def test_no_two_moves_of_a_position_that_differ_have_the_same_words_by_hand():
    game, chance = Game(5), random.Random(5)
    for _ in range(12):
        results = {}
        for move in chance.sample(game.legal_moves(), min(len(game.legal_moves()), 40)):
            [line] = describe_lines(game, [Line([move], None)])
            after = play(game.copy(), move).position()
            assert results.setdefault(line["steps"][0]["by_hand"], after) == after
        game.play(move)


def test_what_can_still_come_is_the_bag_and_the_tokens_without_their_order(client):
    game = play_randomly(Game(3), moves=12)
    one, other = (
        client.post("/api/unseen", json={"record": each.record()}).json() for each in (game, game.redrawn(1))
    )
    assert one == other
    assert sorted(one["bag"]) == sorted(game.position()["bag"])
    assert "".join(one["x_tokens"]) == game.position()["x_unseen"]


@pytest.mark.slow
def test_the_command_answers_while_it_compiles_and_stops_cleanly(tmp_path, monkeypatch):
    monkeypatch.setenv("INK_CACHE_DIR", str(tmp_path))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with processes.in_a_terminal([*processes.INK, "play", "--port", "0"], **pipes) as server:
        address, secret = re.search(r"(http://\S+)\?token=(\S+)", server.stdout.readline()).groups()
        options = {"headers": {"Authorization": f"Bearer {secret}"}, "timeout": processes.SECONDS}
        answer = httpx.post(f"{address}api/pending", json={}, trust_env=False, **options)
        assert "hints" in answer.json()["pending"]
        processes.press_ctrl_c(server)
        said = server.communicate(timeout=processes.SECONDS)[1].splitlines()
        # Whether the compiler has announced itself by now is a race.
        complaints = [line for line in said if not line.startswith("ink-env: compiling kernels")]
        assert (complaints, server.returncode) == ([], 0)


@pytest.mark.slow
def test_once_the_rules_are_ready_playing_never_waits_for_the_compiler():
    """The compiler's lock is held for as long as the search takes to compile."""
    code = """
import json, time
from ink_agents.web.api import Api
from ink_env import Game
from ink_env.kernels import watch_compiler
from tests.helpers import play_randomly
from tests.web.client import Page

Api._rehearse_hints = Api._rehearse_review = lambda api: None
api = Page(warm_up=True)
while api.pending({})["pending"]:
    time.sleep(0.05)
with watch_compiler(lambda: print("compiling"), lambda: None):
    api.deal({"level": "novel"})
    for players in (1, 3):
        record = play_randomly(Game(1, players=players)).record()
        for answer in (api.games, api.open):
            answer(record)
        for count in (0, 1, 2, None):
            api.position({"record": record | {"moves": record["moves"][:count]}})
"""
    done = processes.python(code, cwd=SAMPLES.parents[1])
    assert (done.stdout, done.stderr) == ("", "")
