"""Compares the edges that steering, random delays and plain reruns gain in the same time."""

import argparse
import json
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

JARS = """junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
opentest4j opentest4j-reporting-events opentest4j-reporting-schema apiguardian-api picocli
univocity-parsers junit4 junit-vintage-engine hamcrest commons-lang3 cglib asm-all"""
CLASS_PATH = ":".join(f"/usr/share/java/{name}.jar" for name in JARS.split())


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


def measure(options: argparse.Namespace) -> None:
    project = options.scratch / options.folder.name
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(options.folder, project)
    # One run is the baseline for all, so no method gains by the luck of its own first run.
    first = cover(options, project, "plain")
    baseline = set(edges(first, "covered"))
    print(f"first run: {len(baseline)} covered, {len(edges(first, 'open'))} open")
    budget = ["--budget", f"{options.seconds}s"]
    for aim in ("edges", "random"):
        report = cover(options, project, "steered", f"--steer={aim}", *budget)
        run, gained = report["runs"][0], set(edges(report, "covered")) - baseline
        runs = (run["steered"] or {"runs": 0})["runs"]
        print(
            f"--steer={aim}: {len(gained)} gained in 1 + {runs} runs, {run['completeness']}"
        )
        if aim == "edges":
            nodes = [
                it for it in report["requirements"] if it["criterion"] != "all-edges-s"
            ]
            reached = {place(it["from"]) for it in nodes if it["status"] == "covered"}
            left = [
                (place(it["from"]), place(it["to"]), it["kind"])
                for it in edges(report, "open").values()
            ]
            left = [it for it in left if it[0] in reached and it[1] in reached]
            print(
                f"  {len(edges(report, 'covered'))} covered; {len(left)} open with both ends reached"
            )
            for start, end, kind in left if options.verbose else []:
                print(f"    {kind} {start} -> {end}")
    seen, runs = set(edges(cover(options, project, "plain"), "covered")), 0
    end = time.monotonic() + options.seconds
    while (seconds := end - time.monotonic()) > 0:
        limit = ["--stop-after", f"{int(seconds * 1000) + 1}ms"]
        seen |= set(edges(cover(options, project, "plain", *limit), "covered"))
        runs += 1
    print(f"plain reruns: {len(seen - baseline)} gained in 1 + {runs} runs")
