"""Runs one contender against the broker, and checks that it did all its work."""

import json
import os
import resource
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

Figures = dict[str, float]
HERE = Path(__file__).resolve().parent
# The second is what twolane's automatic prefetch reaches.
BARE_PREFETCH = {"bare": 256, "bare-1024": 1024}


@dataclass
class Rig:
    build: Path
    scratch: Path
    url: str
    # Of the large message.
    lines: int = 335

    @property
    def broker(self) -> Path:
        return self.scratch / "broker"

    def program(self, name: str) -> str:
        return str(self.build / "bench" / "runtime" / f"bench_{name}")

    def command(self, contender: str, mode: str, count: int, workers: int = 1) -> list[str]:
        arguments = [self.url, mode, str(count)]
        if contender == "rascal":
            return ["node", str(self.build / "rascal" / "subscriber.js"), *arguments]
        if contender in BARE_PREFETCH:
            return [self.program("bare"), *arguments, str(BARE_PREFETCH[contender])]
        return [self.program("subscriber"), *arguments, str(workers)]

    def figures_of(self, program: str, count: int) -> Figures:
        figures: Figures = json.loads(subprocess.check_output([self.program(program), self.url, str(count)]))
        return figures

    def load(self, count: int) -> None:
        """Makes the queues afresh. A broker that is still clearing up after a large backlog may refuse at first."""
        command = [self.program("load"), self.url, str(count)]
        for _ in range(5):
            if subprocess.call(command) == 0:
                return
            time.sleep(5)
        subprocess.check_call(command)

    @contextmanager
    def running(self, command: list[str]) -> Iterator["subprocess.Popen[str]"]:
        """Yields once the contender is consuming. Its log goes to a file, as a service's would."""
        log = self.scratch / "contender.log"
        with log.open("w") as errors, subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process:
            try:
                if next_line(process) != "ready":
                    raise RuntimeError(f"{command[0]} did not start: {log.read_text()[-2000:]}")
                yield process
            except BaseException:
                process.kill()
                raise
        if process.returncode != 0:
            raise RuntimeError(f"{command[0]} failed: {log.read_text()[-2000:]}")

    def timed(self, contender: str, command: list[str], count: int) -> Figures:
        broker = int((self.broker / "beam.pid").read_text())
        with self.running(command) as process:
            before = cpu_seconds_of(broker)
            figures: Figures = json.loads(next_line(process))
            figures["broker_us"] = (cpu_seconds_of(broker) - before) * 1e6 / count
            if contender == "twolane":
                figures["peak_mb"] = status_of(process.pid, "VmHWM") * 1024 / 1e6
        return figures

    def send(self, contender: str, count: int) -> Figures:
        """Has the contender fill the queue with large messages."""
        self.load(0)
        command = [self.program("send_async"), self.url, contender, str(count), str(self.lines)]
        figures = self.timed(contender, command, count)
        if (found := self.figures_of("load", -1))["left"] != count:
            raise RuntimeError(f"{contender} did not send {count} messages: {found}")
        return figures

    def drain(self, contender: str, mode: str, count: int, workers: int = 1) -> Figures:
        """Fills the queue, and has the contender empty it."""
        if mode == "large":
            self.send("twolane", count)
        else:
            self.load(count)
        figures = self.timed(contender, self.command(contender, mode, count, workers), count)
        # The broker counts a closed connection's deliveries as ready again only after a moment.
        time.sleep(0.2)
        found = self.figures_of("load", -1)
        if found["rejections"] != (count if mode == "domain" else 0) or (mode != "failing" and found["left"] > 0):
            raise RuntimeError(f"{contender} did not finish {mode} for {count} messages: {found}")
        return figures

    def latency(self, contender: str, count: int) -> Figures:
        self.load(0)
        with self.running(self.command(contender, "domain", count)) as process:
            figures = self.figures_of("ping", count)
            next_line(process)
        return figures

    def idle(self, subscriptions: int, seconds: float) -> Figures:
        with self.running(self.command("twolane", "idle", subscriptions)) as process:
            before = cpu_seconds_of(process.pid)
            time.sleep(seconds)
            files = {os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()}
            return {
                "cpu_percent": (cpu_seconds_of(process.pid) - before) / seconds * 100,
                "threads": status_of(process.pid, "Threads"),
                "connections": sum(name.startswith("socket:") for name in files),
            }

    def compile_time(self, name: str, optimisation: str) -> Figures:
        def used() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        before = used()
        include = HERE.parent.parent / "runtime" / "include"
        source = HERE / f"compile_{name}.cpp"
        output = self.scratch / "compiled.o"
        subprocess.check_call(["g++", "-std=c++20", optimisation, "-I", include, "-c", source, "-o", output])
        return {"seconds": used() - before}


def next_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout is not None
    return process.stdout.readline().strip()


def status_of(pid: int, field: str) -> int:
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields[field].split()[0])


def cpu_seconds_of(pid: int) -> float:
    return sum(int(stat.read_text().split()[0]) for stat in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
