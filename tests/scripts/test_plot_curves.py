import json

import pytest

from ink_env import InkError
from scripts import plot_curves

ROWS = [{"seconds": 30, "train/loss": 2}, {"seconds": 60, "validation/maestro/win_rate": 0.2}]


def test_each_validated_level_gets_a_panel_and_labels_stay_text(tmp_path, monkeypatch):
    (tmp_path / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    out = tmp_path / "curves.svg"
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), "--out", str(out), "--labels", "_$<a>$"])
    plot_curves.main()
    assert ">Maestro<" in out.read_text() and "_$&lt;a&gt;$" in out.read_text()


def test_a_misspelt_metric_is_an_error():
    with pytest.raises(InkError, match="did you mean 'train/loss'"):
        plot_curves.choose_metrics([("run", ROWS)], ["train/los"])
