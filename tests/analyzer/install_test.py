"""The installed analyzer, used from a project outside the checkout."""

import json
import os
import pathlib
import shutil
import unittest

from project import CLANG_TIDY, CMAKE, CXX, HANDLER_FILE, MAJOR, RULE_FILE, ProjectTest, warnings

LISTS = """cmake_minimum_required(VERSION 3.22)
project(shop CXX)
find_package(twolane REQUIRED COMPONENTS checks)
add_executable(app main.cpp)
twolane_enable_checks(app %s)
add_library(orders STATIC order.cpp)
add_library(shop::orders ALIAS orders)
target_link_libraries(app PRIVATE $<BUILD_INTERFACE:shop::orders>)
add_executable(unrelated EXCLUDE_FROM_ALL broken.cpp)
"""
EMPTY_BASELINE = '{"format": "twolane-baseline", "version": 1, "findings": []}'
# As version 0.1.0 wrote it.
KNOWN_BASELINE = EMPTY_BASELINE.replace("[]", """[{"check": "twolane-non-domain-throw", "count": 1, "file": "order.cpp",
                                                   "function": "place", "subject": "Refused: cart is empty"}]""")


class InstallTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.module = f"{self.prefix}/lib/twolane/twolane-tidy-{MAJOR}.so"

    def configure(self, arguments, generator="Ninja"):
        self.write({"CMakeLists.txt": LISTS % arguments, "main.cpp": HANDLER_FILE, "order.cpp": RULE_FILE,
                    "broken.cpp": "this does not parse"})
        self.run_program(CMAKE, "-S", ".", "-B", "build", "-G", generator, f"-DCMAKE_PREFIX_PATH={self.prefix}",
                         f"-DCMAKE_CXX_COMPILER={CXX}")

    def build(self):
        return self.run_program(CMAKE, "--build", "build", status=None)

    def test_the_analyzer_installs_alone(self):
        self.assertFalse(os.path.exists(f"{self.prefix}/include"))
        self.assertIn(f"(LLVM {MAJOR}.", self.run_program(f"{self.prefix}/bin/twolane-check", "--version").stdout)

    def test_builtin_headers_come_from_the_prefix_when_it_has_them(self):
        self.two_files()
        self.write({"order.cpp": RULE_FILE + "#include <bundled.h>\n"})
        program = f"{self.prefix}/bin/twolane-check"
        self.assertIn("'bundled.h' file not found", self.run_program(program, status=2).stderr)
        self.write({f"{self.prefix}/lib/twolane/clang/{MAJOR}/include/bundled.h": ""})
        self.assertEqual(warnings(self.run_program(program, status=1)), ["order.cpp:3"])

    def test_one_line_of_cmake_fails_the_build_until_the_finding_is_fixed(self):
        for generator in ["Ninja", "Unix Makefiles"]:
            with self.subTest(generator):
                shutil.rmtree(self.root / "build", ignore_errors=True)
                self.configure("", generator)
                for _ in range(2):
                    result = self.build()
                    self.assertEqual(warnings(result), ["order.cpp:3"])
                    self.assertNotEqual(result.returncode, 0)
                self.write({"order.cpp": "void place(int) {}\n"})
                self.assertEqual(self.build().returncode, 0)

    def test_a_shared_plugin_is_checked_with_the_libraries_that_it_links(self):
        self.write({
            "CMakeLists.txt": LISTS[:LISTS.index("add_library")] % "" + """
add_library(plugin SHARED EXCLUDE_FROM_ALL plugin.cpp)
add_library(orders STATIC EXCLUDE_FROM_ALL order.cpp)
target_link_libraries(plugin PRIVATE orders)
target_link_libraries(app PRIVATE ${CMAKE_DL_LIBS})
""",
            "rule.hpp": '#include "prelude.hpp"\nstruct Rule { virtual void check(int) {} };\nvoid place(int);\n',
            "main.cpp": '#include <dlfcn.h>\n#include "rule.hpp"\nRule* rule = new Rule;\n'
                        'HANDLER void on_order(int n) { rule->check(n); }\nint main() { dlopen("plugin", 2); }\n',
            "plugin.cpp": '#include "rule.hpp"\nstruct Strict : Rule { void check(int n) override { place(n); } };\n'
                          'extern "C" Rule* make() { return new Strict; }\n',
            "order.cpp": "void place(int) {}\n"})
        self.run_program(CMAKE, "-S", ".", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                         f"-DCMAKE_CXX_COMPILER={CXX}")
        self.assertEqual(self.build().returncode, 0)
        self.write({"order.cpp": RULE_FILE})
        self.assertEqual(warnings(self.build()), ["order.cpp:3"])

    def test_warn_only_and_baseline(self):
        self.configure("WARN_ONLY")
        result = self.build()
        self.assertEqual((result.returncode, warnings(result)), (0, ["order.cpp:3"]))
        self.check("--write-baseline=known.json", status=0)
        self.configure("BASELINE known.json")
        result = self.build()
        self.assertEqual((result.returncode, warnings(result)), (0, []))

    def test_warn_only_never_fails_the_build(self):
        for arguments, said in [("EXTRA_ARGS --extra-arg=-Dplace=+", "does not parse"),
                                ("BASELINE absent.json", "baseline"),
                                ("EXTRA_ARGS --checks=-twolane-*", "every check is turned off")]:
            with self.subTest(arguments):
                self.configure(arguments)
                self.assertNotEqual(self.build().returncode, 0)
                self.configure("WARN_ONLY " + arguments)
                result = self.build()
                self.assertEqual(result.returncode, 0)
                self.assertIn(said, result.stdout)

    def test_the_check_runs_again_when_its_settings_appear_change_or_go(self):
        quiet = "CheckOptions: {DomainBases: Refused}"
        for generator in ["Ninja", "Unix Makefiles"]:
            shutil.rmtree(self.root / "build", ignore_errors=True)
            self.write({"known.json": EMPTY_BASELINE})
            self.configure("BASELINE known.json", generator)
            for name, text, passes in [(".clang-tidy", quiet, True), (".clang-tidy", "{}", False),
                                       (".clang-tidy", quiet, True), (".clang-tidy", None, False),
                                       ("known.json", KNOWN_BASELINE, True), ("known.json", EMPTY_BASELINE, False),
                                       ("known.json", KNOWN_BASELINE, True), (".clang-tidy", "Checks: [", False),
                                       (".clang-tidy", None, True)]:
                with self.subTest(generator=generator, name=name, text=text):
                    if text is None:
                        (self.root / name).unlink()
                    else:
                        self.write({name: text})
                    result = self.build()
                    self.assertEqual(result.returncode == 0, passes, result.stdout + result.stderr)
            self.assertNotIn("twolane-check:", (result := self.build()).stdout + result.stderr)

    def test_the_help_links_of_sarif_lead_to_installed_pages(self):
        self.two_files()
        log = json.loads(self.run_program(f"{self.prefix}/bin/twolane-check", "--format=sarif", status=1).stdout)
        for rule in log["runs"][0]["tool"]["driver"]["rules"]:
            self.assertIn(rule["id"], pathlib.Path(rule["helpUri"].removeprefix("file://")).read_text())

    def test_the_documented_ci_recipe_fails_on_a_finding_and_without_the_module(self):
        self.two_files()
        self.write({".clang-tidy": "Checks: 'bugprone-*'\n"})
        result = self.run_recipe(self.prefix)
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(warnings(result), ["order.cpp:3"], result.stdout + result.stderr)

        self.write({"order.cpp": "void place(int) {}\n"})
        self.assertEqual(self.run_recipe(self.prefix).returncode, 0)
        os.remove(self.module)
        self.assertNotEqual(self.run_recipe(self.prefix).returncode, 0)

    def test_a_module_in_the_wrong_llvm_stops_clang_tidy(self):
        # Where only one LLVM is installed, a preloaded library makes it claim another version.
        self.write({"other.cpp": 'extern "C" void LLVMGetVersion(unsigned* major, void*, void*) { *major = 7; }'})
        other = f"{self.prefix}/other.so"
        self.run_program(CXX, "-shared", "-fPIC", "other.cpp", "-o", other)
        hosts = [(CLANG_TIDY, {**os.environ, "LD_PRELOAD": other})]
        hosts += [(path, os.environ) for major in {"14", "19", "22"} - {MAJOR}
                  if (path := shutil.which(f"clang-tidy-{major}"))]
        for host, environment in hosts:
            with self.subTest(host):
                result = self.run_program(host, "-load", self.module, "other.cpp", "--", env=environment, status=2)
                self.assertIn(f"this module was built for LLVM {MAJOR}, but was loaded into", result.stderr)


if __name__ == "__main__":
    unittest.main()
