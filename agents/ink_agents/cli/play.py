"""`ink play`: a game against Sumi in the browser."""

import argparse

DEFAULT_PORT = 8642


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        metavar="P",
        help=f"the port to listen on, or 0 for any free one (default: {DEFAULT_PORT}, if it is free)",
    )
    parser.add_argument(
        "--components",
        metavar="FILE",
        help="play with the tiles and cards of this components file (default: the standard set)",
    )
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        metavar="AGENT",
        help="also offer this agent on the page, named as for `ink eval`; may be repeated",
    )
    parser.add_argument(
        "--judge",
        default="builtin:champion",
        metavar="NAME",
        help="the agent that gives hints and reviews: champion (the default), a run of value, or a "
        "weights file",
    )
    parser.add_argument("--open", action="store_true", help="open the page in the default browser")
    parser.add_argument(
        "--phone",
        action="store_true",
        help="also serve the local network, and print a QR code of the link; the traffic is not encrypted",
    )


def run(args: argparse.Namespace) -> None:
    from ink_env.checks.libraries import require

    require("web", "starlette", "uvicorn", *["segno"] * args.phone)
    from ink_agents.web.app import create_app
    from ink_agents.web.server import listen, serve

    with listen([DEFAULT_PORT, 0] if args.port is None else [args.port], args.phone) as listener:
        app = create_app(args.components, args.agent, warm_up=True, judge=args.judge, on_network=args.phone)
        serve(app, listener, open_browser=args.open)
