// Recognises the twolane runtime's API in a program.
#pragma once

#include "extract/values.hpp"

namespace twolane::analyzer {

class RuntimeApi {
 public:
  RuntimeApi(Catalog& catalog, Values& values) : catalog_(catalog), values_(values) {}

  std::optional<Subscription> subscription(const Invocation& call);
  std::optional<Middleware> middleware(const Invocation& call);
  std::optional<Send> send(const Invocation& call);

  // The events that a `request` call waits for.
  std::vector<Message> awaited(const Invocation& call);

  // Whether the parameters are a message and `Context&`.
  bool has_handler_signature(const clang::FunctionDecl* function);

 private:
  Id bus_of(const Invocation& call);
  void read_mapper(const clang::Expr* option, clang::QualType mapper, Subscription& subscription);
  void add_events(clang::QualType type, std::vector<Message>& events);
  Message message(clang::QualType type);
  const clang::VarDecl* topic_member(const clang::CXXRecordDecl* record);
  const clang::CXXRecordDecl* traits_of(const clang::CXXRecordDecl* record);

  Catalog& catalog_;
  Values& values_;
};

}  // namespace twolane::analyzer
