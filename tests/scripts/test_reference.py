"""The generated reference describes all that is public, and the site refuses a broken link."""

import re
import shutil

import pytest
from sphinx.cmd.build import build_main

from ink_agents.cli.main import COMMANDS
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


def test_every_public_name_has_a_docstring():
    """A constant cannot have one, so its module's docstring explains it. That will do for a kernel too."""
    bare = [
        path
        for path, entry, around in described()
        if entry.kind != "attribute"
        and not entry.text
        and not ((entry.kind == "data" or ".kernels." in path) and f"`{entry.name}`" in around)
    ]
    assert bare == []


def test_every_array_that_is_returned_or_held_has_its_shape():
    shapeless = []
    for path, entry, around in described():
        is_field = entry.kind in ("attribute", "property")
        given = entry.signature if is_field else entry.signature.partition(" -> ")[2]
        text = entry.text + (around if entry.kind == "attribute" else "")
        if re.search(r"\b(NDArray|Tensor)\b", given) and not re.search(r"[Ss]hape|^As in", text):
            shapeless.append(path)
    assert shapeless == []


@pytest.mark.parametrize("model", [Config, StudyFile])
def test_every_key_of_a_file_has_a_description(model):
    tables = reference.tables_of(model)
    assert [(name, key) for name in tables for key in tables[name] if not tables[name][key].description] == []


def test_the_pages_have_every_command_and_algorithm_and_inherited_method():
    text = "\n".join(part for page in reference.PAGES.values() for part in page())
    wanted = [
        *(f"usage: ink {name} " for name in (*COMMANDS, "components generate")),
        *(f"### `[{name}]`" for name in (*ALGORITHMS, "curriculum", "validation")),
        "{py:method} set_level(level: LevelChoice",
        "as the step left it, before any reset",  # the comment on a field
    ]
    assert [each for each in wanted if each not in text] == []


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
