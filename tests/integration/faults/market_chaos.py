"""The chaos run with a ledger in PostgreSQL: traders buy from each other while services, the broker and the database
are killed, and one command in ten is sent twice. Each trader must end with what the answers say.

TWOLANE_SUBJECT names the market_subject program.
"""

import argparse
import collections
import contextlib
import itertools
import json
import sys
import tempfile
import time

from chaos import Chaos, deal
from database import Database
from ledger import Ledger
from waiting import until

TRADERS, STOCK, MONEY = 100, 20, 200
DECK = ["kill_service", "kill_service", "cut_links", "kill_broker", "restart_database", "kill_database"]


class Answers(Ledger):
    def send(self, jobs):
        """Half of the repeats follow their originals at once, so that two workers have them together."""
        soon, later = [], []
        for job in jobs:
            soon += [job] * (2 if int(job["id"]) % 20 == 0 else 1)
            later += [job] * (int(job["id"]) % 20 == 10)
        super().send(soon + later)

    def notes(self):
        return {name for name, seen in self.outcomes.items() if "note" in seen}

    def notes_in_order(self):
        """In the order of their first arrivals. Call it once, at the end."""
        def read(channel):
            # The count in a declare's reply would not do: a busy quorum queue is reported as empty.
            first = channel.basic_get(f"{self._scope}-notes", auto_ack=True)
            if first[0] is None:
                return []
            others = itertools.islice(channel.consume(f"{self._scope}-notes", auto_ack=True), first[0].message_count)
            return list(dict.fromkeys(json.loads(body)["id"] for _, _, body in [first, *others]))

        return self._insist(read)

    def _declare(self, channel):
        super()._declare(channel)
        # `read` gives back what it has prefetched, and that loses its place. So the order has a queue of its own.
        channel.queue_declare(f"{self._scope}-notes", durable=True, arguments={"x-queue-type": "quorum"})
        channel.queue_bind(f"{self._scope}-notes", f"{self._scope}.out", f"{self._scope}.out.note")


class Market(Chaos):
    ledger_type = Answers

    def __init__(self, stack, seed, middleware):
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="twolane-market-", dir="/tmp"))
        self.database = Database(folder)
        self.database.start()
        stack.callback(self.database.stop)
        self.database.rows(f"""
            CREATE TABLE traders (id int PRIMARY KEY, stock int NOT NULL, money int NOT NULL);
            INSERT INTO traders SELECT generate_series(0, {TRADERS - 1}), {STOCK}, {MONEY};
            CREATE TABLE shipments (trade text); CREATE TABLE notes (id text)""")
        self.middleware = middleware
        self.quiet = self.database.folder / "quiet"
        self.trades = []
        super().__init__(stack, seed, nodes=1, ordered=False, database=self.database.url, middleware=middleware,
                         quiet=str(self.quiet))

    def jobs(self, count):
        for number in range(count):
            buyer, seller = self.random.sample(range(TRADERS), 2)
            self.trades.append({"id": str(number), "act": "succeed", "buyer": buyer, "seller": seller,
                                "quantity": self.random.randint(1, 10), "price": self.random.randint(1, 100),
                                "ms": self.random.choice((0, 0, 1, 5)), "flaky": self.random.random() < 0.05})
        return self.trades

    def restart_database(self, _):
        self.database.stop()
        self.database.start()

    def kill_database(self, _):
        self.database.kill()
        self.database.start()

    def column(self, sql):
        return [row[0] for row in self.database.rows(sql)]

    def done(self):
        return [trade for trade in self.trades if "done" in self.ledger.outcomes.get(trade["id"], ())]

    def finish(self):
        """Waits for the shipments and the outbox too. What never comes shows in `faults_found`."""
        def all_through():
            self.supervise()
            self.ledger.read()
            return (all(service.health().get("quiet") for service in self.services)
                    and {trade["id"] for trade in self.done()} <= set(self.column("SELECT trade FROM shipments"))
                    and set(self.column("SELECT id FROM notes")) <= self.ledger.notes())

        self.quiet.touch()
        with contextlib.suppress(AssertionError):
            until(all_through, "shipments and notes")
        return super().finish()

    def faults_found(self):
        kinds = {trade["id"]: set(self.ledger.outcomes.get(trade["id"], ())) for trade in self.trades}
        stock, money = [STOCK] * TRADERS, [MONEY] * TRADERS
        for trade in self.done():
            for trader, sign in ((trade["buyer"], 1), (trade["seller"], -1)):
                stock[trader] += sign * trade["quantity"]
                money[trader] -= sign * trade["price"]
        held = [tuple(map(int, row)) for row in self.database.rows("SELECT stock, money FROM traders ORDER BY id")]
        shipped = collections.Counter(self.column("SELECT trade FROM shipments"))
        due = collections.Counter(trade["id"] for trade in self.done())
        notes, last, overtaken = self.ledger.notes_in_order(), {}, 0
        for life, number in (map(int, note.split("-")) for note in notes):
            overtaken += number < last.get(life, -1)
            last[life] = number
        return {"commands with no answer": sum(not seen for seen in kinds.values()),
                "commands with both answers": sum({"done", "refused"} <= seen for seen in kinds.values()),
                "commands parked": sum("parked" in seen for seen in kinds.values()),
                "stock made or lost": abs(sum(each for each, _ in held) - TRADERS * STOCK),
                "money made or lost": abs(sum(each for _, each in held) - TRADERS * MONEY),
                "traders whose holdings differ from the answers": sum(a != b for a, b in zip(held, zip(stock, money))),
                "shipments too many or too few": (shipped - due).total() + (due - shipped).total(),
                "notes sent or committed, but not both": len(set(notes) ^ set(self.column("SELECT id FROM notes"))),
                "notes out of order": overtaken}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1500)
    parser.add_argument("--faults", type=int, default=len(DECK))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-middleware", action="store_true",
                        help="give each handler a plain transaction; succeeds only if the ledger then goes wrong")
    options = parser.parse_args()

    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        market = Market(stack, options.seed, not options.without_middleware)
        faults = deal(market.random, options.faults, DECK)
        market.run(options.messages, faults)
        found = {"messages left in queues": market.finish(), **market.faults_found()}
        repeats = int(market.column("SELECT sum(repeats) FROM twolane_inbox")[0]) if market.middleware else 0
    done, notes = len(market.done()), len(market.ledger.notes())
    print(f"seed {options.seed}, {time.monotonic() - began:.0f} s, faults {dict(collections.Counter(faults))}")
    print(f"{options.messages} commands, {done} of them done; {repeats} repeats met a stored row; {notes} notes")
    for name, count in found.items():
        print(f"{count:7} {name}")
    if options.without_middleware:
        return 0 if found["traders whose holdings differ from the answers"] else 1
    exercised = 0 < done < options.messages and repeats >= options.messages // 10 and notes > 0
    return 0 if exercised and not any(found.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
