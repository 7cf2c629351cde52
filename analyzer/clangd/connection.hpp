#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "clangd/internals.hpp"

namespace twolane::analyzer {

// A proxy between the editor and clangd. It forwards every message, learns from them which files are open and saved,
// and can add a message of its own in either direction, from any thread. Paths are canonical.
class Connection final : public clang::clangd::Transport, clang::clangd::Transport::MessageHandler {
 public:
  using Server = Transport::MessageHandler;
  struct Listener {
    std::function<void(const std::string& directory)> database_named;
    std::function<void()> saved;
    std::function<void(const std::string& file)> closed;
  };
  enum class Audience { log, user };

  explicit Connection(Listener listener) : listener_(std::move(listener)) {}

  void attach(Transport& editor) { editor_ = &editor; }

  // These do nothing while clangd is not serving.
  void tell(Audience audience, const std::string& text);
  void rebuild(const std::string& file);
  void show_progress(std::size_t done, std::size_t total);
  void end_progress();

  void notify(llvm::StringRef method, llvm::json::Value params) override;
  void call(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) override;
  void reply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) override;
  llvm::Error loop(Server& server) override;

 private:
  struct Document {
    std::string file;
    llvm::json::Value version = nullptr;
  };

  // The editor must agree to a token before any progress is sent under it.
  struct Progress {
    enum class State { unsupported, none, requested, shown };
    State state = State::unsupported;
    std::string token;
    int tokens = 0;
    std::size_t done = 0;
    std::size_t total = 0;  // 0 once the work has ended
  };

  bool onNotify(llvm::StringRef method, llvm::json::Value params) override;
  bool onCall(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) override;
  bool onReply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) override;

  void serve(Server* server);
  void send_progress(llvm::StringRef kind);
  bool take_progress_reply(const llvm::json::Value& id, llvm::Expected<llvm::json::Value>& result);
  void follow(llvm::StringRef method, const llvm::json::Object& document);

  Listener listener_;
  Transport* editor_ = nullptr;
  // clangd takes one message at a time, and so does the editor's stream. `incoming_` is locked first.
  std::mutex incoming_;
  std::mutex outgoing_;
  Server* server_ = nullptr;                   // written under both
  Progress progress_;                          // under `outgoing_`
  std::map<std::string, Document> documents_;  // by URI; under `incoming_`
};

}  // namespace twolane::analyzer
