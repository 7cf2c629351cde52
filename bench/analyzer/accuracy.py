#!/usr/bin/python3
"""Measures twolane-non-domain-throw against the model-labelled throws of real programs, and prints a Markdown table.

docs/analyzer/accuracy.md has the method. The programs need `scripts/install-packages bench/accuracy`.
"""

import argparse
import csv
import json
import subprocess
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import corpus

CHECK = "twolane-non-domain-throw"
LABELS = ("business", "outage", "other")


class Site(NamedTuple):
    path: Path
    line: int


class Label(NamedTuple):
    kind: str
    reason: str


UNLABELLED = Label("other", "not labelled")


@dataclass
class Share:
    part: int = 0
    whole: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.part + other.part, self.whole + other.whole)

    def __str__(self) -> str:
        return f"{self.part / self.whole:.0%} ({self.part} of {self.whole})" if self.whole else "-"


@dataclass
class Score:
    shares: list[Share]
    mistakes: list[tuple[str, Site, str]] = field(default_factory=list)


COLUMNS = ["precision", "recall", "outages flagged", "recall of the authors' refusals"]


def site_of(entry: dict[str, Any]) -> Site:
    return Site(Path(entry["file"]).resolve(), entry["line"])


def share_in(sites: set[Site], chosen: set[Site]) -> Share:
    return Share(len(sites & chosen), len(sites))


def read_labels(program: corpus.Program, source: Path) -> dict[Site, Label]:
    with (corpus.CORPUS / f"{program.name}.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    labels = {}
    for row in rows:
        site = Site(source / row["path"], int(row["line"]))
        # A new Debian patch can move a line away from its label.
        if row["label"] not in LABELS or row["crc32"] != f"{zlib.crc32(text_at(site).encode()):08x}":
            sys.exit(f"{program.name}.tsv: the label of {row['path']}:{row['line']} does not fit the source")
        labels[site] = Label(row["label"], row["reason"])
    return labels


def text_at(site: Site) -> str:
    """The line, with single spaces between its words."""
    return " ".join(site.path.read_text(errors="replace").split("\n")[site.line - 1].split())


def flagged_sites(report: dict[str, Any], known: set[Site]) -> set[Site]:
    """A finding that stands at the call of a throw helper counts for the known site that one of its notes shows."""
    sites = set()
    for finding in report["findings"]:
        if finding["check"] == CHECK:
            thrown = [note for note in finding["notes"] if "throw" in note["message"]]
            places = [site_of(entry) for entry in (finding, *thrown)]
            sites.add(next((place for place in places if place in known), places[0]))
    return sites


@dataclass
class Analyzer:
    command: list[str]
    options: dict[str, str]

    def report(self, program: corpus.Program, database: Path, knows_refusal_types: bool) -> dict[str, Any]:
        """The refusal types are renamed in both runs, so that they share one index."""
        hidden = {name: f"Type{number}" for number, name in enumerate(program.refusal_types)}
        options = {**self.options, "Handlers": ";".join(program.handlers)}
        if knows_refusal_types:
            options["DomainBases"] = ";".join(hidden.values())
        config = json.dumps({"CheckOptions": {f"{CHECK}.{key}": value for key, value in options.items()}})
        renames = [f"--extra-arg=-D{name}={new_name}" for name, new_name in hidden.items()]
        result = subprocess.run([*self.command, "-p", str(database), f"--config={config}", *renames, "--format=json",
                                 "--lanes", "--quiet"], capture_output=True, text=True)
        # The exit status is of no use: only a part of each program is analysed, so some code is always missing.
        report: dict[str, Any] = json.loads(result.stdout or "{}")
        if not report.get("handlers") or report["unparsed"]:
            sys.exit(f"{result.stderr}twolane-check could not analyse {program.name}")
        (database / ("report.json" if knows_refusal_types else "report-hidden.json")).write_text(result.stdout)
        return report


def score(program: corpus.Program, analyzer: Analyzer, source: Path, database: Path) -> Score:
    labels = read_labels(program, source)
    business, outages = ({site for site in labels if labels[site].kind == kind} for kind in ("business", "outage"))
    report = analyzer.report(program, database, knows_refusal_types=True)
    flagged = flagged_sites(report, set(labels))
    refusals = {site_of(escape) for handler in report["lanes"] for escape in handler["escapes"]
                if escape.get("lane") == "domain"}
    # A rule that is thrown as a refusal type is no mistake, so only the last column counts it.
    business -= refusals
    found = set()
    if refusals:
        found = flagged_sites(analyzer.report(program, database, knows_refusal_types=False), refusals)
    mistakes = [("wrong", site, ": ".join(labels.get(site, UNLABELLED))) for site in sorted(flagged - business)]
    mistakes += [("missed", site, labels[site].reason) for site in sorted(business - flagged)]
    mistakes += [("missed", site, "an authors' refusal") for site in sorted(refusals - found)]
    return Score([share_in(flagged, business), share_in(business, flagged), share_in(outages, flagged),
                  share_in(refusals, found)], mistakes)


def print_row(cells: list[Any]) -> None:
    print(f"| {' | '.join(map(str, cells))} |")


def main() -> None:
    programs = corpus.programs()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", help="the path of twolane-check")
    parser.add_argument("names", nargs="*", metavar="program", help="by default, all that are not held out")
    parser.add_argument("--held-out", action="store_true", help="measure the held-out programs; lists no sites")
    parser.add_argument("--sites", action="store_true", help="list the wrong and the missed sites")
    parser.add_argument("--possible", action="store_true", help="count the findings of both levels")
    parser.add_argument("--reindex", action="store_true", help="parse again, after a change to what is extracted")
    parser.add_argument("--work", type=Path, default=Path("build-accuracy"), help="keeps sources, indexes and reports")
    parser.add_argument("-j", type=int, default=1, help="files to parse at once")
    arguments = parser.parse_intermixed_args()
    if arguments.held_out and arguments.sites:
        parser.error("a program whose sites are read is no longer held out")
    offered = {program.name: program for program in programs if program.held_out == arguments.held_out}
    if unknown := set(arguments.names) - set(offered):
        parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(offered)}")

    analyzer = Analyzer([arguments.check, f"-j{arguments.j}"], {"Confidence": "possible"} if arguments.possible else {})
    scores = {}
    for name in arguments.names or offered:
        source, database = corpus.prepare(offered[name], arguments.work.resolve())
        if arguments.reindex:
            (database / "twolane.index").unlink(missing_ok=True)
        scores[name] = score(offered[name], analyzer, source, database)
        for verdict, site, reason in scores[name].mistakes if arguments.sites else []:
            print(f"{verdict} {site.path}:{site.line} ({reason}) {text_at(site)[:80]}", flush=True)

    print_row(["program", *COLUMNS])
    print_row(["---"] * (len(COLUMNS) + 1))
    for name, result in scores.items():
        print_row([name, *result.shares])
    print_row(["all", *(sum(column, Share()) for column in zip(*(result.shares for result in scores.values())))])


if __name__ == "__main__":
    main()
