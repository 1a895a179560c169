import base64
import copy
import json
import re
from html.parser import HTMLParser
from itertools import pairwise

import pytest

from ink_agents.cli.main import main
from ink_agents.evaluation.win_rates import Benchmark
from ink_agents.report import write_report
from ink_agents.report.curves import band_of
from ink_agents.report.exports import to_csv, to_latex
from ink_env import Game
from tests.helpers import commands_in


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@pytest.fixture(scope="module")
def measured():
    groups = {"both": ["heuristic", "random"]}
    benchmark = Benchmark(["heuristic", "random"], ["novel", "maestro"], range(12), None, groups)
    benchmark.run(None, 1, None, 0, progress=False)
    return benchmark.document()


@pytest.fixture
def document(measured):
    return copy.deepcopy(measured)


@pytest.fixture
def page_of(tmp_path):
    def page_of(document):
        write_report(document, tmp_path / "report.html")
        return Page(tmp_path / "report.html")

    return page_of


def test_the_page_shows_the_figures_and_how_to_reproduce_them(document, page_of):
    texts = page_of(document).texts
    for result in document["results"]:
        for row in (result, *result["by_card"], *result["by_palette"], *document["groups"]):
            low, high = row["interval"]
            assert (f"{row['win_rate']:.1%}", f"{100 * low:.1f} to {100 * high:.1f}") in pairwise(texts)
        assert f"{result['mean_bottles_left']:.2f}" in texts
        assert all(loss["command"] in texts for loss in result["worst_losses"])
    assert f"{100 * document['paired'][0]['difference']:+.1f}" in texts
    assert {document["command"], *document["versions"].values()} <= set(texts)
    assert document["components"]["fingerprint"] in "".join(texts)
    assert "This benchmark is incomplete" not in texts


def test_the_page_needs_nothing_else_and_carries_its_figures_as_files(document, page_of):
    page = page_of(document)
    assert not page.all("script")
    links = [attributes[key] for _, attributes in page.tags for key in ("href", "src") if key in attributes]
    assert all(link.startswith("data:") for link in links)
    assert not re.search(r"url\(|@import", "".join(page.texts))
    files = {link["download"]: base64.b64decode(link["href"].split(",")[1]) for link in page.all("a")}
    assert json.loads(files["results.json"])["paired"] == document["paired"]
    assert files["results.csv"].decode() == to_csv(document)
    assert files["results.tex"].decode() == to_latex(document)
    assert files["win_rates.pdf"].startswith(b"%PDF") and b"on 12 deals" in files["win_rates.svg"]


def test_names_stay_text(document, page_of):
    name = '</title></style><script>x</script>"&amp;'
    document["failures"] = [{"agent": "random", "message": "random"}]
    document["components"]["name"] = "random"
    plain = page_of(document)
    page = page_of(json.loads(json.dumps(document).replace('"random"', json.dumps(name))))
    assert name in page.texts
    assert [tag for tag, _ in page.tags] == [tag for tag, _ in plain.tags]


def test_a_benchmark_that_was_cut_short_says_so(document, page_of):
    document["results"] = [document["results"][0] | {"complete": False}]
    failures = [{"agent": "random", "message": "seed 3\nboard"}]
    texts = page_of(document | {"complete": False, "paired": [], "groups": [], "failures": failures}).texts
    assert {"This benchmark is incomplete", "seed 3\nboard", "only 12 games"} <= set(texts)
    assert "It finished no game." in texts and not any(text.startswith("No losses") for text in texts)


def test_a_learning_curve_rises_with_the_win_rate_and_passes_over_other_rows(document, page_of):
    key = "validation/novel/win_rate"
    rows = [{"steps": 10, key: 0.0}, {"steps": 20}, {"steps": "x", key: 1}, {"steps": 25, key: float("nan")}]
    document["agents"][0]["learning_curve"] = [*rows, {"steps": 30, key: 0.5}]
    document["agents"][1]["learning_curve"] = []
    page = page_of(document)
    assert band_of([document["agents"][0]["learning_curve"]], "steps", key).mean.tolist() == [0, 0.5]
    [wide, _] = [image for image in page.all("img") if image["alt"].startswith("Validation results")]
    assert b"steps of training" in base64.b64decode(wide["src"].split(",")[1])
    assert "This run has logged no validation yet." in page.texts


def test_the_command_beside_a_loss_replays_that_loss(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["eval", "random", "--level", "maestro", "--games", "9", "--report", "page.html"]) == 0
    texts = Page(tmp_path / "page.html").texts
    row = next(index for index, text in enumerate(texts) if text.startswith("ink rollout"))
    for words in commands_in(texts[row]):
        assert main(words[1:]) == 0
    [path] = tmp_path.glob("*.jsonl")
    [left] = Game.from_record(json.loads(path.read_text())).bottles_left
    assert texts[row - 1].endswith(f": {left} bottles left")
