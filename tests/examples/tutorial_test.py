"""Follows docs/tutorial.md from top to bottom, with an installed copy of the build whose folder is the argument."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pika

from client import Client, with_edits
from vhost import new_vhost
from waiting import PATIENCE, until

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?:^<!-- from (\S+) -->\n)?^```(\w+)\n(.*?)^```", re.S | re.M)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
# A command exits with 0, unless the page shows one of these in its output.
STATUSES = {"warning:": 1, "rejected  ": 3, "faulted  ": 4}


def lines_of(text):
    return {line.strip() for line in text.splitlines()} - {""}


def pattern_of(shown):
    """A line `...` stands for any lines, and `...` within a line for any part of it."""
    return "".join("(?:.*\n)+" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
                   for line in shown.splitlines())


class Tutorial(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder = self.scratch / "products"
        self.folder.mkdir()
        cmake, prefix = Path(os.environ["CMAKE_COMMAND"]), self.scratch / "prefix"
        subprocess.run([cmake, "--install", sys.argv[1], "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
        self.clangd = prefix / "bin/twolane-clangd"
        self.environment = os.environ | {"PATH": f"{prefix}/bin:{cmake.parent}:{os.environ['PATH']}"}
        self.url = new_vhost()
        self.service = None

    def test_its_code_builds_and_its_commands_print_what_it_shows(self):
        for source, language, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
            if language == "console":
                for command, shown in COMMAND.findall(block):
                    self.enter(command, shown)
            else:
                self.write(ROOT / source, block)
        self.assertEqual(self.service.returncode, 0)
        self.assertEqual((self.folder / "main.cpp").read_text(),
                         (ROOT / "examples/tutorial/3-database/main.cpp").read_text())

    def write(self, source, block):
        file, text = self.folder / source.name, source.read_text()
        before = file.read_text() if file.exists() else ""
        self.assertEqual(lines_of(text) - lines_of(before) - lines_of(block), set(), "the page leaves these out")
        self.assertLessEqual(lines_of(block), lines_of(text))
        if source.parent.name == "2-fixed" and os.environ["TWOLANE_HAS_CLANGD"] == "1":
            self.assertEqual(self.fixed_in_the_editor(), text)
        file.write_text(text)

    def fixed_in_the_editor(self):
        # Keeps the developer's own settings out, and saves the seconds that indexing the standard library takes.
        (self.scratch / "clangd").mkdir()
        (self.scratch / "clangd/config.yaml").write_text("Index:\n  StandardLibrary: No\n")
        settings = {"XDG_CONFIG_HOME": str(self.scratch), "XDG_CACHE_HOME": str(self.scratch), "CLANGD_FLAGS": ""}
        editor = Client([self.clangd, "--background-index=false"], self.folder, self.environment | settings)
        self.addCleanup(editor.close)
        found = sorted(editor.open("main.cpp"), key=lambda each: each["range"]["start"]["line"])
        self.assertEqual([(each["range"]["start"]["line"] + 1, each["code"]) for each in found],
                         [(16, "twolane-non-domain-throw"), (22, "twolane-missing-on-error")])
        edits = []
        for diagnostic, name in zip(found, ("DomainError", "generic_rejection")):
            [fix] = [fix for title, fix in editor.quick_fixes("main.cpp", diagnostic).items() if name in title]
            edits += fix
        text = with_edits(editor.texts["main.cpp"], edits)
        self.assertEqual(editor.type("main.cpp", text), [])
        self.assertEqual(editor.exit(), 0)
        return text

    def enter(self, command, shown):
        print("$", command, flush=True)
        if command == "export TWOLANE_URL=amqp://localhost":
            self.environment["TWOLANE_URL"] = self.url
        elif command.endswith(" &"):
            self.start_service(command.removesuffix(" &"))
        elif command == "kill $!":
            self.service.terminate()
            self.assertEqual(self.service.wait(PATIENCE), 0)
        elif command.startswith("cmake "):
            result = self.shell(command)
            self.assertEqual(result.returncode, 0, result.stdout)
        elif "'SELECT " in command:
            # The service is still at work on the replayed message, which a person would not be quick enough to see.
            until(lambda: self.shell(command).stdout == shown, f"the output {shown!r}")
        else:
            # A loaded machine may need more than the tool's 30 seconds.
            result = self.shell(f"{command} --timeout {PATIENCE}" if command.startswith("twolane send") else command)
            self.assertRegex(result.stdout, rf"\A{pattern_of(shown)}\Z")
            self.assertEqual(result.returncode, next((STATUSES[text] for text in STATUSES if text in shown), 0))

    def shell(self, command):
        return subprocess.run(command, shell=True, cwd=self.folder, env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def start_service(self, command):
        self.service = self.enterContext(
            subprocess.Popen(f"exec {command}", shell=True, cwd=self.folder, env=self.environment))
        self.addCleanup(self.service.kill)
        parameters = pika.URLParameters(f"{self.url}?heartbeat=0&socket_timeout={PATIENCE}&stack_timeout={PATIENCE}")
        with pika.BlockingConnection(parameters) as connection:
            def consumes():
                self.assertIsNone(self.service.poll(), "the service ended")
                try:
                    with connection.channel() as channel:
                        return channel.queue_declare("products/products.reserve", passive=True).method.consumer_count
                except pika.exceptions.ChannelClosedByBroker:
                    return False

            until(consumes, "the service to subscribe")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
