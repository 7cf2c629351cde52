"""twolane-check's output: formats, baselines and the lane map."""

import json
import os
import pathlib
import re
import shutil
import unittest

import jsonschema

from project import CHECK, CHECKOUT, PRELUDE, RULE_FILE, RUNTIME_FLAGS, ProjectTest, warnings
from sarif_rules import violations

EVERY_CHECK = """#include "shop.hpp"
void take(const Reserve& command) {
  if (command.sku[0] == char{'x'}) throw std::runtime_error("no such product");
  try { if (command.quantity > 9) throw OutOfStock(); } catch (...) { throw twolane::InfrastructureError("x"); }
}
void subscribe(twolane::Bus& bus) {
  bus.subscribe_command<Reserve>(take, twolane::on_error(refuse));
  bus.subscribe_event<Canceled>([](const Canceled&) { throw OutOfStock(); });
  bus.subscribe_event<Reserve>([&](const Reserve&) { try { bus.publish(Canceled{}); } catch (...) {} });
}
"""


class FormatsTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.two_files()

    def test_json(self):
        report = json.loads(self.check("--format=json", status=1).stdout)
        (finding,) = report["findings"]
        self.assertEqual((report["version"], report["handlers"], report["unparsed"]), (1, 1, []))
        self.assertEqual((finding["check"], finding["file"], finding["line"], finding["column"], finding["function"]),
                         ("twolane-non-domain-throw", str(self.root / "order.cpp"), 3, 21, "place"))
        self.assertEqual([note["line"] for note in finding["notes"]], [3, 3, 3, 3])

    def test_sarif_has_a_code_flow_from_the_handler_to_the_throw(self):
        self.write({"my orders/order.cpp": RULE_FILE.replace("  if", "/*é*/if"), ".git/HEAD": ""})
        self.database(app=["main.cpp", "my orders/order.cpp"])
        log = json.loads(self.run_program(CHECK, "--format=sarif", cwd=self.root / "build", status=1).stdout)
        (run,) = log["runs"]
        (result,) = run["results"]
        self.assertEqual(log["version"], "2.1.0")
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])
        self.assertEqual(run["originalUriBaseIds"]["%SRCROOT%"]["uri"], self.root.as_uri() + "/")
        self.assertTrue(run["invocations"][0]["executionSuccessful"])
        steps = [step["location"]["physicalLocation"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
        self.assertEqual([(step["artifactLocation"]["uri"], step["region"]["startColumn"]) for step in steps],
                         [("main.cpp", 14), ("main.cpp", 39), ("my%20orders/order.cpp", 24)])

    def sarif(self, status):
        log = json.loads(self.check("--format=sarif", status=status).stdout)
        self.assertEqual(list(violations(log)), [])
        # scripts/test-sarif-schema downloads the published schema, which no Debian package holds.
        if schema := os.environ.get("TWOLANE_SARIF_SCHEMA"):
            jsonschema.Draft7Validator(json.loads(pathlib.Path(schema).read_text())).validate(log)
        return log

    def test_sarif_keeps_the_formats_rules_for_every_check_and_for_odd_text(self):
        self.write({"[ö] #1.cpp": EVERY_CHECK, "broken.cpp": "int broken[] = {;", "src/.git": "",
                    "src/main.cpp": "int main() {}",
                    ".clang-tidy": "CheckOptions:\n  twolane-unheard-rejection.Enabled: true\n"})
        self.database(RUNTIME_FLAGS, app=["[ö] #1.cpp", "src/main.cpp"])
        log = self.sarif(status=1)
        (run,) = log["runs"]
        self.assertEqual({result["ruleId"] for result in run["results"]},
                         {rule["id"] for rule in run["tool"]["driver"]["rules"]})
        self.database(RUNTIME_FLAGS, app=["[ö] #1.cpp", "src/main.cpp", "broken.cpp"])
        self.sarif(status=2)

        result = run["results"][0]
        result.update(level="fatal", message={"text": "{0}"}, codeFlows=[{"threadFlows": []}], colour="red")
        self.assertEqual(len(list(violations(log))), 4)

    def test_sarif_regions_end_with_their_expression(self):
        self.write({"order.cpp": RULE_FILE.replace('("cart is empty");', '(/* ; */\n    "é;)");  // (')})
        (result,) = self.sarif(status=1)["runs"][0]["results"]
        steps = [step["location"]["physicalLocation"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
        self.assertEqual([tuple(step["region"][key] for key in ["startLine", "startColumn", "endLine", "endColumn"])
                          for step in steps[-2:]], [(3, 39, 3, 54), (3, 21, 4, 11)])

    def test_sarif_has_the_line_hash_that_github_computes(self):
        def line_hash(rest):
            units = [ord(c) for c in rest if c not in " \t\r"] + [0xffff] + [0] * 100
            return f"{sum(unit * 37 ** (99 - i) for i, unit in enumerate(units[:100])) % 2 ** 64:x}"

        # Two values that GitHub's uploader is known to give.
        self.assertEqual((line_hash(""), line_hash(" a\nb\n  \t\tc\n d")), ("c129715d7a2bc9a3", "271789c17abda88f"))
        rule = '\tif (next(n)) throw Refused("cart is empty");  // é\r\n'
        self.write({"order.cpp": '#include "prelude.hpp"\r\nvoid place(int n) {\r\n' + rule * 4 + "}"})
        self.write({"prelude.hpp": PRELUDE + "inline bool next(int& n) { return --n < 1; }\n"})
        results = self.sarif(status=1)["runs"][0]["results"]
        self.assertEqual([result["partialFingerprints"]["primaryLocationLineHash"] for result in results],
                         [f"{line_hash(rule * count + '}')}:{nth}" for count, nth in [(4, 1), (3, 2), (2, 1), (1, 1)]])

    def test_sarif_paths_are_relative_to_the_project_and_not_to_a_submodule(self):
        self.write({".git/HEAD": "", "lib/.git": "", "lib/first.cpp": ""})
        self.database(lib=["lib/first.cpp"], app=["main.cpp", "order.cpp"])
        (result,) = self.sarif(status=1)["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "order.cpp")

    def test_sarif_of_a_program_with_no_handlers_says_so(self):
        self.database(app=["order.cpp"])
        (notification,) = self.sarif(status=2)["runs"][0]["invocations"][0]["toolExecutionNotifications"]
        self.assertIn("no handlers", notification["message"]["text"])

    def test_sarif_of_an_incomplete_run_says_so(self):
        self.write({"order.cpp": "int broken = ;"})
        (run,) = json.loads(self.check("--format=sarif", status=2).stdout)["runs"]
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertIn("expected expression", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])

    def test_source_text_cannot_control_the_terminal_or_break_json(self):
        self.write({"order.cpp": RULE_FILE.encode().replace(b"< 1", b"< /* \x1b[2J \xff %0 */ 1")})
        text = self.check(status=1).stdout
        self.assertNotIn("\x1b", text)
        self.assertIn(r"note: the guard is 'quantity < /* \x1b[2J \xff %0 */ 1'", text)
        for name in ["json", "sarif"]:
            self.assertIn("[2J", json.dumps(json.loads(self.check(f"--format={name}", status=1).stdout)))


class LevelsTest(ProjectTest):
    POSSIBLE = "CheckOptions: {Confidence: possible}"

    def setUp(self):
        super().setUp()
        self.two_files()
        # The second guard reads nothing of the message, and only its words are those of a refusal.
        self.write({"order.cpp": RULE_FILE.replace("void", "bool is_closed; void").replace(
            "}\n", '  if (is_closed) throw Refused("the market is closed");\n}\n')})

    def test_a_possible_finding_is_only_counted_and_fails_no_run(self):
        result = self.check("order.cpp:4", status=0)
        self.assertEqual(warnings(result), [])
        self.assertIn("1 possible finding hidden", result.stderr)
        report = json.loads(self.check("--format=json", status=1).stdout)
        self.assertEqual(([each["confidence"] for each in report["findings"]], report["hidden"]), (["likely"], 1))
        self.assertEqual(warnings(self.tidy("order.cpp")), ["order.cpp:3"])

    def test_the_option_shows_it_with_its_level_in_each_format(self):
        self.write({".clang-tidy": self.POSSIBLE})
        for result in [self.check(status=1), self.tidy("order.cpp")]:
            self.assertEqual(warnings(result), ["order.cpp:3", "order.cpp:4"])
            self.assertEqual(re.findall(r":(\d):\d+: warning: possible: ", result.stdout), ["4"])
        report = json.loads(self.check("--format=json", status=1).stdout)
        self.assertEqual([each["confidence"] for each in report["findings"]], ["likely", "possible"])
        results = json.loads(self.check("--format=sarif", status=1).stdout)["runs"][0]["results"]
        self.assertEqual([(each["level"], each["properties"]["confidence"]) for each in results],
                         [("warning", "likely"), ("note", "possible")])

    def test_a_baselines_entry_for_a_finding_that_is_now_hidden_is_not_gone(self):
        self.check(f"--config={self.POSSIBLE}", "--write-baseline=known.json", status=0)
        self.assertRegex(self.check("--baseline=known.json", status=0).stderr, "1 in the baseline\n")

    def test_explain_answers_for_a_throw_and_fails_where_there_is_none(self):
        for line, level in [(3, "likely"), (4, "possible")]:
            self.assertRegex(self.check("--explain", f"order.cpp:{line}", status=0).stdout,
                             f"^order.cpp:{line}:\\d+: .*{level}")
        self.assertIn("has no throw or catch clause at", self.check("--explain=order.cpp:1", status=2).stderr)
        self.assertIn("place", self.check("--dump=place", status=0).stdout)

    def test_explain_answers_for_a_catch_clause(self):
        reasons = {"HANDLER void a(int n) { try { place(n); } catch (...) {} }": "flagged by twolane-swallowed-failure",
                   "HANDLER void b(int n) { try { place(n); } catch (...) { throw; } }": "throws again",
                   "HANDLER void c(int n) { try { place(n); } catch (int) {} }": "one kind of exception",
                   "HANDLER int d(int n) { try { place(n); } catch (...) { return 1; } return 0; }": "it answers",
                   "HANDLER void e(int n) { place(n); try { place(1); } catch (...) {} }": "does not cover all",
                   "void f(int n) { try { place(n); } catch (...) {} }": "no handler reaches 'f'"}
        self.write({"clauses.cpp": "\n".join(['#include "prelude.hpp"', "void place(int);", *reasons])})
        self.database(app=["order.cpp", "clauses.cpp"])
        for line, reason in enumerate(reasons.values(), 3):
            self.assertIn(reason, self.check(f"--explain=clauses.cpp:{line}", status=0).stdout.splitlines()[0])


class BaselineTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.two_files()
        self.check("--write-baseline=known.json", status=0)

    def two_files_in(self, folder):
        self.database(app=[folder + "main.cpp", folder + "order.cpp"])

    def test_known_findings_pass_after_their_lines_have_moved(self):
        self.write({"order.cpp": "\n\n" + RULE_FILE.replace(") throw", ")\n    throw")})
        self.assertIn("0 new findings, 1 in the baseline", self.check("--baseline=known.json", status=0).stderr)

    def test_one_that_release_0_1_0_wrote_holds_the_same_findings(self):
        shutil.copytree(CHECKOUT / "tests/analyzer/fixtures/baseline-0.1.0", self.root, dirs_exist_ok=True)
        self.database(RUNTIME_FLAGS, app=["shop.cpp"])
        self.assertRegex(self.check("--baseline=known.json", status=0).stderr, "0 new findings, 16 in the baseline\n")

    def test_it_holds_in_another_checkout(self):
        shutil.copytree(self.root, self.root / "copy", ignore=shutil.ignore_patterns("copy", "build"))
        self.database(app=["copy/main.cpp", "copy/order.cpp"])
        self.check("--baseline=copy/known.json", status=0)

    def test_it_follows_a_renamed_file_but_not_a_copy(self):
        (self.root / "sales").mkdir()
        shutil.copy(self.root / "order.cpp", self.root / "sales/ordering.cpp")
        self.database(app=["main.cpp", "sales/ordering.cpp"])
        self.check("--baseline=known.json", status=1)
        (self.root / "order.cpp").unlink()
        self.assertRegex(self.check("--baseline=known.json", status=0).stderr, "0 new findings, 1 in the baseline\n")

    def test_a_message_that_holds_its_own_file_and_line_survives_a_move(self):
        macros = "#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n"
        for message in ['__FILE__ ":" TEXT(__LINE__) ": cart is empty"', '"cart is empty, line " TEXT(__LINE__)']:
            source = macros + RULE_FILE.replace('"cart is empty"', message)
            self.write({"order.cpp": source})
            self.two_files_in("")
            self.assertIn("1 finding written", self.check("--write-baseline=known.json", status=0).stderr)
            self.write({"server/order.cpp": "\n\n" + source})
            for name in ["main.cpp", "known.json"]:
                shutil.copy(self.root / name, self.root / "server")
            self.two_files_in("server/")
            self.assertIn("1 in the baseline", self.check("--baseline=server/known.json", status=0).stderr)

    def test_it_is_written_through_a_link_and_never_over_a_pipe(self):
        self.write({"kept/known.json": ""})
        (self.root / "link.json").symlink_to("kept/known.json")
        self.check("--write-baseline=link.json", status=0)
        self.assertTrue((self.root / "link.json").is_symlink())
        self.check("--baseline=link.json", status=0)
        os.mkfifo(self.root / "pipe")
        self.assertIn("not a regular file", self.check("--write-baseline=pipe", status=2).stderr)
        self.assertTrue((self.root / "pipe").is_fifo())

    def test_a_new_finding_fails_even_if_it_is_just_like_a_known_one(self):
        for text, line in [("other", 3), ("cart is empty", 4)]:
            self.write({"order.cpp": RULE_FILE.replace("  if", f'  if (quantity > 9) throw Refused("{text}");\n  if')})
            self.assertEqual(warnings(self.check("--baseline=known.json", status=1)), [f"order.cpp:{line}"])

    def test_fixed_findings_are_counted(self):
        self.write({"order.cpp": "void place(int) {}"})
        self.assertIn("1 gone from it", self.check("--baseline=known.json", status=0).stderr)

    def test_a_baseline_that_cannot_be_used_is_an_error(self):
        good = json.loads((self.root / "known.json").read_text())
        self.assertIn("cannot be read", self.check("--baseline=absent.json", status=2).stderr)
        for content, message in [("{", "not valid JSON"), ("[]", "not a twolane baseline"),
                                 (json.dumps({**good, "version": 2}), "has a version"),
                                 (json.dumps({**good, "findings": [1]}), "has a finding with no")]:
            self.write({"bad.json": content})
            self.assertIn(message, self.check("--baseline=bad.json", status=2).stderr)

    def test_none_is_written_from_an_incomplete_run(self):
        self.write({"order.cpp": "int broken = ;"})
        self.check("--write-baseline=new.json", status=2)
        self.assertFalse((self.root / "new.json").exists())


PRODUCTS = """#include "shop.hpp"
struct Busy : std::exception {}; struct Hold : Canceled { static constexpr std::string_view topic = "products.hold"; };
void take(int quantity) {
  if (quantity > 9) throw OutOfStock();
  if (quantity == 1) throw twolane::InfrastructureError("x");
  if (quantity == 2) throw Busy();
  if (quantity == 3) throw std::runtime_error("x");  // NOLINT
}
int main() {
  twolane::Bus bus({.url = "memory://", .service = "products"});
  bus.subscribe_command<Reserve>([](const Reserve& command) { take(command.quantity); }, twolane::on_error(refuse),
                                 twolane::FailPolicy::persistent_by_default().semi_transient<Busy>());
  bus.subscribe_event<Canceled>([](const Canceled&) { throw OutOfStock(); },
                                twolane::on_error(twolane::generic_rejection));
  bus.subscribe_command<Hold>([](const Hold&) {}, twolane::on_error(twolane::generic_rejection));
  bus.request<Canceled>(Hold{});
}
"""
GATEWAY = """#include <twolane/twolane.hpp>
struct OwnCopy {
  static constexpr std::string_view topic = "products.reserve_refused";
  std::string code;
};
TWOLANE_JSON(OwnCopy, code)
int main() {
  twolane::Bus bus({.url = "memory://", .service = "gateway"});
  bus.subscribe_event<OwnCopy>([](const OwnCopy&) {});
}
"""


class LanesTest(ProjectTest):
    def test_the_lane_map_and_unheard_rejections(self):
        """One test, because each parse of the runtime's headers takes seconds."""
        self.write({"products.cpp": PRODUCTS, "gateway.cpp": GATEWAY})
        self.database(RUNTIME_FLAGS, products=["products.cpp"], gateway=["gateway.cpp"])
        self.assertEqual(self.check("--lanes", status=0).stdout, """\
gateway: event products.reserve_refused (gateway.cpp:9)
  no throw in the project can escape

products: command products.reserve (products.cpp:11)
  EXCEPTION                     THROWN AT       LANE            OUTCOME
  OutOfStock                    products.cpp:4  domain          rejected
  twolane::InfrastructureError  products.cpp:5  infrastructure  retried soon, then parked
  Busy                          products.cpp:6  infrastructure  retried later, then parked
  std::runtime_error            products.cpp:7  infrastructure  parked; looks like a business rule
  rejection products.reserve_refused, heard by gateway (gateway.cpp:9)

products: event orders.canceled (products.cpp:13)
  EXCEPTION   THROWN AT        LANE    OUTCOME
  OutOfStock  products.cpp:13  domain  rejected
  rejection orders.canceled_rejected, heard by nobody

products: command products.hold (products.cpp:15)
  no throw in the project can escape
  rejection products.hold_rejected, heard by products (products.cpp:9)
""")
        diagram = self.check("--lanes", "--format=mermaid", status=0).stdout
        self.assertRegex(diagram, r'(?s)^flowchart LR\n.*(n\d+)\["products: products.reserve"\].*'
                                  r'(n\d+)\(\["products.reserve_refused"\]\).*(n\d+)\[\["gateway"\]\].*'
                                  r'\2 --> \3.*\1 ==>\|"OutOfStock"\| \2.*nobody listens')
        rows = json.loads(self.check("--lanes", "--format=json", status=0).stdout)["lanes"]
        self.assertEqual(rows[1]["rejections"][0]["listeners"][0]["program"], "gateway")

        self.check(status=0)
        options = "CheckOptions:\n  twolane-unheard-rejection.Enabled: true\n"
        self.write({".clang-tidy": options})
        for result in [self.check(status=1), self.tidy("products.cpp")]:
            self.assertEqual(warnings(result), ["products.cpp:13"])
            self.assertIn("listens for 'twolane::Rejected<Canceled>' on 'orders.canceled_rejected'", result.stdout)

        # The listener of products.cpp:11 is in another target, which has not been parsed yet.
        self.write({"gateway.cpp": GATEWAY + "\n"})
        self.assertEqual(warnings(self.check("--target=products", status=1)), ["products.cpp:13"])
        self.check("--target=gateway", status=0)
        self.database(RUNTIME_FLAGS, products=["products.cpp"], gateway=["gateway.cpp", "generated.cpp"])
        self.assertRegex(self.check("--target=products", status=0).stderr,
                         "twolane-unheard-rejection needs every file, and did not run: .*generated.cpp")
        self.database(RUNTIME_FLAGS, products=["products.cpp"], gateway=["gateway.cpp"])

        self.write({".clang-tidy": options + "  twolane-unheard-rejection.HeardElsewhere: '^orders\\.'\n"})
        self.check(status=0)


if __name__ == "__main__":
    unittest.main()
