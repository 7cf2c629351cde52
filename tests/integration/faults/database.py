"""A PostgreSQL of a test's own, by way of scripts/postgres."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from waiting import PATIENCE, until

SCRIPT = Path(__file__).resolve().parents[3] / "scripts" / "postgres"


class Database:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.url = f"host={folder} user=twolane dbname=postgres"
        self._process = None

    def start(self):
        def answers():
            # After a kill it refuses to start until the last of its old processes has gone.
            if self._process is None or self._process.poll() is not None:
                with open(self.folder / "log", "ab") as log:
                    self._process = subprocess.Popen([SCRIPT, self.folder, "--deadlock_timeout=50ms"], stderr=log)
            return subprocess.run(["pg_isready", "--quiet", "--dbname", self.url]).returncode == 0

        until(answers, "PostgreSQL")

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait(PATIENCE)

    def kill(self):
        """Sends SIGKILL to the server and to each of its sessions."""
        server = self._process.pid
        self._process.send_signal(signal.SIGSTOP)
        for child in Path(f"/proc/{server}/task/{server}/children").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def rows(self, sql):
        output = subprocess.run(["psql", "--no-psqlrc", "--quiet", "--csv", "--tuples-only", "--dbname", self.url,
                                 "--command", sql], check=True, stdout=subprocess.PIPE, text=True).stdout
        return [line.split(",") for line in output.splitlines()]
