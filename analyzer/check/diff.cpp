#include "check/diff.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

namespace fs = llvm::sys::fs;

// Its standard output, or nothing if it failed. Git has then said why on standard error.
std::optional<std::string> run_git(std::vector<llvm::StringRef> arguments) {
  const auto git = llvm::sys::findProgramByName("git");
  llvm::SmallString<128> output;
  if (!git || fs::createTemporaryFile("twolane", "diff", output)) return std::nullopt;
  const llvm::FileRemover remover(output);
  arguments.insert(arguments.begin(), *git);
  if (llvm::sys::ExecuteAndWait(*git, arguments, std::nullopt, {"", output.str(), std::nullopt}) != 0)
    return std::nullopt;
  return read_file(output.str().str());
}

// Git writes an unusual name as a C string. Other programs put a tab and a time after the name.
std::string name_in_header(llvm::StringRef text) {
  if (!text.consume_front("\"")) return text.split('\t').first.rtrim('\r').str();
  std::string name;
  while (!text.empty() && text.front() != '"') {
    unsigned code = static_cast<unsigned char>(text.front());
    if (text.consume_front("\\") && !text.empty()) {
      const char escaped = text.front();
      if (!text.take_front(3).getAsInteger(8, code)) {
        text = text.substr(2);
      } else {
        code = escaped == 't' ? '\t' : escaped == 'n' ? '\n' : static_cast<unsigned char>(escaped);
      }
    }
    name += static_cast<char>(code);
    text = text.substr(1);
  }
  return name;
}

// The name is relative to the working directory or to a folder above it, and may have a prefix such as b/.
std::optional<std::string> file_named(const std::string& name, const std::vector<std::string>& bases) {
  if (name.starts_with('/') && fs::exists(name)) return canonical_path(name);
  for (const std::string& relative :
       {name.substr(name.starts_with("b/") ? 2 : 0), name, name.substr(name.find('/') + 1)}) {
    for (const std::string& base : bases) {
      if (const std::string path = (llvm::Twine(base) + "/" + relative).str(); fs::exists(path))
        return canonical_path(path);
    }
  }
  return std::nullopt;
}

ChangedLines read_diff(const std::string& text, const std::vector<std::string>& bases) {
  const llvm::Regex hunk(R"(^@@ -[0-9]+(,[0-9]+)? \+([0-9]+)(,([0-9]+))? @@)");
  ChangedLines changed;
  FileChanges* lines = nullptr;
  std::uint32_t number = 0;
  std::uint32_t left = 0;  // lines of the new file in this hunk
  bool is_diff = llvm::StringRef(text).trim().empty();
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (left > 0) {
      if (line.starts_with("-")) lines->after_removal.insert(number);
      if (line.starts_with("-") || line.starts_with("\\")) continue;
      if (line.starts_with("+")) lines->added.insert(number);
      ++number;
      --left;
    } else if (line.consume_front("+++ ")) {
      is_diff = true;
      const std::string name = name_in_header(line);
      const std::optional<std::string> file = file_named(name, bases);
      if (!file) return {"the diff changes " + name + ", which is not here", {}, {}};
      lines = &changed.files[*file];
    } else if (lines && hunk.match(line, &parts)) {
      parts[2].getAsInteger(10, number);
      if (parts[4].getAsInteger(10, left)) left = 1;
      // A hunk with no new lines is numbered by the line before it.
      if (left == 0) lines->after_removal.insert(number + 1);
    } else if (line.starts_with("diff --git ")) {
      is_diff = true;
    }
  }
  if (!is_diff) changed.error = "what --diff was given is not a unified diff";
  return changed;
}

ChangedLines ask_git(const std::string& revision) {
  const auto top = run_git({"rev-parse", "--show-toplevel"});
  const std::string root = llvm::StringRef(top.value_or("")).rtrim('\n').str();
  std::vector<llvm::StringRef> arguments{"-C",
                                         root,
                                         "diff",
                                         "--no-color",
                                         "--no-ext-diff",
                                         "--no-textconv",
                                         "--find-renames",
                                         "--unified=0",
                                         "--submodule=diff",
                                         "--src-prefix=a/",
                                         "--dst-prefix=b/"};
  if (!llvm::StringRef(revision).contains("..")) arguments.emplace_back("--merge-base");
  arguments.insert(arguments.end(), {"--end-of-options", revision, "--"});
  const auto diff = top ? run_git(arguments) : std::nullopt;
  const auto untracked =
      diff ? run_git({"-C", root, "ls-files", "-z", "--others", "--exclude-standard"}) : std::nullopt;
  if (!diff || !untracked) return {"git cannot compare the working tree with " + revision, {}, {}};
  ChangedLines changed = read_diff(*diff, {root});
  for (const llvm::StringRef name : llvm::split(*untracked, '\0')) {
    if (!name.empty()) changed.new_files.insert(canonical_path(root + "/" + name.str()));
  }
  return changed;
}

bool is_input_redirected() {
  fs::file_status input;
  return !fs::status(0, input) &&
         (input.type() == fs::file_type::regular_file || input.type() == fs::file_type::fifo_file);
}

}  // namespace

ChangedLines changed_lines(const std::string& source) {
  const bool is_file = source == "-" || (fs::exists(source) && !fs::is_directory(source));
  if (!is_file && !(source.empty() && is_input_redirected())) return ask_git(source.empty() ? "HEAD" : source);
  const auto text =
      is_file && source != "-" ? llvm::MemoryBuffer::getFileAsStream(source) : llvm::MemoryBuffer::getSTDIN();
  if (!text) return {"cannot read the diff: " + text.getError().message(), {}, {}};
  // A hook or a CI job may have an empty pipe for its input.
  if (source.empty() && (*text)->getBuffer().empty()) return ask_git("HEAD");
  return read_diff((*text)->getBuffer().str(), folders_above(canonical_path(".") + "/file"));
}

}  // namespace twolane::analyzer
