"""Installs this build, and uses an optional component. Arguments: its name, its dependency, and where that is."""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from user_project import CMAKE, CommandFailed, UserProject, run

# CMake finds some dependencies by itself, with no folder.
COMPONENT, DEPENDENCY, DEPENDENCY_DIR = [*sys.argv[1:], ""][:3]
OUTPUT = {"prometheus": "twolane_messages_total\nbad buckets refused\n",
          "postgres": "-- twolane's tables for PostgreSQL\n",
          "sqlite": "withdrew 5\n",
          "otel": "traceparent 00-01000000000000000000000000000000-0200000000000000-01\n"}


class Component(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = cls.enterClassContext(tempfile.TemporaryDirectory())
        run(CMAKE, "--install", os.environ["TWOLANE_BUILD"], "--prefix", cls.prefix)

    def configure(self, cmake_lists, option):
        project = UserProject(self.enterContext(tempfile.TemporaryDirectory()), cmake_lists)
        shutil.copy(Path(__file__).parent / f"fixtures/{COMPONENT}.cpp", project.source / "main.cpp")
        project.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", option)
        return project

    def test_a_program_builds_and_runs(self):
        project = self.configure(f"""
            find_package(twolane REQUIRED COMPONENTS {COMPONENT})
            add_executable(service main.cpp)
            target_link_libraries(service PRIVATE twolane::{COMPONENT})
            """, f"-D{DEPENDENCY}_DIR={DEPENDENCY_DIR}")
        self.assertEqual(project.build_and_run(), OUTPUT[COMPONENT])

    def test_its_library_is_needed_only_when_it_is_asked_for(self):
        with self.assertRaisesRegex(CommandFailed, f"runtime found.*The component '{COMPONENT}' needs {DEPENDENCY}"):
            self.configure(f"""
                find_package(twolane REQUIRED)
                message("runtime found")
                find_package(twolane REQUIRED COMPONENTS {COMPONENT})
                """, f"-DCMAKE_DISABLE_FIND_PACKAGE_{DEPENDENCY}=ON")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
