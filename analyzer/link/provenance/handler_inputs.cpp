#include "link/provenance/handler_inputs.hpp"

#include <llvm/ADT/STLExtras.h>

#include "link/provenance/provenance.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

// Of the object of a handler that has no parameter for a message. Usually that object is a command.
OriginSet origin_of_object(const Function& handler) {
  const std::string verb = Words(handler.name.substr(handler.name.rfind(':') + 1)).snake_case(1);
  // `list_orders()` belongs to a service, and needs no input.
  if (is_one_of(verb, "get|list|fetch|find|count|load|query|search|show|is|has")) return origin::own;
  // `close()` belongs to the object that the request is addressed to.
  if (is_one_of(verb, "close|destroy|flush|sync|stop|reset")) return origin::selected;
  return origin::message;
}

}  // namespace

OriginSet origin_of_input(const Symbol& parameter) {
  const Words words(parameter.name + " " + parameter.type.substr(parameter.type.rfind(':') + 1));
  if (words.has_any("request|req|message|msg|command|cmd|packet|query|args|params|event|input|body")) {
    return origin::message;
  }
  if (is_reader(parameter)) return origin::message;
  if (!parameter.is_const && words.has_any("response|resp|res|reply|result|out|output|writer")) return origin::own;
  const bool is_object =
      !parameter.type.empty() && parameter.type_home != Home::standard && parameter.shape != Symbol::Shape::enumeration;
  if (is_object && words.has_any("server|config") && !words.has_any("context|ctx")) return origin::own;
  const bool is_state = !parameter.is_const || words.has_any("session|client|connection|context|ctx");
  return is_object && is_state ? origin::selected : origin::message;
}

std::vector<Data> Provenance::handler_inputs(const Function& handler, Id message_type) const {
  const std::vector<Id>& types = handler.parameter_types;
  std::vector<Data> inputs(types.size() + 1, Data::of(origin::own));
  const bool knows_message = llvm::is_contained(types, message_type);
  const bool uses_runtime = message_type != 0 || llvm::is_contained(types, runtime_type("Context"));
  for (const Term& term : handler.terms.terms) {
    if (term.kind != Term::Kind::parameter || term.position == 0) continue;
    const Id type = types[term.position - 1];
    const Symbol& parameter = *meaning(term.id).symbol;
    if (!uses_runtime) {
      inputs[term.position].origins = origin_of_input(parameter);
    } else if (knows_message ? type == message_type : type != runtime_type("Context") && type != runtime_type("Next")) {
      inputs[term.position].origins = origin::message;
    }
  }
  if (uses_runtime || llvm::is_contained(inputs, Data::of(origin::message))) return inputs;
  // The message must then be in another parameter, or in the object, as with a command's `execute()`.
  const auto state = llvm::find(inputs, Data::of(origin::selected));
  if (state != inputs.end()) state->origins = origin::message;
  if (handler.role != Function::Role::lambda)
    inputs.front().origins = state == inputs.end() ? origin_of_object(handler) : origin::selected;
  return inputs;
}

}  // namespace twolane::analyzer
