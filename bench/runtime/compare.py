"""Runs the cases' contenders in turn on a private broker, and prints medians and ratios. bench/run calls this."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import Case, Medians, cases
from interface_cases import interface_cases
from interface_rig import listen_for_tls
from rig import HERE, Figures, Rig

BROKER = HERE.parent.parent / "scripts" / "broker"
RABBITMQ4 = BROKER.with_name("install-rabbitmq4")


def measure(case: Case, rounds: int, without: list[str]) -> dict[str, list[Figures]]:
    names = [name for name in case.contenders if name not in without]
    runs: dict[str, list[Figures]] = {name: [] for name in names}
    for number in range(rounds):
        # Each round starts with another contender, so that none always follows the same one.
        for name in names[number % len(names):] + names[: number % len(names)]:
            runs[name].append(case.contenders[name]())
    return runs


def report(case: Case, runs: dict[str, list[Figures]]) -> None:
    medians: Medians = {}
    print(f"\n{case.name}")
    for name, figures in runs.items():
        medians[name] = {key: statistics.median(run[key] for run in figures) for key in figures[0]}
        line = "  ".join(f"{key} {value:,.{0 if value >= 1000 else 2}f}" for key, value in medians[name].items())
        if "rate" in medians[name]:
            rates = [run["rate"] for run in figures]
            line += f"  (rates {min(rates):,.0f} to {max(rates):,.0f})"
        print(f"  {name:22}{line}")
    for goal in case.goals:
        try:
            value = goal.value(medians)
        except KeyError:
            continue
        met = (goal.at_least is None or value >= goal.at_least) and (goal.at_most is None or value <= goal.at_most)
        bound = f"at least {goal.at_least}" if goal.at_least is not None else f"at most {goal.at_most}"
        print(f"  {'met   ' if met else 'MISSED'} {goal.what}: {value:.2f} ({bound})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rabbitmq", choices=["3.10", "4.2"], help="Debian's 3.10 (the default), or conda-forge's 4.2")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every case's number of messages")
    parser.add_argument("--lines", type=int, default=Rig.lines, help="of the large message, about 75 bytes each")
    parser.add_argument("--without", action="append", default=[], metavar="CONTENDER", help="such as rascal")
    parser.add_argument("names", nargs="*", metavar="CASE", help="the cases to run; all by default")
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.scale, arguments.lines) <= 0:
        parser.error("--rounds, --scale and --lines must be positive")

    with tempfile.TemporaryDirectory(prefix="twolane-bench-") as folder:
        rig = Rig(arguments.build, Path(folder), url="", lines=arguments.lines)
        known = {case.name: case for case in interface_cases(rig, arguments.scale) + cases(rig, arguments.scale)}
        if unknown := [name for name in arguments.names if name not in known]:
            parser.error(f"no case {unknown[0]!r}; there are {', '.join(known)}")
        prefix = subprocess.check_output([RABBITMQ4], text=True).strip() if arguments.rabbitmq == "4.2" else ""
        environment = os.environ | {"TWOLANE_RABBITMQ_PREFIX": prefix}
        listen_for_tls(rig)
        try:
            rig.url = subprocess.check_output([BROKER, "start", rig.broker], text=True, env=environment).strip()
            print("rate: messages a second; cpu_us, broker_us: client's and broker's CPU for each", file=sys.stderr)
            for name in arguments.names or known:
                report(known[name], measure(known[name], arguments.rounds, arguments.without))
        finally:
            subprocess.check_call([BROKER, "stop", rig.broker])


if __name__ == "__main__":
    main()
