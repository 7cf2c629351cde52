"""What SARIF 2.1.0 and GitHub demand of the objects that twolane-check writes. An unlisted property fails."""

import json
import re

LEVELS = {"none", "note", "warning", "error"}
URI = re.compile(r"(?:[A-Za-z0-9._~/:-]|%[0-9A-Fa-f]{2})+")
# A lone brace would begin a placeholder, and a bare bracket a link.
TEXT = re.compile(r"(?:[^{}\[\]]|\{\{|\}\}|(?<=\\)[\[\]])+")

# A name that ends in "!" is required. [kind] is an array, [kind, 1] one that is not empty, and a range an integer.
POSITIVE = range(1, 2**31)
OBJECTS = {
    "log": {"$schema": URI, "version!": {"2.1.0"}, "runs!": ["run", 1]},
    "run": {"tool!": "tool", "originalUriBaseIds": "bases", "columnKind!": {"utf16CodeUnits", "unicodeCodePoints"},
            "invocations": ["invocation"], "results!": ["result"]},
    "bases": {"%SRCROOT%": "base"},
    "base": {"uri!": re.compile(f"file://(?:{URI.pattern})?/")},
    "tool": {"driver!": "driver"},
    "driver": {"name!": TEXT, "semanticVersion": re.compile(r"\d+\.\d+\.\d+"), "rules": ["rule"]},
    "rule": {"id!": TEXT, "shortDescription": "message", "fullDescription": "message", "help": "message",
             "helpUri!": URI, "defaultConfiguration": "configuration"},
    "configuration": {"level": LEVELS},
    "message": {"text!": TEXT},
    "invocation": {"executionSuccessful!": {True, False}, "toolExecutionNotifications": ["notification"]},
    "notification": {"level": LEVELS, "message!": "message", "locations": ["location"]},
    "result": {"ruleId": TEXT, "ruleIndex": range(2**31), "level": LEVELS, "message!": "message",
               "locations": ["location"], "relatedLocations": ["location"], "codeFlows": ["codeFlow"],
               "partialFingerprints": "fingerprints", "properties": "properties"},
    "properties": {"confidence!": {"likely", "possible"}},
    "fingerprints": {"twolane/v1": TEXT, "primaryLocationLineHash!": re.compile(r"[0-9a-f]+:\d+")},
    "codeFlow": {"threadFlows!": ["threadFlow", 1]},
    "threadFlow": {"locations!": ["step", 1]},
    "step": {"location": "location"},
    "location": {"id": range(2**31), "physicalLocation": "physicalLocation", "message": "message"},
    "physicalLocation": {"artifactLocation!": "artifactLocation", "region": "region"},
    "artifactLocation": {"uri!": URI, "uriBaseId": {"%SRCROOT%"}},
    "region": {"startLine!": POSITIVE, "startColumn!": POSITIVE, "endLine!": POSITIVE, "endColumn!": POSITIVE},
}
SETS = (".rules", ".relatedLocations")


def violations(value, kind="log", path="log"):
    if isinstance(kind, str) and isinstance(value, dict):
        known = {name.rstrip("!"): inner for name, inner in OBJECTS[kind].items()}
        yield from (f"{path} lacks {name}" for name in OBJECTS[kind] if name[-1] == "!" and name[:-1] not in value)
        for name, inner in value.items():
            yield from violations(inner, known[name], f"{path}.{name}") if name in known else [f"{path} has {name}"]
        if kind == "artifactLocation" and value["uri"].startswith("file:") == ("uriBaseId" in value):
            yield f"{path} must have a base if, and only if, it is relative"
        if kind == "run":
            rules = [rule["id"] for rule in value["tool"]["driver"]["rules"]]
            yield from (f"{path} misnumbers {result['ruleId']}" for result in value["results"]
                        if rules[result["ruleIndex"]] != result["ruleId"])
    elif isinstance(kind, list) and isinstance(value, list) and len(value) >= sum(kind[1:]):
        if path.endswith(SETS) and len({json.dumps(item, sort_keys=True) for item in value}) < len(value):
            yield f"{path} repeats an item"
        for number, item in enumerate(value):
            yield from violations(item, kind[0], f"{path}[{number}]")
    elif isinstance(kind, re.Pattern) and isinstance(value, str):
        if not kind.fullmatch(value):
            yield f"{path} is {value!r}"
    elif not (isinstance(kind, (set, range)) and isinstance(value, type(next(iter(kind)))) and value in kind):
        yield f"{path} is {value!r}"
