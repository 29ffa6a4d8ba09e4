"""Compares the edges that steering, random delays and plain reruns gain in the same time."""

import argparse
import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

JARS = """junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
opentest4j opentest4j-reporting-events opentest4j-reporting-schema apiguardian-api picocli
univocity-parsers junit4 junit-vintage-engine hamcrest commons-lang3 cglib asm-all"""
CLASS_PATH = ":".join(f"/usr/share/java/{name}.jar" for name in JARS.split())


class Gain(NamedTuple):
    edges: int
    runs: int


def command(project: Path, selection: str) -> str:
    """It builds only what has changed, as a build tool would."""
    if (project / "Cargo.toml").exists():
        return "cargo test --tests --quiet"
    files = "$(find src/main/java src/test/java -name '*.java' | sort)"
    return (
        f'sum=$(cat {files} | cksum); [ "$(cat built 2>&1)" = "$sum" ] || '
        f'{{ javac -nowarn -cp {CLASS_PATH} -d classes {files} && echo "$sum" >built; }} && '
        f"java --add-opens java.base/java.lang=ALL-UNNAMED -cp {CLASS_PATH}:classes/"
        f" org.junit.platform.console.ConsoleLauncher {selection or '--scan-classpath classes'}"
        " --disable-ansi-colors --details tree --details-theme ascii"
    )


def cover(options: argparse.Namespace, project: Path, work: str, *words: str) -> Any:
    line = [str(options.binary), "cover", ".", "--format", "json", *words]
    line += ["--criteria", "all-edges-s,all-nodes-s,all-nodes-r"]
    line += ["--work", str(options.scratch / work), "--", "sh", "-c"]
    with (options.scratch / f"{project.name}.log").open("a") as log:
        line.append(command(project, options.tests))
        done = subprocess.run(line, cwd=project, stdout=subprocess.PIPE, stderr=log)
    return json.loads(done.stdout)


def edges(report: Any, status: str) -> dict[str, Any]:
    rows = [it for it in report["requirements"] if it["criterion"] == "all-edges-s"]
    return {it["id"]: it for it in rows if it["status"] == status}


def place(location: Any) -> str:
    return f"{Path(location['file']).name}:{location['line']}"


def list_left(report: Any) -> None:
    nodes = [it for it in report["requirements"] if it["criterion"] != "all-edges-s"]
    reached = {place(it["from"]) for it in nodes if it["status"] == "covered"}
    for edge in edges(report, "open").values():
        start, end = place(edge["from"]), place(edge["to"])
        if start in reached and end in reached:
            print(f"    open with both ends reached: {edge['kind']} {start} -> {end}")


def steer(options: argparse.Namespace, project: Path, aim: str) -> Gain:
    budget = f"{int(options.seconds * 1000)}ms"
    report = cover(options, project, "steered", f"--steer={aim}", "--budget", budget)
    steered = report["runs"][0]["steered"] or {"runs": 0, "gained": []}
    if aim == "edges" and options.left:
        list_left(report)
    gained = set(edges(report, "covered")) & set(steered["gained"])
    return Gain(len(gained), steered["runs"])


def rerun(options: argparse.Namespace, project: Path) -> Gain:
    first = set(edges(cover(options, project, "plain"), "covered"))
    seen, runs = set(first), 0
    end = time.monotonic() + options.seconds
    while (seconds := end - time.monotonic()) > 0:
        limit = ["--stop-after", f"{int(seconds * 1000) + 1}ms"]
        seen |= set(edges(cover(options, project, "plain", *limit), "covered"))
        runs += 1
    return Gain(len(seen - first), runs)


def measure(options: argparse.Namespace) -> None:
    """Each trial has a plain run before its time starts, and gains what that left open."""
    project = options.scratch / options.folder.name
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(options.folder, project)
    gains: dict[str, list[Gain]] = {it: [] for it in options.methods.split(",")}
    for _ in range(options.trials):
        for method, trials in gains.items():
            if method == "plain":
                trials.append(rerun(options, project))
            else:
                trials.append(steer(options, project, method))
    for method, trials in gains.items():
        each = [it.edges for it in trials]
        runs = statistics.mean(it.runs for it in trials)
        print(f"{method}: {statistics.mean(each):.1f} gained in {runs:.1f} runs {each}")
