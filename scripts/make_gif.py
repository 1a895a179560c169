"""Make the README's GIF: the first deal, counting from seed 0, that the champion wins at Maestro."""

import argparse
from pathlib import Path

import ink_env
from ink_agents.matches.entrants import Entrant
from ink_env.render import write_gif
from ink_env.storage.outputs import check_outputs

DEFAULT_OUT = Path(__file__).resolve().parents[1] / "docs" / "images" / "champion.gif"
DEALS_TO_TRY = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="champion")
    parser.add_argument("--seed", type=int, default=0, help="the first deal to try")
    parser.add_argument("--out", type=Path, default=DEFAULT_OUT)
    args = parser.parse_args()

    try:
        entrant = Entrant(args.agent)
        check_outputs(args.out, inputs=entrant.files)
    except ink_env.InkError as error:
        parser.exit(2, f"make_gif.py: error: {error}\n")
    agent = entrant.agent
    for seed in range(args.seed, args.seed + DEALS_TO_TRY):
        game = ink_env.Game(seed, "maestro")
        while not game.over:
            game.play(agent.choose(game))
        if game.winners:
            write_gif(game.record(), args.out)
            print(f"{args.out}: seed {seed}, won on turn {game.turn}, {args.out.stat().st_size // 1000} kB")
            return
    raise SystemExit(f"{args.agent} won none of {DEALS_TO_TRY} deals")


if __name__ == "__main__":
    main()
