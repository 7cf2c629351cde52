#include <iostream>

#include "commands.hpp"
#include "groups.hpp"
#include "terminal.hpp"
#include "walk.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

/// The messages that the operator agreed to lose. Nothing is held while they think: that could outlast the broker's
/// consumer timeout.
Fingerprints ask_operator(const Invocation& invocation) {
  Fingerprints shown;
  Groups groups;
  {
    Client client(invocation);
    browse(client, invocation, [&](const detail::Envelope& message) {
      groups.add(Parked(message));
      shown.insert(fingerprint(message));
    });
  }
  if (shown.empty()) return shown;

  prompt(groups.text() + "\nDiscard " + messages(shown.size()) + " from " +
         printable(detail::error_queue_name(invocation.service)) + " for good? [y/N] ");
  std::string answer;
  if (!std::getline(std::cin, answer)) {
    prompt("\n");
    throw Failure("nobody answered, so nothing was discarded; a script can pass --yes");
  }
  if (answer != "y" && answer != "Y" && answer != "yes") throw Failure("nothing was discarded");
  return shown;
}

/// With `agreed`, a message that was parked after the question stays.
std::uint64_t remove_selected(const Invocation& invocation, Fingerprints* agreed) {
  Client client(invocation);
  Walk walk(client, invocation);
  Progress progress("Discarding", {});
  std::uint64_t removed = 0;
  const auto visit = [&](Walk::Slot slot, const detail::Envelope& message) {
    if (!selects(invocation.selection, Parked(message))) return;
    if (agreed != nullptr && !agreed->extract(fingerprint(message))) return;
    walk.remove(slot);
    ++removed;
  };
  walk.visit_all(visit, progress);
  return removed;
}

}  // namespace

Exit discard_errors(const Invocation& invocation) {
  std::uint64_t discarded = 0;
  if (invocation.yes) {
    discarded = remove_selected(invocation, nullptr);
  } else if (Fingerprints agreed = ask_operator(invocation); !agreed.empty()) {
    discarded = remove_selected(invocation, &agreed);
  }
  print(invocation.json ? json_line({{"discarded", discarded}}) : "Discarded " + messages(discarded) + ".\n");
  if (discarded == 0 && !invocation.selection.empty()) throw Failure("no parked message matches");
  return Exit::done;
}

}  // namespace twolane::tool
