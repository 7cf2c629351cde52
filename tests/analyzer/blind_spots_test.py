"""A run that could not look fails, says why, and says how to accept it."""

import json
import re
import unittest

from project import CLANG_TIDY, HANDLER_FILE, MODULE, RULE_FILE, ProjectTest, warnings

FIXED = "void place(int) {}\n"
INTERFACE = """#include "prelude.hpp"
struct Store { virtual void put(int) = 0; };
Store& open_store();
HANDLER void on_order(Store& store, int quantity) { store.put(quantity); }
int main() { on_order(open_store(), 1); }
"""
USES = {"other.cpp": '#include "prelude.hpp"\n#include "third_party/money.hpp"\n'
                     "void pay(int n) { if (money::parse(n)) throw Refused(); }",
        "third_party/money.hpp": "namespace money { int parse(int); }"}
# The files that differ from a clean project, the settings, what is said, and the name that accepts it.
CASES = [
    ({"main.cpp": "int main() {}"}, {}, "no handlers were found", "no-handlers"),
    ({}, {"Checks": "-twolane-*"}, "every check is turned off", "no-checks"),
    ({}, {"Checks": "-twolane-*,twolane-unheard-rejection"}, "every check is turned off", "no-checks"),
    ({}, {"Checks": "-twolane-nondomain-throw"}, "there is no check twolane-nondomain-throw", "unmatched-names"),
    ({}, {"CheckOptions": {"twolane-non-domain-throw.Strict": "true"}}, "there is no option", "unmatched-names"),
    ({}, {"CheckOptions": {"Handler": "place"}}, "there is no option Handler", "unmatched-names"),
    ({}, {"CheckOptions": {"Handlers": "place;plcae"}}, "'plcae' in the option Handlers", "unmatched-names"),
    (USES, {"CheckOptions": {"DomainBases": "Refusd"}}, "did you mean Refused", "unmatched-names"),
    (USES, {"CheckOptions": {"InfrastructureTypes": "::refused"}}, "did you mean Refused", "unmatched-names"),
    (USES, {"CheckOptions": {"RefusingCalls": "mony::parse=Bad"}}, "did you mean money::parse", "unmatched-names"),
    ({"order.cpp": ""}, {}, "main.cpp:3: the code behind 'place' is in none", "unseen-code"),
    ({"main.cpp": INTERFACE}, {}, "main.cpp:4: the code behind 'Store::put' is in none", "unseen-code"),
    ({"other.cpp": "broken"}, {}, "other.cpp does not parse", "unparsed-files"),
]


class BlindSpotsTest(ProjectTest):
    def arrange(self, files, settings):
        self.write({"main.cpp": HANDLER_FILE, "order.cpp": FIXED, "other.cpp": "", **files,
                    ".clang-tidy": json.dumps(settings)})
        self.database(app=["main.cpp", "order.cpp", "other.cpp"])

    def tidy_as_configured(self, *arguments, status):
        """With one check of clang-tidy's own, since it refuses to run with none."""
        return self.run_program(CLANG_TIDY, "-load", MODULE, "--checks=misc-unused-alias-decls", "-p", "build",
                                *arguments, status=status)

    def test_each_fails_twolane_check_and_the_module_until_it_is_accepted_as_they_say(self):
        for files, settings, cause, name in CASES:
            with self.subTest(cause=cause, settings=settings):
                self.arrange(files, settings)
                said = self.check("--exit-zero", "--quiet", status=2).stderr
                self.assertIn(cause, said)
                self.assertEqual(re.findall(r"pass (--allow=\S+)", said), [f"--allow={name}"])
                spots = json.loads(self.check("--format=json", f"--allow={name}", status=0).stdout)["blind_spots"]
                self.assertEqual([(spot["kind"], spot["allowed"]) for spot in spots], [(name, True)])
                self.check("--write-baseline=known.json", status=2)

                self.assertRegex(self.tidy_as_configured("main.cpp", status=1).stdout, f"{cause}.*'Allow: {name}'")
                self.arrange(files, {**settings, "CheckOptions": {**settings.get("CheckOptions", {}), "Allow": name}})
                self.check(status=0)
                self.tidy_as_configured("main.cpp", status=0)

    def test_findings_are_still_reported_and_accepting_one_cause_accepts_no_other(self):
        self.arrange({"order.cpp": RULE_FILE}, {"CheckOptions": {"Handlers": "plcae"}})
        self.assertEqual(warnings(self.check("--allow=unseen-code", status=2)), ["order.cpp:3"])
        self.check("--allow=unseen-code,unmatched-names", status=1)

    def test_options_of_other_checks_are_not_ours_to_judge(self):
        self.arrange({}, {"CheckOptions": {"StrictMode": "true", "IncludeStyle": "llvm", "bugprone-x.Handlers": "y"}})
        self.check(status=0)

    def test_a_type_or_call_that_may_be_another_programs_is_named_and_fails_nothing(self):
        self.arrange(USES, {"CheckOptions": {"DomainBases": "Refused;billing::Refused", "InfrastructureTypes": "out$",
                                             "RefusingCalls": "money::parse=Bad;geo::decode"}})
        for result in [self.check(status=0), self.tidy_as_configured("main.cpp", status=0)]:
            self.assertEqual(re.findall(r"'(\S+)' in the option", result.stderr),
                             ["billing::Refused", "out$", "geo::decode"])

    def test_code_in_a_file_that_is_excluded_on_purpose_is_not_missing(self):
        self.arrange({"order.cpp": RULE_FILE}, {})
        self.assertIn("1 left out", self.check("--exclude=order.cpp", status=0).stderr)
        self.arrange({"order.cpp": "bool place(int);\nvoid other() { if (place(1)) { place(2); } }"}, {})
        self.check("--exclude=order.cpp", status=2)

    def test_an_entry_of_handlers_may_be_another_targets(self):
        self.arrange({"other.cpp": "void on_other(int) {}"}, {"CheckOptions": {"Handlers": "on_other"}})
        self.database(app=["main.cpp", "order.cpp"], other=["other.cpp"])
        self.check("--target=app", "--linked=app", status=0)
        self.write({"other.cpp": ""})
        self.check("--target=app", "--linked=app", status=2)

    def test_the_module_fails_when_a_plain_minus_star_has_turned_it_off(self):
        self.arrange({"order.cpp": RULE_FILE}, {"Checks": "bugprone-*"})
        self.assertEqual(warnings(self.tidy_as_configured("order.cpp", status=0)), ["order.cpp:3"])
        self.arrange({"order.cpp": RULE_FILE}, {"Checks": "-*,bugprone-*"})
        self.assertIn("add twolane-* to Checks", self.tidy_as_configured("order.cpp", status=1).stdout)

    def test_one_folder_may_turn_the_module_off(self):
        self.arrange({"old/order.cpp": RULE_FILE, "old/.clang-tidy": "Checks: '-twolane-*'"}, {})
        self.database(app=["main.cpp", "old/order.cpp"])
        self.assertEqual(warnings(self.tidy_as_configured("main.cpp", "old/order.cpp", status=0)), [])

    def test_the_module_fails_on_a_handler_that_leaves_its_file_when_there_is_no_database(self):
        self.write({"main.cpp": HANDLER_FILE})
        result = self.run_program(CLANG_TIDY, "-load", MODULE, "main.cpp", "--", status=1)
        self.assertRegex(result.stdout, "cannot be seen from its file.*'place'.*CMAKE_EXPORT_COMPILE_COMMANDS")


if __name__ == "__main__":
    unittest.main()
