"""The pre-commit hook and the CI job, set up as the manual says."""

import json
import os
import pathlib
import re
import shutil
import tarfile
import tempfile
import unittest

import yaml

from project import CHECK, CHECKOUT, CMAKE, CXX, HANDLER_FILE, RULE_FILE, ProjectTest, warnings

HOOK, WORKFLOW = re.findall(r"^```yaml\n(.*?)^```", (CHECKOUT / "docs/analyzer/ci.md").read_text(), re.M | re.S)
NO_CALL_FILE = HANDLER_FILE.replace("{ place(quantity); }", "{}")


class AutomationTest(ProjectTest):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory(prefix="twolane-ci-")
        self.addCleanup(folder.cleanup)
        self.outside = pathlib.Path(folder.name)


class PreCommitTest(AutomationTest):
    def git(self, *arguments, **options):
        return self.run_program("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments,
                                env=self.environment, **options)

    def commit(self, **options):
        self.git("add", "--all", cwd=options.get("cwd", self.root))
        return self.git("commit", "-m", "Change", **options)

    def set_up_hook(self, configuration=HOOK):
        """Commits a project with a business rule that no handler reaches yet, and installs the hook in it."""
        self.environment = {"PATH": f"{os.path.dirname(CHECK)}:{os.environ['PATH']}", "HOME": str(self.outside)}
        # A repository of its own, since the checkout may have changes that are not committed, or no history.
        hooks = self.outside / "hooks"
        self.git("init", hooks)
        shutil.copy(CHECKOUT / ".pre-commit-hooks.yaml", hooks)
        self.commit(cwd=hooks)
        revision = self.git("rev-parse", "HEAD", cwd=hooks).stdout.strip()
        configuration = configuration.replace("<URL of this repository>", hooks.as_uri()).replace("<commit>", revision)

        self.two_files()
        self.write({"main.cpp": NO_CALL_FILE, ".gitignore": "/build\n", ".pre-commit-config.yaml": configuration})
        self.git("init")
        self.commit()
        self.run_program("pre-commit", "install", env=self.environment)

    def test_a_finding_in_an_unchanged_file_stops_the_commit_until_it_is_fixed(self):
        self.set_up_hook()
        self.write({"main.cpp": HANDLER_FILE})
        self.assertRegex(self.commit(status=1).stderr, r"order\.cpp:3:.*\[twolane-non-domain-throw")
        self.write({"order.cpp": "void place(int) {}\n"})
        self.assertIn("Passed", self.commit().stderr)

    def test_with_no_database_only_commits_of_cpp_files_are_stopped(self):
        self.set_up_hook()
        shutil.rmtree(self.root / "build")
        self.write({"notes.txt": "text\n"})
        self.assertIn("Skipped", self.commit().stderr)
        self.write({"order.h": "void place(int);\n"})
        self.assertIn("compile_commands.json", self.commit(status=1).stderr)

    def test_with_diff_only_findings_on_changed_lines_stop_the_commit(self):
        self.set_up_hook(HOOK.replace("[-p, build]", "[-p, build, --diff=HEAD]"))
        self.write({"main.cpp": HANDLER_FILE})
        self.assertIn("order.cpp:3:", self.commit(status=1).stderr)
        self.git("commit", "--no-verify", "-m", "Accept the finding")
        self.write({"main.cpp": HANDLER_FILE + "int unrelated;\n"})
        self.assertIn("Passed", self.commit().stderr)
        self.write({"order.cpp": RULE_FILE.replace("< 1", "< 2")})
        self.assertIn("order.cpp:3:", self.commit(status=1).stderr)


class WorkflowTest(AutomationTest):
    def run_job(self, archive):
        """Runs the job's commands as GitHub would, and returns the results of those that failed."""
        temporary = pathlib.Path(tempfile.mkdtemp(dir=self.outside))
        added_paths = temporary / "paths"
        added_paths.touch()
        failed = []
        for step in yaml.safe_load(WORKFLOW)["jobs"]["twolane"]["steps"]:
            if "run" not in step or (failed and step.get("if") != "always()"):
                continue
            path = ":".join([*added_paths.read_text().split(), os.path.dirname(CMAKE), os.environ["PATH"]])
            result = self.run_program("bash", "-ec", step["run"], status=None, env={
                "ARCHIVE": archive.as_uri(), "CXX": CXX, "GITHUB_PATH": str(added_paths), "PATH": path,
                "RUNNER_TEMP": str(temporary)})
            if result.returncode != 0:
                failed.append(result)
        return failed

    def uploaded(self):
        log = json.loads((self.root / "twolane.sarif").read_text())
        return [result["ruleId"] for result in log["runs"][0]["results"]]

    def test_a_finding_fails_the_job_and_is_in_the_sarif_file(self):
        # It has the layout of the real archive, which takes minutes to make. scripts/test-packages tests that one.
        archive = self.outside / "twolane-check.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=0) as tar:
            tar.add(CHECK, "twolane-check-version/bin/twolane-check")
        self.write({"main.cpp": HANDLER_FILE, "order.cpp": RULE_FILE, "CMakeLists.txt": (
            "cmake_minimum_required(VERSION 3.22)\nproject(shop CXX)\nadd_executable(app main.cpp order.cpp)\n")})

        self.assertEqual([warnings(result) for result in self.run_job(archive)], [["order.cpp:3"]])
        self.assertEqual(self.uploaded(), ["twolane-non-domain-throw"])
        self.write({"order.cpp": "void place(int) {}\n"})
        self.assertEqual(self.run_job(archive), [])
        self.assertEqual(self.uploaded(), [])


if __name__ == "__main__":
    unittest.main()
