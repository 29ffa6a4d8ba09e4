"""Measures what probes cost in firmware: instructions, flash and RAM.

usage: firmware.py THREADCHART FOLDER [CRATE...]

FOLDER takes the copies and builds. Each CRATE is the folder of a `no_std` library.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[4] / "fixtures"
TARGET = "thumbv7m-none-eabi"
# Level 0 is a debug build, and the others are release builds.
LEVELS = ["0", "s", "3"]
QEMU = (
    "timeout 60 qemu-system-arm -cpu cortex-m3 -machine lm3s6965evb -display none -nic none"
    " -semihosting-config enable=on,target=native -singlestep -d exec,nochain"
)

# In the order of the fixture's `main`, each with the criterion that gives it its probe.
CASES = {
    "statement": "statement",
    "decision": "decision",
    "conditions": "mcdc",
    "section": "all-edges-s",
    "receive_from_one": "all-edges-s",
    "send_among_several": "all-edges-s",
    "receive_from_several": "all-edges-s",
    "take_signal": "all-edges-s",
}


def output(*command: str | Path, folder: Path | None = None, level: str = "0") -> str:
    environment = os.environ | {"CARGO_PROFILE_RELEASE_OPT_LEVEL": level}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


class Bench:
    def __init__(self, threadchart: Path, folder: Path) -> None:
        self.threadchart = threadchart
        self.folder = folder

    def copy(self, project: Path) -> Path:
        copy = self.folder / project.name
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(project, copy, copy_function=shutil.copy)
        manifest = copy / "Cargo.toml"
        if "[workspace]" not in manifest.read_text():
            manifest.write_text(manifest.read_text() + "\n[workspace]\n")
        return copy

    def instrument(self, project: Path, *options: str) -> tuple[Path, int]:
        """Gives the copy, and the size of its buffer."""
        copy = project.with_name(project.name + "-probed")
        command = [
            "instrument",
            "--on=target",
            "--format=json",
            *options,
            "--out",
            str(copy),
        ]
        written = json.loads(output(self.threadchart, *command, folder=project))
        return copy, written["firmware"]["ram_bytes"]

    def build(self, project: Path, binary: str, level: str) -> Path:
        built = self.folder / "built"
        # Cargo takes a copy for its original, unless it looks newer.
        for source in project.glob("**/src/**/*.rs"):
            source.touch()
        command = ["cargo", "build", "-q", "--bin", binary, "--target-dir", str(built)]
        profile, folder = ("dev", "debug") if level == "0" else ("release", "release")
        output(*command, "--profile", profile, folder=project, level=level)
        return built / TARGET / folder / binary

    def instructions(self, image: Path) -> dict[str, int]:
        """Counts what ran from each call of `boundary` to the next."""
        trace = self.folder / "trace"
        command = [*QEMU.split(), "-D", str(trace), "-kernel", str(image)]
        subprocess.run(command, check=True, capture_output=True)
        symbols = output("nm", image).splitlines()
        address = next(
            int(it[:8], 16) & ~1 for it in symbols if it.endswith(" boundary")
        )
        steps = [
            int(line.split("/")[1], 16)
            for line in trace.open()
            if line.startswith("Trace")
        ]
        calls = [index for index, step in enumerate(steps) if step == address]
        return {case: end - start for case, start, end in zip(CASES, calls, calls[1:])}

    def probes(self) -> None:
        project = self.copy(FIXTURES / "cover/firmware")
        for level in LEVELS:
            image = self.build(project, "costs", level)
            plain = self.instructions(image), sizes(image)
            for criterion in dict.fromkeys(CASES.values()):
                options = [
                    f"--criteria={criterion}",
                    "--no-probes=src/bin/costs/main.rs",
                ]
                image = self.build(
                    self.instrument(project, *options)[0], "costs", level
                )
                probed = self.instructions(image), sizes(image)
                for case in (it for it in CASES if CASES[it] == criterion):
                    steps, flash = (
                        new[case] - old[case] for old, new in zip(plain, probed)
                    )
                    print(
                        f"opt-level {level}, {case}: {steps} instructions, {flash} bytes"
                    )

    def example(self) -> None:
        project = self.copy(FIXTURES / "examples/eps-firmware")
        copy, ram = self.instrument(project)
        report_ram(project, ram)
        for level in LEVELS[:2]:
            flash = [
                flash_of(self.build(it, "eps-firmware", level))
                for it in (project, copy)
            ]
            print(f"opt-level {level}, example: flash {flash[0]} -> {flash[1]} bytes")

    def library(self, crate: Path) -> None:
        project = self.copy(crate)
        report_ram(project, self.instrument(project, "src")[1])


def sizes(image: Path) -> dict[str, int]:
    """The bytes of each case's function, with its closures."""
    symbols = [it.split(maxsplit=3) for it in output("nm", "-SC", image).splitlines()]
    sized = [(it[3].split("::"), int(it[1], 16)) for it in symbols if len(it) == 4]
    return {
        case: sum(size for path, size in sized if path[1:3] == ["cases", case])
        for case in CASES
    }


def flash_of(image: Path) -> int:
    text, data = output("size", image).splitlines()[1].split()[:2]
    return int(text) + int(data)


def report_ram(project: Path, ram: int) -> None:
    """Modules of tests get no probes, and their lines do not count."""
    files = (
        it
        for it in project.glob("**/src/**/*.rs")
        if "test" not in str(it.relative_to(project))
    )
    texts = (
        re.split(r"#\[cfg\(.*test.*\]\s*(?:pub\S* )?mod \w+ \{", it.read_text())[0]
        for it in files
    )
    lines = [line.strip() for text in texts for line in text.splitlines()]
    code = sum(1 for line in lines if line and not line.startswith("//"))
    print(
        f"{project.name}: {ram} bytes of RAM; {1000 * ram // len(lines)} for each 1,000 of its"
        f" {len(lines)} lines, {1000 * ram // code} for each 1,000 of its {code} lines of code"
    )


def main() -> None:
    threadchart, folder, *crates = (Path(it).resolve() for it in sys.argv[1:])
    bench = Bench(threadchart, folder)
    for crate in crates:
        bench.library(crate)
    bench.probes()
    bench.example()


if __name__ == "__main__":
    main()
