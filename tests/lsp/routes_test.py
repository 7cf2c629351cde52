"""One small program, through each documented route, under each kind of build. All must give the same findings."""

import unittest

from editing import EditingTest, ours
from project import CLANG_TIDY, CMAKE, CXX, MAJOR, PRELUDE, warnings

FILES = {
    "include/shop/prelude.hpp": PRELUDE,
    "include/shop/stock.hpp": """#pragma once
#include "shop/prelude.hpp"
inline void take(int quantity) { if (quantity > 3) throw Refused("not enough in stock"); }
void place(int quantity);
void audit();
""",
    "src/order.cpp": """#include "shop/stock.hpp"
void place(int quantity) {
  if (quantity < 1) throw Refused("cart is empty");
  take(quantity);
  audit();
}
""",
    "src/main.cpp": """#include "shop/stock.hpp"
HANDLER void on_order(int quantity) { place(quantity); }
int main() { on_order(1); }
""",
    # Only the options of its own folder make this one a finding.
    "src/strict/audit.cpp": '#include "shop/stock.hpp"\nvoid audit() { throw Refused("not implemented"); }\n',
    "src/strict/.clang-tidy": "CheckOptions:\n  twolane-non-domain-throw.StrictMode: true\n",
}
FINDINGS = {"stock.hpp:3", "order.cpp:3", "audit.cpp:2"}

LISTS = """cmake_minimum_required(VERSION 3.22)
project(shop CXX)
find_package(twolane REQUIRED COMPONENTS checks)
add_library(orders STATIC src/order.cpp src/strict/audit.cpp)
target_include_directories(orders %(system)s PUBLIC include)
add_executable(app src/main.cpp)
target_link_libraries(app PRIVATE orders)
%(more)s
if(CHECKED)
  twolane_enable_checks(app)
endif()
"""


class RoutesTest(EditingTest):
    def configure(self, *options):
        """Each route starts with no index and nothing built. The compiler's identification is kept, as it is slow."""
        if (self.root / "build").exists():
            self.run_program(CMAKE, "--build", "build", "--target", "clean")
            for cache in (self.root / "build").glob("twolane.*"):
                cache.unlink()
        self.run_program(CMAKE, "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                         f"-DCMAKE_CXX_COMPILER={CXX}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCHECKED=OFF",
                         "-DCMAKE_CXX_CLANG_TIDY=", *self.options, *options)

    def build(self):
        keep_going = ["-k"] if "Unix Makefiles" in self.options else ["-k", "0"]
        return self.run_program(CMAKE, "--build", "build", "--parallel", "2", "--", *keep_going, status=None)

    def failing(self, result):
        self.assertNotEqual(result.returncode, 0, result.stdout + result.stderr)
        result.stdout += result.stderr
        return set(warnings(result))

    def by_twolane_check(self):
        self.configure()
        result = self.check("--target=app", status=1)
        self.assertRegex(result.stderr, r"\b[23] files")
        return self.failing(result)

    def by_twolane_enable_checks(self):
        self.configure("-DCHECKED=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF")
        return self.failing(self.build())

    def by_run_clang_tidy(self):
        self.configure()
        return self.failing(self.run_recipe(self.prefix))

    def tidy_option(self):
        module = f"{self.prefix}/lib/twolane/twolane-tidy-{MAJOR}.so"
        return f"-DCMAKE_CXX_CLANG_TIDY={CLANG_TIDY};-load={module};--warnings-as-errors=twolane-*"

    def by_cmake_cxx_clang_tidy(self):
        self.configure(self.tidy_option())
        return self.failing(self.build())

    def by_the_editor(self):
        self.configure()
        editor = self.start()
        found = set()
        for name in ["src/order.cpp", "src/strict/audit.cpp", "include/shop/stock.hpp", "src/main.cpp"]:
            editor.open(name)
            shown = editor.diagnostics(name, until=lambda shown: name == "src/main.cpp" or self.own(shown))
            found |= {f"{name.rsplit('/')[-1]}:{each['range']['start']['line'] + 1}" for each in self.own(shown)}
        return found

    @staticmethod
    def own(diagnostics):
        """Without those that the editor also shows on the way to a header."""
        return [each for each in ours(diagnostics) if not each["message"].lower().startswith("in ")]

    def arrange(self, *options, system="", more=""):
        self.prefix = self.install()
        self.options = options if "-G" in options else ["-G", "Ninja", *options]
        self.write({**FILES, "CMakeLists.txt": LISTS % {"system": system, "more": more}})

    def assert_all_routes_agree(self, *options, **lists):
        self.arrange(*options, **lists)
        for route in [self.by_twolane_check, self.by_twolane_enable_checks, self.by_run_clang_tidy,
                      self.by_cmake_cxx_clang_tidy, self.by_the_editor]:
            with self.subTest(route.__name__):
                self.assertEqual(route(), FINDINGS)

    def test_a_plain_build_with_make(self):
        self.assert_all_routes_agree("-G", "Unix Makefiles")

    def test_a_precompiled_header_that_names_the_projects_own(self):
        self.assert_all_routes_agree(more="target_precompile_headers(orders PUBLIC include/shop/stock.hpp)")

    def test_the_projects_own_include_folder_as_system(self):
        self.assert_all_routes_agree(system="SYSTEM")

    def test_a_unity_build(self):
        self.assert_all_routes_agree("-DCMAKE_UNITY_BUILD=ON")

    def test_ninja_multi_config(self):
        self.assert_all_routes_agree("-G", "Ninja Multi-Config")

    def test_a_build_with_clang_tidy_fails_when_an_edit_opens_a_way_to_a_throw_that_is_not_compiled_again(self):
        self.arrange()
        self.write({"src/main.cpp": FILES["src/main.cpp"].replace("place(quantity);", "")})
        self.configure(self.tidy_option())
        self.assertEqual(self.build().returncode, 0)
        self.write({"src/main.cpp": FILES["src/main.cpp"]})
        for _ in range(2):
            self.assertEqual(self.failing(self.build()), FINDINGS)

    def test_a_build_with_clang_tidy_and_no_database_fails_and_says_what_it_needs(self):
        self.arrange()
        self.configure(self.tidy_option(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF")
        result = self.build()
        self.failing(result)
        self.assertIn("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", result.stdout)


if __name__ == "__main__":
    unittest.main()
