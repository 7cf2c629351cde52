#include "extract/runtime_api.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

constexpr Type::Home runtime = Type::Home::runtime;

template <class Wanted>
const Wanted* look_up(const DeclContext* scope, llvm::StringRef name, ASTContext& context) {
  if (!scope) return nullptr;
  for (const NamedDecl* decl : scope->lookup(&context.Idents.get(name))) {
    if (const auto* wanted = dyn_cast<Wanted>(decl)) return wanted;
  }
  return nullptr;
}

std::string text_of(const APValue& value) {
  if (value.isLValue()) {
    const auto* literal = dyn_cast_or_null<StringLiteral>(value.getLValueBase().dyn_cast<const Expr*>());
    return literal && literal->getCharByteWidth() == 1 ? literal->getString().str() : "";
  }
  std::string text;
  for (unsigned i = 0; value.isStruct() && i < value.getStructNumFields(); ++i)
    text += text_of(value.getStructField(i));
  return text;
}

std::string constant_text(const VarDecl* variable) {
  const VarDecl* definition = nullptr;
  const Expr* initializer = variable ? variable->getAnyInitializer(definition) : nullptr;
  if (!initializer || initializer->isValueDependent()) return {};
  if (const auto* literal = dyn_cast<StringLiteral>(strip(initializer))) return literal->getBytes().str();
  const APValue* value = definition->evaluateValue();
  return value ? text_of(*value) : "";
}

Message suffixed(const Message& message, llvm::StringRef event) {
  const std::string name = "twolane::" + event.str() + "<" + message.name + ">";
  return {combine(id_of(event), message.type), name, message.topic.empty() ? "" : message.topic + "_" + event.lower()};
}

}  // namespace

const CXXRecordDecl* RuntimeApi::traits_of(const CXXRecordDecl* record) {
  ASTContext& context = catalog_.context();
  const auto* space = look_up<NamespaceDecl>(context.getTranslationUnitDecl(), "twolane", context);
  const auto* traits = look_up<ClassTemplateDecl>(space, "MessageTraits", context);
  if (!traits) return nullptr;
  for (const ClassTemplateSpecializationDecl* specialization : traits->specializations()) {
    const auto arguments = type_arguments(specialization);
    if (!arguments.empty() && class_of(arguments.front()) == record) return specialization->getDefinition();
  }
  return nullptr;
}

const VarDecl* RuntimeApi::topic_member(const CXXRecordDecl* record) {
  if (!record) return nullptr;
  if (const auto* topic = look_up<VarDecl>(traits_of(record), "topic", catalog_.context())) return topic;
  if (const auto* topic = look_up<VarDecl>(record, "topic", catalog_.context())) return topic;
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (const VarDecl* topic = topic_member(class_of(base.getType()))) return topic;
  }
  return nullptr;
}

Message RuntimeApi::message(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (catalog_.is(record, runtime, "Rejected|Faulted") && !type_arguments(record).empty()) {
    return suffixed(message(type_arguments(record).front()), simple_name(record));
  }
  return {catalog_.id(type.getNonReferenceType()), catalog_.display_name(type),
          constant_text(topic_member(class_of(type)))};
}

void RuntimeApi::add_events(QualType type, std::vector<Message>& events) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (catalog_.is(record, Type::Home::standard, "variant")) {
    for (const QualType alternative : type_arguments(record))
      add_events(alternative, events);
  } else if (record) {
    Message event = message(type);
    if (llvm::none_of(events, [&](const Message& known) { return known.type == event.type; })) {
      events.push_back(std::move(event));
    }
  }
}

void RuntimeApi::read_mapper(const Expr* option, QualType mapper, Subscription& subscription) {
  const CXXRecordDecl* record = class_of(mapper);
  if (mapper->isNullPtrType() || mapper->isIntegerType()) return;
  subscription.mapping = Subscription::Mapping::mapper;
  if (catalog_.is(record, runtime, "Park")) {
    subscription.mapping = Subscription::Mapping::park;
  } else if (catalog_.is(record, runtime, "GenericRejection")) {
    subscription.rejections.push_back(suffixed(subscription.message, "Rejected"));
  } else if (record) {
    for (const FunctionDecl* function : Values::call_operators(record)) {
      const bool is_for_another_message =
          function->getNumParams() == 2 && catalog_.is_project(function) &&
          catalog_.id(function->getParamDecl(0)->getType().getNonReferenceType()) != subscription.message.type &&
          Values::call_operators(record).size() > 1;
      if (!is_for_another_message) add_events(function->getReturnType(), subscription.rejections);
    }
    subscription.mapper = values_.of(option);
  } else if (mapper->isFunctionPointerType()) {
    add_events(mapper->getPointeeType()->castAs<FunctionType>()->getReturnType(), subscription.rejections);
    subscription.mapper = values_.of(option);
  }
}

