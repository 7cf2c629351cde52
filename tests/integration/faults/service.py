"""Runs subject.cpp, and reads its journal and its log."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from waiting import PATIENCE, until

SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")


class Service:
    """One instance, over all its restarts. The settings are those that subject.cpp reads."""

    def __init__(self, folder, environment=None, wrapper=(), stderr=None, **settings):
        self.process = None
        self._stderr = stderr
        self._command = [*wrapper, os.environ["TWOLANE_SUBJECT"], json.dumps(settings)]
        self._environment = {**os.environ, **(environment or {})}
        self._folder = Path(tempfile.mkdtemp(dir=folder))
        self._entries = []
        self._read = 0

    def launch(self):
        with open(self._folder / "journal", "ab") as journal, open(self._folder / "log", "ab") as log:
            self.process = subprocess.Popen(self._command, stdout=journal, stderr=self._stderr or log,
                                            env=self._environment)
        return self

    def start(self):
        self.launch().await_health(ready=True)
        return self

    def stop(self):
        self.process.terminate()
        self.await_exit(0)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def running(self):
        return self.process.poll() is None

    def await_exit(self, expected):
        status = self.process.wait(PATIENCE)
        assert status == expected, f"the service ended with {status}, not {expected}:\n{self.log()[-3000:]}"

    def close(self):
        """Ends it, and fails if a sanitizer has spoken in any of its lives."""
        try:
            if self.running():
                self.stop()
        finally:
            self.kill()
        log = self.log()
        if report := SANITIZER_REPORT.search(log):
            raise AssertionError(log[max(report.start() - 200, 0):][:20000])

    def raw_log(self):
        return (self._folder / "log").read_bytes()

    def log(self):
        return self.raw_log().decode(errors="replace")

    def entries(self, event):
        with open(self._folder / "journal", "rb") as journal:
            journal.seek(self._read)
            fresh = journal.read()
        whole = fresh[:fresh.rfind(b"\n") + 1]
        self._read += len(whole)
        # SIGKILL can cut a write at a page boundary, and the next process then continues that line.
        self._entries += [json.loads(line[line.rfind(b"{"):]) for line in whole.splitlines()]
        return [entry for entry in self._entries if entry["event"] == event]

    def ids(self, event):
        return [entry["id"] for entry in self.entries(event)]

    def health(self):
        own = [entry for entry in self.entries("health") if entry["pid"] == self.process.pid]
        return own[-1] if own else {}

    def until(self, condition, what):
        """Waits like `waiting.until`, but not for a service that has died."""
        def met():
            alive = self.running()
            value = condition()
            assert value or alive, f"the service ended with {self.process.returncode} before {what}"
            return value

        try:
            return until(met, what)
        except AssertionError as error:
            raise AssertionError(f"{error}; its log ends:\n{self.log()[-3000:]}") from None

    def await_health(self, **wanted):
        self.until(lambda: wanted.items() <= self.health().items(), f"health {wanted}")

    def await_log(self, text, count=1):
        self.until(lambda: self.log().count(text) >= count, f"{text!r} in the log")

    def await_starts(self, count):
        self.until(lambda: len(self.entries("start")) >= count, f"{count} starts")

    def await_reports(self, count):
        """Needs `journal_reports`. A message is reported when the broker has confirmed all that follows from it."""
        self.until(lambda: len(self.entries("report")) >= count, f"{count} reports")
