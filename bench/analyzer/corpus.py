"""Fetches the programs of corpus/ from Debian, and writes a compilation database for each."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent / "corpus"
SUITE = "bookworm"


@dataclass
class Program:
    """The fields of corpus/<name>.toml. The program's labels are in corpus/<name>.tsv."""

    name: str
    package: str  # a source package of Debian 12
    version: str  # the upstream version that the labels are for
    configure: str  # configures the source tree; it compiles nothing of the program but its code generators
    files: list[str]  # the part of the program that is analysed
    handlers: list[str]  # the Handlers option
    make_in: str = ""  # for make, the folder whose makefile has the commands; else they are in build/
    refusal_types: list[str] = field(default_factory=list)  # the types that the authors keep for refusing a request
    held_out: bool = False  # nobody tunes the analyzer on this program, or reads its findings


def programs() -> list[Program]:
    return [Program(name=path.stem, **tomllib.loads(path.read_text())) for path in sorted(CORPUS.glob("*.toml"))]


def output_of(command: list[str], directory: Path) -> str:
    result = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout[-3000:]}\n{shlex.join(command)} failed in {directory}")
    return result.stdout


def private_apt(state: Path) -> list[str]:
    """An apt-get that knows the source packages of the machine's Debian mirror, and changes nothing outside `state`."""
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "parts").mkdir(exist_ok=True)
    mirrors = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"], state).split()
    if not mirrors:
        sys.exit("apt knows no Debian mirror; run apt-get update first")
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (state / "sources.list").write_text(f"deb-src [signed-by={keyring}] {mirrors[0]} {SUITE} main\n")
    folders = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists", "Cache": "."}
    apt = ["apt-get", *(f"-oDir::{key}={state / path}" for key, path in folders.items())]
    output_of([*apt, "update"], state)
    return apt


def fetch(program: Program, work: Path, source: Path) -> None:
    """Takes any Debian revision of the labelled upstream version, since a mirror keeps only the newest."""
    download = source.with_name("download")
    download.mkdir(parents=True, exist_ok=True)
    output_of([*private_apt(work / "apt"), "source", "--only-source", program.package], download)
    unpacked = download / f"{program.package}-{program.version}"
    if not unpacked.is_dir():
        sys.exit(f"the labels are for {unpacked.name}, and Debian {SUITE} has another version")
    unpacked.rename(source)
    shutil.rmtree(download)


def commands_of_make(top: Path) -> list[dict[str, object]]:
    """The C++ compilations that a makefile would run."""
    # A dry run fails where it needs a library from another folder, and prints every compilation all the same.
    plan = subprocess.run(["make", "--dry-run", "--keep-going", "--print-directory", "V=1"], cwd=top,
                          env={**os.environ, "LC_ALL": "C"}, capture_output=True, text=True)
    directories = [str(top)]
    entries: list[dict[str, object]] = []
    for line in re.sub(r"`test -f [^`]*`", "", plan.stdout).splitlines():
        if match := re.fullmatch(r"make.*: Entering directory '(.*)'", line):
            directories.append(match[1])
        elif re.match(r"make.*: Leaving directory", line):
            directories.pop()
        elif match := re.search(r"\bg\+\+ .* -c (?:.* )?(\S+\.(?:cc|cpp|cxx))(?: .*)?$", line):
            entries.append({"directory": directories[-1], "file": match[1], "arguments": shlex.split(match[0])})
    return entries


def all_commands(home: Path) -> dict[Path, dict[str, Any]]:
    """A configured program's compilations, by source. It is not built, so its generated sources are missing."""
    entries = json.loads((home / "all_commands.json").read_text())
    return {file: entry for entry in entries if (file := (Path(entry["directory"]) / entry["file"]).resolve()).exists()}


def prepare(program: Program, work: Path) -> tuple[Path, Path]:
    """The program's source tree, and a folder with the compilation database of its chosen files."""
    home = work / program.name
    source, whole = home / "source", home / "all_commands.json"
    if not source.exists():
        print(f"fetching {program.package}", file=sys.stderr)
        fetch(program, work, source)
    if not whole.exists():
        print(f"configuring {program.package}", file=sys.stderr)
        output_of(["sh", "-ec", program.configure], source)
        if program.make_in:
            whole.write_text(json.dumps(commands_of_make(source / program.make_in)))
        else:
            shutil.copy(source / "build/compile_commands.json", whole)
    entries = all_commands(home)
    if missing := [file for file in program.files if source / file not in entries]:
        sys.exit(f"the build of {program.name} does not compile {', '.join(missing)}")
    (home / "compile_commands.json").write_text(json.dumps([entries[source / file] for file in program.files]))
    return source, home
