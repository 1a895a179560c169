"""The generated pages of the manual, as Markdown: commands, configs, documents and the Python names.

Signatures are read from the source, which keeps aliases such as `ArrayLike` short. Docstrings are Markdown,
and the comment on a field is its description.
"""

import argparse
import ast
import inspect
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any, get_args
from unittest import mock

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from ink_agents.cli.main import COMMANDS
from ink_agents.evaluation.contests.schema import ContestDocument
from ink_agents.evaluation.schema import ResultsDocument
from ink_agents.evaluation.studies.file import StudyFile
from ink_agents.training.config.files import shipped_configs
from ink_agents.training.config.schema import Config

PACKAGES = ("ink_env", "ink_agents")
_BOUNDS = {"ge": "from", "gt": "above", "le": "up to", "lt": "below"}


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(header), *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def commands() -> Iterator[str]:
    parsers: list[argparse.ArgumentParser] = []

    class Listed(argparse.ArgumentParser):
        """A command's own subcommands are made from this class too."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            parsers.append(self)

    with mock.patch.dict(os.environ, COLUMNS="88", PYTHON_COLORS="0"):
        for name, summary in COMMANDS.items():
            parser = Listed(prog=f"ink {name}", description=f"{summary[0].upper()}{summary[1:]}.")
            import_module(f"ink_agents.cli.{name}").configure(parser)
        pages = [f"## {parser.prog}\n\n```text\n{parser.format_help()}```" for parser in parsers]
    yield from pages


def _models_in(hint: Any) -> Iterator[type[BaseModel]]:
    if inspect.isclass(hint) and not get_args(hint) and issubclass(hint, BaseModel):
        yield hint
    for part in get_args(hint):
        yield from _models_in(part)


def tables_of(model: type[BaseModel], prefix: str = "") -> dict[str, dict[str, FieldInfo]]:
    """The keys of a TOML file, by the name of their table. The top level has the name ""."""
    tables: dict[str, dict[str, FieldInfo]] = {prefix: {}}
    for key, field in model.model_fields.items():
        inner = next(_models_in(field.annotation), None)
        if field.description or not inner:
            tables[prefix][key] = field
        if inner:
            tables |= tables_of(inner, f"{prefix}.{key}".lstrip("."))
    return tables


def _setting(key: str, field: FieldInfo) -> tuple[str, ...]:
    default = "required" if field.is_required() else field.get_default(call_default_factory=True)
    if not field.is_required():
        default = "" if default in (None, [], {}) else f"`{to_json(default).decode().replace(',', ', ')}`"
    bounds = [
        f"{word} {getattr(rule, name):,}".replace(f"{(1 << 63) - 1:,}", "2⁶³ − 1")
        for rule in field.metadata
        for name, word in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    return f"`{key}`", default, " ".join(bounds), field.description or ""


def configs() -> Iterator[str]:
    files: dict[str, type[BaseModel]] = {"A training config": Config, "A study file": StudyFile}
    for title, model in files.items():
        yield f"## {title}"
        for name, fields in tables_of(model).items():
            if name:
                yield f"### `[{name}]`"
            yield _table(("key", "default", "range", "meaning"), (_setting(*each) for each in fields.items()))
    yield "## Shipped configs"
    for path in shipped_configs().values():
        yield f"### {path.name}\n\n```toml\n{path.read_text(encoding='utf-8')}```"


def documents() -> Iterator[str]:
    models: list[type[BaseModel]] = [ResultsDocument, ContestDocument]
    for model in models:
        inherited = ResultsDocument.model_fields if model is ContestDocument else {}
        fields = {key: field for key, field in model.model_fields.items() if key not in inherited}
        rows = []
        for key, field in fields.items():
            parts = list(dict.fromkeys(_models_in(field.annotation)))
            models += [part for part in parts if part not in models]
            hint = re.sub(r"<class '|'>|\w+\.|Annotated\[|, FieldInfo\(.*\)\]", "", str(field.annotation))
            links = [f"[{part.__name__}](#{part.__name__.lower()})" for part in parts]
            rows.append((f"`{key}`", f"`{hint}`", " ".join([field.description or "", *links])))
        yield f"## {model.__name__}\n\n{inspect.cleandoc(model.__doc__ or '')}"
        yield _table(("key", "type", "meaning"), rows)


@dataclass(frozen=True)
class Entry:
    """A public name, or a member of a public class."""

    kind: str  # a directive of Sphinx's Python domain
    name: str
    signature: str = ""
    text: str = ""
    members: tuple["Entry", ...] = ()
    is_repeat: bool = False  # of a name that another module offers too


def public_modules() -> list[ModuleType]:
    """Those with an `__all__`, apart from the wrappers of other libraries' private parts."""
    names = []
    for package in PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for path in folder.rglob("*.py"):
            name = ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__")
            if re.search(r"^__all__\b", path.read_text(encoding="utf-8"), re.MULTILINE):
                names.append(name)
    return [import_module(name) for name in sorted(names) if not re.search(r"\._|[._]internals$", name)]


def _is_ours(thing: Any) -> bool:
    return (getattr(thing, "__module__", None) or "").partition(".")[0] in PACKAGES


