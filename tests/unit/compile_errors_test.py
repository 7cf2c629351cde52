"""Misusing the API gives one short, readable error for each mistake. Arguments: the compiler and its flags."""

import re
import subprocess
import sys
from pathlib import Path

source = Path(__file__).parent / "fixtures" / "misuse.cpp"
expected = re.findall(r"// error: (.*)", source.read_text())
command = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", source]
output = subprocess.run(command, capture_output=True, text=True)
errors = [line for line in output.stderr.splitlines() if ": error: " in line]

assert expected
for text in expected:
    found = [line for line in errors if f"twolane: {text}" in line]
    assert found, f"no error says {text!r}:\n{output.stderr}"
    errors.remove(found[0])
assert not errors, "other errors:\n" + "\n".join(errors)
