#include "indexer/database.hpp"

#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "index/index.hpp"
#include "model/json_text.hpp"
#include "model/paths.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

namespace tooling = clang::tooling;

std::string absolute(const std::string& path, const std::string& directory) {
  return llvm::sys::path::is_absolute(path) ? path : directory + "/" + path;
}

bool is_cxx(const tooling::CompileCommand& command) {
  const llvm::StringRef extension = llvm::sys::path::extension(command.Filename);
  return !is_one_of(extension, ".c|.s|.S|.asm|.rc|.m|.f|.f90|.F90|.cu|.swift");
}

std::string output_of(const tooling::CompileCommand& command) {
  std::string output = command.Output;
  for (std::size_t i = 0; i + 1 < command.CommandLine.size(); ++i) {
    if (command.CommandLine[i] == "-o") output = command.CommandLine[i + 1];
  }
  return output;
}

// CMake puts a target's objects below <target>.dir, Meson below <target>.p, and Bazel below _objs/<target>.
std::string object_directory(const tooling::CompileCommand& command, const std::string& file) {
  const std::string output = output_of(command);
  if (output.empty()) return parent_directory(file);
  llvm::SmallString<256> path(absolute(output, command.Directory));
  llvm::sys::path::remove_dots(path, true);
  for (const llvm::StringRef suffix : {".dir/", ".p/"}) {
    if (const auto at = path.rfind(suffix); at != llvm::StringRef::npos)
      return path.substr(0, at + suffix.size() - 1).str();
  }
  if (const auto at = path.rfind("/_objs/"); at != llvm::StringRef::npos) {
    return path.substr(0, path.find('/', at + llvm::StringRef("/_objs/").size())).str();
  }
  return parent_directory(path.str());
}

// Flags that Clang does not know at all need no list: the parser ignores its driver's complaints. These are the ones
// that it knows, but that mean something else to it, or make it load or write files.
bool is_in_the_way(llvm::StringRef flag) {
  for (const char* prefix : {"-fmodules-ts", "-fmodule-mapper", "-fdeps-", "-fplugin", "-Wp,-M", "-save-temps", "-flto",
                             "-fprofile", "-fsanitize", "-ftime-", "-mtune=", "-mfpmath=", "--serialize-diagnostics"}) {
    if (flag.starts_with(prefix)) return true;
  }
  return false;
}

// The header behind each precompiled one, by the object directory and the name of the latter without its extension.
using PrecompiledHeaders = std::map<std::pair<std::string, std::string>, std::string>;

bool precompiles(const tooling::CompileCommand& command) {
  return is_one_of(llvm::sys::path::extension(output_of(command)), ".gch|.pch");
}

// What libraries need to be told, to offer this Clang what they offer the build's compiler.
std::vector<std::string> flags_for_libraries(const std::vector<std::string>& command) {
  std::vector<std::string> flags;
  bool has_coroutines = false;
  for (const llvm::StringRef argument : command) {
    if (argument.starts_with("-std=")) has_coroutines = argument.contains("++2");
    // libc++ 19 keeps std::stop_token behind this.
    if (argument == "-stdlib=libc++") flags.emplace_back("-fexperimental-library");
  }
  // Asio 1.22 looks for coroutines in <experimental/coroutine> if the compiler is Clang.
  for (const char* library : {"-DASIO", "-DBOOST_ASIO"}) {
    for (const char* feature : {"_HAS_CO_AWAIT", "_HAS_STD_COROUTINE"}) {
      if (has_coroutines) flags.push_back(std::string(library) + feature);
    }
  }
  // Boost 1.74's numeric_cast and date_time cast -1 to small enumerations in constant expressions. Clang 20 and later
  // reject that, but still fold it inside this idiom.
  flags.emplace_back("-DBOOST_MPL_AUX_STATIC_CAST_HPP_INCLUDED");
  flags.emplace_back(
      "-DBOOST_MPL_AUX_STATIC_CAST(T,x)=(__builtin_constant_p(static_cast<T>(x))?static_cast<T>(x):static_cast<T>(x))");
  return flags;
}

