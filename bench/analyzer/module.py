#!/usr/bin/python3
"""Measures what the module adds to a run of clang-tidy, against a twolane-check run that links all of it."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import projects
from speed import run

CHECKED_FILES = 50
REPEATS = 5


def seconds(command: list[str], findings: int) -> float:
    runs = [run(command, stderr=subprocess.DEVNULL) for _ in range(REPEATS)]
    if any(each.output.count("[twolane-") != findings for each in runs):
        sys.exit(f"{command[0]} did not report {findings} findings")
    return statistics.median(each.seconds for each in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", help="the path of twolane-check, from a Release build")
    parser.add_argument("module", help="the module of the same build")
    parser.add_argument("tidy", help="a clang-tidy of the same LLVM version")
    parser.add_argument("--files", type=int, default=1000, help="the size of the project")
    arguments = parser.parse_args()
    if arguments.files < 2 * CHECKED_FILES:
        parser.error(f"the project needs at least {2 * CHECKED_FILES} files")
    with tempfile.TemporaryDirectory(prefix="twolane-bench-") as folder:
        project = projects.service(Path(folder), arguments.files, with_standard_library=False)
        # Files with no handler of their own, whose finding only the index can show.
        files = [command[-1] for number, command in enumerate(project.commands) if number % projects.FILES_PER_HANDLER]
        files = files[::len(files) // CHECKED_FILES][:CHECKED_FILES]
        common = ["-p", str(project.build), "--quiet", "--config={}"]
        tidy = [arguments.tidy, "-load", arguments.module, "--checks=-*,twolane-*", *common]
        # Without the module, and with one cheap check so that clang-tidy parses the files.
        stock = [arguments.tidy, "--checks=-*,misc-unused-alias-decls", *common]
        first, batch = -seconds([*stock, files[0]], 0), -seconds([*stock, *files], 0)
        run([*tidy, files[0]], stderr=subprocess.DEVNULL)
        first += seconds([*tidy, files[0]], 1)
        batch += seconds([*tidy, *files], len(files))
        whole = seconds([arguments.check, *common], project.findings)
    print("| the module adds, to | time | of a twolane-check run with nothing changed |")
    print("| --- | --- | --- |")
    further = (batch - first) / (len(files) - 1)
    for title, cost in [("the first file of a process", first), ("each further file", further)]:
        print(f"| {title} | {1000 * cost:.1f} ms | {cost / whole:.1%} |")


if __name__ == "__main__":
    main()
