"""Prints how many mutants threadchart and cargo-mutants judge for each CPU-minute.

Both run `cargo test`, and only mutants whose tests were run count. threadchart is charged for all
that it does, from an empty cache. cargo-mutants may be given a shard, so its first build and its
baseline are taken off its time.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

CRATES = ["slab@0.4.12", "semver@1.0.27"]
# cargo-mutants exits with these when mutants are missed or time out.
PEER_STATUSES = (0, 2, 3)


def cpu_seconds(
    command: list[str], folder: Path, statuses: tuple[int, ...] = (0,)
) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if run.returncode not in statuses:
        raise SystemExit(f"{' '.join(command)} failed:\n{run.stderr.decode()}")
    return spent() - start


def source_of(crate: str, scratch: Path) -> Path:
    if Path(crate).is_dir():
        return Path(crate)
    cpu_seconds(["cargo", "info", crate], scratch)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(home.glob(f"registry/src/*/{crate.replace('@', '-')}"))


def own(binary: str, sample: str, project: Path, scratch: Path) -> tuple[int, float]:
    result = scratch / "result.json"
    options = ["--sample", sample, "--work", str(scratch / "work"), "--cost", "0"]
    output = ["--format", "json", "--out", str(result)]
    command = [binary, "mutate", ".", *options, *output, "--", "cargo", "test"]
    seconds = cpu_seconds(command, project)
    total = json.loads(result.read_text())["total"]
    return total["generated"] - total["unreached"], seconds


def peer(binary: str, shard: str, project: Path, scratch: Path) -> tuple[int, float]:
    options = ["--shard", shard, "--sharding", "round-robin", "--output", str(scratch)]
    seconds = cpu_seconds([binary, "mutants", *options], project, PEER_STATUSES)
    seconds -= cpu_seconds(["cargo", "test"], project)
    counts = json.loads((scratch / "mutants.out/outcomes.json").read_text())
    return counts["caught"] + counts["missed"] + counts["timeout"], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", required=True)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--shard", default="0/1", help="of cargo-mutants, from 0")
    parser.add_argument("--sample", default="100", help="of threadchart's mutants")
    parser.add_argument("crates", nargs="*", default=CRATES)
    arguments = parser.parse_args()
    for variable in ["CARGO_TARGET_DIR", "RUST_BACKTRACE"]:
        os.environ.pop(variable, None)
    print("| Crate | Tool | Mutants run | CPU s | For each CPU-minute | Ratio |")
    print("|---|---|---|---|---|---|")
    for crate in arguments.crates:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            project = scratch / "project"
            built = shutil.ignore_patterns("target")
            shutil.copytree(source_of(crate, scratch), project, ignore=built)
            cpu_seconds(["cargo", "fetch"], project)
            ours = own(arguments.binary, arguments.sample, project, scratch)
            theirs = peer(arguments.peer, arguments.shard, project, scratch)
        for tool, (count, seconds) in [
            ("cargo-mutants", theirs),
            ("threadchart", ours),
        ]:
            rate = count / seconds * 60
            ratio = rate / (theirs[0] / theirs[1] * 60)
            cells = [
                crate,
                tool,
                count,
                f"{seconds:.1f}",
                f"{rate:.0f}",
                f"{ratio:.1f}×",
            ]
            print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
