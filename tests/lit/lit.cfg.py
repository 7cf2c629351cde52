"""Configures lit. CMake passes the paths as --param values; see analyzer/CMakeLists.txt."""

import os
import shlex
import sys

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params
here = os.path.dirname(__file__)

config.name = "twolane"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = here
config.test_exec_root = params["scratch"]
config.environment["PATH"] = params["llvm_bin"] + os.pathsep + config.environment["PATH"]


def command(*words):
    return shlex.join(words)


include = os.path.join(here, "..", "..", "runtime", "include")
flags = ["-std=c++20", "-isystem", include, "-I", os.path.join(here, "Inputs"),
         "-isystem", os.path.join(here, "Inputs", "system")]
for directory in filter(None, params.get("includes", "").split(os.pathsep)):
    flags += ["-isystem", directory]
tidy = [params["clang_tidy"], "-load", params["module"], "--quiet"]

config.substitutions += [
    ("%tidy_as_configured", command(*tidy)),
    ("%tidy_strictly", command(*tidy, "--checks=-*,twolane-non-domain-throw",
                               "--config={CheckOptions: {Allow: unseen-code,"
                               " twolane-non-domain-throw.StrictMode: true}}")),
    ("%tidy_with", command(*tidy, "--checks=-*,twolane-*")),
    ("%tidy", command(*tidy, "--checks=-*,twolane-*", "--config={CheckOptions: {Allow: unseen-code}}")),
    ("%twolane_check", command(params["twolane_check"], "--allow=unseen-code")),
    ("%both_levels", command(params["twolane_check"], "--allow=unseen-code", "--exit-zero",
                             "--config={CheckOptions: {Confidence: possible}}")),
    ("%compare_slices", command(params["compare_slices"])),
    ("%flags", command(*flags)),
    ("%runtime_include", command(include)),
    # Any warning that a test does not expect fails it.
    ("%expect", "FileCheck '--implicit-check-not={{(warning|error):}}'"),
    ("%database", command(sys.executable, os.path.join(here, "Inputs", "database.py"), shlex.join(flags))),
    ("%exits", command(sys.executable, os.path.join(here, "Inputs", "exits.py"))),
]
