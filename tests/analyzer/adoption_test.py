"""Working through an old code base: a few files or lines at a time, and fixes in bulk."""

import os
import unittest

from project import CHECK, CXX, RULE_FILE, RUNTIME_FLAGS, ProjectTest, warnings

MAIN = """#include "sales/stock.hpp"
void place(int quantity);
HANDLER void on_order(int quantity) { place(quantity); take(quantity); }
"""
ORDER = RULE_FILE.replace("}\n", '  if (quantity > 9) throw Refused("too many items");\n}\n')
STOCK = """#pragma once
#include "prelude.hpp"
inline void take(int quantity) { if (quantity == 5) throw Refused("sold out"); }
"""
ALL = ["order.cpp:3", "order.cpp:4", "stock.hpp:3"]


class OldCodeTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write({"main.cpp": MAIN, "order.cpp": ORDER, "sales/stock.hpp": STOCK})
        self.database(app=["main.cpp", "order.cpp"])


class FilesTest(OldCodeTest):
    def test_only_the_named_files_folders_and_lines_are_reported(self):
        for places, expected in [(["order.cpp"], ALL[:2]), (["sales"], ALL[2:]), (["order.cpp:4", "sales/"], ALL[1:]),
                                 ([self.root / "sales/stock.hpp"], ALL[2:]), (["main.cpp", "prelude.hpp"], [])]:
            with self.subTest(places):
                result = self.check(*places, status=1 if expected else 0)
                self.assertEqual(warnings(result), expected)
                self.assertIn(f"{len(ALL) - len(expected)} elsewhere", result.stderr)

    def test_a_file_that_was_not_analysed_is_not_called_clean(self):
        self.write({"new.cpp": RULE_FILE})
        self.assertIn("new.cpp is not among the analysed files", self.check("new.cpp", status=2).stderr)
        self.check("new.cpp", "--exclude=new.cpp", status=0)

    def test_a_baseline_and_a_database_may_begin_with_a_byte_order_mark(self):
        self.check("--write-baseline=known.json", status=0)
        for name in ["known.json", "build/compile_commands.json"]:
            self.write({name: b"\xef\xbb\xbf" + (self.root / name).read_bytes()})
        self.assertIn("3 in the baseline", self.check("--baseline=known.json", status=0).stderr)

    def test_the_baseline_counts_no_entry_as_gone_for_being_elsewhere(self):
        self.check("--write-baseline=known.json", status=0)
        self.assertNotIn("gone", self.check("--baseline=known.json", "main.cpp", status=0).stderr)


class DiffTest(OldCodeTest):
    def git(self, *arguments):
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        return self.run_program("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments,
                                env=environment).stdout

    def setUp(self):
        super().setUp()
        self.write({".gitignore": "build\n"})
        self.git("init", "--initial-branch=main")
        self.commit()

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-m", "A change")

    def test_git_gives_the_lines_since_head_or_since_a_branch_began(self):
        self.check("--diff", status=0)
        self.git("switch", "-c", "topic")
        self.write({"order.cpp": "\n" + ORDER.replace("> 9", "> 8")})
        self.assertEqual(warnings(self.check("--diff", status=1)), ["order.cpp:5"])
        self.commit()
        self.git("switch", "main")
        self.write({"sales/stock.hpp": STOCK.replace("== 5", "== 6")})
        self.commit()
        self.git("switch", "topic")
        self.check("--diff", status=0)
        for revision in ["main", "main...HEAD"]:
            result = self.run_program(CHECK, "-p", "../build", f"--diff={revision}", cwd=self.root / "sales", status=1)
            self.assertEqual(warnings(result), ["order.cpp:5"])

    def test_a_file_that_git_does_not_know_is_all_new_and_a_renamed_one_is_not(self):
        self.git("mv", "order.cpp", "ordering.cpp")
        self.write({"new.cpp": RULE_FILE.replace("void place", "HANDLER void on_new")})
        self.database(app=["main.cpp", "ordering.cpp", "new.cpp"])
        self.assertEqual(warnings(self.check("--diff", status=1)), ["new.cpp:3"])

    def test_a_diff_may_come_from_a_pipe_or_a_file_with_context_and_odd_names(self):
        self.write({"ö rder.cpp": ORDER})
        self.database(app=["main.cpp", "ö rder.cpp"])
        self.commit()
        self.write({"ö rder.cpp": ORDER.replace("> 9", "> 8") + "/*\n++ a line that looks like a header\n*/\n"})
        (self.root / "order.cpp").unlink()
        diff = self.git("diff")
        self.commit()
        self.write({"build/change.diff": diff})
        for option in ["--diff", "--diff=-", "--diff=build/change.diff"]:
            with self.subTest(option):
                self.assertEqual(warnings(self.run_program(CHECK, option, input=diff, status=1)), ["ö rder.cpp:4"])

    def test_a_change_to_any_line_of_a_guard_or_a_throw_selects_the_finding(self):
        text = RULE_FILE.replace('< 1) throw Refused("cart is empty");', """< 1 ||
      quantity == 7 ||
      quantity > 9)
    throw Refused(
        "cart is empty");
  ++quantity;""")
        self.write({"order.cpp": text})
        self.commit()
        for old, new, expected in [("< 1", "< 2", True), ("> 9", "> 8", True), ("empty", "wrong", True),
                                   ("      quantity == 7 ||\n", "", True), ("++", "--", False),
                                   ("  ++quantity;\n", "", False)]:
            with self.subTest(old=old, new=new):
                self.write({"order.cpp": text.replace(old, new)})
                self.check("--diff", status=int(expected))
                self.run_program(CHECK, "--diff", input=self.git("diff"), status=int(expected))
        self.assertEqual(warnings(self.check("order.cpp:4", status=1)), ["order.cpp:6"])

    def test_a_new_call_selects_the_findings_that_it_creates_in_old_code(self):
        self.write({"main.cpp": MAIN.replace(" take(quantity);", "\n")})
        self.commit()
        self.write({"main.cpp": MAIN.replace(" take(quantity);", "\ntake(quantity);\n")})
        self.assertEqual(warnings(self.check("--diff", status=1)), ["stock.hpp:3"])

    def test_a_changed_source_that_is_not_in_the_database_is_not_called_clean(self):
        self.write({"third_party/tiny.cpp": "", "debug/CMakeFiles/probe.cpp": "", "notes.txt": "", "new.hpp": ""})
        self.check("--diff", status=0)
        self.write({"new.cpp": RULE_FILE})
        self.assertIn("new.cpp is not among the analysed files", self.check("--diff", status=2).stderr)
        self.git("add", "new.cpp")
        self.check("--diff", status=2)
        self.check("--diff", "--exclude=new.cpp", status=0)

    def test_an_empty_diff_is_said_to_be_empty(self):
        self.assertIn("changes no line", self.run_program(CHECK, "--diff=-", "--quiet", input="").stderr)
        self.write({"order.cpp": ORDER + "\n"})
        self.assertNotIn("changes no line", self.check("--diff", status=0).stderr)

    def test_a_diff_that_cannot_be_used_is_an_error(self):
        self.assertIn("git cannot compare", self.check("--diff=absent", status=2).stderr)
        for text, message in [("order.cpp\n", "not a unified diff"), ("+++ b/absent.cpp\n", "absent.cpp, which is")]:
            self.assertIn(message, self.run_program(CHECK, "--diff", input=text, status=2).stderr)


