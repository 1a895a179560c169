"""Benchmarks of language models, and data to train them on."""

import asyncio
import json
import shutil
import threading
import time
from pathlib import Path

import pytest

import ink_agents
from ink_env import Game, InkError
from ink_env.text import RULES, moves_in, prompt_of
from tests.helpers import SAMPLES
from tests.report.test_report import Page
from tests.text.server import Server, completion, first_move

KEY = "sk-not-a-real-key-123"
FEW = {"games": 3, "env_options": {"turns": 2}}
EVAL = "eval llm:small --games 3 --env-option turns=2 --json"


@pytest.fixture
def server(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def result_of(agent, **options):
    return ink_agents.evaluate(agent, **FEW | options)["results"][0]


def test_a_model_and_every_form_of_function_play_the_same_games(server):
    async def later(text):
        await asyncio.sleep(0)
        return first_move(text)

    expected = result_of(first_move)
    assert expected["replies"]["calls"] == sum(expected["per_game"]["steps"]) > 0
    for agent, options in [
        (later, {"concurrency": 3}),
        (ink_agents.from_text(lambda text: ink_agents.Reply(first_move(text), 5)), {}),
        (lambda text: first_move(text), {"env": "InkText-v0"}),
        ("llm:org/small:8b,temperature=0", {}),
    ]:
        result = result_of(agent, **options)
        assert result["per_game"] == expected["per_game"]
    assert result["replies"]["prompt_tokens"] == 100 * len(server.requests)
    request = server.requests[0]
    assert (request["model"], request["temperature"]) == ("org/small:8b", 0)
    assert request["messages"][0] == {"role": "system", "content": RULES}


def test_a_reply_with_several_moves_is_one_call():
    def both(prompt):
        prompt = prompt.removeprefix(RULES)
        site = prompt.partition("top-left cell: ")[2].partition(" ")[0]
        return first_move(prompt) + f"; place {site} 0" * ("moves: take" in prompt)

    once, twice = result_of(both), result_of(first_move)
    assert once["per_game"] == twice["per_game"] and once["replies"]["calls"] == twice["replies"]["calls"] - 6


def test_games_run_side_by_side_up_to_the_concurrency(server):
    together, active, most = threading.Barrier(2, timeout=60), set(), []

    def behave(number, prompt):
        active.add(number)
        most.append(len(active))
        if number <= 2:
            together.wait()
        active.remove(number)
        return first_move(prompt)

    server.behave = behave
    result_of("llm:small", concurrency=2)
    assert max(most) == 2


@pytest.mark.slow
def test_a_slow_refusing_or_broken_service_costs_the_model_nothing(server):
    def behave(number, prompt):
        time.sleep(3 * (number == 8))
        return {2: 429, 3: 503, 5: None}.get(number, first_move(prompt))

    server.behave = behave
    result = result_of("llm:small,timeout=2")
    assert result["per_game"] == result_of(first_move)["per_game"] and not result["replies"]["refused_share"]


def test_bad_replies_get_the_cause_and_are_counted_and_three_lose_the_game(server):
    bad = {1: "a poem", 2: "take 9", 4: completion("take 1", "length"), 5: completion(None), 6: "take 1"}
    server.behave = lambda number, prompt: bad.get(number) or first_move(prompt)
    result = result_of("llm:small", games=2, concurrency=1)
    counts = [result["replies"][key] for key in ("unreadable", "illegal", "cut_off", "forfeits")]
    assert counts == [2, 2, 1, 1] and result["replies"]["refused_share"] == 5 / len(server.requests)
    assert "from 1 to 6" in server.requests[2]["messages"][1]["content"]
    assert result["per_game"]["steps"][0] == 1 and result["complete"]


@pytest.mark.parametrize("failure", [500, 401, b"<html>", {"choices": []}], ids=str)
def test_a_service_that_stays_down_stops_the_benchmark_and_nothing_is_paid_for_twice(server, ink, failure):
    server.behave = lambda number, prompt: failure if number > 7 else first_move(prompt)
    line = f"{EVAL} --transcripts said --concurrency 2 --resume"
    stopped = ink(line, status=2)
    assert "does not count as a loss" in stopped.err and "--resume" in stopped.err
    server.behave = lambda number, prompt: first_move(prompt)
    [result] = ink(line).json["results"]
    assert server.answered == result["replies"]["calls"] == result_of(first_move)["replies"]["calls"]
    assert (
        ink(line).json["results"][0]["replies"] == result["replies"]
        and server.answered == result["replies"]["calls"]
    )
    assert KEY not in stopped.out + stopped.err + "".join(file.read_text() for file in Path("said").iterdir())
    assert (
        "--resume" in ink(line.removesuffix("--resume")).err
        and server.answered == 2 * result["replies"]["calls"]
    )


def test_no_request_leaves_unless_the_server_is_named(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InkError, match="OPENAI_BASE_URL"):
        ink_agents.load("llm:small")
    with pytest.raises(InkError, match="results show that name"):
        ink_agents.load("llm:small,api_key=x")


def test_by_default_a_model_plays_a_few_games_and_says_first_how_many_calls_those_take(capsys):
    def silent(prompt):
        said.append(capsys.readouterr().err)
        return ""

    said = []
    document = ink_agents.evaluate([silent, "heuristic"])
    assert "20 games, in about 840 calls" in said[0]
    assert [(row["level"], row["games"]) for row in document["results"]] == [("principiante", 20)] * 2
    with pytest.raises(InkError, match="no agent here reads prompts"):
        ink_agents.evaluate("random", concurrency=2)


def test_a_model_plays_wherever_an_agent_does(server, ink):
    server.behave = lambda number, prompt: "a poem"
    assert [row["wins"] for row in ink("arena llm:small random --games 2 --json").json["results"]] == [0, 2]
    server.behave = lambda number, prompt: first_move(prompt)
    ink("rollout llm:small --games 1 --env-option turns=2 --out games.jsonl")
    assert ink_agents.load("llm:small").choose(Game(1)) == "take 1"
    assert result_of("llm:small", env="InkDraft-v0")["complete"]


@pytest.mark.slow
def test_its_games_are_records_and_the_report_quotes_its_worst_mistakes_as_text(server, ink):
    server.behave = lambda number, prompt: "a poem" if 30 < number < 34 else first_move(prompt)
    options = "--games 2 --level maestro --concurrency 1 --judge champion@100 --luck-adjusted"
    ran = ink(f"eval llm:small greedy {options} --transcripts said --report page.html")
    assert "Refused" in ran.out and "Mistakes" in ran.out
    page = Page(Path("page.html"))
    assert any(text.startswith("I like <b>this</b>") for text in page.texts)
    assert "Sumi wins" in ink("replay said/llm-small.jsonl --game 0").out
    assert ink("analyse said/llm-small.jsonl --effort 100 --json").json["agents"][0]["unfinished"] == 1
    record = json.loads(Path("said/llm-small.jsonl").read_text().splitlines()[0])
    assert [move for each in record["transcript"] for move in moves_in(each["reply"])] == record["moves"]


def test_a_report_analyses_nothing_if_no_mistakes_are_wanted(server, ink):
    ran = ink("eval llm:small --games 1 --env-option turns=1 --mistakes 0 --report page.html")
    assert "Mistakes" not in ran.out and Path("page.html").is_file()


def test_the_sample_of_a_store_with_replies_is_reused(server, ink):
    shutil.copy(SAMPLES / "eval-store-2-replies.jsonl", "store")
    [result] = ink(
        "eval llm:small --games 1 --seed 0 --env-option turns=1 --json --store store --resume"
    ).json["results"]
    assert result["replies"]["calls"] == 2 and not server.requests


def test_a_teachers_games_become_chats(ink):
    ink("rollout heuristic --games 2 --level maestro --out games.jsonl")
    ink("dataset games.jsonl --env InkText-v0 --out chats.jsonl")
    chats = [json.loads(line) for line in Path("chats.jsonl").read_text().splitlines()]
    moves = [
        move for line in Path("games.jsonl").read_text().splitlines() for move in json.loads(line)["moves"]
    ]
    for chat, move in zip(chats, moves, strict=True):
        prompt = prompt_of(Game.from_position(json.loads(chat["position"])))
        assert [[*turn.values()] for turn in chat["messages"]] == [
            ["system", RULES],
            ["user", prompt],
            ["assistant", f"move: {move}"],
        ]


@pytest.mark.slow
def test_the_judge_scores_a_reply():
    game = Game(7, level="maestro")
    best = "; ".join(ink_agents.load("champion@200").advise(game)[0].moves)
    scores = [ink_agents.score_reply(game, reply, effort=200) for reply in (best, "I pass.", "take 9")]
    assert scores[0] == pytest.approx(0, abs=0.01) and -1 <= scores[1] < -0.05 and scores[2] == -2
    assert ink_agents.score_reply(json.dumps(game.redrawn(1).position()), "pass", effort=200) == scores[1]
