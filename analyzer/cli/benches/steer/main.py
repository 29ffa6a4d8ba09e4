"""The benchmarks of steering. See scripts/bench-steer."""

import argparse
from pathlib import Path

import cases
import edges


def path(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--binary", type=path, required=True)
    parser.add_argument("--scratch", type=path, required=True)
    parser.add_argument("--verbose", action="store_true")
    commands = parser.add_subparsers(required=True)
    labelled = commands.add_parser("cases")
    labelled.set_defaults(measure=cases.measure)
    labelled.add_argument("folder", type=path)
    labelled.add_argument("--only", default="", help="a pattern for their names")
    labelled.add_argument("--sorts", default="deadlock,race,correct")
    labelled.add_argument("--replays", type=int, default=20)
    labelled.add_argument("--budget", default="2s", help="for each correct case")
    gains = commands.add_parser("edges")
    gains.set_defaults(measure=edges.measure)
    gains.add_argument("folder", type=path)
    gains.add_argument("--seconds", type=float, default=60)
    gains.add_argument("--trials", type=int, default=1)
    gains.add_argument("--methods", default="edges,random,plain")
    gains.add_argument("--left", action="store_true", help="list what stays open")
    gains.add_argument("--tests", default="", help="options of JUnit's console")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    options.measure(options)


if __name__ == "__main__":
    main()
