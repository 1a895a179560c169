"""Import-linter sees only import statements, so no other module may name ours in a string."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
REGISTRIES = {
    "ink_env/__init__.py",  # the public names and the environments
    "ink_env/extensions.py",
    "ink_env/migrations/__init__.py",  # the names in stored pickles
    "agents/ink_agents/__init__.py",
    "agents/ink_agents/training/__init__.py",
    "agents/ink_agents/migrations/__init__.py",
    "agents/ink_agents/registry.py",
    "agents/ink_agents/cli/main.py",  # the commands
}
IMPORTS_USERS_CODE = "agents/ink_agents/adapters/importing.py"


def test_only_registries_import_by_name():
    importing = set()
    for file in [*ROOT.glob("ink_env/**/*.py"), *ROOT.glob("agents/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if re.search(r"\b(import_module|resolve_name|__import__)$", called):
                importing.add(file.relative_to(ROOT).as_posix())
    assert importing == {*REGISTRIES, IMPORTS_USERS_CODE}
