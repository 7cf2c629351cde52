"""The module and the editor link only a slice of the index, and find in it what twolane-check finds in the whole."""

import os
import re
import unittest

from project import HANDLER_FILE, RULE_FILE, RUNTIME_FLAGS, ProjectTest, warnings

COMPARE_SLICES = os.environ["TWOLANE_COMPARE_SLICES"]
API = """#include "prelude.hpp"
using Step = void (*)(int);
using Wrapper = void (*)(Step, int);
struct Store { virtual Step pick() = 0; virtual void run(Step step, int n) = 0; virtual bool put() = 0; };
struct Hooks { Step before; Wrapper around; };
extern Hooks hooks;
extern Store* store;
extern "C" int sync_disk();
void stored(int), picked(int), passed(int), wrapped(int), relayed(int), swallowed(int), on_status(bool);
void plain(int), never_called(int), relay(), set_up(), call(Step, int), bystander(int);
"""
RULE = '#include "api.hpp"\nvoid %s(int n) { if (n < 1) throw Refused(); }\n'
RULES = ["stored", "picked", "passed", "wrapped", "relayed", "swallowed", "plain", "never_called"]
FILES = {
    **{f"{name}.cpp": RULE % name for name in RULES},
    "on_status.cpp": '#include "api.hpp"\nvoid on_status(bool went_well) { if (!went_well) throw Refused(); }\n',
    "relay.cpp": "void relay() { throw; }\n",
    "call.cpp": '#include "api.hpp"\nvoid call(Step step, int n) { step(n); }\n',
    "bystander.cpp": "".join(f"static void f{i}(int) {{}}\n" for i in range(50))
                     + "void bystander(int n) { %s }\n" % "".join(f"f{i}(n);" for i in range(50)),
    "set_up.cpp": """#include "api.hpp"
struct Disk : Store {
  Step pick() override { return picked; }
  void run(Step step, int n) override { step(n); }
  bool put() override { return sync_disk() == 0; }
};
Hooks hooks;
Store* store;
void set_up() { hooks.before = stored; hooks.around = call; store = new Disk; }
""",
    "handler.cpp": """#include "api.hpp"
HANDLER void on_order(int n) {
  plain(n);
  bystander(0);
  hooks.before(n);
  hooks.around(wrapped, n);
  store->pick()(n);
  store->run(passed, n);
  on_status(store->put());
  try { relayed(n); } catch (...) { relay(); }
  try { swallowed(n); } catch (...) {}
}
""",
    "main.cpp": '#include "api.hpp"\nvoid on_order(int);\nint main() { set_up(); on_order(1); }\n',
}
FLAGGED = [f"{name}.cpp:2" for name in ["passed", "picked", "plain", "relayed", "stored", "wrapped"]]


class SlicesTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write({"api.hpp": API, **FILES})
        self.database(app=list(FILES))
        self.whole = self.check(status=1)

    def test_one_process_finds_the_same_in_each_file_whichever_it_checked_before(self):
        def notes(result):
            return sorted(re.findall(r"([^/\n]+:\d+:\d+: note: (?!if ).*)", result.stdout))

        self.assertEqual(warnings(self.whole), FLAGGED)
        for order in [list(FILES), list(reversed(FILES))]:
            result = self.tidy(*order)
            self.assertEqual(sorted(warnings(result)), FLAGGED)
            self.assertEqual(notes(result), notes(self.whole))

    def test_code_that_neither_leads_to_a_throw_nor_bears_on_it_is_not_linked(self):
        sizes = re.findall(r": (\d+) of (\d+)", self.run_program(COMPARE_SLICES, "build").stdout)
        self.assertEqual(len(sizes), len(FLAGGED))
        for size, whole in sizes:
            self.assertLess(int(size), int(whole) - 50)


class TwinTypesTest(ProjectTest):
    def test_a_type_that_is_a_domain_error_only_in_another_program_is_flagged(self):
        self.write({
            "billing.cpp": """#include <twolane/errors.hpp>
struct Refused : twolane::DomainError { using DomainError::DomainError; };
int main(int count, char**) { if (count < 1) throw Refused("code", "reason"); }
""",
            "order.cpp": RULE_FILE,
            "main.cpp": HANDLER_FILE,
            "order_test.cpp": "void place(int);\nint main() { place(1); }\n",
        })
        self.database(RUNTIME_FLAGS, billing=["billing.cpp"], app=["main.cpp", "order.cpp"],
                      tests=["order_test.cpp", "order.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])
        self.run_program(COMPARE_SLICES, "build")


if __name__ == "__main__":
    unittest.main()
