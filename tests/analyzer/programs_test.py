"""How twolane-check makes programs out of a database that has no link edges."""

import json
import os
import unittest

from project import HANDLER_FILE, RULE_FILE, ProjectTest, warnings

REPOSITORY = """#include "prelude.hpp"
struct Repository { virtual void save(int quantity) = 0; };
void serve(Repository& repository);
"""
SERVICE = """#include "repository.hpp"
HANDLER void on_order(Repository& repository, int quantity) { repository.save(quantity); }
void serve(Repository& repository) { on_order(repository, 1); }
"""


def implementation(name, rest=""):
    return f"""#include "repository.hpp"
struct {name} : Repository {{
  void save(int quantity) override {{ if (quantity < 1) throw Refused(); }}
}};
{rest}
"""


class ProgramsTest(ProjectTest):
    def check(self, *arguments, status):
        """Each of these programs must also come out the same when it is linked in slices."""
        result = super().check(*arguments, status=status)
        self.run_program(os.environ["TWOLANE_COMPARE_SLICES"], "build")
        return result

    def test_a_throw_is_reported_once_with_its_way_across_files(self):
        self.two_files()
        self.write({"main.cpp": HANDLER_FILE + "HANDLER void on_other(int n) { place(n); }\n",
                    "second.cpp": HANDLER_FILE})
        self.database(app=["main.cpp"], second=["second.cpp"], orders=["order.cpp"])
        result = self.check(status=1)
        self.assertEqual(warnings(result), ["order.cpp:3"])
        self.assertIn("main.cpp:3:39: note: 'on_order' calls 'place' here", result.stdout)

    def test_an_override_counts_only_where_its_class_is_constructed(self):
        self.write({
            "repository.hpp": REPOSITORY,
            "service.cpp": SERVICE,
            "real.cpp": implementation("Real", "int main() { Real real; serve(real); }"),
            "unused.cpp": implementation("Unused"),
            "tool.cpp": implementation("Fake", "int main() { Fake fake; fake.save(1); }"),
        })
        self.database(app=["real.cpp"], core=["service.cpp", "unused.cpp"], tool=["tool.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["real.cpp:3"])

    def test_a_tests_fake_raises_no_alarm_even_when_the_test_runs_the_handler(self):
        self.write({
            "repository.hpp": REPOSITORY,
            "service.cpp": SERVICE,
            "real.cpp": implementation("Real"),
            "test.cpp": "#define GTEST_TEST\n" + implementation("Fake", "int main() { Fake fake; serve(fake); }"),
        })
        self.database(core=["service.cpp", "real.cpp"], tests=["test.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["real.cpp:3"])

    def test_a_tests_fake_does_not_hide_that_a_result_is_a_status(self):
        self.write({
            "api.hpp": """#include "prelude.hpp"
struct Store { virtual bool put() = 0; virtual bool admits(int n) = 0; };
bool keep();
void on_order(Store& store, int n);
extern "C" int sync_disk();
""",
            "order.cpp": """#include "api.hpp"
bool stored(Store& store) { return store.put(); }
HANDLER void on_order(Store& store, int n) {
  if (!store.put()) throw Refused();
  if (!stored(store)) throw Refused();
  if (!keep()) throw Refused();
  if (!store.admits(n)) throw Refused();
}
""",
            "keep.cpp": '#include "api.hpp"\nbool keep() { return sync_disk() == 0; }\n',
            "main.cpp": """#include "api.hpp"
struct Disk : Store { bool put() override { return sync_disk() == 0; } bool admits(int n) override { return n > 0; } };
int main() { Disk disk; on_order(disk, 1); }
""",
            "order_test.cpp": """#include "api.hpp"
struct Fake : Store { bool put() override { return true; } bool admits(int) override { return true; } };
bool keep() { return true; }
int main() { Fake fake; on_order(fake, 1); }
""",
        })
        self.database(core=["order.cpp"], app=["main.cpp", "keep.cpp"], tests=["order_test.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:7"])

    def test_a_program_named_as_a_test_is_one_only_beside_a_real_program(self):
        self.write({
            "repository.hpp": REPOSITORY,
            "service.cpp": SERVICE,
            "real.cpp": implementation("Real", "int main() { Real real; serve(real); }"),
            "service_test.cpp": implementation("Fake", "int main() { Fake fake; serve(fake); }"),
        })
        self.database(core=["service.cpp"], app=["real.cpp"], other=["service_test.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["real.cpp:3"])
        self.database(core=["service.cpp"], other=["service_test.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["service_test.cpp:3"])

    def test_an_object_made_by_a_globals_initialiser_counts(self):
        self.write({
            "repository.hpp": REPOSITORY,
            "service.cpp": SERVICE,
            "main.cpp": '#include "repository.hpp"\nextern Repository* chosen;\nint main() { serve(*chosen); }',
            "named.cpp": implementation("Named", "Repository* chosen = new Named;"),
            "plugin.cpp": implementation("Plugin", "static Plugin registered;"),
            "unlinked.cpp": implementation("Unlinked", "static Unlinked registered;"),
        })
        self.database(app=["main.cpp", "plugin.cpp"], core=["service.cpp", "named.cpp"], other=["unlinked.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["named.cpp:3", "plugin.cpp:3"])

    def test_a_library_with_no_main_is_checked_with_the_implementations_it_defines(self):
        self.write({"repository.hpp": REPOSITORY, "service.cpp": SERVICE, "real.cpp": implementation("Real")})
        self.database(core=["service.cpp", "real.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["real.cpp:3"])

    def test_twins_are_settled_by_object_directory(self):
        self.write({"main.cpp": HANDLER_FILE, "ours.cpp": RULE_FILE, "theirs.cpp": RULE_FILE,
                    "tool.cpp": "int main() {}"})
        self.database(tool=["theirs.cpp", "tool.cpp"], app=["main.cpp", "ours.cpp"])
        result = self.check(status=1)
        self.assertEqual(warnings(result), ["ours.cpp:3"])
        self.assertNotIn("is defined at", result.stderr)

        self.database(tool=["theirs.cpp", "tool.cpp"], app=["main.cpp"], orders=["ours.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["ours.cpp:3"])

    def test_twins_that_cannot_be_settled_are_reported_and_all_followed(self):
        self.write({"main.cpp": HANDLER_FILE, "a.cpp": RULE_FILE, "b.cpp": RULE_FILE})
        self.database(app=["main.cpp"], a=["a.cpp"], b=["b.cpp"])
        result = self.check(status=1)
        self.assertEqual(warnings(result), ["a.cpp:3", "b.cpp:3"])
        self.assertIn("'place' is defined at a.cpp:2 and b.cpp:2", result.stderr)

    def test_inline_classes_of_one_name_stay_apart_in_two_executables(self):
        program = """#include "prelude.hpp"
struct Service { void run(int n) { if (n < 1) throw Refused(); } };
%s void serve(int n) { Service().run(n); }
int main() { serve(1); }
"""
        self.write({"a.cpp": program % "", "b.cpp": program % "HANDLER"})
        self.database(a=["a.cpp"], b=["b.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["b.cpp:2"])

    def test_private_functions_of_files_with_one_base_name_stay_apart(self):
        source = """#include "prelude.hpp"
namespace { void rule(int n) { if (n < 1) throw Refused(); } }
static void other(int n) { if (n < 1) throw Refused(); }
%s(int n) { rule(n); other(n); }
"""
        self.write({"a.cpp": source % "void plain", "sub/a.cpp": "\n\n" + source % "HANDLER void handle"})
        self.database(core=["a.cpp", "sub/a.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["a.cpp:4", "a.cpp:5"])

    def test_helpers_and_stored_callbacks_work_across_files(self):
        self.write({
            "api.hpp": """#include "prelude.hpp"
void require(bool condition, const char* text);
[[noreturn]] void give_up(const char* text);
bool flush();
struct Hooks { void (*before)(int); };
extern Hooks hooks;
extern "C" int sync_disk();
""",
            "main.cpp": """#include "api.hpp"
HANDLER void on_order(int n) {
  require(n > 0, "x");
  require(flush(), "x");
  if (n > 9) give_up("x");
  hooks.before(n);
}
""",
            "api.cpp": """#include "api.hpp"
void require(bool condition, const char* text) { if (!condition) give_up(text); }
void give_up(const char* text) { throw Refused(text); }
bool flush() { return sync_disk() == 0; }
Hooks hooks{[](int n) { if (n == 5) throw Refused(); }};
""",
        })
        self.database(core=["main.cpp", "api.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["api.cpp:5", "main.cpp:3", "main.cpp:5"])

    def test_exclude_leaves_out_files_and_their_findings(self):
        self.two_files()
        self.write({"vendor/broken.cpp": "this does not parse"})
        self.database(app=["main.cpp", "order.cpp", "vendor/broken.cpp"])
        self.check(status=2)
        self.assertEqual(warnings(self.check("--exclude=vendor", status=1)), ["order.cpp:3"])
        self.check("--exclude", "*/vendor/*", "--exclude=ord*.cpp", status=0)
        self.check("--exclude=./vendor", f"--exclude={self.root.name}", status=1)
        self.assertIn("all are excluded", self.check("--exclude=*", status=2).stderr)

    def test_fetched_dependencies_are_left_out(self):
        self.write({
            "build/_deps/lib-src/lib.hpp": "inline void insist(int n) { if (n < 1) throw 1; }\nvoid compiled(int n);\n",
            "build/_deps/lib-src/lib.cpp": "this does not parse",
            "main.cpp": '#include "prelude.hpp"\n#include "build/_deps/lib-src/lib.hpp"\n'
                        "HANDLER void on_order(int n) { insist(n); compiled(n); }\n",
        })
        self.database(app=["main.cpp"], lib=["build/_deps/lib-src/lib.cpp"])
        report = json.loads(self.check("--format=json", status=0).stdout)
        self.assertEqual((report["handlers"], report["unseen"]), (1, []))


if __name__ == "__main__":
    unittest.main()
