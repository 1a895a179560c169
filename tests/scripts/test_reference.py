"""The generated reference describes all that is public, and the site refuses a broken link."""

import re
import shutil

import pytest
from sphinx.cmd.build import build_main

from ink_agents.cli.main import COMMANDS, parser_of
from ink_agents.evaluation.studies.file import StudyFile
from ink_agents.registry import ALGORITHMS
from ink_agents.training.config.schema import Config
from scripts import check_docs, reference


def described():
    """Each entry with its path, and the text of the class or the module that it is in."""
    for module, entries in reference.entries().items():
        for entry in entries:
            yield f"{module.__name__}.{entry.name}", entry, module.__doc__
            for member in entry.members:
                yield f"{module.__name__}.{entry.name}.{member.name}", member, entry.text


def names(text, name):
    return bool(re.search(rf"`\*{{0,2}}{name}([=\[][^`]*)?`", text))


def is_sentence(text):
    """It begins and ends as a sentence does, and is more than a label."""
    return bool(re.fullmatch(r"[A-Z`]\S*( \S+){3,}\.", " ".join((text or "").split())))


def test_every_public_name_is_explained():
    """A constant has no docstring, so the text around it explains it. That will do for an attribute too."""
    bare = [
        path
        for path, entry, around in described()
        if not entry.text
        and not (
            (entry.kind in ("constant", "attribute") or ".kernels." in path) and names(around, entry.name)
        )
    ]
    assert bare == []


def test_every_parameter_is_explained():
    """The kernels share their parameters, so their module explains them."""
    unexplained = [
        f"{path}({name})"
        for path, entry, around in described()
        for name in (re.match(r"\**(\w*)", each)[1] for each in entry.parameters)
        if name and not names(entry.text + around * (".kernels." in path or ".features." in path), name)
    ]
    assert unexplained == []


def test_every_array_that_is_returned_or_held_has_its_shape():
    shapeless = []
    for path, entry, around in described():
        text = entry.text + (around if entry.kind == "attribute" else "")
        if re.search(r"\b(NDArray|Tensor)\b", entry.gives) and not re.search(r"[Ss]hape|\([A-Z],", text):
            shapeless.append(path)
    assert shapeless == []


def test_every_key_of_a_config_and_a_document_has_a_whole_sentence():
    tables = reference.tables_of(Config) | reference.tables_of(StudyFile, "study")
    tables |= {model.__name__: keys for model, keys in reference.parts_of_documents().items()}
    bare = [
        f"{name}.{key}"
        for name in tables
        for key, each in tables[name].items()
        if not is_sentence(each.description)
    ]
    assert bare == []


def test_every_argument_of_a_command_has_help():
    bare = [(name, each.dest) for name in COMMANDS for each in parser_of(name)._actions if not each.help]
    assert bare == [("components", "==SUPPRESS==")]  # This is its list of actions, which have their own.


def test_the_pages_are_written_whole_and_a_stale_one_is_found(tmp_path, capsys):
    assert reference.main([], tmp_path) == reference.main(["--check"], tmp_path) == 0
    text = "\n".join(page.read_text(encoding="utf-8") for page in tmp_path.iterdir())
    wanted = [
        *(f"## ink {name}\n" for name in (*COMMANDS, "components generate")),
        *(f"### `[{name}]`" for name in (*ALGORITHMS, "curriculum", "validation")),
        "#### SoloEnv.set_level",  # It is inherited from a class that is not public.
        "class GridEncoding(window: int = 16)",  # The source gives this default by name.
        "| `after` | `Batch` | The games",  # This is the comment on a field.
    ]
    assert [each for each in wanted if each not in text] == []
    (tmp_path / "configs.md").write_text("# Configs\n")
    assert reference.main(["--check"], tmp_path) == 1
    assert "configs.md is stale" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("link", "sound"),
    [("page.md#a-part", True), ("page.md#no-part", False), ("lost.md", False), ("../lost.py", False)],
)
def test_the_site_builds_only_if_its_links_lead_somewhere(tmp_path, link, sound):
    shutil.copy(check_docs.ROOT / "docs/conf.py", tmp_path)
    shutil.copytree(check_docs.ROOT / "docs/style", tmp_path / "style")
    (tmp_path / "index.md").write_text(f"# Manual\n\n[This]({link})\n\n## Start\n\n- [Page](page.md)\n")
    (tmp_path / "page.md").write_text("# Page\n\n## A part\n")
    status = build_main(["-q", "--fail-on-warning", "-b", "dummy", str(tmp_path), str(tmp_path / "out")])
    assert (status == 0) is sound
