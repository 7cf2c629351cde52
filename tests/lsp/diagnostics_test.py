"""What one open file shows, with no index."""

import unittest

from editing import ONE_FILE, THROW, EditingTest, errors, lines, ours, related

HEADER = """#pragma once
#include "prelude.hpp"
inline void check(int quantity) {
  if (quantity < 1) throw Refused("cart is empty");
}
struct Stock {
  template <class Count> void reserve(Count quantity) { check(quantity); }
};
"""
USES_HEADER = """#include "stock.hpp"
void place(int quantity) {
  Stock().reserve(quantity);
}
HANDLER void on_order(int quantity) { place(quantity); }
"""


class DiagnosticsTest(EditingTest):
    def test_a_warning_comes_and_goes_with_the_unsaved_buffer(self):
        self.project(ONE_FILE.replace('throw Refused("cart is empty")', "return"))
        editor = self.start()
        self.assertEqual(editor.open("main.cpp"), [])
        clean = editor.texts["main.cpp"]
        [warning] = editor.type("main.cpp", ONE_FILE)
        self.assertEqual((warning["code"], warning["severity"]), (THROW, 2))
        self.assertEqual(warning["range"], {"start": {"line": 2, "character": 20}, "end": {"line": 2, "character": 25}})
        self.assertIn("looks like a business rule, but 'Refused' is not a DomainError", warning["message"])
        self.assertEqual(related(warning), ["main.cpp:3", "main.cpp:5", "main.cpp:5", "main.cpp:5"])
        self.assertEqual(warning["relatedInformation"][-1]["message"], "'on_order' calls 'place' here")
        self.assertNotIn("codeDescription", warning)
        self.assertEqual(editor.type("main.cpp", clean), [])

    def test_a_file_needs_no_compilation_database(self):
        self.write({"main.cpp": ONE_FILE})
        self.assertEqual(lines(self.start().open("main.cpp")), [3])

    def test_flags_that_only_gcc_knows_do_not_silence_it(self):
        self.project(flags=["-fconcepts-diagnostics-depth=2", "-Werror", "-Wlogical-op"])
        self.assertEqual(lines(self.start().open("main.cpp")), [3])

    def test_nolint_counts_before_it_is_saved(self):
        self.project()
        editor = self.start()
        editor.open("main.cpp")
        rule = ONE_FILE.splitlines()[2]
        for commented, expected in [
            (f"{rule}  // NOLINT", []),
            (f"{rule}  // NOLINT({THROW})", []),
            (f"{rule}  // NOLINT(twolane-lane-switch)", [3]),
            (f"// NOLINTNEXTLINE(twolane-*)\n{rule}", []),
            (f"// NOLINTBEGIN({THROW})\n{rule}\n// NOLINTEND({THROW})", []),
        ]:
            with self.subTest(commented):
                self.assertEqual(lines(editor.type("main.cpp", ONE_FILE.replace(rule, commented))), expected)

    def test_nolint_in_a_throw_helper_is_read_from_the_buffer(self):
        text = """#include "prelude.hpp"
void require(bool holds, const char* why) { if (!holds) throw Refused(why); }  // NOLINT
HANDLER void on_order(int quantity) { require(quantity > 0, "cart is empty"); }
"""
        self.project(text)
        editor = self.start()
        self.assertEqual(lines(editor.open("main.cpp")), [])
        self.assertEqual(lines(editor.type("main.cpp", text.replace("// NOLINT", ""))), [3])

    def test_a_throw_in_a_header_shows_at_the_call_that_leads_there(self):
        self.write({"stock.hpp": HEADER})
        self.project(USES_HEADER)
        [warning] = self.start().open("main.cpp")
        self.assertEqual(lines([warning]), [3])
        self.assertRegex(warning["message"], "^[Ii]n stock.hpp:4: this looks like a business rule")
        self.assertEqual(related(warning)[0], "stock.hpp:4")
        self.assertIn("stock.hpp:7", related(warning))

    def test_a_throw_in_a_header_is_silenced_on_its_own_line_as_in_ci(self):
        self.write({"stock.hpp": HEADER})
        self.project(USES_HEADER.replace("reserve(quantity);", "reserve(quantity);  // NOLINT"))
        self.assertEqual(lines(self.start().open("main.cpp")), [3])
        self.write({"stock.hpp": HEADER.replace('empty");', 'empty");  // NOLINT')})
        self.assertEqual(self.start().open("main.cpp"), [])

    def test_a_header_that_changes_on_disk_causes_no_error(self):
        self.write({"stock.hpp": HEADER})
        self.project(USES_HEADER)
        editor = self.start()
        editor.open("main.cpp")
        self.write({"stock.hpp": "// A new first line.\n" + HEADER})
        editor.type("main.cpp", USES_HEADER + "\n")
        editor.diagnostics("main.cpp", until=lambda found: any("stock.hpp:5" in related(each) for each in ours(found)))
        for report in editor.published["main.cpp"]:
            self.assertEqual(errors(report["diagnostics"]), [])

    def test_a_header_may_use_a_class_that_only_its_includer_defines(self):
        self.write({"system/box.hpp": "template <class T, class... A> void make(A&&... a) { T{a...}; }\n",
                    "order.hpp": "#include <box.hpp>\nstruct Order;\ninline void place(int n) { make<Order>(n); }\n"})
        self.project("""#include "order.hpp"
#include "prelude.hpp"
struct Order { explicit Order(int quantity) { if (quantity < 1) throw Refused("cart is empty"); } };
HANDLER void on_order(int quantity) { place(quantity); Order{quantity}; }
""", ["-isystem", str(self.root / "system")])
        found = self.start().open("main.cpp")
        self.assertEqual((errors(found), lines(found)), ([], [3]))

    def test_with_no_database_it_says_once_that_there_is_code_it_cannot_see(self):
        self.two_files()
        (self.root / "build/compile_commands.json").unlink()
        editor = self.start()
        self.assertEqual(editor.open("main.cpp"), [])
        editor.type("main.cpp", "\n" + editor.texts["main.cpp"])
        self.assertEqual(len(editor.shown), 1)
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", editor.shown[0])


if __name__ == "__main__":
    unittest.main()
