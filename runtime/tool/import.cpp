#include "commands.hpp"
#include "exported.hpp"
#include "input_file.hpp"
#include "message_json.hpp"
#include "terminal.hpp"
#include "walk.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

void for_each_message(std::istream& lines, const std::function<void(detail::Envelope)>& visit) {
  lines.clear();
  lines.seekg(0);
  std::uint64_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    try {
      visit(read_exported(line));
    } catch (const Failure& failure) {
      throw Failure("line " + std::to_string(number) + " cannot be imported: " + failure.what());
    }
  }
  if (lines.bad()) throw Failure("cannot read the file to its end");
}

}  // namespace

Exit import_errors(const Invocation& invocation) {
  const std::unique_ptr<std::istream> lines = open_input(invocation.file.empty() ? "-" : invocation.file);
  // A first pass, so that a bad line imports nothing.
  for_each_message(*lines, [](const detail::Envelope&) {});

  Fingerprints parked;
  {
    Client client(invocation);
    browse(client, invocation, [&](const detail::Envelope& message) { parked.insert(fingerprint(message)); });
  }
  const std::string queue = detail::error_queue_name(invocation.service);
  QueueWriter writer(invocation, queue);
  constexpr std::uint64_t batch = 1000;
  std::uint64_t wanted = 0;
  std::uint64_t imported = 0;
  std::uint64_t skipped = 0;
  for_each_message(*lines, [&](detail::Envelope message) {
    if (parked.extract(fingerprint(message))) {
      ++skipped;
      return;
    }
    writer.put(std::move(message), [&] { ++imported; });
    if (++wanted % batch == 0) writer.await_confirms();
  });
  writer.await_confirms();

  if (invocation.json) {
    print(json_line({{"imported", imported}, {"skipped", skipped}}));
  } else {
    print("Imported " + messages(imported) + " into " + printable(queue) + ".\n");
    if (skipped > 0) print("Skipped " + messages(skipped) + " already parked there.\n");
  }
  if (imported < wanted) throw Failure(messages(wanted - imported) + " could not be imported: " + writer.problem());
  return Exit::done;
}

}  // namespace twolane::tool
