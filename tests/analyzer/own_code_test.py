"""Which files are the project's, which are tests, and which are plugins."""

import json
import unittest

from project import HANDLER_FILE, RULE_FILE, ProjectTest, warnings

INLINE_RULE = RULE_FILE.replace("void", "inline void")
CALLER = HANDLER_FILE.replace("void place(int quantity);", "#include <rule.hpp>")
RULES = """#include "prelude.hpp"
struct Rule { virtual void check(int quantity) = 0; };
"""


def rule(name, rest=""):
    return f"""#include "rules.hpp"
struct {name} : Rule {{
  void check(int quantity) override {{ if (quantity < 1) throw Refused("cart is empty"); }}
}};
{rest}
"""


class PlacesTest(ProjectTest):
    def found_in(self, folder, flag, beside=()):
        """The findings when the handler's rule is in a header of `folder`, which `flag` puts on the include path."""
        self.write({"app/.git": "", "app/src/main.cpp": CALLER, f"{folder}/rule.hpp": INLINE_RULE,
                    **{name: "" for name in beside}})
        self.database([flag, str(self.root / folder)], app=["app/src/main.cpp"])
        return warnings(self.check(status=None))

    def test_a_header_in_the_tree_is_the_projects_however_it_is_included(self):
        for folder in ["app/include", "app/headers", "app/libs/orders/include", "app/include/shop/vendor"]:
            for flag in ["-I", "-isystem"]:
                with self.subTest(folder=folder, flag=flag):
                    self.assertEqual(self.found_in(folder, flag), ["rule.hpp:3"])

    def test_a_copied_fetched_or_installed_library_is_one_however_it_is_included(self):
        for folder, beside in [("app/third_party/tiny", []), ("build/_deps/tiny-src", []),
                               ("app/src/bundled", ["app/src/bundled/LICENSE"]),
                               ("app/vendor/tiny/include", ["app/vendor/tiny/LICENSE.txt"]),
                               ("prefix/include", ["prefix/lib/libtiny.a"])]:
            for flag in ["-I", "-isystem"]:
                with self.subTest(folder=folder, flag=flag):
                    self.assertEqual(self.found_in(folder, flag, beside), [])

    def test_a_folder_in_libs_with_a_licence_of_its_own_is_a_library(self):
        self.write({"app/LICENSE": "ours", "app/libs/tiny/COPYING": "theirs", "app/lib/COPYING": "ours for linking"})
        self.assertEqual(self.found_in("app/libs/tiny/include", "-I"), [])
        self.assertEqual(self.found_in("app/lib/include", "-I"), ["rule.hpp:3"])

    def test_the_include_flag_decides_only_where_the_place_leaves_doubt(self):
        for folder, beside in [("app/external", []), ("sibling", []),
                               ("app/libs/orders", ["app/libs/orders/LICENSE", "app/LICENSE"]),
                               ("common/include", ["common/LICENSE"]), ("app/src/bundled", []),
                               ("app/domain/include", ["app/domain/share/cmake/domain.cmake"])]:
            with self.subTest(folder):
                self.assertEqual(self.found_in(folder, "-I", beside), ["rule.hpp:3"])
                self.assertEqual(self.found_in(folder, "-isystem", beside), [])

    def test_another_checkout_is_the_projects_when_its_sources_are_in_the_database(self):
        self.write({"app/.git": "", "app/main.cpp": CALLER, "common/.git": "", "common/LICENSE": "",
                    "common/src/log.cpp": "", "common/include/rule.hpp": INLINE_RULE})
        self.database(["-isystem", str(self.root / "common/include")], app=["app/main.cpp"],
                      common=["common/src/log.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["rule.hpp:3"])

    def test_a_project_that_lies_in_a_folder_for_libraries_is_still_checked(self):
        self.write({"third_party/shop/main.cpp": HANDLER_FILE, "third_party/shop/order.cpp": RULE_FILE})
        self.database(app=["third_party/shop/main.cpp", "third_party/shop/order.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])

    def test_the_sources_of_a_copied_library_are_not_parsed(self):
        self.write({"main.cpp": CALLER, "third_party/rule.hpp": "void place(int);", "third_party/rule.cpp": "broken"})
        self.database([f"-I{self.root}/third_party"], app=["main.cpp", "third_party/rule.cpp"])
        self.assertEqual(json.loads(self.check("--format=json", status=0).stdout)["unseen"], [])

    def test_the_folders_that_are_taken_for_libraries_are_named(self):
        self.write({"main.cpp": CALLER, "third_party/tiny/rule.hpp": INLINE_RULE, "vendor/big/LICENSE": "",
                    "vendor/big/src/big.cpp": "", "3rdparty/unused.hpp": "", "build/_deps/fetched-src/fetched.cpp": ""})
        self.database([f"-I{self.root}/third_party/tiny"],
                      app=["main.cpp", "vendor/big/src/big.cpp", "build/_deps/fetched-src/fetched.cpp"])
        for run in ["cold", "unchanged"]:
            with self.subTest(run):
                self.assertIn("not checked in third_party, vendor/big; ", self.check(status=0).stderr)
        self.write({"third_party/tiny/.twolane-own": "", "vendor/.twolane-own": ""})
        self.assertNotIn("not checked", self.check(status=1).stderr)

    def test_a_source_in_a_bundled_folder_with_no_licence_is_the_projects(self):
        self.write({"main.cpp": HANDLER_FILE, "bundled/order.cpp": RULE_FILE})
        self.database(app=["main.cpp", "bundled/order.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["order.cpp:3"])

    def test_a_marker_reclaims_a_folder_for_as_long_as_it_is_there(self):
        self.write({"main.cpp": CALLER, "third_party/ours/order.cpp": RULE_FILE})
        marker = self.root / "third_party/ours/.twolane-own"
        for header, sources, found in [(INLINE_RULE, [], "rule.hpp:3"),
                                       ("void place(int);", ["third_party/ours/order.cpp"], "order.cpp:3")]:
            with self.subTest(found):
                self.write({"third_party/ours/include/rule.hpp": header})
                self.database(["-isystem", str(marker.parent / "include")], app=["main.cpp", *sources])
                self.check(status=0)
                marker.touch()
                self.assertEqual(warnings(self.check(status=1)), [found])
                self.assertIn("(0 parsed)", self.check(status=1).stderr)
                marker.unlink()
                self.check(status=0)

    def test_a_well_known_library_is_one_wherever_it_lies_but_the_projects_specialisations_are_not(self):
        self.write({
            "json.hpp": '#include "prelude.hpp"\nnamespace nlohmann {\ntemplate <class> struct adl_serializer;\n'
                        'inline void insist(int n) { if (n < 1) throw Refused("cart is empty"); } }\n',
            "rule.hpp": '#include "json.hpp"\nnamespace nlohmann { template <> struct adl_serializer<int> {\n'
                        '  static void read(int n) { if (n > 9) throw Refused("too many items"); } }; }\n'
                        "inline void place(int n) { nlohmann::insist(n); nlohmann::adl_serializer<int>::read(n); }\n",
            "main.cpp": CALLER})
        self.database(app=["main.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["rule.hpp:3"])


class TestNamesTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write({
            "rules.hpp": RULES + "Rule* make();\nvoid on_order(Rule& rule, int quantity);\n",
            "service.cpp": '#include "rules.hpp"\nHANDLER void on_order(Rule& rule, int n) { rule.check(n); }\n',
            "main.cpp": '#include "rules.hpp"\nint main() { on_order(*make(), 1); }\n',
            "blood_test.cpp": rule("BloodTest", "Rule* make() { return new BloodTest; }"),
            "service_test.cpp": rule("Fake", "int main() { Fake fake; on_order(fake, 1); }"),
        })

    def test_a_file_named_like_a_test_is_none_in_a_product(self):
        for targets in [{"app": ["main.cpp", "blood_test.cpp"]},
                        {"app": ["main.cpp"], "lab": ["blood_test.cpp"]},
                        {"app": ["main.cpp"], "blood_test": ["blood_test.cpp"]}]:
            with self.subTest(targets):
                self.database(core=["service.cpp"], checks=["service_test.cpp"], **targets)
                self.assertEqual(warnings(self.check(status=1)), ["blood_test.cpp:3"])

    def test_the_same_holds_when_all_objects_share_a_folder(self):
        names = ["main.cpp", "service.cpp", "blood_test.cpp", "service_test.cpp"]
        entries = [{"directory": str(self.root), "file": name, "command": f"g++ -c {name}"} for name in names]
        self.write({"build/compile_commands.json": json.dumps(entries)})
        self.assertEqual(warnings(self.check(status=1)), ["blood_test.cpp:3"])

    def test_a_program_named_like_a_test_is_none_if_it_has_handlers_of_its_own(self):
        self.write({"tool.cpp": "int main() {}", "blood_test.cpp": rule(
            "BloodTest", "HANDLER void on(Rule& rule, int n) { rule.check(n); }\n"
                         "int main() { BloodTest t; on(t, 1); }")})
        self.database(tool=["tool.cpp"], blood_test=["blood_test.cpp"])
        self.assertEqual(warnings(self.check(status=1)), ["blood_test.cpp:3"])


class TestFrameworksTest(ProjectTest):
    GTEST = '#include "third_party/gtest.h"\n'
    DOCTEST = '#include "third_party/doctest.h"\n'
    CASE = "static int registered = doctest::enter();\n"
    MAIN = '#include "rules.hpp"\nint main() { %s on_order(*make(), 1); }\n'
    STRICT = rule("Strict", "void prepare(); Rule* make() { prepare(); return new Strict; }")

    def setUp(self):
        super().setUp()
        self.write({
            "third_party/gtest.h": "#define GTEST_TEST\nnamespace testing { int enter(); }\n",
            "third_party/doctest.h": "#define DOCTEST_TEST_CASE\nnamespace doctest { int enter(); }\n",
            "rules.hpp": RULES + "Rule* make();\nvoid on_order(Rule& rule, int quantity);\n",
            "service.cpp": '#include "rules.hpp"\nHANDLER void on_order(Rule& rule, int n) { rule.check(n); }\n',
            "main.cpp": self.MAIN % "",
            "spec.cpp": rule("Fake", self.GTEST + "int main() { testing::enter(); Fake fake; on_order(fake, 1); }"),
        })

    def test_including_a_framework_makes_no_test(self):
        self.write({"strict.cpp": self.STRICT + self.GTEST, "main.cpp": self.MAIN % "" + self.GTEST})
        for targets in [{"app": ["main.cpp", "strict.cpp"]}, {"library": ["strict.cpp"]}]:
            with self.subTest(targets):
                self.database(core=["service.cpp"], specs=["spec.cpp"], **targets)
                self.assertEqual(warnings(self.check(status=1)), ["strict.cpp:3"])

    def test_a_products_file_may_hold_cases(self):
        self.write({"strict.cpp": self.STRICT + self.DOCTEST + self.CASE, "factory.cpp": (
            '#include "rules.hpp"\nRule* make();\nRule* choose() { return make(); }\n' + self.DOCTEST + self.CASE)})
        for run in ["", "doctest::enter();"]:
            self.write({"main.cpp": self.DOCTEST + "struct Rule* choose();\n" +
                        (self.MAIN % run).replace("make", "choose")})
            for target in ["app", "rules"]:
                with self.subTest(run=run, target=target):
                    targets = {"app": ["main.cpp"], "rules": []}
                    targets[target] += ["factory.cpp", "strict.cpp"]
                    self.database(core=["service.cpp"], specs=["spec.cpp"], **targets)
                    self.assertEqual(warnings(self.check(status=1)), ["strict.cpp:3"])

    def test_a_test_stays_one_when_it_alone_defines_a_function_that_the_product_calls(self):
        self.write({"strict.cpp": self.STRICT,
                    "service_test.cpp": rule("Fake", self.GTEST + "Fake fake; void prepare() { testing::enter(); }")})
        self.database(app=["main.cpp", "service.cpp", "strict.cpp"], specs=["service_test.cpp"])
        self.assertEqual(warnings(self.check("--allow=unseen-code", status=1)), ["strict.cpp:3"])


class PluginsTest(ProjectTest):
    def test_the_libraries_of_the_database_count_for_a_program_that_loads_plugins(self):
        host = """#include "rules.hpp"
extern "C" void* dlopen(const char*, int);
struct Builtin : Rule { void check(int) override {} };
Rule* chosen = new Builtin;
HANDLER void on_order(int quantity) { chosen->check(quantity); }
int main() { %s }
"""
        self.write({"rules.hpp": RULES, "main.cpp": host % "",
                    "first.cpp": rule("First", 'extern "C" Rule* make_rule() { return new First; }'),
                    "second.cpp": rule("Second", 'extern "C" Rule* make_rule() { return new Second; }'),
                    "third.cpp": rule("Third", "static Third registered;")})
        self.database(host=["main.cpp"], first=["first.cpp"], second=["second.cpp"], third=["third.cpp"])
        self.check(status=0)
        self.write({"main.cpp": host % 'dlopen("first.so", 2);'})
        self.assertEqual(warnings(self.check(status=1)), ["first.cpp:3", "second.cpp:3", "third.cpp:3"])


if __name__ == "__main__":
    unittest.main()
