"""Installs this build, and uses it through find_package."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from user_project import CHECKOUT, CMAKE, SERVICE, CommandFailed, UserProject, run

BUILD = os.environ["TWOLANE_BUILD"]
MAJOR, MINOR, _ = map(int, os.environ["TWOLANE_VERSION"].split("."))


class FindPackage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(CMAKE, "--install", BUILD, "--prefix", scratch / "installed")
        # Moved, as a package manager would: nothing in it may name the prefix.
        cls.prefix = (scratch / "installed").rename(scratch / "moved")

    def scratch(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def configure(self, cmake_lists, prefix=None, **environment):
        project = UserProject(self.scratch(), cmake_lists)
        return project.configure(f"-DCMAKE_PREFIX_PATH={prefix or self.prefix}", **environment)

    def copy_of_package(self):
        """Returns a prefix that the test may change, and the package's folder in it."""
        prefix = shutil.copytree(self.prefix, self.scratch() / "prefix", copy_function=os.link)
        return prefix, next(prefix.rglob("twolane-config.cmake")).parent

    def test_a_service_builds_and_runs(self):
        project = UserProject(self.scratch(), f"find_package(twolane {MAJOR}.{MINOR} REQUIRED)" + SERVICE)
        project.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertEqual(project.build_and_run(), "250 rejected: overdrawn\n")

    def test_the_package_names_neither_the_checkout_nor_the_build_nor_our_warning_flags(self):
        files = list(self.prefix.rglob("*.cmake"))
        self.assertIn("twolane-targets.cmake", [file.name for file in files])
        for file in files:
            for text in (f"{CHECKOUT}/", f"{BUILD}/", "-Wextra"):
                self.assertNotIn(text, file.read_text(), file)

    def test_it_can_be_found_twice(self):
        self.assertIn("Generating done", self.configure(
            "find_package(twolane REQUIRED)\nfind_package(twolane REQUIRED COMPONENTS runtime)" + SERVICE))

    def test_a_project_that_asks_for_the_first_release_still_finds_it(self):
        self.assertIn("Generating done", self.configure("find_package(twolane 0.1 REQUIRED)" + SERVICE))

    def test_a_later_version_is_refused(self):
        with self.assertRaisesRegex(CommandFailed, "compatible with requested version"):
            self.configure(f"find_package(twolane {MAJOR}.{MINOR + 1} REQUIRED)")

    def test_a_missing_library_is_named(self):
        with self.assertRaisesRegex(CommandFailed, "rabbitmq-c .*librabbitmq-dev"):
            self.configure("find_package(twolane REQUIRED)", PKG_CONFIG_LIBDIR=str(self.scratch()))

    def test_a_missing_library_is_no_error_when_the_package_is_optional(self):
        output = self.configure('find_package(twolane QUIET)\nmessage("found: ${twolane_FOUND}")',
                                PKG_CONFIG_LIBDIR=str(self.scratch()))
        self.assertIn("found: 0", output)

    def test_a_missing_component_is_named(self):
        with self.assertRaisesRegex(CommandFailed, "The component 'telepathy' is not installed"):
            self.configure("find_package(twolane REQUIRED COMPONENTS telepathy)")

    def test_a_missing_optional_component_is_only_marked(self):
        output = self.configure("find_package(twolane REQUIRED OPTIONAL_COMPONENTS telepathy)\n"
                                'message("found: ${twolane_FOUND} ${twolane_telepathy_FOUND}")')
        self.assertIn("found: 1 FALSE", output)

    def test_a_component_is_loaded_after_the_runtime_and_only_on_request(self):
        prefix, package = self.copy_of_package()
        (package / "twolane-extra.cmake").write_text('if(TARGET twolane::runtime)\nmessage("extra loaded")\nendif()')
        self.assertIn("extra loaded", self.configure("find_package(twolane REQUIRED COMPONENTS extra)", prefix))
        self.assertNotIn("extra loaded", self.configure("find_package(twolane REQUIRED)", prefix))

    def test_the_checks_alone_need_none_of_the_runtimes_libraries(self):
        prefix, package = self.copy_of_package()
        (package / "twolane-checks.cmake").unlink(missing_ok=True)
        (package / "twolane-checks.cmake").write_text('message("checks loaded")')
        no_libraries = {"PKG_CONFIG_LIBDIR": str(self.scratch())}
        self.assertIn("checks loaded",
                      self.configure("find_package(twolane REQUIRED COMPONENTS checks)", prefix, **no_libraries))

        (package / "twolane-runtime.cmake").unlink()
        self.assertIn("checks loaded", self.configure("find_package(twolane REQUIRED)", prefix, **no_libraries))
        with self.assertRaisesRegex(CommandFailed, "The component 'runtime' is not installed"):
            self.configure("find_package(twolane REQUIRED COMPONENTS runtime)", prefix)


if __name__ == "__main__":
    unittest.main()
