"""The benchmark's cases: who runs in each round, and the goals that the medians are held to."""

from dataclasses import dataclass
from typing import Callable

from rig import Figures, Rig

Medians = dict[str, Figures]


@dataclass
class Goal:
    what: str
    value: Callable[[Medians], float]
    at_least: float | None = None
    at_most: float | None = None


@dataclass
class Case:
    name: str
    contenders: dict[str, Callable[[], Figures]]
    goals: list[Goal]


def ratio(figure: str, ours: str, theirs: str) -> Callable[[Medians], float]:
    return lambda medians: medians[ours][figure] / medians[theirs][figure]


def against_ideal(contender: str, workers: int) -> Callable[[Medians], float]:
    """For handlers that block for 5 ms."""
    return lambda medians: medians[contender]["rate"] / (workers / 0.005)


def cases(rig: Rig, scale: float) -> list[Case]:
    def scaled(count: int) -> int:
        return max(1, round(count * scale / 100)) * 100

    def drain(contender: str, mode: str, count: int, workers: int = 1) -> Callable[[], Figures]:
        return lambda: rig.drain(contender, mode, scaled(count), workers)

    def send(contender: str, count: int) -> Callable[[], Figures]:
        return lambda: rig.send(contender, scaled(count))

    def compile_time(name: str, optimisation: str) -> Callable[[], Figures]:
        return lambda: rig.compile_time(name, optimisation)

    as_good_as_bare = [
        Goal("rate against bare", ratio("rate", "twolane", "bare"), at_least=1),
        Goal("rate against bare with the same prefetch", ratio("rate", "twolane", "bare-1024"), at_least=1),
        Goal("client's CPU against bare", ratio("cpu_us", "twolane", "bare"), at_most=1),
    ]
    twice_bare = [Goal("rate against bare", ratio("rate", "twolane", "bare"), at_least=2)]

    return [
        Case(
            "success",
            {
                "twolane": drain("twolane", "success", 100_000),
                "bare": drain("bare", "success", 100_000),
                "bare-1024": drain("bare-1024", "success", 100_000),
                "rascal": drain("rascal", "success", 100_000),
                "twolane, 1% failing": drain("twolane", "failing", 100_000),
            },
            [
                *as_good_as_bare,
                Goal("rate against rascal", ratio("rate", "twolane", "rascal"), at_least=2.5),
                Goal("healthy rate with 1% failing", ratio("rate", "twolane, 1% failing", "twolane"), at_least=0.9),
            ],
        ),
        Case(
            "domain",
            {
                "twolane": drain("twolane", "domain", 50_000),
                "bare": drain("bare", "domain", 50_000),
                "bare-1024": drain("bare-1024", "domain", 50_000),
                "rascal": drain("rascal", "domain", 10_000),
            },
            [
                *as_good_as_bare,
                Goal("rate against rascal", ratio("rate", "twolane", "rascal"), at_least=5),
            ],
        ),
        Case("large", {name: drain(name, "large", 5_000) for name in ("twolane", "bare")}, twice_bare),
        Case("send_async", {name: send(name, 5_000) for name in ("twolane", "bare")}, twice_bare),
        Case(
            "latency",
            {
                "twolane": lambda: rig.latency("twolane", scaled(1000)),
                "bare": lambda: rig.latency("bare", scaled(1000)),
            },
            [
                Goal("median against bare", ratio("median_ms", "twolane", "bare"), at_most=1.25),
                Goal("99th percentile against bare", ratio("p99_ms", "twolane", "bare"), at_most=1.25),
            ],
        ),
        Case(
            "blocking",
            {
                "64 workers": drain("twolane", "blocking", 40_000, 64),
                "ordered by 1,000 keys": drain("twolane", "ordered_blocking", 40_000, 64),
            },
            [
                Goal("rate against the ideal", against_ideal("64 workers", 64), at_least=0.9),
                Goal("ordered against unordered", ratio("rate", "ordered by 1,000 keys", "64 workers"), at_least=0.9),
            ],
        ),
        Case(
            "middleware",
            {"three layers": drain("twolane", "middleware", 100_000), "none": drain("twolane", "success", 100_000)},
            [Goal("rate against none", ratio("rate", "three layers", "none"), at_least=0.97)],
        ),
        Case(
            "stuck",
            {"one stuck": drain("twolane", "stuck", 100_000, 8), "none stuck": drain("twolane", "success", 100_000, 8)},
            [Goal("the others' rate", ratio("rate", "one stuck", "none stuck"), at_least=0.9)],
        ),
        # Seven workers whose handlers block for 5 ms need a minute for these, and the eighth is stuck until then.
        Case(
            "minute",
            {"one stuck": drain("twolane", "stuck_blocking", 84_000, 8)},
            [Goal("rate against the ideal of seven", against_ideal("one stuck", 7), at_least=0.9)],
        ),
        Case(
            "backlog",
            {
                "million": drain("twolane", "success", 1_000_000),
                "tenth": drain("twolane", "success", 100_000),
                "bare million": drain("bare", "success", 1_000_000),
                "bare tenth": drain("bare", "success", 100_000),
            },
            [
                Goal("peak memory against the tenth", ratio("peak_mb", "million", "tenth"), at_most=1.1),
                Goal("peak memory in MB", lambda medians: medians["million"]["peak_mb"], at_most=50),
                Goal("time for each message against the tenth", ratio("rate", "tenth", "million"), at_most=1.1),
            ],
        ),
        Case(
            "compile",
            {
                f"{name} {level}": compile_time(name, level)
                for level in ("-O0", "-O2")
                for name in ("twolane", "json")
            },
            [
                Goal(f"against JSON, {level}", ratio("seconds", f"twolane {level}", f"json {level}"), at_most=1.5)
                for level in ("-O0", "-O2")
            ],
        ),
        # Last, because its 200 queues stay in the broker.
        Case(
            "idle",
            {"200": lambda: rig.idle(200, 10 * scale), "1": lambda: rig.idle(1, 1 * scale)},
            [
                Goal("threads against one subscription", ratio("threads", "200", "1"), at_most=1),
                Goal("connections against one subscription", ratio("connections", "200", "1"), at_most=1),
                Goal("percent of a core", lambda medians: medians["200"]["cpu_percent"], at_most=1),
            ],
        ),
    ]
