#include "input_file.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "codec/text.hpp"
#include "invocation.hpp"

namespace twolane::tool {

std::unique_ptr<std::istream> open_input(const std::string& path) {
  auto file = std::make_unique<std::ifstream>();
  if (path != "-") {
    file->open(path, std::ios::binary);
    const int error = !*file ? errno : std::filesystem::is_directory(path) ? EISDIR : 0;
    if (error != 0) throw Failure("cannot read " + detail::quote(path) + ": " + std::generic_category().message(error));
    if (std::filesystem::is_regular_file(path)) return file;
  }
  auto content = std::make_unique<std::stringstream>();
  *content << (path == "-" ? std::cin.rdbuf() : file->rdbuf());
  content->clear();
  return content;
}

}  // namespace twolane::tool
