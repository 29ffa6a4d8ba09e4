"""Confirms and replays the deadlocks of labelled cases, and steers the correct ones."""

import argparse
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

DEADLOCKS = {
    "lock-order-cycle",
    "double-lock",
    "blocks-holding-lock",
    "wait-cycle",
    "never-signalled",
    "guard-across-await",
    "lock-not-released",
}
RACES = {"data-race", "non-atomic-update"}
MANIFEST = """[package]
name = "case"
version = "0.0.0"
edition = "2021"

[dependencies]
crossbeam-channel = "0.5"
lazy_static = "1"
once_cell = "1"
parking_lot = "0.12"
tokio = { version = "1", features = ["macros", "rt-multi-thread", "sync", "time"] }

[workspace]
"""
LIBRARIES = re.compile(
    r"\b(tokio|crossbeam_channel|parking_lot|lazy_static|once_cell)::"
)
# A replay finds the program built.
ONCE = 'sum=$(find . -name "*.{0}" | sort | xargs cat | cksum); [ "$(cat built 2>&1)" = "$sum" ] || {{ {1} && echo "$sum" >built; }} && {2}'


def sources(case: Path) -> list[Path]:
    files = sorted(case.rglob("*")) if case.is_dir() else [case]
    return [file for file in files if file.suffix in (".java", ".rs")]


def main_class(case: Path) -> str:
    for file in sources(case):
        text = file.read_text()
        if (at := text.find("void main(")) >= 0:
            types = re.findall(r"^(?:\w+ )*(?:class|enum) (\w+)", text[:at], re.M)
            return ".".join(re.findall(r"^package ([\w.]+)", text, re.M) + types[-1:])
    raise ValueError(f"{case} has no main")


def lay_out(case: Path, text: str, scratch: Path) -> tuple[Path, str]:
    """Gives the project and its command. Cases take turns in a few folders, which keep their runtimes."""
    is_java = sources(case)[0].suffix == ".java"
    uses_cargo = not is_java and (case.is_dir() or bool(LIBRARIES.search(text)))
    project = scratch / ("java" if is_java else "cargo" if uses_cargo else "rustc")
    shutil.rmtree(project, ignore_errors=True)
    if case.is_dir():
        shutil.copytree(case, project, copy_function=shutil.copy)
    else:
        file = project / ("src/main.rs" if uses_cargo else case.name)
        file.parent.mkdir(parents=True)
        shutil.copy(case, file)
    if is_java:
        build = "javac -J-XX:TieredStopAtLevel=1 -d out $(find . -name '*.java')"
        return project, ONCE.format("java", build, f"java -cp out {main_class(case)}")
    if not uses_cargo:
        build = f"rustc --edition 2021 {case.name} -o program"
        return project, ONCE.format("rs", build, "./program")
    if not case.is_dir():
        (project / "Cargo.toml").write_text(MANIFEST)
    return project, "cargo run --quiet"


def run(
    options: argparse.Namespace, project: Path, command: str, *words: str
) -> tuple[int, Any, str]:
    work = ["--work", str(options.scratch / "work"), "--format", "json"]
    line = [str(options.binary), *words, ".", *work, "--", "sh", "-c", command]
    done = subprocess.run(line, cwd=project, capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return done.returncode, json.loads(done.stdout), done.stderr


def confirmed(report: Any, rules: set[str]) -> list[Any]:
    findings = report["findings"]
    return [f for f in findings if f["outcome"] == "confirmed" and f["rule"] in rules]


def try_faulty(
    options: argparse.Namespace, project: Path, command: str, rules: set[str]
) -> tuple[list[str], str]:
    """Gives what to count it as, and what to print."""
    _, report, log = run(options, project, command, "confirm", "--budget", "5m")
    found = [it for it in confirmed(report, rules) if it["run"] <= 3]
    if not found:
        reasons = [f"{it['rule']}: {it['reason']}" for it in report["findings"]]
        return [], f"MISSED {reasons}" + (log if options.verbose else "")
    words = ["confirm", "--replay", found[0]["schedule"]]
    replays = (run(options, project, command, *words) for _ in range(options.replays))
    again = sum(bool(confirmed(it[1], rules)) for it in replays)
    counts = ["confirmed", f"confirmed in run {found[0]['run']}"]
    counts += ["replayed at least 19 in 20"] * (20 * again >= 19 * options.replays)
    return counts, f"run {found[0]['run']}, replayed {again} of {options.replays}"


def try_correct(
    options: argparse.Namespace, project: Path, command: str
) -> tuple[list[str], str]:
    _, report, _ = run(options, project, command, "confirm")
    if confirmed(report, DEADLOCKS | RACES):
        return ["CONFIRMED"], "CONFIRMED"
    runs = 0
    for aim in ("edges", "random"):
        words = ["cover", f"--steer={aim}", "--budget", options.budget]
        status, report, log = run(options, project, command, *words)
        if status != 0:
            return ["FAILED"], f"FAILED\n{log}"
        runs += (report["runs"][0]["steered"] or {"runs": 0})["runs"]
    return ["passed"] + ["steered runs"] * runs, f"passed {runs} steered runs"


def measure(options: argparse.Namespace) -> None:
    tally: Counter[str] = Counter()
    for case in sorted(options.folder.iterdir()):
        text = "".join(file.read_text() for file in sources(case))
        if not re.search(r"(void|fn) main\(", text) or not re.search(
            options.only, case.name
        ):
            continue
        marks = re.findall(r"// expect: ([\w|-]+)", text)
        rules = {rule for mark in marks for rule in mark.split("|")}
        sorts = [("deadlock", DEADLOCKS), ("race", RACES)]
        sort = next((name for name, own in sorts if rules & own), None)
        sort = sort if rules else "correct"
        if sort is None or sort not in options.sorts:
            continue
        project, command = lay_out(case, text, options.scratch)
        if sort == "correct":
            counts, remark = try_correct(options, project, command)
        else:
            counts, remark = try_faulty(options, project, command, rules)
        tally.update([f"{sort} cases"] + [f"{sort}: {it}" for it in counts])
        print(f"{case.name:48} {sort:9} {remark}")
    for name, count in sorted(tally.items()):
        print(f"{count:5} {name}")
