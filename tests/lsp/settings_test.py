"""No missing setting silences the checks, every deliberate one does, and other checks behave as in stock clangd."""

import unittest

from editing import ONE_FILE, STOCK_CLANGD, THROW, EditingTest, lines, ours

# For clangd's default checks, for a fast check that is off by default, and for a slow one.
OTHER_MISTAKES = """double half(int count) { return 1.0 * (count / 2); }
typedef int Count;
int one() { int result = 1; return result; }
"""
OTHER_CHECKS = "modernize-use-using,misc-const-correctness"


def tidy_section(text):
    return {".clangd": f"Diagnostics:\n  ClangTidy:\n    {text}\n"}


class SettingsTest(EditingTest):
    def opened(self, files, *flags, **options):
        for name in (".clangd", ".clang-tidy"):
            (self.root / name).unlink(missing_ok=True)
        self.write(files)
        self.editor = self.start(*flags, **options)
        return self.editor.open("main.cpp")

    def test_settings_that_do_not_name_the_checks_leave_them_on_and_the_rest_as_in_stock_clangd(self):
        self.project(ONE_FILE + OTHER_MISTAKES)
        seen = set()
        for files, flags in [
            ({}, []),
            ({".clang-tidy": f"Checks: '-*,{OTHER_CHECKS}'\n"}, []),
            ({".clang-tidy": "Checks: '-*'\n"}, []),
            ({".clang-tidy": f"Checks: '{OTHER_CHECKS}'\n", **tidy_section("FastCheckFilter: None")}, []),
            (tidy_section("FastCheckFilter: Strict"), []),
            (tidy_section("Add: modernize-use-using"), []),
            (tidy_section("Remove: '*'"), []),
            ({".clangd": "CompileFlags:\n  Add: -Wmissing-prototypes\n"}, []),
            (tidy_section("Remove: bugprone-*"), ["--enable-config=false"]),
        ]:
            with self.subTest(files=files, flags=flags):
                found = self.opened(files, *flags)
                self.assertEqual(lines(found), [3])
                stock = self.opened(files, *flags, program=STOCK_CLANGD)
                self.assertEqual([each for each in found if each not in ours(found)], stock)
                seen |= {each["code"] for each in stock}
        self.assertLessEqual({"bugprone-integer-division", "-Wmissing-prototypes", *OTHER_CHECKS.split(",")}, seen)

    def test_a_check_that_is_turned_off_by_name_stays_off(self):
        self.project()
        for files in [
            {".clang-tidy": f"Checks: '-{THROW}'\n"},
            {".clang-tidy": "Checks:\n  - 'bugprone-*'\n  - '-twolane-*'\n"},
            {".clang-tidy": "Checks: 'twolane-*'\n", **tidy_section(f"Remove: {THROW}")},
            {".clangd": f"Diagnostics:\n  Suppress: {THROW}\n"},
            {".clangd": "Diagnostics:\n  Suppress: '*'\n"},
        ]:
            with self.subTest(files):
                self.assertEqual(self.opened(files), [])
                self.assertEqual(self.editor.published.get(".clangd", [{}])[-1].get("diagnostics", []), [])

    def test_the_user_can_turn_the_checks_off_for_all_projects(self):
        self.project()
        self.user_settings(tidy_section("Remove: twolane-*")[".clangd"])
        self.assertEqual(self.opened({}), [])

    def test_turning_one_check_off_leaves_the_others_on(self):
        self.project()
        self.assertEqual(lines(self.opened({".clang-tidy": "Checks: '-twolane-lane-switch'\n"})), [3])

    def test_with_clang_tidy_off_it_says_that_the_checks_are_too(self):
        self.project()
        self.assertEqual(self.opened({}, "--clang-tidy=false"), [])
        self.assertRegex("".join(self.editor.shown), "checks are off.*--clang-tidy=false")
        # As the manual's script for Qt Creator starts it.
        self.assertEqual(lines(self.opened({}, "--clang-tidy=0", "--clang-tidy=1")), [3])

    def test_a_key_of_a_newer_clang_tidy_does_not_cost_the_options_beside_it(self):
        self.project()
        self.assertEqual(self.opened({".clang-tidy": "Future: 1\nCheckOptions:\n  DomainBases: Refused\n"}), [])

    def test_options_mean_what_they_mean_in_ci(self):
        self.project()
        self.assertEqual(self.opened({".clang-tidy": "CheckOptions:\n  DomainBases: Refused\n"}), [])
        self.assertEqual(self.opened(tidy_section(f"CheckOptions: {{{THROW}.InfrastructureTypes: Refused}}")), [])
        [error] = self.opened({".clang-tidy": "WarningsAsErrors: 'twolane-*'\n"})
        self.assertEqual((error["code"], error["severity"]), (THROW, 1))

        self.project(ONE_FILE.replace("if (quantity < 1) ", "").replace("cart is empty", "not implemented"))
        self.assertEqual(self.opened({}), [])
        self.assertEqual(lines(self.opened({".clang-tidy": f"CheckOptions:\n  {THROW}.StrictMode: true\n"})), [3])

    def test_an_option_that_makes_no_sense_is_shown_and_silences_nothing(self):
        self.project()
        self.assertEqual(lines(self.opened({".clang-tidy": f"CheckOptions:\n  {THROW}.StrictMode: perhaps\n"})), [3])
        self.assertIn("StrictMode", "".join(self.editor.shown))


if __name__ == "__main__":
    unittest.main()