std::optional<Subscription> RuntimeApi::subscription(const Invocation& call) {
  if (!catalog_.is(call.callee, runtime, "subscribe_command|subscribe_event")) return std::nullopt;
  const auto types = type_arguments(call.callee->getTemplateSpecializationArgs());
  if (types.empty() || call.arguments.empty()) return std::nullopt;
  Subscription result;
  result.is_command = simple_name(call.callee) == "subscribe_command";
  result.message = message(types.front());
  result.location = catalog_.location(call.expr->getExprLoc());
  result.macros = catalog_.macro_bodies(call.expr->getExprLoc());
  result.bus = bus_of(call);
  result.handler = values_.of(call.arguments.front());
  for (const Expr* option : call.arguments.drop_front()) {
    const CXXRecordDecl* record = class_of(option->getType());
    if (catalog_.is(record, runtime, "NeverRejects")) {
      result.mapping = Subscription::Mapping::never_rejects;
    } else if (catalog_.is(record, runtime, "FailPolicy")) {
      result.has_policy = true;
      result.policy = values_.of(option);
    } else if (catalog_.is(record, runtime, "OnError") && !type_arguments(record).empty()) {
      read_mapper(option, type_arguments(record).front(), result);
    }
  }
  return result;
}

Id RuntimeApi::bus_of(const Invocation& call) {
  const ValueDecl* variable = named_variable(call.object);
  return variable && variable->getType()->isRecordType() ? catalog_.slot(variable) : 0;
}

std::optional<Middleware> RuntimeApi::middleware(const Invocation& call) {
  if (!catalog_.is(call.callee, runtime, "use") || call.arguments.size() != 1) return std::nullopt;
  return Middleware{catalog_.location(call.expr->getExprLoc()), bus_of(call), values_.of(call.arguments.front())};
}

std::optional<Send> RuntimeApi::send(const Invocation& call) {
  if (!catalog_.is(call.callee, runtime, "send|publish|send_async|publish_async")) return std::nullopt;
  const auto* owner = dyn_cast<CXXRecordDecl>(call.callee->getDeclContext());
  if (!catalog_.is(owner, runtime, "Bus|Context") || call.arguments.empty()) return std::nullopt;
  Send result;
  result.location = catalog_.location(call.expr->getExprLoc());
  result.macros = catalog_.macro_bodies(call.expr->getExprLoc());
  result.method = simple_name(call.callee);
  result.message = catalog_.display_name(call.arguments.front()->getType().getCanonicalType().getUnqualifiedType());
  result.is_through_context = simple_name(owner) == "Context";
  result.bus = bus_of(call);
  return result;
}

std::vector<Message> RuntimeApi::awaited(const Invocation& call) {
  std::vector<Message> events;
  if (!catalog_.is(call.callee, runtime, "request")) return events;
  // They are <Success, Rejections..., Command>.
  const auto types = type_arguments(call.callee->getTemplateSpecializationArgs());
  if (types.size() < 2) return events;
  for (const QualType type : llvm::ArrayRef(types).drop_back())
    add_events(type, events);
  if (types.size() == 2) events.push_back(suffixed(message(types.back()), "Rejected"));
  return events;
}

bool RuntimeApi::has_handler_signature(const FunctionDecl* function) {
  if (function->getNumParams() != 2 || isa<CXXConstructorDecl>(function)) return false;
  const QualType context = function->getParamDecl(1)->getType();
  return context->isLValueReferenceType() &&
         catalog_.is(context.getNonReferenceType()->getAsCXXRecordDecl(), runtime, "Context") &&
         topic_member(class_of(function->getParamDecl(0)->getType()));
}

}  // namespace twolane::analyzer
