"""A broker of a test's own, by way of scripts/broker."""

import os
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[3] / "scripts" / "broker"
# For advanced.config, in a broker that is restarted. A dead-lettering to a queue that is still starting may not be
# confirmed, and by default the broker repeats it only after three minutes or more.
PROMPT_DEAD_LETTERING = "{dead_letter_worker_publisher_confirm_timeout, 20000}"


class Broker:
    def __init__(self, folder, peer=None):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self._environment = {**os.environ, **({"TWOLANE_BROKER_PEER": str(peer.folder)} if peer else {})}

    @property
    def url(self):
        return (self.folder / "url").read_text().strip()

    @property
    def node(self):
        return f"twolane-{self.url.rpartition(':')[2]}@localhost"

    def run(self, command, *arguments):
        return subprocess.run([SCRIPT, command, self.folder, *arguments], env=self._environment, check=True,
                              stdout=subprocess.PIPE, text=True).stdout

    def ctl(self, *arguments):
        return self.run("ctl", "--quiet", *arguments)