// Where Clang's builtin headers are. The archive of twolane-check has its own copy, for machines with no LLVM.
const std::string& resource_directory() {
  static const std::string directory = [] {
    const std::string prefix = parent_directory(parent_directory(llvm::sys::fs::getMainExecutable("", nullptr)));
    const std::string bundled = prefix + "/lib/twolane/clang/" + std::to_string(LLVM_VERSION_MAJOR);
    return llvm::sys::fs::is_directory(bundled) ? bundled : std::string(TWOLANE_CLANG_RESOURCE_DIR);
  }();
  return directory;
}

std::vector<std::string> adjusted(const tooling::CompileCommand& command, const std::string& objects,
                                  const PrecompiledHeaders& precompiled) {
  std::vector<std::string> given = tooling::getClangStripOutputAdjuster()(command.CommandLine, command.Filename);
  given = tooling::getClangStripDependencyFileAdjuster()(given, command.Filename);
  given = tooling::getStripPluginsAdjuster()(given, command.Filename);
  std::vector<std::string> arguments;
  // Past the driver, which would swap the header for a precompiled one beside it. That may be GCC's.
  const auto include = [&](const std::string& header) {
    arguments.insert(arguments.end(), {"-Xclang", "-include", "-Xclang", header});
  };
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string next = i + 1 < given.size() ? given[i + 1] : "";
    if (given[i] == "-Xclang" && next == "-include-pch") {
      i += 3;
    } else if (given[i] == "-include-pch" && !next.empty()) {
      const auto header = precompiled.find({objects, llvm::sys::path::stem(given[++i]).str()});
      if (header != precompiled.end()) include(header->second);
    } else if (given[i] == "-include" && !next.empty() && i > 0 && given[i - 1] != "-Xclang") {
      // Meson puts only the precompiled form on the include path.
      const auto header = precompiled.find({objects, given[++i]});
      include(header == precompiled.end() ? next : header->second);
    } else if (!is_in_the_way(given[i])) {
      arguments.push_back(given[i]);
    }
  }
  arguments.insert(llvm::find(arguments, "--"), {"-fsyntax-only", "-w", "-Wno-everything", "-fno-caret-diagnostics",
                                                 "-resource-dir=" + resource_directory()});
  const std::vector<std::string> for_libraries = flags_for_libraries(given);
  arguments.insert(llvm::find(arguments, "--"), for_libraries.begin(), for_libraries.end());

  // A cross compiler's name gives its target, and its place gives its standard library.
  tooling::addTargetAndModeForProgramName(arguments, std::string(arguments.front()));
  if (arguments.size() > 1 && arguments[1].starts_with("--target=")) {
    if (const auto path = llvm::sys::findProgramByName(arguments.front())) arguments.front() = *path;
  }
  return arguments;
}

// CMake names a unity build's files unity_0_cxx.cxx, and Meson app-unity0.cpp.
std::vector<std::string> sources_of(const std::string& file) {
  const llvm::StringRef name = llvm::sys::path::filename(file);
  if (!file.ends_with("/Unity/" + name.str()) && !name.contains("-unity")) return {file};
  const std::string text = read_file(file).value_or("");
  std::vector<std::string> sources;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.consume_front("#include")) continue;
    const std::string source = absolute(line.trim(" \t\r\"<>").str(), parent_directory(file));
    if (stamp_of(source) != 0) sources.push_back(canonical_path(source));
  }
  if (sources.empty()) sources.push_back(file);
  return sources;
}

std::string build_type_of(const tooling::CompileCommand& command) {
  for (llvm::StringRef argument : command.CommandLine) {
    if (argument.consume_front("-DCMAKE_INTDIR=")) return argument.trim('"').str();
  }
  return {};
}

