"""Write the pages of docs/reference from the code: commands, configs, documents and the Python names.

Signatures are read from the source, which keeps aliases such as `ArrayLike` short. Docstrings are Markdown,
and the comment on a field is its description.
"""

import argparse
import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import ModuleType, NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from ink_agents.cli.main import COMMANDS, GROUPS, parser_of
from ink_agents.evaluation.contests.schema import ContestDocument
from ink_agents.evaluation.schema import ResultsDocument
from ink_agents.evaluation.studies.file import StudyFile
from ink_agents.training.config.files import shipped_configs
from ink_agents.training.config.schema import Config
from ink_env.storage.files import write_atomic

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
PACKAGES = ("ink_env", "ink_agents")
NOTICE = "<!-- `python scripts/reference.py` writes this page from the code. Edit the code, and run it. -->"
_BOUNDS = {"ge": "from", "gt": "above", "le": "up to", "lt": "below"}
_KINDS = {bool: "true or false", int: "integer", float: "number", str: "text", NoneType: "null"}
_WIDTH = 88  # A longer signature gets a line for each parameter.


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(header), *([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _link(heading: str, text: str = "", page: str = "") -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[`{text or heading}`]({page}#{anchor})"


def _spelling(action: argparse.Action) -> str:
    """An argument as it is typed. argparse's own wording changes with the version of Python."""
    choices = "{" + ",".join(map(str, action.choices)) + "}" if action.choices else action.dest.upper()
    names = action.metavar or choices
    first, rest = (names, names) if isinstance(names, str) else names
    shapes: dict[Any, str] = {0: "", "?": f"[{first}]", "*": f"[{first} ...]", "+": f"{first} [{rest} ...]"}
    return " ".join([*action.option_strings[-1:], shapes.get(action.nargs, first)]).strip()


def _command(parser: argparse.ArgumentParser) -> Iterator[str]:
    shown = [each for each in parser._actions if each.dest != "help" and each.help != argparse.SUPPRESS]
    needed = [_spelling(each) for each in shown if each.required or not each.option_strings]
    usage = " ".join([parser.prog, *needed, *["[options]"] * (len(needed) < len(shown))])
    yield f"## {parser.prog}\n\n{parser.description}\n\n```text\n{usage}\n```"
    parts = [each for each in shown if isinstance(each, argparse._SubParsersAction)]
    positional, optional, *named = parser._action_groups
    groups: list[Any] = [("argument", None, positional._group_actions + optional._group_actions)]
    groups += [(group.title, group.description, group._group_actions) for group in named]
    for title, description, actions in groups:
        if listed := [each for each in actions if each in shown and each not in parts]:
            rows = ((f"`{_spelling(each)}`", (each.help or "") % vars(each)) for each in listed)
            yield f"{_table((title, 'meaning'), rows)}\n\n{description or ''}"
    yield parser.epilog or ""
    for part in parts:
        for inner in part.choices.values():
            yield from _command(inner)


def commands() -> Iterator[str]:
    yield "# Commands"
    yield "`ink COMMAND --help` prints the same options in a terminal."
    for title, group in GROUPS.items():
        rows = ((_link(f"ink {name}"), summary) for name, summary in group.items())
        yield _table((title, "what it does"), rows)
    for name in COMMANDS:
        yield from _command(parser_of(name))


def _models_in(hint: Any) -> Iterator[type[BaseModel]]:
    if inspect.isclass(hint) and not get_args(hint) and issubclass(hint, BaseModel):
        yield hint
    for part in get_args(hint):
        yield from _models_in(part)


def _kind(hint: Any, in_toml: bool = False) -> str:
    """A type, in the words of JSON or of TOML. It is empty for a type that allows anything."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return _kind(parts[0], in_toml)
    if origin is Literal:
        return ", ".join(f"`{to_json(part).decode()}`" for part in parts)
    if origin in (list, tuple):
        return f"list ({inner})" if parts and (inner := _kind(parts[0], in_toml)) else "list"
    if origin is dict:
        return "table" if in_toml else "object"
    if parts:
        kinds = (_kind(part, in_toml) for part in parts if not (in_toml and part is NoneType))
        return " or ".join(filter(None, kinds))
    if next(_models_in(hint), None):
        return "table" if in_toml else _link(hint.__name__)
    return _KINDS.get(hint, "")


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
        written = to_json(default).decode().replace(",", ", ")
        default = "unset" if default in (None, [], {}, ()) else f"`{written}`"
    bounds = [
        f"{word} {getattr(rule, name):,}".replace(f"{(1 << 63) - 1:,}", "2⁶³ − 1")
        for rule in field.metadata
        for name, word in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    return f"`{key}`", default, " ".join([_kind(field.annotation, True), *bounds]), field.description or ""


def configs() -> Iterator[str]:
    yield "# Configs"
    yield (
        "This page lists every key of [a training config](../training.md#config) and of "
        "[a study](../studies.md). A default applies where a file leaves the key out. "
        "[The shipped configs](#shipped-configs) set some keys to other values."
    )
    files: dict[str, type[BaseModel]] = {"A training config": Config, "A study file": StudyFile}
    for title, model in files.items():
        yield f"## {title}"
        for name, fields in tables_of(model).items():
            if name:
                yield f"### `[{name}]`"
            yield _table(
                ("key", "default", "values", "meaning"), (_setting(*each) for each in fields.items())
            )
    yield "## Shipped configs"
    yield "`ink train` takes each of these by its name, without `.toml`."
    for path in shipped_configs().values():
        yield f"### {path.name}\n\n```toml\n{path.read_text(encoding='utf-8')}```"


def parts_of_documents() -> dict[type[BaseModel], dict[str, FieldInfo]]:
    """The keys of each kind of object in a results document. A contest's has only those that it adds."""
    models: list[type[BaseModel]] = [ResultsDocument, ContestDocument]
    parts = {}
    for model in models:
        inherited = ResultsDocument.model_fields if model is ContestDocument else {}
        parts[model] = {key: field for key, field in model.model_fields.items() if key not in inherited}
        inner = (part for field in parts[model].values() for part in _models_in(field.annotation))
        models += [part for part in dict.fromkeys(inner) if part not in models]
    return parts


def documents() -> Iterator[str]:
    yield "# Results documents"
    yield (
        "`ink eval`, `ink study` and `ink contest` print a *results document* with `--json`, and "
        "`ink_agents.evaluate` returns one as a dict. Rates are fractions from 0 to 1. "
        "[Evaluation](../evaluation.md#intervals) says how each interval is made. Later releases may add "
        "keys. `ink_agents.evaluation.schema.ResultsDocument.model_json_schema()` gives the JSON Schema."
    )
    for model, fields in parts_of_documents().items():
        rows = ((f"`{key}`", _kind(each.annotation), each.description or "") for key, each in fields.items())
        yield f"## {model.__name__}\n\n{inspect.cleandoc(model.__doc__ or '')}"
        yield _table(("key", "type", "meaning"), rows)


@dataclass(frozen=True)
class Entry:
    """A public name, or a member of a public class."""

    kind: Literal["class", "function", "method", "classmethod", "attribute", "constant", "repeat"]
    name: str
    text: str = ""
    parameters: tuple[str, ...] = ()  # Each is written as in a signature.
    gives: str = ""  # This is the type of a result or of an attribute.
    members: tuple["Entry", ...] = ()


def public_modules() -> list[ModuleType]:
    """Those with an `__all__`, apart from the wrappers of other libraries' private parts."""
    names = []
    for package in PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for path in folder.rglob("*.py"):
            name = ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__")
            if re.search(r"^__all__\b", path.read_text(encoding="utf-8"), re.MULTILINE):
                names.append(name)
    names.sort(key=lambda name: (PACKAGES.index(name.partition(".")[0]), name))
    return [import_module(name) for name in names if not re.search(r"\._|[._]internals$", name)]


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


def _written(hint: ast.expr) -> str:
    """A type, without the quotes of a forward reference."""
    return ast.unparse(hint).strip("'")


def _parameters(function: Any) -> tuple[str, ...]:
    """A default that is a named number or text is shown by its value."""
    given = _definition(function)[0].args
    real = inspect.signature(function).parameters

    def written(argument: ast.arg, default: ast.expr | None = None, stars: str = "") -> str:
        text = stars + argument.arg + (f": {_written(argument.annotation)}" if argument.annotation else "")
        value = real[argument.arg].default
        if default:
            text += f" = {repr(value) if type(value) in (int, float, str) else ast.unparse(default)}"
        return text.replace("'", '"')

    first = given.posonlyargs + given.args
    parts = list(map(written, first, [None] * (len(first) - len(given.defaults)) + given.defaults))
    parts += [written(given.vararg, stars="*")] if given.vararg else ["*"] * bool(given.kwonlyargs)
    parts += map(written, given.kwonlyargs, given.kw_defaults)
    parts += [written(given.kwarg, stars="**")] if given.kwarg else []
    # The first parameter of one of Numba's intrinsics is the compiler's, as that of a method is the object.
    return tuple(part for part in parts if not re.match(r"(self|cls|typing)\b", part))


def _function_entry(kind: Any, name: str, function: Any, text: str) -> Entry:
    result = _definition(function)[0].returns
    return Entry(kind, name, text, _parameters(function), _written(result) if result else "")


def _fields(owner: type) -> Iterator[Entry]:
    node, lines = _definition(owner)
    for field in node.body:
        if isinstance(field, ast.AnnAssign) and not (name := ast.unparse(field.target)).startswith("_"):
            above = takewhile(lambda line: line.lstrip().startswith("#"), lines[field.lineno - 2 :: -1])
            remarks = [*reversed(list(above)), lines[(field.end_lineno or field.lineno) - 1]]
            text = " ".join(line.partition("# ")[2] for line in remarks).strip()
            yield Entry("attribute", name, text, gives=_written(field.annotation))


def _origin(owner: type, name: str, described: dict[Any, str]) -> tuple[str, str]:
    """The docstring of a member, or else the name of the class under which it is described."""
    for base in owner.__mro__:
        if name in vars(base):
            if not _is_ours(base):
                return "", f"{base.__module__.partition('.')[0]}.{base.__name__}"
            if text := getattr(function := _function_behind(vars(base)[name]), "__doc__", None):
                home = described.setdefault(function, owner.__name__)
                return (inspect.cleandoc(text), "") if home == owner.__name__ else ("", home)
    return "", ""


def _class_entry(name: str, owner: type, public: set[int], described: dict[Any, str]) -> Entry:
    """`described` says under which class each method was first described, since many are shared."""
    parent = next((base for base in owner.__mro__[1:] if id(base) in public), object)
    members: dict[str, Entry] = {}
    elsewhere: dict[str, dict[str, None]] = {}
    for base in reversed([base for base in owner.__mro__ if _is_ours(base) and base not in parent.__mro__]):
        if not issubclass(base, BaseModel):  # Its fields are on the page of the configs.
            members |= {field.name: field for field in _fields(base)}
        for key, member in vars(base).items():
            function = _function_behind(member)
            if key.startswith("_") or not _is_ours(function) or (key in dir(parent) and not function.__doc__):
                continue
            kinds = {classmethod: "classmethod", property: "attribute", cached_property: "attribute"}
            text, home = _origin(owner, key, described)
            if home:
                elsewhere.setdefault(home, {})[f"`{key}`"] = None
            else:
                members[key] = _function_entry(kinds.get(type(member), "method"), key, function, text)
    text = inspect.cleandoc(owner.__doc__ or "")
    if text.startswith(f"{owner.__name__}("):  # This is what Python gives a dataclass without a docstring.
        text = ""
    if text and parent is not object:
        text += f"\n\nIt is a subclass of `{parent.__name__}`."
    for home, keys in elsewhere.items() if text else ():
        text += f"\n\nThese members work as those of `{home}` do: {', '.join(keys)}."
    start = inspect.getattr_static(owner, "__init__")
    is_written = _is_ours(start) and start.__code__.co_filename.endswith(".py")
    return Entry("class", name, text, _parameters(start) if is_written else (), members=(*members.values(),))


@cache
def entries() -> dict[ModuleType, list[Entry]]:
    """Every public name. One that several modules offer is described under the first."""
    modules = public_modules()
    public = {id(getattr(module, name)) for module in modules for name in module.__all__}
    homes: dict[int, str] = {}
    described: dict[Any, str] = {}
    found: dict[ModuleType, list[Entry]] = {module: [] for module in modules}
    for module in modules:
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            is_class = isinstance(thing, type)
            if not is_class and not (function := _function_behind(thing)):
                entry = Entry("constant", name)
            elif (home := homes.setdefault(id(thing), path)) != path:
                entry = Entry("repeat", name, home)
            elif is_class:
                entry = _class_entry(name, thing, public, described)
            else:
                entry = _function_entry("function", name, function, inspect.getdoc(function) or "")
            found[module].append(entry)
    return found


def _described(entry: Entry, heading: str) -> Iterator[str]:
    start = {"class": "class ", "classmethod": "@classmethod\ndef "}.get(entry.kind, "def ") + entry.name
    end = f" -> {entry.gives}" if entry.gives else ""
    inside = ", ".join(entry.parameters)
    if len(start.splitlines()[-1] + inside + end) > _WIDTH:
        inside = "\n" + "".join(f"    {each},\n" for each in entry.parameters)
    signature = start if entry.kind == "class" and not inside else f"{start}({inside}){end}"
    # check_docs.py runs the blocks that are marked `python`. One that is marked `py` is only highlighted.
    text = re.sub(r"\n\n```\n", "\n\n```py\n", entry.text)
    yield f"{heading}\n\n```py\n{signature}\n```\n\n{text}"
    # An attribute without a text of its own is explained in that of its class.
    if held := [each for each in entry.members if each.kind == "attribute" and each.text]:
        rows = ((f"`{each.name}`", f"`{each.gives}`", each.text) for each in held)
        yield _table(("attribute", "type", "meaning"), rows)
    for member in entry.members:
        if member.kind != "attribute":
            yield from _described(member, f"#### {entry.name}.{member.name}")


def names_in(package: str, title: str) -> Iterator[str]:
    def link(module: ModuleType, entry: Entry) -> str:
        home = entry.text if entry.kind == "repeat" else f"{module.__name__}.{entry.name}"
        other = home.partition(".")[0]
        return _link(home, entry.name, "" if other == package else f"{other}.md")

    modules = {each: own for each, own in entries().items() if each.__name__.partition(".")[0] == package}
    yield f"# {title}: {package}"
    yield (
        "This page describes every public name. In the shape of an array, N is the number of games. "
        "An argument that is not valid raises `ink_env.InkError`, which is a `ValueError`. "
        "The examples leave out imports such as this one:"
    )
    yield f"```python\nimport {package}\n```"
    rows = ((_link(each.__name__), (inspect.getdoc(each) or "").partition("\n\n")[0]) for each in modules)
    yield _table(("module", "what it has"), rows)
    for module, own in modules.items():
        yield f"## {module.__name__}\n\n{inspect.getdoc(module) or ''}"
        yield ", ".join(link(module, entry) for entry in own if entry.kind != "constant")
        for entry in own:
            if entry.kind not in ("constant", "repeat"):
                yield from _described(entry, f"### {module.__name__}.{entry.name}")


PAGES: dict[str, Callable[[], Iterable[str]]] = {
    "commands.md": commands,
    "configs.md": configs,
    "documents.md": documents,
    "ink_env.md": partial(names_in, "ink_env", "The game"),
    "ink_agents.md": partial(names_in, "ink_agents", "The agents"),
}


def main(argv: list[str] | None = None, folder: Path = FOLDER) -> int:
    parser = argparse.ArgumentParser(description="Write the pages of docs/reference from the code.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is stale")
    checks = parser.parse_args(argv).check
    status = 0
    for name, parts in PAGES.items():
        path = folder / name
        title, *rest = (part.strip() for part in parts() if part)
        text = "\n\n".join([title, NOTICE, *rest]) + "\n"
        if not checks:
            write_atomic(path, text)
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            print(f"{path} is stale; run python scripts/reference.py", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
