import pytest
from PIL import Image

from ink_agents.cli.main import main
from ink_env import load_components
from tests.helpers import SAMPLES


@pytest.fixture
def box(tmp_path):
    assert main(["components", "export", "--out", str(tmp_path / "box.toml")]) == 0
    return tmp_path / "box.toml"


def test_export_writes_the_standard_set_to_a_file_or_to_standard_output(box, capsys):
    assert load_components(box) == load_components()
    assert main(["components", "export"]) == 0
    assert capsys.readouterr().out == box.read_text()


def test_export_replaces_an_edited_file_only_when_forced(box, capsys):
    export = ["components", "export", "--out", str(box)]
    assert main(export) == 0
    box.write_text("an evening's typing")
    assert (main(export), box.read_text()) == (2, "an evening's typing")
    assert "--force" in capsys.readouterr().err
    assert main([*export, "--force"]) == 0
    assert load_components(box).is_standard


def test_check_summarises_a_sound_file(capsys):
    assert main(["components", "check", str(SAMPLES / "components-1.toml")]) == 0
    summary = " ".join(capsys.readouterr().out.split())
    for fact in ["not the standard set", "players 1 to 3", "tiles 20, of which 3", "tiles Po P. Yo Ro"]:
        assert fact in summary


def test_check_lists_every_mistake_and_fails(box, capsys):
    box.write_text(box.read_text().replace("P3 P. Bo Go", "P3 P. Bo").replace("move_tile", "move_tiles"))
    assert main(["components", "check", str(box)]) == 2
    error = capsys.readouterr().err
    assert "2 mistakes" in error
    assert "tiles[0]: tile 'P3 P. Bo'" in error
    assert "blue_cards.4: unknown effect 'move_tiles'" in error


def test_sheet_writes_a_picture_but_never_over_its_input(box, tmp_path):
    assert main(["components", "sheet", str(box), "--out", str(tmp_path / "box.png")]) == 0
    with Image.open(tmp_path / "box.png") as picture:
        assert picture.format == "PNG"
    assert main(["components", "sheet", str(box), "--out", str(box)]) == 2
    assert load_components(box).is_standard
