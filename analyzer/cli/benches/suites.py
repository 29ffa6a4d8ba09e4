"""Prints the size and CPU time of AALpy's Wp suite and of threadchart's complete suites."""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from aalpy.oracles import WpMethodEqOracle
from aalpy.SULs import AutomatonSUL
from aalpy.utils import generate_random_mealy_machine, load_automaton_from_file

Tests = list[tuple[str, ...]]


def aalpy_suite(path: str, extra: int) -> tuple[Tests, float]:
    """The oracle's tests, and the CPU seconds to load the machine, make them and run them on it."""
    start = time.process_time()
    machine = load_automaton_from_file(path, "mealy", compute_prefixes=True)
    oracle = WpMethodEqOracle(
        machine.get_input_alphabet(),
        AutomatonSUL(machine.copy()),
        len(machine.states) + extra,
    )
    if oracle.find_cex(machine) is not None:
        raise SystemExit(f"{path} fails its own suite")
    return sorted(oracle.cache), time.process_time() - start


def own_suite(binary: str, path: str, method: str, extra: int) -> tuple[Tests, float]:
    """The tests, and the CPU seconds of the whole command."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    options = ["--method", method, "--extra-states", str(extra), "--format", "json"]
    document = subprocess.check_output([binary, "generate", path, *options])
    tests = [tuple(test["inputs"]) for test in json.loads(document)["tests"]]
    return tests, spent() - start


def without_prefixes(tests: Tests) -> Tests:
    """Of sorted tests."""
    return [
        test
        for test, after in zip(tests, tests[1:] + [()])
        if after[: len(test)] != test
    ]


def compare(binary: str, path: str, extra: int) -> None:
    tests, seconds = aalpy_suite(path, extra)
    rows = [
        ("AALpy wp", tests, seconds),
        ("AALpy wp, no prefixes", without_prefixes(tests), seconds),
    ]
    rows += [
        (method, *own_suite(binary, path, method, extra))
        for method in ("w", "wp", "hsi")
    ]
    base = sum(map(len, rows[1][1]))
    for name, tests, seconds in rows:
        inputs = sum(map(len, tests))
        cells = [Path(path).name, extra, name, f"{len(tests):,}", f"{inputs:,}"]
        print(
            "|",
            " | ".join(map(str, cells)),
            f"| {inputs / base:.2f} | {seconds:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", required=True)
    parser.add_argument("machines", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.machines:
            random.seed(1)
            symbols = [
                [f"{kind}{n}" for n in range(count)]
                for kind, count in (("i", 10), ("o", 5))
            ]
            generate_random_mealy_machine(200, *symbols).save(f"{folder}/random")
        print("| Machine | Extra states | Suite | Tests | Inputs | Ratio | CPU-s |")
        print("|---|--:|---|--:|--:|--:|--:|")
        for path in arguments.machines or [f"{folder}/random.dot"]:
            for extra in (0, 1):
                compare(arguments.binary, path, extra)


if __name__ == "__main__":
    main()
