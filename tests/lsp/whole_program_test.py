"""The editor keeps an index, and through it sees past the open file."""

import fcntl
import os
import shutil
import unittest

from editing import EditingTest, errors, lines, related
from project import HANDLER_FILE, RULE_FILE

FIXED = RULE_FILE.replace('throw Refused("cart is empty")', "return")
UNHANDLED = HANDLER_FILE.replace("{ place(quantity); }", "{}")


def underline(*expected):
    return lambda found: lines(found) == list(expected)


class WholeProgramTest(EditingTest):
    def setUp(self):
        super().setUp()
        self.two_files()

    def make_index(self):
        self.check("--index-only", status=0)

    def test_a_throw_is_underlined_in_its_own_file_and_the_buffer_overrides_the_index(self):
        self.make_index()
        editor = self.start()
        [warning] = editor.open("order.cpp")
        self.assertEqual(lines([warning]), [3])
        self.assertEqual(related(warning), ["order.cpp:3", "main.cpp:3", "main.cpp:3", "main.cpp:3"])
        self.assertEqual(editor.open("main.cpp"), [])
        self.assertEqual(lines(editor.type("order.cpp", FIXED)), [])
        self.assertEqual(lines(editor.type("order.cpp", "\n\n" + RULE_FILE)), [5])
        self.assertEqual(editor.shown, [])

    def test_calls_that_are_only_in_the_buffer_come_and_go_with_it(self):
        self.write({"order.cpp": RULE_FILE + "void relay(int);\nvoid enter(int n) {}\n",
                    "relay.cpp": "void place(int);\nvoid relay(int n) { place(n); }\n",
                    "main.cpp": HANDLER_FILE.replace("place", "enter")})
        self.database(app=["main.cpp", "order.cpp", "relay.cpp"])
        self.make_index()
        editor = self.start()
        self.assertEqual(lines(editor.open("order.cpp")), [])
        saved = editor.texts["order.cpp"]
        for _ in range(2):
            self.assertEqual(lines(editor.type("order.cpp", saved.replace("n) {}", "n) { relay(n); }"))), [3])
            self.assertEqual(lines(editor.type("order.cpp", saved)), [])

    def test_one_buffer_does_not_leak_into_the_review_of_another(self):
        self.make_index()
        editor = self.start()
        editor.open("main.cpp")
        editor.type("main.cpp", UNHANDLED)
        self.assertEqual(lines(editor.open("order.cpp")), [3])

    def test_the_editor_builds_the_index_by_itself_and_shows_its_progress(self):
        editor = self.start()
        editor.open("order.cpp")
        editor.diagnostics("order.cpp", until=underline(3))
        editor.wait_until(lambda: editor.progress and editor.progress[-1]["kind"] == "end")
        self.assertEqual((editor.progress[0]["kind"], editor.progress[0]["title"]), ("begin", "twolane: indexing"))
        self.assertEqual(editor.shown, [])
        self.assertIn("(0 parsed)", self.check(status=1).stderr)

    def test_changes_from_outside_are_followed_with_no_edit(self):
        self.make_index()
        editor = self.start()
        self.assertEqual(lines(editor.open("order.cpp")), [3])
        self.write({"main.cpp": UNHANDLED})
        editor.diagnostics("order.cpp", until=underline())
        self.write({"new.cpp": '#include "prelude.hpp"\nvoid place(int);\nHANDLER void on(int n) { place(n); }\n'})
        self.database(app=["main.cpp", "order.cpp", "new.cpp"])
        editor.diagnostics("order.cpp", until=underline(3))

    def test_a_file_that_cannot_be_indexed_is_named_and_tried_again_when_it_changes(self):
        self.write({"main.cpp": "broken"})
        editor = self.start()
        editor.open("order.cpp")
        editor.wait_until(lambda: "main.cpp does not parse" in "".join(editor.shown))
        self.write({"main.cpp": HANDLER_FILE})
        editor.diagnostics("order.cpp", until=underline(3))

    def test_an_entry_of_handlers_that_matches_nothing_is_named(self):
        self.write({".clang-tidy": "CheckOptions: {Handlers: plcae}"})
        editor = self.start()
        editor.open("order.cpp")
        editor.wait_until(lambda: "'plcae' in the option Handlers" in "".join(editor.shown))

    def test_the_baseline_is_read_by_its_usual_name_or_as_twolane_check_was_given_it(self):
        for name in ["twolane-baseline.json", "known.json"]:
            with self.subTest(name):
                self.check(f"--write-baseline={name}", status=0)
                if name != "known.json":
                    self.index.unlink()
                    self.make_index()
                editor = self.start()
                self.assertEqual(lines(editor.open("order.cpp")), [])
                other = RULE_FILE.replace("}", '  if (quantity > 9) throw Refused("too many");\n}')
                self.assertEqual(lines(editor.type("order.cpp", other)), [4])
                (self.root / name).unlink()
                editor.diagnostics("order.cpp", until=underline(3, 4))

    def test_saving_refreshes_the_index(self):
        self.make_index()
        before = self.index.read_bytes()
        editor = self.start()
        editor.open("order.cpp")
        editor.type("order.cpp", FIXED)
        editor.save("order.cpp")
        editor.wait_until(lambda: self.index.read_bytes() != before)
        self.assertIn("(0 parsed)", self.check(status=0).stderr)

    def test_saving_one_file_updates_another_that_is_open_with_no_edit(self):
        self.make_index()
        editor = self.start()
        self.assertEqual(lines(editor.open("order.cpp")), [3])
        editor.open("main.cpp")
        for text, expected in [(UNHANDLED, underline()), (HANDLER_FILE, underline(3))]:
            editor.type("main.cpp", text)
            editor.save("main.cpp")
            editor.diagnostics("order.cpp", until=expected)
        self.assertEqual(editor.shown, [])

    def test_an_open_header_overrides_the_index_and_saving_it_refreshes_its_includers(self):
        def as_header(text):
            return "#ifndef ORDER\n#define ORDER\n" + text.replace("void", "inline void") + "#endif\n"

        self.write({"order.hpp": as_header(RULE_FILE), "order.cpp": "",
                    "main.cpp": HANDLER_FILE.replace("void place(int quantity);", '#include "order.hpp"')})
        self.make_index()
        before = self.index.read_bytes()
        editor = self.start()
        self.assertEqual(lines(editor.open("order.hpp")), [5])
        self.assertEqual(lines(editor.type("order.hpp", as_header(FIXED))), [])
        editor.save("order.hpp")
        editor.wait_until(lambda: self.index.read_bytes() != before)
        self.assertIn("(0 parsed)", self.check(status=0).stderr)

    def test_a_file_that_is_saved_half_typed_keeps_its_part_of_the_index(self):
        self.make_index()
        before = self.index.read_bytes()
        editor = self.start()
        editor.open("main.cpp")
        self.assertTrue(errors(editor.type("main.cpp", HANDLER_FILE[:-12])))
        editor.save("main.cpp")
        editor.open("order.cpp")
        editor.type("order.cpp", "\n" + RULE_FILE)
        editor.save("order.cpp")
        editor.wait_until(lambda: self.index.read_bytes() != before)
        self.assertEqual(lines(editor.type("order.cpp", RULE_FILE)), [3])

    def test_the_index_is_found_wherever_the_editor_is_told_the_database_is(self):
        elsewhere = self.root / "out/debug"
        elsewhere.mkdir(parents=True)
        shutil.move(self.root / "build/compile_commands.json", elsewhere)
        self.check("-p", elsewhere, "--index-only", status=0)
        self.assertEqual(lines(self.start(f"--compile-commands-dir={elsewhere}").open("order.cpp")), [3])
        self.assertEqual(lines(self.start(options={"compilationDatabasePath": str(elsewhere)}).open("order.cpp")), [3])

    def test_a_build_folder_that_is_named_in_dot_clangd_is_found(self):
        commands = (self.root / "build/compile_commands.json").read_text()
        shutil.rmtree(self.root / "build")
        self.write({"out/compile_commands.json": commands.replace("/build", "/out"),
                    ".clangd": "CompileFlags:\n  CompilationDatabase: out\n"})
        self.check("-p", "out", "--index-only", status=0)
        self.assertEqual(lines(self.start().open("order.cpp")), [3])

    def test_a_damaged_index_is_replaced(self):
        self.write({"build/twolane.index": "rubbish"})
        editor = self.start()
        editor.open("order.cpp")
        editor.diagnostics("order.cpp", until=underline(3))

    def test_a_refresh_that_has_to_wait_holds_up_neither_editing_nor_exit(self):
        self.make_index()
        folder = os.open(self.root / "build", os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        editor = self.start()
        editor.open("order.cpp")
        editor.type("order.cpp", "\n" + RULE_FILE)
        editor.save("order.cpp")
        self.assertEqual(lines(editor.type("order.cpp", FIXED)), [])
        self.assertEqual(editor.exit(), 0)


if __name__ == "__main__":
    unittest.main()