def _function_behind(thing: Any) -> Any:
    """Of a method, a property, a kernel or a decorated function. None for anything else."""
    for attribute in ("__func__", "fget", "func"):
        thing = getattr(thing, attribute, thing)
    thing = inspect.unwrap(thing)
    return thing if inspect.isfunction(thing) else None


@cache
def _definition(thing: Any) -> tuple[Any, list[str]]:
    """Its syntax tree and its lines."""
    source = textwrap.dedent(inspect.getsource(thing))
    return ast.parse(source).body[0], source.splitlines()


def _signature(function: Any, returns: bool = True) -> str:
    node, _ = _definition(function)
    # The first parameter of one of Numba's intrinsics is the compiler's, as that of a method is the object.
    arguments = re.sub(r"^(self|cls|typing)\b[^,]*(, (/, )?|$)", "", ast.unparse(node.args))
    return f"({arguments})" + (f" -> {ast.unparse(node.returns)}" if returns and node.returns else "")


def _fields(owner: type) -> Iterator[Entry]:
    node, lines = _definition(owner)
    for field in node.body:
        if isinstance(field, ast.AnnAssign) and not (name := ast.unparse(field.target)).startswith("_"):
            above = takewhile(lambda line: line.lstrip().startswith("#"), lines[field.lineno - 2 :: -1])
            remarks = [*reversed(list(above)), lines[(field.end_lineno or field.lineno) - 1]]
            text = " ".join(line.partition("# ")[2] for line in remarks).strip()
            yield Entry("attribute", name, ast.unparse(field.annotation), text)


def _text_of_member(owner: type, name: str) -> str:
    for base in owner.__mro__:
        if name in vars(base):
            if not _is_ours(base):
                return f"As in `{base.__module__.partition('.')[0]}`'s `{base.__name__}`."
            if text := getattr(_function_behind(vars(base)[name]), "__doc__", None):
                return inspect.cleandoc(text)
    return ""


def _class_entry(name: str, owner: type, public: set[int]) -> Entry:
    parent = next((base for base in owner.__mro__[1:] if id(base) in public), object)
    members: dict[str, Entry] = {}
    for base in reversed([base for base in owner.__mro__ if _is_ours(base) and base not in parent.__mro__]):
        if not issubclass(base, BaseModel):  # whose fields are on the page of the configs
            members |= {field.name: field for field in _fields(base)}
        for key, member in vars(base).items():
            if not key.startswith("_") and _is_ours(function := _function_behind(member)):
                kind, signature = "method", _signature(function)
                if isinstance(member, property | cached_property):
                    kind, signature = "property", signature.partition(" -> ")[2]
                elif isinstance(member, classmethod):
                    kind = "classmethod"
                members[key] = Entry(kind, key, signature, _text_of_member(owner, key))
    text = inspect.cleandoc(owner.__doc__ or "")
    if text.startswith(f"{owner.__name__}("):  # what Python gives a dataclass that has no docstring
        text = ""
    if text and parent is not object:
        text += f"\n\nIt also has all that `{parent.__name__}` has."
    start = inspect.getattr_static(owner, "__init__")
    is_written = _is_ours(start) and start.__code__.co_filename.endswith(".py")
    return Entry("class", name, _signature(start, False) if is_written else "", text, (*members.values(),))


@cache
def entries() -> dict[ModuleType, list[Entry]]:
    """Every public name. One that several modules offer is described under the first."""
    modules = public_modules()
    public = {id(getattr(module, name)) for module in modules for name in module.__all__}
    homes: dict[int, str] = {}
    found: dict[ModuleType, list[Entry]] = {module: [] for module in modules}
    for module in modules:
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            is_class = isinstance(thing, type)
            if not is_class and not (function := _function_behind(thing)):
                entry = Entry("data", name)
            elif (home := homes.setdefault(id(thing), path)) != path:
                kind = "class" if is_class else "function"
                entry = Entry(kind, name, text=f"See {{py:obj}}`{home}`.", is_repeat=True)
            elif is_class:
                entry = _class_entry(name, thing, public)
            else:
                entry = Entry("function", name, _signature(function), inspect.getdoc(function) or "")
            found[module].append(entry)
    return found


def _directive(entry: Entry, fence: str = ":::::") -> str:
    has_type = entry.kind in ("attribute", "property") and entry.signature
    head = entry.name + (f"\n:type: {entry.signature}" if has_type else entry.signature)
    if entry.kind == "attribute":
        head += "\n:no-contents-entry:"
    elif entry.is_repeat:
        head += "\n:no-index:"
    members = (_directive(member, fence[1:]) for member in entry.members)
    return "\n\n".join([f"{fence}{{py:{entry.kind}}} {head}", entry.text, *members, fence])


def names_in(package: str) -> Iterator[str]:
    for module, own in entries().items():
        if module.__name__.partition(".")[0] == package:
            yield f"## {module.__name__}\n\n:::{{py:module}} {module.__name__}\n:::"
            yield inspect.getdoc(module) or ""
            yield from (_directive(entry) for entry in own if entry.kind != "data")


# By the name of the page that each is added to.
PAGES: dict[str, Callable[[], Iterable[str]]] = {
    "reference/commands": commands,
    "reference/configs": configs,
    "reference/documents": documents,
    **{f"reference/{package}": partial(names_in, package) for package in PACKAGES},
}
