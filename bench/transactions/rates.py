"""Measures the transactions middleware beside a plain transaction and NServiceBus's statements, with fsync on.

The contenders take turns, round after round. Each figure is the median of its rounds, and so is each ratio.
"""

import argparse
import os
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PEERS = {"plain": "a plain transaction", "nservicebus": "NServiceBus's statements",
         "nservicebus-prepared": "the same, prepared"}
TABLES = """
    CREATE TABLE stock (product int PRIMARY KEY, quantity int NOT NULL) WITH (fillfactor = 90);
    INSERT INTO stock SELECT generate_series(0, 9999), 0;
    CREATE TABLE their_outbox (message_id varchar(200) PRIMARY KEY, dispatched boolean NOT NULL DEFAULT false,
                               dispatched_at timestamp, version varchar(23), operations jsonb NOT NULL);
    CREATE INDEX ON their_outbox (dispatched_at);
"""


class Server:
    def __init__(self, stack: ExitStack, folder: Path, program: Path) -> None:
        self.folder = folder
        self.program = program
        # wal_level only spares the filling of the large table its log. Commits are flushed as usual.
        settings = ["--shared_buffers=1GB", "--max_wal_size=8GB", "--wal_level=minimal", "--max_wal_senders=0",
                    "--maintenance_work_mem=1GB", "--log_min_messages=panic"]
        process = stack.enter_context(subprocess.Popen([str(CHECKOUT / "scripts/postgres"), str(folder), *settings]))
        stack.callback(process.send_signal, signal.SIGQUIT)
        while subprocess.call(["pg_isready", "--quiet", "--dbname", self.url("postgres")]) != 0:
            if process.poll() is not None:
                raise SystemExit("PostgreSQL did not start")
            time.sleep(0.2)

    def url(self, database: str) -> str:
        return f"host={self.folder} user=twolane dbname={database}"

    def sql(self, database: str, sql: str) -> str:
        return subprocess.check_output(["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--dbname",
                                        self.url(database), "--command", sql], text=True).strip()

    def create(self, database: str, stored_rows: int) -> None:
        """Half of the stored rows are past their seven days, so that the clean-up never runs out of work."""
        self.sql("postgres", f"CREATE DATABASE {database}")
        self.sql(database, TABLES + (CHECKOUT / "runtime/postgres/postgres.sql").read_text() + f"""
            ALTER TABLE twolane_inbox DROP CONSTRAINT twolane_inbox_pkey; DROP INDEX twolane_inbox_age;
            INSERT INTO twolane_inbox
            SELECT id, id, now() - interval '14 days' * (1 - n::float8 / {max(stored_rows, 1)}), 0, 'bench',
                   'inbox_bench.reserve', id, repeat('x', 120)::bytea
            FROM (SELECT n, md5(n::text)::uuid AS id FROM generate_series(1, {stored_rows}) AS n OFFSET 0) AS ids;
            ALTER TABLE twolane_inbox ADD PRIMARY KEY (id);
            CREATE INDEX twolane_inbox_age ON twolane_inbox (service, stored_at)""")
        if stored_rows > 0:
            self.sql(database, "VACUUM ANALYZE twolane_inbox")
        self.sql(database, "CHECKPOINT")

    def rate(self, bus: str, database: str, contender: str, workers: int, count: int) -> float:
        before = int(self.sql(database, "SELECT sum(quantity) FROM stock"))
        rate = float(subprocess.check_output(
            [str(self.program), bus, self.url(database), contender, str(workers), str(count)]))
        taken = before - int(self.sql(database, "SELECT sum(quantity) FROM stock"))
        if taken != count:
            raise SystemExit(f"{contender} committed {taken} updates for {count} messages")
        return rate


def print_row(server: Server, title: str, bus: str, runs: list[tuple[str, str]], workers: int,
              options: argparse.Namespace) -> None:
    """The first run's rate, and each other's with the first's ratio to it."""
    rounds = [[server.rate(bus, database, contender, workers, options.messages) for database, contender in runs]
              for _ in range(options.rounds)]
    cells = [f"{statistics.median(rates[0] for rates in rounds):,.0f}"]
    for index in range(1, len(runs)):
        ratios = [rates[0] / rates[index] for rates in rounds]
        cells.append(f"{statistics.median(rates[index] for rates in rounds):,.0f}: {statistics.median(ratios):.2f}"
                     f" ({min(ratios):.2f} to {max(ratios):.2f})")
    print(f"| {title} | {workers} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_transactions")
    parser.add_argument("--messages", type=int, default=5000, help="for each contender in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--stored-rows", type=int, default=10_000_000, help="0 leaves that comparison out")
    parser.add_argument("--no-broker", action="store_true", help="leave the rows with RabbitMQ out")
    options = parser.parse_args()

    with ExitStack() as stack:
        def scratch() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="twolane-bench-", dir="/tmp")))

        server = Server(stack, scratch(), options.program)
        server.create("small", 0)
        buses = {"memory://": "memory://bench"}
        if not options.no_broker:
            script, folder = str(CHECKOUT / "scripts/broker"), str(scratch())
            stack.callback(subprocess.call, [script, "stop", folder])
            buses["RabbitMQ"] = subprocess.check_output([script, "start", folder], text=True).strip()

        print(f"Messages a second, and the ratios. {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
        print(f"| bus | workers | twolane | {' | '.join(PEERS.values())} |\n{'| --- ' * (3 + len(PEERS))}|")
        for title, bus in buses.items():
            for workers in (1, 8):
                print_row(server, title, bus, [("small", name) for name in ("twolane", *PEERS)], workers, options)
        if options.stored_rows > 0:
            server.create("large", options.stored_rows)
            print(f"\n| bus | workers | {options.stored_rows:,} rows | few rows |\n{'| --- ' * 4}|")
            for workers in (1, 8):
                print_row(server, "memory://", buses["memory://"], [("large", "twolane"), ("small", "twolane")],
                          workers, options)
            added = 2 * options.rounds * options.messages
            deleted = options.stored_rows + added - int(server.sql("large", "SELECT count(*) FROM twolane_inbox"))
            print(f"\nThe clean-up deleted {deleted:,} rows while {added:,} were added. Load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
