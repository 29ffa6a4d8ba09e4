"""What catches the concurrency mutants of the on-board computers.

A test is a random ground pass, whose answers must be those of the unmutated program. Suites are
drawn from one pool of passes until they cover all that the pool covers of a criterion. Suites of
the same size with no aim show what size alone gains.
"""

import random
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench import JAVA, JAVAC, Bench, shell

POOL, SUITES = 40, 1000
# Passes mostly sleep, and one that hangs does so until its deadline.
SIDE_BY_SIDE, SECONDS = 12, 600
CRITERIA = ("statement", "all-edges-s")
# Each takes the place of the example's own `main`.
DRIVERS = {
    "java": ("Main.java", "src/main/java/org/example/obc/Main.java"),
    "rust": ("passes.rs", "src/main.rs"),
}
BUILDS = {
    "java": f"[ -d classes ] || {JAVAC} src/main/java/org/example/obc/*.java",
    "rust": "cargo build --quiet --target-dir target",
}
RUNS = {"java": f"{JAVA} org.example.obc.Main", "rust": "target/debug/obc"}
# For one pass. Under steering, threads are held.
DEADLINE, STEERED_DEADLINE = 3, 30
# Service and argument: pings, modes, setpoints and reports, good and bad.
REQUESTS = [
    (0, 0),
    (1, 0),
    (1, 1),
    (1, 1),
    (1, 2),
    (1, 7),
    (2, 18),
    (2, 99),
    (3, 0),
    (9, 0),
]


def ground_pass(dice: random.Random) -> str:
    """The radio's delay, then pauses, all in milliseconds, and frames."""
    words = [str(dice.choice([0, 0, 0, 2, 25]))]
    for sequence in range(dice.choice([1, 2, 3, 5, 8, 20])):
        service, argument = dice.choice(REQUESTS)
        checksum = ~(sequence + service + argument) + (dice.random() < 0.1)
        words.append(f"{sequence},{service},{argument},{checksum % 256}")
        if dice.random() < 0.25:
            words.append(str(dice.choice([1, 10, 25])))
    return " ".join(words) + "\n"


def driven(bench: Bench, purpose: str, mutant: Any = None) -> Path:
    project, (driver, place) = (
        bench.copy("obc", purpose, mutant),
        DRIVERS[bench.language],
    )
    shutil.copy(Path(__file__).with_name(driver), project / place)
    return project


def coverage(bench: Bench, pool: list[str]) -> dict[str, list[set[str]]]:
    """For each criterion, what each pass covers."""
    project, driver = driven(bench, "covered"), DRIVERS[bench.language][1]
    script = f"({BUILDS[bench.language]}) && {RUNS[bench.language]} {DEADLINE}"
    words = ["--criteria", ",".join(CRITERIA), "--", "sh", "-c", script]
    covered: dict[str, list[set[str]]] = {it: [] for it in CRITERIA}
    for number, one in enumerate(pool):
        fresh = ["--clean"] if number == 0 else []
        rows = bench.report(project, "cover", *fresh, *words, given=one)["requirements"]
        rows = [
            it
            for it in rows
            if it["from"]["file"] != driver and it["status"] != "infeasible"
        ]
        for criterion, passes in covered.items():
            own = [it for it in rows if it["criterion"] == criterion]
            passes.append({it["id"] for it in own if it["status"] == "covered"})
    for criterion, passes in covered.items():
        own, reached = (
            [it for it in rows if it["criterion"] == criterion],
            set().union(*passes),
        )
        print(f"the pool covers {len(reached)} of {len(own)} for {criterion}")
        for row in (it for it in own if it["id"] not in reached):
            print(f"  {row['status']}: {row['description']}")
    return covered


def answers(
    bench: Bench, pool: list[str], name: str, mutant: Any = None
) -> list[str] | None:
    project = driven(bench, f"run-{name}", mutant)
    is_built = shell(project, BUILDS[bench.language], SECONDS)[0]
    lines = shell(
        project, f"{RUNS[bench.language]} {DEADLINE}", SECONDS, "".join(pool)
    )[1].splitlines()
    shutil.rmtree(project.parent)
    return lines + ["lost"] * (len(pool) - len(lines)) if is_built else None


