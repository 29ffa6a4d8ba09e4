"""Mutates the trees and heaps, and holds the verdicts against builds that know no switch."""

import random
from collections import Counter
from pathlib import Path
from typing import Any

from bench import JAVA, JAVAC, Bench, shell

JAVA_BUILD = f"{JAVAC} src/main/java/structures/*.java src/test/java/structures/*.java"
COMMANDS = {
    "java": ["sh", "-c", f"{JAVA_BUILD} && {JAVA} -ea structures.ContentsTest"],
    "rust": ["cargo", "test"],
}
# The build and the run, first with assertions and then without. Overflow is checked in both.
RUSTC = (
    "rustc --edition 2021 --cap-lints warn -C overflow-checks=on -C debug-assertions="
)
PLAIN = {
    "java": [
        (JAVA_BUILD, f"{JAVA} -ea structures.ContentsTest"),
        ("true", f"{JAVA} -da structures.ContentsTest"),
    ],
    "rust": [
        (
            f"{RUSTC}{setting} --crate-type lib --crate-name structures src/lib.rs && "
            f"{RUSTC}{setting} --test --extern structures=libstructures.rlib tests/contents.rs",
            "ulimit -v 2000000; ./contents",
        )
        for setting in ("on", "off")
    ],
}
BUILD_SECONDS, RUN_SECONDS = 300, 10


def mutate(bench: Bench) -> Any:
    """The session keeps the verdicts, so the mutants run once for both experiments."""
    project = bench.copy("structures", "mutated")
    words = [
        "--session",
        str(bench.scratch / f"session-{bench.language}"),
        "--cost",
        "15",
    ]
    command = ["--", *COMMANDS[bench.language]]
    page = bench.scratch / f"structures-{bench.language}.html"
    report = bench.report(project, "mutate", *words, *command)
    bench.threadchart(
        project, "mutate", ".", *words, "--format=html", f"--out={page}", *command
    )
    print(f"{bench.language}: the page is {page}")
    return report


def scores(bench: Bench) -> None:
    report = mutate(bench)
    print(
        "| Subject | Mutants | Tests alone | With assertions | Seen first by an assertion |"
    )
    for row in [*report["files"], report["total"] | {"name": ""}]:
        own = [it for it in report["mutants"] if it["file"].endswith(row["name"])]
        observers = Counter((it["with_assertions"] or {}).get("observer") for it in own)
        print(
            f"| {Path(row['name']).stem or 'all'} | {row['generated']} "
            f"| {row['score_without_assertions']:.1%} | {row['score']:.1%} "
            f"| {observers['assertion']} |"
        )
    print("cost:", report["cost"])


def diffs(bench: Bench) -> None:
    mutants = random.Random(bench.seed).sample(mutate(bench)["mutants"], bench.sample)
    agreed: Counter[str] = Counter()
    for mutant in mutants:
        claimed, found = verdicts(mutant), plain_verdicts(bench, mutant)
        if claimed == found:
            agreed[" and ".join(found)] += 1
        else:
            print(
                f"{mutant['file']}:{mutant['line']} {mutant['change']}: {claimed}, not {found}"
            )
    print(
        f"{agreed.total()} of {len(mutants)} agree, with assertions and without: {dict(agreed)}"
    )


def verdicts(mutant: Any) -> list[str]:
    if mutant["status"] == "not-compiled":
        return ["not-compiled"]
    observers = [
        mutant[it]["observer"] for it in ("with_assertions", "without_assertions")
    ]
    return ["live" if it in ("survived", "unreached") else "killed" for it in observers]


def plain_verdicts(bench: Bench, mutant: Any) -> list[str]:
    project, found = bench.copy("structures", "plain", mutant), []
    for build, run in PLAIN[bench.language]:
        if not shell(project, build, BUILD_SECONDS)[0]:
            return ["not-compiled"]
        found.append("live" if shell(project, run, RUN_SECONDS)[0] else "killed")
    return found
