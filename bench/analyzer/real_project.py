#!/usr/bin/python3
"""Times the clang-tidy module on the whole of MPD, against clang-tidy with one cheap check, in CPU seconds.

It needs `scripts/install-packages bench/accuracy`. Each file gets its own process, as under run-clang-tidy.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus
from speed import Run, run

CHECK = "twolane-non-domain-throw"


def tidy_run(command: list[str], file: str) -> Run:
    result = run([*command, file], stderr=subprocess.STDOUT)
    if result.status != 0:
        sys.exit(f"{result.output[-3000:]}\nclang-tidy failed on {file}")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="the module, from a Release build")
    parser.add_argument("tidy", help="a clang-tidy of the same LLVM version")
    parser.add_argument("--every", type=int, default=10, help="time every so many files; all are indexed")
    parser.add_argument("--work", type=Path, default=Path("build-accuracy"), help="keeps the sources")
    arguments = parser.parse_args()

    program = next(program for program in corpus.programs() if program.name == "mpd")
    _, home = corpus.prepare(program, arguments.work.resolve())
    entries = {str(file): entry for file, entry in corpus.all_commands(home).items()}
    files = sorted(entries)
    sample = files[::arguments.every]
    options = {"Handlers": ";".join(program.handlers), "DomainBases": ";".join(program.refusal_types)}
    config = json.dumps({"CheckOptions": {f"{CHECK}.{key}": value for key, value in options.items()}})

    with tempfile.TemporaryDirectory(prefix="twolane-bench-") as build:
        (Path(build) / "compile_commands.json").write_text(json.dumps([entries[file] for file in files]))
        common = ["-p", build, "--quiet", f"--config={config}", "--extra-arg=-w"]
        module = [arguments.tidy, "-load", arguments.module, "--checks=-*,twolane-*", *common]
        stock = [arguments.tidy, "--checks=-*,misc-unused-alias-decls", *common]
        first = tidy_run(module, sample[0])
        pairs = [(tidy_run(stock, file), tidy_run(module, file)) for file in sample]

    if not any(f"[{CHECK}]" in ours.output for _, ours in pairs):
        sys.exit("the module found nothing in these files")
    without, with_module = (sum(pair[side].seconds for pair in pairs) / len(pairs) for side in (0, 1))
    print(f"{len(files)} files, of which {len(sample)} were timed\n")
    print("| | CPU seconds | against clang-tidy alone |\n| --- | --- | --- |")
    print(f"| clang-tidy alone, for each file | {without:.2f} | |")
    print(f"| with the module, for each file | {with_module:.2f} | {with_module / without:.2f} |")
    print(f"| the first run, which indexes all | {first.seconds:.0f} | {first.seconds / without / len(files):.2f} |")


if __name__ == "__main__":
    main()
