// Puts the middleware of a bus around each of its handlers.
#include <llvm/ADT/STLExtras.h>

#include "link/handlers.hpp"

namespace twolane::analyzer {
namespace {

// Returns the position of the `Next` parameter, or of the last one if `Next` is passed as a std::function.
std::size_t next_parameter(const Function& function) {
  const std::vector<Id>& types = function.parameter_types;
  const auto position = static_cast<std::size_t>(llvm::find(types, runtime_type("Next")) - types.begin());
  return std::min(position, types.size() - 1);
}

}  // namespace

void HandledProgram::add_middleware(Handler& handler, const std::vector<const Middleware*>& all) {
  for (const Middleware* middleware : llvm::reverse(all)) {
    if (are_different_buses(middleware->bus, handler.subscription->bus)) continue;
    const Resolution resolution = bindings_.resolve(middleware->callable, 0);
    const Target next = escapes_.add_continuation(handler.outermost());
    bool is_unseen = resolution.is_open;
    std::vector<const Escapes::Instance*> layer;
    for (const Target& target : resolution.targets) {
      if (target.kind != Source::Kind::function || target.id == 0) continue;
      is_unseen |= program_->definitions(target.id).empty();
      for (const Function* function : program_->definitions(target.id)) {
        if (function->parameter_types.empty()) continue;
        Binding binding{parameter_slot(function->id, next_parameter(*function))};
        binding.value.targets = {next};
        layer.push_back(&escapes_.instantiate(*function, bindings_.extend(target.captured, {std::move(binding)})));
      }
    }
    if (is_unseen) handler.unseen_middleware.push_back(middleware->location);
    // Middleware that cannot be read, the runtime's own included, is taken to let every exception through.
    if (layer.empty()) continue;
    llvm::append_range(handler.middleware, layer);
    handler.continuations.push_back(next);
    if (is_unseen) llvm::append_range(layer, handler.outermost());
    handler.outer_layer = std::move(layer);
  }
}

// A middleware that is not seen to call `next` may have handed it to code that does.
void HandledProgram::add_lost_continuations(Handler& handler) const {
  for (const Target& next : handler.continuations) {
    const Escapes::Continuation& continuation = escapes_.continuation(next);
    if (!continuation.is_called) llvm::append_range(handler.outer_layer, continuation.inner);
  }
}

}  // namespace twolane::analyzer
