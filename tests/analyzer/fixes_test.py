"""Each fix on a note compiles and clears its warning, and --fix alone changes nothing."""

import unittest

import yaml

from project import RUNTIME_FLAGS, ProjectTest, warnings

THROWS = """// The first comment.
#include <stdexcept>
#ifdef NEVER
#include <absent>
#endif

#include "prelude.hpp"
#if 0
#include <absent>
#endif

struct NoSuchCustomer : std::exception {};
class Hidden : std::exception {};
#define TWICE(statement) statement

HANDLER void handle(const std::string& name, int n) {
  if (n == 1) throw std::runtime_error("The cart is empty!");
  if (n == 2) throw std::invalid_argument{"no such product: " + name};
  if (n == 3) throw NoSuchCustomer{};
  if (n == 4) throw "sold out";
  if (n == 5) throw 42;
  if (n == 7) throw Hidden();
  TWICE(if (n == 6) throw std::logic_error(name));
}
"""
SUBSCRIPTIONS = """#include "shop.hpp"
struct Binary {};
template <>
struct twolane::MessageTraits<Binary> {
  static constexpr std::string_view topic = "products.binary";
  static Binary decode(std::string_view) { return {}; }
};
void nothing(const Reserve&) {}
void subscribe(twolane::Bus& bus) {
  bus.subscribe_command<Binary>([](const Binary&) {});
  bus.subscribe_command<Reserve>(nothing);
  bus.subscribe_command<Reserve>(nothing, twolane::on_error(nullptr), twolane::Queue{});
  bus.subscribe_event<Canceled>([](const Canceled&) { throw OutOfStock(); }, twolane::never_rejects);
}
"""
SENDS = """#include "shop.hpp"
twolane::Bus* global;
void unnamed(const Canceled& event, twolane::Context&) { global->publish(event); }
void subscribe(twolane::Bus& bus) {
  bus.subscribe_event<Canceled>(unnamed);
  bus.subscribe_event<Canceled>([&](const Canceled& event, twolane::Context& named) {
    bus.send<Reserve>({event.sku}, {});
    [&] { bus.publish(event); }();
  });
  bus.subscribe_event<Canceled>([&](const Canceled&) { bus.send(Reserve{}); });
  bus.subscribe_event<Canceled>([&](const Canceled& context) { if (context.quantity) bus.publish(context); });
}
"""
SENDS_WITHOUT_A_FIX = """#include "shop.hpp"
void tell(twolane::Bus& bus) { bus.send(Reserve{}); }
void subscribe(twolane::Bus& bus) {
  bus.subscribe_event<Canceled>([&](const Canceled& event, twolane::Context&) {
    const std::string id = bus.publish(event);
    bus.publish_async(event, nullptr);
    [&bus] { bus.send(Reserve{}); }();
    try { tell(bus); } catch (...) { bus.publish(event); throw; }
  });
}
"""


class FixesTest(ProjectTest):
    def offered(self, source):
        """For each warning, the edits of each of its fixes."""
        self.write({"main.cpp": source})
        self.database(RUNTIME_FLAGS, app=["main.cpp"])
        self.tidy("main.cpp", "--fix", "--export-fixes=fixes.yaml")
        self.assertEqual((self.root / "main.cpp").read_text(), source)
        diagnostics = yaml.safe_load((self.root / "fixes.yaml").read_text())["Diagnostics"]
        return [[note["Replacements"] for note in warning["Notes"] if note["Replacements"]] for warning in diagnostics]

    def assert_clears(self, source, fixes):
        edits = {(edit["Offset"], edit["Length"], edit["ReplacementText"]) for fix in fixes for edit in fix}
        for offset, length, text in sorted(edits, reverse=True):
            source = source[:offset] + text + source[offset + length:]
        self.write({"main.cpp": source})
        self.assertEqual(warnings(self.tidy("main.cpp")), [])
        return source

    def test_a_throw_can_become_each_of_the_three_types(self):
        offered = self.offered(THROWS)
        self.assertEqual([len(fixes) for fixes in offered], [3] * 7)
        domain, infrastructure, invariant = (self.assert_clears(THROWS, choice) for choice in zip(*offered))
        self.assertIn('#include "prelude.hpp"\n#include <twolane/errors.hpp>\n#if 0', domain)
        self.assertIn('throw twolane::DomainError("the_cart_is_empty", "The cart is empty!");', domain)
        self.assertIn('DomainError("no_such_product", "no such product: " + name);', domain)
        self.assertIn('DomainError("no_such_customer", ', domain)
        self.assertIn('throw twolane::InfrastructureError("sold out");', infrastructure)
        self.assertIn("throw twolane::InvariantError(name)", invariant)

    def test_an_include_that_is_there_is_not_added_again(self):
        offered = self.offered("#include <twolane/errors.hpp>\n" + THROWS)
        self.assertEqual({len(fix) for fixes in offered for fix in fixes}, {1})

    def test_a_subscription_can_get_a_mapper_or_be_marked(self):
        offered = self.offered(SUBSCRIPTIONS)
        # generic_rejection needs JSON, and never_rejects is not offered where a DomainError is seen to escape.
        self.assertEqual([len(fixes) for fixes in offered], [1, 2, 2, 1])
        mapped = self.assert_clears(SUBSCRIPTIONS, [fixes[0] for fixes in offered])
        self.assertEqual(mapped.count("twolane::on_error(twolane::generic_rejection)"), 3)
        marked = self.assert_clears(SUBSCRIPTIONS, [fixes[-1] for fixes in offered])
        self.assertIn("(nothing, twolane::never_rejects, twolane::Queue{})", marked)

    def test_a_send_can_move_to_the_context(self):
        offered = self.offered(SENDS)
        self.assertEqual([len(fixes) for fixes in offered], [1] * 5)
        moved = self.assert_clears(SENDS, [fixes[0] for fixes in offered])
        self.assertIn("twolane::Context& context) { context.publish(event); }", moved)
        self.assertIn("named.send<Reserve>({event.sku}, {});", moved)
        self.assertIn("(const Canceled&, twolane::Context& context) { context.send(Reserve{}); }", moved)
        self.assertIn("handler_context.publish(context);", moved)

    def test_a_send_has_no_fix_where_the_context_could_not_do_the_same(self):
        self.assertEqual(self.offered(SENDS_WITHOUT_A_FIX), [[]] * 5)


if __name__ == "__main__":
    unittest.main()
