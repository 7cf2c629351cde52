"""The cases for all that is not a subscriber's ordinary work. Each runs on a small input, and on ten times that."""

from functools import partial
from typing import Callable

from cases import Case, Goal, ratio
from interface_rig import InterfaceRig
from rig import Figures, Rig

AS_FAST = [Goal("rate against bare", ratio("rate", "twolane", "bare"), at_least=0.9)]


def no_more_than_bare(*figures: str) -> list[Goal]:
    return [Goal(f"{figure} against bare", ratio(figure, "twolane", "bare"), at_most=1.1) for figure in figures]


def beside_bare(name: str, run: Callable[[str], Figures], goals: list[Goal]) -> Case:
    return Case(name, {contender: partial(run, contender) for contender in ("twolane", "bare")}, goals)


def sized_cases(rig: InterfaceRig, scale: float, size: int) -> list[Case]:
    """`size` multiplies the body for sends and requests, the longest delay for delays, and otherwise the count."""

    def scaled(count: int) -> int:
        return max(10, round(count * scale))

    def send(name: str, count: int, threads: int) -> Case:
        run = partial(rig.run, mode="send", count=count, after=count, threads=threads, bytes=250 * size)
        return beside_bare(name, run, AS_FAST)

    def request(name: str, count: int, gateways: int, window: int) -> Case:
        run = partial(rig.run, mode="request", count=count, gateways=gateways, window=window, bytes=250 * size)
        return beside_bare(name, run, AS_FAST)

    many = scaled(10_000 * size)
    observers = ["metered", "traced"] if rig.can_trace() else ["metered"]
    return [
        send("send", scaled(500), threads=1),
        send("send_threads", scaled(2_000), threads=8),
        request("request", scaled(250), gateways=1, window=1),
        request("requests", scaled(10_000), gateways=1, window=200),
        request("gateway", scaled(1_000), gateways=10, window=1),
        request("gateways", scaled(10_000), gateways=10, window=20),
        beside_bare("tls", partial(rig.over_tls, count=many), AS_FAST),
        Case(
            "observed",
            {mode: partial(rig.run, "twolane", mode, many, before=many) for mode in ("unobserved", *observers)},
            [Goal(f"{mode} against unobserved", ratio("rate", mode, "unobserved"), at_least=0.9) for mode in observers],
        ),
        # The wait is long enough for all to have failed before the first falls due.
        beside_bare(
            "retries",
            partial(rig.run, mode="retry", count=many, before=many, wait=1000 * size),
            no_more_than_bare("most_late_s"),
        ),
        Case(
            "delays",
            {"twolane": partial(rig.send_later, 20, longest=1000 * size)},
            [
                Goal("the latest, in seconds", lambda medians: medians["twolane"]["most_late_s"], at_most=1),
                Goal("the earliest, in seconds", lambda medians: medians["twolane"]["least_late_s"], at_least=0),
            ],
        ),
        beside_bare("errors", partial(rig.errors, count=many), no_more_than_bare("list_s", "replay_s")),
        beside_bare(
            "subscriptions",
            partial(rig.subscriptions, count=scaled(100 * size)),
            no_more_than_bare("first_start_s", "next_start_s", "idle_broker_percent"),
        ),
    ]


def interface_cases(rig: Rig, scale: float) -> list[Case]:
    small, large = (sized_cases(InterfaceRig(rig), scale, size) for size in (1, 10))
    return small + [Case(f"{case.name}_x10", case.contenders, case.goals) for case in large]