class FixTest(OldCodeTest):
    """A stand-in for the runtime's header keeps these quick. fixes_test.py holds the fixes against the real one."""

    ERRORS = """#pragma once
namespace twolane {
struct DomainError { DomainError(const char*, const char*); };
struct InfrastructureError { InfrastructureError(const char*); };
struct InvariantError { InvariantError(const char*); };
}
"""

    def setUp(self):
        super().setUp()
        self.write({"twolane/errors.hpp": self.ERRORS})

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def test_each_fix_goes_to_the_selected_findings_only(self):
        (self.root / "order.cpp").chmod(0o640)
        self.assertIn("1 fixed, 0 findings", self.check("--fix=invariant", "order.cpp:4", status=0).stderr)
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:4", "stock.hpp:3"])
        self.check("--fix=infrastructure", "sales", status=0)
        self.check("--fix=domain", status=0)
        self.check(status=0)
        self.assertRegex(self.text("order.cpp"), r"(?s)< 1\) throw twolane::Domain.*> 9\) throw twolane::Invariant")
        self.assertEqual(self.text("order.cpp").count("#include <twolane/errors.hpp>"), 1)
        self.assertIn("throw twolane::InfrastructureError(", self.text("sales/stock.hpp"))
        self.assertEqual((self.root / "order.cpp").stat().st_mode & 0o777, 0o640)
        self.run_program(CXX, "-fsyntax-only", "-I.", "main.cpp", "order.cpp")

    def test_line_endings_are_kept(self):
        self.write({"order.cpp": ORDER.replace("\n", "\r\n")})
        self.check("--fix=domain", status=0)
        self.assertNotRegex(self.text("order.cpp"), "[^\r]\n")

    def test_what_has_no_fix_is_still_reported(self):
        self.write({"order.cpp": '#define REFUSE throw Refused("too many items")\n' +
                                 ORDER.replace('throw Refused("too many items")', "REFUSE")})
        result = self.check("--fix=domain", status=1)
        self.assertEqual(warnings(result), ["order.cpp:6"])
        self.assertRegex(result.stderr, "(?s)1 finding cannot have this fix.*2 fixed")

    def test_nothing_is_changed_if_the_result_would_not_compile(self):
        self.write({"twolane/errors.hpp": self.ERRORS.replace("const char*, const char*", "")})
        self.assertIn("does not compile, so no file is changed", self.check("--fix=domain", status=2).stderr)
        self.assertEqual((self.text("order.cpp"), self.text("sales/stock.hpp")), (ORDER, STOCK))

    def test_a_mapper_is_added_and_compiles(self):
        self.write({"main.cpp": '#include "shop.hpp"\nvoid subscribe(twolane::Bus& bus) {\n'
                                "  bus.subscribe_command<Reserve>([](const Reserve&) {});\n}\n"})
        (self.root / "twolane/errors.hpp").unlink()
        self.database(RUNTIME_FLAGS, app=["main.cpp"])
        self.assertIn("1 fixed, 0 findings", self.check("--fix=mapper", status=0).stderr)
        self.assertIn("{}, twolane::on_error(twolane::generic_rejection));", self.text("main.cpp"))


if __name__ == "__main__":
    unittest.main()
