"""The manual's setting for Neovim, in Neovim."""

import json
import os
import pathlib
import re
import unittest

from editing import CLANGD, THROW, EditingTest
from project import CHECKOUT, RUNTIME_FLAGS


class NeovimTest(EditingTest):
    def test_a_warning_shows_and_its_quick_fix_clears_it(self):
        self.two_files()
        self.write({"order.cpp": "#include <stdexcept>\n"
                                 "void place(int quantity) {\n"
                                 '  if (quantity < 1) throw std::runtime_error("cart is empty");\n'
                                 "}\n"})
        self.database(RUNTIME_FLAGS, app=["main.cpp", "order.cpp"])
        self.check("--index-only", status=0)
        page = (CHECKOUT / "docs/analyzer/editors.md").read_text()
        self.write({"init.lua": re.search(r"^```lua\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]})

        environment = self.environment()
        environment["PATH"] = os.path.dirname(CLANGD) + os.pathsep + environment["PATH"]
        environment["TWOLANE_STEPS"] = str(pathlib.Path(__file__).with_name("neovim_steps.lua"))
        self.run_program(os.environ["TWOLANE_NEOVIM"], "--headless", "-n", "-i", "NONE", "-u", "init.lua", "order.cpp",
                         "-c", "lua dofile(vim.env.TWOLANE_STEPS)", env=environment, timeout=600, input="")

        self.assertEqual(json.loads((self.root / "seen.json").read_text()), [{"code": THROW, "line": 3}])
        self.assertIn('throw twolane::DomainError("cart_is_empty", "cart is empty");',
                      (self.root / "order.cpp").read_text())
        self.check(status=0)


if __name__ == "__main__":
    unittest.main()
