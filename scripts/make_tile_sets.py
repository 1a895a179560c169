"""Write the three variations on the standard tiles that are shipped, or others like them."""

import argparse
from pathlib import Path

from ink_env.components import load_components
from ink_env.storage.files import write_atomic
from ink_env.tile_sets import file_text

SHIPPED = Path(__file__).resolve().parents[1] / "configs" / "components"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the shipped sets come from seed 0")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the folder to write to")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in ("sparser", "richer", "recoloured"):
        path = arguments.out / f"{name}.toml"
        write_atomic(path, file_text(arguments.seed, name))
        print(path, load_components(path).fingerprint)


if __name__ == "__main__":
    main()
