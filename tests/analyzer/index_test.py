"""The index: what is parsed again, and what the clang-tidy module makes of it."""

import concurrent.futures
import json
import subprocess
import unittest

from project import CHECK, CLANG_TIDY, HANDLER_FILE, MODULE, PRELUDE, RULE_FILE, ProjectTest, warnings


class IndexTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.two_files()

    def assert_parses(self, count):
        self.assertIn(f"({count} parsed)", self.check("--index-only", status=0).stderr)

    def test_only_what_changed_is_parsed_again(self):
        self.assert_parses(2)
        written = self.index.stat().st_ino
        (self.root / "order.cpp").touch()
        self.assert_parses(0)
        self.assertEqual(self.index.stat().st_ino, written)

        self.write({"order.cpp": RULE_FILE.replace("< 1", "< 2")})
        self.assert_parses(1)
        self.write({"prelude.hpp": PRELUDE + "// A comment.\n"})
        self.assert_parses(2)
        self.database(["-DFLAG"], app=["main.cpp", "order.cpp"])
        self.assert_parses(2)

    def test_a_run_from_the_index_reports_what_a_cold_run_does(self):
        cold = self.check("--format=json", status=1).stdout
        self.assertEqual(self.check("--format=json", status=1).stdout, cold)
        self.write({"order.cpp": "void place(int) {}\n"})
        self.check(status=0)

    def test_a_run_with_nothing_changed_is_not_analysed_again_unless_its_options_differ(self):
        stored = self.root / "build/twolane.findings"
        self.check(status=1)
        written = stored.stat().st_ino
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])
        self.assertEqual(stored.stat().st_ino, written)
        self.write({".clang-tidy": "CheckOptions: {DomainBases: Refused}"})
        self.check(status=0)

    def test_a_file_that_left_the_database_leaves_the_index(self):
        self.check(status=1)
        self.database(app=["main.cpp"])
        self.assertEqual(warnings(self.check(status=2)), [])

    def test_runs_at_the_same_time_leave_one_whole_index(self):
        command = [CHECK, "-p", "build", "--index-only", "--quiet"]
        runs = [subprocess.Popen(command, cwd=self.root) for _ in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assert_parses(0)
        self.assertEqual(sorted(path.name for path in self.index.parent.iterdir()),
                         ["compile_commands.json", "twolane.index"])

    def test_many_modules_at_once_build_the_index_once_and_all_use_it(self):
        command = [CLANG_TIDY, "-load", MODULE, "--checks=-*,twolane-*", "-p", "build", "order.cpp"]
        for text, line in [(RULE_FILE, 3), ("\n" + RULE_FILE, 4)]:
            self.write({"order.cpp": text})
            with concurrent.futures.ThreadPoolExecutor(8) as pool:
                results = list(pool.map(lambda _: self.run_program(*command), range(8)))
            self.assertEqual([warnings(result) for result in results], [[f"order.cpp:{line}"]] * 8)
            self.assertEqual(sum("up to date" in result.stderr for result in results), 1)
        self.assert_parses(0)

    def test_an_index_that_is_restored_to_another_path_is_used(self):
        unnamed = "typedef struct { int quantity; } Order;\nvoid place(Order order);\n"
        self.write({"old/order.hpp": unnamed, "old/prelude.hpp": PRELUDE,
                    "old/main.cpp": '#include "prelude.hpp"\n#include "order.hpp"\n'
                                    'HANDLER void on(Order o) { place(o); }\n',
                    "old/order.cpp": '#include "order.hpp"\n' + RULE_FILE.replace("int quantity", "Order order")
                    .replace("quantity <", "order.quantity <")})
        top, self.root = self.root, self.root / "old"
        self.database(app=["main.cpp", "order.cpp"])
        before = self.check(status=1).stdout
        self.root = self.root.rename(top / "new place")
        self.database(app=["main.cpp", "order.cpp"])
        result = self.check(status=1)
        self.assertEqual(result.stdout, before)
        self.assertIn("(0 parsed)", result.stderr)

        # What is parsed here must still join what was parsed there.
        self.write({"main.cpp": (self.root / "main.cpp").read_text() + "\n"})
        result = self.check(status=1)
        self.assertEqual(result.stdout, before)
        self.assertIn("(1 parsed)", result.stderr)

    def test_with_the_index_the_module_reports_in_the_file_that_holds_the_throw(self):
        self.check("--index-only", status=0)
        self.assertEqual(warnings(self.tidy("main.cpp")), [])
        result = self.tidy("order.cpp")
        self.assertEqual(warnings(result), ["order.cpp:3"])
        self.assertIn("main.cpp:3:39: note: 'on_order' calls 'place' here", result.stdout)
        self.assertNotIn("twolane: ", result.stderr)

    def test_the_module_finds_the_index_wherever_the_commands_run(self):
        entries = json.loads((self.root / "build/compile_commands.json").read_text())
        self.write({"out/db/compile_commands.json": json.dumps([{**e, "directory": str(self.root)} for e in entries])})
        self.run_program(CHECK, "-p", "out/db/compile_commands.json", "--index-only")
        result = self.run_program(CLANG_TIDY, "-load", MODULE, "--checks=-*,twolane-*", "-p", "out/db", "order.cpp")
        self.assertEqual(warnings(result), ["order.cpp:3"])

    def test_the_file_at_hand_overrides_the_index(self):
        self.check("--index-only", status=0)
        self.write({"order.cpp": "\n\n" + RULE_FILE})
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:5"])
        self.write({"order.cpp": "void place(int) {}\n"})
        self.assertEqual(warnings(self.tidy("order.cpp")), [])

    def test_the_module_follows_changes_to_other_files_to_flags_and_to_options(self):
        self.write({"main.cpp": HANDLER_FILE.replace("{ place(quantity); }", "{\n#if ON\nplace(quantity);\n#endif\n}")})
        self.assertEqual(warnings(self.tidy("order.cpp")), [])
        self.database(["-DON"], app=["main.cpp", "order.cpp"])
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])
        self.assertEqual(warnings(self.tidy("order.cpp", "--config={CheckOptions: {DomainBases: Refused}}")), [])
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])
        self.write({"main.cpp": HANDLER_FILE.replace("{ place(quantity); }", "{}")})
        self.assertEqual(warnings(self.tidy("order.cpp")), [])

    def test_the_module_keeps_and_names_what_the_index_was_made_without(self):
        self.write({"broken.cpp": "broken"})
        self.database(app=["main.cpp", "order.cpp", "broken.cpp"])
        self.check("--index-only", "--exclude=broken.cpp", status=0)
        self.write({"order.cpp": "\n" + RULE_FILE})
        result = self.tidy("order.cpp")
        self.assertEqual(warnings(result), ["order.cpp:4"])
        self.assertIn("going by --exclude=broken.cpp", result.stderr)
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:4"])

    def test_what_one_report_excluded_is_not_hidden_from_the_module(self):
        self.check("--exclude=order.cpp", status=0)
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])

    def test_a_bad_index_is_replaced(self):
        self.check("--index-only", status=0)
        good = self.index.read_bytes()
        cases = [
            (b"", "is damaged"),
            (good[: good.index(b"\n") + 1], "is damaged"),
            (good[:-20], "is damaged"),
            (good.replace(b"cart", b"kart"), "is damaged"),
            (good.replace(b"twolane-index ", b"twolane-index 9", 1), "another version"),
        ]
        for content, problem in cases:
            with self.subTest(problem=problem, size=len(content)):
                self.index.write_bytes(content)
                self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])
                self.index.write_bytes(content)
                result = self.check(status=1)
                self.assertIn(problem, result.stderr)
                self.assertEqual(self.index.read_bytes(), good)

    def test_a_file_that_does_not_parse_is_tried_again_and_its_old_summary_dropped(self):
        self.check(status=1)
        self.write({"order.cpp": RULE_FILE + "int broken = ;\n"})
        for _ in range(2):
            self.assertEqual(warnings(self.check(status=2)), [])

    def test_an_index_that_cannot_be_written_is_said_and_does_not_stop_the_report(self):
        self.index.mkdir()
        self.assertIn("cannot write", self.check(status=1).stderr)
        self.check("--index-only", status=2)
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])


if __name__ == "__main__":
    unittest.main()
