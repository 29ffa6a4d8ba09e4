"""Compares lines and branches with JaCoCo's. Each difference goes to PROJECT.differences."""

import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

SOURCES = "src/main/java/"
CLASS_PATH = "/usr/share/java/org.jacoco.core.jar:/usr/share/java/asm-all.jar"

Line = tuple[str, int]


def lines_of_jacoco(folder: Path) -> dict[Line, list[int]]:
    reader = Path(__file__).with_name("JacocoLines.java")
    inputs = [f"{folder}.jacoco.exec", f"{folder}/target/jacoco"]
    output = subprocess.check_output(
        ["java", "-cp", CLASS_PATH, reader, *inputs], text=True
    )
    rows = [row.split() for row in output.splitlines()]
    return {
        (SOURCES + file, int(line)): [int(it) for it in counts]
        for file, line, *counts in rows
        if (folder / SOURCES / file).exists() and counts[1] != "0"
    }


def compare(folder: Path, report: dict[str, Any]) -> None:
    statements: dict[Line, list[bool]] = defaultdict(list)
    branches: dict[Line, list[bool]] = defaultdict(list)
    for it in report["requirements"]:
        line, is_covered = (
            (it["from"]["file"], it["from"]["line"]),
            it["status"] == "covered",
        )
        if not line[0].startswith(SOURCES):
            continue
        if it["criterion"] == "statement":
            statements[line].append(is_covered)
        # JaCoCo's branches are the outcomes of conditions, and the arms of switches.
        elif (it["criterion"], it["kind"]) in [
            ("all-edges", "true"),
            ("all-edges", "false"),
            ("decision", "arm"),
        ]:
            branches[line].append(is_covered)
    theirs = lines_of_jacoco(folder)
    tally: Counter[str] = Counter()
    differences = []
    for line in sorted({*theirs, *statements, *branches}):
        run, instructions, taken, ways = theirs.get(line, [0, 0, 0, 0])
        verdicts = []
        if instructions and line in statements:
            ours = any(statements[line])
            only = "run only for us" if ours else "run only for JaCoCo"
            verdicts.append(f"lines: {'agree' if ours == (run > 0) else only}")
        elif instructions or line in statements:
            verdicts.append(
                f"lines: only {'JaCoCo has' if instructions else 'we have'}"
            )
        own = branches.get(line, [])
        if len(own) != ways:
            verdicts.append("branching lines: other count")
        elif own:
            more = "more for us" if sum(own) > taken else "more for JaCoCo"
            verdicts.append(
                f"branching lines: {'agree' if sum(own) == taken else more}"
            )
        tally.update(verdicts)
        for verdict in (it for it in verdicts if not it.endswith("agree")):
            text = (
                (folder / line[0]).read_text(errors="replace").split("\n")[line[1] - 1]
            )
            counts = f"{sum(own)}/{len(own)} against {taken}/{ways}"
            differences.append(
                f"{verdict}\t{Path(line[0]).name}:{line[1]}\t{counts}\t{text.strip()}\n"
            )
    Path(f"{folder}.differences").write_text("".join(sorted(differences)))
    for verdict, count in sorted(tally.items()):
        print(f"  against JaCoCo, {verdict}: {count}")