// Returns why it failed, or an empty string.
std::string read_commands(const std::string& directory, std::vector<tooling::CompileCommand>& commands) {
  const std::string path = database_path(directory);
  const std::optional<std::string> bytes = read_file(path);
  if (!bytes) {
    return "there is no compile_commands.json in " + directory +
           "; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and name the build directory with -p";
  }
  const llvm::StringRef text = without_byte_order_mark(*bytes);
  if (text.trim().empty()) return path + " is empty";
  // Clang reads it as YAML, and takes a truncated file for a short one.
  if (auto json = llvm::json::parse(json_text(text)); !json) {
    return path + " is not valid JSON: " + llvm::toString(json.takeError());
  }
  std::string error;
  std::unique_ptr<tooling::CompilationDatabase> loaded =
      tooling::JSONCompilationDatabase::loadFromBuffer(text, error, tooling::JSONCommandLineSyntax::AutoDetect);
  if (!loaded) return path + " is not a compilation database: " + error;
  commands = tooling::expandResponseFiles(std::move(loaded), llvm::vfs::getRealFileSystem())->getAllCompileCommands();
  std::erase_if(commands, [](const auto& command) { return command.CommandLine.empty() || !is_cxx(command); });
  for (tooling::CompileCommand& command : commands)
    command.Directory = absolute(command.Directory, directory);
  return commands.empty() ? path + " is empty: it lists no C++ files" : "";
}

}  // namespace

Database load_database(const std::string& directory) {
  static std::once_flag targets_known;
  std::call_once(targets_known, llvm::InitializeAllTargetInfos);

  Database database;
  database.directory = directory;
  std::vector<tooling::CompileCommand> commands;
  database.error = read_commands(directory, commands);
  const auto file_of = [](const auto& command) {
    return canonical_path(absolute(command.Filename, command.Directory));
  };

  PrecompiledHeaders precompiled;
  for (const tooling::CompileCommand& command : commands) {
    if (!precompiles(command)) continue;
    const std::string file = *database.files.insert(file_of(command)).first;
    precompiled[{object_directory(command, file), llvm::sys::path::stem(output_of(command)).str()}] = file;
  }
  std::vector<std::string> sources;
  for (const tooling::CompileCommand& command : commands) {
    if (precompiles(command)) continue;
    Job& job = database.jobs.emplace_back();
    job.file = file_of(command);
    job.sources = sources_of(job.file);
    job.directory = command.Directory;
    job.object_directory = object_directory(command, job.file);
    job.arguments = adjusted(command, job.object_directory, precompiled);
    job.build_type = build_type_of(command);
    // A fetched dependency's sources may be cached elsewhere, but its objects are always built below _deps.
    job.is_library = is_fetched_dependency(job.object_directory + "/", directory + "/");
    if (!job.is_library) llvm::append_range(sources, job.sources);
    database.files.insert(job.file);
    database.files.insert(job.sources.begin(), job.sources.end());
  }
  database.tree = std::make_shared<const SourceTree>(directory, sources);
  for (Job& job : database.jobs)
    job.is_library |= llvm::none_of(job.sources, [&](const std::string& file) { return database.tree->is_own(file); });
  return database;
}

std::vector<std::string> usual_database_directories(const std::string& file, const std::string& working_directory) {
  std::vector<std::string> directories = folders_above(working_directory + "/file");
  for (const std::string& above : folders_above(file))
    directories.insert(directories.end(), {above, above + "/build"});
  return directories;
}

std::shared_ptr<const Database> Databases::in(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  auto& [stamp, database] = loaded_[directory];
  if (const Id now = stamp_of(database_path(directory)); now != stamp || !database) {
    stamp = now;
    database = std::make_shared<const Database>(load_database(directory));
  }
  return database;
}

std::shared_ptr<const Database> Databases::serving(const std::string& file,
                                                   const std::vector<std::string>& directories) {
  std::shared_ptr<const Database> of_project;
  for (const std::string& directory : directories) {
    if (stamp_of(database_path(directory)) == 0) continue;
    // A link to the database often stands at the top of the sources.
    std::shared_ptr<const Database> database = in(parent_directory(canonical_path(database_path(directory))));
    if (!database->error.empty()) continue;
    if (database->files.contains(file)) return database;
    if (!of_project && database->tree->contains(file) && database->tree->is_own(file)) of_project = database;
  }
  return of_project;
}

}  // namespace twolane::analyzer
