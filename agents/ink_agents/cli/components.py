"""`ink components`: write the standard components file or a variation, and check or draw one."""

import argparse
import io
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ink_env.components import NUMBERS, STANDARD_FILE, Components, load_components
from ink_env.errors import InkError
from ink_env.pieces import COLOURS
from ink_env.storage.files import write_atomic
from ink_env.storage.outputs import check_outputs
from ink_env.tile_sets import VARIATIONS, file_text


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add_action(name: str, summary: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")

    export = add_action("export", "write the standard components file, for you to edit")
    generate = add_action("generate", "write a variation on the standard set, with other tiles")
    generate.add_argument(
        "--seed",
        type=int,
        required=True,
        metavar="S",
        help="the seed of the set; the same seed always gives the same set",
    )
    generate.add_argument(
        "--variation",
        choices=VARIATIONS,
        default=VARIATIONS[0],
        help="how the tiles change: fewer spots (sparser), more spots (richer), other colours together "
        "on a tile (recoloured), or a random mix of changes (default: %(default)s)",
    )
    for writer, action in ((export, _export), (generate, _generate)):
        writer.add_argument(
            "--out", metavar="FILE", help="write the set to this file (default: standard output)"
        )
        writer.add_argument("--force", action="store_true", help="replace FILE if it holds something else")
        writer.set_defaults(action=action)

    check = add_action("check", "list every mistake in a file, or summarise its set")
    check.add_argument("file", metavar="FILE", help="the components file to check")
    check.set_defaults(action=_check)

    sheet = add_action("sheet", "draw a file's tiles, to compare them with the box")
    sheet.add_argument("file", metavar="FILE", help="the components file to draw")
    sheet.add_argument("--out", metavar="PNG", required=True, help="write the picture to this file")
    sheet.set_defaults(action=_sheet)


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _export(args: argparse.Namespace) -> None:
    _write(args, STANDARD_FILE.read_text(encoding="utf-8"), "the standard file")


def _generate(args: argparse.Namespace) -> None:
    _write(args, file_text(args.seed, args.variation), "this set")


def _write(args: argparse.Namespace, text: str, what: str) -> None:
    if args.out is None:
        print(text, end="")
        return
    if not args.force and _holds_something_else(Path(args.out), text.encode()):
        raise InkError(f"{args.out} exists and is not {what}; give --force to replace it")
    write_atomic(args.out, text)
    print(f"wrote {args.out}", file=sys.stderr)


def _holds_something_else(path: Path, data: bytes) -> bool:
    """Typing in a box takes an evening, so it is not overwritten unasked."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(data) + 1) not in (b"", data)


def _check(args: argparse.Namespace) -> None:
    components = load_components(args.file)
    print(f"{args.file}: no mistakes")
    for label, value in _summary(components).items():
        print(f"  {label:<16}{value}")


def _sheet(args: argparse.Namespace) -> None:
    from ink_env.render import components_sheet

    components = load_components(args.file)
    check_outputs(args.out, inputs=[args.file])
    picture = io.BytesIO()
    components_sheet(components).save(picture, "PNG")
    write_atomic(args.out, picture.getvalue())
    print(f"wrote {args.out}", file=sys.stderr)


def _summary(box: Components) -> dict[str, str]:
    cells = _cells(box)
    colours, marks = Counter(cell[0] for cell in cells), Counter(cell[1] for cell in cells)
    spot_colours = Counter(cell[0] for cell in cells if cell[1] == "o")
    repeated = [tile for tile, count in Counter(box.tiles).items() if count > 1]
    bridged = sum(len(tile.split()) > 4 for tile in box.tiles)
    standard = load_components()
    summary = {
        "name": box.name,
        "fingerprint": f"{box.fingerprint} ({'' if box.is_standard else 'not '}the standard set)",
        "players": f"1 to {box.max_players}" if box.max_players > 1 else "1",
        "bottles": f"{box.palette_bottles} palette, {box.wild_bottles} wild",
        "palette cards": " ".join(box.palettes),
        "tiles": f"{len(box.tiles)}, of which {bridged} with a bridge; {len(box.starting_tiles)} starting",
        "spots a tile": f"{_spots_a_tile(box):.2f} (standard: {_spots_a_tile(standard):.2f})",
        "cells": _tally(COLOURS, map(colours.__getitem__, COLOURS)),
        "spots": _tally(COLOURS, map(spot_colours.__getitem__, COLOURS)),
        "objectives": _tally(NUMBERS, map(marks.__getitem__, NUMBERS)),
        "X tokens": _tally(COLOURS, map(box.x_tokens.count, COLOURS)),
        "XX tokens": _tally(COLOURS, map(box.xx_tokens.count, COLOURS)),
        "squares": _tally(COLOURS, box.squares),
        "spot tokens": str(box.spot_tokens),
        "number tokens": _tally(NUMBERS, box.number_tokens),
        "blue cards": ", ".join(f"{number} {effect}" for number, effect in box.blue_cards),
        "red cards": ", ".join(f"{number} {effect}" for number, effect in box.red_cards),
    }
    if repeated:
        summary["repeated tiles"] = ", ".join(repeated)
    return summary


def _cells(box: Components) -> list[str]:
    return [cell for tile in box.tiles for cell in tile.split()[:4]]


def _spots_a_tile(box: Components) -> float:
    return sum(cell[1] == "o" for cell in _cells(box)) / len(box.tiles)


def _tally(kinds: Iterable[str], counts: Iterable[int]) -> str:
    return ", ".join(f"{kind}: {count}" for kind, count in zip(kinds, counts, strict=True))
