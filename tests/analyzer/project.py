"""A small C++ project in a temporary folder, and the analyzer's programs run on it."""

import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

CHECKOUT = pathlib.Path(__file__).resolve().parents[2]
CHECK = os.environ["TWOLANE_CHECK"]
CLANG_TIDY = os.environ["TWOLANE_CLANG_TIDY"]
CMAKE = os.environ["TWOLANE_CMAKE"]
CXX = os.environ["TWOLANE_CXX"]
MAJOR = os.environ["TWOLANE_LLVM_MAJOR"]
MODULE = os.environ["TWOLANE_MODULE"]
RUNTIME_FLAGS = ["-isystem", str(CHECKOUT / "runtime/include"), "-I", str(CHECKOUT / "tests/lit/Inputs")]

# Most tests need neither the runtime nor the standard library, and parse in no time without them.
PRELUDE = """#pragma once
#define HANDLER [[clang::annotate("twolane::handler")]]
struct Refused { Refused(const char* = "") {} };
"""
HANDLER_FILE = """#include "prelude.hpp"
void place(int quantity);
HANDLER void on_order(int quantity) { place(quantity); }
int main() { on_order(1); }
"""
RULE_FILE = """#include "prelude.hpp"
void place(int quantity) {
  if (quantity < 1) throw Refused("cart is empty");
}
"""


def warnings(result):
    """Each warning as "file:line", in the order printed."""
    return re.findall(r"^(?:.*/)?([^/\n]+:\d+):\d+: (?:warning|error): .*\[twolane-", result.stdout, re.MULTILINE)


class ProjectTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="twolane test ")
        self.addCleanup(folder.cleanup)
        self.root = pathlib.Path(folder.name).resolve()
        self.index = self.root / "build/twolane.index"
        self.write({"prelude.hpp": PRELUDE})

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def database(self, flags=(), **targets):
        """Writes build/compile_commands.json as CMake would for these targets and their sources."""
        entries = [
            {
                "directory": str(self.root / "build"),
                "file": str(self.root / name),
                "arguments": ["g++", "-std=c++20", f"-I{self.root}", *flags, "-o", f"CMakeFiles/{target}.dir/{name}.o",
                              "-c", str(self.root / name)],
            }
            for target, names in targets.items()
            for name in names
        ]
        self.write({"build/compile_commands.json": json.dumps(entries)})

    def two_files(self):
        """A handler in main.cpp that reaches a business rule at order.cpp:3."""
        self.write({"main.cpp": HANDLER_FILE, "order.cpp": RULE_FILE})
        self.database(app=["main.cpp", "order.cpp"])

    def run_program(self, *command, status=0, **options):
        options.setdefault("cwd", self.root)
        if "input" not in options:
            options["stdin"] = subprocess.DEVNULL
        result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def check(self, *arguments, status):
        return self.run_program(CHECK, "-p", "build", *arguments, status=status)

    def install(self):
        """Installs the analyzer in a folder of its own, and returns that."""
        prefix = tempfile.TemporaryDirectory(prefix="twolane-prefix-")
        self.addCleanup(prefix.cleanup)
        self.run_program(CMAKE, "--install", os.environ["TWOLANE_BUILD_DIR"], "--component", "analyzer", "--prefix",
                         prefix.name)
        return prefix.name

    def run_recipe(self, prefix):
        """Runs the manual's commands for run-clang-tidy."""
        page = (CHECKOUT / "docs/analyzer/clang-tidy.md").read_text()
        script = re.search(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]
        script = script.replace("/usr/local", prefix).replace("-19", f"-{MAJOR}")
        return self.run_program("sh", "-c", script, status=None)

    def tidy(self, *arguments, status=0):
        return self.run_program(CLANG_TIDY, "-load", MODULE, "--quiet", "--checks=-*,twolane-*", "-p", "build",
                                *arguments, status=status)
