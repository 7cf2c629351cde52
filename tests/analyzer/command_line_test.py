"""twolane-check's input: databases, flags, .clang-tidy and NOLINT."""

import json
import os
import pty
import shutil
import subprocess
import unittest

from project import CHECK, CLANG_TIDY, CXX, HANDLER_FILE, MAJOR, MODULE, RULE_FILE, ProjectTest, warnings


class DatabaseTest(ProjectTest):
    def test_a_missing_empty_or_broken_database_is_an_error_that_says_so(self):
        self.assertIn("there is no compile_commands.json", self.check(status=2).stderr)
        for text, message in [("", "is empty"), ("[]", "is empty"), ('[{"file": "a.cpp"', "is not valid JSON"),
                              ('{"a": 1}', "is not a compilation database")]:
            with self.subTest(text=text):
                self.write({"build/compile_commands.json": text})
                self.assertIn(message, self.check(status=2).stderr)

    def test_a_file_that_does_not_parse_is_named_and_the_rest_still_reported(self):
        self.two_files()
        self.write({"broken.cpp": '#include "absent.hpp"\n'})
        self.database(app=["main.cpp", "order.cpp", "broken.cpp", "generated.cpp"])
        result = self.check("--exit-zero", status=2)
        self.assertEqual(warnings(result), ["order.cpp:3"])
        self.assertRegex(result.stderr, "broken.cpp does not parse\n.*'absent.hpp' file not found")
        self.assertRegex(result.stderr, "generated.cpp does not parse\n.*does not exist")

    def test_flags_that_only_gcc_knows_do_no_harm(self):
        self.two_files()
        self.write({"order.cpp": RULE_FILE + "char narrowed(int n) { return char{n}; }\n", "pch.hpp": "",
                    "pch.hpp.gch": "gpch from GCC", "build/more.rsp": "-fno-gnu-unique -Wduplicated-cond"})
        self.database(["-fconcepts-diagnostics-depth=2", "-Werror", "-Wlogical-op", "-fmodules-ts", "-fanalyzer",
                       "-fmodule-mapper=a.map", "-fdeps-format=p1689r5", "-fcoroutines", "-flto=auto", "-MD", "-MF",
                       "a.d", "--param", "max-inline-insns-single=9", "-Winvalid-pch", "-include",
                       str(self.root / "pch.hpp"), "-fdiagnostics-color=always", "-mindirect-branch=thunk",
                       "@more.rsp"],
                      app=["main.cpp", "order.cpp", "plain.c"])
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])
        self.assertFalse((self.root / "build/a.d").exists())

    def test_commands_as_strings_with_relative_paths_work(self):
        self.two_files()
        entries = [{"directory": str(self.root / "build"), "file": f"../{name}", "command": f"ccache g++ -c ../{name}"}
                   for name in ["main.cpp", "order.cpp"]]
        self.write({"build/compile_commands.json": json.dumps(entries)})
        self.assertEqual(warnings(self.run_program(CHECK, "-j1", status=1)), ["order.cpp:3"])

    def test_a_cross_compilers_name_gives_the_target(self):
        self.two_files()
        self.write({"order.cpp": "#ifdef __aarch64__\n" + RULE_FILE + "#endif\n"})
        for compiler in ["aarch64-linux-gnu-g++", "ccache /opt/bin/aarch64-linux-gnu-g++-12 -march=armv8-a"]:
            entries = [{"directory": str(self.root), "file": name, "command": f"{compiler} -c {name}"}
                       for name in ["main.cpp", "order.cpp"]]
            self.write({"build/compile_commands.json": json.dumps(entries)})
            self.assertEqual(warnings(self.check(status=1)), ["order.cpp:4"])

    def test_asio_offers_its_coroutines_as_it_does_to_gcc(self):
        self.two_files()
        self.write({"order.cpp": RULE_FILE + "#include <boost/asio/detail/config.hpp>\n"
                                             "int has = BOOST_ASIO_HAS_CO_AWAIT + BOOST_ASIO_HAS_STD_COROUTINE;\n"})
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])

    def test_boost_casts_that_gcc_accepts_are_parsed(self):
        self.two_files()
        self.write({"order.cpp": RULE_FILE + "#include <boost/mpl/has_key.hpp>\n#include <boost/mpl/set.hpp>\n"
                                             "#include <boost/numeric/conversion/cast.hpp>\n"
                                             "static_assert(boost::mpl::has_key<boost::mpl::set<int>, int>::value);\n"
                                             "int narrow(long n) { return boost::numeric_cast<int>(n); }\n"})
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])

    def test_meson_with_a_precompiled_header_a_library_and_a_unity_build(self):
        self.two_files()
        self.write({"pch/all.hpp": "#define LEAST 1\n", "order.cpp": RULE_FILE.replace("< 1", "< LEAST"),
                    "meson.build": """project('shop', 'cpp')
orders = static_library('orders', 'order.cpp', cpp_pch: 'pch/all.hpp')
executable('app', 'main.cpp', link_with: orders)
"""})
        for compiler, unity in [(CXX, "off"), (f"clang++-{MAJOR}", "on")]:
            with self.subTest(compiler=compiler, unity=unity):
                shutil.rmtree(self.root / "build")
                self.run_program("meson", "setup", "build", f"--unity={unity}", env={**os.environ, "CXX": compiler})
                self.assertEqual(warnings(self.check("--target=app", status=1)), ["order.cpp:3"])

    def test_one_configuration_of_a_multi_config_build_is_parsed(self):
        self.two_files()
        self.write({"order.cpp": RULE_FILE.replace("  if", "#ifdef NDEBUG\n  if").replace("}\n", "#endif\n}\n")})
        entries = [{"directory": str(self.root), "file": name,
                    "arguments": ["g++", f'-DCMAKE_INTDIR="{kind}"', flag, "-o", f"app.dir/{kind}/{name}.o", name]}
                   for kind, flag in [("Debug", "-g"), ("Release", "-DNDEBUG")] for name in ["main.cpp", "order.cpp"]]
        self.write({"build/compile_commands.json": json.dumps(entries)})
        self.assertIn("2 files (2 parsed)", self.check(status=0).stderr)
        self.assertIn("2 files (2 parsed)", self.check("--build-type=Release", status=1).stderr)
        self.assertIn("no configuration 'Relaese'", self.check("--build-type=Relaese", status=2).stderr)

    def test_a_target_is_analysed_with_the_libraries_that_it_uses_and_no_others(self):
        self.two_files()
        self.write({"relay.cpp": "void place(int);\nvoid relay(int n) { place(n); }\n", "broken.cpp": "broken",
                    "main.cpp": HANDLER_FILE.replace("place", "relay"),
                    "other.cpp": RULE_FILE.replace("void place", "HANDLER void other")})
        self.database(app=["main.cpp"], relay=["relay.cpp"], orders=["order.cpp"], other=["other.cpp", "broken.cpp"])
        self.assertEqual(warnings(self.check("--target=app", status=1)), ["order.cpp:3"])
        self.index.unlink()
        self.assertIn("3 files (3 parsed)", self.check("--target=app", "--linked=relay,orders", status=1).stderr)
        self.check("--target=app,absent", status=2)

    def test_bad_arguments_are_exit_2(self):
        self.two_files()
        for arguments in [["--nonsense"], ["--format=xml"], ["--format=mermaid"], ["--lanes", "--format=sarif"],
                          ["-j", "many"], ["--config-file=absent"], ["--target=absent"], ["stray.cpp"],
                          ["--allow=everything"], ["--explain=order.cpp"], ["--fix=domain", "--lanes"],
                          ["--write-baseline=known.json", "order.cpp"], ["--dump=absent"]]:
            with self.subTest(arguments=arguments):
                self.assertNotEqual(self.check(*arguments, status=2).stderr, "")

    def test_progress_is_shown_on_a_terminal_only(self):
        self.two_files()
        self.assertNotIn("[1/2]", self.check(status=1).stderr)
        self.index.unlink()
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        subprocess.run([CHECK, "-p", "build", "--index-only"], cwd=self.root, stderr=terminal, check=True)
        self.assertIn(b"[1/2] main.cpp", os.read(reader, 4096))


class ConfigurationTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.two_files()

    def test_options_come_from_clang_tidy_files_and_need_no_new_index(self):
        self.check(status=1)
        self.write({".clang-tidy": "CheckOptions:\n  twolane-non-domain-throw.DomainBases: Refused\n"})
        self.assertIn("(0 parsed)", self.check(status=0).stderr)
        self.check("--config={}", status=1)

    def test_a_finding_is_judged_by_the_options_of_its_own_folder(self):
        self.write({"legacy/order.cpp": RULE_FILE, "legacy/.clang-tidy": "Checks: '-twolane-*'\n"})
        self.database(app=["main.cpp", "legacy/order.cpp"])
        self.check(status=0)
        (self.root / "legacy/.clang-tidy").rename(self.root / ".clang-tidy")
        self.write({"legacy/.clang-tidy": "Checks: 'twolane-*'\n"})
        self.check(status=1)

    def test_only_a_glob_that_names_twolane_turns_a_check_off(self):
        self.write({".clang-tidy": "Checks: '-*,bugprone-*'\n"})
        self.check(status=1)
        self.check("--checks=-twolane-non-domain-throw", status=0)

    def test_the_forms_that_clang_tidy_reads_are_read_and_newer_keys_passed_over(self):
        newer = "RemovedArgs: [-fweird]\nCustomChecks:\n  - Name: x\n    Query: |\n      match decl()\nFuture: 1\n"
        for files in [{".clang-tidy": newer + "CheckOptions:\n  DomainBases: Refused\n"},
                      {".clang-tidy": "---\nCheckOptions:\n  - {key: DomainBases, value: 'Refused'}\n...\n"},
                      {".clang-tidy": "\ufeff# A comment.\r\nChecks: >\r\n  -*,\r\n  -twolane-non-*\r\n"},
                      {".clang-tidy": "Checks:\n  - '-*'\n  - '-twolane-non-*'\n"}]:
            with self.subTest(files):
                self.write(files)
                self.check(status=0)
                self.assertEqual(warnings(self.run_program(CLANG_TIDY, "-load", MODULE, "--checks=twolane-lane-switch",
                                                           "-p", "build", "order.cpp")), [])

    def test_a_folder_inherits_only_if_it_says_so(self):
        self.write({"sub/order.cpp": RULE_FILE, ".clang-tidy": "CheckOptions: {DomainBases: Refused}"})
        self.database(app=["main.cpp", "sub/order.cpp"])
        for text, status in [("# Nothing yet.\n", 1), ("InheritParentConfig: true\n", 0)]:
            self.write({"sub/.clang-tidy": text})
            self.check(status=status)

    def test_extra_args_reach_the_compiler_and_a_change_of_them_is_seen(self):
        self.write({"order.cpp": RULE_FILE.replace("  if", "#if RULES\n  if").replace("}\n", "#endif\n}\n")})
        for text, status in [("ExtraArgs: ['-DRULES=1']", 1), ("{}", 0), ("ExtraArgsBefore: ['-DRULES=1']", 1),
                             ("ExtraArgsBefore: ['-DRULES=1']\nExtraArgs: ['-URULES']", 0)]:
            with self.subTest(text):
                self.write({".clang-tidy": text})
                self.check(status=status)

    def test_a_bad_configuration_is_an_error(self):
        for text, message in [("Checks: [", "cannot be read"), ("CheckOptions: {Handlers: '('}", "regular expression"),
                              ("CheckOption: {DomainBases: A}", "did you mean CheckOptions"),
                              ("Handlers: on_order", "belongs below CheckOptions")]:
            with self.subTest(text=text):
                self.write({".clang-tidy": text})
                self.assertIn(message, self.check(status=2).stderr)

    def test_nolint_means_what_it_means_to_clang_tidy(self):
        rule = "  if (n < 1) throw Refused();"
        lines = [
            '#include "prelude.hpp"', "void place(int n) {",
            rule + " // NOLINT",
            rule + " // NOLINT(other, twolane-non-*)",
            rule + " // NOLINT(other)",
            "  // NOLINTNEXTLINE(twolane-non-domain-throw)", rule, rule,
            "  // NOLINTBEGIN(twolane-*)", rule, "  // NOLINTEND(twolane-*)",
            "  // NOLINTBEGIN(other)", rule, "  // NOLINTEND(other)",
            rule + " // NOLINTED", "}",
        ]
        self.write({"order.cpp": "\n".join(lines)})
        expected = ["order.cpp:5", "order.cpp:8", "order.cpp:13", "order.cpp:15"]
        self.assertEqual(warnings(self.check(status=1)), expected)
        self.assertEqual(warnings(self.tidy("order.cpp")), expected)


if __name__ == "__main__":
    unittest.main()
