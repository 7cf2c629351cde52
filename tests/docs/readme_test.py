"""The README's warning is the one that twolane-check, the argument, gives for the README's code."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

with tempfile.TemporaryDirectory() as folder:
    shutil.copy(ROOT / "tests/docs/fixtures/products.cpp", folder)
    command = ["c++", "-std=c++20", "-isystem", f"{ROOT}/runtime/include", "-c", "products.cpp"]
    database = [{"directory": folder, "file": "products.cpp", "arguments": command}]
    Path(folder, "compile_commands.json").write_text(json.dumps(database))
    result = subprocess.run([sys.argv[1], "-p", "."], cwd=folder, stdout=subprocess.PIPE, text=True)

shown = re.search(r"^```text\n(.*?)^```", (ROOT / "README.md").read_text(), re.S | re.M)[1]
printed = result.stdout.splitlines()
if result.returncode != 1 or not all(line in printed for line in shown.splitlines()):
    sys.exit(f"twolane-check ended with {result.returncode}, and printed:\n{result.stdout}")
