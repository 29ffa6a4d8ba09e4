"""Times real test suites plain and under `cover`. See scripts/bench-cover."""

import argparse
import json
import os
import re
import subprocess
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jacoco

JARS = """junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-vintage-engine junit4
junit-platform-commons junit-platform-console junit-platform-engine junit-platform-launcher
junit-platform-reporting opentest4j opentest4j-reporting-events opentest4j-reporting-schema
apiguardian-api picocli univocity-parsers hamcrest commons-lang3 cglib asm-all"""
CLASS_PATH = ":".join(f"/usr/share/java/{name}.jar" for name in JARS.split())
CRITERIA = {"lines": "statement,decision", "all": "all"}
OUTCOME = re.compile(
    r"^test (.+) \.\.\. (ok|FAILED)$|^[ |+']*-- (.+?)(?: \d+ ms)? \[(OK|X)\]",
    re.MULTILINE,
)


@dataclass
class Project:
    name: str
    build: str
    # `$AGENT` is where JaCoCo's option goes.
    test: str
    # Its tests mostly sleep, so the variants can run side by side.
    sleeps: bool = False


@dataclass
class Run:
    wall: float
    cpu: float
    kibibytes: int
    outcomes: Counter[tuple[str, ...]]
    report: dict[str, Any]


def java(name: str, selection: str, sleeps: bool) -> Project:
    sources = "$(find src/main/java src/test/java -name '*.java')"
    return Project(
        name,
        f"mkdir -p target/$VARIANT && javac -g -nowarn -source 8 -target 8 -cp {CLASS_PATH} -d target/$VARIANT {sources}"
        " && { cp -r src/test/resources/* target/$VARIANT || true; }",
        "java $AGENT --add-opens java.base/java.lang=ALL-UNNAMED"
        f" -cp {CLASS_PATH}:target/$VARIANT/ org.junit.platform.console.ConsoleLauncher"
        f" --scan-classpath target/$VARIANT {selection}"
        " --disable-ansi-colors --details tree --details-theme ascii",
        sleeps,
    )


def rust(name: str) -> Project:
    test = "cargo test --tests --no-fail-fast"
    return Project(name, f"{test} --no-run", test)


PROJECTS = [
    # The test left out fills the heap on purpose.
    java("commons-pool2", r"-n '.*\.Test[^.$]*' -N '.*SoftRefOutOfMemory'", True),
    java("disruptor", "-n '.*Test'", False),
    *map(rust, ["satrs", "threadpool", "crossbeam-channel", "r2d2"]),
]


def run(options: argparse.Namespace, project: Project, variant: str) -> Run:
    folder: Path = options.sources / project.name
    stem = options.sources / f"{project.name}.{variant}"
    timing, agent = Path(f"{stem}.time"), ""
    if variant == "jacoco":
        with zipfile.ZipFile("/usr/share/java/org.jacoco.agent.jar") as outer:
            jar = outer.extract("jacocoagent.jar", options.sources)
        agent = f"-javaagent:{jar}=destfile={stem}.exec,append=false"
    timed = f"/usr/bin/time -q -f '%e %U %S %M' -o {timing} {project.test}"
    command = ["sh", "-c", f"{project.build} && {timed}"]
    if variant in CRITERIA:
        cover = ["cover", ".", "--criteria", CRITERIA[variant], "--format", "json"]
        command = [options.binary, *cover, "--work", f"{stem}.work", "--", *command]
    timing.unlink(missing_ok=True)
    environment = {**os.environ, "VARIANT": variant, "AGENT": agent}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, check=False
    )
    output = (done.stdout + done.stderr).decode(errors="replace")
    Path(f"{stem}.log").write_bytes(done.stderr)
    Path(f"{stem}.out").write_bytes(done.stdout)
    wall, user, system, memory = timing.read_text().split()
    return Run(
        float(wall),
        float(user) + float(system),
        int(memory),
        Counter(OUTCOME.findall(output)),
        json.loads(done.stdout) if variant in CRITERIA else {},
    )


def describe(report: dict[str, Any]) -> None:
    built = [it for it in report["requirements"] if it["status"] != "not-built"]
    default = ("statement", "decision", "all-edges-s")
    for name, some in [
        ("default", [it for it in built if it["criterion"] in default]),
        ("all", built),
    ]:
        unmeasured = sum(it["status"] == "unmeasured" for it in some)
        print(f"  {name} criteria: {unmeasured} of {len(some)} unmeasured")
    print(f"  edges between threads: {report['edges']}")


def measure(options: argparse.Namespace, project: Project) -> None:
    is_java = "$AGENT" in project.test
    variants = ["plain", "jacoco", "lines", "all"] if is_java else ["plain", "all"]
    with ThreadPoolExecutor(len(variants) if project.sleeps else 1) as pool:
        rounds = [
            list(pool.map(lambda it: run(options, project, it), variants))
            for _ in range(options.rounds)
        ]
    best = [min(runs, key=lambda it: it.cpu) for runs in zip(*rounds)]
    plain = best[0]
    print(f"{project.name}: {plain.outcomes.total()} results")
    for variant, own in zip(variants, best):
        differing = sorted(own.outcomes - plain.outcomes)
        print(
            f"  {variant:7} {own.cpu:7.2f} CPU-s {own.cpu / plain.cpu:5.2f}x"
            f" {own.wall:7.2f} s {own.wall / plain.wall:5.2f}x {own.kibibytes >> 10:5} MiB"
            f"  {own.outcomes.total()} results, other than plain: {differing}"
        )
    describe(best[-1].report)
    if is_java:
        jacoco.compare(options.sources / project.name, best[-1].report)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--binary", type=lambda it: Path(it).resolve(), required=True)
    parser.add_argument("--sources", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("projects", nargs="*")
    options = parser.parse_args()
    for project in PROJECTS:
        if project.name in options.projects or not options.projects:
            measure(options, project)


if __name__ == "__main__":
    main()
