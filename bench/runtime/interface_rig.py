"""Runs the contenders of interface_cases.py, and checks that they did all their work."""

import json
import os
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Iterator

from rig import HERE, Figures, Rig, cpu_seconds_of

# BusOptions::topology_refresh, and also the interval of a quorum queue's own housekeeping.
REFRESH_SECONDS = 5


def listen_for_tls(rig: Rig) -> None:
    """Call it before the broker starts."""
    rig.broker.mkdir()
    key, certificate = rig.broker / "tls.key", rig.broker / "tls.pem"
    # rabbitmq-c matches only DNS names.
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
         "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1", "-keyout", key, "-out", certificate],
        check=True, capture_output=True,
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (rig.broker / "tls_url").write_text(f"amqps://guest:guest@127.0.0.1:{port}")
    (rig.broker / "extra.conf").write_text(
        f"listeners.ssl.default = 127.0.0.1:{port}\nssl_options.certfile = {certificate}\nssl_options.keyfile = {key}\n"
    )
    os.environ["SSL_CERT_FILE"] = str(certificate)


@dataclass
class InterfaceRig:
    rig: Rig

    def command(self, contender: str, mode: str, count: int, **numbers: int) -> list[str]:
        program = self.rig.program("bare_interfaces" if contender == "bare" else "interfaces")
        return [program, self.rig.url, mode, str(count), *(f"{name}={value}" for name, value in numbers.items())]

    def can_trace(self) -> bool:
        return "TWOLANE_BUILD_OTEL:BOOL=ON" in (self.rig.build / "CMakeCache.txt").read_text()

    def expect_left(self, count: int) -> None:
        # The broker counts a closed connection's deliveries as ready again only after a moment.
        time.sleep(0.2)
        if (left := self.rig.figures_of("load", -1)["left"]) != count:
            raise RuntimeError(f"the work queue holds {left} messages, not {count}")

    def run(self, contender: str, mode: str, count: int, before: int = 0, after: int = 0, **numbers: int) -> Figures:
        """The work queue holds `before` messages at the start, and must hold `after` at the end."""
        self.rig.load(before)
        figures = self.rig.timed(contender, self.command(contender, mode, count, **numbers), count)
        self.expect_left(after)
        return figures

    def over_tls(self, contender: str, count: int) -> Figures:
        return replace(self.rig, url=(self.rig.broker / "tls_url").read_text()).drain(contender, "success", count)

    @contextmanager
    def own_vhost(self) -> Iterator["InterfaceRig"]:
        """For a case that needs its queues new, or would leave many behind."""
        name = uuid.uuid4().hex

        def control(*arguments: str) -> None:
            script = HERE.parent.parent / "scripts" / "broker"
            subprocess.run([script, "ctl", self.rig.broker, *arguments], check=True, stdout=subprocess.DEVNULL)

        control("add_vhost", name)
        control("set_permissions", "-p", name, "guest", ".*", ".*", ".*")
        yield InterfaceRig(replace(self.rig, url=f"{self.rig.url}/{name}"))
        control("delete_vhost", name)

    def send_later(self, count: int, longest: int) -> Figures:
        with self.own_vhost() as own:
            return own.run("twolane", "send_later", count, longest=longest)

    def subscriptions(self, contender: str, count: int) -> Figures:
        broker = int((self.rig.broker / "beam.pid").read_text())
        figures: Figures = {}
        with self.own_vhost() as own:
            command = (own.command if contender == "bare" else own.rig.command)(contender, "idle", count)
            for start in ("first_start_s", "next_start_s"):
                began = time.monotonic()
                with self.rig.running(command) as process:
                    figures[start] = time.monotonic() - began
                    if start == "next_start_s":
                        figures |= idle_cpu({"idle_cpu_percent": process.pid, "idle_broker_percent": broker})
        return figures

    def errors(self, contender: str, count: int) -> Figures:
        """Parks the messages, lists them, and replays them."""
        self.rig.load(count)
        with self.rig.running(self.command("twolane", "park", count)):
            pass
        figures: Figures = {}
        for action, total in (("list", "total"), ("replay", "replayed")):
            tool = [str(self.rig.build / "bin/twolane"), "--url", self.rig.url, "--service", "bench"]
            tool += ["errors", action, "--json", *(["--all"] if action == "replay" else [])]
            command = self.command("bare", action, count) if contender == "bare" else tool
            began = time.monotonic()
            output = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
            figures[f"{action}_s"] = time.monotonic() - began
            if command is tool and json.loads(output)[total] != count:
                raise RuntimeError(f"the tool did not {action} {count} messages: {output!r}")
        self.expect_left(count)
        return figures


def idle_cpu(processes: dict[str, int]) -> Figures:
    """Percent of a core over two refreshes, once the start's own work is over."""
    time.sleep(2.5 * REFRESH_SECONDS)
    before = {name: cpu_seconds_of(pid) for name, pid in processes.items()}
    time.sleep(2 * REFRESH_SECONDS)
    return {name: (cpu_seconds_of(pid) - before[name]) * 100 / (2 * REFRESH_SECONDS) for name, pid in processes.items()}
