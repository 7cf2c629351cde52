#include "clangd/connection.hpp"

#include <llvm/ADT/StringExtras.h>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

namespace json = llvm::json;

constexpr int warning_message = 2;

// Empty unless it names a file.
std::string path_of(llvm::StringRef uri) {
  if (!uri.consume_front("file:")) return {};
  if (uri.consume_front("//")) uri = uri.substr(uri.find('/'));
  std::string path;
  for (; !uri.empty(); uri = uri.drop_front()) {
    const bool is_escape = uri.size() > 2 && uri[0] == '%' && llvm::isHexDigit(uri[1]) && llvm::isHexDigit(uri[2]);
    path += is_escape ? static_cast<char>(llvm::hexFromNibbles(uri[1], uri[2])) : uri[0];
    if (is_escape) uri = uri.drop_front(2);
  }
  return path.empty() ? path : canonical_path(path);
}

const json::Object* member(const json::Value& value, llvm::StringRef name) {
  const json::Object* object = value.getAsObject();
  return object ? object->getObject(name) : nullptr;
}

// clangd links every tidy check to its page on LLVM's site, where ours have none.
void drop_dead_links(json::Value& params) {
  json::Array* diagnostics = params.getAsObject() ? params.getAsObject()->getArray("diagnostics") : nullptr;
  if (!diagnostics) return;
  for (json::Value& each : *diagnostics) {
    json::Object* diagnostic = each.getAsObject();
    if (diagnostic && diagnostic->getString("code").value_or("").starts_with("twolane-")) {
      diagnostic->erase("codeDescription");
    }
  }
}

}  // namespace

void Connection::tell(Audience audience, const std::string& text) {
  const std::scoped_lock lock(outgoing_);
  if (!server_) return;
  editor_->notify(audience == Audience::user ? "window/showMessage" : "window/logMessage",
                  json::Object{{"type", warning_message}, {"message", text}});
}

void Connection::rebuild(const std::string& file) {
  const std::scoped_lock lock(incoming_);
  if (!server_) return;
  for (const auto& [uri, document] : documents_) {
    if (document.file != file) continue;
    server_->onNotify("textDocument/didChange",
                      json::Object{{"textDocument", json::Object{{"uri", uri}, {"version", document.version}}},
                                   {"contentChanges", json::Array{}},
                                   {"forceRebuild", true}});
  }
}

void Connection::show_progress(std::size_t done, std::size_t total) {
  const std::scoped_lock lock(outgoing_);
  if (!server_) return;
  progress_.done = done;
  progress_.total = total;
  if (progress_.state == Progress::State::shown) send_progress("report");
  if (progress_.state != Progress::State::none) return;
  progress_.state = Progress::State::requested;
  progress_.token = "twolane-index-" + std::to_string(++progress_.tokens);
  editor_->call("window/workDoneProgress/create", json::Object{{"token", progress_.token}}, progress_.token);
}

void Connection::end_progress() {
  const std::scoped_lock lock(outgoing_);
  progress_.total = 0;
  if (server_ && progress_.state == Progress::State::shown) send_progress("end");
}

void Connection::send_progress(llvm::StringRef kind) {
  json::Object value{{"kind", kind}};
  if (kind == "begin") value["title"] = "twolane: indexing";
  if (progress_.total != 0) {
    value["message"] = std::to_string(progress_.done) + "/" + std::to_string(progress_.total);
    value["percentage"] = 100 * progress_.done / progress_.total;
  }
  editor_->notify("$/progress", json::Object{{"token", progress_.token}, {"value", std::move(value)}});
  progress_.state = kind == "end" ? Progress::State::none : Progress::State::shown;
}

// clangd numbers its own requests, so a reply whose id is text is to ours.
bool Connection::take_progress_reply(const json::Value& id, llvm::Expected<json::Value>& result) {
  const std::scoped_lock lock(outgoing_);
  if (progress_.state != Progress::State::requested || id.getAsString() != llvm::StringRef(progress_.token))
    return false;
  if (!result) {
    llvm::consumeError(result.takeError());
    progress_.state = Progress::State::unsupported;
    return true;
  }
  send_progress("begin");
  if (progress_.total == 0) send_progress("end");
  return true;
}

void Connection::notify(llvm::StringRef method, json::Value params) {
  if (method == "textDocument/publishDiagnostics") drop_dead_links(params);
  const std::scoped_lock lock(outgoing_);
  editor_->notify(method, std::move(params));
}

void Connection::call(llvm::StringRef method, json::Value params, json::Value id) {
  const std::scoped_lock lock(outgoing_);
  editor_->call(method, std::move(params), std::move(id));
}

void Connection::reply(json::Value id, llvm::Expected<json::Value> result) {
  const std::scoped_lock lock(outgoing_);
  editor_->reply(std::move(id), std::move(result));
}

llvm::Error Connection::loop(Server& server) {
  serve(&server);
  llvm::Error error = editor_->loop(*this);
  serve(nullptr);
  return error;
}

void Connection::serve(Server* server) {
  const std::scoped_lock lock(incoming_, outgoing_);
  server_ = server;
}

void Connection::follow(llvm::StringRef method, const json::Object& document) {
  const std::string uri = document.getString("uri").value_or("").str();
  if (method == "textDocument/didOpen") documents_[uri].file = path_of(uri);
  const auto open = documents_.find(uri);
  if (open == documents_.end()) return;
  if (method == "textDocument/didOpen" || method == "textDocument/didChange") {
    const json::Value* version = document.get("version");
    open->second.version = version ? *version : nullptr;
  } else if (method == "textDocument/didSave") {
    listener_.saved();
  } else if (method == "textDocument/didClose") {
    listener_.closed(open->second.file);
    documents_.erase(open);
  }
}

bool Connection::onNotify(llvm::StringRef method, json::Value params) {
  const std::scoped_lock lock(incoming_);
  if (const json::Object* document = member(params, "textDocument")) follow(method, *document);
  return server_->onNotify(method, std::move(params));
}

bool Connection::onCall(llvm::StringRef method, json::Value params, json::Value id) {
  const std::scoped_lock lock(incoming_);
  const json::Object* options = method == "initialize" ? member(params, "initializationOptions") : nullptr;
  if (const auto directory = options ? options->getString("compilationDatabasePath") : std::nullopt) {
    listener_.database_named(canonical_path(directory->str()));
  }
  const json::Object* capabilities = method == "initialize" ? member(params, "capabilities") : nullptr;
  const json::Object* window = capabilities ? capabilities->getObject("window") : nullptr;
  if (window && window->getBoolean("workDoneProgress").value_or(false)) {
    const std::scoped_lock again(outgoing_);
    progress_.state = Progress::State::none;
  }
  return server_->onCall(method, std::move(params), std::move(id));
}

bool Connection::onReply(json::Value id, llvm::Expected<json::Value> result) {
  const std::scoped_lock lock(incoming_);
  return take_progress_reply(id, result) || server_->onReply(std::move(id), std::move(result));
}

}  // namespace twolane::analyzer
