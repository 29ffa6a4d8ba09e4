"""The experiments on mutants of source. See scripts/bench-faults."""

import argparse
from pathlib import Path

import criteria
import structures
from bench import Bench


def main() -> None:
    experiments = {
        "assertions": structures.scores,
        "diffs": structures.diffs,
        "criteria": criteria.measure,
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("language", nargs="?", choices=["java", "rust"])
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    binary, scratch = options.binary.resolve(), options.scratch.resolve()
    for language in [options.language] if options.language else ["java", "rust"]:
        bench = Bench(binary, scratch, language, options.sample, options.seed)
        experiments[options.experiment](bench)


if __name__ == "__main__":
    main()
