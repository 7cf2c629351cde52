"""Sends a mix of jobs to three instances of a service while things fail, and checks each job's outcome.

The seed fixes the jobs and the order of the faults. TWOLANE_SUBJECT names the fault_subject program.
"""

import argparse
import collections
import contextlib
import math
import random
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from broker import PROMPT_DEAD_LETTERING, Broker
from ledger import Ledger
from proxy import Proxy
from scene import new_scope
from service import Service
from waiting import PATIENCE, until

INSTANCES = 3
KEYS = 50
ACTS = {"succeed": 60, "reject": 20, "flaky": 12, "fail": 2, "bug": 3, "undecodable": 3}
# Shuffled and dealt again and again, so that even a short run meets each.
DECK = ["kill_service"] * 3 + ["stop_service", "cut_links", "cut_publisher", "cut_consumer", "silence_links",
                               "restart_broker", "kill_broker"]


class Chaos:
    ledger_type = Ledger

    def __init__(self, stack, seed, nodes, ordered, **settings):
        self.random = random.Random(seed)
        self.scope = new_scope()
        self.work_queue = f"{self.scope}/{self.scope}.job"
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="twolane-chaos-")))
        self.brokers = []
        self.leader = None
        self.ordered = ordered
        self.sent = []
        for number in range(nodes):
            self.add_node(stack, folder / f"node{number}")
        self.ledger = self.ledger_type([broker.url for broker in self.brokers], self.scope)
        self.services, self.proxies = [], []
        for number in range(INSTANCES):
            proxies = [Proxy(self.brokers[(number + step) % nodes].url) for step in range(nodes)]
            service = Service(folder, url=proxies[0].url, fallback_urls=[proxy.url for proxy in proxies[1:]],
                              scope=self.scope, service=self.scope, heartbeat=3, connect_timeout=600_000,
                              stop_timeout=2000, topology_refresh=1000, retry_wait=200, ordered=ordered, **settings)
            stack.callback(service.launch().kill)
            service.await_health(ready=True)
            self.services.append(service)
            self.proxies.append(proxies)

    def add_node(self, stack, folder):
        first = self.brokers[0] if self.brokers else None
        broker = Broker(folder, peer=first)
        (folder / "advanced.config").write_text("[{rabbit, [" + PROMPT_DEAD_LETTERING + "]}].")
        stack.callback(lambda: (folder / "settings").exists() and broker.run("kill"))
        broker.run("start")
        if first:
            for command in (["stop_app"], ["reset"], ["join_cluster", first.node], ["start_app"]):
                broker.ctl(*command)
        self.brokers.append(broker)

    def jobs(self, count):
        acts = self.random.choices(list(ACTS), list(ACTS.values()), k=count)
        for place in self.random.sample(range(count), 1 + count // 25_000):
            acts[place] = "crash"
        return [{"id": str(number), "act": act, "ms": self.random.choice((0, 0, 1, 5, 40)),
                 "key": str(self.random.randrange(KEYS))}
                for number, act in enumerate(acts)]

    def links(self, instance, role=None):
        return [link for proxy in self.proxies[instance] for link in proxy.links(role)]

    def kill_service(self, instance):
        self.services[instance].kill()

    def stop_service(self, instance):
        self.services[instance].process.terminate()

    def cut_links(self, instance, role=None):
        for link in self.links(instance, role):
            link.cut()

    def cut_publisher(self, instance):
        self.cut_links(instance, "publisher")

    def cut_consumer(self, instance):
        self.cut_links(instance, "consumer")

    def silence_links(self, instance):
        for link in self.links(instance):
            link.silence()

    def restart_broker(self, _):
        self.brokers[0].run("restart")

    def kill_broker(self, _):
        self.brokers[0].run("kill")
        self.brokers[0].run("start")

    def find_leader(self):
        """Brings back the node that was killed last, which the other two have had to do without."""
        for broker in self.brokers:
            broker.run("start")

        def leader_of_three():
            rows = self.brokers[0].ctl("list_queues", "name", "leader", "online").splitlines()
            nodes = [re.findall(r"twolane-\d+@localhost", row) for row in rows if row.split()[0] == self.work_queue]
            return nodes and len(nodes[0]) == 4 and nodes[0][0]

        node = until(leader_of_three, "a leader and three members")
        self.leader = next(broker for broker in self.brokers if broker.node == node)

    def kill_leader(self, _):
        self.leader.run("kill")

    def supervise(self):
        for service in self.services:
            if not service.running():
                # SIGTERM may come before a process that was just launched has begun to catch it.
                assert service.process.returncode in (0, -signal.SIGKILL, -signal.SIGTERM), service.log()[-20000:]
                service.launch()

    def await_outcomes(self, but):
        """Waits, for as long as there is progress, until no more than `but` jobs are without an outcome."""
        fewest, deadline = None, None
        while True:
            self.supervise()
            self.ledger.read()
            missing = len(self.ledger.missing())
            if missing != fewest:
                fewest, deadline = missing, time.monotonic() + 2 * PATIENCE
            if missing <= but or time.monotonic() > deadline:
                return
            time.sleep(0.05)

    def run(self, count, faults):
        jobs = self.sent = self.jobs(count)
        for number, fault in enumerate(faults):
            share = jobs[number * count // len(faults):(number + 1) * count // len(faults)]
            if fault == "kill_leader":
                self.find_leader()
            # The fault finds handlers at work, and is followed by more.
            self.ledger.send(share[:len(share) * 3 // 4])
            getattr(self, fault)(self.random.randrange(INSTANCES))
            self.ledger.send(share[len(share) * 3 // 4:])
            sent = len(self.ledger.expected)
            print(f"{number + 1:3} {fault}: {sent - len(self.ledger.missing())} of {sent} have ended", flush=True)
            self.await_outcomes(but=len(share) // 2)
        self.await_outcomes(but=0)

    def finish(self):
        """Lets the repeats run out too, since they must end as the first run did. Returns what is left in queues."""
        waiting = f"{self.work_queue}/held" if self.ordered else f"{self.scope}/delay/200ms"
        queues = (self.work_queue, waiting, f"{self.scope}.suspect")
        deadline = time.monotonic() + 2 * PATIENCE
        while True:
            self.supervise()
            time.sleep(0.5)
            if any(map(self.ledger.depth, queues)) and time.monotonic() < deadline:
                continue
            for service in self.services:
                service.process.terminate()
            for service in self.services:
                service.process.wait(PATIENCE)
            left = sum(map(self.ledger.depth, queues))
            if left == 0 or time.monotonic() > deadline:
                break
        for service in self.services:
            service.close()
        self.ledger.read()
        return left

    def overtakers(self):
        """The jobs that began before the last attempt of the one before them in their key. A job's id is its number."""
        began = {}
        for entry in sorted((entry for service in self.services for entry in service.entries("start")),
                            key=lambda entry: entry["time"]):
            began.setdefault((entry["id"], entry["attempt"]), entry["time"])
        overtakers, last_attempt = [], {}
        for job in self.sent:
            if job["act"] == "undecodable":
                continue
            if began.get((job["id"], 1), 0) <= last_attempt.get(job["key"], 0):
                overtakers.append(job["id"])
            last_attempt[job["key"]] = began.get((job["id"], {"flaky": 2, "fail": 3}.get(job["act"], 1)), math.inf)
        return overtakers


def deal(chance, count, deck=DECK):
    faults = []
    while len(faults) < count:
        faults += chance.sample(deck, len(deck))
    return faults[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=3000)
    parser.add_argument("--faults", type=int, default=len(DECK))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cluster", action="store_true", help="three nodes; each fault kills the queue's leader")
    parser.add_argument("--ordered", action="store_true", help="order the jobs by a key, and check that order")
    options = parser.parse_args()

    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        chaos = Chaos(stack, options.seed, 3 if options.cluster else 1, options.ordered)
        faults = ["kill_leader"] * options.faults if options.cluster else deal(chaos.random, options.faults)
        chaos.run(options.messages, faults)
        left = chaos.finish()
        redelivered = sum(entry["again"] and entry["attempt"] == 1
                          for service in chaos.services for entry in service.entries("start"))
        overtakers = chaos.overtakers()
    ledger = chaos.ledger
    missing, wrong = ledger.missing(), ledger.wrong()
    print(f"seed {options.seed}, {time.monotonic() - began:.0f} s, faults {dict(collections.Counter(faults))}")
    print(f"sent {len(ledger.expected)}: {dict(collections.Counter(ledger.expected.values()))}")
    print(f"lost {len(missing)} {missing[:10]}, wrong {len(wrong)} {list(wrong.items())[:10]}, left in queues {left}")
    print(f"first attempts that were redeliveries {redelivered}, repeated outcomes {ledger.repeats()}")
    print(f"jobs that overtook another of their key {len(overtakers)} {overtakers[:10]}")
    if redelivered == 0:
        print("no fault met a message in flight, so this run proves nothing")
    return 0 if redelivered and not (missing or wrong or left or (options.ordered and overtakers)) else 1


if __name__ == "__main__":
    sys.exit(main())
