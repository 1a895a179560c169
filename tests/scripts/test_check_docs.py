import pytest

from scripts import check_docs

PAGE = """
```toml
# sizes.toml
size = 3
```
```python
import tomllib
size = tomllib.load(open("sizes.toml", "rb"))["size"]
```
1. In a list:
   ```sh
   python -c "import shutil, sys; shutil.copy(*sys.argv[1:])" sizes.toml \\
      copy.toml   # a remark
   ```
```python
assert f"size = {size}" in open("copy.toml").read()
```
"""


@pytest.mark.parametrize(
    ("ending", "sound"), [("", True), ("```sh\nfalse\n```", False), ("```python\nsize.real()\n```", False)]
)
def test_a_page_passes_only_if_all_its_blocks_run(tmp_path, ending, sound):
    (tmp_path / "page.md").write_text(PAGE + ending)
    assert check_docs.passes(tmp_path / "page.md") is sound


@pytest.mark.parametrize("one_process", [False, True])
@pytest.mark.parametrize("command", ["ink --no-such-flag", "python missing.py"])
def test_a_command_that_fails_fails_its_page(tmp_path, command, one_process):
    (tmp_path / "page.md").write_text(f"```sh\nink --help\n{command}\n```")
    assert not check_docs.passes(tmp_path / "page.md", one_process=one_process)


@pytest.mark.parametrize(
    ("command", "tiny"),
    [
        (
            "ink train ppo --out a --minutes 10",
            "ink train --set validation.games=4 ppo --out a --minutes 0.02",
        ),
        ("ink eval champion champion@1", "ink eval --games 3 champion@200 champion@1"),
        ("ink eval greedy", "ink eval --games 3 greedy"),
        ("ink rollout greedy --games 2", "ink rollout greedy --games 2"),
        ("ink replay games.jsonl --game 2", "ink replay games.jsonl --game 2"),
    ],
)
def test_a_command_gets_a_tiny_budget(command, tiny):
    assert check_docs.shrunk(command) == tiny
