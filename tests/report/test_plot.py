import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ink_agents.report import figures
from ink_agents.report.curves import band_of
from tests.evaluation.conftest import in_a_scratch_folder, ink  # noqa: F401

ROWS = [{"seconds": 30, "train/loss": -2}, {"seconds": 60, "validation/maestro/win_rate": 0.2}]


@pytest.fixture(autouse=True)
def run(in_a_scratch_folder):  # noqa: F811
    Path("run").mkdir()
    Path("run/metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))


def test_each_validated_level_gets_a_panel_labels_stay_text_and_the_file_repeats(ink):  # noqa: F811
    for name in ("one.svg", "two.SVG"):
        ink(f"plot run run --out {name} --labels _$<a>$ _$<a>$")
    text = Path("one.svg").read_text()
    assert ">Maestro<" in text and "_$&lt;a&gt;$" in text and "in a band" in text
    assert text == Path("two.SVG").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --out a.svg --metric train/los", "did you mean 'train/loss'"),
        ("run --out a.svg --labels a b", "2 labels for 1 runs"),
        ("run --out a.gif", "must end in"),
        ("nowhere --out a.svg", "nowhere"),
    ],
)
def test_a_mistake_is_named(ink, line, message):  # noqa: F811
    assert message in ink(f"plot {line}", status=2).err


def test_a_band_goes_on_to_the_end_of_the_longest_run():
    def log(*points):
        return [{"seconds": seconds, "loss": loss} for seconds, loss in points]

    band = band_of([log((0, 0), (4, 4)), log((1, -1), (3, 5), (9, 8))], "seconds", "loss")
    assert [each.tolist() for each in band] == [[1, 3, 4, 9], [0, 4, 4.75, 6], [-1, 3, 4, 4], [1, 5, 5.5, 8]]
    apart = band_of([log((1, 2)), log((3, 4))], "seconds", "loss")
    assert [each.tolist() for each in apart] == [[3], [3], [2], [4]]


def test_a_figure_says_which_runs_it_could_not_draw(ink):  # noqa: F811
    Path("new").mkdir()
    Path("new/metrics.jsonl").write_text(json.dumps(ROWS[0]) + "\n")
    ink("plot run new new --labels a a b --out a.svg")
    text = " ".join(" ".join(ElementTree.parse("a.svg").getroot().itertext()).split())
    assert "The curve of a has only the 1 of its 2 runs" in text and "b has no such measurement" in text


def test_stacked_differences_share_their_zero_lines():
    def pair(low, high):
        ends = {"difference": (low + high) / 2, "interval": [low, high]}
        names = {"first": "a", "second": "b", "covers_seeds": True}
        return names | ends | {f"bottles_{key}": value for key, value in ends.items()}

    axes = figures.differences([("Novel", [pair(0.5, 0.7)]), ("Maestro", [pair(-0.02, 0.01)])]).axes
    assert [each.get_xlim() for each in axes[:2]] == [each.get_xlim() for each in axes[2:]]
