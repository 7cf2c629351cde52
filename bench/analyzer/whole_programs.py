#!/usr/bin/python3
"""Measures twolane-check against `clang -fsyntax-only` on whole programs of the corpus, and prints a Markdown table.

It needs `scripts/install-packages bench/accuracy`. Times are CPU times. It exits 1 if a target is missed.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import corpus
from speed import COLD_TARGET, UNCHANGED_TARGET, Run, run

MEMORY_TARGET = 1.5


def parse(entry: dict[str, Any], clang: str) -> Run:
    arguments = entry.get("arguments") or shlex.split(entry["command"])
    return run(["env", "-C", entry["directory"], clang, *arguments[1:], "-fsyntax-only", "-w"], subprocess.DEVNULL)


def meets_targets(program: corpus.Program, work: Path, check: str, clang: str) -> bool:
    """Prints the program's row."""
    _, home = corpus.prepare(program, work)
    entries = [entry for file, entry in corpus.all_commands(home).items() if file.suffix != ".c"]
    # The program is not built, so a file that needs a generated header does not parse, and is left out.
    parses = [(entry, result) for entry in entries if (result := parse(entry, clang)).status == 0]
    build = home / "whole"
    build.mkdir(exist_ok=True)
    (build / "compile_commands.json").write_text(json.dumps([entry for entry, _ in parses]))
    for cache in build.glob("twolane.*"):
        cache.unlink()
    config = json.dumps({"CheckOptions": {"Handlers": ";".join(program.handlers)}})
    command = [check, "-p", str(build), "--quiet", f"--config={config}", "--allow=unseen-code", "-j1"]
    cold, unchanged = run(command, subprocess.DEVNULL), run(command, subprocess.DEVNULL)
    if cold.status != 1 or unchanged.output != cold.output:
        sys.exit(f"twolane-check exited {cold.status} on {program.name}; expected findings, twice alike")
    seconds = sum(result.seconds for _, result in parses)
    megabytes = max(result.megabytes for _, result in parses)
    print(f"| {program.name}, {len(parses)} files | {seconds:.0f} s | {cold.seconds:.0f} s "
          f"({cold.seconds / seconds:.2f}) | {unchanged.seconds:.2f} s ({unchanged.seconds / seconds:.1%}) "
          f"| {megabytes:.0f}/{cold.megabytes:.0f} ({cold.megabytes / megabytes:.2f}) |", flush=True)
    return (cold.seconds <= COLD_TARGET * seconds and unchanged.seconds <= UNCHANGED_TARGET * seconds
            and cold.megabytes <= MEMORY_TARGET * megabytes)


def main() -> None:
    programs = {program.name: program for program in corpus.programs() if not program.held_out}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", help="the path of twolane-check, from a Release build")
    parser.add_argument("clang", help="a clang++ of the same LLVM version")
    parser.add_argument("names", nargs="+", metavar="program", choices=programs, help="a name in corpus/")
    parser.add_argument("--work", type=Path, default=Path("build-accuracy"), help="keeps the sources")
    arguments = parser.parse_args()
    print("| program | clang | cold run (ratio) | nothing changed (ratio) | peak MB, clang/cold (ratio) |")
    print("| --- | --- | --- | --- | --- |")
    misses = [name for name in arguments.names
              if not meets_targets(programs[name], arguments.work.resolve(), arguments.check, arguments.clang)]
    if misses:
        sys.exit("missed: " + ", ".join(misses))


if __name__ == "__main__":
    main()
