"""Copies of the examples, with or without a mutant, and the commands that run in them."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[4] / "fixtures/examples"
JAVAC = "javac -J-XX:TieredStopAtLevel=1 -d classes"
JAVA = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp classes"


@dataclass
class Bench:
    binary: Path
    scratch: Path
    language: str
    sample: int
    seed: int

    def copy(self, example: str, purpose: str, mutant: Any = None) -> Path:
        name = f"{example}-{self.language}"
        project = self.scratch / purpose / name
        shutil.rmtree(project, ignore_errors=True)
        ignored = shutil.ignore_patterns("target", ".threadchart")
        shutil.copytree(EXAMPLES / name, project, ignore=ignored)
        if mutant:
            patch = ["patch", "--quiet", "-p1"]
            subprocess.run(
                patch, input=mutant["diff"], text=True, cwd=project, check=True
            )
        return project

    def threadchart(self, project: Path, *words: str, given: str = "") -> str:
        environment = os.environ | {"XDG_CACHE_HOME": str(self.scratch / "cache")}
        line = [str(self.binary), *words]
        done = subprocess.run(
            line,
            cwd=project,
            env=environment,
            input=given,
            capture_output=True,
            text=True,
        )
        if done.returncode > 1 or done.returncode == 1 and words[0] != "check":
            raise SystemExit(done.stderr)
        return done.stdout

    def report(self, project: Path, command: str, *words: str, given: str = "") -> Any:
        line = [command, ".", "--format", "json", *words]
        return json.loads(self.threadchart(project, *line, given=given))


def shell(
    project: Path, script: str, seconds: int, given: str = ""
) -> tuple[bool, str]:
    """Whether the script passes in that time, and what it prints."""
    process = subprocess.Popen(
        ["sh", "-c", script],
        cwd=project,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    try:
        output = process.communicate(given, timeout=seconds)[0]
        return process.returncode == 0, output
    except subprocess.TimeoutExpired:
        return False, ""
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
