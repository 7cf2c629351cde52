"""The editor skips the bodies in library headers, and must find what twolane-check finds all the same."""

import json
import unittest

from editing import EditingTest, errors, ours
from project import CHECKOUT, RUNTIME_FLAGS

LIT = CHECKOUT / "tests/lit"
SAMPLES = ["checks/lane-switch.cpp", "checks/missing-on-error.cpp", "escapes/calls.cpp", "escapes/views.cpp"]


class SameAsCiTest(EditingTest):
    def test_the_checks_own_samples_get_the_same_warnings(self):
        for sample in SAMPLES:
            with self.subTest(sample):
                self.project((LIT / sample).read_text(), [*RUNTIME_FLAGS, "-isystem", str(LIT / "Inputs/system")])
                self.index.unlink(missing_ok=True)
                found = self.start().open("main.cpp")
                self.assertEqual(errors(found), [])
                # The samples call functions that they only declare.
                report = json.loads(self.check("--format=json", "--allow=unseen-code", status=1).stdout)
                self.assertEqual({(each["range"]["start"]["line"] + 1, each["code"]) for each in ours(found)},
                                 {(each["line"], each["check"]) for each in report["findings"]})


if __name__ == "__main__":
    unittest.main()
