"""Each program given as an argument prints the project's version."""

import os
import re
import subprocess
import sys
import unittest


class Version(unittest.TestCase):
    def test_each_program_prints_the_version_and_succeeds(self):
        self.assertTrue(sys.argv[1:])
        for program in sys.argv[1:]:
            with self.subTest(program):
                printed = subprocess.check_output([program, "--version"], stdin=subprocess.DEVNULL, text=True)
                self.assertRegex(printed, rf"\btwolane(-check)?[ -]{re.escape(os.environ['TWOLANE_VERSION'])}\s")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