def adequate_suite(passes: list[set[str]], dice: random.Random) -> list[int]:
    suite: list[int] = []
    covered: set[str] = set()
    for number in dice.sample(range(len(passes)), len(passes)):
        if not passes[number] <= covered:
            suite.append(number)
            covered |= passes[number]
    return suite


def steered(bench: Bench, passes: list[str], expected: list[str]) -> None:
    """The edges that no timing of the input gives take `--steer`."""
    project = driven(bench, "steered")
    (project / "passes").write_text("".join(passes))
    (project / "expected").write_text("\n".join(expected) + "\n")
    build = BUILDS[bench.language].split("|| ")[-1]
    run = f"{RUNS[bench.language]} {STEERED_DEADLINE} <passes | cmp - expected"
    command = ["--", "sh", "-c", f"{build} && {run}"]
    words = ["--criteria=all-edges-s", "--steer", "--budget=90s"]
    left = edges_left(bench, bench.report(project, "cover", *words, *command))
    print(
        f"{len(passes)} passes under steering leave {len(left)} edges open:",
        *left,
        sep="\n  ",
    )
    words = ["--operators=concurrency", "--steer", "--budget=10s", "--cost=0"]
    mutants = bench.report(project, "mutate", *words, *command)["mutants"]
    own = [it for it in mutants if it["file"] != DRIVERS[bench.language][1]]
    killed = [it["with_assertions"] for it in own if it["status"] == "killed"]
    by_steering = sum(bool(it.get("steered")) for it in killed)
    print(
        f"they catch {len(killed)} of {len(own)}, {by_steering} of them only under steering"
    )


def edges_left(bench: Bench, report: Any) -> list[str]:
    rows = [it for it in report["requirements"] if it["status"] == "open"]
    return [
        it["description"]
        for it in rows
        if it["from"]["file"] != DRIVERS[bench.language][1]
    ]


def measure(bench: Bench) -> None:
    dice = random.Random(bench.seed)
    pool = [ground_pass(dice) for _ in range(POOL)]
    original = bench.copy("obc", "listed")
    listing = bench.report(
        original, "mutate", "--operators=concurrency", "--list", "--", "true"
    )
    if bench.report(original, "check")["findings"]:
        raise SystemExit("`check` has findings in the unmutated example")
    covered, expected = coverage(bench, pool), answers(bench, pool, "original")
    with ThreadPoolExecutor(SIDE_BY_SIDE) as threads:
        control = threads.submit(answers, bench, pool, "control")
        results = list(
            threads.map(
                lambda it: answers(bench, pool, it["id"], it), listing["mutants"]
            )
        )
    if not expected or "failed" in expected or control.result() != expected:
        raise SystemExit("the unmutated example does not always give the same answers")
    killers, checked = {}, set()
    for mutant, given in zip(listing["mutants"], results):
        if given is not None:
            killers[mutant["id"]] = {
                it for it in range(POOL) if given[it] != expected[it]
            }
            findings = bench.report(bench.copy("obc", "checked", mutant), "check")[
                "findings"
            ]
            checked |= {mutant["id"]} if findings else set()
            print(
                f"  {mutant['operator']} {Path(mutant['file']).name}:{mutant['line']} {mutant['change']}: "
                f"{len(killers[mutant['id']])} passes, {sorted({it['rule'] for it in findings})}"
            )
    suites = {
        name: [adequate_suite(it, dice) for _ in range(SUITES)]
        for name, it in covered.items()
    }
    suites["as many, at random"] = [
        dice.sample(range(POOL), len(it)) for it in suites["all-edges-s"]
    ]
    suites["the whole pool"] = [list(range(POOL))]
    print(
        f"{bench.language}: {len(killers)} mutants compile; `check` catches {len(checked)}"
    )
    print("| Suites | Passes | Caught, mean | Least | Most | With `check` |")
    for name, drawn in suites.items():
        caught = [{it for it in killers if killers[it] & set(suite)} for suite in drawn]
        counts = [len(it) for it in caught]
        print(
            f"| {name} | {statistics.mean(map(len, drawn)):.1f} | {statistics.mean(counts):.1f} "
            f"| {min(counts)} | {max(counts)} | {statistics.mean(len(it | checked) for it in caught):.1f} |"
        )
    first = suites["all-edges-s"][0]
    steered(bench, [pool[it] for it in first], [expected[it] for it in first])
